"""Alpha masks as geometry, so that a leaf on a card has a leaf's outline and hides only what a leaf would.

The texture's opaque region is triangulated once, in texture space. Each masked face is then replaced by
the parts of those triangles that its UVs cover, in every tile that it reaches. So the outline is as exact
on a fence that repeats its texture a hundred times as on a single leaf.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import CHUNK, Array, chunks, ranges
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.mesh import Material, Mesh, Texture
from npr_viewer.lines.extract.stencils import Stencil, reduced, tile_alpha, trace_stencil
from npr_viewer.scene.batch import Batch

BUDGET = 200_000  # about the most triangles that a batch's masks become, over all its instances...
PER_FACE = 8  # ...and this many for each masked face, which is enough for a leaf's rough shape
SUMMARY = 64  # blocks along each side of the map that tells which faces have no clear texel
NO_AREA = 1e-14  # in UV: a face with less area shows a single colour, as those of a palette texture do
WHOLE = 1 - 1e-6  # a face of which this share is left is kept as it is


class Pieces(NamedTuple):
    """Convex polygons on faces."""

    faces: Array  # (n,)
    corners: Array  # (n, sides, 3): barycentric coordinates; one with fewer sides repeats its last corner

    def only(self, keep: Array) -> "Pieces":
        return Pieces(self.faces[keep], self.corners[keep])


@cached
def carved(batch: Batch) -> Batch | None:
    """The batch, less what its masks cut away; None if that is nothing."""
    masks = [index for index, material in enumerate(batch.materials) if material.cuts_out]
    # The faces of one material are cut together, whichever mesh they are in, so its texture is traced once.
    materials = batch.input_materials
    count = np.count_nonzero(np.isin(materials, masks))
    allowance = BUDGET / max(count * batch.parts.shape[1], 1) + PER_FACE
    uvs, colors = _at_corners(batch, "uvs"), _at_corners(batch, "colors")
    kept, found = np.ones(len(materials), bool), []
    for index in masks:
        if len(rows := np.flatnonzero(materials == index)):
            alphas = np.ones((len(rows), 3)) if colors is None else colors[rows, :, 3] / 255
            pieces = _opaque(batch.materials[index], None if uvs is None else uvs[rows], alphas, allowance)
            pieces = _triangulated(pieces)
            areas = np.bincount(pieces.faces, np.linalg.det(pieces.corners), len(rows))
            kept[rows] = areas > WHOLE
            found.append(Pieces(rows[pieces.faces], pieces.corners).only(areas[pieces.faces] <= WHOLE))
    if kept.all():
        return None
    pieces = Pieces(*map(np.concatenate, zip(*found, strict=True)))
    pieces = pieces.only(np.argsort(pieces.faces, kind="stable"))
    starts = np.cumsum([0, *(len(mesh.faces) for mesh in batch.meshes)])
    firsts, meshes = np.searchsorted(pieces.faces, starts), []
    for number, mesh in enumerate(batch.meshes):
        own, start = slice(*firsts[number : number + 2]), starts[number]
        own_pieces = Pieces(pieces.faces[own] - start, pieces.corners[own])
        meshes.append(_rebuilt(mesh, kept[start : starts[number + 1]], own_pieces))
    return Batch(meshes, batch.parts)


def _materials(mesh: Mesh) -> Array:
    return np.zeros(len(mesh.faces), np.int32) if mesh.face_materials is None else mesh.face_materials


def _at_corners(batch: Batch, attribute: str) -> Array | None:
    if getattr(batch.meshes[0], attribute) is None:
        return None
    return np.concatenate([getattr(mesh, attribute).take(mesh.faces, axis=0) for mesh in batch.meshes])


def _rebuilt(mesh: Mesh, kept: Array, triangles: Pieces) -> Mesh:
    """Where a cut face meets a whole one there are T-junctions, which welding closes."""
    points = (triangles.corners @ mesh.positions[mesh.faces[triangles.faces]]).reshape(-1, 3)
    faces = len(mesh.positions) + np.arange(len(points)).reshape(-1, 3)
    binding = mesh.binding
    if binding:  # a vertex that was there is a blend of itself alone
        own = np.arange(len(mesh.positions)).repeat(3).reshape(-1, 3)
        corners = np.vstack([own, mesh.faces[triangles.faces].repeat(3, axis=0)])
        binding = binding.blended(corners, np.vstack([0 * own + (1, 0, 0), triangles.corners.reshape(-1, 3)]))
    return replace(
        mesh,
        binding=binding,
        positions=np.vstack([mesh.positions, points], dtype=np.float32),
        faces=np.vstack([mesh.faces[kept], faces], dtype=np.int32),
        normals=None,
        uvs=None,
        colors=None,
        face_materials=np.append(_materials(mesh)[kept], _materials(mesh)[triangles.faces]),
    )


def _whole(faces: Array) -> Pieces:
    return Pieces(faces, np.broadcast_to(np.eye(3), (len(faces), 3, 3)))


def _opaque(material: Material, uvs: Array | None, alphas: Array, allowance: float) -> Pieces:
    """What is left of faces with these (n, 3, 2) UVs and (n, 3) vertex alphas.

    The texture and the vertex alphas cut separately. That is exact where either is only ever clear or at
    its greatest, as a cut-out's texture is.
    """
    pieces, alphas = _whole(np.arange(len(alphas))), alphas * material.opacity
    if uvs is not None and material.texture is not None and alphas.max() >= material.cutoff > 0:
        pieces = _under_texture(
            material.texture, uvs.astype(float), material.cutoff / alphas.max(), allowance
        )
    return _clipped(pieces, alphas - material.cutoff)


def _under_texture(texture: Texture, uvs: Array, cutoff: float, allowance: float) -> Pieces:
    """The parts of faces where the texture's alpha reaches `cutoff`, in about `allowance` pieces for each."""
    alpha, scale, repeats = tile_alpha(texture)
    # No texel may equal the level, or the outline would run along the texel grid.
    level, uvs = min(np.floor(255 * cutoff - 1e-6) + 0.501, 254.5), uvs * scale
    low, high = uvs.min(axis=1), uvs.max(axis=1)
    solid = _is_solid(alpha > level, repeats, low, high)
    point = ~solid & (np.abs(np.linalg.det(uvs[:, 1:] - uvs[:, :1])) < NO_AREA)
    size, middles = np.array(alpha.shape[::-1]), uvs[point].mean(axis=1)
    column, row = (
        np.minimum(np.where(repeats, middles % 1, middles.clip(0, 1)) * size, size - 1).astype(int).T
    )
    solid[point] = alpha[row, column] > level
    cut = np.flatnonzero(~solid & ~point)

    extent = np.where(repeats, high - low, high.clip(0, 1) - low.clip(0, 1))[cut]
    # A long, thin face passes over a tile for each unit of its length, however little of them it covers.
    tiles = np.maximum(extent.prod(axis=1), extent.max(axis=1, initial=0) - 1).sum()
    stencil = trace_stencil(alpha, repeats, level, allowance * len(uvs) / max(tiles, 1)) if len(cut) else None
    if stencil is None:  # a pattern that is too fine to draw leaves its faces whole
        return _whole(np.flatnonzero(solid | ~point))
    found = [_whole(np.flatnonzero(solid))]
    for rows in chunks(len(cut), max(int(CHUNK / allowance / 2), 1)):  # which bounds the memory
        pieces = _triangulated(_stencilled(stencil, repeats, uvs[cut[rows]]))
        found.append(Pieces(cut[rows][pieces.faces], pieces.corners))
    return Pieces(*map(np.concatenate, zip(*found, strict=True)))


