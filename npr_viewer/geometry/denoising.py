"""Normals for a scan without its noise, so that the borders between bands of tone are smooth curves."""

import numpy as np

from npr_viewer.geometry import curvature
from npr_viewer.geometry.arrays import Array, dot, gather, in_chunks, is_among, quantile, unit
from npr_viewer.geometry.clustering import collapsed, grid_clusters
from npr_viewer.geometry.normals import Wedges
from npr_viewer.geometry.topology import HalfEdgeMesh

CELL = 1 / 90  # of the square root of the mesh's area: broad normals are averaged in cells this large...
STEPS = 3  # ...and then with their neighbours so many times
FINE = 0.35  # of a cell: how far the normals are averaged where there is detail
MOST_STEPS = 8  # of that averaging, which bounds the time on a very fine mesh
DETAIL = 2.8, 5.0  # between these multiples of the usual noise, a place comes to count as detail
OPPOSED = -0.3  # a cosine: vertices whose normals are further apart are on two sides of a thin wall
COARSER = 6  # a face that is this many times the usual size is a scan's base or its cut, and is left alone


def denoised(surface: HalfEdgeMesh, wedges: Wedges) -> Wedges:
    """Normals are averaged broadly where they stray no more than is usual on this mesh.

    Elsewhere they are averaged only a little, so eyes, lips and rims stay crisp.
    """
    span, side = (
        quantile(surface.spans[:: len(surface.spans) // 4000 + 1], 0.5),
        CELL * np.sqrt(surface.areas.sum()),
    )
    coarse, count = surface.spans > COARSER * span, len(surface.points)
    faces, kept = surface.faces.compress(~coarse, axis=0), is_among(len(wedges.points), wedges.faces[coarse])
    normals = wedges.normals[:count] * ~kept[:count, None]  # the wedges after these are at creases
    np.add.at(normals, wedges.points[count:], wedges.normals[count:] * ~kept[count:, None])
    normals = _with_detail(surface.points, unit(normals), faces, float(side))

    rings = curvature.one_rings(faces, count)
    heat = curvature.Stencil(rings, np.full((1, curvature.RING, count), 1 / curvature.RING, np.float32))
    steps = int(np.clip(4 * (FINE * side / span) ** 2, 2, MOST_STEPS))
    normals = gather(np.ascontiguousarray(unit(curvature.diffused(normals, heat, steps))), wedges.points)
    normals[kept] = wedges.normals[kept]
    return Wedges(wedges.faces, wedges.points, normals)


def _with_detail(points: Array, normals: Array, faces: Array, side: float) -> Array:
    """The broad normals, and the points' own where there is detail.

    Broad ones are found on a coarse copy of the mesh, and carried back to each point along their gradient.
    """
    clusters = grid_clusters(points, np.array([side], np.float32))
    usual = gather(unit(clusters.sums(normals)).astype(np.float32, "C"), clusters.of_vertex)
    if (opposed := dot(normals, usual) < OPPOSED).any():
        clusters = clusters.split_by(opposed[:, None])
    own, counts = clusters.of_vertex, np.bincount(clusters.of_vertex)[:, None]
    rings = curvature.one_rings(collapsed(clusters.of_vertex, faces)[0], len(counts))
    squares = curvature.squared_spokes(points[clusters.leaders], rings)
    heat = curvature.diffusion(squares, rings, np.full(len(counts), side))

    def averaged(values: Array, steps: int) -> Array:
        sums = curvature.diffused(np.hstack([clusters.sums(values), counts], dtype=np.float32), heat, steps)
        return sums[:, :-1] / sums[:, -1:]

    centres, means = np.hsplit(averaged(np.hstack([points, normals]), STEPS), 2)
    slope = curvature.gradient(centres, unit(means), rings, side / 3)

    def at_points(values: Array) -> Array:
        result = np.empty((values.shape[1], len(points)), np.float32)
        slopes, levels = slope(values).T, np.ascontiguousarray(values.T)

        def carry(rows: slice) -> None:
            away = points[rows].T - centres.T.take(own[rows], axis=1)
            rise = np.einsum("av,nav->nv", away, slopes.take(own[rows], axis=2))
            result[:, rows] = levels.take(own[rows], axis=1) + rise

        in_chunks(carry, len(points))
        return result.T

    broad = unit(at_points(unit(means)))
    strays = normals - broad
    levels = averaged(np.sqrt(dot(strays, strays))[:, None], 1)
    levels = at_points(levels / max(quantile(levels, 1 / 4), 1e-6))
    return broad + np.clip((levels - DETAIL[0]) / (DETAIL[1] - DETAIL[0]), 0, 1) * strays
