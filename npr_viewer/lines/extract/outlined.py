"""The meshes that lines are found on. Few models have alpha masks, so the code for those is loaded late."""

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.batch import Batch

INK_SHARE = 0.2  # of a cut-out's width: the widest that the hull's ink gets, so that it drowns no fence


def outlined(batch: Batch) -> Batch:
    """The batch with its alpha masks carved out, so that a leaf has a leaf's outline."""
    if not batch.has_cut_outs:
        return batch
    from npr_viewer.lines.extract.masks import carved

    return carved(batch) or batch


@cached
def ink_limits(batch: Batch) -> Array:
    """For each face of an `outlined` batch, the widest that the hull may be; infinite if it has no mask.

    A cut-out's width is twice its area over its perimeter: a wire's width, or a round leaf's radius.
    """
    if not batch.has_cut_outs:
        return np.broadcast_to(np.inf, len(batch.surface.faces))
    masked = np.array([material.cuts_out for material in batch.materials])
    surface, masked = batch.surface, masked[batch.face_materials]
    borders, count = surface.borders[masked[surface.borders // 3]], len(masked)
    perimeters = np.bincount(surface.pieces[borders // 3], surface.lengths(borders), count)[surface.pieces]
    areas = np.bincount(surface.pieces, surface.areas * masked, count)[surface.pieces]
    widths = np.divide(2 * areas, perimeters, out=np.full(count, np.inf), where=masked & (perimeters > 0))
    return INK_SHARE * widths
