"""What kind of thing a sheet is of: a machined part, an assembly of them, or anything else."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.machined.part import MachinedPart
from npr_viewer.geometry.machined.squaring import nearest_square, squaring_turn
from npr_viewer.page.drafting.annotations import Measure
from npr_viewer.page.drafting.parts_table import PartsList
from npr_viewer.page.drafting.sheet import ListOf, Stage
from npr_viewer.page.drafting.turning import counted
from npr_viewer.page.drafting.views import PLAIN, WHOLE
from npr_viewer.page.paper import LARGEST_IN_METRES, world_unit
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed
from npr_viewer.settings.drafting import UNITS
from npr_viewer.settings.tree import Settings

LARGEST = 6000  # millimetres across: anything larger is a building or a landscape
MOST_FACES = 1_000_000  # in a part that is searched for features
MOST_TRIED, MOST_TRIED_FACES = 12, 50_000  # the meshes of an assembly that are searched for a hole
DRILLED = 0.25  # of those, more than this share must have one
ASKEW = 1e-5  # in radians
IN_METRES = 20_000  # a model whose radius is more millimetres than this is dimensioned in metres


class Subject(NamedTuple):
    scene: Scene
    whole: Staging  # assembled and uncut, but with the sheet's settings
    title: str
    part: MachinedPart | None
    parts: PartsList | None
    units: str
    measure: Measure


def subject_of(scene: Scene, settings: Settings, stage: Stage, list_of: ListOf) -> Subject:
    drafting, plain, unit = settings.drafting, changed(settings, PLAIN | WHOLE), world_unit(scene, settings)
    whole, part = stage(scene, plain, None), None
    shown = tuple(np.flatnonzero(whole.instances.opacity).tolist())
    if not shown:
        raise ModelError(f"{scene.name}: all its parts are hidden, so there is no part to draw a sheet of")
    copies = len(shown) if _are_copies(scene, shown, settings) else 1
    if copies > 1:
        alone = {"model.only": shown[0]}
        settings, plain, shown = changed(settings, alone), changed(plain, alone), shown[:1]
        whole = stage(scene, plain, None)
    size = unit and unit * float(np.ptp(scene.instances.box, axis=0).max())
    is_small = not is_building(scene, size, drafting.units)
    is_detail = len(shown) == 1 and is_small and drafting.dimensions != "overall"
    # A section or a note is placed in the file's coordinates, and a rig places its parts itself.
    if is_detail and not (drafting.section or settings.has_notes or scene.rig):
        whole = stage(scene := squared_up(scene, shown[0]), plain, None)
    if is_detail or drafting.dimensions == "all":
        part = machined_part(whole.scene, shown)
        part = part if part and (part.is_machined or drafting.dimensions == "all") else None
    is_listed = drafting.parts_list == "on"
    if drafting.parts_list == "auto" and is_small and len(shown) > 1:
        is_listed = is_mechanical(scene, shown, drafting.units)
    title = drafting.title or (
        counted(copies, scene.parts[shown[0]].name) if len(shown) == 1 < len(scene.parts) else scene.name
    )
    parts, whole = list_of(scene, settings) if is_listed else None, replace(whole, settings=settings)
    return Subject(scene, whole, title, part, parts, *_measure(scene, whole))


def _are_copies(scene: Scene, parts: tuple[int, ...], settings: Settings) -> bool:
    """Whether `--only` has picked instances of one part, none mirrored or scaled. One then stands for all."""
    if not settings.model.only or settings.assembly.explode or settings.has_notes:
        return False
    volumes = scene.instances.determinants[list(parts)]
    return len({scene.parts[x].mesh for x in parts}) == 1 and np.allclose(volumes, volumes[0], 1e-4, 0)


def _measure(scene: Scene, whole: Staging) -> tuple[str, Measure]:
    """With no units, figures are good to about a ten-thousandth of the model's size."""
    if (unit := world_unit(scene, whole.settings)) is None:
        size, factor = np.ptp(whole.instances.box, axis=0).max(), 1 / scene.instances.file_unit
        return "not given", Measure(factor, max(3 - int(np.floor(np.log10(max(size, 1e-6) * factor))), 2))
    stated = whole.settings.drafting.units or ("in" if scene.is_inch_design else scene.units)
    is_imperial = stated in ("in", "ft")
    units = "in" if is_imperial else "m" if unit > IN_METRES else "mm"
    return units, Measure(unit / UNITS[units], 2 if units == "mm" else 3)


@cached
def machined_part(scene: Scene, parts: tuple[int, ...]) -> MachinedPart | None:
    """Some of a scene's parts as one, in world space."""
    if sum(len(scene.parts[part].mesh.faces) for part in parts) > MOST_FACES:
        return None
    points, faces, start = [], [], 0
    for part in parts:
        mesh, matrix = scene.parts[part].mesh, scene.instances.matrices[part]
        points.append(mesh.positions @ matrix[:3, :3].T + matrix[:3, 3])
        faces.append(start + mesh.faces[:, :: 1 if scene.instances.determinants[part] >= 0 else -1])
        start += len(mesh.positions)
    positions = np.vstack(points).astype(np.float32)
    return (
        MachinedPart(positions, np.vstack(faces).astype(np.int32))
        if np.abs(positions).max() < 1.001
        else None
    )


@cached
def squared_up(scene: Scene, number: int) -> Scene:
    """With one part turned the least that sets it square: by its own axes if it has them, or by its faces."""
    part = scene.parts[number]
    frame = part.transform[:3, :3] / np.maximum(np.linalg.norm(part.transform[:3, :3], axis=0), 1e-30)
    turn = None
    if np.allclose(frame.T @ frame, np.eye(3), atol=1e-4) and np.abs(frame - frame.round()).max() > ASKEW:
        turn = nearest_square(frame) @ frame.T
    elif found := machined_part(scene, (number,)):
        turn = squaring_turn(found)
    if turn is None:
        return scene
    matrix, middle = np.eye(4), part.matrix[:3, 3]
    matrix[:3] = np.column_stack([turn, middle - turn @ middle])
    turned = replace(part, transform=matrix @ part.transform)
    square = replace(scene, parts=(*scene.parts[:number], turned, *scene.parts[number + 1 :]))
    found = machined_part(square, (number,))
    return square if found and found.is_machined else scene  # anything else is drawn as it was posed


def is_building(scene: Scene, size: float | None, units: str | None) -> bool:
    """`size` is in millimetres, and `units` are those that the user gave.

    A file that claims to be very many metres long is more often in millimetres.
    """
    return (
        size is not None and size > LARGEST and bool(units or scene.units != "m" or size <= LARGEST_IN_METRES)
    )


def is_mechanical(scene: Scene, parts: tuple[int, ...], units: str | None) -> bool:
    """Whether an assembly is a machine: it is in a workshop's units, or many of its parts are drilled."""
    if (units or scene.units) in ("um", "mm", "in"):
        return True
    meshes = [
        x for x in dict.fromkeys(scene.parts[part].mesh for part in parts) if len(x.faces) < MOST_TRIED_FACES
    ]
    meshes = sorted(meshes, key=lambda mesh: -len(mesh.faces))[:MOST_TRIED]
    plain = (mesh for mesh in meshes if not any(material.texture for material in mesh.materials))
    return sum(bool(MachinedPart(mesh.positions, mesh.faces).holes) for mesh in plain) > DRILLED * len(meshes)
