"""Where surfaces cut through each other."""

import warnings
from collections.abc import Iterator

import numpy as np

from npr_viewer.errors import ModelWarning
from npr_viewer.scene.arrays import CHUNK, Array, bounds, dot, first_equal, unit

TOUCH = 2e-5  # on the stage: a triangle must reach this far to both sides of another to cut it
STEP = CHUNK // 4  # pairs of nodes that are opened at a time
MOST_PAIRS = 10_000_000  # of faces whose boxes overlap, and 20 more for each face
GLANCING = np.cos(np.radians(20))  # surfaces that cross at a smaller angle lie on each other


def intersections(points: Array, faces: Array, pieces: Array | None) -> tuple[Array, Array]:
    """(n, 2, 3) segments, and the (n, 2) faces that meet in each.

    With a number for each face in `pieces`, faces of the same piece are not compared.
    """
    found = [(np.empty((0, 2, 3)), np.empty((0, 2), np.intp))]
    if len(faces) and (pieces is None or pieces.min() < pieces.max()):
        corners = points.take(faces, axis=0)
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        budget = MOST_PAIRS + 20 * len(faces)
        for pairs in _overlapping(corners, pieces):
            if (budget := budget - pairs.shape[1]) < 0:
                warnings.warn(
                    "too many triangles overlap to draw where they meet", ModelWarning, stacklevel=1
                )
                del found[1:]
                break
            found.append(_cross(corners, normals, pairs))
    ends, pairs = map(np.concatenate, zip(*found, strict=True))
    return ends, pairs


def _overlapping(corners: Array, pieces: Array | None) -> Iterator[Array]:
    """(2, n) faces of different pieces whose boxes overlap, from a tree that is run against itself."""
    a, b, c = corners.transpose(1, 0, 2)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    keys = _along_curve((low + high) / 2)
    # A piece's faces stay together, and pieces that are near each other come near each other.
    columns = [keys] if pieces is None else [keys, pieces, keys[first_equal(pieces.astype(np.uint64))]]
    order = np.lexsort(columns)
    changes = np.ones(len(order)) if pieces is None else np.diff(pieces[order], prepend=0) != 0
    # A node is its box, its least piece and its greatest. With the far sides negated, a parent is its
    # children's minimum, and two nodes meet where one's row is less than the other's mirrored row.
    number = np.cumsum(changes)[:, None]
    nodes = np.hstack([low[order] + TOUCH / 2, number, TOUCH / 2 - high[order], -number], dtype=np.float32)
    levels = []
    while len(nodes) > 1:
        if len(nodes) % 2:
            nodes = np.vstack([nodes, np.full(8, np.inf, np.float32)])
        mirrored = -np.roll(nodes, 4, axis=1)
        mirrored[:, 7] = np.inf  # pieces are in order, so only the first node's can be the lesser
        levels.append((nodes.reshape(-1, 16), mirrored.reshape(-1, 16)))
        nodes = np.minimum(nodes[::2], nodes[1::2])

    stack = [(len(levels), np.zeros((2, 1), np.intp))]
    while stack:
        level, (one, other) = stack.pop()
        if level == 0:
            yield order[np.stack([one, other])]
            continue
        own, mirrored = levels[level - 1][0].take(one, axis=0), levels[level - 1][1].take(other, axis=0)
        across = np.roll(mirrored, 8, axis=1)
        found = []
        for swap, rows in enumerate((mirrored, across)):
            meet = np.flatnonzero((own < rows).view(np.uint64) == 0x0101010101010101)
            found.append([2 * one[meet >> 1] + (meet & 1), 2 * other[meet >> 1] + (meet & 1 ^ swap)])
        pairs = np.hstack(found)
        stack += [(level - 1, pairs[:, start : start + STEP]) for start in range(0, pairs.shape[1], STEP)]


def _along_curve(points: Array) -> Array:
    """30-bit positions on a curve that fills the points' box (Morton 1966)."""
    low, high = bounds(points)
    spaced = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
    cells = ((points - low) * (1023 / max((high - low).max(), 1e-30))).astype(np.intp)
    return np.take(spaced, cells) @ (1, 2, 4)


def _cross(corners: Array, normals: Array, pairs: Array) -> tuple[Array, Array]:
    """Each triangle meets the other's plane in a stretch of one line, and these overlap (Möller 1997)."""
    pairs = pairs[:, np.abs(dot(*normals.take(pairs, axis=0))) < GLANCING]
    for _ in range(2):
        heights = _heights(corners, normals, *pairs)
        pairs = pairs[::-1, (heights.min(axis=0) < -TOUCH) & (heights.max(axis=0) > TOUCH)]

    direction, stretches = np.cross(*normals[pairs]), []
    for own, other in (pairs, pairs[::-1]):
        heights, rows = _heights(corners, normals, own, other).astype(float), np.arange(len(own))
        above = heights > 0
        alone = (above == (above.sum(axis=0) == 1)).argmax(axis=0)
        others = (alone + np.array([[1], [2]])) % 3
        apex, share = (
            corners[own, alone],
            heights[alone, rows] / (heights[alone, rows] - heights[others, rows]),
        )
        ends = apex + (corners[own, others] - apex) * share[..., None]
        stretches.append(np.where((dot(ends[0] - ends[1], direction) > 0)[:, None], ends[::-1], ends))
    (start, end), (other_start, other_end) = stretches
    start = np.where((dot(other_start - start, direction) > 0)[:, None], other_start, start)
    end = np.where((dot(other_end - end, direction) < 0)[:, None], other_end, end)
    shared = dot(end - start, direction) > TOUCH
    return np.stack([start, end], axis=1)[shared], pairs.T[shared]


def _heights(corners: Array, normals: Array, own: Array, other: Array) -> Array:
    """(3, n): of one face's corners over another's plane."""
    away = corners.take(own, axis=0) - corners[other, :1]
    return np.ascontiguousarray(dot(away, normals.take(other, axis=0)[:, None]).T)
