"""A view's lines of form, as segments in world space whose strengths are the pen's pressure."""

from collections.abc import Iterator
from itertools import chain, starmap

import numpy as np

from npr_viewer.geometry.arrays import Array, dot, unit
from npr_viewer.geometry.isolines import Isolines
from npr_viewer.lines import pressure
from npr_viewer.lines.classes import LineClass, Segments
from npr_viewer.lines.extract import sliding
from npr_viewer.lines.extract.crests import Crests, crests, crests_ahead
from npr_viewer.lines.extract.extrema import Chained, chained
from npr_viewer.lines.extract.figure import Figure, figure_of
from npr_viewer.lines.extract.proxy import proxy, proxy_surface
from npr_viewer.lines.extract.regions import freeform, outward_sides
from npr_viewer.lines.pens import Pens
from npr_viewer.lines.projection import to_picture, toward_eye
from npr_viewer.lines.world_mesh import parts_of, place_normals, place_points, place_rows
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.contours import local_eyes
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.staging import Staging

MOST_STEPS = 48  # a shader follows a line through so many faces each way, and judges it by that stretch
SMALLEST_PART = 3  # in stroke units: a part with a smaller radius has no room for a sliding line
FAINTEST = 0.08  # less pressure than this leaves no mark


def start_crests(staging: Staging) -> None:
    """If this view draws any."""
    lines = staging.settings.lines
    weight = lines.ridge.weight + lines.valley.weight + lines.suggestive.weight
    if (
        staging.settings.outline.mode not in ("lines", "edges")
        or not lines.detail * weight * staging.line_width
    ):
        return
    figure = figure_of(staging)
    crests_ahead(figure.instances.batches, figure.angle)


def form_segments(
    figure: Figure, staging: Staging, pens: Pens, far_sides: dict[Batch, Array]
) -> Iterator[Segments]:
    """What does not depend on the crests is done at once, and the rest as the result is read."""
    sets: list[Iterator[Segments]] = []
    for batch in figure.instances.batches if staging.settings.lines.detail else ():
        if not freeform(batch, figure.angle).any():
            continue
        if LineClass.SUGGESTIVE in pens:
            sets.append(_sliding_segments(batch, figure, staging, far_sides.get(batch)))
        if LineClass.RIDGE in pens or LineClass.VALLEY in pens:
            sets.append(_crest_segments(batch, figure, staging, far_sides.get(batch)))
    return chain(*sets)


def _fronts(batch: Batch, rows: Array, far_side: Array | None) -> Array:
    """(instances, rows): `outward_sides`, which an open piece has too where no hole shows its far side."""
    fronts = np.broadcast_to(outward_sides(batch, rows), (batch.parts.shape[1], len(rows)))
    return fronts if far_side is None else np.where(far_side[rows].T, batch.solids.outward[rows], fronts)


def _crest_segments(
    batch: Batch, figure: Figure, staging: Staging, far_side: Array | None
) -> Iterator[Segments]:
    found, instances, camera = crests(batch, figure.angle), figure.instances, staging.camera
    owners, detail = batch.face_owners[found.rows], staging.settings.lines.detail
    parts = parts_of(batch, owners)
    ends, normals = (
        place(instances, batch, values.reshape(-1, 3), owners.repeat(2)).reshape(-1, 2, 3)
        for place, values in ((place_points, found.ends), (place_normals, found.normals))
    )
    fronts = _fronts(batch, found.rows, far_side).ravel()
    found = Crests(*(np.concatenate([column] * batch.parts.shape[1]) for column in found))
    n_dot_v = dot(normals, toward_eye(camera, ends)) * np.sign(instances.determinants[parts, None])
    scale = _sizes(instances, parts) * camera.scale_at(ends[:, 1]) / _unit(staging)
    lengths = found.lengths * scale
    presence = pressure.presence(lengths, (found.means * detail - pressure.MEAN_STRENGTH) * lengths)
    presence *= n_dot_v[:, 0] * fronts >= 0
    pressures = pressure.pressure(found.strengths * detail, found.room * scale[:, None])
    pressures *= presence[:, None] * pressure.clear_of_silhouette(n_dot_v)
    classes = np.where((n_dot_v[:, 0] > 0) == found.convex, LineClass.SOFT_RIDGE, LineClass.SOFT_VALLEY)
    yield _lifted(Segments(ends, classes, parts, None, pressures), n_dot_v, found.lifts, instances, staging)


