"""The contour edges, for the passes whose vertex shaders include shaders/lines/contour_edges.glsl."""

from typing import Any, NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.topology import SLIVER
from npr_viewer.gl.core import textures
from npr_viewer.gl.core.buffers import BatchBuffers
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.tables.contours import DEFINES, EdgeTable, is_concave, picked_table, whole_table
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.contours import face_sides, turning_edges

# A batch with fewer edges, and a smaller share of creases among them, is ROUNDED. The hull measures its
# contours over several rows of samples. A finer mesh's edges are too short for that.
FEW_EDGES, FEW_CREASES = 25_000, 0.03


class QuadDraw(NamedTuple):
    inputs: dict[str, Any]  # defines and uniforms
    quads: int
    instances: int


@cached
def _shape(batch: Batch, angle: float) -> dict[str, bool]:
    """The defines that say what kind of contours a batch has."""
    is_coarse = 0 < batch.surface.edges.shape[1] < FEW_EDGES
    is_rounded = is_coarse and batch.creases(angle).sharp.mean() < FEW_CREASES
    return {"NOISELESS": batch.is_subdivided, "ROUNDED": bool(is_rounded)}


def contour_draws(frame: SceneFrame, classed: bool, most_cosine: float = 2) -> list[QuadDraw]:
    """The draws of the contour edges. A GPU gets every edge, and a software driver only the contours.

    The other arguments affect only a software driver. `classed` adds the flags that the `lines` outline
    needs, and `most_cosine` keeps only the edges whose faces' normals meet at a smaller cosine.
    """
    angle, clipped = frame.settings.model.crease_angle, {"CLIPPED": frame.staging.clipping is not None}
    draws = []
    for buffers in frame.buffers.batches:
        batch = outlined(buffers.batch)
        shared = clipped | frame.anchors(batch) | _shape(buffers.batch, angle)
        if frame.bends(batch) or not frame.driver.culls_on_cpu:
            whole = _whole(buffers, angle)
            draws.append(
                whole._replace(inputs=whole.inputs | shared | (_tips(buffers) if frame.bends(batch) else {}))
            )
            continue
        edges, instances = frame.once(
            picked_edges, batch, classed and frame.settings.lines.hidden_lines != "off"
        )
        borders, count = (
            batch.surface.borders[: 0 if classed or most_cosine < 1 else None],
            buffers.instance_count,
        )
        if most_cosine < 1:
            sharp = batch.surface.cosines.take(edges) < most_cosine
            edges, instances = edges[sharp], instances[sharp]
        faces = np.append(batch.surface.edge_faces[0].take(edges), borders.repeat(count) // 3)
        instances = np.append(instances, np.tile(np.arange(count), len(borders)))
        rows = buffers.first_part + batch.face_owners[faces] * count + instances
        table = picked_table(batch, edges, borders.repeat(count), rows, angle if classed else None)
        if len(rows):
            draws.append(QuadDraw(_uploaded(buffers, table) | shared | {"PICKED": True}, len(rows), 1))
    return draws


def picked_edges(frame: SceneFrame, batch: Batch, with_concave: bool) -> tuple[Array, Array]:
    """The edges between a front face and a back face, and the instance in which each is one."""
    edges, instances = turning_edges(
        batch, face_sides(frame.once(SceneFrame.face_NoV, batch, tuple(frame.camera.eye)))
    )
    kept = slice(None) if with_concave or frame.camera.is_inside else ~is_concave(batch, edges)
    return edges[kept], instances[kept]


def first_rows(buffers: BatchBuffers) -> Array:
    """For each of the batch's meshes, its first instance's row in the table of parts."""
    return buffers.first_part + buffers.instance_count * np.arange(len(buffers.batch.meshes))


@cached
def _whole(buffers: BatchBuffers, angle: float) -> QuadDraw:
    table = whole_table(outlined(buffers.batch), first_rows(buffers), angle)
    return QuadDraw(_uploaded(buffers, table), len(table.edges), buffers.instance_count)


@cached
def _tips(buffers: BatchBuffers) -> dict[str, Any]:
    """What finds the planes of a skin's faces."""
    from npr_viewer.gl.tables.rig import edge_tips

    tips = edge_tips(outlined(buffers.batch).surface)
    return {"BOUND": True, "SLIVER": SLIVER, "u_edge_tips": textures.table(buffers.driver.context, tips)}


def _uploaded(buffers: BatchBuffers, table: EdgeTable) -> dict[str, Any]:
    edges, points, planes = (textures.table(buffers.driver.context, rows) for rows in table)
    return DEFINES | {"u_edges": edges, "u_edge_points": points, "u_edge_planes": planes}