def _is_solid(opaque: Array, repeats: Array, low: Array, high: Array) -> Array:
    """Whether no texel is clear in or near each rectangle of UVs, by a summed-area table of blocks."""
    if opaque.all():
        return np.ones(len(low), bool)
    blocks = np.minimum(opaque.shape[::-1], SUMMARY)
    clear = np.tile(reduced(~opaque, blocks[::-1]) > 0, (2, 2))
    table = np.pad(clear.cumsum(axis=0).cumsum(axis=1), (1, 0))
    first, stop = np.floor(low * blocks) - 1, np.floor(high * blocks) + 2
    first, stop = (
        np.where(repeats, first % blocks, first.clip(0, blocks - 1)),
        np.where(repeats, first % blocks + np.minimum(stop - first, blocks), stop.clip(1, blocks)),
    )
    (left, top), (right, bottom) = first.astype(np.intp).T, stop.astype(np.intp).T
    return table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left] == 0


def _stencilled(stencil: Stencil, repeats: Array, uvs: Array) -> Pieces:
    """The stencil's triangles in every tile that each face reaches, clipped to that face."""
    import shapely

    low, high = uvs.min(axis=1), uvs.max(axis=1)
    first, last = (np.floor(corner - stencil.origin) * repeats for corner in (low, high))
    across, down = (last - first + 1).astype(np.intp).T * (len(stencil.triangles) > 0)
    face = np.arange(len(uvs)).repeat(across * down)
    tile = first[face] + np.column_stack(np.divmod(ranges(0 * down, across * down), down[face]))
    visit, triangle = stencil.tree.query(shapely.box(*(low[face] - tile).T, *(high[face] - tile).T))

    face, sides = face[visit], uvs[:, 1:] - uvs[:, :1]
    weights = (stencil.triangles[triangle] + tile[visit, None] - uvs[face, :1]) @ np.linalg.inv(sides)[face]
    corners = np.concatenate([1 - weights.sum(axis=2, keepdims=True), weights], axis=2)
    mirrored = np.linalg.det(sides)[face] < 0
    corners[mirrored] = corners[mirrored, ::-1]
    pieces = Pieces(face, corners).only((corners.max(axis=1) > 0).all(axis=1))
    for side in np.eye(3):
        pieces = _clipped(pieces, np.broadcast_to(side, (len(uvs), 3)))
    return pieces


