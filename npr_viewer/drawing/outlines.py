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
