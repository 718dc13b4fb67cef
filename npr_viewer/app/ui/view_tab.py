"""The camera, the section and the drawing sheet."""

import math
from collections.abc import Callable

from slimgui import imgui

from npr_viewer.app.state import cutting
from npr_viewer.app.ui import widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.fields import field, fields, keys_of
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import SPECS, VIEWS

NO_CUT = "None"
CUTS: dict[str, Callable[[Staging], str]] = {
    "Quarter": lambda _: "quarter",
    "Box": cutting.near_corner,
    "Facing me": cutting.facing,
}


def view_tab(ui: UiContext) -> None:
    if widgets.heading("Camera"):
        names = [name.capitalize() for name in VIEWS] + ["Reset"]
        shot = ui.session.settings.camera
        current = SPECS["camera.view"].kind.text(shot.view).capitalize() * (not shot.is_free)
        for row in (names[:4], names[4:]):
            if (pressed := widgets.buttons(row, current)) == "Reset":
                ui.viewer.reset_view()
            elif pressed:
                ui.viewer.refit({"camera.view": pressed})
        _free_camera(ui)
        fields(ui, [key for key in keys_of("camera") if key != "camera.name"])
    if widgets.heading("Distance", is_open=False):
        fields(ui, keys_of("distance"))
    if widgets.heading("Section"):
        _section(ui)
    if widgets.heading("Picture"):
        fields(ui, ["lines.hidden_lines", "model.crease_angle", "image.aa"])
    if widgets.heading("Drawing sheet", is_open=False):
        fields(
            ui,
            [
                key
                for key in keys_of("drafting")
                if key not in ("drafting.section", "drafting.cut_shafts", "drafting.beyond")
            ],
        )


def _free_camera(ui: UiContext) -> None:
    shot, loaded = ui.session.settings.camera, ui.viewer.loaded
    current = ("Fly" if ui.flying else "Walk") if shot.is_free else "Orbit"
    if (pressed := widgets.buttons(["Orbit", "Walk", "Fly"], current)) == "Orbit":
        ui.viewer.refit({})
    elif pressed:
        ui.set_free(flying=pressed == "Fly")
    if names := [camera.name for camera in loaded.scene.cameras] if loaded else []:
        widgets.label("File's camera")
        widgets.beside()
        edited, index = imgui.combo(
            "##cameras", names.index(shot.name) if shot.name in names else -1, names, 16
        )
        if edited:
            ui.viewer.refit({})
            ui.viewer.steer(
                lambda *_: {"camera.name": names[index], "camera.fov": None, "camera.ortho": False}
            )


def _section(ui: UiContext) -> None:
    section, staging = ui.session.settings.drafting.section, ui.staging
    current = NO_CUT if section is None else "XYZ"[section.axis] if section.axis is not None else None
    if pressed := widgets.buttons([NO_CUT, "X", "Y", "Z"], current):
        ui.change({"drafting.section": pressed})
    imgui.begin_disabled(staging is None)
    if (pressed := widgets.buttons(list(CUTS))) and staging:
        ui.change({"drafting.section": CUTS[pressed](staging)})
    imgui.end_disabled()
    if section:
        for handle in cutting.handles(staging) if staging else ():
            with widgets.scope(handle.number):
                _plane_slider(ui, handle)
        field(ui, "drafting.section", "Cuts")
        field(ui, "drafting.cut_shafts")
        field(ui, "drafting.beyond")


def _plane_slider(ui: UiContext, handle: cutting.Handle) -> None:
    """Its position is shown in the file's units, along the normal that has a positive largest component."""
    assert ui.staging
    instances, axis = ui.staging.instances, int(abs(handle.normal).argmax())
    sign = math.copysign(1, handle.normal[axis])
    normal, (low, high) = sign * handle.normal, sorted(sign * end for end in handle.reach)
    at, span = float(normal @ handle.points[0]), max(high - low, 1e-9)
    digits = max(3 - math.floor(math.log10(span / instances.file_unit)), 0)
    shown = f"{normal @ instances.in_file(handle.points[0]):z.{digits}f} {ui.staging.scene.units or ''}"
    widgets.label(f"{'XYZ'[axis]} position" if normal[axis] == 1 else "Position")
    widgets.beside()
    moved, share = imgui.slider_float("##at", (at - low) / span, 0, 1, shown, imgui.SliderFlags.NO_INPUT)
    if moved:
        ui.move_plane(handle.number, (low + share * span) * normal)
