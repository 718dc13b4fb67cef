"""A section as the window edits it: a handle for each plane, and the cuts that buttons start from."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, bounds, unit
from npr_viewer.scene.sections.cutouts import placed_planes, subject_of
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import UPRIGHT
from npr_viewer.settings.section import Box, Plane

BORDER = 0.04  # around the model, in its radii

Planes = tuple[tuple[float, ...], ...]


class Handle(NamedTuple):
    """A plane, as far as it bounds what is cut away."""

    number: int  # among `section_planes`
    normal: Array
    points: Array  # in world space: a polygon's corners, and then places for a knob, best first
    corner_count: int
    reach: tuple[float, float]  # of the model along the normal


def handles(staging: Staging) -> tuple[Handle, ...]:
    if not staging.settings.drafting.section:
        return ()
    return _handles(placed_planes(staging), subject_of(staging).box.tobytes(), staging.camera.up)


def facing(staging: Staging) -> str:
    """A plane through the middle that faces the eye as it is now."""
    return str(Plane(tuple(staging.camera.axes[2].round(2).tolist()), None))


def near_corner(staging: Staging) -> str:
    """A box over the eighth of the model that is nearest the eye."""
    model = subject_of(staging)
    far = model.centre + np.copysign(
        np.ptp(model.box, axis=0) / 2 + BORDER * model.radius, staging.camera.axes[2]
    )
    scale = model.file_unit
    corners = model.in_file(bounds(np.array([model.centre, far])))
    return str(Box(*map(tuple, corners.round(3 + math.ceil(math.log10(scale / model.radius))).tolist())))


@lru_cache(2)  # so that an orbit does not work them out again
def _handles(cuts: tuple[Planes, ...], box: bytes, up: str) -> tuple[Handle, ...]:
    corners = np.array(list(product(*np.frombuffer(box).reshape(2, 3).T)))
    planes = [(plane, cut) for cut in cuts for plane in cut]
    found = []
    for number, (plane, cut) in enumerate(planes):
        normal, polygon = np.array(plane[:3]), _rectangle(np.array(plane), corners, UPRIGHT[up])
        for other in cut:
            if other is not plane:
                polygon = _clipped(polygon, np.array(other))
        if len(polygon) > 2:
            middles = (polygon + np.roll(polygon, 1, axis=0)) / 2
            highest_first = middles[np.argsort(-(middles @ UPRIGHT[up] @ (0.01, 1, 0.02)))]
            points, heights = np.vstack([polygon, highest_first, polygon.mean(axis=0)]), corners @ normal
            found.append(Handle(number, normal, points, len(polygon), (heights.min(), heights.max())))
    return tuple(found)


def _rectangle(plane: Array, corners: Array, upright: Array) -> Array:
    """(4, 3): the upright rectangle of a plane that the corners of the model's box project into."""
    normal, (_, up, front) = plane[:3], upright.T
    across = unit(np.cross(up if abs(normal @ up) < 0.999 else front, normal))
    axes = np.array([across, np.cross(normal, across)])
    border = BORDER * np.linalg.norm(np.ptp(corners, axis=0)) / 2
    (left, bottom), (right, top) = bounds(corners @ axes.T) + np.array([[-border], [border]])
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]]) @ axes - plane[3] * normal


def _clipped(polygon: Array, plane: Array) -> Array:
    """The part of a convex polygon on a plane's positive side (Sutherland and Hodgman 1974)."""
    heights, kept = polygon @ plane[:3] + plane[3], []
    for index, point in enumerate(polygon):
        before, now = heights[index - 1], heights[index]
        if before * now < 0:
            kept.append(point + (polygon[index - 1] - point) * now / (now - before))
        if now >= 0:
            kept.append(point)
    return np.reshape(kept, (-1, 3))
