"""How much parts hide each other: by rays to sample points, and in coarse depth buffers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.mechanics.bodies import Bodies
from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import CHUNK, Array, bounds, dot
from npr_viewer.lines.projection import toward_eye
from npr_viewer.scene.viewing.camera import Camera, view_axes
from npr_viewer.settings.tree import DEFAULTS, VIEWS

ViewAngles = tuple[float, float]  # of a view: azimuth and elevation, in degrees

USUAL_VIEWS = (DEFAULTS.camera.view, VIEWS["iso"], (42, 14))  # the last is how perspective shows the far top
VISIBILITY_SAMPLES = 60  # points of each part that are tested
CELL = 1 / 40  # a depth buffer's pixel, in world units
FREE_SHARE = 0.12  # so much of a part may be hidden at no cost


class Visibility(NamedTuple):
    """Of sample points on some parts. Each array is (parts, VISIBILITY_SAMPLES, ...)."""

    points: Array  # in world space
    first_hit: Array  # the part that a ray from the eye to the point meets first, or −1
    weights: Array  # |n·v|: how much of the picture the point stands for


def eye_rays(camera: Camera, points: Array) -> tuple[Array, Array]:
    """The origins and directions of rays from the eye through points. They start just outside the model."""
    directions = -toward_eye(camera, points)
    lengths = dot(points - camera.centre, directions) + 1.01 * camera.radius
    return points - lengths[..., None] * directions, directions


def sample_visibility(
    bodies: Bodies, camera: Camera, offsets: Array, parts: Array, others: Array
) -> Visibility:
    """Rays are cast toward `parts`, and can hit only `others`."""
    points = np.array(
        [
            np.resize(bodies.samples(part)[:VISIBILITY_SAMPLES], (VISIBILITY_SAMPLES, 3)) + offsets[part]
            for part in parts
        ]
    )
    normals = np.array(
        [
            np.resize(bodies.sample_normals(part)[:VISIBILITY_SAMPLES], (VISIBILITY_SAMPLES, 3))
            for part in parts
        ]
    )
    outside, directions = eye_rays(camera, points)
    met = bodies.first_hits(outside.reshape(-1, 3), directions.reshape(-1, 3), offsets, others)[0]
    return Visibility(points, met.reshape(-1, VISIBILITY_SAMPLES), np.abs(dot(normals, directions)))


class DepthSprites:
    """Each part, rasterised in each view. A cell is a point (x, y, z) in that view, with z toward the eye."""

    def __init__(self, bodies: Bodies, up: str, views: Sequence[ViewAngles]) -> None:
        self._bodies, self.views = bodies, [view_axes(eye, up) for eye in views]
        self._cells: dict[tuple[int, int], Array] = {}

    def cells(self, part: int, view: int) -> Array:
        if (part, view) not in self._cells:
            bodies, axes = self._bodies, self.views[view]
            low, high = bounds(bodies.samples(part) @ axes.T / CELL)
            grid = np.mgrid[np.floor(low[0]) : high[0], np.floor(low[1]) : high[1]].reshape(2, -1).T
            origins = np.column_stack([grid, np.full(len(grid), high[2] + 1)])
            origins[:, 2] -= bodies.cast(part, origins @ axes * CELL, -axes[2]) / CELL
            cells = origins[np.isfinite(origins[:, 2])]
            self._cells[part, view] = cells if len(cells) else (low + high)[None] / 2
        return self._cells[part, view]


class OcclusionMaps:
    """A depth buffer of the parts placed so far, for each of the sprites' views."""

    def __init__(self, sprites: DepthSprites) -> None:
        self._sprites = sprites
        self._buffers = [_DepthBuffer() for _ in sprites.views]

    def add(self, parts: Sequence[int], offsets: Array) -> None:
        for view, buffer in enumerate(self._buffers):
            for part, shift in zip(parts, self._shifts(offsets, view), strict=True):
                buffer.add(self._sprites.cells(part, view) + shift)

    def best(self, parts: Sequence[int], inner: Array, offsets: Array, costs: Array) -> int:
        """The index of the offset at which what the parts hide and have hidden, plus its cost, is least."""
        totals = costs.copy()
        for view, buffer in enumerate(self._buffers):
            shifts = self._shifts(inner, view)
            cells = [self._sprites.cells(part, view) + s for part, s in zip(parts, shifts, strict=True)]
            for some in spans.portions(np.full(len(offsets), sum(map(len, cells))), CHUNK):
                totals[some] += buffer.costs(cells, self._shifts(offsets[some], view))
        return int(totals.argmin())

    def _shifts(self, offsets: Array, view: int) -> Array:
        return offsets @ self._sprites.views[view].T / CELL


class _DepthBuffer:
    """A depth buffer that wraps around, since it is not yet known how far the parts will go."""

    SIDE = 1024

    def __init__(self) -> None:
        self._depths = np.full(self.SIDE**2, -np.inf, np.float32)
        self._owners = np.zeros(self.SIDE**2, np.int16)
        self._areas, self._hidden = np.empty(0), np.empty(0)

    def add(self, cells: Array) -> None:
        (slots,), (front,), (_, covered, lost) = self._depth_test(cells, np.zeros((1, 3)))
        self._depths[slots[front]], self._owners[slots[front]] = cells[front, 2], len(self._areas)
        self._hidden[covered] += lost
        self._areas = np.append(self._areas, len(cells))
        self._hidden = np.append(self._hidden, 1 - front.mean())

    def costs(self, parts: list[Array], shifts: Array) -> Array:
        """At each shift, the cost of the most hidden of these parts, and of the one that they hide most."""
        _, front, (shift, covered, lost) = self._depth_test(np.concatenate(parts), shifts)
        areas = [len(cells) for cells in parts]
        hidden = 1 - np.add.reduceat(front, np.cumsum([0, *areas[:-1]]), axis=1, dtype=int) / areas
        theirs = np.zeros(len(shifts))
        np.maximum.at(
            theirs,
            shift,
            _occlusion_cost(self._hidden[covered] + lost) - _occlusion_cost(self._hidden[covered]),
        )
        return _occlusion_cost(hidden.max(axis=1)) + theirs

    def _depth_test(self, cells: Array, shifts: Array) -> tuple[Array, Array, tuple[Array, Array, Array]]:
        """The (shifts, cells) slots, and which are in front; then each overlap's shift, part and share."""
        x, y, z = cells.T[:, None] + shifts.T[..., None]
        slots = np.rint(x).astype(np.intp) % self.SIDE * self.SIDE + np.rint(y).astype(np.intp) % self.SIDE
        depths = self._depths[slots]
        front = z > depths
        over = front & np.isfinite(depths)
        pairs, counts = np.unique(np.nonzero(over)[0] << 16 | self._owners[slots[over]], return_counts=True)
        return slots, front, (pairs >> 16, pairs & 0xFFFF, counts / self._areas[pairs & 0xFFFF])


def _occlusion_cost(hidden: Array) -> Array:
    """It grows faster than the hidden share, so hiding two parts a little is better than one a lot."""
    return np.maximum(hidden - FREE_SHARE, 0) ** 1.5
