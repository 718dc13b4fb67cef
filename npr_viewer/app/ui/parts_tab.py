"""The exploded view, the tree of parts, and the look of those that are selected."""

from slimgui import imgui

from npr_viewer.app.state import naming, parts
from npr_viewer.app.ui import selection, theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.fields import control, field, fields, keys_of
from npr_viewer.app.ui.theme import px
from npr_viewer.app.ui.tree import PartsTree
from npr_viewer.settings.section import Window
from npr_viewer.settings.tree import SPECS

# These have controls of their own, or are not for the window.
ELSEWHERE = "assembly.explode", "assembly.step", "assembly.fitted", "assembly.best_view"
SHORTEST_TREE = 110  # pixels; in a low window the tab scrolls instead


class PartsTab:
    def __init__(self, ui: UiContext) -> None:
        self.ui, self.tree = ui, PartsTree(ui)
        self._look_is_open = True

    def draw(self) -> None:
        ui, viewer = self.ui, self.ui.viewer
        widgets.label("Explode")
        widgets.beside()
        if (amount := control(SPECS["assembly.explode"].kind, viewer.settings.assembly.explode)) is not None:
            viewer.explode(amount)
        if viewer.loaded is None:
            return
        scene = viewer.loaded.scene
        if len(scene.parts) == 1:
            field(ui, "model.split")
            widgets.note("Split makes a part of each connected piece.")
        elif widgets.heading("Balloons, plan and splitting", is_open=False):
            fields(ui, [*(key for key in keys_of("assembly") if key not in ELSEWHERE), "model.split"])
        has_look, row = bool(viewer.selected), imgui.get_frame_height_with_spacing()
        below = row + row * has_look * (1 + len(selection.LOOK) * self._look_is_open)
        self.tree.draw(scene, max(imgui.get_content_region_avail()[1] - row - below, px(SHORTEST_TREE)))
        imgui.begin_disabled(not any(map(viewer.settings.get, naming.LISTS)))
        if widgets.button("Show all", imgui.get_content_region_avail()[0] // 2):
            parts.show_all(viewer)
        imgui.end_disabled()
        imgui.same_line()
        imgui.begin_disabled(not viewer.selected)
        if widgets.button("Cut through to it", -1):
            ui.change({"drafting.section": str(Window(naming.names_of(scene, viewer.selected)))})
        widgets.tip("Cut a window through whatever hides the selection")
        imgui.end_disabled()
        if has_look and viewer.selected:
            name = widgets.shortened(selection.title(scene, viewer.selected), px(theme.PANEL_WIDTH - 130))
            self._look_is_open = widgets.heading(f"Look of {name.replace('##', '# #')}###look")
            if self._look_is_open:
                selection.look_fields(ui, scene)
