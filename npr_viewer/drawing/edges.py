"""The lines that a surface has of itself: borders, creases, seams between materials, and silhouettes."""

from dataclasses import dataclass

import numpy as np

from npr_viewer.drawing.classes import Kind, Segments
from npr_viewer.drawing.isolines import isolines
from npr_viewer.drawing.placing import Skin, kept, parts_of, place_normals, place_points
from npr_viewer.drawing.sight import facing, toward_eye
from npr_viewer.scene.arrays import Array, dot, unit
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.camera import Camera
from npr_viewer.scene.layout import Layout

EDGE_ON = 1e-3  # a face with a smaller n·v is seen edge on
CLEARANCE = 0.2  # in pixels: how far outside a smooth silhouette it is tested, at the least


@dataclass(frozen=True, eq=False)
class Edges:
    ends: Array  # (n, 2, 3)
    normals: Array  # (n, 2, 3): of the faces on the left and the right
    kinds: Array  # BORDER, SEAM, or RIDGE for any crease
    owners: Array  # meshes in a batch, and parts on the stage


@kept
def batch_edges(batch: Batch, angle: float) -> Edges:
    surface, sharp = batch.surface, batch.creases(angle).sharp
    marked = sharp
    if len(batch.materials) > 1:
        marked = sharp | np.not_equal(*batch.face_materials[surface.edge_faces])
    left, right = np.hstack([surface.edges[:, marked], [surface.borders, surface.borders]])
    kinds = np.append(
        np.where(sharp[marked], Kind.RIDGE, Kind.SEAM), np.full(len(surface.borders), Kind.BORDER)
    )
    ends, faces = np.stack(surface.ends(left), axis=1), np.stack([left, right], axis=1) // 3
    return Edges(surface.points[ends], surface.planes[faces, :3], kinds, batch.face_owners[faces[:, 0]])


def place_edges(layout: Layout, batches: list[Batch], angle: float) -> Edges:
    placed = []
    for batch in batches:
        edges = batch_edges(batch, angle)
        owners, parts = edges.owners.repeat(2), parts_of(batch, edges.owners)
        ends = place_points(layout, batch, edges.ends.reshape(-1, 3), owners).reshape(-1, 2, 3)
        normals = place_normals(layout, batch, edges.normals.reshape(-1, 3), owners).reshape(-1, 2, 3)
        kinds, shown = np.tile(edges.kinds, batch.parts.shape[1]), layout.opacity[parts] > 0
        placed.append((ends[shown], normals[shown], kinds[shown], parts[shown]))
    return Edges(*map(np.concatenate, zip(*placed, strict=True)))


def class_edges(edges: Edges, camera: Camera) -> Segments:
    """A crease is a silhouette where the surface turns away at it, and else a ridge or a valley as seen."""
    left, right, eye = edges.normals[:, 0], edges.normals[:, 1], toward_eye(camera, edges.ends[:, 0])
    on_left, on_right = dot(left, eye), dot(right, eye)
    turns = (np.minimum(on_left, on_right) < EDGE_ON) & (np.maximum(on_left, on_right) > -EDGE_ON)
    convex = dot(np.cross(left, right), edges.ends[:, 1] - edges.ends[:, 0]) * on_left > 0
    creases = np.where(turns, Kind.SILHOUETTE, np.where(convex, Kind.RIDGE, Kind.VALLEY))
    return Segments(edges.ends, np.where(edges.kinds == Kind.RIDGE, creases, edges.kinds), edges.owners)


def smooth_silhouettes(skin: Skin, camera: Camera) -> Segments:
    """Where the interpolated n·v is zero (Hertzmann and Zorin 2000).

    That curve runs across the facets, a little inside their outline. So each of its points moves out
    along the normal until it is level with its edge's outer end, and is tested further out still.
    """
    lines = isolines(skin.faces, facing(camera, skin) - np.float32(EDGE_ON))
    ends, normals = lines.blend(skin.points), unit(lines.blend(skin.normals))
    eye = toward_eye(camera, ends)
    # The surface is on the left of the curve, as seen, wherever it bulges the way its normals point.
    bulges = dot(np.cross(ends[:, 1] - ends[:, 0], eye[:, 0]), normals[:, 0] + normals[:, 1]) >= 0
    outward = normals * np.where(bulges, 1, -1)[:, None, None]
    above, below = skin.points[lines.above], skin.points[lines.below]
    lift = np.maximum(dot(above - ends, outward), dot(below - ends, outward))
    sag = np.abs(dot(skin.normals[lines.above] - skin.normals[lines.below], above - below)) / 8
    ends = ends + outward * lift[..., None]
    probes = ends + outward * (sag + CLEARANCE / camera.scale)[..., None]
    return Segments(ends, Kind.SMOOTH, skin.owners[lines.faces], probes)
