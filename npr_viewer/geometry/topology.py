"""Welding a mesh's triangles into a half-edge mesh, which says which faces meet at which edges."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import (
    MIXER,
    Array,
    components,
    distinct_corners,
    dot,
    first_equal,
    first_equal_pair,
    gather,
    gather_axes,
    in_chunks,
    is_among,
    pair_keys,
    renumber,
    unit,
)
from npr_viewer.geometry.slits import find_slits
from npr_viewer.geometry.t_junctions import Borders, find_cracks
from npr_viewer.records import record

WELD_STEPS = 2**20 - 1  # vertices weld on a grid of this many steps to the unit
SLIVER = 2e-6  # a triangle thinner than this has a normal that is rounding error
NO_WIDTH = SLIVER / 10  # one thinner than this is a line, to within the precision of float32
SLIVER_ROUNDS = 4  # slivers lie beside slivers, so a plane is handed on across this many
MOST_DISSENT = 0.25  # if more of a piece's faces are wound against the rest, its winding says nothing


class Twins(NamedTuple):
    """Faces that the input has twice, back to back. Welding keeps one of each, and these are the others."""

    faces: Array  # (n,): the face whose back each is
    source: Array  # (n,): its own input triangle
    corners: Array  # (n, 3): its vertices before welding, at that face's three corners


@record
class HalfEdgeMesh:
    """Welded triangles, none twice, with neighbours wound the same way (but not always outward).

    Each piece is wound as most of its input triangles are. Half-edge 3f + i runs from corner i of face f
    to its next corner. The last faces may be fillers, which have no width and close the cracks at
    T-junctions and slits (see t_junctions.py and slits.py).
    """

    points: Array  # float32 (P, 3)
    faces: Array  # int32 (F, 3), into `points`
    corners: Array  # int32 (F, 3): the same corners, into the vertices as they were before welding
    source: Array | None  # (F,): the input triangle of each face; None where they are the same
    edges: Array  # int32 (2, E): the two half-edges of each edge that joins two faces
    borders: Array  # int32 (B,): half-edges that meet no other face, or three or more others
    non_manifold: Array  # int32: half-edges at which a third face stands on one of `edges`
    filled: Array  # for each filler, the face that it continues, whose plane and input triangle it shares
    twins: Twins
    miswound: Array  # the faces of the pieces that the input winds both ways

    def ends(self, half_edges: Array) -> tuple[Array, Array]:
        """The points at which half-edges start and end."""
        return self.faces.ravel().take(half_edges), self.faces.ravel().take(following(half_edges))

    def lengths(self, half_edges: Array) -> Array:
        start, end = self.ends(half_edges)
        span = self.points.take(end, axis=0) - self.points.take(start, axis=0)
        return np.sqrt(dot(span, span))

    @cached_property
    def edge_faces(self) -> Array:
        """(2, E): the faces on the two sides of each edge."""
        return self.edges // 3

    @property
    def planes(self) -> Array:
        """float32 (F, 4): each face's unit normal n and offset d, with n·p + d = 0."""
        return self._measures[0]

    @property
    def areas(self) -> Array:
        return self._measures[1]

    @property
    def spans(self) -> Array:
        """The length of each face's longest side."""
        return self._measures[2]

    def sides(self, faces: slice) -> tuple[Array, Array, Array]:
        """Each (3, n): the faces' first corners, and the vectors from there to their other two."""
        a, b, c = gather_axes(self.points, self.faces[faces].T).swapaxes(0, 1)
        return a, b - a, c - a

    @cached_property
    def cosines(self) -> Array:
        """(E,): the cosine of the angle by which the surface bends at each edge."""
        planes, result = self.planes, np.empty(self.edges.shape[1], np.float32)

        def measure(rows: slice) -> None:
            result[rows] = dot(*planes.take(self.edges[:, rows] // 3, axis=0))

        in_chunks(measure, len(result))
        return result

    @cached_property
    def pieces(self) -> Array:
        """(F,): the lowest face of each face's piece, which is its component connected by edges."""
        return components(len(self.faces), *self.edge_faces)

    def regions(self, parting: Array) -> tuple[Array, Array]:
        """The sets of faces that no `parting` edge divides, as `renumber` gives them.

        Joining those few gives `pieces` for next to nothing, so they are kept.
        """
        left, right = self.edge_faces
        leaders, region = renumber(components(len(self.faces), left, np.where(parting, left, right)))
        joined = components(len(leaders), *region.take(self.edge_faces.compress(parting, axis=1)))
        vars(self)["pieces"] = gather(leaders.astype(np.int32).take(joined), region)
        return leaders, region

    def real(self, faces: Array) -> Array:
        """These faces, with each filler replaced by the face that it continues."""
        filler = faces - (len(self.faces) - len(self.filled))
        return (
            np.where(filler < 0, faces, self.filled.take(filler, mode="clip")) if len(self.filled) else faces
        )

    @property
    def at_t_junctions(self) -> Array:
        """bool (F,): the fillers, and the faces that share a point with one."""
        fillers = self.faces[len(self.faces) - len(self.filled) :]
        return np.asarray(is_among(len(self.points), fillers).take(self.faces).any(axis=1))

    @cached_property
    def _measures(self) -> tuple[Array, Array, Array]:
        count = len(self.faces)
        planes = np.empty((count, 4), np.float32)
        areas, spans = np.empty(count, np.float32), np.empty(count, np.float32)

        def measure(rows: slice) -> None:
            a, u, v = self.sides(rows)
            normal = np.stack([u[i] * v[j] - u[j] * v[i] for i, j in ((1, 2), (2, 0), (0, 1))])
            size = np.sqrt(dot(normal.T, normal.T))
            normal /= np.maximum(size, 1e-30)
            planes[rows, :3], planes[rows, 3] = normal.T, -dot(normal.T, a.T)
            uu, uv, vv = dot(u.T, u.T), dot(u.T, v.T), dot(v.T, v.T)
            areas[rows] = size / 2
            spans[rows] = np.sqrt(np.maximum(np.maximum(uu, vv), uu + vv - 2 * uv))

        in_chunks(measure, count)
        real = count - len(self.filled)
        sliver = 2 * areas < SLIVER * spans
        sliver[real:], planes[real:] = False, planes[self.filled]
        self._mend_slivers(planes, sliver, spans)
        planes[real:] = planes[self.filled]
        return planes, areas, spans

    def _mend_slivers(self, planes: Array, sliver: Array, spans: Array) -> None:
        """Give a triangle with no width the plane of the face along its longest side."""
        if not sliver.any():
            return
        half_edges = self.edges[:, sliver.take(self.edge_faces).any(axis=0)]
        own, other = half_edges.ravel(), half_edges[::-1].ravel()
        along = sliver[own // 3] & (self.lengths(own) > spans[own // 3] * 0.999)
        for _ in range(SLIVER_ROUNDS):
            planes[own[along] // 3] = planes[other[along] // 3]


def following(half_edges: Array) -> Array:
    """The next half-edge around the same face."""
    after = half_edges + 1
    return after - 3 * (after // 3 - half_edges // 3)  # numpy divides much faster than it takes a remainder


def weld(
    positions: Array, corners: Array, owners: Array | None = None, motions: Array | None = None
) -> HalfEdgeMesh:
    """Join triangles wherever their vertices coincide or lie on an edge, but never those of two `owners`.

    `positions` lie within ±1. Vertices whose `motions` differ by over a half stay apart, as closed lips must.
    """
    first = first_equal(_grid_keys(positions, owners))
    if motions is not None:
        first = first_equal(
            pair_keys(first, (np.rint(motions - motions[first]) % (1 << 16)).astype(np.int32))
        )
    leaders, point_of = renumber(first)
    if len(leaders) == len(positions):
        points, faces = positions, corners
    else:
        points, faces = positions.take(leaders, axis=0), gather(point_of, corners)
    motions = None if motions is None else motions.take(leaders)
    del first, leaders, point_of

    keep = distinct_corners(faces)
    source = None if keep.all() else np.flatnonzero(keep)
    if source is not None:
        faces, corners = faces[source], corners[source]
    edges, borders, non_manifold = _pair_half_edges(points, faces)

    needless, originals = _needless_faces(points, faces, _on_odd_edges(faces, borders, non_manifold))
    twins = _twins(faces, corners, needless, originals, source)
    if len(needless):
        source = np.delete(np.flatnonzero(keep), needless)
        faces, corners = np.delete(faces, needless, axis=0), np.delete(corners, needless, axis=0)
        edges, borders, non_manifold = _pair_half_edges(points, faces)

    filled = borders[:0]
    for find in find_cracks, find_slits:
        if not (len(borders) and (cracks := find(points, _borders(faces, corners, borders, owners)))):
            continue
        fillers, real = np.append(borders, following(borders))[cracks.corners], len(faces) - len(filled)
        parents = np.append(np.arange(real), filled)
        parents = np.append(parents, parents[borders[cracks.filled] // 3])
        faces, corners = (np.vstack([rows, rows.ravel()[fillers]]) for rows in (faces, corners))
        if (merged := cracks.merged) is not None:
            apart = motions is not None and np.abs(motions - motions.take(merged)) > 0.5
            faces = gather(np.where(apart, np.arange(len(merged), dtype=merged.dtype), merged), faces)
        keep = distinct_corners(faces)  # merging may collapse a face, and its fillers go with it
        if motions is not None:
            keep[len(keep) - len(fillers) :] &= _stay_thin(points, motions, faces[len(keep) - len(fillers) :])
        keep &= keep.take(parents)
        faces, corners, parents = (rows.compress(keep, axis=0) for rows in (faces, corners, parents))
        real = int(np.count_nonzero(keep[:real]))
        filled = np.searchsorted(parents[:real], parents[real:])
        source = parents if source is None else source[parents]
        edges, borders, non_manifold = _pair_half_edges(points, faces)

    miswound, real = borders[:0], len(faces) - len(filled)
    if source is not None:  # until here, twins have named the input triangles that they are the backs of
        at = np.searchsorted(source[:real], twins.faces)
        found = np.append(source[:real], -1)[at] == twins.faces
        twins = Twins(at[found], twins.source[found], twins.corners[found])
    if (twisted := _twisted(faces, edges)).any():
        voting = (np.arange(len(faces)) < real) & ~is_among(len(faces), twins.faces)
        flip, miswound = _faces_to_flip(edges // 3, twisted, voting)
        if source is not None and (turned := flip[twins.faces]).any():  # its twin is wound the right way
            rows = twins.faces[turned]
            source[rows], twins.source[turned] = twins.source[turned], source[rows]
            corners[rows], twins.corners[turned] = twins.corners[turned], corners[rows][:, ::-1]
            source[real:] = source[filled]
        flip = flip[:, None]
        faces, corners = np.where(flip, faces[:, ::-1], faces), np.where(flip, corners[:, ::-1], corners)
        edges, borders, non_manifold = _pair_half_edges(points, faces)
        twisted = _twisted(faces, edges)  # what is left is the seam of a one-sided surface
        edges, borders = edges[:, ~twisted], np.concatenate([borders, edges[:, twisted].ravel()])
    return HalfEdgeMesh(points, faces, corners, source, edges, borders, non_manifold, filled, twins, miswound)


def _twins(faces: Array, corners: Array, copies: Array, originals: Array, source: Array | None) -> Twins:
    """Of the `copies` that are wound against their `originals`, one for each, by input triangle."""
    same_point = (faces[originals, :, None] == faces[copies, None, :]).argmax(axis=2)
    opposed = np.flatnonzero((same_point[:, 0] - same_point[:, 1]) % 3 == 1)
    opposed = opposed[np.unique(originals[opposed], return_index=True)[1]]
    pairs = np.stack([originals[opposed], copies[opposed]])
    aligned = np.take_along_axis(corners[pairs[1]], same_point[opposed], axis=1)
    kept, dropped = pairs if source is None else source[pairs]
    return Twins(kept, dropped, aligned)


def _borders(faces: Array, corners: Array, borders: Array, owners: Array | None) -> Borders:
    start, end, opposite = faces.ravel().take([borders, after := following(borders), following(after)])
    meshes = np.zeros(len(borders), np.int32) if owners is None else owners[corners.ravel()[borders]]
    return Borders(start, end, opposite, meshes, faces)


def _stay_thin(points: Array, motions: Array, fillers: Array) -> Array:
    """Whether each filler's middle corner moves with the line between its others, and so never shows."""
    opposite = points[fillers[:, [2, 0, 1]]] - points[fillers[:, [1, 2, 0]]]
    strain = np.linalg.norm((opposite * motions[fillers][..., None]).sum(axis=1), axis=1)
    return np.asarray(strain <= 0.5 * np.linalg.norm(opposite, axis=2).max(axis=1))


def _grid_keys(positions: Array, owners: Array | None) -> Array:
    keys = np.empty(len(positions), np.uint64)

    def snap(rows: slice) -> None:
        cell = (np.rint(positions[rows] * WELD_STEPS) + WELD_STEPS).astype(np.int32).T.astype(np.uint64, "C")
        keys[rows] = cell[0] << np.uint64(42) | cell[1] << np.uint64(21) | cell[2]
        if owners is not None:
            keys[rows] += owners[rows].astype(np.uint64) * MIXER

    in_chunks(snap, len(keys))
    return keys


def _pair_half_edges(points: Array, faces: Array) -> tuple[Array, Array, Array]:
    """HalfEdgeMesh.edges, borders and non_manifold."""
    first = first_equal_pair(*_edge_ends(faces), len(points))
    unpaired = first == np.arange(len(first), dtype=np.int32)
    later = np.flatnonzero(~unpaired).astype(np.int32)
    edges, non_manifold = np.stack([gather(first, later), later]), later[:0]
    unpaired &= ~is_among(len(first), edges[0])
    if len(first) - np.count_nonzero(unpaired) != 2 * len(later):  # three faces or more meet somewhere
        others = np.bincount(edges[0]).take(edges[0])
        threes = edges[:, others == 2]
        threes = threes[:, np.argsort(threes[0], kind="stable")]
        a, b, non_manifold = _third_face_last(
            points, faces, np.stack([threes[0, ::2], threes[1, ::2], threes[1, 1::2]]), unpaired
        )
        unpaired[edges[:, others > 2]] = True
        edges = np.hstack([edges[:, others == 1], [a, b]])
    return edges, np.flatnonzero(unpaired).astype(np.int32), non_manifold


def _edge_ends(faces: Array) -> tuple[Array, Array]:
    """The lower and the higher point of each half-edge."""
    low, high = np.empty(faces.shape, np.int32), np.empty(faces.shape, np.int32)

    def order(rows: slice) -> None:
        ends = np.roll(faces[rows], -1)
        ends[:, 2] = faces[rows, 0]
        np.minimum(faces[rows], ends, out=low[rows])
        np.maximum(faces[rows], ends, out=high[rows])

    in_chunks(order, len(faces))
    return low.ravel(), high.ravel()


def _third_face_last(points: Array, faces: Array, threes: Array, free: Array) -> Array:
    """Order the (3, n) half-edges of non-manifold edges, so that the first two continue one surface.

    Those are the two whose faces have the fewest `free` sides, and then the two that bend the least.
    """
    start, end, tip = (
        points[faces.ravel()[h]] for h in (threes, following(threes), following(following(threes)))
    )
    along = unit(end - start)
    wings = unit(tip - start - along * dot(tip - start, along)[..., None])
    looseness = free.reshape(-1, 3)[threes // 3].sum(axis=-1)
    third = (dot(wings[[1, 2, 0]], wings[[2, 0, 1]]) - looseness).argmin(axis=0)
    return np.take_along_axis(threes, (third + np.array([[1], [2], [0]])) % 3, axis=0)


def _on_odd_edges(faces: Array, borders: Array, non_manifold: Array) -> Array:
    """The faces on borders, and all those that touch a non-manifold edge."""
    suspect: Any = np.zeros(len(faces), bool)
    if len(non_manifold):
        suspect = np.isin(faces, faces.ravel()[non_manifold], kind="table").any(axis=1)
    suspect[borders // 3] = True
    return np.flatnonzero(suspect)


def _needless_faces(points: Array, faces: Array, suspects: Array) -> tuple[Array, Array]:
    """Those of `suspects` that have no area or repeat another, and the first face on each one's points."""
    a, b, c = faces.take(suspects, axis=0).T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    first = first_equal(pair_keys(first_equal(pair_keys(low, high)), a ^ b ^ c))
    origin = points.take(a, axis=0)
    u, v = points.take(b, axis=0) - origin, points.take(c, axis=0) - origin
    normal, longest = np.cross(u, v), np.maximum(np.maximum(dot(u, u), dot(v, v)), dot(u - v, u - v))
    flat = np.sqrt(dot(normal, normal)) < NO_WIDTH * np.sqrt(longest)
    needless = (first != np.arange(len(first))) | flat
    return suspects[needless], suspects[first[needless]]


def _twisted(faces: Array, edges: Array) -> Array:
    """Edges whose two faces are wound against each other."""
    return np.equal(*(gather(faces.ravel(), side) for side in edges))


def _faces_to_flip(edge_faces: Array, twisted: Array, voting: Array) -> tuple[Array, Array]:
    """Orient each piece as most of its `voting` faces are. The second result is `HalfEdgeMesh.miswound`.

    This takes the connected components of the double cover, where node 2f is a face's front and 2f + 1
    its back. The nodes that join up form one side of a piece.
    """
    left, right = 2 * edge_faces[0], 2 * edge_faces[1] + twisted
    side = components(2 * len(voting), np.concatenate([left, left ^ 1]), np.concatenate([right, right ^ 1]))
    flip, piece = side[0::2] > side[1::2], side[0::2] >> 1
    share = (np.bincount(piece, flip & voting) / np.maximum(np.bincount(piece, voting), 1)).take(piece)
    return flip ^ (share > 0.5), np.flatnonzero(np.minimum(share, 1 - share) > MOST_DISSENT)
