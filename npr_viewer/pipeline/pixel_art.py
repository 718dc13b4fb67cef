"""A small picture as a pixel artist draws it: no blended pixel, and an outline that is one pixel wide."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core import context
from npr_viewer.gl.maps import read_maps
from npr_viewer.pipeline.output import render_pixels
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed

SAMPLES = 3  # along each side of a pixel
LEAST_COVER = 4  # samples that make a pixel part of the model; under half, so that a thin blade stays whole
LEAST_DROP = 4.0  # in pixels: a surface that stands this far in front of another is outlined on it
NEIGHBOURS = (0, 1), (0, -1), (1, 0), (-1, 0)


class PixelArt(NamedTuple):
    colors: Array  # uint8 (height, width, 4), with straight alpha
    normals: Array | None


def pixel_art(staging: Staging) -> PixelArt:
    """Each pixel takes the one of its samples whose colour is nearest to the others', so none is blended."""
    settings, camera = staging.settings, staging.camera
    size, paper = (SAMPLES * camera.size[0], SAMPLES * camera.size[1]), settings.background.color
    plain = {"size": size, "aa": "off", "outline": "none", "shadow.kind": "off", "background.grid": 0}
    # Where a style paints no surface, the sprite is filled with its paper, or it would be only a wire.
    filled = {} if settings.shading.fill else {"background": (*paper[:3], 1) if paper[3] else "white"}
    fine = replace(
        staging,
        settings=changed(settings, plain | filled),
        camera=replace(camera, size=size, scale=SAMPLES * camera.scale),
    )
    maps = context.with_renderer(lambda renderer: read_maps(renderer, fine))
    colors, depths, normals = map(_by_pixel, (render_pixels(fine), maps.depth[..., None], maps.normals))
    covered = np.isfinite(depths[..., 0])
    inside = covered.sum(axis=2) >= LEAST_COVER
    own, hit = colors[inside].astype(np.int16), covered[inside]
    distances = np.einsum("nij,nj->ni", np.abs(own[:, :, None] - own[:, None]).sum(axis=3), hit)
    chosen = (*np.nonzero(inside), np.where(hit, distances, np.inf).argmin(axis=1))

    picture = np.empty((*inside.shape, 4), np.uint8)
    picture[:], picture[inside] = np.rint(255 * np.array(paper)), colors[chosen]
    result = np.zeros((*inside.shape, 3), np.float32)
    result[inside] = normals[chosen]
    if settings.outline.mode != "none" and staging.line_width > 0:
        depth = np.full(inside.shape, np.inf)
        depth[inside] = np.ma.median(np.ma.masked_invalid(depths[inside][..., 0]), axis=1)
        outline = _outline(depth * staging.instances.file_unit * camera.scale)
        picture[outline] = *np.rint(255 * np.array(settings.outline.color[:3])), 255
    return PixelArt(picture, result)


def _by_pixel(samples: Array) -> Array:
    """(height, width, samples, channels). The middle sample is first, so that it wins a tie."""
    height, width = samples.shape[0] // SAMPLES, samples.shape[1] // SAMPLES
    grouped = samples.reshape(height, SAMPLES, width, SAMPLES, -1).swapaxes(1, 2)
    return np.roll(grouped.reshape(height, width, SAMPLES**2, -1), -(SAMPLES**2 // 2), axis=2)


def _shifted(image: Array, step: tuple[int, int]) -> Array:
    """The margin is empty, so nothing wraps around."""
    return np.roll(image, step, axis=(0, 1))


def _outline(depth: Array) -> Array:
    """The pixels that have a nearer surface beside them, above or below. `depth` is in pixels.

    Leaving the diagonals out gives a line with no doubled corners. A steep slope is not a drop, so the
    farther surface is extrapolated to the nearer pixel first.
    """
    inside, found = np.isfinite(depth), np.zeros(depth.shape, bool)
    ring, depth = found.copy(), np.where(inside, depth, 0)
    for down, right in NEIGHBOURS:
        ahead, behind = (down, right), (-down, -right)
        near, is_near = _shifted(depth, ahead), _shifted(inside, ahead)
        slope = np.maximum(_shifted(depth, behind) - depth, 0) * _shifted(inside, behind)
        ring |= is_near & ~inside
        found |= is_near & inside & (depth - near > LEAST_DROP + np.minimum(slope, LEAST_DROP))
    # An inner line of a single pixel is a speck.
    around = [_shifted(found, (down, right)) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    return ring | (found & np.any(around, axis=0))
