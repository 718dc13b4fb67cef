"""The meshes that shaders/lines/isolines.frag finds suggestive contours and shade lines on."""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, compacted, dot, first_equal, pair_keys
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.topology import following
from npr_viewer.lines.extract.proxy import proxy, proxy_surface
from npr_viewer.lines.extract.regions import folds, freeform
from npr_viewer.lines.extract.shade import BETWEEN, LEVELS
from npr_viewer.lines.extract.sliding import sliding_field, unclaimed
from npr_viewer.lines.world_mesh import WorldMesh, batch_mesh
from npr_viewer.scene.batch import Batch

CURVED = 1e-4  # a face whose normals differ by less is flat, and has no shade line
LEAST_LIFT = 1e-9  # never 0, as the shader tells a proxy from a machined mesh by its lift


class IsolineMesh(NamedTuple):
    # float32 (V, texels, 4): the position and the lift toward the eye; the normal and the mesh's number;
    # and for suggestive contours, the curvature and its derivative, with the gain and the grain.
    vertices: Array
    half_edges: Array  # int32 (3F, 4): the start, the opposite corner, the twins of the next and the previous
    # int32 (n, 3): a face; which of the lines that may cross it is meant; and 1 or −1 if only its front or
    # its back has lines.
    slots: Array
    levels: Array  # (n, 2): for shade lines, their NoL in rising order, and the step to their neighbours
    source: Array  # (V,): for each vertex, a point of `batch.surface` at or near it


@cached
def suggestive_meshes(batch: Batch, angle: float) -> list[IsolineMesh]:
    """The smoothed proxy of the batch's freeform regions, if it has any."""
    if not freeform(batch, angle).any():
        return []
    mesh, field = proxy(batch, angle), sliding_field(batch, angle)
    vertices, gains = _vertices(mesh, _lifts(batch, angle), 7), field.gains * unclaimed(batch, angle)
    vertices[:, 2:, :3] = np.hstack([field.shapes, field.changes[:, :9]]).reshape(-1, 5, 3)
    vertices[:, 2:5, 3] = np.column_stack([field.changes[:, 9], gains, field.grains])
    faces = np.flatnonzero(gains.take(mesh.faces.T).any(axis=0))
    slots = np.column_stack([faces, 0 * faces, mesh.fronts[faces]])
    found = IsolineMesh(vertices, _half_edges(mesh.faces), slots, np.zeros((0, 2)), mesh.source)
    return [found] if len(slots) else []


@cached
def shade_meshes(batch: Batch, angle: float) -> list[IsolineMesh]:
    """The machined regions, and the proxy of the freeform ones, as `shade_lines` takes them."""
    free, found = freeform(batch, angle), []
    if not free.all():
        found.append(
            _shaded(batch_mesh(batch, angle).only(~free & ~folds(batch, angle)[1]), 0, LEVELS + BETWEEN)
        )
    if free.any():
        found.append(_shaded(proxy(batch, angle), _lifts(batch, angle), LEVELS[1:]))
    return [mesh for mesh in found if len(mesh.slots)]


def _shaded(mesh: WorldMesh, lifts: Array | float, levels: tuple[tuple[float, float], ...]) -> IsolineMesh:
    """A face gets one slot for each shade line that could cross it, under any direction of light."""
    normals, rising = mesh.normals.take(mesh.faces.T, axis=0), np.array(sorted(levels))
    turns = normals - np.roll(normals, 1, axis=0)
    spans = np.sqrt(dot(turns, turns).max(axis=0, initial=0))
    mesh, spans = mesh.only(spans > CURVED), spans[spans > CURVED]
    values = rising[:, 0]
    least_spans = [(values[more:] - values[: len(values) - more]).min() for more in range(len(values))]
    counts = np.searchsorted(least_spans, spans, "right")
    faces = np.arange(len(counts)).repeat(counts)
    slots = np.column_stack(
        [faces, np.arange(len(faces)) - (np.cumsum(counts) - counts)[faces], mesh.exposed[faces]]
    )
    used, corners = compacted(len(mesh.points), mesh.faces)
    return IsolineMesh(
        _vertices(mesh, lifts, 2)[used], _half_edges(corners), slots, rising, mesh.source[used]
    )


def _lifts(batch: Batch, angle: float) -> Array:
    """For each vertex of the proxy, how far it may lie under the true surface."""
    return np.maximum(proxy_surface(batch, angle)[0].samples.lifts, LEAST_LIFT)


def _vertices(mesh: WorldMesh, lifts: Array | float, texels: int) -> Array:
    vertices, owners = (
        np.zeros((len(mesh.points), texels, 4), np.float32),
        np.zeros(len(mesh.points), np.intp),
    )
    owners[mesh.faces] = mesh.owners[:, None]
    vertices[:, 0, :3], vertices[:, 1, :3], vertices[:, 1, 3] = mesh.points, mesh.normals, owners
    vertices[:, 0, 3] = lifts
    return vertices


def _half_edges(faces: Array) -> Array:
    numbers = np.arange(faces.size)
    after = following(numbers)
    start, end = faces.ravel(), faces.ravel().take(after)
    twins = first_equal(np.concatenate([pair_keys(start, end), pair_keys(end, start)]))[faces.size :]
    twins[twins >= faces.size] = -1
    before = after.take(after)
    return np.column_stack([start, start.take(before), twins.take(after), twins.take(before)]).astype(
        np.int32
    )
