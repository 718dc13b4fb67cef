"""Tight boxes for triangles that lie aslant (Ernst and Greiner 2007, "Early split clipping").

CAD files are full of long, thin triangles. The box of one is mostly empty, and many such boxes overlap, so a
ray would test them all. Such a triangle goes into the hierarchy several times, with a box for each slice.
"""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, ranges

SLICE_AREA = 1e-4  # a slice's box may waste about this share of the area of the model's box
MOST_SLICES, MOST_ADDED = 32, 300_000  # of one triangle, and of all


class Boxes(NamedTuple):
    low: Array
    high: Array
    triangles: Array  # the number of the triangle in each box


def triangle_boxes(a: Array, b: Array, c: Array) -> Boxes:
    """From the (n, 3) corners."""
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    areas = _half_area(high - low)
    allowed = (
        SLICE_AREA * _half_area(np.array([high[:, x].max() - low[:, x].min() for x in range(3)])) + 1e-30
    )
    large = np.flatnonzero(areas > 2 * allowed)
    corners = np.stack([a[large], b[large], c[large]], axis=1)
    projected_areas = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])).sum(
        axis=1
    )
    added = np.minimum(np.sqrt(np.maximum(areas[large] - projected_areas, 0) / allowed), MOST_SLICES - 1)
    counts = 1 + (added * min(MOST_ADDED / max(added.sum(), 1), 1)).astype(int)
    owners = np.repeat(np.arange(len(large)), counts)
    numbers = ranges(np.zeros_like(counts), counts)
    slice_low, slice_high = _slices(corners[owners], numbers / counts[owners], (numbers + 1) / counts[owners])
    is_first = numbers == 0
    low[large], high[large] = slice_low[is_first], slice_high[is_first]
    return Boxes(
        np.concatenate([low, slice_low[~is_first]], dtype=np.float32),
        np.concatenate([high, slice_high[~is_first]], dtype=np.float32),
        np.concatenate([np.arange(len(a)), large[owners[~is_first]]], dtype=np.int32),
    )


def _half_area(sides: Array) -> Array:
    x, y, z = sides.T
    return x * (y + z) + y * z


def _slices(corners: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The box of each triangle between two shares of the way along its longest axis."""
    rows = np.arange(len(corners))[:, None]
    along = corners[rows[:, 0], :, np.ptp(corners, axis=1).argmax(axis=1)]
    order = along.argsort(axis=1)
    first, middle, last = corners[rows, order].swapaxes(0, 1)
    along = along[rows, order]
    bend = np.clip((along[:, 1] - along[:, 0]) / (along[:, 2] - along[:, 0]), 1e-9, 1 - 1e-7)[:, None]
    start, end = start[:, None], end[:, None]
    # One side of the triangle runs straight from the first corner to the last. The other bends at the middle.
    points = [first + (last - first) * share for share in (start, end)]
    for share in start, end, np.clip(bend, start, end):
        before, after = np.minimum(share / bend, 1), np.maximum(share - bend, 0) / (1 - bend)
        points.append(first + (middle - first) * before + (last - middle) * after)
    return np.minimum.reduce(points), np.maximum.reduce(points)
