"""Marching triangles: the lines along which a value that is interpolated across triangles is zero."""

import numpy as np

from npr_viewer.geometry.arrays import Array, in_chunks
from npr_viewer.records import record

# By which corners are positive, as bits: the positive and the negative corner of the side on which a
# line comes in, and of the side on which it leaves. It keeps the positive corners on its left.
SIDES = np.array(
    [[0, 0, 0, 0], [0, 1, 0, 2], [1, 2, 1, 0], [1, 2, 0, 2], [2, 0, 2, 1], [0, 1, 2, 1], [2, 0, 1, 0]]
).reshape(7, 2, 2)


@record
class Isolines:
    """One segment in each of `faces`. The other arrays are (n, 2), for its two ends."""

    faces: Array
    above: Array  # the vertices between which an end lies
    below: Array
    shares: Array  # of the way from the one to the other

    def blend(self, values: Array) -> Array:
        """Interpolate values at the vertices to the segments' ends. Neighbouring segments agree exactly."""
        start, end = values.take(self.above, axis=0), values.take(self.below, axis=0)
        return start + (end - start) * (self.shares if values.ndim == 1 else self.shares[..., None])

    def among(self, rows: Array) -> "Isolines":
        """Lines that were found on these `rows` of a mesh's faces, with the whole mesh's numbers."""
        return Isolines(rows[self.faces], self.above, self.below, self.shares)

    def only(self, keep: Array) -> "Isolines":
        return Isolines(*(column.compress(keep, axis=0) for column in vars(self).values()))


def isolines(faces: Array, values: Array) -> Isolines:
    positive, codes = (values > 0).view(np.uint8), np.empty(len(faces), np.uint8)

    def classify(rows: slice) -> None:
        a, b, c = positive.take(faces[rows], mode="wrap").T
        codes[rows] = a + 2 * b + 4 * c

    in_chunks(classify, len(faces))
    crossed = np.flatnonzero((codes > 0) & (codes < 7))
    corners = faces.ravel().take(3 * crossed[:, None, None] + SIDES.take(codes.take(crossed), axis=0))
    above, below = corners[..., 0], corners[..., 1]
    high, low = values.take(above).astype(float), values.take(below)
    return Isolines(crossed, above, below, high / (high - low))


def lattice(steps: int) -> tuple[Array, Array]:
    """A triangle divided evenly: its points as (n, 3) barycentric coordinates, and its small triangles."""
    row, column = np.tril_indices(steps + 1)
    weights = np.column_stack([steps - row, row - column, column]) / steps
    top = np.flatnonzero(row < steps)
    below = top + row[top] + 1
    return weights, np.vstack(
        [np.c_[top, below, below + 1], np.c_[top, below + 1, top + 1][column[top] < row[top]]]
    )
