"""A model drawn for a DXF: at its true size where that is known, however large."""

import math
import warnings
from dataclasses import replace

import numpy as np

from npr_viewer.errors import ModelWarning, NprWarning
from npr_viewer.export.drawing import Drawing
from npr_viewer.page.paper import file_length, file_units, is_doubtful, world_unit
from npr_viewer.pipeline.output import make_drawing
from npr_viewer.pipeline.stage import stage_geometry
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.viewing.camera import in_world
from npr_viewer.settings.changes import changed
from npr_viewer.settings.drafting import PAPERS, PaperKind, Scale
from npr_viewer.settings.dxf import at_true_size, is_perspective, lines_alone
from npr_viewer.settings.tree import Settings

# The paper's side over the model's diagonal. It leaves the margins free, and room for a parts list.
ROOM, LISTED_ROOM = 1.2, 2.5
SHORTEST = 10  # a file with no unit that is shorter than this is more often in inches or metres


def dxf_drawing(scene: Scene, settings: Settings) -> Drawing:
    """With no paper given, it holds the whole model. One too large for any is drawn smaller, and enlarged."""
    settings, reduction = dxf_settings(scene, settings), 1
    drafting = settings.drafting
    if drafting.scale and not (drafting.paper or drafting.sheet):
        side = _room(scene, settings) * (world_unit(scene, settings) or 0) * drafting.scale.factor
        if side > min(PAPERS["a0"]) or settings.camera.target:
            reduction = math.ceil(side / PaperKind.SIDE.high)
            side = max(math.ceil(side / reduction), min(PAPERS["a4"]))
            scale = Scale(drafting.scale.drawn, drafting.scale.real * reduction)
            settings = changed(settings, {"paper": f"{side}x{side}", "scale": scale})
    page = make_drawing(scene, settings).page
    return Drawing(replace(page, pixel=page.pixel and page.pixel * reduction))


def dxf_settings(scene: Scene, given: Settings) -> Settings:
    """It warns where the size is not true, or rests on a guess."""
    settings = at_true_size(given)
    if given.drafting.sheet:
        return lines_alone(settings)
    if not given.drafting.scale and (reason := _why_unscaled(scene, given)):
        warnings.warn(f"{scene.name}: the DXF is not to scale, as {reason}", NprWarning, stacklevel=2)
        return lines_alone(changed(settings, {"scale": "fit"}))
    if not file_units(scene, settings):
        guess = "the file has no units, so the DXF takes them for mm: drafting.units confirms or corrects it"
        warnings.warn(f"{scene.name}: {guess}", ModelWarning, stacklevel=2)
        settings = changed(settings, {"drafting.units": "mm"})
    return lines_alone(settings)


def _why_unscaled(scene: Scene, settings: Settings) -> str | None:
    if is_perspective(settings):
        return "--fov, --two-point, --eye or --camera sets its view"
    if settings.drafting.scale is not None:
        return "its scale is fit: for true sizes, add --scale 1:1"
    length, units = file_length(scene), file_units(scene, settings)
    if is_doubtful(scene, settings) or (not units and length < SHORTEST):
        return f"a length of {length:.4g} {units or 'with no unit'} is doubtful: set drafting.units"
    return None


def _room(scene: Scene, settings: Settings) -> float:
    """The side of a square that holds the drawing from any view, in world units."""
    box = stage_geometry(scene, changed(settings, {"section": None})).instances.box
    target = settings.camera.target
    aside = math.dist(in_world(scene.instances, target, "target"), box.mean(axis=0)) if target else 0
    is_listed = settings.assembly.is_planned or settings.lettering.parts == "balloons"
    return (LISTED_ROOM if is_listed else ROOM) * (float(np.linalg.norm(np.ptp(box, axis=0))) + 2 * aside)
