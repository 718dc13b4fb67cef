"""Lines along which a curvature is greatest or least, as segments that are in order along their lines."""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import CHUNK, Array, chunks, dot, first_equal, gather_axes, pair_keys, unit
from npr_viewer.geometry.isolines import Isolines, isolines
from npr_viewer.lines.chains import walk_chains
from npr_viewer.lines.extract.proxy import slopes

# The cosine between a line's normal and the direction in which it is an extremum. A line that runs along
# that direction marks no ridge, and fades out between these two.
SQUARE, ASKEW = 0.6, 0.1


class Chained(NamedTuple):
    lines: Isolines  # each segment runs on from the one before it
    firsts: Array  # the first segment of each chain
    loops: Array  # whether each chain is closed
    ends: Array  # (n, 2): where each end was before, counting two to a segment


def faces_with(faces: Array, marked: Array) -> Array:
    """The rows of the faces that have a corner among the `marked` vertices."""
    a, b, c = marked.take(faces, mode="wrap").T
    return np.flatnonzero(a | b | c)


def extrema(points: Array, faces: Array, rates: Array, axes: Array) -> tuple[Isolines, Array]:
    """Where `rates`, a curvature's derivatives along `axes`, are zero; and the second derivative there.

    An axis has no sign, so a face's are turned to agree. A face where they cannot agree has no line.
    """
    axes, found, peaks = np.ascontiguousarray(axes), [], []
    for rows in chunks(len(faces), CHUNK // 2):
        lines, own = _extrema(points, faces[rows], rates, axes)
        found.append((lines.faces + rows.start, lines.above, lines.below, lines.shares))
        peaks.append(own)
    return Isolines(*map(np.concatenate, zip(*found, strict=True))), np.concatenate(peaks)


def _extrema(points: Array, faces: Array, rates: Array, axes: Array) -> tuple[Isolines, Array]:
    at = gather_axes(axes, faces.T)  # axis, corner, face
    a, b, c = at.T.swapaxes(0, 1)
    signs = np.ones((3, len(faces)), np.float32)
    np.copysign(signs[1:], [dot(a, b), dot(a, c)], out=signs[1:])
    values = rates.take(faces.T, mode="wrap") * signs * (dot(b, c) * signs[1] * signs[2] > 0)
    own = isolines(np.arange(faces.size).reshape(-1, 3), values.T.ravel())
    lines = Isolines(own.faces, faces.take(own.above), faces.take(own.below), own.shares)
    values, signs, at = (x.take(lines.faces, axis=-1) for x in (values, signs, at))
    slope = np.einsum("cf,cfa->af", values, slopes(points, faces.take(lines.faces, axis=0).T)[1]).T
    axis = np.einsum("cf,acf->af", signs, at).T
    square = np.interp(np.abs(dot(unit(slope), unit(axis))), (ASKEW, SQUARE), (0, 1))
    return lines, dot(slope, axis) / 3 * square


def chained(lines: Isolines, kinds: Array | int = 0) -> Chained:
    """Segments of one kind, 0 or 1, join where they cross the same edge."""
    low, high = np.minimum(lines.above, lines.below), np.maximum(lines.above, lines.below)
    node = first_equal(pair_keys(low, 2 * high + np.reshape(kinds, (-1, 1))).ravel())
    tips = np.arange(len(node))
    other = np.bincount(node, tips)[node].astype(np.intp) - tips
    entries, firsts, loops = walk_chains(np.where(np.bincount(node)[node] == 2, other, -1))
    ends = np.column_stack([entries, entries ^ 1])
    columns = (column.ravel()[ends] for column in (lines.above, lines.below, lines.shares))
    return Chained(Isolines(lines.faces[entries >> 1], *columns), firsts, loops, ends)
