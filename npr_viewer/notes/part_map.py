"""A grid over a view, which says what part shows in each cell, and where there is room to write."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from npr_viewer.assembly.labelling.summed_area import SummedArea
from npr_viewer.geometry.arrays import Array, bounds, dot, unit
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import extent

CELLS_TO_A_LETTER, MOST_CELLS = 6, 250_000
# In letter heights: an anchor that is this far inside what shows of its part leaves no doubt which is meant.
SURE_DEPTH = 0.75
NEARLY_BEST = 0.8  # anchors that are less sure than this share of the best are not tried
FOLD = np.cos(np.radians(30))  # a surface that bends more from one cell to the next has a line there
MOST_ANCHORS = 20  # that are tried for each label


class PartMap:
    """Arrays are indexed by x and then y. A cell's part is the one that shows at its very centre."""

    def __init__(self, staging: Staging, letter: float, window: Array | None = None) -> None:
        """`letter` is a capital's height in pixels. A `window` is the x, y and radius of all that shows."""
        self.size, self.letter = np.array(staging.camera.size, float), letter
        self.pitch = max(letter / CELLS_TO_A_LETTER, float(np.sqrt(self.size.prod() / MOST_CELLS)))
        self.shape = np.ceil(self.size / self.pitch).astype(int)
        self.centres = (np.moveaxis(np.indices(tuple(self.shape)), 0, -1) + 0.5) * self.pitch
        low, high = model_box(staging)
        asked = ((self.centres > low) & (self.centres < np.minimum(high, self.size))).all(axis=2)
        within = np.ones(self.shape, bool) if window is None else self.apart(window[:2]) < window[2]
        asked &= within
        self.parts, points = np.full(self.shape, -1), np.zeros((*self.shape, 3), np.float32)
        self.parts[asked], points[asked] = _hits(staging, self.centres[asked])
        borders = ndimage.maximum_filter(self.parts, 3) != ndimage.minimum_filter(self.parts, 3)
        borders[[0, -1]] = borders[:, [0, -1]] = True
        # In letter heights: how far each cell is from the nearest border between parts, and from any line.
        self.depths = (ndimage.distance_transform_edt(~borders) + 0.5) * self.pitch / letter
        lines = borders | (_folds(points) & (self.parts >= 0))
        self.clearances = (ndimage.distance_transform_edt(~lines) + 0.5) * self.pitch / letter
        # From 0 to 1: how little doubt a leader that ends in a cell leaves about what it means.
        self.sureness = (
            np.minimum(self.depths / SURE_DEPTH, 1) + np.minimum(self.clearances / SURE_DEPTH, 1)
        ) / 2
        self.model = self.parts >= 0
        self.drawn = self.model.copy()
        self.caption_top = np.inf  # no caption starts lower than this
        self.written = np.zeros(self.shape, bool)  # nothing may be put here, and no leader may pass
        if "trail" in staging.marks:
            for line in staging.marks["trail"]:
                self.drawn[self.cells_along(staging.camera.project(line)[:, :2])] = True
        self.drawn &= within
        if window is not None:
            self.draw_ring(window[:2], window[2])

    def apart(self, pixel: Array) -> Array:
        """How far each cell is from a pixel."""
        return np.linalg.norm(self.centres - pixel, axis=2)

    def draw_ring(self, centre: Array, radius: float) -> None:
        self.drawn |= np.abs(self.apart(centre) - radius) < self.pitch

    def draw_across(self, line: Array) -> None:
        """A straight line right across the model, which no leader should end on or run along."""
        way = line[1] - line[0]
        apart = np.abs((self.centres - line[0]) @ (way[::-1] * (1, -1))) / np.hypot(*way) / self.letter
        self.drawn[self.cells_along(line)] = True
        self.clearances = np.minimum(self.clearances, np.where(self.model, apart, np.inf))
        self.sureness *= np.minimum(2 * apart / SURE_DEPTH, 1)

    def cells(self, points: Array) -> tuple[Array, Array]:
        """For (..., 2) pixels. One outside the picture gets the nearest cell."""
        x, y = np.moveaxis((points / self.pitch).clip(0, self.shape - 1).astype(int), -1, 0)
        return x, y

    def cells_along(self, line: Array) -> tuple[Array, Array]:
        lengths = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        steps = np.linspace(0, lengths[-1], min(int(2 * lengths[-1] / self.pitch) + 2, 20 * self.shape.max()))
        return self.cells(np.column_stack([np.interp(steps, lengths, column) for column in line.T]))

    def write_box(self, box: Array) -> None:
        (left, right), (top, bottom) = self.cells(box)
        self.written[left : right + 1, top : bottom + 1] = True

    @property
    def pieces(self) -> Array:
        """The cells of each separate piece of the model have one number, from 1."""
        return ndimage.label(ndimage.maximum_filter(self.model, 3))[0] * self.model

    def anchors(self, parts: Sequence[int]) -> tuple[Array, Array]:
        """Pixels well inside what shows of some parts, with their sureness: the deepest, then scattered."""
        own = np.isin(self.parts, parts)
        points, sureness = self.centres[own], self.sureness[own]
        if not len(points):
            return points, sureness
        good = np.flatnonzero(sureness >= NEARLY_BEST * sureness.max())
        good = good[np.argsort(-(self.depths + self.clearances)[own][good], kind="stable")]
        good = good[:: len(good) // 4000 + 1]
        chosen, gaps = [good[0]], np.full(len(good), np.inf)
        while len(chosen) < MOST_ANCHORS:
            gaps = np.minimum(gaps, np.linalg.norm(points[good] - points[chosen[-1]], axis=1))
            if gaps.max() < 0.3 * self.letter:
                break
            chosen.append(good[gaps.argmax()])
        return points[chosen], sureness[chosen]

    def nearest(self, parts: Sequence[int], pixels: Array) -> Array | None:
        """The one of (n, 2) pixels at which the parts show, or else the nearest place where they do."""
        own = np.isin(self.parts, parts)
        if not own.any():
            return None
        points = self.centres[own]
        gaps = np.array([np.linalg.norm(points - pixel, axis=1).min() for pixel in pixels])
        pixel = pixels[gaps.argmin()]
        if gaps.min() < 1.5 * self.pitch:  # the point may lie on the part's very edge
            return pixel
        points = points[self.sureness[own] >= NEARLY_BEST**2 * self.sureness[own].max()]
        return points[np.linalg.norm(points - pixel, axis=1).argmin()]


class Coverage:
    """How much of any rectangle a mask covers, from its summed-area table."""

    def __init__(self, grid: PartMap, mask: Array) -> None:
        self._grid, self._sums = grid, SummedArea(mask)

    def of(self, centres: Array, half: Array) -> Array:
        return self._sums.means(self._grid.cells(centres - half), self._grid.cells(centres + half))


def model_box(staging: Staging) -> Array:
    """(2, 2): around the model, in pixels. For a free camera it is the whole picture."""
    camera = staging.camera
    if camera.is_free:
        return np.array([(0, 0), camera.size])
    corners = (extent(staging.instances, camera) - camera.shift) * camera.scale * (1, -1)
    return bounds(corners + np.array(camera.size) / 2)


def _folds(points: Array) -> Array:
    """The cells of a grid of points on surfaces that are at a crease, or at a step in depth."""
    folds = np.zeros(points.shape[:2], bool)
    for own, found in (points, folds), (points.swapaxes(0, 1), folds.T):
        steps = unit(np.diff(own, axis=0))
        found[1:-1] |= (dot(steps[:-1], steps[1:]) < FOLD) & own[1:-1].any(axis=2)
    return folds


def _hits(staging: Staging, pixels: Array) -> tuple[Array, Array]:
    """The part at each pixel and, where that is known, the point. A solid part is seen through a ghost."""
    if staging.camera.is_free:  # rays would start outside the scene
        from npr_viewer.assembly.pick import parts_at

        return parts_at(staging, pixels), np.zeros((len(pixels), 3))
    from npr_viewer.assembly.sight import Sight

    (parts, points), opacity = Sight(staging).hits(pixels), staging.instances.opacity
    if ((opacity > 0) & (opacity < 1)).any():
        missed = parts < 0
        parts[missed], points[missed] = Sight(staging, ghosts=True).hits(pixels[missed])
    return parts, points
