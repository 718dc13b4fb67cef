"""The tables from which shaders/surface/skin.frag skins and morphs a model, and those that find its faces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, dot, unit
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.mesh import Mesh
from npr_viewer.geometry.topology import HalfEdgeMesh, following
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.scene.animation.clips import rest_pose
from npr_viewer.scene.animation.pose import Pose
from npr_viewer.scene.animation.skinning import unposing
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.scene import Scene

# An anchor is a vertex of a bound mesh, which whatever is drawn at or near that vertex moves with.
ANCHOR = np.dtype(
    [
        ("position", "f4", 4),  # in bind space; w is not used
        ("joints", "f4", 2),  # its first row among the influences that are joints, and their count
        ("targets", "f4", 2),  # the same for morph targets, which take two rows each
        ("unposing", "f4", (3, 4)),
    ]
)
SAME_PLANE = 0.9  # a cosine: corners that give a normal further from their face's are those of a sliver


class FirstAnchors(NamedTuple):
    """A bound batch has an anchor for each vertex before welding, and then one for each welded point."""

    vertices: int
    points: int


class RigTable(NamedTuple):
    anchors: Array  # ANCHOR
    # float32 (n, 4). A joint's row has its number and its weight. A target's two rows have the change in
    # position and the change in the normal, each with the target's number.
    influences: Array


@cached
def first_anchors(scene: Scene) -> dict[Batch, FirstAnchors]:
    """For the scene's bound batches, and the copies of them that have their masks carved out."""
    found, count = {}, 0
    for whole in scene.batches:
        for batch in dict.fromkeys([whole, outlined(whole)] if whole.is_bound else []):
            found[batch] = FirstAnchors(count, count + len(batch.positions))
            count += len(batch.positions) + len(batch.surface.points)
    return found


def rig_table(scene: Scene) -> RigTable:
    rest, anchors, influences, count = rest_pose(scene), [], [], 0
    for batch in first_anchors(scene):
        vertices = []
        for mesh, (part,) in zip(batch.meshes, batch.parts, strict=True):
            own, rows = _mesh_table(mesh, scene.parts[part].matrix, rest, count)
            vertices.append(own)
            influences.append(rows)
            count += len(rows)
        own, surface = np.concatenate(vertices), batch.surface
        real, vertex_of_point = (
            slice(len(surface.faces) - len(surface.filled)),
            np.zeros(len(surface.points), int),
        )
        vertex_of_point[surface.faces[real]] = surface.corners[real]
        anchors += [own, own[vertex_of_point]]
    return RigTable(np.concatenate(anchors), np.vstack(influences, dtype=np.float32))


def _mesh_table(mesh: Mesh, matrix: Array, rest: Pose, first_row: int) -> RigTable:
    binding = mesh.binding
    assert binding is not None
    back, morphs, used = unposing(mesh, matrix, rest), binding.morphs, binding.weights != 0
    joints = np.zeros((np.count_nonzero(used), 4))
    joints[:, 0], joints[:, 1] = binding.joints[used], binding.weights[used]
    targets = np.column_stack([morphs.positions, morphs.targets, back.normal_deltas, morphs.targets])
    anchors = np.zeros(len(mesh.positions), ANCHOR)
    anchors["position"][:, :3], anchors["unposing"] = back.positions, back.matrices
    anchors["joints"] = _runs(first_row, used.sum(axis=1))
    anchors["targets"] = _runs(
        first_row + len(joints), 2 * np.bincount(morphs.vertices, minlength=len(anchors))
    )
    return RigTable(anchors, np.vstack([joints, targets.reshape(-1, 4)]))


def face_anchors(scene: Scene, batches: Sequence[Batch]) -> Array:
    """(n, 3): those of the corners of every instance of every face, or −1 on a rigid mesh."""
    firsts = first_anchors(scene)
    own = (
        b.surface.faces + firsts[b].points if b.is_bound else np.full_like(b.surface.faces, -1)
        for b in batches
    )
    return np.vstack([np.tile(rows, (b.parts.shape[1], 1)) for b, rows in zip(batches, own, strict=True)])


def tips(surface: HalfEdgeMesh, half_edges: Array) -> Array:
    """The point across its face from each half-edge."""
    return surface.faces.ravel().take(following(following(half_edges)))


def signed_tips(surface: HalfEdgeMesh, start: Array, end: Array, tip: Array, normals: Array) -> Array:
    """The tips as `posed_normal` in shaders/lib/rig.glsl takes them, for faces that have these normals.

    That is the point's number plus 1, negated if start, end and tip run clockwise about the normal. It is 0
    where the three do not span the face.
    """
    a, b, c = (surface.points.take(points, axis=0).astype(float) for points in (start, end, tip))
    cosines = dot(unit(np.cross(b - a, c - a)), normals)
    return ((tip + 1) * np.sign(cosines) * (np.abs(cosines) > SAME_PLANE)).astype(np.int32)


def edge_tips(surface: HalfEdgeMesh) -> Array:
    """int32 (n, 2): the left and right `signed_tips` of every edge and then every border."""
    sides = np.hstack([surface.edges, [surface.borders] * 2])
    start, end = surface.ends(sides[0])
    return np.column_stack(
        [signed_tips(surface, start, end, tips(surface, side), surface.planes[side // 3]) for side in sides]
    )


def _runs(first: int, counts: Array) -> Array:
    """(n, 2): the first row and the count of runs that follow each other."""
    return np.column_stack([first + np.cumsum(counts) - counts, counts])
