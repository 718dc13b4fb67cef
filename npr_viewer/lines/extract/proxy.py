"""Smoothed copies of a batch's freeform regions, on which their curvature is measured.

Curvature amplifies noise, so it is measured at the *grain*: a fixed share of a mesh's size, which is about
six pixels where the mesh fills a picture of 1,000. Finer vertices are clustered, and the rest are smoothed.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry import curvature
from npr_viewer.geometry.arrays import (
    CHUNK,
    MIXER,
    Array,
    chunks,
    distinct_corners,
    dot,
    first_equal,
    gather,
    gather_axes,
    is_among,
    pair_keys,
    quantile,
    renumber,
    unit,
)
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.clustering import collapsed, grid_clusters
from npr_viewer.geometry.topology import following
from npr_viewer.lines.extract.regions import drawn_creases, freeform, outward_sides
from npr_viewer.lines.world_mesh import WorldMesh
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch

GRAIN = 1 / 150  # of the square root of a mesh's area
FINE = 0.7  # in grains: the cells of the finer copy, which crests are found on
BUMPS = 3  # on a noisy scan, the grain is at least this many of its bumps
EDGE_SQUARED = 2.3  # an equilateral triangle's side squared, over its area
WORTH_MERGING = 1.3  # edges to a cell; with fewer, clustering would distort a mesh and save little
UNMERGED = 1e-6  # the cell for such a mesh, which joins no two points
OPPOSED = -0.3  # a cosine: vertices whose normals are further apart are on two sides of a thin wall
STEP, STEPS = 0.85, 2  # the proxy is smoothed in so many steps of this many grains
PINCHED = 0.4  # of a step: clustering leaves some vertices this near their neighbours, and their slopes wild
CLUTTER_STEPS = 8  # of a grain each, over which clutter is averaged
CALM = 0.01  # less clutter than this is all alike
DETAIL = 2.5  # clutter beyond this many times its lower quartile is detail, such as an eye, and not noise
COARSE = 3.2  # times the longest that is wanted: such edges are all halved, so a coarse mesh stays regular
QUARTERS = [0, 3, 5, 1, 4, 3, 2, 5, 4, 3, 4, 5]  # of a triangle's corners, and then the middles of its sides


@record
class ProxyMesh(WorldMesh):
    lifts: Array  # (F,): how far the true surface may lie outside the face, in its mesh's units
    fronts: Array  # (F,): see `outward_sides`


class Samples(NamedTuple):
    """Triangles whose vertices stand for those of the surface. All but the last two are by vertex."""

    points: Array
    normals: Array
    lifts: Array  # how far the true surface may lie outside the vertex
    grains: Array
    source: Array  # a point of `batch.surface` that is close by
    faces: Array
    rows: Array  # (F,): a face of `batch.surface` that each face stands for


class Faired(NamedTuple):
    """Smoothed samples, their shape operators to the grain, and the stencils that gave the two."""

    samples: Samples
    shapes: Array
    heat: curvature.Stencil
    slope: curvature.Gradient


@record
class Smoothed:
    """Samples, and their curvature. Both kinds of tensor take the grain as their unit of length."""

    samples: Samples
    rings: Array
    shapes: Array  # (V, 6): see `curvature.shape_operators`
    changes: Array  # (V, 10): see `curvature.shape_changes`

    @cached_property
    def heat(self) -> curvature.Stencil:
        """A step of diffusion that spreads a value by one grain."""
        return curvature.diffusion(self._squares, self.rings, self.samples.grains)

    @cached_property
    def distances(self) -> Array:
        """(RING, V): to each neighbour, in grains. A long edge counts as one."""
        return np.minimum(np.sqrt(self._squares) / self.samples.grains, 1)

    @cached_property
    def _squares(self) -> Array:
        return curvature.squared_spokes(self.samples.points, self.rings)


@cached
def fine_samples(batch: Batch, angle: float) -> tuple[Samples, Array]:
    """The freeform faces, clustered in cells of `FINE` grains; and each surface point's sample, or −1."""
    surface, free = batch.surface, freeform(batch, angle)
    source, points, normals = np.arange(len(surface.points)), surface.points, _point_normals(batch, angle)
    if not free.all() or surface.source is not None:  # welding leaves the points of the faces that it drops
        source = np.flatnonzero(is_among(len(points), surface.faces.compress(free, axis=0)))
        points, normals = gather(points, source), gather(normals, source)
    grains, no_faces = _sizes(batch, angle)[0].take(_meshes(batch, source)), surface.faces[:0]
    vertices = Samples(points, normals, 0 * grains, grains, source, no_faces, no_faces[:, 0])
    vertices, of_vertex = _clustered(batch, angle, vertices, FINE)
    of_point = np.full(len(surface.points), -1, np.int32)
    of_point[source] = of_vertex
    faces, rows = collapsed(of_point, surface.faces)
    faces, rows = (column.compress(free.take(rows), axis=0) for column in (faces, rows))
    return _with_faces(vertices, faces, rows, len(source)), of_point


