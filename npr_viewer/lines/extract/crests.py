"""Crests: the sharp ridges and valleys of freeform regions (Ohtake, Belyaev and Seidel 2004).

They do not depend on the view, so they are found, smoothed and weighed once. A view decides only how hard the
pen presses, here for vector files and in shaders/lines/crests.vert for pictures.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from npr_viewer.geometry import curvature, spans
from npr_viewer.geometry.arrays import Array, dot, is_among, unit
from npr_viewer.geometry.cache import ahead, cached
from npr_viewer.geometry.isolines import Isolines
from npr_viewer.lines.chains import best_partners, follow, near_pairs
from npr_viewer.lines.chains import smoothed as resampled
from npr_viewer.lines.curves import APART, Curves
from npr_viewer.lines.extract import extrema
from npr_viewer.lines.extract.proxy import (
    Samples,
    clutter,
    faired,
    fine_samples,
    on_edges,
    proxy_surface,
    refined,
    strongest_near,
    unrest,
)
from npr_viewer.lines.extract.regions import freeform
from npr_viewer.records import record
from npr_viewer.scene.batch import LARGE, Batch

# Lengths are in grains, and curvatures in radians to a grain.
LONGEST_EDGE, MOST_TURN = 0.6, 0.15  # a longer edge is halved if the normal turns by more than this along it
STEP, STEPS = 0.37, 3  # of smoothing
FAINT = 0.045  # the curvature that has a strength of 1
CLUTTER = 1.2  # a crest has only the curvature that it has beyond this many times the `clutter`
WIDEST = 1.2  # a bend whose curvature falls off over a greater distance is soft, and counts for less
VALLEY_GAIN = 1.25  # an illustrator draws the groove between two forms sooner than the top of one
RIVALRY, RIVAL_REACH = 0.6, 3.0  # a crest is weakened by this power of its ratio to the strongest this near
WEAKEST = 0.5  # a crest is followed only through faces that have a corner of this strength
SPACING, PASSES = 0.5, 6  # between the points of a crest, and how often they are averaged
TAIL = 0.5  # a crest's ends are cut back to where it has this share of the strength nearby
TAIL_PASSES = 60  # of averaging, which gives that strength
HOOK = 2.2  # a bend of this radius halves the strength for that, as an end that curls reads as a hook
SHORTEST = 3.0
GAP, HEADING = 2.0, 1.5  # gaps this long are bridged, if the crests run on over this length to either side
IN_LINE = 0.7  # the cosine of the sharpest turn at such a bridge

# The columns of a crest's points while it is worked on.
POSITION, NORMAL, LIFT, GRAIN, FACE = slice(3), slice(3, 6), 6, 7, 8


class Crests(NamedTuple):
    """Segments in their meshes' coordinates. The first five arrays have a row for each of the two ends."""

    ends: Array
    normals: Array  # on the side from which the faces look anticlockwise
    lifts: Array  # how far the true surface may lie outside
    strengths: Array
    source: Array  # a point of `batch.surface` that is close by
    room: Array  # (n, 2): the length from each end to the crest's nearer tip
    lengths: Array  # of the whole crest
    means: Array  # its mean strength
    convex: Array  # whether it bulges the way that its normals point
    rows: Array  # a face of `batch.surface` that is close by


class _Field(NamedTuple):
    """At each vertex of the fine copy."""

    bends: Array  # the curvature across a crest
    rates: Array  # its derivative along `axes`
    axes: Array
    unrest: Array


@record
class _Paths(Curves):
    """Curves in space. Their distances are in grains."""

    @cached_property
    def along(self) -> Array:
        steps = np.diff(self.points[:, POSITION], axis=0, prepend=self.points[:1, POSITION])
        steps = np.sqrt(dot(steps, steps)) / self.points[:, GRAIN]
        steps[self.starts[:-1]] = APART
        return np.cumsum(steps)


