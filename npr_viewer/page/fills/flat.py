"""Flat tones and cast shadows as filled paths.

Every line at which the colour can change divides the picture into regions, and each region takes the
colour of the surface that is seen in it.
"""

from dataclasses import replace

import numpy as np

from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import Array, bounds, dot, unit
from npr_viewer.geometry.blacks import lifted_color
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.isolines import isolines, lattice
from npr_viewer.geometry.topology import following
from npr_viewer.lines import tracing
from npr_viewer.lines.classes import Segments
from npr_viewer.lines.curves import Curves
from npr_viewer.lines.extract.contours import find_contour_edges
from npr_viewer.lines.extract.edges import class_edges
from npr_viewer.lines.extract.figure import figure_of
from npr_viewer.lines.extract.regions import drawn_creases
from npr_viewer.lines.frustum import mesh_in_view
from npr_viewer.lines.projection import (
    occluders,
    pushed_back,
    shows_back,
    surface_weights,
    to_picture,
    toward_eye,
)
from npr_viewer.lines.visibility import Occluders
from npr_viewer.lines.world_mesh import WorldMesh, place, place_rows
from npr_viewer.page.fills.tones import Tones, lighting_of
from npr_viewer.page.page import Fill, Layer
from npr_viewer.records import record
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.contours import face_NoV, oriented_contours
from npr_viewer.scene.lighting import ground
from npr_viewer.scene.lighting.rounding import R2_STEPS, girths, rounded_normals
from npr_viewer.scene.materials import material_use
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.models import FLAT_TURN

MOST_COLORS = 2048  # each colour is a path and a pass over all regions, so more are left to an image
MOST_STEPS = 120_000  # segments of the borders between tones: more are a noisy scan's speckle
SMALLEST = 8  # in pixels: on a model of a smaller radius, the lines all run together
SAMPLES = 10_000  # places at which the fills are compared with the surfaces
WRONG = 0.01  # the share of those that may differ, as where a surface cuts through itself
DIVIDED_FACES, MOST_DIVISIONS = 6e5, 8  # these bound the subdivision that lets tone borders bend in a face
BESIDE = 0.02  # in pixels: how far outside a shadow's contour edge it is tested for lying in other shadow


def flat_fills(staging: Staging) -> Layer | None:
    """The surfaces as one filled path for each colour, or None if flat tones cannot show the style."""
    tones = [Tones(staging.shaded(n)) for n in range(len(staging.looks.shadings) if staging.looks else 1)]
    if (
        not (all(each.flat for each in tones) and _plain(staging))
        or staging.camera.radius * staging.camera.scale < SMALLEST
    ):
        return None
    from npr_viewer.page.fills.regions import Regions

    camera, figure, instances = staging.camera, figure_of(staging), staging.instances
    if not figure.opaque.any():
        return Layer("fills", ())
    shaded = [(batch, _shaded(batch, figure.angle, staging.smoothing)) for batch in figure.instances.batches]
    contours = [
        find_contour_edges(batch, instances, camera, figure.angle) for batch in figure.instances.batches
    ]
    world_mesh = place(_ColoredMesh, instances, [(batch, found.world_mesh) for batch, found in shaded]).only(
        figure.in_front(figure.far_sides(contours, camera))
    )
    lit = world_mesh.normals  # the normals that take the light
    if rounding := staging.settings.shading.rounding:
        rounder = [
            (
                batch,
                replace(own.world_mesh, normals=_rounded(batch, figure.angle, staging.smoothing, rounding)),
            )
            for batch, own in shaded
        ]
        lit = place(_ColoredMesh, instances, rounder).normals
    lit = mesh_in_view(camera, replace(world_mesh, normals=lit)).normals
    world_mesh = mesh_in_view(camera, world_mesh)
    if len(world_mesh.faces) == 0:
        return Layer("fills", ())
    shadings = _shadings(staging, world_mesh.owners)
    groups = [(world_mesh.only(shadings == number), own) for number, own in enumerate(tones)]
    found = [x for mesh, own in groups if len(mesh.faces) for x in _tone_lines(mesh, lit, own, staging)]
    if sum(len(lines.ends) for lines in found) > MOST_STEPS:
        return None
    solids = occluders(camera, instances, world_mesh)
    found += [class_edges(figure.edges, camera)[0], figure.intersections(camera)]
    found += [each.silhouettes for each in contours]
    found += [_breaks(batch, own, staging) for batch, own in shaded]
    lines = tracing.split(tracing.in_picture(found, staging), solids)[0]
    regions = Regions(lines, camera)

    samples = (np.arange(SAMPLES)[:, None] * R2_STEPS + 0.5) % 1 * camera.size
    if len(lines):  # beyond the lines there is one colour
        low, high = bounds(lines.points[:, :2])
        samples = samples[((samples > low) & (samples < high)).all(axis=1)]
    sample, region = regions.locate(samples)
    region = np.append(np.arange(len(regions.spots)), region)
    colors = _colors_at(np.vstack([regions.spots, samples[sample]]), world_mesh, lit, solids, tones, staging)
    chosen = _most_common(region, colors)
    if np.count_nonzero(chosen[region] != colors) > WRONG * np.count_nonzero(colors >= 0):
        return None
    palette = np.array(sorted(set(chosen.tolist()) - {-1}), np.intp)
    if len(palette) > MOST_COLORS:
        return None
    channels = palette[:, None] >> (16, 8, 0) & 255
    order = np.argsort(channels.sum(axis=1), kind="stable")  # the darkest first, so that bands nest
    labels = np.where(chosen < 0, -1, np.append(np.argsort(order), -1)[np.searchsorted(palette, chosen)])
    coats = zip(regions.coats(labels), (channels[order] / 255).tolist(), strict=True)
    return Layer("fills", tuple(Fill(rings, (r, g, b, 1.0)) for rings, (r, g, b) in coats if len(rings)))


