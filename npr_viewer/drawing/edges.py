"""The lines that a surface has of itself: borders, creases, seams between materials, and silhouettes."""

from dataclasses import dataclass

import numpy as np

from npr_viewer.drawing.classes import Kind, Segments
from npr_viewer.drawing.forms import drawn_creases
from npr_viewer.drawing.placing import kept, parts_of, place_normals, place_points
from npr_viewer.drawing.sight import toward_eye
from npr_viewer.scene.arrays import Array, dot
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.camera import Camera
from npr_viewer.scene.layout import Layout

EDGE_ON = 1e-3  # a face with a smaller n·v is seen edge on


@dataclass(frozen=True, eq=False)
class Edges:
    ends: Array  # (n, 2, 3)
    normals: Array  # (n, 2, 3): of the faces on the left and the right
    kinds: Array  # BORDER, SEAM, or RIDGE for any crease
    owners: Array  # meshes in a batch, and parts on the stage


@kept
def batch_edges(batch: Batch, angle: float) -> Edges:
    surface, marked = batch.surface, drawn_creases(batch, angle)
    creases = len(marked)
    if len(batch.materials) > 1:
        seams = np.flatnonzero(np.not_equal(*batch.face_materials[surface.edge_faces]))
        marked = np.append(marked, np.setdiff1d(seams, marked, assume_unique=True))
    left, right = np.hstack([surface.edges[:, marked], [surface.borders, surface.borders]])
    kinds = np.repeat(
        [Kind.RIDGE, Kind.SEAM, Kind.BORDER], [creases, len(marked) - creases, len(surface.borders)]
    )
    ends, faces = np.stack(surface.ends(left), axis=1), np.stack([left, right], axis=1) // 3
    return Edges(surface.points[ends], surface.planes[faces, :3], kinds, batch.face_owners[faces[:, 0]])


def place_edges(layout: Layout, angle: float) -> Edges:
    placed = []
    for batch in layout.batches:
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
