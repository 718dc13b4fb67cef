"""How crowded a model's lines are on the page, so that pens can get finer before the lines run together.

It is measured once, from one view, for every scale. Pens then keep their width as the model turns.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, first_equal
from npr_viewer.geometry.cache import cached
from npr_viewer.lines.classes import LineClass
from npr_viewer.lines.extract.edges import place_edges
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.lines.world_mesh import place_rows
from npr_viewer.scene.contours import oriented_contours
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.scatter import evenly, scatter_sets
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import UPRIGHT, direction

SQUARE, INKED = 12, 0.33  # of a square so many line widths across, lines should cover at most this share
CROWDED = 0.13, 0.2  # the shares between which a picture comes to count as crowded
FINEST = 0.35  # the least that crowded pens shrink to
VIEW = 35, 24  # the default camera's azimuth and elevation
SAMPLES = 12_000  # points spread along the lines, by which their density is estimated
CELLS = 96  # across the depth map that tells which samples are hidden
# The share of the lines counted here that are really drawn, on real models. The rest lie on another line,
# or just under a surface.
DRAWN = 0.75
SIDES = 2.0 ** np.arange(-7, 2)  # of the squares that are counted in, in the model's radii


class LineDensity(NamedTuple):
    sides: Array  # in the file's units
    lengths: (
        Array  # for each, the length of line in a square that size around a typical bit of line, in sides
    )


def pen_scale(staging: Staging) -> float:
    """What all pens' widths are multiplied by."""
    if staging.camera.is_inside or not _may_thin(staging):
        return 1
    return float(min(max(INKED / max(_cover(staging), 1e-9), FINEST), 1))


def crowding(staging: Staging) -> float:
    """From 0 where lines have room, up to 1: how readily lesser lines give way (see giving_way.py)."""
    settings = staging.settings
    if settings.outline.mode == "edges" or settings.lines.hidden_lines != "off" or not _may_thin(staging):
        return 0
    return 1 if staging.camera.is_inside else float(np.interp(_cover(staging), CROWDED, (0, 1)))


def _may_thin(staging: Staging) -> bool:
    """A line width that is given is kept."""
    outline = staging.settings.outline
    return (outline.mode in ("lines", "edges") or outline.is_graded) and outline.width is None


def _cover(staging: Staging) -> float:
    """The share of the paper that lines of full width would cover, around a typical bit of line."""
    lines = staging.settings.lines
    width = staging.line_width / staging.camera.scale / staging.instances.file_unit
    weight = (lines.silhouette.weight + lines.ridge.weight + lines.valley.weight) / 3
    density = line_density(staging.uncut or staging.scene, staging.settings.model.crease_angle)
    return float(np.interp(np.log(SQUARE * width), np.log(density.sides), density.lengths) * weight / SQUARE)


@cached
def line_density(scene: Scene, angle: float) -> LineDensity:
    instances = scene.instances
    axes = np.array([direction(VIEW[0] + 90, 0), direction(VIEW[0], VIEW[1] + 90), direction(*VIEW)])
    axes = axes @ UPRIGHT[scene.up].T / instances.radius
    ends = (_segments(instances, angle, axes[2]) - instances.centre) @ axes.T
    lengths = np.hypot(*(ends[:, 1, :2] - ends[:, 0, :2]).T)
    step = max(lengths.sum(), 1e-9) / SAMPLES
    ends = ends[evenly(lengths, step)]
    points = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * (np.arange(len(ends)) * np.sqrt(2) % 1)[:, None]
    points = points[_is_seen(points, instances, axes)]

    found = np.zeros(len(SIDES))
    for number, side in enumerate(SIDES if len(points) else ()):
        square = first_equal((np.floor((points[:, :2] + 2) / side) @ (1, 2**20)).astype(np.uint64))
        found[number] = DRAWN * (np.bincount(square)[square].mean() - 1) * step / side
    return LineDensity(SIDES * instances.radius / instances.file_unit, found)


def _segments(instances: Instances, angle: float, toward_eye: Array) -> Array:
    """(n, 2, 3) in world space: the edges between two front faces, and the contours."""
    instances = replace(instances, batches=[outlined(batch) for batch in instances.batches])
    edges = place_edges(instances, angle, True)
    outward = np.where(edges.outward, edges.outward, 1)[:, None]
    front = (edges.normals @ toward_eye * outward > 0).all(axis=1) & (edges.kinds != LineClass.BORDER)
    found = [edges.ends[front]]
    for batch in instances.batches:
        found.append(
            place_rows(instances, *oriented_contours(batch, instances, np.append(toward_eye, 0))).swapaxes(
                0, 1
            )
        )
    return np.concatenate(found)


def _is_seen(points: Array, instances: Instances, axes: Array) -> Array:
    """Whether each point, in the view's axes, is about as near as the nearest surface around it."""

    def cells(some: Array) -> Array:
        return ((some[:, :2] + 1) * (CELLS / 2)).clip(0, CELLS - 1).astype(np.intp) @ (1, CELLS)

    nearest = np.full(CELLS**2, -np.inf)
    for some in scatter_sets(instances, 4 * CELLS**2):
        surface = (place_rows(instances, some.points, some.parts) - instances.centre) @ axes.T
        np.maximum.at(nearest, cells(surface), surface[:, 2])
    return points[:, 2] > nearest[cells(points)] - 3 / CELLS