def _sliding_segments(
    batch: Batch, figure: Figure, staging: Staging, far_side: Array | None
) -> Iterator[Segments]:
    """They are found in the meshes' own coordinates, on a copy of the proxy for each instance."""
    mesh, instances, camera = proxy(batch, figure.angle), figure.instances, staging.camera
    radii = _sizes(instances, batch.parts) * camera.scale_at(instances.matrices[batch.parts, :3, 3])
    large = (radii > SMALLEST_PART * _unit(staging)).any(axis=0) | camera.is_inside
    if not (count := int(large.sum())):
        return iter(())
    eyes = local_eyes(batch, instances, camera.eye)
    eyes *= np.sign(instances.determinants[batch.parts])[..., None]
    eyes = eyes.swapaxes(0, 1)[large][:, batch.point_owners[mesh.source] if len(eyes) > 1 else [0]]
    field = sliding.sliding_field(batch, figure.angle)
    views = unit(eyes[..., :3] - eyes[..., 3:] * field.points).reshape(-1, 3)
    field = field._replace(gains=field.gains * np.float32(staging.settings.lines.detail))
    field = sliding.Field(*(np.concatenate([column] * count) for column in field))
    faces = (mesh.faces + len(mesh.points) * np.arange(count)[:, None, None]).reshape(-1, 3)
    parts = batch.parts.T[large][:, mesh.owners].ravel()
    fronts = _fronts(batch, proxy_surface(batch, figure.angle)[0].samples.rows, far_side)[large].ravel()
    n_dot_v = dot(field.normals, views)

    def finished(lines: Isolines, strengths: Array, limits: Array) -> Segments:
        shares = np.tile(sliding.unclaimed(batch, figure.angle), count)
        corners = faces.take(lines.faces, axis=0).T
        strengths, limits = (
            lines.blend(strengths * shares),
            limits * (field.gains * shares)[corners].mean(axis=0),
        )
        kept = np.minimum(np.maximum(*strengths.T), limits) > 1
        kept &= lines.blend(n_dot_v)[:, 0] * fronts[lines.faces] >= 0
        ordered = chained(lines.only(kept))
        lines, own = ordered.lines, parts[ordered.lines.faces]
        ends = place_rows(instances, lines.blend(field.points).swapaxes(0, 1), own).swapaxes(0, 1)
        strengths, limits = strengths[kept].ravel()[ordered.ends], limits[kept][ordered.ends // 2]
        ends, pressures = _pressed(ordered, ends, strengths, limits, staging)
        segments = Segments(ends, LineClass.SUGGESTIVE, own, None, pressures)
        lifts = mesh.lifts[lines.faces % len(mesh.faces), None]
        return _lifted(segments, lines.blend(n_dot_v), lifts, instances, staging)

    finders = sliding.apparent_ridges, sliding.suggestive_contours
    return starmap(finished, [find(field, faces, views) for find in finders])


def _pressed(
    ordered: Chained, ends: Array, strengths: Array, limits: Array, staging: Staging
) -> tuple[Array, Array]:
    """The segments of sliding lines, cut where their strength falls to 1, and the pressure at their ends."""
    fading = ends[:, 0] + (1 - strengths[:, :1]) / (np.diff(strengths) + 1e-20) * (ends[:, 1] - ends[:, 0])
    ends = np.where(strengths[..., None] > 1, ends, fading[:, None])
    sizes = np.hypot(*np.diff(to_picture(staging.camera, ends), axis=1)[:, 0, :2].T) / _unit(staging)
    firsts = strengths[:, 0] <= 1
    firsts[ordered.firsts] = True
    unbroken = np.add.reduceat(firsts, ordered.firsts, dtype=int) == 1
    loops = (ordered.loops & unbroken).repeat(np.diff(ordered.firsts, append=len(firsts)))
    strengths = np.maximum(strengths, 1)
    worths = np.minimum(strengths, limits).mean(axis=1) - pressure.MEAN_STRENGTH
    presence, room = _judged(sizes, worths * sizes, firsts, loops)
    return ends, presence[:, None] * pressure.pressure(strengths, room)


def _judged(sizes: Array, worths: Array, firsts: Array, loops: Array) -> tuple[Array, Array]:
    """For segments in order along their lines, their `presence`, and the room at their two ends."""
    index, starts = np.arange(len(sizes)), np.append(np.flatnonzero(firsts), len(sizes))
    line = np.cumsum(firsts) - 1
    low, high = (
        np.maximum(starts[line], index - MOST_STEPS),
        np.minimum(starts[line + 1], index + MOST_STEPS + 1),
    )
    along, worth = (np.append(0, np.cumsum(values)) for values in (sizes, worths))
    at = np.column_stack([along[:-1], along[1:]])
    room = np.minimum(at - along[starts[line], None], along[starts[line + 1], None] - at)
    room = np.where(loops[:, None], np.inf, np.maximum(room, sizes[:, None] / 2))
    return pressure.presence(*((x[high] - x[low]) / pressure.SOFTNESS for x in (along, worth))), room


def _lifted(
    segments: Segments, n_dot_v: Array, lifts: Array, instances: Instances, staging: Staging
) -> Segments:
    """Those that leave a mark, to be tested nearer the eye: they may lie `lifts` under the true surface."""
    assert segments.parts is not None and segments.strengths is not None
    camera, ends = staging.camera, segments.ends
    clearance = pressure.CLEARANCE * staging.line_width / camera.scale_at(ends)
    reach = (lifts * _sizes(instances, segments.parts)[:, None] + clearance) / np.maximum(
        np.abs(n_dot_v), pressure.GRAZING
    )
    segments = Segments(
        ends,
        segments.classes,
        segments.parts,
        ends + toward_eye(camera, ends) * reach[..., None],
        segments.strengths,
    )
    assert segments.strengths is not None
    return segments.only(
        (segments.strengths.max(axis=1, initial=0) > FAINTEST) & (instances.opacity[segments.parts] > 0)
    )


def _sizes(instances: Instances, parts: Array) -> Array:
    return np.linalg.norm(instances.matrices[:, 0, :3], axis=1)[parts]


def _unit(staging: Staging) -> float:
    return pressure.stroke_unit(staging.line_width, staging.camera.size)
