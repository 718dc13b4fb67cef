"""Normals for a surface that has none: smooth across blunt edges, split at creases."""

from functools import partial

import numpy as np

from npr_viewer.geometry.arrays import (
    THREADED,
    Array,
    chunks,
    components,
    dot,
    first_equal,
    gather,
    in_chunks,
    is_among,
    pair_keys,
    quantile,
    renumber,
    row_keys,
    together,
    unit,
)
from npr_viewer.geometry.creases import Creases
from npr_viewer.geometry.topology import HalfEdgeMesh, following
from npr_viewer.records import record

REACH = 1.5  # times the share of the mesh that is asked for: a face with a longer side is not smoothed
FINE_SHARE = 0.7  # with fewer of its corners among short faces, a mesh is too coarse to smooth
MOST_ROUNDS, MOST_WORK = 40, 6e6  # rounds of averaging, and rounds times faces, which bound the time
FLAT_WEIGHT = 4  # the power of its relative width that weights a face, so a narrow facet hardly counts


@record
class Wedges:
    """A wedge (Hoppe 1996) is a fan of corners around one point, between creases. It has one normal."""

    faces: Array  # int32 (F, 3): the wedge of each corner
    points: Array  # (W,): the point of each wedge
    normals: Array  # float32 (W, 3), on the side from which the faces look anticlockwise


def find_wedges(surface: HalfEdgeMesh, creases: Creases) -> Wedges:
    faces, points = _split_at_creases(surface, creases.sharp)
    shares = None
    if creases.flat_widths is not None:
        shares = _flat_faces_win(surface, creases.flat_widths, faces, len(points))
    # A large mesh's halves are summed apart, on two cores. The result does not depend on how many there are.
    halves, is_large = [blocks := chunks(len(faces))], len(faces) >= THREADED
    if is_large:
        halves = [blocks[: len(blocks) // 2], blocks[len(blocks) // 2 :]]
    sums = np.zeros((len(halves), 3, len(points)), np.float32)

    def add_up(half: list[slice], totals: Array) -> None:
        for rows in half:
            # Weighted by angle, the sum does not depend on the triangulation (Thürmer and Wüthrich 1998).
            # A large mesh with no long face is too fine for that to show, and its areas are known already.
            weights = surface.areas[rows] if is_large and shares is None else _angles(surface, rows)
            if shares is not None:
                weights *= shares[rows].T
            corners = faces[rows].T.astype(np.intp, "C")
            for total, axis in zip(totals, surface.planes[rows, :3].T, strict=True):
                for corner, values in zip(
                    corners, np.broadcast_to(weights * axis, corners.shape), strict=True
                ):
                    np.add.at(total, corner, values)

    together([partial(add_up, *each) for each in zip(halves, sums, strict=True)], len(faces))
    normals = np.empty((len(points), 3), np.float32)
    in_chunks(lambda rows: np.copyto(normals[rows], unit(sums[..., rows].sum(axis=0).T)), len(points))
    return Wedges(faces, points, normals)


def evened_out(surface: HalfEdgeMesh, wedges: Wedges, share: float) -> Wedges | None:
    """Normals averaged with their neighbours' over about `share` of the mesh; None for too coarse a mesh.

    Only wedges among short faces move, so a flat beside a fine fillet stays flat. The number of rounds
    is bounded, and on a very fine mesh they reach less far.
    """
    reach, faces = REACH * share, wedges.faces.T.astype(np.intp, "C")
    free = np.ones(len(wedges.points), bool)
    free[faces[:, surface.spans > reach]] = False
    if faces.size == 0 or free.take(faces).mean() < FINE_SHARE:
        return None
    rounds = min((reach / quantile(surface.spans, 0.5)) ** 2 * 2, MOST_ROUNDS, MOST_WORK / len(surface.faces))
    normals = wedges.normals.T.copy()

    def add_up(axis: Array, total: Array) -> None:
        for rows in chunks(faces.shape[1]):
            of_faces = axis.take(faces[:, rows], mode="wrap").sum(axis=0)
            for corner in faces[:, rows]:
                np.add.at(total, corner, of_faces)

    for _ in range(int(np.ceil(rounds))):
        sums = np.zeros_like(normals)
        together([partial(add_up, *each) for each in zip(normals, sums, strict=True)], faces.shape[1])
        np.copyto(normals, unit(sums.T).T, where=free)
    return Wedges(wedges.faces, wedges.points, np.ascontiguousarray(normals.T))


def welded_normals(positions: Array, normals: Array) -> Array:
    """One normal for all the vertices in one place, so that faces which move out along it stay joined."""
    point = first_equal(row_keys(positions))
    sums = np.zeros_like(normals)
    np.add.at(sums, point, normals)
    cancelled = dot(sums, sums)[point, None] < 0.01  # as on the two sides of a sheet
    return np.where(cancelled, normals, unit(sums[point])).astype(np.float32)


def _angles(surface: HalfEdgeMesh, faces: slice) -> Array:
    """float32 (3, n): the angle at each corner."""
    _, u, v = surface.sides(faces)
    size, uu, uv = 2 * surface.areas[faces], dot(u.T, u.T), dot(u.T, v.T)
    at_a, at_b = _arctan2(size, uv), _arctan2(size, uu - uv)
    return np.array([at_a, at_b, np.abs(np.pi - at_a - at_b)])


def _arctan2(y: Array, x: Array) -> Array:
    """A polynomial fit for y ≥ 0, good to 0.00003. numpy's own is several times as slow."""
    r = (np.abs(x) - y) / (np.abs(x) + y + np.float32(1e-37))
    square = r * r
    bulge = 0.2145319 + square * (-0.115981 + square * (0.0635833 - square * 0.0196271))
    return np.pi / 2 - np.copysign(np.pi / 4 + r * (np.pi / 4 + (1 - square) * bulge), x)


def _split_at_creases(surface: HalfEdgeMesh, sharp: Array) -> tuple[Array, Array]:
    """Most points are one wedge, and keep their number. Those on a crease or a border get new ones."""
    count, point_of = len(surface.points), surface.faces.ravel()
    parting = np.concatenate([*surface.edges.compress(sharp, axis=1), surface.borders, surface.non_manifold])
    corners = np.flatnonzero(gather(is_among(count, np.stack(surface.ends(parting))), point_of))
    if len(corners) == 0:
        return surface.faces, np.arange(count, dtype=np.int32)

    # Two corners are in one wedge if an edge that parts nothing leaves the one and arrives at the other.
    ahead = following(corners)
    behind = following(ahead)
    sides = np.flatnonzero(~is_among(len(point_of), parting).take(np.append(corners, behind)))
    own, far = sides % len(corners), point_of.take(np.append(ahead, behind).take(sides))
    others = own.take(first_equal(pair_keys(point_of.take(corners.take(own)), far)))
    leaders, wedge = renumber(components(len(corners), own, others))
    faces = surface.faces.copy()
    faces.ravel()[corners] = count + wedge
    return faces, np.concatenate([np.arange(count, dtype=np.int32), point_of[corners[leaders]]])


def _flat_faces_win(surface: HalfEdgeMesh, flat_widths: Array, faces: Array, count: int) -> Array:
    """Weights that let a wide flat outweigh a fillet's narrow facets, whose tilt would smear across it."""
    widest = np.full(count, 1e-9, np.float32)
    np.maximum.at(widest, faces.ravel(), flat_widths.repeat(3))
    own = np.maximum(flat_widths, 2 * surface.areas / np.maximum(surface.spans, 1e-9))
    return np.clip(2 * own[:, None] / widest.take(faces), 1e-2, 1) ** FLAT_WEIGHT
