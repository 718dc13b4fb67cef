"""Feature edges: borders, creases, seams between materials and the tangent edges of fillets."""

import numpy as np

from npr_viewer.geometry.arrays import Array, dot, unit
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.sides import only_backs
from npr_viewer.lines.classes import LineClass, Segments
from npr_viewer.lines.extract.outlined import ink_limits
from npr_viewer.lines.extract.regions import FLAT_WIDTH, drawn_creases, freeform, outward
from npr_viewer.lines.projection import toward_eye
from npr_viewer.lines.world_mesh import handedness, parts_of, place_normals, place_points
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.viewing.camera import Camera

TIGHT = 0.12  # the greatest radius of a fillet that gets lines, on a mesh that is 1 to 2 long
FILLET_FACET = 3  # a flat is at least this many times as wide as the first facet of its fillet
LEAST_BEND = 0.005  # radians: a smaller bend is rounding in the file, and not the start of a fillet
# The line on a non-manifold edge is moved this far along the third face that meets there, in units of
# Mesh.positions. The line then shows only from that face's side, and stays hidden inside a solid.
FOOT = 1e-3
EDGE_ON = 1e-3  # a face with a smaller NoV is seen edge on


@record
class Edges:
    ends: Array  # (n, 2, 3)
    normals: Array  # (n, 2, 3): of the faces on the left and the right
    kinds: Array  # the LineClass: BORDER, SEAM, TANGENT, or RIDGE for any crease
    owners: Array  # the mesh in its batch, and after `place_edges` the part
    outward: Array  # 1 or −1 times the normals points out of a closed solid; 0 where that is not known
    front: Array  # 1 or −1 times the normals points to the fronts, if both faces are exposed; else 0
    ink_limits: Array  # the widest that the hull may be, which is finite on a cut-out
    half_edges: Array | None = None  # (n, 2): on the left and the right; not kept by `place_edges`


@cached
def batch_edges(batch: Batch, angle: float, solids: bool) -> Edges:
    surface, creases = batch.surface, drawn_creases(batch, angle)
    seams = creases[:0]
    if len(batch.materials) > 1:
        differ = np.not_equal(*batch.face_materials[surface.edge_faces])
        if len(surface.twins.faces):
            differ |= np.not_equal(*batch.back_materials[surface.edge_faces])
        differ[creases] = False
        seams = np.flatnonzero(differ)
    sets = creases, seams, _tangents(batch, angle)
    single = np.append(surface.borders, surface.non_manifold)
    left, right = np.hstack([surface.edges[:, np.concatenate(sets)], [single, single]])
    counts = [*map(len, sets), len(surface.borders), len(surface.non_manifold)]
    kinds = np.repeat(
        [LineClass.RIDGE, LineClass.SEAM, LineClass.TANGENT, LineClass.BORDER, LineClass.SEAM], counts
    )
    ends, faces = surface.points[np.stack(surface.ends(left), axis=1)], np.stack([left, right], axis=1) // 3
    third = slice(len(ends) - len(surface.non_manifold), None)
    ends[third] += FOOT * unit(np.cross(surface.planes[faces[third, :1], :3], np.diff(ends[third], axis=1)))
    sides = outward(batch)[faces[:, 0]] if solids else np.zeros(len(faces), np.int8)
    front = batch.is_exposed(faces).min(axis=1).view(np.int8)
    owners, limits = batch.face_owners[faces[:, 0]], ink_limits(batch)[faces[:, 0]]
    return Edges(
        ends, surface.planes[faces, :3], kinds, owners, sides, front, limits, np.stack([left, right], axis=1)
    )