def crests_ahead(batches: Iterable[Batch], angle: float) -> None:
    """Crests take the longest of all lines, so those of large meshes are found while the others are."""
    large = [batch for batch in batches if len(batch.surface.faces) >= LARGE]

    def find() -> None:
        for batch in large:
            batch.wedges(angle)  # these are needed too, and do not wait for the regions
            if freeform(batch, angle).any():
                crests(batch, angle)

    if large:
        ahead(find)


@cached
def crests(batch: Batch, angle: float) -> Crests:
    samples, field = _bends(batch, angle)
    paths = _traced(batch, angle, samples, field)
    del field
    paths = _bridged(paths)
    # Smoothing blends numbers, so until it is done a point holds its own number, and not its face's.
    faces, paths.points[:, FACE] = paths.points[:, FACE].astype(np.intp), np.arange(len(paths.points))
    paths = _trimmed(paths)

    ends = np.column_stack([paths.links, paths.links + 1])
    at, owners, strengths = paths.points[ends], paths.owners[paths.links], paths.strengths
    assert strengths is not None
    faces, grains = faces[np.rint(at[..., FACE]).astype(np.intp)], at[:, 0, GRAIN]
    room = np.abs(paths.along[ends, None] - paths.extents[owners, None]).min(axis=2)
    return Crests(
        at[..., POSITION],
        unit(at[..., NORMAL]),
        at[..., LIFT],
        strengths[ends],
        samples.source[samples.faces[faces, 0]],
        (room + APART * paths.closed[owners, None]) * grains[:, None],
        paths.lengths[owners] * grains,
        (np.bincount(paths.owners, strengths) / paths.counts)[owners],
        paths.classes[owners] % 2,
        samples.rows[faces[:, 0]],
    )


def _bends(batch: Batch, angle: float) -> tuple[Samples, _Field]:
    """The fine copy of the surface, and how it bends."""
    samples = refined(fine_samples(batch, angle)[0], LONGEST_EDGE, MOST_TURN)
    samples, shapes, heat, slope = faired(samples, STEP, STEPS)
    bends, lesser, axes = curvature.principal_curvatures(shapes, samples.normals)
    bends -= np.where(bends * lesser > 0, lesser, -lesser / 4)  # a bump bends every way, and has no crest
    across = slope.along(axes * samples.grains[:, None])
    del slope
    changes = across(shapes)[:, 0]
    # An axis has no sign, and so nor has a rate. Their product has, and is what can be averaged.
    rates = axes * dot(curvature.applied(changes, axes), axes)[:, None]
    return samples, _Field(bends, dot(curvature.diffused(rates, heat, 1), axes), axes, unrest(changes))


def _weights(batch: Batch, angle: float, samples: Samples, field: _Field) -> tuple[Array, Array]:
    """At each vertex, the noise that is taken from a crest's curvature, and the gain of what is left."""
    bends, outside = field.bends, np.ones(len(field.bends), np.float32)
    outside[samples.faces[batch.solids.outward.take(samples.rows) < 0]] = -1
    gains = np.where(bends * outside < 0, VALLEY_GAIN, 1).astype(np.float32) / FAINT
    coarse, of_point = proxy_surface(batch, angle)
    near = of_point[samples.source]
    noise = CLUTTER * clutter(coarse, near, field.unrest)[near]
    gains[is_among(len(batch.surface.points), on_edges(batch, angle)).take(samples.source)] = 0
    strengths = np.maximum(np.abs(bends) - noise, 0) * gains
    gains *= ((strengths + 1) / (strongest_near(coarse, near, strengths, RIVAL_REACH)[near] + 1)) ** RIVALRY
    return noise, gains


