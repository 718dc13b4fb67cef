"""Smoothing and differentiating values on a mesh's vertices, and from those its curvature.

Tensors are in the mesh's own three axes, so they can be averaged with no change of frame. Arrays have a row
for each vertex, but are stored column by column, as numpy is quick only along long runs of memory.
"""

from collections.abc import Callable

import numpy as np

from npr_viewer.geometry.arrays import Array, chunks, dot
from npr_viewer.records import record

RING = 9  # a vertex and the most neighbours that it keeps; few have more, and those can spare some
BLOCK = 4096  # vertices whose neighbours' values stay in the processor's cache
MOST_FLOW = 0.75  # of a vertex's value, in one step of diffusion; with more, neighbours would swap values
# A symmetric 3×3 tensor is stored as xx, yy, zz, xy, yz, zx. This gives the place of each of its entries.
SYMMETRIC = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2]])
UPPER = (0, 1, 2, 0, 1, 2), (0, 1, 2, 1, 2, 0)
# The axes of the ten entries that a symmetric 3×3×3 tensor is stored as.
CUBIC = np.array(
    [
        ["xyz".index(axis) for axis in name]
        for name in ["xxx", "yyy", "zzz", "xxy", "yyz", "zzx", "xxz", "yyx", "zzy", "xyz"]
    ]
)


def one_rings(faces: Array, count: int) -> Array:
    """(count, RING): the neighbours of each vertex, padded with the vertex itself, which is always last.

    They are the ends of its half-edges, so a vertex on a border lacks one of them.
    """
    # Sorting puts each vertex's half-edges together, and after them one more that leads back to it.
    half = 16 if count < 0xFFFF else 32  # bits; narrow keys sort twice as fast
    kind = np.dtype(f"u{half // 4}")
    keys, own, last = np.empty(faces.size + count, kind), np.arange(count, dtype=kind), (1 << half) - 1
    edges, corners = keys[count:].reshape(3, -1), faces.T.astype(kind, "C")
    np.left_shift(corners, half, out=edges)
    edges |= corners[[1, 2, 0]]
    keys[:count] = own << half | last
    keys.sort()
    keys &= last
    lasts = np.flatnonzero(keys == last)
    keys[lasts], counts = own, np.diff(lasts, prepend=-1) - 1
    rings = lasts - counts + np.arange(RING)[:, None]
    np.minimum(rings, lasts, out=rings)
    # Of too many neighbours, those that are kept are spread evenly through the list.
    full = np.flatnonzero(counts >= RING)
    rings[:-1, full] = rings[0, full] + (np.arange(1, RING)[:, None] * counts[full] - 1) // (RING - 1)
    rings[-1] = lasts
    for ring in rings:
        ring[:] = keys.take(ring, mode="wrap")
    return rings.T


def _in_blocks(measure: Callable[[slice], Array], count: int, *shape: int) -> Array:
    """float32 (*shape, count): what `measure` gives for each block of the vertices."""
    result = np.empty((*shape, count), np.float32)
    for rows in chunks(count, BLOCK):
        result[..., rows] = measure(rows)
    return result


@record
class Stencil:
    """A linear operator on values at the vertices, which takes weighted sums over their `one_rings`."""

    rings: Array  # (V, RING)
    weights: Array  # float32 (outputs, RING, V)

    def __call__(self, values: Array) -> Array:
        """From (V, n) values, (V, outputs, n)."""
        result = np.empty((len(self.weights), *values.T.shape), np.float32)
        columns = values.T.astype(np.float32, "C", copy=False)
        around = np.empty(self.rings.T.shape, np.float32)
        for number, column in enumerate(columns):
            column.take(self.rings.T[:-1], out=around[:-1], mode="wrap")  # the quickest mode
            around[-1] = column
            np.einsum("orv,rv->ov", self.weights, around, out=result[:, number])
        return result.transpose(2, 0, 1)


@record
class Gradient:
    """The derivative along the surface, of values at the vertices."""

    axes: Array  # see `tangents`
    slopes: Stencil  # along those two

    def __call__(self, values: Array) -> Array:
        """From (V, n) values, (V, 3, n)."""
        along = self.slopes(values).transpose(1, 2, 0)
        return np.einsum("tav,tnv->anv", self.axes, along).transpose(2, 0, 1)

    def along(self, directions: Array) -> Stencil:
        """The derivative along each vertex's one of the (V, 3) directions."""
        shares = np.einsum("tav,av->tv", self.axes, directions.T)
        return Stencil(self.slopes.rings, np.einsum("trv,tv->rv", self.slopes.weights, shares)[None])


def _spokes(axes: Array, rings: Array, rows: slice) -> Array:
    """(3, RING, n): the vectors from some of the (3, V) points to their neighbours."""
    sides = axes.take(rings[rows].T, axis=1, mode="wrap")
    sides -= axes[:, None, rows]
    return sides


def squared_spokes(points: Array, rings: Array) -> Array:
    """(RING, V): the squares of the distances from each vertex to its neighbours."""
    axes = points.T.astype(np.float32, "C")

    def measure(rows: slice) -> Array:
        spokes = _spokes(axes, rings, rows)
        return np.einsum("arv,arv->rv", spokes, spokes)

    return _in_blocks(measure, len(points), RING)