@cached
def _sizes(batch: Batch, angle: float) -> tuple[Array, Array]:
    """For each mesh, its grain, and the usual length of its freeform faces' edges."""
    areas, free = batch.surface.areas, freeform(batch, angle)
    whole, own, counts = (_by_mesh(batch, x) for x in (areas, areas * free, free))
    grains = np.maximum(GRAIN * np.sqrt(whole + 1e-6), BUMPS * batch.roughness)
    return grains.astype(np.float32), np.sqrt(EDGE_SQUARED * own / counts.clip(1))


def _by_mesh(batch: Batch, values: Array) -> Array:
    """The sum of each mesh's faces' values."""
    if len(batch.meshes) == 1:  # which is ten times as quick
        return values.sum(keepdims=True, dtype=float)
    return np.bincount(batch.face_owners, values, len(batch.meshes))


def _meshes(batch: Batch, points: Array) -> Array:
    return batch.point_owners.take(points) if len(batch.meshes) > 1 else np.zeros(len(points), np.int32)


def _clustered(batch: Batch, angle: float, samples: Samples, cell: float) -> tuple[Samples, Array]:
    """The vertices, clustered where a mesh is finer than `cell` grains; and each one's cluster."""
    (grains, edges), (points, normals) = _sizes(batch, angle), samples[:2]
    if not (merged := cell * grains > WORTH_MERGING * edges).any():
        return samples, np.arange(len(points))
    cells = np.where(merged, cell * grains, np.float32(UNMERGED))
    clusters = grid_clusters(points, cells, _meshes(batch, samples.source))
    opposed = dot(normals, gather(normals[clusters.leaders], clusters.of_vertex)) < OPPOSED
    if opposed.any():
        clusters = clusters.split_by(opposed[:, None])
    means, normals = clusters.means(points), unit(clusters.sums(normals)).astype(np.float32, "C")
    lifts = np.zeros(len(means), np.float32)
    for rows in chunks(len(points)):
        own = clusters.of_vertex[rows]
        heights = dot(points[rows] - means.take(own, axis=0), normals.take(own, axis=0))
        np.maximum.at(lifts, own, np.abs(heights) + samples.lifts[rows])
    grains, source = samples.grains[clusters.leaders], samples.source[clusters.leaders]
    return Samples(means, normals, lifts, grains, source, *samples[-2:]), clusters.of_vertex


def _with_faces(vertices: Samples, faces: Array, rows: Array, count_before: int) -> Samples:
    """Clustering folds some triangles onto each other. Without those, a line can be followed across."""
    if len(vertices.points) < count_before:
        corners = faces.T.astype(np.uint64, "C")
        first = first_equal(pair_keys(corners.min(axis=0), corners.max(axis=0)) * MIXER + corners.sum(axis=0))
        single = np.flatnonzero(np.bincount(first, minlength=len(first)) % 2)
        faces, rows = faces.take(single, axis=0), rows.take(single)
    return vertices._replace(faces=faces, rows=rows)


