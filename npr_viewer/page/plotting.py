"""An order of a page's strokes in which a plotter travels little with its pen up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from npr_viewer.geometry.arrays import MIXER, Array
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.page import Item, Page, Strokes

CURVES, WINDOW = 2, 3  # an end's neighbours are the next WINDOW along each of so many space-filling curves
GRID_BITS = 15


def plotted(page: Page) -> Page:
    """The same picture. Lines are reordered only within one `Strokes`, where they share a pen."""
    pens = [x for layer in page.layers for x in layer.items if isinstance(x, Strokes) and len(x.lines) > 1]
    if not pens:
        return page
    tours = _tours([_ends(strokes) for strokes in pens])
    ordered: dict[Item, Item] = {x: _in_order(x, tour) for x, tour in zip(pens, tours, strict=True)}
    layers = (replace(layer, items=tuple(ordered.get(x, x) for x in layer.items)) for layer in page.layers)
    return replace(page, layers=tuple(layers))


def _tips(lines: Polylines) -> Array:
    """Line i has the ends 2i and 2i + 1."""
    return np.column_stack([lines.starts[:-1], lines.starts[1:] - 1]).ravel()


def _ends(strokes: Strokes) -> Array:
    """Dashes count from a line's start, so a dashed line is never reversed, and goes by its middle."""
    ends = strokes.lines.points[_tips(strokes.lines), :2].astype(float)
    return ((ends[::2] + ends[1::2]) / 2).repeat(2, axis=0) if strokes.dash else ends


def _in_order(strokes: Strokes, tour: Array) -> Strokes:
    lines, entries = strokes.lines, tour & (~1 if strokes.dash else ~0)
    counts = np.diff(lines.starts)[entries >> 1]
    new_starts = np.append(0, np.cumsum(counts))
    steps = np.arange(new_starts[-1]) - new_starts[:-1].repeat(counts)
    taken = _tips(lines)[entries].repeat(counts) + steps * (1 - 2 * (entries & 1)).repeat(counts)
    return replace(strokes, lines=Polylines(lines.points[taken], new_starts))


def _tours(sets: list[Array]) -> Iterator[Array]:
    """For each pen's set of ends, the end at which each line is entered, in the order of drawing.

    This is the greedy matching heuristic for the travelling salesman. Lines grow into chains: in each round,
    two chains are joined if each is the other's nearest. A steady share of them are, so it takes O(n log n).
    All the pens share those rounds, as a line that tapers has many pens with a few lines each.
    """
    ends, sizes = np.concatenate(sets), [len(own) for own in sets]
    count, pens = len(ends), np.arange(len(sets)).repeat(sizes)
    joined, far_end = np.full(count, -1), np.arange(count) ^ 1  # the latter is of a free end's chain
    free = np.arange(count)
    while len(free := free[np.bincount(pens[free])[pens[free]] > 2]):
        places, chain = ends[free] @ (1, 1j), np.minimum(free, far_end[free])
        a, b = _neighbours(ends[free], pens[free])
        apart = chain[a] != chain[b]
        a, b = a[apart], b[apart]
        # Without the jitter, lines that are evenly spaced or ever wider apart would join one pair to a round.
        jitter = 1 + 0.3 * _scattered(len(free), len(free))
        cost = (np.abs(places[a] - places[b]) + 1e-6) * (jitter[a] + jitter[b])
        least = np.full(count, np.inf)
        for side in (sides := (chain[a], chain[b])):
            np.minimum.at(least, side, cost)
        mutual = (cost == least[sides[0]]) & (cost == least[sides[1]])
        a, b = free[a[mutual]], free[b[mutual]]
        joined[a], joined[b] = b, a
        far_a, far_b = far_end[a], far_end[b]
        far_end[far_a], far_end[far_b] = far_b, far_a
        free = free[joined[free] < 0]

    links, tips = joined.tolist(), np.flatnonzero(joined < 0).reshape(-1, 2)
    for own, first in zip(tips, np.cumsum(sizes) - sizes, strict=True):
        entries = [int(own[ends[own].sum(axis=1).argmin()])]
        while (entry := links[entries[-1] ^ 1]) >= 0:
            entries.append(entry)
        yield np.array(entries) - first


def _scattered(seed: int, count: int) -> Array:
    """Arbitrary numbers from 0 to 1. Importing numpy.random would take longer than ordering most drawings."""
    keys = np.arange(seed, seed + count, dtype=np.uint64) * MIXER
    return ((keys ^ keys >> np.uint64(29)) * MIXER >> np.uint64(11)) / 2.0**53


def _neighbours(points: Array, pens: Array) -> tuple[Array, Array]:
    """Pairs of one pen's points that are close along Z-order curves.

    Each curve is shifted, so that its seams lie elsewhere.
    """
    low, side = points.min(axis=0), np.ptp(points, axis=0).max() + 1e-9
    shifts = _scattered(len(points), 2 * CURVES).reshape(-1, 1, 2)
    cells = (((points - low) / side + shifts) * 2**GRID_BITS).astype(np.uint32)
    for shift, mask in (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555):
        cells = (cells | cells << shift) & mask
    order = np.argsort(cells[..., 0] | cells[..., 1] << 1 | pens << 32, kind="stable")
    pairs = [(order[:, :-step].ravel(), order[:, step:].ravel()) for step in range(1, WINDOW + 1)]
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    same = pens[first] == pens[second]
    return first[same], second[same]
