"""Matrices from the ways in which files place and pose things. They act on column vectors."""

import numpy as np

from npr_viewer.readers.polygons import check_indices
from npr_viewer.scene.arrays import Array


def trs(translations: Array, quaternions: Array, scales: Array) -> Array:
    """(N, 4, 4) matrices that scale, then turn by (x, y, z, w), then move."""
    lengths = np.linalg.norm(quaternions.astype(float), axis=1, keepdims=True)
    x, y, z, w = (quaternions / np.where(lengths > 0, lengths, 1)).T
    turns = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.tile(np.eye(4), (len(translations), 1, 1))
    matrices[:, :3, :3] = np.transpose(turns, (2, 0, 1)) * scales[:, None]
    matrices[:, :3, 3] = translations
    return matrices


def skinned(
    positions: Array, normals: Array | None, joints: Array, chosen: Array, shares: Array
) -> tuple[Array, Array | None]:
    """Move each vertex by the blend of its `chosen` joints' matrices. One with no share stays put."""
    chosen = np.where(shares != 0, chosen, 0)
    check_indices(chosen, len(joints), "joint")
    totals = shares.sum(axis=1, dtype=float)
    blend = np.zeros((len(positions), 3, 4))
    for joint, share in zip(chosen.T, shares.T, strict=True):
        blend += joints[joint, :3] * (share / totals)[:, None, None]
    blend[totals == 0] = np.eye(4)[:3]
    positions = np.einsum("vij,vj->vi", blend[..., :3], positions) + blend[..., 3]
    if normals is not None:  # the cofactors: the inverse transpose, up to a scale
        cofactors = np.cross(blend[:, [1, 2, 0], :3], blend[:, [2, 0, 1], :3])
        normals = np.einsum("vij,vj->vi", cofactors, normals)
        normals *= np.sign(np.einsum("vj,vj->v", cofactors[:, 0], blend[:, 0, :3]))[:, None]
    return positions, normals
