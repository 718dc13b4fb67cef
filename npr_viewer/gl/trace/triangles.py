"""Every instance's triangles in world space, as the tables that shaders/trace/scene.glsl reads."""

from typing import Any, NamedTuple

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import Array, adjugates, unit
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.mesh import Material
from npr_viewer.gl.core import textures
from npr_viewer.gl.core.buffers import SceneBuffers
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.trace.hierarchy import build_hierarchy
from npr_viewer.gl.trace.materials import lamp_tables, material_tables, stops_light
from npr_viewer.gl.trace.slivers import triangle_boxes
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.materials import MaterialUse, material_use

MOST_TRIANGLES = 8_000_000  # counting every instance. The tables take about 110 bytes for each
ONE_SIDED, COLORED, WALL = 1, 2, 4  # a face's flags
MOST_OPEN = 0.1  # a surface is a closed room while its opening is under this share of its area
# A room's least volume over its area, in world units. A twin-faced sheet or a bush has next to no volume.
NARROWEST = 0.03

# The normal has 10 bits to an axis.
VERTEX = np.dtype([("normal", "i4"), ("color", "u1", 4), ("uv", "f4", 2)])
FACE = np.dtype([("vertices", "i4", 3), ("part", "i4"), ("material", "i4"), ("flags", "i4")])


class _Mesh(NamedTuple):
    positions: Array
    vertices: Array  # of VERTEX
    faces: Array  # of FACE


def scene_inputs(frame: SceneFrame) -> dict[str, Any]:
    """The uniforms, and the defines in capitals. They are kept until parts move."""
    staging = frame.staging
    if staging.pose:
        from npr_viewer.scene.animation.posing import with_pose_baked

        staging = with_pose_baked(staging, staging.pose)
    use, is_glass = material_use(frame.settings), frame.settings.traces_glass
    return _uploaded(frame.buffers, staging.instances, use, is_glass)


@cached
def _uploaded(
    buffers: SceneBuffers, instances: Instances, use: MaterialUse, is_glass: bool
) -> dict[str, Any]:
    batches = [batch for batch in instances.batches if (instances.opacity[batch.parts] == 1).any()]
    count = sum(len(mesh.faces) * each.parts.shape[1] for each in batches for mesh in each.meshes)
    if count > MOST_TRIANGLES:
        raise ModelError(
            f"the path tracer takes {MOST_TRIANGLES:,} triangles, counting every instance, and this model "
            f"has {count:,}: --set trace.samples=0 draws it untraced"
        )
    materials: list[Material] = []
    meshes, first_vertex = [_nothing()], 1
    for batch in batches:
        mesh = _placed(batch, instances, *buffers.normal_settings[:2], is_glass)
        mesh.faces["vertices"] += first_vertex
        mesh.faces["material"] += len(materials)
        meshes.append(mesh)
        materials += batch.materials
        first_vertex += len(mesh.positions)
    positions, vertices, faces = map(np.concatenate, zip(*meshes, strict=True))
    if len(faces) > 1:
        faces = faces[1:]

    # Each triangle is a corner and two edges. Their fourth components hold the rest of what a face has.
    a, b, c = (positions.take(faces["vertices"][:, corner], axis=0) for corner in range(3))
    hierarchy = build_hierarchy(*triangle_boxes(a, b, c))
    rows = np.empty((len(faces), 3, 4), np.float32)
    rows[:, 0, :3], rows[:, 1, :3], rows[:, 2, :3], rows[..., 3] = a, b - a, c - a, 0
    rows[:, 0, 3], rows[:, 1, 3] = buffers.row_of_part[faces["part"]], faces["material"]
    one_sided = np.flatnonzero(faces["flags"] & ONE_SIDED)
    for groups in faces["part"][one_sided], np.zeros_like(one_sided):  # a room is one part, or the whole
        faces["flags"][one_sided[_is_wall(rows[one_sided, :, :3], groups)]] |= WALL
    context = buffers.driver.context
    lamps = lamp_tables(context, materials, use, faces["material"], rows[:, 1:, :3])
    return (
        material_tables(context, materials, use)
        | lamps
        | {
            "GLASS": is_glass,
            "ROOMS": not is_glass and bool((faces["flags"] & WALL).any()),
            "ONE_SIDED_FACES": bool((faces["flags"] & ONE_SIDED).any()),
            "u_nodes": textures.table(context, hierarchy.nodes),
            "u_node_count": len(hierarchy.nodes),
            "u_grid_corner": hierarchy.corner,
            "u_grid_step": hierarchy.step,
            "u_triangles": textures.table(context, rows.reshape(-1, 4)),
            "u_faces": textures.table(context, np.column_stack([faces["vertices"], faces["flags"]])),
            "u_vertices": textures.table(context, vertices.view(np.int32).reshape(-1, 4)),
        }
    )


