"""The faces that need not be drawn, and the order that wastes least work on the rest.

The far side of a solid is hidden, unless a hole may show it. So is the back of a one-sided face: along a
ray that passes through no hole, a piece has as many fronts as backs, and any front hides any back.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import CHUNK, Array, chunks, compacted, components, together, unit
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.savings.footprints import GRID, face_boxes, group_boxes, point_cells
from npr_viewer.scene.viewing.camera import Camera

EDGE_ON = 0.02  # a face that is turned away by less, about a degree, is kept
LARGE = 1 / 20_000  # a face with this share of its batch's area costs more to shade than to transform
TURNS = 32  # large faces are sorted into so few slabs of depth that neighbours still share their vertices


class Holes(NamedTuple):
    """The points around a batch's holes."""

    points: Array
    holes: Array  # the hole that each is on
    pieces: Array  # and the piece
    hole_count: int


def is_opaque(batch: Batch) -> bool:
    """Whether `needed_faces` can pick its faces."""
    return all(material.alpha == "opaque" for material in batch.materials)


def seen_winding(batch: Batch, instances: Instances) -> int:
    """1 if only faces that look anticlockwise can be seen, −1 if only the others, and 0 if both."""
    if not (is_opaque(batch) and batch.solids.all_outward) or len(batch.twins.faces):
        return 0
    mirrored = _mirrored(batch, instances)
    return 0 if np.ptp(mirrored) else batch.solids.all_outward * int(mirrored[0, 0])


def needed_faces(batch: Batch, instances: Instances, NoV: Array, eye: Array, camera: Camera) -> Array:
    """Whether each face may be seen in any instance, from a homogeneous eye, which may be a light."""
    solids, mirrored = batch.solids, _mirrored(batch, instances)
    outward = solids.outward if batch.exposed is None else solids.outward | batch.exposed
    if (mirrored < 1).any():
        NoV = NoV * mirrored.take(batch.face_owners, axis=0)
    away = NoV * outward[:, None] <= -EDGE_ON
    keep_behind_holes(batch, instances, eye, camera, away)
    return in_any(~away)


def near_to_far(batch: Batch, instances: Instances, eye: Array, picked: Array) -> Array:
    """uint8: each `picked` face's turn to be drawn, from 1 up, and 0 for the others.

    The depth test then rejects most hidden fragments before they are shaded. Small faces come last.
    """
    faces, middles = _large_faces(batch)
    if len(faces) == 0:
        return picked
    toward = instances.matrices[batch.parts[:, 0], :3].transpose(0, 2, 1) @ eye[:3]
    nearness = np.einsum(
        "ij,ij->i", middles, toward.astype(np.float32).take(batch.face_owners[faces], axis=0)
    )
    turns = np.full(len(picked), TURNS + 2, np.uint8)
    turns[faces] = 1 + (nearness.max() - nearness) * (TURNS / max(np.ptp(nearness), 1e-30))
    return turns * picked


@cached
def _large_faces(batch: Batch) -> tuple[Array, Array]:
    """Their numbers, and their homogeneous middles."""
    surface = batch.surface
    faces = np.flatnonzero(surface.areas > LARGE * surface.areas.sum())
    return faces, np.insert(surface.points[surface.faces[faces]].mean(axis=1), 3, 1, axis=1)


def in_any(mask: Array) -> Array:
    """From (faces, instances) to faces. numpy's `any` is slow along a short axis."""
    return mask[:, 0] if mask.shape[1] == 1 else mask @ np.ones(mask.shape[1], np.float32) > 0


def _mirrored(batch: Batch, instances: Instances) -> Array:
    """int8 (meshes, instances): −1 for a mirrored part, 0 for a flattened one, else 1."""
    return np.sign(instances.determinants[batch.parts]).astype(np.int8)


def _projection(eye: Array, camera: Camera) -> Array:
    """(3, 4): from world space to homogeneous cells, of a grid that spans the model as the eye sees it."""
    toward = eye[:3] - eye[3] * camera.centre
    x, y, z = unit(toward)
    crossed = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])  # np.cross takes ten times as long
    right = unit(camera.axes[1] @ crossed)
    across = np.array([right, crossed @ right])
    depth = np.append(-toward, toward @ eye[:3]) / (toward @ toward) if eye[3] else np.array([0, 0, 0, 1])
    across = np.column_stack([across, -across @ camera.centre]) / camera.radius
    return np.vstack([(across + depth) * (GRID / 2), depth])


def keep_behind_holes(batch: Batch, instances: Instances, eye: Array, camera: Camera, away: Array) -> None:
    """Clear `away` for the faces near their pieces' holes, in the instances in which they may overlap one."""
    if not (batch.solids.rims.size and away.any()):
        return
    solids, holes = batch.solids, _holes(batch)
    cells = point_cells(batch, _projection(eye, camera) @ instances.matrices[batch.parts])
    rims = cells.take(holes.points, axis=0)
    around = group_boxes(rims, holes.pieces, solids.count)
    cover = group_boxes(rims, holes.holes, holes.hole_count).cover()

    def keep(rows: slice) -> None:
        faces = rows.start + np.flatnonzero(in_any(away[rows]))
        boxes = face_boxes(cells, batch.surface.faces.take(faces, axis=0))
        own = around.take(solids.pieces.take(faces)) if solids.count > 1 else around
        near = np.flatnonzero(in_any(boxes.meet(own)))
        away[faces[near]] &= ~boxes.take(near).touch(cover)

    together([partial(keep, rows) for rows in chunks(len(away), 4 * CHUNK)], len(away))


@cached
def _holes(batch: Batch) -> Holes:
    points, pieces = batch.solids.rims
    used, ends = compacted(len(batch.surface.points), points)
    leaders, holes = np.unique(components(len(used), *ends.reshape(2, -1)), return_inverse=True)
    return Holes(points, holes.take(ends), pieces, len(leaders))