def _tangents(batch: Batch, angle: float) -> Array:
    """The edges at which a wide flat runs into a tight fillet. Without them a rounded box is a blank."""
    surface, creases = batch.surface, batch.creases(angle)
    if creases.flat_widths is None:
        return np.zeros(0, np.intp)
    wide = creases.flat_widths > FLAT_WIDTH
    edges = np.flatnonzero(np.not_equal(*wide.take(surface.edge_faces)) & ~creases.sharp)
    faces = surface.real(surface.edge_faces[:, edges])
    widths = np.maximum(
        creases.flat_widths[faces], 2 * surface.areas[faces] / np.maximum(surface.spans[faces], 1e-9)
    )
    narrow, bend = widths.min(axis=0), np.arccos(surface.cosines[edges].clip(-1, 1))
    fillet = (FILLET_FACET * narrow < widths.max(axis=0)) & (narrow < 2 * bend * TIGHT) & (bend > LEAST_BEND)
    # Carving a mask splits a face into coplanar slivers, which would pass for a flat and its fillet.
    fillet &= ~np.array([each.cuts_out for each in batch.materials])[batch.face_materials[faces]].any(axis=0)
    return edges[fillet & ~freeform(batch, angle)[faces].any(axis=0)]


def place_edges(instances: Instances, angle: float, solids: bool) -> Edges:
    """The feature edges of every instance, in world space. `Edges.outward` is filled only with `solids`."""
    placed, hands = [], handedness(instances)
    scales = np.maximum(np.linalg.norm(instances.matrices[:, 0, :3], axis=1), 1e-30)
    for batch in instances.batches:
        edges = batch_edges(batch, angle, solids)
        owners, parts = edges.owners.repeat(2), parts_of(batch, edges.owners)
        ends = place_points(instances, batch, edges.ends.reshape(-1, 3), owners).reshape(-1, 2, 3)
        normals = place_normals(instances, batch, edges.normals.reshape(-1, 3), owners).reshape(-1, 2, 3)
        tiled = edges.kinds, edges.outward, edges.front, edges.ink_limits
        kinds, sides, front, limits = (np.tile(column, batch.parts.shape[1]) for column in tiled)
        front, limits = front * np.sign(instances.determinants[parts]), limits * scales[parts]
        columns = ends, normals, kinds, parts, sides * hands[parts], front, limits
        shown = instances.opacity[parts] > 0
        placed.append([column.compress(shown, axis=0) for column in columns])
    return Edges(*map(np.concatenate, zip(*placed, strict=True)))


def class_edges(edges: Edges, camera: Camera, hull: float = 0) -> tuple[Segments, Segments]:
    """Class edges for a view. Returns those that may show, and those on the back of a solid.

    A crease is a silhouette where the surface turns away at it, and else a ridge or a valley as seen.
    A stroke cannot thin out, so a cut-out that has room for under half of the `hull` width gets none.
    """
    left, right, eye = edges.normals[:, 0], edges.normals[:, 1], toward_eye(camera, edges.ends[:, 0])
    on_left, on_right = dot(left, eye), dot(right, eye)
    turns = (np.minimum(on_left, on_right) < EDGE_ON) & (np.maximum(on_left, on_right) > -EDGE_ON)
    convex = dot(np.cross(left, right), edges.ends[:, 1] - edges.ends[:, 0]) * on_left > 0
    creases = np.where(turns, LineClass.SILHOUETTE, np.where(convex, LineClass.RIDGE, LineClass.VALLEY))
    muted = edges.kinds == LineClass.SILHOUETTE  # see features.py
    kinds = np.where((edges.kinds == LineClass.RIDGE) | muted, creases, edges.kinds)
    on_backs = only_backs(on_left * edges.front, on_right * edges.front, EDGE_ON)
    classed = Segments(edges.ends, kinds, edges.owners, on_backs=on_backs)
    behind = ~turns & (on_left * edges.outward < 0) & (not camera.is_free)  # which may be within the solid
    has_room = edges.ink_limits * camera.scale_at(edges.ends[:, 0]) >= hull / 2
    return classed.only(~behind & has_room & ~(muted & (kinds == LineClass.RIDGE))), classed.only(behind)