def _is_wall(triangles: Array, groups: Array) -> Array:
    """Whether each triangle, as a corner and two edges, is in a group that is closed and faces inward."""
    areas = np.cross(triangles[:, 1], triangles[:, 2])
    opening = np.linalg.norm([np.bincount(groups, each) for each in areas.T], axis=0)
    area = np.bincount(groups, np.linalg.norm(areas, axis=1))
    volume = np.bincount(groups, (areas * triangles[:, 0]).sum(axis=1)) / 3
    return ((opening < MOST_OPEN * area) & (volume < -NARROWEST * area))[groups]


def _nothing() -> _Mesh:
    """A triangle with no area, so that a model with every part hidden still has tables."""
    return _Mesh(np.zeros((1, 3), np.float32), np.zeros(1, VERTEX), np.zeros(1, FACE))


def _placed(batch: Batch, instances: Instances, angle: float, smoothing: float, is_glass: bool) -> _Mesh:
    """A batch's instances, one after another, less the faces that light passes: ghosts and window panes."""
    own, count = batch.vertices(angle, smoothing), batch.parts.shape[1]
    linear, offsets = np.split(instances.matrices[batch.parts.T, :3].astype(np.float32), [3], axis=-1)
    cofactors = adjugates(linear).swapaxes(-1, -2)
    cofactors /= np.maximum(np.abs(cofactors).max(axis=(-1, -2), keepdims=True), 1e-37)
    owners = np.zeros(1, int) if own.owners is None else own.owners
    positions = _times(linear, owners, own.positions) + offsets[..., 0][:, owners]
    normals = np.rint(511 * unit(_times(cofactors, owners, own.normals)) + 511).astype(np.int32)
    vertices = np.zeros(positions.shape[:2], VERTEX)
    vertices["normal"] = normals[..., 0] | normals[..., 1] << 10 | normals[..., 2] << 20
    vertices["color"] = 255 if own.colors is None else own.colors
    vertices["uv"] = 0 if own.uvs is None else own.uvs

    faces = np.empty((count, len(own.faces)), FACE)
    faces["vertices"] = own.faces + len(own.positions) * np.arange(count, dtype=np.int32)[:, None, None]
    faces["part"], faces["material"] = batch.parts[batch.face_owners].T, batch.face_materials
    has_color = [own.colors is not None or bool(m.color or m.texture) for m in batch.materials]
    faces["flags"] = COLORED * np.take(has_color, batch.face_materials) + ONE_SIDED * batch.is_exposed()
    # Faces are wound anticlockwise from the front, which for glass must be the outside.
    is_turned = (instances.determinants < 0)[faces["part"]] ^ (is_glass and batch.solids.outward < 0)
    faces["vertices"][is_turned] = faces["vertices"][is_turned][:, ::-1]
    is_solid = np.take([stops_light(each) for each in batch.materials], batch.face_materials)
    kept = is_solid & (instances.opacity == 1)[faces["part"]]
    return _Mesh(positions.reshape(-1, 3), vertices.ravel(), faces.ravel() if kept.all() else faces[kept])


def _times(matrices: Array, owners: Array, vectors: Array) -> Array:
    """(instances, vertices, 3): each vector through its own mesh's matrix, of (instances, meshes, 3, 3)."""
    if len(owners) == 1:
        return vectors @ matrices[:, 0].swapaxes(1, 2)
    return np.einsum("ivjk,vk->ivj", matrices[:, owners], vectors)
