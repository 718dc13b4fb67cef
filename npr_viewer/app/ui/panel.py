"""The panel beside the picture."""

from collections.abc import Callable
from functools import partial

from slimgui import imgui

from npr_viewer.app.state.playlist import name_of
from npr_viewer.app.ui import theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.export_tab import ExportTab
from npr_viewer.app.ui.gallery import Gallery
from npr_viewer.app.ui.gui import Gui
from npr_viewer.app.ui.look_tab import LookTab
from npr_viewer.app.ui.notes_tab import notes_tab
from npr_viewer.app.ui.parts_tab import PartsTab
from npr_viewer.app.ui.steps_tab import StepsTab
from npr_viewer.app.ui.theme import px
from npr_viewer.app.ui.view_tab import view_tab
from npr_viewer.app.viewport.canvas import Canvas

FLAGS = widgets.BARE | imgui.WindowFlags.NO_BACKGROUND  # glClear paints the background faster than a quad


class Panel:
    def __init__(self, ui: UiContext, canvas: Canvas, gui: Gui) -> None:
        self.ui, self.look = ui, LookTab(ui, canvas.live.renderer.programs)
        self._tabs: dict[str, Callable[[], None]] = {
            "Styles": Gallery(ui, canvas, gui).draw,
            "Look": self.look.draw,
            "View": partial(view_tab, ui),
            "Parts": PartsTab(ui).draw,
            "Steps": StepsTab(ui).draw,
            "Notes": partial(notes_tab, ui),
            "Export": ExportTab(ui).draw,
        }

    def draw(self, left: int, size: tuple[int, int]) -> None:
        with widgets.window("panel", (left, 0), (size[0] - left, size[1]), FLAGS):
            self._header()
            imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (px(2), px(10)))
            self.ui.tab = widgets.buttons(list(self._tabs), self.ui.tab, equal=False) or self.ui.tab
            imgui.pop_style_var()
            imgui.begin_child(self.ui.tab, window_flags=imgui.WindowFlags.NO_NAV)
            self._tabs[self.ui.tab]()
            imgui.end_child()

    def _header(self) -> None:
        ui, loaded = self.ui, self.ui.viewer.loaded
        side, gap = imgui.get_frame_height(), imgui.get_style().item_spacing[0]
        room = imgui.get_content_region_avail()[0] - 2 * (side + gap) - px(64)
        imgui.push_font(None, theme.FONT_SIZE * 1.25)
        imgui.text(widgets.shortened(name_of(ui.viewer.model), room - gap))
        imgui.pop_font()
        imgui.same_line(room + imgui.get_style().window_padding[0])
        imgui.begin_disabled(len(ui.viewer.playlist.models) < 2)
        for text, by in (("‹", -1), ("›", 1)):
            if widgets.button(text, side):
                ui.viewer.step_model(by)
            imgui.same_line()
        imgui.end_disabled()
        if widgets.button("Open…", px(64)):
            ui.ask_for_model()
        count = len(loaded.scene.parts) if loaded else 0
        summary = f"{loaded.triangles:,} triangles · {count:,} part{'s' * (count > 1)}" if loaded else ""
        widgets.label(widgets.shortened(summary, room + side - gap), theme.QUIET)
        imgui.same_line(room + side + gap + imgui.get_style().window_padding[0])
        for text, by in (("Undo", -1), ("Redo", 1)):
            imgui.begin_disabled(not ui.viewer.history.can_move(by))
            if widgets.button(text, (side + px(64)) / 2):
                ui.viewer.travel(by)
            imgui.end_disabled()
            imgui.same_line()
        imgui.new_line()
