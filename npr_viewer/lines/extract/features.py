"""The small features of a character, which `lines.small_features = false` draws as an anime artist does.

A nose or an ear that is stuck onto a head gets no line where it joins, and a lip none along its ridge. They
keep their silhouettes and their valleys, so a nose is one stroke, and a mouth another. An eye or a brow has a
colour of its own, and keeps its ring.
"""

from dataclasses import replace

import numpy as np

from npr_viewer.geometry.arrays import MIXER, Array, components, first_equal
from npr_viewer.lines.classes import LineClass
from npr_viewer.lines.extract.edges import Edges
from npr_viewer.lines.extract.figure import Figure
from npr_viewer.scene.batch import Batch

SMALL = 1.2  # in girths: a connected set of lines is a small feature if it is no longer than this on any axis
JOINED = 1e-4  # ends in one cube of this size are one point; a mesh is 1 to 2 long, and so is the world
DECAL = (
    5.0  # in line widths: a border with a surface nearer than this behind it is a decal's, and gets no line
)
SAME_COLOR = 0.08  # the mean step, in any channel, up to which the two sides of a ring are one colour


def muted_classes(ends: Array, owners: Array, classes: Array, girth: Array) -> Array:
    """The classes of feature edges, with SILHOUETTE for a small crease. That is never drawn as a ridge."""
    small = _small_groups(ends, owners, girth * (classes == LineClass.RIDGE)) >= 0
    return np.where(small, LineClass.SILHOUETTE, classes)


def muted_edges(figure: Figure) -> Edges:
    edges = figure.edges
    girth = _part_girths(figure)[edges.owners]
    return replace(edges, kinds=muted_classes(edges.ends, edges.owners, edges.kinds, girth))


def small_rings(figure: Figure) -> Array:
    """For each of `Figure.crossings`, whether it joins a small feature to a surface of its own colour."""
    ends, faces = figure.crossings
    parts = figure.world_mesh.owners[faces]
    groups = _small_groups(ends, parts.min(axis=1), _part_girths(figure)[parts].max(axis=1))
    small = groups >= 0
    if small.any():
        by_batch = [
            (_face_colors(each, figure.angle), each.parts.shape[1]) for each in figure.instances.batches
        ]
        sides = [
            figure.of_world_mesh([np.tile(colors[:, channel], count) for colors, count in by_batch])[
                faces[small]
            ]
            for channel in range(3)
        ]
        steps, groups = np.abs(np.diff(sides)).max(axis=0)[:, 0], groups[small]
        small[small] = (np.bincount(groups, steps) <= SAME_COLOR * np.bincount(groups))[groups]
    return small


def _small_groups(ends: Array, owners: Array, girth: Array) -> Array:
    """For (n, 2, 3) segments: a number for each small connected set, and −1 for all the others."""
    rows, result = np.flatnonzero(girth), np.full(len(ends), -1)
    if len(rows) == 0:
        return result
    tips, keys = ends[rows].reshape(-1, 3), owners[rows].repeat(2).astype(np.uint64) * MIXER
    for column in np.rint(tips.T / JOINED).astype(np.int64):
        keys = (keys + column.view(np.uint64)) * MIXER
    nodes = first_equal(keys).astype(np.int32)
    group = components(len(nodes), nodes[::2], nodes[1::2])[nodes]
    low, high = np.full_like(tips, np.inf), np.full_like(tips, -np.inf)
    np.minimum.at(low, group, tips)
    np.maximum.at(high, group, tips)
    group = group[::2]
    result[rows] = np.where((high[group] - low[group]).max(axis=1) < SMALL * girth[rows], group, -1)
    return result


def _part_girths(figure: Figure) -> Array:
    """In world space."""
    from npr_viewer.scene.lighting.rounding import girths

    result = np.zeros(len(figure.instances.matrices))
    for batch in figure.instances.batches:
        result[batch.parts] = girths(batch, figure.angle)[:, None]
    return result * np.abs(figure.instances.determinants) ** (1 / 3)


def _face_colors(batch: Batch, angle: float) -> Array:
    """(F, 3): at the middle of each face. With no colour it is NaN, as an eye cannot be told from a nose."""
    vertices, numbers = batch.vertices(angle), batch.face_materials
    absent = np.nan if vertices.colors is None else 1
    colors = np.array([material.color or (absent,) * 3 for material in batch.materials], np.float32)[numbers]
    if vertices.colors is not None:
        colors *= vertices.colors[vertices.faces[:, 0], :3] / 255
    for number, material in enumerate(batch.materials):
        if material.texture is not None and vertices.uvs is not None:
            pixels, own = material.texture.pixels, numbers == number
            size = np.array(pixels.shape[1::-1])
            x, y = (np.floor(vertices.uvs[vertices.faces[own]].mean(axis=1) * size).astype(int) % size).T
            colors[own] *= pixels[y, x, :3] / 255
    return colors
