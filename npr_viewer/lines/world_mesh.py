"""Every instance of every mesh, transformed to world space as one list of triangles."""

from collections.abc import Callable, Sequence
from dataclasses import field, fields
from typing import Self, TypeVar

import numpy as np

from npr_viewer.errors import OutputError
from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import CHUNK, Array, gather, in_chunks, unit
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.instances import Instances

MOST_TRIANGLES = 30_000_000  # counting every instance; more would need several gigabytes


@record
class WorldMesh:
    """Triangles with smooth normals, which point to the side from which the faces look anticlockwise.

    Before `place`, it is a batch's triangles in their meshes' own coordinates. A subclass adds arrays that
    have a row for each face, and `only` and `place` carry those along.
    """

    points: Array  # float32 (V, 3)
    normals: Array  # float32 (V, 3)
    # (V,): for each vertex, a point of `batch.surface` at or near it. It is empty after `place`.
    source: Array = field(default_factory=lambda: np.zeros(0, np.int32), kw_only=True)
    faces: Array  # int32 (F, 3)
    owners: Array  # (F,): each face's mesh in its batch before `place`, and its part afterwards
    exposed: Array  # bool (F,): see geometry/sides.py

    @property
    def by_face(self) -> list[Array]:
        """`faces`, and all the arrays after it."""
        return [getattr(self, each.name) for each in fields(self)[3:]]

    def only(self, keep: Array) -> Self:
        """With the faces that a mask picks."""
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        by_face = (rows.take(kept, axis=0) if rows.ndim > 1 else rows[kept] for rows in self.by_face)
        return type(self)(self.points, self.normals, *by_face, source=self.source)


M = TypeVar("M", bound=WorldMesh)


def batch_mesh(batch: Batch, angle: float) -> WorldMesh:
    """A batch's triangles, with their vertices split at creases."""
    wedges = batch.wedges(angle)
    points = gather(batch.surface.points, wedges.points)
    return WorldMesh(
        points, wedges.normals, wedges.faces, batch.face_owners, batch.is_exposed(), source=wedges.points
    )


def place(record: type[M], instances: Instances, meshes: Sequence[tuple[Batch, M]]) -> M:
    """One mesh of the type `record`, with a copy of each batch's mesh for each instance that shows."""
    count = sum(len(mesh.faces) * batch.parts.shape[1] for batch, mesh in meshes)
    if count > MOST_TRIANGLES:
        raise OutputError(f"cannot draw the lines of {count:,} triangles (the most is {MOST_TRIANGLES:,})")
    placed, start = [], 0
    for batch, mesh in meshes:
        owners, size = np.zeros(len(mesh.points), np.int32), len(mesh.points)
        if len(batch.meshes) > 1:
            owners[mesh.faces] = mesh.owners[:, None]
        points = place_points(instances, batch, mesh.points, owners)
        normals = place_normals(instances, batch, mesh.normals, owners)
        offsets = start + size * np.arange(batch.parts.shape[1], dtype=np.int32)
        faces = (mesh.faces + offsets[:, None, None]).reshape(-1, 3) if offsets.any() else mesh.faces
        parts = parts_of(batch, mesh.owners)
        by_face = [faces, parts, *(np.tile(rows, len(offsets)) for rows in mesh.by_face[2:])]
        if not instances.opacity[batch.parts].all():
            shown = instances.opacity[parts] > 0
            by_face = [rows[shown] for rows in by_face]
        placed.append((points, normals, *by_face))
        start += len(points)
    if not placed:
        nothing, by_face = np.zeros((0, 3), np.float32), [np.zeros(0, np.int32) for _ in fields(record)[4:]]
        return record(nothing, nothing, np.zeros((0, 3), np.int32), *by_face)
    return record(*(np.concatenate(rows) if len(rows) > 1 else rows[0] for rows in zip(*placed, strict=True)))


def parts_of(batch: Batch, owners: Array) -> Array:
    """From the mesh that each element of a batch is on, its part in each instance, one after another."""
    if batch.parts.size == 1:
        return np.broadcast_to(batch.parts[0], len(owners))
    return batch.parts.T.take(owners, axis=1).ravel()


def handedness(instances: Instances) -> Array:
    """int8 for each part: −1 if it is mirrored, 0 if it is flattened or ghosted, and else 1."""
    return (np.sign(instances.determinants) * (instances.opacity == 1)).astype(np.int8)


def place_points(instances: Instances, batch: Batch, points: Array, owners: Array) -> Array:
    """Transform (n, 3) points on the meshes `owners` to world space, for one instance after another."""
    return _transform(instances.matrices[batch.parts, :3], points, owners)


def place_rows(instances: Instances, points: Array, parts: Array) -> Array:
    """Transform (..., n, 3) points to world space, each by the matrix of its own one of the n `parts`."""
    owners = np.broadcast_to(parts, points.shape[:-1]).ravel()
    return _transform(instances.matrices[:, None, :3], points.reshape(-1, 3), owners).reshape(points.shape)


def place_normals(instances: Instances, batch: Batch, normals: Array, owners: Array) -> Array:
    """`place_points` for normals. The cofactor matrix keeps them true to the winding, even in a mirror."""
    x, y, z = np.moveaxis(instances.matrices[batch.parts, :3, :3], -1, 0)
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y), np.zeros_like(x)], axis=-1)
    cofactors /= np.maximum(np.abs(cofactors).max(axis=(-1, -2), keepdims=True), 1e-300)
    return _transform(cofactors, normals, owners, unit)


def _transform(
    matrices: Array, vectors: Array, owners: Array, finish: Callable[[Array], Array] = np.asarray
) -> Array:
    """Equal vectors must give equal results, or chains would break. BLAS does not promise that."""
    terms = matrices.astype(np.float32).transpose(3, 2, 1, 0)  # column, row, instance, mesh
    result = np.empty((terms.shape[2], len(vectors), 3), np.float32)

    def move(rows: slice) -> None:
        x, y, z = vectors[rows].T.copy()
        for some in spans.portions(np.full(len(result), len(x)), CHUNK):
            own = terms[:, :, some]
            a, b, c, d = own if len(matrices) == 1 else own.take(owners[rows], axis=3)
            moved = finish(np.moveaxis(a * x + b * y + c * z + d, 0, -1))
            for axis in range(3):
                result[some, rows, axis] = moved[..., axis]

    in_chunks(move, len(vectors))
    return result.reshape(-1, 3)
