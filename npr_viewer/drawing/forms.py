"""Whether a mesh was sculpted or machined, and a sculpted one's form without its fine grain."""

import numpy as np

from npr_viewer.drawing.placing import Skin, kept
from npr_viewer.scene.arrays import (
    MIXER,
    Array,
    components,
    dot,
    first_equal,
    gather,
    pair_keys,
    renumber,
    unit,
)
from npr_viewer.scene.batch import Batch
from npr_viewer.scene.creases import COPLANAR

FLAT_WIDTH, FLAT_SHARE = 0.04, 0.2  # a machined mesh has this share of its area in flats this wide...
SLENDER, SLENDER_SHARE = 24, 0.4  # ...or this share in triangles a dozen times as long as they are wide...
CREASE_LENGTH = 3.0  # ...or creases this many times as long as the root of its area
FOLD = np.radians(8)  # the least bend between two flats that is drawn
SCRATCH = 0.25  # on a sculpted mesh, creases with loose ends that reach less far than this are noise
GRAIN = 1 / 150  # of the root of a mesh's area: detail finer than this is averaged away
BLURS = 4  # how many times normals are averaged with their neighbours, on a mesh as fine as the grain


def _by_mesh(batch: Batch, faces: Array | slice, values: Array) -> Array:
    return np.bincount(batch.face_owners[faces], values, len(batch.meshes))