def _point_normals(batch: Batch, angle: float) -> Array:
    """At each point of the surface, the mean of the normals that its freeform faces have there."""
    wedges, count = batch.wedges(angle), len(batch.surface.points)
    normals = wedges.normals[:count].copy()  # the wedges after these are at creases
    corners = np.flatnonzero(wedges.faces.ravel() >= count)
    split = np.flatnonzero(np.bincount(wedges.faces.ravel()[corners[freeform(batch, angle)[corners // 3]]]))
    points = wedges.points[split]
    np.add.at(normals, points, wedges.normals[split])
    normals[points] = unit(normals[points])
    return normals


def refined(samples: Samples, longest: float, most_turn: float) -> Samples:
    """Halve the edges of over `longest` grains along which the normal turns by over `most_turn` radians.

    A line that runs through a narrow groove then has the room to do so smoothly.
    """

    def too_long(rows: slice) -> Array:
        corners, after = samples.faces[rows].T, [1, 2, 0]
        at, facing = (gather_axes(x, corners) for x in samples[:2])  # axis, corner, face
        sides = (at - at[:, after]).T
        lengths = np.sqrt(dot(sides, sides)) / (longest * samples.grains.take(corners).T)
        turning = dot(facing.T, facing[:, after].T) < np.cos(most_turn)
        return (lengths > COARSE) | (turning & (lengths > 1))

    halved = np.flatnonzero(np.vstack([too_long(rows) for rows in chunks(len(samples.faces), CHUNK // 2)]))
    start = samples.faces.ravel()
    a, b = start.take(halved), start.take(following(halved))
    edges, numbers = renumber(first_equal(pair_keys(np.minimum(a, b), np.maximum(a, b))))
    a, b = a[edges], b[edges]
    points, normals, lifts, grains = (
        np.concatenate([x, (x.take(a, axis=0) + x.take(b, axis=0)) / 2]) for x in samples[:4]
    )
    # Each triangle is cut in four. A whole edge has its middle at its start, and flat pieces are dropped.
    middles = start.copy()
    middles[halved] = len(samples.points) + numbers
    faces = np.hstack([samples.faces, middles.reshape(-1, 3)]).take(QUARTERS, axis=1).reshape(-1, 3)
    kept, source = np.flatnonzero(distinct_corners(faces)), np.append(samples.source, samples.source[a])
    faces, rows = faces.take(kept, axis=0), samples.rows.take(kept // 4)
    return Samples(points, unit(normals), lifts, grains, source, faces, rows)


def faired(samples: Samples, step: float, steps: int) -> Faired:
    """Points and normals are smoothed alike. That evens out the triangles, and leaves a sphere a sphere."""
    rings = curvature.one_rings(samples.faces, len(samples.points))
    heat = curvature.diffusion(curvature.squared_spokes(samples.points, rings), rings, step * samples.grains)
    points, normals = np.hsplit(curvature.diffused(np.hstack(samples[:2]), heat, steps), 2)
    normals = unit(normals)
    lifts = (samples.lifts + np.abs(dot(samples.points - points, normals))).take(rings.T).max(axis=0)
    slope = curvature.gradient(points, normals, rings, PINCHED * step * samples.grains)
    shapes = curvature.shape_operators(normals, slope) * samples.grains[:, None]
    points, normals = np.ascontiguousarray(points), np.ascontiguousarray(normals)
    return Faired(samples._replace(points=points, normals=normals, lifts=lifts), shapes, heat, slope)


@cached
def proxy_surface(batch: Batch, angle: float) -> tuple[Smoothed, Array]:
    """The freeform regions at the grain, and the vertex there of each point of the surface, or −1."""
    samples, of_point = fine_samples(batch, angle)
    vertices, of_vertex = _clustered(batch, angle, samples, 1)
    faces, kept = collapsed(of_vertex, samples.faces)
    samples = _with_faces(vertices, faces, samples.rows.take(kept), len(of_vertex))
    samples, shapes, heat, slope = faired(samples, STEP, STEPS)
    changes = curvature.shape_changes(shapes, slope) * samples.grains[:, None]
    surface = Smoothed(samples, heat.rings, shapes, curvature.diffused(changes, heat, 1))
    return surface, np.append(of_vertex, -1).take(of_point)


@cached
def proxy(batch: Batch, angle: float) -> ProxyMesh:
    points, normals, lifts, _, source, faces, rows = proxy_surface(batch, angle)[0].samples
    by_face = (
        batch.face_owners[rows],
        batch.is_exposed(rows),
        lifts.take(faces.T).max(axis=0),
        outward_sides(batch, rows),
    )
    return ProxyMesh(points, normals, faces, *by_face, source=source)


def unrest(changes: Array) -> Array:
    """The size of each of some derivatives of the shape operator."""
    return np.sqrt(np.einsum("vc,vc->v", changes, changes))


def clutter(coarse: Smoothed, vertices: Array, sizes: Array) -> Array:
    """At each vertex of a proxy, how fast the curvature changes in the calmest places nearby.

    That is the level of the noise or the texture there, which a line must stand out from. `sizes` are the
    `unrest` near the proxy's `vertices`. The mean is a harmonic one, so a lone feature hardly raises it.
    """
    count = len(coarse.rings)
    means = np.bincount(vertices, sizes, count) / np.maximum(np.bincount(vertices, None, count), 1)
    calm = curvature.diffused(1 / (means[:, None] + CALM).astype(np.float32), coarse.heat, CLUTTER_STEPS)
    levels = np.maximum(1 / calm[:, 0] - CALM, 0)
    return np.minimum(levels, DETAIL * quantile(levels, 1 / 4))


def strongest_near(surface: Smoothed, vertices: Array, values: Array, reach: float) -> Array:
    """At each vertex, the greatest of some `vertices`' values, which fall by e over `reach` grains."""
    greatest, falls = np.zeros(len(surface.rings), np.float32), np.exp(-surface.distances / reach)
    np.maximum.at(greatest, vertices[vertices >= 0], values[vertices >= 0].astype(np.float32))
    for _ in range(int(2 * reach) + 1):
        around = greatest.take(surface.rings.T, mode="wrap")  # which includes the vertex itself
        around *= falls
        greatest = around.max(axis=0, initial=0)
    return greatest


def on_edges(batch: Batch, angle: float) -> Array:
    """The points of the surface that lie on a crease or a border, which has a line of its own."""
    surface = batch.surface
    return np.concatenate(
        surface.ends(np.append(surface.edges[0, drawn_creases(batch, angle)], surface.borders))
    )


def slopes(points: Array, corners: Array) -> tuple[Array, Array]:
    """The areas of (3, n) faces, and the (3, n, 3) gradients of their barycentric coordinates."""
    at = gather_axes(points, corners)  # axis, corner, face
    sides = at[:, [2, 0, 1]] - at[:, [1, 2, 0]]
    normals = _cross(sides[:, 0], sides[:, 1])
    squares = dot(normals.T, normals.T)
    return np.sqrt(squares) / 2, np.moveaxis(_cross(normals / np.maximum(squares, 1e-30), sides), 0, -1)


def _cross(a: Array, b: Array) -> Array:
    """The cross product over the first axis, along which np.cross is slow."""
    return np.array([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])
