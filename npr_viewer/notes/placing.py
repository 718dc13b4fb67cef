"""Where labels stand, so that none covers another and no two leaders cross.

Each label has some hundreds of candidate places, each with a cost. They settle by negotiation, as wires do
in PathFinder (McMurchie and Ebeling 1995): a clash is allowed at first, and costs more in every round.
Lengths and costs are in letter heights.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from npr_viewer.assembly.labelling.clashes import cross, enters, overlap
from npr_viewer.geometry.arrays import Array
from npr_viewer.notes.part_map import Coverage, PartMap

ANGLES = np.radians(np.arange(7.5, 360, 15))
HEADINGS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
STEP, SHORTEST = 0.5, 2.5  # along a leader
FREE_STEPS = (1, 3, 6, 10, 15, 22)  # of those along a heading at which a label is clear of the drawing
STANDOFF = 0.8  # between a label and the drawing
LABEL_GAP, LEADER_GAP = 0.55, 0.45  # from a label to anything else, and between two leaders
# What a leader costs for each letter height: 1 for its length, and more over the drawing, over a part that is
# not its own, and across or along a line.
OVER_COST, OTHER_COST, LINE_COST = 0.5, 1.5, 1.5
ASKEW_COST = 8  # for an arrow that points past the model, and not at it
UPRIGHT_COST = 2.5  # for a level or upright leader, which could pass for an edge of the model
DOUBT_COST = 14  # for an anchor on the very edge of its part
COVER_COST = 80  # for a label that lies on the model, where there is no room beside it
MOST_CANDIDATES, ROUNDS = 900, 30
FIRST_CLASH_COST, CLASH_GROWTH = 2.0, 1.35

# A leader meets a line of text at one of its ends, and a box toward its middle.
Shape = Literal["round", "box", "line"]


class Wish(NamedTuple):
    """What is to be placed. Lengths are in pixels."""

    anchors: Array  # (n, 2): where the leader may end
    sureness: Array  # of each, from 0 to 1
    half: Array  # half the label's width and height
    shape: Shape
    centre: Array | None = None  # where the author has put it, with the first anchor
    ways: Array | None = None  # (n, 2): the unit direction in which a leader had best leave each anchor


class Places(NamedTuple):
    """Arrays of (..., 2) pixels: one place for a label, or several."""

    centre: Array
    half: Array
    start: Array  # of the leader, beside the label
    anchor: Array

    def only(self, rows: Array | int | slice) -> "Places":
        return Places(*(column[rows] for column in self))


def place(grid: PartMap, wishes: Sequence[Wish], lines: Array) -> list[Places | None]:
    """None where there is no room. No leader crosses the (n, 2, 2) `lines`, which are those of other notes.

    The author's labels come first. They give way only to each other, to other notes and to the edge.
    """
    drawn, written = Coverage(grid, grid.drawn), Coverage(grid, grid.written)
    settled = [Places(line[0], np.full(2, -np.inf), *line) for line in lines]
    found: list[Places | None] = [None] * len(wishes)
    for index, wish in enumerate(wishes):
        if wish.centre is not None:
            near = _near(grid, wish, wish.centre)
            free = np.flatnonzero(~_clashes(near, stacked(settled), grid.letter).any(axis=1))
            if len(free):
                covers = written.of(near.centre[free], wish.half) > 0
                settled.append(near.only(free[covers.argmin()]))
                found[index] = settled[-1]
    choices = {}
    for index, wish in enumerate(wishes):
        if found[index] is None:
            places, costs = _candidates(grid, wish, drawn, written)
            clear = np.flatnonzero(~_clashes(places, stacked(settled), grid.letter).any(axis=1))
            if clear.size:
                choices[index] = places.only(clear), costs[clear]
    for index, row in zip(choices, _negotiated(list(choices.values()), grid.letter), strict=True):
        found[index] = None if row < 0 else choices[index][0].only(row)
    return found


def leader_gaps(places: Places, others: Places) -> Array:
    """(places, others): how far apart their leaders are."""
    a, b, c, d = places.start[:, None], places.anchor[:, None], others.start, others.anchor
    gaps = np.minimum.reduce([distance(a, c, d), distance(b, c, d), distance(c, a, b), distance(d, a, b)])
    return np.where(cross(a, b, c, d), 0, gaps)


def distance(points: Array, starts: Array, ends: Array) -> Array:
    """From points to segments."""
    x, y = points[..., 0] - starts[..., 0], points[..., 1] - starts[..., 1]
    right, down = ends[..., 0] - starts[..., 0], ends[..., 1] - starts[..., 1]
    share = ((x * right + y * down) / (right**2 + down**2 + 1e-12)).clip(0, 1)
    return np.hypot(x - share * right, y - share * down)


def stacked(places: Sequence[Places]) -> Places:
    """Single places, as the rows of one."""
    return Places(*np.reshape(np.array(places, float), (-1, 4, 2)).swapaxes(0, 1))


def _clashes(places: Places, others: Places, letter: float) -> Array:
    """bool (places, others). What has a `half` of minus infinity is a bare line."""
    centre, half, start, anchor = (column[:, None] for column in places)
    gap, is_label = LABEL_GAP * letter, others.half[:, 0] > 0
    return (
        overlap(centre, others.centre, half + others.half + gap)
        | (enters(start, anchor, others.centre, others.half.clip(0) + gap / 2) & is_label)
        | enters(others.start, others.anchor, centre, half + gap / 2)
        | (leader_gaps(places, others) < LEADER_GAP * letter)
    )


def _to_centre(wish: Wish, ways: Array) -> Array:
    """From the start of leaders that leave their anchors in these unit directions, to the labels' centres."""
    if wish.shape == "line":
        return np.copysign(wish.half[0], ways) * (1, 0)
    if wish.shape == "round":
        return ways * wish.half[1] + np.clip(2 * ways, -1, 1) * (wish.half[0] - wish.half[1], 0)
    return ways * (wish.half / np.maximum(np.abs(ways), 1e-9)).min(axis=-1, keepdims=True)