def cast_shadow(staging: Staging) -> Layer | None:
    """The shadow of the solid parts on the ground, if the settings ask for a cast one."""
    if ground.shadow_kind(staging) != "cast":
        return None
    from npr_viewer.page.fills.regions import Regions

    camera, figure, light = staging.camera, figure_of(staging), ground.cast_direction(staging)
    if not figure.opaque.any():
        return None
    instances, drop = figure.instances, ground.flattening(staging, light)[:3]

    def on_ground(points: Array) -> Array:
        return to_picture(camera, points @ drop[:, :3].T + drop[:, 3]) * (1, 1, 0)

    sets = []
    for batch in instances.batches:
        ends, parts = oriented_contours(batch, instances, np.append(light, 0))
        solid = instances.opacity[parts] == 1
        sets.append(on_ground(place_rows(instances, ends[:, solid], parts[solid]).swapaxes(0, 1)))
    edges = Curves.of_segments(np.concatenate(sets), 0).inside(np.zeros(2), np.array(camera.size))
    points, faces = on_ground(figure.world_mesh.points), figure.world_mesh.only(figure.opaque).faces
    shadows = Occluders(np.ascontiguousarray(points.T), faces, 1)
    outside = Curves.of_segments(edges.beside(BESIDE) + np.array([0, 0, shadows.far]), 0)
    regions = Regions(edges.cut(spans.without(edges.tips.astype(float), shadows.hidden(outside))), camera)
    coats = regions.coats(np.minimum(shadows.nearest(regions.spots)[0], 0))
    return Layer("shadow", tuple(Fill(rings, staging.settings.shadow.color) for rings in coats))


def _plain(staging: Staging) -> bool:
    """Whether every surface is opaque and has one colour."""
    shading, instances = staging.settings.shading, staging.instances
    if shading.opacity < 1 or min(color[3] for color in staging.palette) < 1 or (instances.opacity % 1).any():
        return False
    batches = [batch for batch in instances.batches if instances.opacity[batch.parts].any()]
    materials = [material for batch in batches for material in batch.materials]
    colors = [mesh.colors for batch in batches for mesh in batch.meshes if mesh.colors is not None]
    painted = any(m.texture for m in materials) or any((own != own[0]).any() for own in colors)
    use = material_use(staging.settings)
    return all(m.alpha == "opaque" and not (m.shading or use.seen(m).has_maps) for m in materials) and (
        not painted or staging.recolors or shading.model == "none"
    )