def _traced(batch: Batch, angle: float, samples: Samples, field: _Field) -> Curves:
    """The lines of extreme curvature. A line's class is twice its mesh's number, plus 1 if it is convex."""
    (bends, rates, axes, _), (noise, gains) = field, _weights(batch, angle, samples, field)
    rows = extrema.faces_with(samples.faces, (np.abs(bends) - noise) * gains > WEAKEST)
    lines, peaks = extrema.extrema(samples.points, samples.faces.take(rows, axis=0), rates, axes)
    sharpness = np.abs(peaks)[:, None] * lines.blend(samples.grains) * WIDEST**2
    strengths = np.minimum(lines.blend(bends) * -np.sign(peaks)[:, None], sharpness)
    kept = np.maximum(*strengths.T) > FAINT / 2
    strengths = (strengths - lines.blend(noise)) * lines.blend(gains)
    convex = peaks[kept] < 0
    lines, firsts, _, ends = extrema.chained(lines.among(rows).only(kept), convex)

    # A line's points are the start of its first segment, and the ends of all.
    picks = np.insert(2 * np.arange(len(ends)) + 1, firsts, 2 * firsts)
    picked = Isolines(
        lines.faces[picks // 2], *(x.take(picks) for x in (lines.above, lines.below, lines.shares))
    )
    points = np.column_stack([*map(picked.blend, samples[:4]), picked.faces])
    starts = np.append(firsts + np.arange(len(firsts)), len(picks))
    classes = 2 * batch.face_owners[samples.rows[lines.faces[firsts]]] + convex[ends[firsts, 0] // 2]
    return _Paths(points, starts, classes, strengths[kept].ravel()[ends.ravel()[picks]])


def _bridged(paths: Curves) -> Curves:
    """Join the crests that a flaw in the mesh or a side branch has parted, the best fit first."""
    if len(paths := paths.only(paths.lengths > GAP / 2)) == 0:
        return paths
    tips, grains = (paths.points[paths.tips.ravel(), column] for column in (POSITION, GRAIN))
    back = paths.extents + np.minimum(paths.lengths, HEADING)[:, None] * (1, -1)
    heading = unit(tips - paths.at(paths.places(back.ravel()))[:, POSITION])
    free = np.flatnonzero(~paths.closed.repeat(2))
    a, b = free[near_pairs(tips[free], GAP * grains.max())]
    step = (tips[b] - tips[a]) / grains[a, None]
    gap, ahead = np.sqrt(dot(step, step)), dot(step, heading[a] - heading[b]) / 2
    cost = gap + 2 * (gap - ahead)  # a step to the side shows more than a step ahead
    fits = (
        (cost < GAP)
        & (-dot(heading[a], heading[b]) > IN_LINE)
        & (paths.classes[a // 2] == paths.classes[b // 2])
    )
    return follow(paths, best_partners(len(tips), a[fits], b[fits], cost[fits]))


def _trimmed(paths: Curves) -> Curves:
    """Smoothed, and cut down to the stretches that are strong and long enough, without their weak ends."""
    paths = resampled(paths.only(paths.lengths > SHORTEST), SPACING, PASSES)[1]
    assert paths.strengths is not None
    links = paths.links[paths.strengths[paths.links] > 1]
    paths = paths.trimmed(spans.longer(spans.union(paths.along[np.c_[links, links + 1]], gap=GAP), SHORTEST))
    assert paths.strengths is not None
    turns = paths.laplacian(paths.points[:, POSITION]) * HOOK / (SPACING**2 * paths.points[:, GRAIN, None])
    # Blurring holds the tips still, so they are given no weight.
    weights = np.ones(len(turns))
    weights[paths.tips] = 0
    around, weights = paths.blurred(np.column_stack([paths.strengths * weights, weights]), TAIL_PASSES).T
    firm = paths.strengths * weights / (1 + dot(turns, turns)) > TAIL * around
    firm[paths.tips] = False
    firm = np.flatnonzero(firm | paths.closed[paths.owners])
    places = np.searchsorted(firm, paths.starts)
    some = np.flatnonzero(np.diff(places))
    stretches = paths.along[firm[np.column_stack([places[some], places[some + 1] - 1])]]
    return paths.trimmed(spans.longer(stretches, SHORTEST))
