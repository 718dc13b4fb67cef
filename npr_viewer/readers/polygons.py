"""Polygons, strips and fans to triangles."""

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.readers import limits
from npr_viewer.scene.arrays import Array

_BLOCK = 1 << 16  # corners worked on at a time


def check_indices(indices: Array, count: int, what: str = "vertex") -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        raise ModelError(f"a face uses a {what} that does not exist (there are {count})")


def ranges(starts: Array, counts: Array, step: int = 1) -> Array:
    """`counts[i]` numbers from each `starts[i]`, end to end."""
    return np.repeat(starts - step * (np.cumsum(counts) - counts), counts) + step * np.arange(counts.sum())


class Triangulation:
    """Cuts up polygons whose vertex numbers lie end to end in `corners`, `counts[i]` for each.

    Polygons keep their order and their winding. Those with fewer than three corners are dropped.
    """

    def __init__(self, positions: Array, corners: Array, counts: Array) -> None:
        check_indices(corners, len(positions))
        self.corner_count = len(corners)
        self._cuts: Array | None = None
        self._polygons: Array | None = None
        if len(counts) == 0 or counts.min() == counts.max() == 3:
            return
        counts = counts.astype(np.int64)
        limits.CORNERS.check(int(counts.max()))
        made = np.maximum(counts - 2, 0)
        limits.TRIANGLES.check(int(made.sum()))
        starts, slots = np.cumsum(counts) - counts, np.cumsum(made) - made
        self._polygons = np.repeat(np.arange(len(counts), dtype=np.int32), made)
        self._cuts = np.empty((made.sum(), 3), np.int32)
        order = np.argsort(counts, kind="stable")
        for same in np.split(order, np.flatnonzero(np.diff(counts[order])) + 1):
            size = int(counts[same[0]])
            if size < 3:
                continue
            for some in np.array_split(same, min(len(same), len(same) * size // _BLOCK + 1)):
                first = starts[some, None]
                cuts = _cut(positions[corners[(first + np.arange(size)).T]])
                self._cuts[slots[some, None] + np.arange(size - 2)] = first[..., None] + cuts

    def corners(self, values: Array) -> Array:
        """A value for each polygon corner, as (triangles, 3, ...)."""
        return values.reshape(-1, 3, *values.shape[1:]) if self._cuts is None else values[self._cuts]

    def faces(self, values: Array) -> Array:
        """A value for each polygon, as one for each triangle."""
        return values if self._polygons is None else values[self._polygons]


def _cut(points: Array) -> Array:
    """(corners, polygons, 3) points to (polygons, corners − 2, 3) corner numbers."""
    size, count, _ = points.shape
    cuts = np.tile(fan(np.arange(size)), (count, 1, 1))
    if size == 3:
        return cuts
    points = np.subtract(points, points[0], dtype=np.float64)
    points /= np.abs(points).max(axis=0).max(axis=1)[:, None]
    following = np.roll(points, -1, axis=0)
    normals = np.cross(points, following).sum(axis=0)
    edges = following - points
    turns = np.einsum("cpi,pi->cp", np.cross(np.roll(edges, 1, axis=0), edges), normals)
    if size == 4:  # the diagonal must start at the corner that turns the wrong way, if one does
        worst = np.minimum(turns[1], turns[3])
        cuts[(worst <= 1e-12) & (worst < np.minimum(turns[0], turns[2]))] = [[1, 2, 3], [1, 3, 0]]
        return cuts
    # A run of corners in line would give a fan triangles with no area.
    for polygon in np.flatnonzero((turns.min(axis=0) <= 1e-15) & normals.any(axis=1)):
        found = ears(points[:, polygon], [size])[: size - 2]
        cuts[polygon, : len(found)] = found
        cuts[polygon, len(found) :] = 0  # one vertex three times, which `build_mesh` drops
    return cuts


def ears(points: Array, rings: list[int]) -> Array:
    """Corner numbers for one polygon of any shape. `rings` has the sizes of its outline and its holes."""
    from mapbox_earcut import triangulate_float64

    limits.CORNERS.check(len(points))
    points = np.subtract(points, points[0], dtype=np.float64)
    if not np.isfinite(points).all():
        return np.empty((0, 3), np.int64)
    outline = points[: rings[0]]
    normal = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    u, v = (axis + 1) % 3, (axis + 2) % 3
    flat = points.take([u, v] if normal[axis] > 0 else [v, u], axis=1)  # anticlockwise, as earcut's are
    return triangulate_float64(flat, np.cumsum(rings).astype(np.uint32)).reshape(-1, 3)


def fan(indices: Array) -> Array:
    return np.stack([np.repeat(indices[:1], len(indices[2:])), indices[1:-1], indices[2:]], axis=1)


def strip(indices: Array) -> Array:
    """A negative index starts a new strip."""
    faces = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    place = np.arange(len(faces))
    odd = (place - np.maximum.accumulate(np.where(faces[:, 0] < 0, place + 1, 0))) % 2 == 1
    faces[odd] = faces[odd][:, [1, 0, 2]]
    return faces[(faces >= 0).all(axis=1)]