def _near(grid: PartMap, wish: Wish, centre: Array) -> Places:
    """The author's own place, and then those around it, the nearest first."""
    rings = np.array([0.5, 1, 1.5, 2, 3, 4, 6])[:, None, None] * grid.letter * HEADINGS
    centres = centre + np.vstack([(0, 0), rings.reshape(-1, 2)])
    centres = np.minimum(np.maximum(centres, wish.half), grid.size - wish.half)
    ways = centres - wish.anchors[0]
    ways /= np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 1e-9)
    return Places(*np.broadcast_arrays(centres, wish.half, centres - _to_centre(wish, ways), wish.anchors[0]))


def _candidates(grid: PartMap, wish: Wish, drawn: Coverage, written: Coverage) -> tuple[Places, Array]:
    """From each anchor along each heading, out to where the label is clear. The cheapest come first."""
    lengths = STEP * np.arange(1, min(int(0.7 * grid.size.max() / grid.letter / STEP), 200) + 8)
    # These arrays are (anchors, headings, steps, ...).
    starts = wish.anchors[:, None, None] + HEADINGS[:, None] * lengths[:, None] * grid.letter
    centres, cells = starts + _to_centre(wish, HEADINGS)[:, None], grid.cells(starts)
    parts, own = grid.parts[cells], grid.parts[grid.cells(wish.anchors)][:, None, None]
    tolls = 1 + OVER_COST * grid.drawn[cells] + OTHER_COST * ((parts >= 0) & (parts != own))
    tolls += LINE_COST * (grid.clearances[cells] < STEP / 2)
    costs = STEP * tolls.cumsum(axis=2) + UPRIGHT_COST * np.cos(2 * ANGLES)[:, None] ** 4
    costs += DOUBT_COST * (1 - wish.sureness)[:, None, None]
    if wish.ways is not None:
        costs += ASKEW_COST * (1 - wish.ways @ HEADINGS.T)[..., None]
    edge = wish.half + 0.2 * grid.letter
    allowed = ((centres > edge) & (centres < grid.size - edge)).all(axis=3) & (lengths >= SHORTEST)
    allowed &= grid.written[cells].cumsum(axis=2) == 0
    allowed[allowed] = written.of(centres[allowed], wish.half + LABEL_GAP * grid.letter) == 0
    covered = np.ones(allowed.shape)
    covered[allowed] = drawn.of(centres[allowed], wish.half + STANDOFF * grid.letter)
    clear = allowed & (covered == 0)
    kept = clear & np.isin(clear.cumsum(axis=2), FREE_STEPS)
    kept |= allowed & ~clear & np.isin(allowed.cumsum(axis=2), FREE_STEPS[::2])
    costs = (costs + COVER_COST * (covered + (covered > 0)))[kept]
    order = np.argsort(costs, kind="stable")
    if len(order) > MOST_CANDIDATES:  # some dear ones stay, as in a crowd all the cheap ones may be taken
        cheap, dear = np.split(order, [MOST_CANDIDATES // 2])
        order = np.append(cheap, dear[:: 2 * len(dear) // MOST_CANDIDATES + 1])
    anchors = wish.anchors[np.nonzero(kept)[0]]
    places = Places(centres[kept], np.broadcast_to(wish.half, anchors.shape), starts[kept], anchors)
    return places.only(order), costs[order]


def _negotiated(choices: list[tuple[Places, Array]], letter: float) -> list[int]:
    """Choose a candidate's index for each label, or −1 for none, so that no two choices clash."""
    count = len(choices)
    rows, now = [0] * count, stacked([places.only(0) for places, _ in choices])
    grudges = np.ones((count, count))  # a pair that keeps clashing costs more, which breaks a deadlock

    def clashing() -> Array:
        return _clashes(now, now, letter) & ~np.eye(count, dtype=bool)

    def choose(index: int, prices: Array) -> bool:
        """Move a label to its cheapest place, given the price of a clash with each other one."""
        (places, costs), least, prices = choices[index], np.inf, prices * (np.arange(count) != index)
        for some in np.split(np.arange(len(costs)), [40, 200]):
            if len(some) and costs[some[0]] < least:
                totals = costs[some] + _clashes(places.only(some), now, letter) @ prices
                if totals.min() < least:
                    least, rows[index] = totals.min(), int(some[totals.argmin()])
        for column, value in zip(now, places.only(rows[index]), strict=True):
            column[index] = value
        return bool(least == costs[rows[index]])

    for turn in range(ROUNDS):
        if not (pairs := clashing()).any():
            break
        grudges += pairs
        for index in np.flatnonzero(pairs.any(axis=1)).tolist():
            choose(index, FIRST_CLASH_COST * CLASH_GROWTH ** min(turn, 10) * grudges[index])
    present = np.ones(count, bool)
    while (pairs := clashing() & present & present[:, None]).any():
        present[count - 1 - pairs.sum(axis=1)[::-1].argmax()] = False
    for index in [*np.flatnonzero(present).tolist(), *range(count)]:  # each takes the best that is left
        present[index] = choose(index, 1e9 * present)
    return [row if is_present else -1 for row, is_present in zip(rows, present, strict=True)]
