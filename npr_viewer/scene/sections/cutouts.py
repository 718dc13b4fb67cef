"""A section's cuts as convex regions of world space, for one view. The window drags their planes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import Array, unit
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.looks import Looks
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import UPRIGHT
from npr_viewer.settings.section import AXES, Box, Corner, Cut, Plane, Section, Window

ROUND = 0.02  # a model's box is square, across its axis, if its two sides differ by less than this share

WorldPlane = tuple[float, ...]  # a unit normal and an offset; what is cut away is on its positive side


class Cutout(NamedTuple):
    """What is on the positive side of all the planes is cut away."""

    planes: tuple[WorldPlane, ...]
    # A window cuts only some parts. These are they, each with how far all planes but the first move out.
    margins: tuple[tuple[int, float], ...] | None = None


def cutouts(staging: Staging, recut: bool = True) -> tuple[Cutout, ...]:
    """Without `recut`, a window stays where it was last cut, so that a moving view costs nothing."""
    section = staging.settings.drafting.section
    assert section is not None
    found: list[Cutout] = []
    for cut in section.cuts:
        if isinstance(cut, Window):
            from npr_viewer.scene.sections.windows import windows

            found += windows(staging, cut.parts, recut)
        else:
            found.append(Cutout(_planes(staging, cut)))
    return tuple(found)


def placed_planes(staging: Staging) -> tuple[tuple[WorldPlane, ...], ...]:
    """For each cut, the planes that the settings place. A box has six, and a window none."""
    section = staging.settings.drafting.section
    return tuple(
        _planes(staging, cut) for cut in (section.cuts if section else ()) if not isinstance(cut, Window)
    )


def section_planes(staging: Staging) -> Array:
    """(n, 4): all of `placed_planes`, in their order."""
    return np.array([plane for cut in placed_planes(staging) for plane in cut]).reshape(-1, 4)


def with_plane_through(staging: Staging, index: int, point: Array) -> Section:
    """The section, with one of `section_planes` slid to a point of world space, or as near as it can go."""
    section, subject = staging.settings.drafting.section, subject_of(staging)
    assert section is not None
    (low, high), scale = subject.box, subject.file_unit
    digits, cuts = 3 + math.ceil(math.log10(scale / subject.radius)), list(section.cuts)
    in_file = subject.in_file(point)
    for number, cut in enumerate(cuts):
        count = 0 if isinstance(cut, Window) else len(_planes(staging, cut))
        if isinstance(cut, Box) and 0 <= index < count:
            ends, axis, thinnest = np.array(cut), index % 3, 0.01 * subject.radius / scale
            limits = (-np.inf, cut.high[axis] - thinnest) if index < 3 else (cut.low[axis] + thinnest, np.inf)
            ends[index // 3, axis] = np.clip(in_file[axis], *limits).round(digits)
            cuts[number] = Box(*map(tuple, ends.tolist()))
        elif isinstance(cut, Corner) and 0 <= index < count:
            planes = list(cut.planes or _quarter(high - low, staging.camera.up))
            normal = unit(np.array(planes[index].normal))
            first, last = _reach(subject, planes[index].normal)
            at = np.clip(normal @ point, first + 0.01 * (last - first), last - 0.01 * (last - first))
            at = round(float((at - normal @ subject.from_file[:3, 3]) / scale), digits)
            planes[index] = Plane(planes[index].normal, at)
            cuts[number] = Corner(tuple(planes))
        index -= count
    return Section(tuple(cuts))


def subject_of(staging: Staging) -> Instances:
    """The parts that a plane's middle is the middle of, where the file puts them."""
    scene, looks = staging.uncut or staging.scene, staging.looks
    alone = looks and staging.settings.model.only and looks.opacity.any()
    return _alone(scene, looks) if alone and looks else scene.instances


@cached
def _alone(scene: Scene, looks: Looks) -> Instances:
    return replace(scene.instances, opacity=looks.opacity)


def _planes(staging: Staging, cut: Cut) -> tuple[WorldPlane, ...]:
    subject, camera = subject_of(staging), staging.camera
    if isinstance(cut, Box):
        low, high = np.array(cut) * subject.file_unit + subject.from_file[:3, 3]
        if (low >= subject.box[1]).any() or (high <= subject.box[0]).any():
            spans = (_span(subject, axis, name) for name, axis in AXES.items())
            raise ModelError(f"{staging.scene.name}: the section's box misses the model: {', '.join(spans)}")
        sides = np.vstack([np.c_[np.eye(3), -low], np.c_[-np.eye(3), high]])
        return tuple(map(tuple, (sides + 0.0).tolist()))
    assert isinstance(cut, Corner)
    found = []
    for plane in cut.planes or _quarter(subject.box[1] - subject.box[0], camera.up):
        normal, (low, high) = unit(np.array(plane.normal)), _reach(subject, plane.normal)
        at = normal @ subject.centre
        if plane.at is not None:
            at = plane.at * subject.file_unit + normal @ subject.from_file[:3, 3]
        if not low + 1e-4 < at < high - 1e-4:
            span = _span(subject, plane.normal, str(plane).partition("=")[0])
            raise ModelError(f"{staging.scene.name}: the section {plane} misses the model: {span}")
        ahead = normal @ camera.eye[:3] - camera.eye[3] * at
        if abs(ahead) < 1e-6:  # seen edge on: the right, top or front goes
            ahead = normal @ UPRIGHT[camera.up] @ (1, 1.01, 1.02)
        found.append(tuple((math.copysign(1, ahead) * np.append(normal, -at) + 0.0).tolist()))
    return tuple(found)


def _quarter(size: Array, up: str) -> tuple[Plane, ...]:
    """Two planes that meet in the axis that the model is round about or, if it has none, in the up axis."""
    upright = int(np.abs(UPRIGHT[up][:, 1]).argmax())
    square = (n for n in (upright, 0, 1, 2) if abs(size[n - 1] - size[n - 2]) < ROUND * size[n - 1])
    axis = next(square, upright)
    return tuple(Plane(normal, None) for n, normal in enumerate(AXES.values()) if n != axis)


def _reach(subject: Instances, normal: tuple[float, ...]) -> tuple[float, float]:
    """The least and the greatest height of the model along a normal, in world space."""
    known = _reaches(subject)
    if normal not in known:
        both = np.outer([-1, 1], unit(np.array(normal))).astype(np.float32)
        back, front = subject.maxima(lambda points, radii: both @ points + radii).tolist()
        known[normal] = -back, front
    return known[normal]


@cached
def _reaches(subject: Instances) -> dict[tuple[float, ...], tuple[float, float]]:
    return {}


def _span(subject: Instances, normal: tuple[float, ...], name: str) -> str:
    scale, shift = subject.file_unit, unit(np.array(normal)) @ subject.from_file[:3, 3]
    ends = ((round(end, 6) - shift) / scale for end in _reach(subject, normal))
    first, last = (round(float(end), 4 + round(math.log10(scale))) + 0.0 for end in ends)
    return f"{name} runs from {first:g} to {last:g}"
