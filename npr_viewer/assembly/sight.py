"""Which part shows where, by rays. Unlike `pick`, it needs no mesh of the whole picture."""

from collections.abc import Sequence

import numpy as np

from npr_viewer.assembly.exploded.occlusion import eye_rays
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.lines.chains import simplify
from npr_viewer.lines.curves import Curves
from npr_viewer.lines.projection import from_picture, to_picture
from npr_viewer.scene.staging import Staging

GRID_RAYS = 10_000  # that look for a region
FINEST, COARSEST = 1.0, 4.0  # their pitch in pixels. A corner is cut by half of it, which a line covers
BISECTIONS = 2  # of each link of the grid that a region's border crosses


class Sight:
    def __init__(self, staging: Staging, ghosts: bool = False) -> None:
        """Without `ghosts`, those are seen through."""
        self._camera, self._offsets = staging.camera, staging.instances.offsets
        self._bodies = bodies_of(staging.scene, staging.instances)
        self._solid = np.flatnonzero(staging.instances.opacity > (0 if ghosts else 0.999))
        self._boxes = self._camera.project(self._bodies.corners + self._offsets[:, None])[..., :2]

    def parts_at(self, pixels: Array, among: Array | None = None) -> Array:
        """The nearest part under each of (n, 2) pixels, or −1."""
        return self.hits(pixels, among)[0]

    def hits(self, pixels: Array, among: Array | None = None) -> tuple[Array, Array]:
        """The same, and the (n, 3) points in world space that show there. Those of no part mean nothing."""
        camera, parts = self._camera, self._solid if among is None else among
        if len(pixels) == 0:
            return np.empty(0, int), np.empty((0, 3))
        low, high = bounds(pixels)
        parts = parts[
            ((self._boxes[parts].max(axis=1) >= low) & (self._boxes[parts].min(axis=1) <= high)).all(1)
        ]
        depth = to_picture(camera, camera.centre[None])[0, 2]
        points = from_picture(camera, np.column_stack([pixels, np.full(len(pixels), depth)]))
        origins, ways = eye_rays(camera, points)
        met, distances = self._bodies.first_hits(origins, ways, self._offsets, parts)
        return met, origins + np.where(met < 0, 0, distances)[:, None] * ways

    def shows(self, parts: Sequence[int], pixels: Array) -> Array:
        """Whether one of `parts` is the nearest under each pixel."""
        found = self.parts_at(pixels, np.intersect1d(parts, self._solid)) >= 0
        found[found] = np.isin(self.parts_at(pixels[found]), parts)
        return found

    def region(self, parts: Sequence[int]) -> Polylines:
        """Rings around what shows of `parts`, by marching squares. Holes wind the other way."""
        size, boxes = self._camera.size, self._boxes[list(parts)]
        spans = np.hstack([boxes.min(axis=1) - 2, boxes.max(axis=1) + 2]).clip(0, np.tile(size, 2))
        spans = spans[(spans[:, 2:] > spans[:, :2]).all(axis=1)]
        area = (spans[:, 2:] - spans[:, :2]).prod(axis=1).sum()
        pitch = float(np.clip(np.sqrt(area / GRID_RAYS), FINEST, COARSEST))
        # Rays are cast only within the parts' boxes.
        inside = np.zeros(np.ceil(np.divide(size, pitch)).astype(int) + 3, bool)
        for left, top, right, bottom in np.ceil(spans / pitch).astype(int) + 1:
            inside[left:right, top:bottom] = True
        # Every other ray is cast first, and the rest only near a border that those have found.
        coarse = inside[::2, ::2].copy()
        coarse[coarse] = self.shows(parts, (2 * np.argwhere(coarse) - 1) * pitch)
        padded, (wide, high) = np.pad(coarse, 1), coarse.shape
        around = np.array([padded[x : x + wide, y : y + high] for x in range(3) for y in range(3)])
        columns, rows = (np.arange(side) // 2 for side in inside.shape)
        unsure = inside & (around.max(axis=0) & ~around.min(axis=0))[columns][:, rows]
        inside &= coarse[columns][:, rows]
        inside[unsure] = self.shows(parts, (np.argwhere(unsure) - 1) * pitch)
        return self._borders(inside, pitch, parts)

    def _borders(self, inside: Array, pitch: float, parts: Sequence[int]) -> Polylines:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        around = np.array([inside[:-1, :-1], inside[1:, :-1], inside[1:, 1:], inside[:-1, 1:]])
        cells = np.argwhere(around.any(axis=0) & ~around.all(axis=0))
        states = around[:, *cells.T].T
        if len(cells) == 0:
            return Polylines.of([])
        # A border runs from a side of a cell on which the region starts to the next on which it ends.
        cell, first = np.nonzero(~states & np.roll(states, -1, axis=1))
        ahead = states[cell[:, None], (first[:, None] + (2, 3, 4)) % 4]
        last = first + 1 + ahead.argmin(axis=1)
        links = cells[cell, None, None] + corners[
            np.array([[first + 1, first], [last, last + 1]]).T % 4
        ].swapaxes(1, 2)
        keys = links.reshape(-1, 4) @ (1 << 48, 1 << 32, 1 << 16, 1)
        _, rows, nodes = np.unique(keys, return_index=True, return_inverse=True)
        within, beyond = (links.reshape(-1, 2, 2)[rows].swapaxes(0, 1) - 1) * pitch
        for _ in range(BISECTIONS):
            middle = (within + beyond) / 2
            found = self.shows(parts, middle)[:, None]
            within, beyond = np.where(found, middle, within), np.where(found, beyond, middle)
        following, rings = dict(zip(nodes[::2].tolist(), nodes[1::2].tolist(), strict=True)), []
        while following:
            ring = [next(iter(following))]
            while ring[-1] in following:
                ring.append(following.pop(ring[-1]))
            rings.append((within[ring] + beyond[ring]) / 2)
        lines = Polylines.of(rings)
        smooth = simplify(Curves(lines.points, lines.starts, np.zeros(len(lines), int)), pitch / 8)
        return Polylines(smooth.points, smooth.starts)
