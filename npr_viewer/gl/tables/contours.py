"""The table of edges in which shaders/lines/contour_edges.glsl finds the contours."""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, dot, gather, in_chunks
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.topology import SLIVER, following
from npr_viewer.lines.extract.outlined import ink_limits
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.contours import EDGE_ON

# An edge's flags lie in the bits above the number of its first point.
IS_BORDER, IS_CREASE, IS_SCULPTED, IS_CONCAVE, WOUND_OUTWARD = (1 << bit for bit in range(26, 31))
WOUND_INWARD = -(1 << 31)
# Above the number of its second point, one bit says that both faces are exposed (see geometry/sides.py).
# The next five hold the hull's greatest width, in mesh units: n stands for 2^(−n/2), and 0 for no limit.
IS_EXPOSED, INK_SHIFT = 1 << 26, 27
DEFINES = {
    "INK_SHIFT": INK_SHIFT,
    "IS_EXPOSED": IS_EXPOSED,
    "POINT_MASK": IS_BORDER - 1,
    "IS_BORDER": IS_BORDER,
    "IS_CREASE": IS_CREASE,
    "IS_SCULPTED": IS_SCULPTED,
    "IS_CONCAVE": IS_CONCAVE,
    "WOUND_OUTWARD": WOUND_OUTWARD,
    "WOUND_INWARD": "(1 << 31)",
    "EDGE_ON": EDGE_ON,
}


class EdgeTable(NamedTuple):
    edges: Array  # int32 (n, 4): the two points, and the faces on the left and the right
    points: Array  # float32 (P, 4): w is the row, in the table of parts, of the mesh's first instance
    planes: Array  # float32 (F, 4)


def whole_table(batch: Batch, first_rows: Array, angle: float) -> EdgeTable:
    """Every edge and border. `first_rows` has the first instance of each of the batch's meshes."""
    surface = batch.surface
    edges = np.arange(surface.edges.shape[1])
    rows = np.empty((len(edges), 4), np.int32)
    in_chunks(lambda some: np.copyto(rows[some], _rows(batch, edges[some], angle)), len(edges))
    points = np.column_stack([surface.points, first_rows.take(batch.point_owners)]).astype(np.float32)
    return EdgeTable(np.vstack([rows, _border_rows(batch, surface.borders)]), points, surface.planes)


def picked_table(
    batch: Batch, edges: Array, borders: Array, part_rows: Array, angle: float | None
) -> EdgeTable:
    """Some edges and then some borders, each in one instance: that of its row in the table of parts.

    Without a crease `angle`, only the flags that the hull needs are set.
    """
    surface = batch.surface
    rows = np.vstack([_rows(batch, edges, angle), _border_rows(batch, borders)])
    points = np.empty((len(rows), 2, 4), np.float32)
    points[..., :3] = surface.points.take(rows[:, :2] & IS_BORDER - 1, axis=0)
    points[..., 3] = part_rows[:, None]
    own = np.arange(2 * len(rows), dtype=np.int32).reshape(-1, 2)[:, [0, 1, 0, 1]]
    own[:, :2] |= rows[:, :2] & -IS_BORDER
    return EdgeTable(own, points.reshape(-1, 4), surface.planes.take(rows[:, 2:].ravel(), axis=0))


def is_concave(batch: Batch, edges: Array) -> Array:
    """Whether each edge is a valley in a solid's outside. A contour there is behind the solid itself.

    Both faces must be sure of their side: a very thin one can be folded over, and carry the real contour.
    """
    surface = batch.surface
    left, right = surface.edges.take(edges, axis=1)
    tips = surface.points.take(surface.faces.ravel().take(following(following(right))), axis=0)
    planes = surface.planes.take(left // 3, axis=0)
    outward = batch.solids.outward.take(left // 3)
    outward *= outward == batch.solids.outward.take(right // 3)
    return (dot(planes, tips) + planes[:, 3]) * outward > SLIVER


def _rows(batch: Batch, edges: Array, angle: float | None) -> Array:
    surface = batch.surface
    half_edges = surface.edges.take(edges, axis=1)
    rows = np.column_stack([*surface.ends(half_edges[0]), *half_edges // 3]).astype(np.int32)
    if angle is not None:
        outward = _outward(batch).take(rows[:, 2])
        rows[:, 0] |= (
            _kinds(batch, angle).take(edges).astype(np.int32) * IS_CREASE
            | is_concave(batch, edges) * IS_CONCAVE
            | (outward > 0) * WOUND_OUTWARD
            | (outward < 0) * WOUND_INWARD
        ).astype(np.int32)
    return _with_face_flags(batch, rows)


def _border_rows(batch: Batch, half_edges: Array) -> Array:
    start, end = batch.surface.ends(half_edges)
    rows = np.column_stack([start | IS_BORDER, end, half_edges // 3, half_edges // 3]).astype(np.int32)
    return _with_face_flags(batch, rows)


def _with_face_flags(batch: Batch, rows: Array) -> Array:
    if batch.exposed is not None:
        rows[:, 1] |= (batch.exposed[rows[:, 2]] & batch.exposed[rows[:, 3]]) * np.int32(IS_EXPOSED)
    if batch.has_cut_outs:
        steps = np.rint(-2 * np.log2(np.clip(ink_limits(batch)[rows[:, 2]], 2**-15.5, 1)))
        rows[:, 1] |= steps.astype(np.int32) << INK_SHIFT
    return rows


def _outward(batch: Batch) -> Array:
    from npr_viewer.lines.extract.regions import outward

    return outward(batch)


@cached
def _kinds(batch: Batch, angle: float) -> Array:
    """uint8 for each edge: its bits IS_CREASE and IS_SCULPTED, shifted down to the lowest two."""
    from npr_viewer.lines.extract.regions import drawn_creases, freeform

    kinds = 2 * gather(freeform(batch, angle), batch.surface.edge_faces[0]).view(np.uint8)
    kinds[drawn_creases(batch, angle)] |= 1
    return kinds