@record
class _ColoredMesh(WorldMesh):
    colors: Array  # (F,): the surface's colour as 0xRRGGBB, or −1 where the file gives none
    back_colors: Array  # the same from behind
    lighting: Array  # (F,): a row of LIGHTING


@record
class _Shaded:
    world_mesh: _ColoredMesh  # with the normals that the shader would use
    breaks: Array  # (2, n, 3): the edges across which those normals jump
    break_faces: Array  # (2, n)


@cached
def _shaded(batch: Batch, angle: float, smoothing: float) -> _Shaded:
    vertices, surface = batch.vertices(angle, smoothing), batch.surface
    colors = np.array([m.color if m.unlit and m.color else lifted_color(m.color) for m in batch.materials])
    numbers = np.stack([batch.face_materials, batch.back_materials])
    if vertices.colors is None:
        packed = np.where([m.color is None for m in batch.materials], -1, _packed(colors))[numbers]
    else:
        packed = _packed(colors[numbers] * vertices.colors[vertices.faces[:, 0], :3] / 255)
    geometry = vertices.positions, vertices.normals, vertices.faces, batch.face_owners, batch.is_exposed()
    fronts, backs = packed.astype(np.int32)
    world_mesh = _ColoredMesh(*geometry, fronts, backs, lighting_of(batch.materials)[batch.face_materials])
    corners, jumps = vertices.faces.ravel(), np.zeros(surface.edges.shape[1], bool)
    for own, other in (surface.edges, surface.edges[::-1]):
        here, there = corners.take(own), corners.take(following(other))
        apart = np.flatnonzero(here != there)
        jumps[apart] |= dot(vertices.normals[here[apart]], vertices.normals[there[apart]]) < 1 - 1e-6
    jumps[drawn_creases(batch, angle)] = False
    half_edges = surface.edges[0, jumps]
    return _Shaded(
        world_mesh, surface.points[np.stack(surface.ends(half_edges))], surface.edge_faces[:, jumps]
    )


@cached
def _rounded(batch: Batch, angle: float, smoothing: float, rounding: float) -> Array:
    return rounded_normals(batch.vertices(angle, smoothing), rounding * girths(batch, angle))


def _breaks(batch: Batch, shaded: _Shaded, staging: Staging) -> Segments:
    instances, parts = staging.instances, batch.parts[batch.face_owners[shaded.break_faces[0]]]
    edge, instance = np.nonzero(instances.opacity[parts] > 0)
    faces, parts, on_backs = shaded.break_faces[:, edge], parts[edge, instance], None
    if batch.exposed is not None:
        NoV = face_NoV(batch, instances, staging.camera.eye)[faces, instance] * instances.determinants[parts]
        on_backs = (batch.exposed[faces] & (NoV < 0)).min(axis=0)
    return Segments(place_rows(instances, shaded.breaks[:, edge], parts).swapaxes(0, 1), 0, on_backs=on_backs)


def _sides(corners: Array, normals: Array, camera: Camera) -> Array:
    """1 for faces, (n, 3, 3), whose normals point to the side that is seen, and −1 for the others."""
    plane = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    agree = dot(plane, toward_eye(camera, corners[:, 0])) * dot(
        plane, normals[:, 0] + normals[:, 1] + normals[:, 2]
    )
    return np.where(agree < 0, np.float32(-1), np.float32(1))