@kept
def _creases(batch: Batch, angle: float) -> tuple[Array, Array]:
    surface, creases = batch.surface, batch.creases(angle)
    area = _by_mesh(batch, slice(None), surface.areas)
    rounded = np.ones(len(area), bool)
    if creases.flat_widths is not None:
        rounded = (
            _by_mesh(batch, slice(None), surface.areas * (creases.flat_widths > FLAT_WIDTH))
            < FLAT_SHARE * area
        )

    slender = surface.spans**2 > SLENDER * surface.areas
    rounded &= _by_mesh(batch, slice(None), surface.areas * slender) < SLENDER_SHARE * area

    edges = np.flatnonzero(creases.sharp)
    left = surface.edges[0, edges]
    sculpted = rounded & (_by_mesh(batch, left // 3, surface.lengths(left)) < CREASE_LENGTH * np.sqrt(area))
    noise = _scratches(surface.points, *surface.ends(left)) & sculpted[batch.face_owners[left // 3]]
    return np.append(edges[~noise], folds(batch, angle)[0]), sculpted


def drawn_creases(batch: Batch, angle: float) -> Array:
    """Indices into `Surface.edges`: folds, and the sharp edges that are not a scan's noise."""
    return _creases(batch, angle)[0]


def sculpted(batch: Batch, angle: float) -> Array:
    """For each mesh, whether it has few flats and few creases, as a scan or a character has."""
    return _creases(batch, angle)[1]


@kept
def folds(batch: Batch, angle: float) -> tuple[Array, Array]:
    """The blunt edges between wide flats that are not facets of a curve, and a mask of those flats' faces.

    A facet bends about as much on its other side. These flats do nearly all their blunt bending here.
    """
    surface, creases, count = batch.surface, batch.creases(angle), len(batch.surface.faces)
    if creases.flat_widths is None or angle >= 90:
        return np.zeros(0, np.intp), np.zeros(count, bool)
    wide = (creases.flat_widths > FLAT_WIDTH).take(surface.edge_faces)
    level = surface.cosines > COPLANAR
    region = components(count, *surface.edge_faces[:, level & wide[0]])
    edges = np.flatnonzero(~level & ~creases.sharp & wide.any(axis=0))
    sides, bend = (
        np.sort(region[surface.edge_faces[:, edges]], axis=0),
        np.arccos(surface.cosines[edges].clip(-1, 1)),
    )
    bending, pair = bend * surface.lengths(surface.edges[0, edges]), first_equal(pair_keys(*sides))
    total = np.bincount(sides.ravel(), np.tile(bending, 2), count)[sides].max(axis=0, initial=0)
    alone = (np.bincount(pair, bending)[pair] > 0.7 * total) & (bend > FOLD) & wide[:, edges].all(axis=0)
    return edges[alone], (np.bincount(sides[:, alone].ravel(), minlength=count) > 0)[region]


def _scratches(points: Array, start: Array, end: Array) -> Array:
    used, nodes = np.unique(np.stack([start, end]), return_inverse=True)
    group = components(len(used), *nodes.astype(np.int32))
    loose = np.bincount(group, np.bincount(nodes.ravel()) == 1, len(used)) > 0
    away = points[used] - points[used[group]]
    far = np.bincount(group, dot(away, away) > SCRATCH**2, len(used)) > 0
    return ((loose | (np.bincount(group, minlength=len(used)) < 8)) & ~far)[group[nodes[0]]]


@kept
def form(batch: Batch, angle: float) -> Skin:
    """The sculpted meshes, with points closer than the grain merged and with blurred normals.

    Faces are tagged with whether their points were merged, and so have left the true surface.
    """
    surface, wedges = batch.surface, batch.wedges(angle)
    chosen = sculpted(batch, angle)
    rows = slice(None) if chosen.all() else chosen[batch.face_owners]
    faces, owners = wedges.faces[rows], batch.face_owners[rows]
    points, normals = gather(surface.points, wedges.points), wedges.normals
    meshes = np.zeros(len(points), np.int32)
    if len(chosen) > 1:
        meshes[wedges.faces] = batch.face_owners[:, None]
    grain = GRAIN * np.sqrt(np.maximum(_by_mesh(batch, slice(None), surface.areas), 1e-6))

    # N faces have edges about √(2.3·area/N) long. A mesh that is as coarse as the grain keeps its points.
    fineness = GRAIN * np.sqrt(np.bincount(batch.face_owners, minlength=len(chosen)) / 2.3)
    merged = fineness > 1.4
    cell = np.where(merged, grain, 1e-5).astype(np.float32)[meshes]
    x, y, z = np.floor(points.T / cell).astype(np.int64).view(np.uint64)
    leaders, group = renumber(first_equal(((x * MIXER + y) * MIXER + z) * MIXER + meshes.astype(np.uint64)))
    points = (_sums(group, points) / np.bincount(group)[:, None]).astype(np.float32)
    normals, faces = unit(_sums(group, normals)), gather(group, faces)
    a, b, c = faces.T
    whole = np.flatnonzero((a != b) & (b != c) & (c != a))
    faces, owners = faces[whole], owners[whole]

    blurs = (BLURS * np.minimum(fineness, 1) ** 2)[meshes[leaders], None]
    for turn in range(int(np.ceil(blurs.max(initial=0)))):
        around = unit(
            np.column_stack(
                [spread(faces, column.take(faces) @ np.ones(3), len(points)) for column in normals.T]
            )
        )
        normals = unit(normals + np.clip(blurs - turn, 0, 1) * (around - normals))
    return Skin(points, normals.astype(np.float32), faces, owners, merged[owners])


def spread(faces: Array, values: Array, count: int) -> Array:
    """At each of `count` points, the sum of the values of the faces around it."""
    return np.bincount(faces.ravel(), values.repeat(3), count)


def slopes(skin: Skin, faces: Array | slice = slice(None)) -> tuple[Array, Array]:
    """Each face's area, and the (n, 3, 3) gradients of values that are 1 at one corner and 0 at the rest."""
    corners = skin.points.take(skin.faces[faces], axis=0)
    sides = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
    normals = np.cross(sides[:, 0], sides[:, 1])
    squares = dot(normals, normals)
    return np.sqrt(squares) / 2, np.cross(normals[:, None], sides) / np.maximum(squares, 1e-30)[:, None, None]


def _sums(group: Array, vectors: Array) -> Array:
    return np.column_stack([np.bincount(group, column) for column in vectors.T])
