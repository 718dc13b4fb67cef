"""The edges at which a surface turns away from the eye, or ends."""

from dataclasses import dataclass

import numpy as np

from npr_viewer.scene.arrays import Array, in_chunks
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.layout import Layout


@dataclass(frozen=True, eq=False)
class Contours:
    """Edges of one batch. Each runs with its face on its left, as the eye sees it."""

    start: Array  # into Surface.points
    end: Array
    faces: Array  # into Surface.faces
    parts: Array  # into Scene.parts


def local_eyes(batch: Batch, layout: Layout, eye: Array) -> Array:
    """float32 (meshes, instances, 4): the homogeneous eye in each part's own coordinates.

    This uses the adjugate, so a flattened part needs no inverse, and a mirrored part's eye changes
    sign: a face's plane times the eye is positive where the face looks anticlockwise.
    """
    matrices = layout.matrices[batch.parts]
    x, y, z, origin = np.moveaxis(matrices[..., :3, :], -1, 0)
    adjugate = np.cross(np.stack([y, z, x], axis=-2), np.stack([z, x, y], axis=-2))
    position = (adjugate @ (eye[:3] - eye[3] * origin)[..., None])[..., 0]
    eyes = np.concatenate([position, eye[3] * (adjugate[..., 0, :] * x).sum(axis=-1, keepdims=True)], axis=-1)
    return (eyes / np.maximum(np.abs(eyes).max(axis=-1, keepdims=True), 1e-300)).astype(np.float32)


def facing(batch: Batch, layout: Layout, eye: Array) -> Array:
    """bool (faces, instances): whether each face looks anticlockwise from the eye."""
    planes, eyes = batch.surface.planes, local_eyes(batch, layout, eye)
    if len(batch.meshes) == 1:
        return planes @ eyes[0].T > 0
    return np.einsum("fc,fic->fi", planes, eyes.take(batch.face_owners, axis=0)) > 0


def find_contours(batch: Batch, layout: Layout, eye: Array) -> Contours:
    """Silhouette edges, between a face that is turned to the eye and one that is not, and borders."""
    surface, front = batch.surface, facing(batch, layout, eye)
    (left, right), instances = surface.edge_faces, front.shape[1]
    turns = np.empty((len(left), instances), bool)

    def compare(rows: slice) -> None:
        np.not_equal(front.take(left[rows], axis=0), front.take(right[rows], axis=0), out=turns[rows])

    in_chunks(compare, len(left))
    edge, instance = np.divmod(np.flatnonzero(turns), instances)
    half_edges = np.concatenate([surface.edges[0].take(edge), surface.borders.repeat(instances)])
    instance = np.concatenate([instance, np.tile(np.arange(instances), len(surface.borders))])
    faces, (start, end) = half_edges // 3, surface.ends(half_edges)
    forward = front[faces, instance]
    parts = batch.parts[batch.face_owners[faces], instance]
    return Contours(np.where(forward, start, end), np.where(forward, end, start), faces, parts)
