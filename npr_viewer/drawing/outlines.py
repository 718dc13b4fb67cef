"""What an outline is drawn against: the background, a surface far behind, or one that it touches."""

import numpy as np

from npr_viewer.drawing import spans
from npr_viewer.drawing.classes import Kind
from npr_viewer.drawing.curves import Curves
from npr_viewer.drawing.visibility import Occluders
from npr_viewer.scene.arrays import Array

BESIDE = 0.9  # in pixels: how far to the side of a line the background is looked for
CLOSE = 0.3  # and a surface that touches it
SHORTEST = 3.0  # a line keeps its class for at least this many pixels


def class_outlines(lines: Curves, solids: Occluders, profiles: bool, contact: float) -> Curves:
    """An outline with nothing beside it is a profile, and one with surfaces on both sides is a seam.

    Those surfaces are less than `contact` pixels behind it; 0 looks for none.
    """
    if len(lines) == 0 or not (profiles or contact):
        return lines
    hard = lines.kinds[lines.owners[lines.links]] != Kind.SMOOTH
    far, near = np.flatnonzero(np.full(len(hard), profiles)), np.flatnonzero(hard & (contact > 0))
    sets = [lines.beside(way * BESIDE)[far] * (1, 1, 0) + (0, 0, solids.far) for way in (1, -1)]
    sets += [lines.beside(way * CLOSE)[near] + (0, 0, contact) for way in (1, -1)]
    probes = Curves.of_segments(np.concatenate(sets), 0)
    clear = spans.without(probes.tips.astype(float), solids.hidden(probes))
    number = (clear[:, :1] // 2).astype(np.intp)
    clear = lines.distances(clear - 2 * number + lines.links[np.concatenate([far, far, near, near])][number])

    is_far = number[:, 0] < 2 * len(far)
    profile = _steady(clear[is_far], lines.extents)
    others = spans.without(lines.extents, profile)
    tested = spans.common(others, lines.extents[(lines.kinds != Kind.SMOOTH) & (contact > 0)])
    seam = _steady(spans.without(tested, clear[~is_far]), tested)
    parts = lines.trimmed(profile).classed(Kind.PROFILE), lines.trimmed(seam).classed(Kind.SEAM)
    return Curves.together([*parts, lines.trimmed(spans.without(others, seam))])


def _steady(stretches: Array, whole: Array) -> Array:
    """Without short gaps or short stretches. A short line goes with the greater part of it."""
    stretches = spans.common(spans.union(stretches), whole)
    line = np.searchsorted(whole[:, 0], stretches[:, 1]) - 1
    covered = np.bincount(line, np.diff(stretches)[:, 0], len(whole))
    gaps = spans.without(whole[covered > np.minimum(np.diff(whole)[:, 0] / 2, SHORTEST)], stretches)
    filled = spans.common(spans.union(stretches, gaps[np.diff(gaps)[:, 0] < SHORTEST]), whole)
    line = np.searchsorted(whole[:, 0], filled[:, 1]) - 1
    return filled[(np.diff(filled)[:, 0] > SHORTEST) | (filled == whole[line]).all(axis=1)]


def moved_outward(lines: Curves, solids: Occluders, distance: float) -> Curves:
    """Each line, moved to the side on which the surface is further away, as the hull lies."""
    short = ~lines.closed & (lines.lengths > 4 * distance)
    lines = lines.trimmed(
        lines.extents + np.outer(short, [distance, -distance])
    )  # to end under the next hull
    if len(lines) == 0:
        return lines
    spots = np.concatenate([lines.beside(way * BESIDE).mean(axis=1) for way in (1, -1)])
    right, left = solids.nearest(spots)[1].reshape(2, -1)
    votes = np.diff(lines.along)[lines.links] * ((right > left) * 1 - (right < left))
    way = np.sign(np.bincount(lines.owners[lines.links], votes))[lines.owners]

    points = lines.points @ (1, 1j)
    after = np.exp(1j * np.angle(np.diff(points, append=0)))
    before, (first, last) = np.roll(after, 1), lines.tips.T
    before[first] = np.where(lines.closed, before[last], after[first])
    after[last] = np.where(lines.closed, after[first], before[last])
    turn = np.angle(after / before)[:, None]
    # Outside a corner the line goes round an arc, and inside it takes the mitre.
    outside = turn * way[:, None] < 0
    angles = turn * np.where(outside, np.linspace(0, 1, 5), 0.5)
    reach = distance * np.where(outside, 1, 1 / np.maximum(np.cos(turn / 2), 0.7))
    moved = (points[:, None] + (1j * way * before)[:, None] * reach * np.exp(1j * angles)).reshape(-1, 5)
    moved[last[lines.closed]] = moved[first[lines.closed], :1]
    return Curves(np.c_[moved.real.ravel(), moved.imag.ravel()], 5 * lines.starts, lines.kinds)