def _tone_lines(world_mesh: WorldMesh, lit: Array, tones: Tones, staging: Staging) -> list[Segments]:
    """The lines at which one of `Tones.tests` changes sign. Coarse faces are subdivided first."""
    camera, found = staging.camera, []
    eye = toward_eye(camera, world_mesh.points)
    a, b, c = world_mesh.normals.take(world_mesh.faces.T, axis=0)
    bend = 1 - np.minimum(np.minimum(dot(a, b), dot(b, c)), dot(c, a))
    if camera.fov:  # the view vector turns across a face too
        a, b, c = eye.take(world_mesh.faces.T, axis=0)
        bend += 1 - np.minimum(np.minimum(dot(a, b), dot(b, c)), dot(c, a))
    weights, small = lattice(
        int(np.clip((DIVIDED_FACES / len(world_mesh.faces)) ** 0.5 / 2, 1, MOST_DIVISIONS))
    )
    for side in (1, -1):
        tests = tones.tests(side * lit, eye, side * world_mesh.normals)
        for index in np.ndindex(tests.shape[:2]):
            values = tests[index].take(world_mesh.faces.T)
            rows = np.flatnonzero((values.min(axis=0) <= bend) & (values.max(axis=0) > -bend))
            faces = world_mesh.faces[rows]
            seen = _sides(world_mesh.points[faces], world_mesh.normals[faces], camera) == side
            rows, faces = rows[seen], faces[seen]
            if len(faces):
                points, normals, plain = (
                    (weights @ x[faces]).reshape(-1, 3) for x in (world_mesh.points, lit, world_mesh.normals)
                )
                values = tones.tests(side * unit(normals), toward_eye(camera, points), side * unit(plain))[
                    index
                ]
                divided = (small + len(weights) * np.arange(len(faces))[:, None, None]).reshape(-1, 3)
                lines = isolines(divided, values)
                on_backs = pushed_back(camera, staging.instances, world_mesh, rows)[lines.faces // len(small)]
                found.append(Segments(lines.blend(points), 0, on_backs=on_backs))
    return found


def _colors_at(
    spots: Array,
    world_mesh: _ColoredMesh,
    lit: Array,
    solids: Occluders,
    tones: list[Tones],
    staging: Staging,
) -> Array:
    """0xRRGGBB at (n, 2) pixels, or −1 for the background."""
    camera, seen = staging.camera, solids.nearest(spots)[0]
    face = seen[seen >= 0]
    corners, normals = world_mesh.points[world_mesh.faces[face]], world_mesh.normals[world_mesh.faces[face]]
    weights = surface_weights(camera, solids.weights(face, spots[seen >= 0]), corners)
    n, plain, point = ((weights[:, None] @ x)[:, 0] for x in (lit[world_mesh.faces[face]], normals, corners))
    side, v = _sides(corners, normals, camera)[:, None], toward_eye(camera, point)
    n, plain = unit(n) * side, unit(plain) * side
    backs = shows_back(camera, staging.instances, world_mesh, face)
    own = np.where(backs, world_mesh.back_colors[face], world_mesh.colors[face])[:, None]
    palette = np.array(staging.palette)[world_mesh.owners[face] % len(staging.palette), :3]
    base = palette if staging.recolors else np.where(own < 0, palette, (own >> (16, 8, 0) & 255) / 255)
    lighting = world_mesh.lighting[face]
    turn, size = (np.linalg.norm(x - np.roll(x, 1, axis=1), axis=2).sum(axis=1) for x in (normals, corners))
    curved = turn * camera.radius >= FLAT_TURN * size
    if staging.looks:
        ruled = staging.looks.colors[world_mesh.owners[face]]
        painted = np.isfinite(ruled[:, 0])
        lighting["unlit"][painted], lighting["emission"][painted] = False, 0
        base = np.where(np.isnan(ruled), base, ruled)
    shadings, spot = _shadings(staging, world_mesh.owners[face]), np.flatnonzero(seen >= 0)
    for number in np.unique(shadings):
        rows = shadings == number
        seen[spot[rows]] = _packed(
            tones[number].colors(
                tones[number].tests(n[rows], v[rows], plain[rows]) > 0,
                base[rows],
                lighting[rows],
                curved[rows],
            )
        )
    return seen


def _shadings(staging: Staging, parts: Array) -> Array:
    return staging.looks.shading_of[parts] if staging.looks else np.zeros(len(parts), np.int8)


def _packed(colors: Array) -> Array:
    return np.rint(colors * 255).astype(np.intp) @ (1 << 16, 1 << 8, 1)


def _most_common(groups: Array, colors: Array) -> Array:
    """The colour that occurs most often in each of the groups 0, 1 and so on."""
    keys, votes = np.unique(groups << 32 | colors + 1, return_counts=True)
    keys = keys[np.lexsort((votes, keys >> 32))]
    return (keys[np.append(np.diff(keys >> 32) > 0, True)] & 0xFFFFFFFF) - 1
