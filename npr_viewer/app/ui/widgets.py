"""General ImGui widgets, which know nothing of settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from slimgui import imgui

from npr_viewer.app.ui import theme
from npr_viewer.settings.kinds import RGBA

Pair = tuple[float, float]
Flags = imgui.WindowFlags
BARE = (
    Flags.NO_DECORATION
    | Flags.NO_MOVE
    | Flags.NO_SCROLL_WITH_MOUSE
    | Flags.NO_FOCUS_ON_APPEARING
    | Flags.NO_NAV
)
LABEL_SHARE = 0.4  # of a row's width

_typing: dict[int, str] = {}  # the text of fields that are being edited, by ImGui id


@contextmanager
def window(name: str, place: Pair, size: Pair, flags: Flags = BARE, pivot: Pair = (0, 0)) -> Iterator[None]:
    """A width or height of 0 is fitted to the contents."""
    imgui.set_next_window_pos(place, imgui.Cond.ALWAYS, pivot)
    imgui.set_next_window_size(size)
    imgui.begin(name, flags=flags)
    yield
    imgui.end()


@contextmanager
def colored(**colors: RGBA) -> Iterator[None]:
    for name, color in colors.items():
        imgui.push_style_color(imgui.Col[name.upper()], color)
    yield
    imgui.pop_style_color(len(colors))


@contextmanager
def scope(name: str | int) -> Iterator[None]:
    """Push an ImGui id, which tells apart widgets that have the same label."""
    imgui.push_id(name)
    yield
    imgui.pop_id()


def tip(text: str) -> None:
    if imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(theme.px(300))
        imgui.text(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def note(text: str) -> None:
    with colored(text=theme.QUIET):
        imgui.text_wrapped(text)


def shortened(text: str, width: float) -> str:
    text = theme.legible(text[:200])
    while len(text) > 1 and imgui.calc_text_size(text)[0] > width:
        text = text[: len(text) * 9 // 10 - 1] + "…"
    return text


def label(text: str, color: RGBA = theme.TEXT) -> None:
    """The left side of a row. Call `beside` before the right."""
    imgui.align_text_to_frame_padding()
    imgui.text_colored(color, text)


def reset_label(text: str, about: str, is_changed: bool, original: str) -> bool:
    """A label that is in colour if its value has been changed. True if it is clicked then, to reset that."""
    label(text, theme.ACCENT if is_changed else theme.TEXT)
    tip(about + f"\nClick to go back to {original}" * is_changed)
    return is_changed and imgui.is_item_clicked()


def beside() -> None:
    imgui.same_line(theme.px(theme.PANEL_WIDTH * LABEL_SHARE))
    imgui.set_next_item_width(-1)


def button(text: str, width: float = 0, lit: bool = False) -> bool:
    accent = {
        "button": theme.ACCENT,
        "button_hovered": theme.BRIGHT,
        "button_active": theme.BRIGHT,
        "text": theme.WELL,
    }
    imgui.push_style_var_x(imgui.StyleVar.FRAME_PADDING, 0 if width else imgui.get_style().frame_padding[0])
    with colored(**accent if lit else {}):
        pressed = imgui.button(text, (width, 0))
    imgui.pop_style_var()
    return pressed


def buttons(texts: Sequence[str], lit: str | None = None, equal: bool = True) -> str | None:
    """A row of buttons that fills the line, `equal` in width or else in padding. Returns the one pressed."""
    gap, pressed = imgui.get_style().item_spacing[0], None
    widths = [0 if equal else imgui.calc_text_size(text)[0] for text in texts]
    spare = (imgui.get_content_region_avail()[0] - gap * (len(texts) - 1) - sum(widths)) // len(texts)
    for index, text in enumerate(texts):
        if index:
            imgui.same_line()
        if button(text, widths[index] + spare, text == lit):
            pressed = text
    return pressed


def named_row(name: str, selected: bool = False, color: RGBA = theme.TEXT, width: float = 0) -> bool:
    """A selectable row. The name is drawn apart from it, because ImGui gives ## in a label a meaning."""
    x, y = imgui.get_cursor_screen_pos()
    width = width or imgui.get_content_region_avail()[0]
    flags = imgui.SelectableFlags.NO_AUTO_CLOSE_POPUPS | imgui.SelectableFlags.ALLOW_DOUBLE_CLICK
    pressed = imgui.selectable("##row", selected, flags, (width, imgui.get_frame_height()))[0]
    pad = imgui.get_style().frame_padding
    text = shortened(name, width - 2 * pad[0])
    imgui.get_window_draw_list().add_text((x + pad[0], y + pad[1]), imgui.get_color_u32(color), text)
    return pressed


def rows_in_sight(count: int) -> Iterator[int]:
    """Yield the visible rows of a scrolling list of `named_row`s, so a long list costs no more."""
    height, top = imgui.get_frame_height_with_spacing(), imgui.get_cursor_pos_y()
    first = max(int((imgui.get_scroll_y() - top) // height), 0)
    for index in range(first, min(first + int(imgui.get_window_height() // height) + 2, count)):
        imgui.set_cursor_pos_y(top + index * height)
        with scope(index):
            yield index
    imgui.set_cursor_pos_y(top + count * height)
    imgui.dummy((0, 0))


def text_field(text: str, hint: str = "") -> str | None:
    """What was typed, once Enter is pressed or the field is left."""
    edited, typed = imgui.input_text_with_hint(
        "##text", hint, theme.legible(text), imgui.InputTextFlags.AUTO_SELECT_ALL
    )
    if edited:
        _typing[imgui.get_item_id()] = typed
    return _typing.pop(imgui.get_item_id(), None) if imgui.is_item_deactivated() else None


def heading(text: str, is_open: bool = True) -> bool:
    """A title that folds away what is under it."""
    return imgui.collapsing_header(
        text, flags=imgui.TreeNodeFlags.DEFAULT_OPEN if is_open else imgui.TreeNodeFlags.NONE
    )[0]