def _clipped(pieces: Pieces, values: Array) -> Pieces:
    """Keep where a value that is given at each face's corners is at least 0 (Sutherland and Hodgman 1974)."""
    heights = (pieces.corners @ values[pieces.faces, :, None])[..., 0]
    stays = heights.max(axis=1, initial=-1) >= 0
    pieces, heights = pieces.only(stays), heights[stays]
    rows = np.flatnonzero(heights.min(axis=1, initial=0) < 0)
    if len(rows) == 0:
        return pieces
    at, heights, sides = pieces.corners[rows], heights[rows], pieces.corners.shape[1]
    after, next_heights = np.roll(at, -1, axis=1), np.roll(heights, -1, axis=1)
    crosses = (heights >= 0) != (next_heights >= 0)
    crossings = at + (after - at) * (heights / np.where(crosses, heights - next_heights, 1))[..., None]
    candidates = np.stack([at, crossings], axis=2).reshape(len(rows), -1, 3)
    wanted = np.stack([heights >= 0, crosses], axis=2).reshape(len(rows), -1)
    slots = np.minimum(np.arange(sides + 1), wanted.sum(axis=1, keepdims=True) - 1)
    order = np.take_along_axis(np.argsort(~wanted, axis=1, kind="stable"), slots, axis=1)
    corners = _padded(pieces.corners, sides + 1)
    corners[rows] = np.take_along_axis(candidates, order[..., None], axis=1)
    return Pieces(pieces.faces, corners)


def _padded(corners: Array, sides: int) -> Array:
    return corners.take(np.arange(sides), axis=1, mode="clip")


def _triangulated(pieces: Pieces) -> Pieces:
    corners = pieces.corners
    differ = (corners != np.roll(corners, 1, axis=1)).any(axis=2)
    piece, corner = np.nonzero(differ[:, 2:] & (corners[:, 1:-1] != corners[:, :1]).any(axis=2))
    fans = np.stack([corners[piece, 0], corners[piece, corner + 1], corners[piece, corner + 2]], axis=1)
    return Pieces(pieces.faces[piece], fans)
