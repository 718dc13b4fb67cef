"""The tree of parts. It is one ImGui item, and only the rows in sight are drawn."""

from typing import NamedTuple

from slimgui import imgui

from npr_viewer.app.state import parts
from npr_viewer.app.state.tree_rows import TreeRows
from npr_viewer.app.ui import theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.theme import px
from npr_viewer.app.viewport.selection import SELECTED
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.selection import Node, tree_of
from npr_viewer.settings.kinds import RGBA

ROW, INDENT, GUTTER = 22, 12, 22  # in pixels; the gutter holds a row's eye, and as much again its arrow
DEEPEST = 8  # levels of indentation, past which names would have no room


class _RowLook(NamedTuple):
    """How a row is drawn."""

    text: str
    note: str
    note_width: float
    color: RGBA
    shown: bool  # whether any of its parts is
    selected: bool


@cached
def rows_of(scene: Scene) -> TreeRows:
    return TreeRows(tree_of(scene))


class PartsTree:
    def __init__(self, ui: UiContext) -> None:
        self.ui = ui
        self._anchor: Node | None = None  # where a range starts
        self._looks: dict[Node, _RowLook] = {}
        self._looks_for: object = None
        self._lists: dict[str, frozenset[int]] = {}

    def draw(self, scene: Scene, height: float) -> None:
        viewer, rows = self.ui.viewer, rows_of(scene)
        is_new = self._search(rows)
        imgui.begin_child("tree", (0, height), window_flags=imgui.WindowFlags.NO_NAV)
        step, view, scroll = px(ROW), imgui.get_window_height(), imgui.get_scroll_y()
        if viewer.picked is not None:
            self._anchor = rows.tree.leaves[viewer.picked]
            top, viewer.picked = step * rows.reveal(viewer.picked), None
            if not scroll <= top <= scroll + view - step:
                imgui.set_scroll_y(top - (view - step) / 2)
        elif is_new:
            imgui.set_scroll_y(0)
        (x, y), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()[0]
        pressed = imgui.invisible_button("rows", (width, max(step * len(rows.rows), 1)))
        pointer = imgui.get_mouse_pos()
        hovered = int((pointer[1] - y) // step) if imgui.is_item_hovered() and rows.rows else None
        if hovered is not None:
            hovered = min(max(hovered, 0), len(rows.rows) - 1)
            path = theme.legible(" / ".join(rows.rows[hovered].node.path)[-400:])
            widgets.tip("Hide or show" if pointer[0] - x < px(GUTTER) else path)
            if pressed:
                self._click(rows, hovered, pointer[0] - x)
        if self._looks_for != (state := (rows, viewer.selected, viewer.settings.model, width)):
            self._looks_for, self._looks = state, {}
            self._lists = {
                name: parts.members(viewer, f"model.{name}")
                for name in ("hide", "only", "ghost", "highlight")
            }
        first = int(scroll // step)
        self._rows(
            rows, range(first, min(first + int(view // step) + 2, len(rows.rows))), hovered, x, y, width
        )
        imgui.end_child()

    def _search(self, rows: TreeRows) -> bool:
        """The search field, and a button that selects all that it finds, as Enter does."""
        room = px(84) if rows.search.strip() else 0
        imgui.set_next_item_width(-1 - room)
        if self.ui.wants_search:
            self.ui.wants_search = False
            imgui.set_keyboard_focus_here()
        flags = imgui.InputTextFlags.AUTO_SELECT_ALL | imgui.InputTextFlags.ESCAPE_CLEARS_ALL
        edited, text = imgui.input_text_with_hint("##search", "Search", theme.legible(rows.search), flags)
        entered = imgui.is_item_deactivated() and imgui.is_key_down(imgui.Key.KEY_ENTER)
        if edited:
            rows.find(text)
        if room:
            imgui.same_line()
            imgui.begin_disabled(not rows.found)
            entered |= widgets.button(f"Select {len(rows.found):,}" if rows.found else "No match", -1)
            imgui.end_disabled()
        if entered and rows.found:
            parts.select(self.ui.viewer, frozenset(part for node in rows.found for part in node.parts))
        return edited

    def _click(self, rows: TreeRows, index: int, x: float) -> None:
        viewer, io, (node, depth) = self.ui.viewer, imgui.get_io(), rows.rows[index]
        if x < px(GUTTER):
            with self.ui.reporting():
                parts.show(viewer, frozenset(node.parts), not self._look(node, 0).shown)
        elif node.children and x < _name_x(depth):
            rows.flip(node)
        elif io.key_shift:
            start = next((i for i, row in enumerate(rows.rows) if row.node is self._anchor), index)
            span = (row.node for row in rows.rows[min(start, index) : max(start, index) + 1])
            ends = (each for each in span if each is node or not (each.children and rows.is_open(each)))
            viewer.selected |= {part for each in ends for part in each.parts}
            self._anchor = node
        else:
            parts.select(viewer, frozenset(node.parts), adding=io.key_ctrl)
            self._anchor = node

    def _rows(
        self, rows: TreeRows, indices: range, hovered: int | None, x: float, y: float, width: float
    ) -> None:
        pen, color, step, size = imgui.get_window_draw_list(), imgui.get_color_u32, px(ROW), px(4)
        quiet, drop, eye = color(theme.QUIET), (step - imgui.get_font_size()) // 2, x + px(GUTTER / 2)
        indents = [x + _name_x(depth) for depth in range(DEEPEST + 1)]
        for index in indices:
            (node, depth), top = rows.rows[index], y + index * step
            left, middle = indents[min(depth, DEEPEST)], top + step / 2
            look = self._looks.get(node) or self._looks.setdefault(node, self._look(node, x + width - left))
            if look.selected or index == hovered:
                fill = (*SELECTED, 0.45) if look.selected else theme.RAISED
                pen.add_rect_filled((x, top), (x + width, top + step), color(fill))
            if look.shown:
                pen.add_ellipse((eye, middle), (1.7 * size, size), quiet)
                pen.add_circle_filled((eye, middle), 0.55 * size, quiet)
            else:
                pen.add_line((eye - 1.7 * size, middle), (eye + 1.7 * size, middle), quiet, 1.0)
            if node.children:
                at = left - 2.5 * size
                if rows.is_open(node):
                    corners = (
                        (at - size, middle - size / 2),
                        (at + size, middle - size / 2),
                        (at, middle + size),
                    )
                else:
                    corners = (
                        (at - size / 2, middle - size),
                        (at + size, middle),
                        (at - size / 2, middle + size),
                    )
                pen.add_triangle_filled(*corners, quiet)
            pen.add_text((left, top + drop), color(look.color), look.text)
            if look.note:
                pen.add_text((x + width - look.note_width, top + drop), quiet, look.note)

    def _look(self, node: Node, room: float) -> _RowLook:
        own, lists = frozenset(node.parts), self._lists
        shown = bool(((own & lists["only"]) if lists["only"] else own) - lists["hide"])
        color = theme.QUIET if not shown else theme.ACCENT if own <= lists["highlight"] else theme.TEXT
        note = "ghost" if own <= lists["ghost"] else f"{len(own):,}" if len(own) > 1 else ""
        note_width = imgui.calc_text_size(note)[0] + px(6)
        text = widgets.shortened(node.name, room - note_width - px(4))
        return _RowLook(text, note, note_width, color, shown, own <= self.ui.viewer.selected)


def _name_x(depth: int) -> float:
    return px(GUTTER + 16 + INDENT * min(depth, DEEPEST))
