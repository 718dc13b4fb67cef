"""Which regions of a surface are freeform, and which of its sharp edges are drawn as creases.

A *region* is a connected set of faces between creases and panels. It is *freeform*, as on a scan or a
character, if it has few flats, few long, thin triangles and a short rim. Otherwise it is *machined*.
Lines describe a machined region by its edges, and a freeform one by its curvature.

Lengths are in units of `Mesh.positions`, in which a mesh is between 1 and 2 long.
"""

from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, components, dot, first_equal, gather, is_among, pair_keys
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.creases import COPLANAR, PANEL
from npr_viewer.scene.batch import Batch

# Any one of these makes a region machined.
FLAT_WIDTH, FLAT_SHARE = 0.04, 0.2  # This share of its area is in flats at least this wide.
SLENDER, SLENDER_SHARE = 24, 0.4  # This share is in triangles whose longest side² is this times their area.
RIM, DENSE_RIM = 3, 8  # Its rim is this many times the square root of its area; a disc's is 3.5 times.
FITTING = 0.15  # It has less than this share of a mesh that has such flats, and is not dense.
FEWEST_FACES = 200  # It has too few faces to measure curvature on.

DENSE = 10_000  # a region of this many faces is sampled so finely that its curvature shows its sharp edges
# A region with less than this share of its mesh's area is a bump or a chip, and goes with the one around it.
# Unless the mesh is a scan, it must also have this few faces, so that lettering and rivets keep their edges.
CRUMB, CRUMB_FACES = 1e-3, 16
SPECK = 5e-5  # a region with less than this share is a crumb on any mesh, as it is a few pixels wide
COARSER = 30  # a face with this many times the mean area is not a sample of a scan, but its base or its cut
SCRATCH = 0.25  # in a freeform region, creases with loose ends that reach less far than this are noise
SMALL_LOOP = 8  # so is a closed crease of fewer vertices than this, which rings a single bump

FOLD = np.radians(8)  # the least bend between two flats that is drawn
FOLD_SHARE = 0.7  # of a flat's blunt bending that is at a fold; a facet of a curve has half on each side


class Regions(NamedTuple):
    freeform: Array  # bool (F,)
    creases: Array  # indices into `HalfEdgeMesh.edges`


def freeform(batch: Batch, angle: float) -> Array:
    """For each face, whether its region is freeform."""
    return regions(batch, angle).freeform


def drawn_creases(batch: Batch, angle: float) -> Array:
    """Indices into `HalfEdgeMesh.edges`: folds, and the sharp edges that are not left to curvature."""
    return regions(batch, angle).creases