def diffusion(squares: Array, rings: Array, step: Array) -> Stencil:
    """One step of heat flow, which spreads a value by `step` at each vertex, but by one edge at most.

    `squares` are the rings' `squared_spokes`.
    """
    step = step.astype(np.float32)
    weights = squares + step**2
    np.divide(squares > 0, weights, out=weights)
    weights *= np.minimum(
        2 * step**2 / np.maximum(np.einsum("rv,rv->v", weights, squares), 1e-30),
        MOST_FLOW / np.maximum(weights.sum(axis=0), 1e-30),
    )
    weights[-1] = 1 - weights.sum(axis=0)
    return Stencil(rings, weights[None])


def diffused(values: Array, heat: Stencil, steps: int) -> Array:
    for _ in range(steps):
        values = heat(values)[:, 0]
    return values


def tangents(normals: Array) -> Array:
    """(2, 3, V): two axes that are square to each normal and to each other (Duff et al. 2017)."""
    x, y, z = normals.T
    sign = np.copysign(np.float32(1), z)
    a = -1 / (sign + z)
    return np.array([[1 + sign * x * x * a, sign * x * y * a, -sign * x], [x * y * a, sign + y * y * a, -y]])


def gradient(points: Array, normals: Array, rings: Array, least: Array | float = 0) -> Gradient:
    """The gradient along the surface, as the least-squares fit to each vertex's neighbours.

    Where they are within `least` of the vertex or of a line through it, the gradient is damped.
    """
    places, floors = points.T.astype(np.float32, "C"), np.full(len(points), np.square(least), np.float32)
    axes = tangents(normals).astype(np.float32, copy=False)

    def fit(rows: slice) -> Array:
        u, v = np.einsum("tav,arv->trv", axes[..., rows], _spokes(places, rings, rows))
        uu, uv, vv = (np.einsum("rv,rv->v", a, b) for a, b in ((u, u), (u, v), (v, v)))
        slack = 1e-4 * (uu + vv) + floors[rows] + 1e-15
        uu, uv, vv = np.array([uu + slack, uv, vv + slack]) / ((uu + slack) * (vv + slack) - uv * uv)
        weights = np.array([vv * u - uv * v, uu * v - uv * u])
        weights[:, -1] = -weights.sum(axis=1)
        return weights

    return Gradient(axes, Stencil(rings, _in_blocks(fit, len(points), 2, RING)))


def shape_operators(normals: Array, slope: Gradient) -> Array:
    """(V, 6): the derivative of the normal along the surface. It is positive where the surface is convex."""
    turns = slope(normals)
    return np.array([(turns[:, i, j] + turns[:, j, i]) / 2 for i, j in zip(*UPPER, strict=True)]).T


def shape_changes(shapes: Array, slope: Gradient) -> Array:
    """(V, 10): the derivative of the shape operator, which is a symmetric tensor of the third order."""
    changes, means = slope(shapes), np.empty((len(CUBIC), len(shapes)), np.float32)
    for mean, (a, b, c) in zip(means, CUBIC, strict=True):
        mean[:] = sum(changes[:, i, SYMMETRIC[j, k]] for i, j, k in ((a, b, c), (b, c, a), (c, a, b))) / 3
    return means.T


def change_along(changes: Array, directions: Array) -> Array:
    """(V, 3): `shape_changes` applied twice to each of the directions."""
    (xxx, yyy, zzz, xxy, yyz, zzx, xxz, yyx, zzy, xyz), (x, y, z) = changes.T, directions.T
    xx, yy, zz, xy, yz, zx = x * x, y * y, z * z, 2 * x * y, 2 * y * z, 2 * z * x
    return np.array(
        [
            xxx * xx + yyx * yy + zzx * zz + xxy * xy + xyz * yz + xxz * zx,
            xxy * xx + yyy * yy + zzy * zz + yyx * xy + yyz * yz + xyz * zx,
            xxz * xx + yyz * yy + zzz * zz + xyz * xy + zzy * yz + zzx * zx,
        ]
    ).T


def principal_curvatures(shapes: Array, normals: Array) -> tuple[Array, Array, Array]:
    """The curvature that is greater in size, the other one, and the (V, 3) direction of the first."""
    u, v = tangents(normals).swapaxes(1, 2)
    along_u = applied(shapes, u)
    uu, uv, vv = dot(u, along_u), dot(v, along_u), dot(v, applied(shapes, v))
    mean, sign = (uu + vv) / 2, np.copysign(np.float32(1), uu + vv)
    spread = sign * np.sqrt((uu - mean) ** 2 + uv**2)
    angle = np.arctan2(sign * uv, sign * (uu - mean))[:, None] / 2
    return mean + spread, mean - spread, u * np.cos(angle) + v * np.sin(angle)


def applied(tensors: Array, vectors: Array) -> Array:
    """Each of (V, 6) symmetric tensors times its one of (V, 3) vectors."""
    (xx, yy, zz, xy, yz, zx), (x, y, z) = tensors.T, vectors.T
    return np.array([xx * x + xy * y + zx * z, xy * x + yy * y + yz * z, zx * x + yz * y + zz * z]).T