@cached
def regions(batch: Batch, angle: float) -> Regions:
    surface, creases = batch.surface, batch.creases(angle)
    widths = creases.flat_widths
    if widths is None:
        widths = np.zeros(len(surface.faces), np.uint8)
    parting = creases.sharp
    if (panels := widths > PANEL).any():
        parting = parting | np.not_equal(*gather(panels, surface.edge_faces))
    leaders, region = surface.regions(parting)
    runs = np.flatnonzero(np.diff(region, prepend=np.int32(-1)) != 0)  # a scan has few, so this is quick
    counts, areas = (
        np.bincount(region[runs], values)
        for values in (np.diff(runs, append=len(region)), np.add.reduceat(surface.areas, runs))
    )
    meshes = batch.face_owners[leaders]

    def by_mesh(values: Array) -> Array:
        """For each region, the sum over all those of its mesh."""
        return np.bincount(meshes, values)[meshes]

    crumb = (areas < CRUMB * by_mesh(areas)) & (counts < (DENSE if batch.is_scan else CRUMB_FACES))
    crumb |= areas < SPECK * by_mesh(areas)

    def share(faces: Array) -> Array:
        return np.bincount(region[faces], surface.areas[faces], len(areas)) / np.maximum(areas, 1e-30)

    edges = np.flatnonzero(parting)
    faces, lengths = surface.edge_faces[:, edges], surface.lengths(surface.edges[0, edges])
    sides = region[faces]
    inner = (sides[0] == sides[1]) | crumb[sides].any(axis=0)
    rims = np.bincount(sides[:, ~inner].ravel(), np.tile(lengths[~inner], 2), len(areas))
    free = ~crumb & (counts >= FEWEST_FACES) & (rims < np.where(counts < DENSE, RIM, DENSE_RIM) * areas**0.5)
    free &= share(surface.spans**2 > SLENDER * surface.areas) < SLENDER_SHARE
    flats = share(widths > FLAT_WIDTH)
    flat, among_flats = flats > FLAT_SHARE, by_mesh(flats * areas) > FLAT_SHARE * by_mesh(areas)
    free &= ~flat & ~(among_flats & (areas < FITTING * by_mesh(areas)) & (counts < DENSE))
    dense = free & (counts >= DENSE)
    if batch.roughness:  # noise may break a scan into nothing but crumbs
        free = dense = ~flat
    # Crumbs take after the regions that they lie in.
    joins = (free | crumb)[sides].all(axis=0)
    group = components(len(areas), *sides[:, inner & joins])
    free, dense = ((np.bincount(group, own) > 0)[group] for own in (free, dense))

    # Sharp edges within a dense region are left to its curvature.
    usual = COARSER * by_mesh(areas * dense) / np.maximum(by_mesh(counts * dense), 1)
    sampled = (dense[sides] & (surface.areas[faces] < usual[sides])).all(axis=0)
    drawn = creases.sharp[edges] & ~(sampled & (inner | (batch.roughness > 0)))
    edges, between_free = edges[drawn], free[sides[:, drawn]].all(axis=0)
    if between_free.any():
        edges = edges[~(between_free & _scratches(surface.points, *surface.ends(surface.edges[0, edges])))]
    return Regions(gather(free, region), np.append(edges, folds(batch, angle)[0]))


def _scratches(points: Array, start: Array, end: Array) -> Array:
    """Whether each of these crease edges is in a short chain that has loose ends or rings a bump."""
    used, nodes = np.unique(np.stack([start, end]), return_inverse=True)
    group = components(len(used), *nodes.astype(np.int32))
    loose, size = np.bincount(group, np.bincount(nodes.ravel()) == 1) > 0, np.bincount(group)
    away = points[used] - points[used[group]]
    far = np.bincount(group, dot(away, away) > SCRATCH**2) > 0
    return ((loose | (size < SMALL_LOOP)) & ~far)[group[nodes[0]]]


@cached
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
    alone = (
        (np.bincount(pair, bending)[pair] > FOLD_SHARE * total) & (bend > FOLD) & wide[:, edges].all(axis=0)
    )
    return edges[alone], (np.bincount(sides[:, alone].ravel(), minlength=count) > 0)[region]


def opaque_outward(batch: Batch) -> Array:
    """`Solids.outward`, but 0 on a piece that has a face to see through."""
    solids, clear = batch.solids, see_through(batch)
    if not clear.any():
        return solids.outward
    return solids.outward * ~gather(is_among(solids.count, solids.pieces[clear]), solids.pieces)


@cached
def outward(batch: Batch) -> Array:
    """`opaque_outward`, but 0 on a piece that is not closed."""
    closed = ~is_among(batch.solids.count, batch.solids.rims[1])
    return opaque_outward(batch) * (gather(closed, batch.solids.pieces) if closed.any() else False)


def outward_sides(batch: Batch, faces: Array) -> Array:
    """1 or −1 where only the side that a face's normal does or does not point to shows form; else 0."""
    return np.where(batch.is_exposed(faces), 1, outward(batch).take(faces))


def see_through(batch: Batch) -> Array:
    """For each face, whether its material is too transparent to hide a line."""
    clear = np.array([m.alpha == "blend" and m.opacity < m.cutoff for m in batch.materials])
    return clear[batch.face_materials] if clear.any() else np.zeros(len(batch.surface.faces), bool)
