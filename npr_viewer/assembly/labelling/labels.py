"""Labels beside their parts, with leaders that do not cross."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.exploded.occlusion import sample_visibility
from npr_viewer.assembly.labelling.clashes import cross, enters, overlap
from npr_viewer.assembly.labelling.summed_area import SummedArea
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.assembly.sight import Sight
from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.page import Fill, Item, Strokes
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.kinds import RGBA

CELLS = 4000  # in the map of where the model is
ANGLES = np.radians(np.arange(10, 360, 20))
HEADINGS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
REACHES = np.array([1.6, 2.4, 3.4, 4.6, 6, 8, 11, 15, 20, 27])  # a leader's length, in half label heights
TARGETS = 10  # anchor points that are tried for each label
CROWD = 30  # with more labels than this, some may find no room
COPIES = 12  # of the parts that share a label, so many are looked at
# The costs of a place for a label, on a scale on which a leader of one half label height costs about 1.
DOUBT_COST = 30  # for an anchor near the edge of its part
HIDDEN_COST = 6  # for a part that is mostly hidden
ANCHOR_SLACK = 4  # anchors that cost this much more than the best are not tried
UPRIGHT_COST = 0.8  # for a level or upright leader, which could pass for an edge of the model
TOUCH_COST, COVER_COST = 8, 60  # for touching the model at all, and for lying wholly on it
LENGTH_COST = 0.6  # for a leader over blank paper; over the model it costs 1 more
TRAIL_COVERAGE = 0.6  # a cell with a trail in it counts as this full


class Label(NamedTuple):
    centre: Array
    half: Array  # half its width and height
    anchor: Array  # on the part


def place_labels(
    staging: Staging,
    groups: Sequence[Sequence[int]],
    halves: Array,
    area: Array,
    avoid: Array,
    fixed: Sequence[Label] = (),
) -> list[Label | None]:
    """A label for each group of parts, pointing at one of them. None where none shows, or there is no room.

    `area` is the (2, 2) corners of the rectangle that labels stay in, and `avoid` (n, 2, 2) segments
    that they had better not cover. Nothing crosses the `fixed` labels.
    """
    coverage = _Coverage(staging, area, avoid)
    targets = anchors_of(staging, groups, area)
    labels: list[Label | None] = [None] * len(groups)
    # Parts that show the least have the least choice, so they go first. In a crowd, common parts do.
    queue = [index for index, (points, _) in enumerate(targets) if len(points)]
    queue.sort(key=lambda index: np.ptp(targets[index][0], axis=0).max())
    if len(queue) > CROWD:
        queue.sort(key=lambda index: -len(groups[index]))
    for turn, index in enumerate(queue, 1):
        waiting = np.reshape([targets[other][0][0] for other in queue[turn:]], (-1, 2))
        labels[index] = _best(
            *targets[index], halves[index], coverage, [*fixed, *filter(None, labels)], waiting
        )
    return labels


def pill(centre: Array, half: Array) -> Polylines:
    """A ring with round ends; a circle if it is as wide as it is high."""
    turn = np.linspace(-np.pi / 2, np.pi / 2, 21)
    end = np.column_stack([np.cos(turn), np.sin(turn)]) * half[1] + (half[0] - half[1], 0)
    return Polylines.of([np.vstack([end, -end, end[:1]]) + centre])


def leader(label: Label, width: float, ink: RGBA, paper: RGBA) -> list[Item]:
    """A line that ends in a dot, edged with `paper` so that it shows on dark parts too."""
    line = Polylines.of([[label.centre, label.anchor]])
    return [
        Strokes(line, paper, 2.4 * width),
        Fill(pill(label.anchor, np.full(2, 3 * width)), paper),
        Strokes(line, ink, width),
        Fill(pill(label.anchor, np.full(2, 2.2 * width)), ink),
    ]


def anchors_of(staging: Staging, groups: Sequence[Sequence[int]], area: Array) -> list[tuple[Array, Array]]:
    """For each group, pixels that show one of its parts, and the cost of each. Best first."""
    instances, camera = staging.instances, staging.camera
    chosen = [[part for part in group if instances.opacity[part] > 0] for group in groups]
    chosen = [own[:: len(own) // COPIES + 1] for own in chosen]
    parts = np.array([part for own in chosen for part in own], int)
    if len(parts) == 0:
        return [(np.empty((0, 2)), np.empty(0))] * len(groups)
    points, met, _ = sample_visibility(
        bodies_of(staging.scene, instances),
        camera,
        instances.offsets,
        parts,
        np.flatnonzero(instances.opacity),
    )
    pixels = camera.project(points)[..., :2]
    seen = (met == parts[:, None]) & ((pixels > area[0]) & (pixels < area[1])).all(axis=2)

    # An anchor well inside what shows of the part leaves no doubt which part is meant.
    row, column = np.nonzero(seen)
    reach = np.minimum(0.2 * np.ptp(pixels, axis=1).min(axis=1), 0.014 * min(camera.size))
    around = pixels[row, column, None] + reach[row, None, None] * HEADINGS[::3]
    doubt = (
        Sight(staging, ghosts=True).parts_at(around.reshape(-1, 2)).reshape(-1, 6) != parts[row, None]
    ).mean(axis=1)
    costs = DOUBT_COST * doubt + HIDDEN_COST * (1 - seen.mean(axis=1))[row]
    group_of = np.repeat(np.arange(len(groups)), [len(own) for own in chosen])[row]
    targets = []
    for group in range(len(groups)):
        rows = np.flatnonzero(group_of == group)
        rows = rows[np.argsort(costs[rows], kind="stable")]
        rows = rows[costs[rows] <= costs[rows[:1]].sum() + ANCHOR_SLACK]
        rows = rows[:: len(rows) // TARGETS + 1]
        targets.append((pixels[row[rows], column[rows]], costs[rows]))
    return targets


class _Coverage:
    """A coarse map of what is drawn in the area."""

    def __init__(self, staging: Staging, area: Array, avoid: Array) -> None:
        self.area, self.cell = area, np.sqrt(np.prod(area[1] - area[0]) / CELLS)
        self.shape = np.ceil((area[1] - area[0]) / self.cell).astype(int)
        grid = area[0] + (np.indices(tuple(self.shape)).reshape(2, -1).T + 0.5) * self.cell
        self.taken = (Sight(staging, ghosts=True).parts_at(grid) >= 0).reshape(self.shape) * 1.0
        x, y = self.cells(avoid[:, :1] + np.linspace(0, 1, 40)[:, None] * (avoid[:, 1:] - avoid[:, :1]))
        self.taken[x, y] = np.maximum(self.taken[x, y], TRAIL_COVERAGE)
        self._sums = SummedArea(self.taken)

    def cells(self, points: Array) -> Array:
        return np.moveaxis(((points - self.area[0]) // self.cell).clip(0, self.shape - 1).astype(int), -1, 0)

    def covered(self, centres: Array, half: Array) -> Array:
        """The share of each rectangle that has something in it."""
        return self._sums.means(self.cells(centres - half), self.cells(centres + half))


def _best(
    targets: Array, costs: Array, half: Array, coverage: _Coverage, placed: list[Label], waiting: Array
) -> Label | None:
    """The nearest place that is off the model. Lengths are in half label heights."""
    unit = half[1]
    steps = (REACHES[:, None, None] + 1) * unit * HEADINGS + (half[0] - unit, 0) * np.clip(
        2 * HEADINGS, -1, 1
    )
    centres = (targets[:, None] + steps.reshape(-1, 2)).reshape(-1, 2)
    ends = targets.repeat(len(REACHES) * len(HEADINGS), axis=0)
    lengths = np.tile(REACHES.repeat(len(HEADINGS)), len(targets))
    upright = np.tile(np.abs(np.cos(2 * ANGLES)), len(targets) * len(REACHES))
    along = ends[:, None] + np.linspace(0.05, 0.95, 10)[:, None] * (centres - ends)[:, None]
    covered = coverage.covered(centres, half + 0.5 * unit)
    totals = costs.repeat(len(REACHES) * len(HEADINGS)) + UPRIGHT_COST * upright
    totals += TOUCH_COST * (covered > 0) + COVER_COST * covered
    totals += lengths * (LENGTH_COST + coverage.taken[*coverage.cells(along)].mean(axis=1))

    rows = np.flatnonzero(
        ((centres - half > coverage.area[0]) & (centres + half < coverage.area[1])).all(axis=1)
    )
    rows = rows[np.argsort(totals[rows], kind="stable")]
    others, halves, anchors = np.array(placed, float).reshape(-1, 3, 2).swapaxes(0, 1)
    clashes: tuple[Callable[[Array, Array], Array], ...] = (
        lambda centre, _: overlap(centre, others, half + halves + 0.3 * unit),
        lambda centre, end: enters(centre, end, others, halves + 0.2 * unit),
        lambda centre, _: enters(others, anchors, centre, half + 0.2 * unit),
        lambda centre, end: cross(centre, end, others, anchors) | enters(centre, end, anchors, 0.4 * unit),
    )
    for free in np.split(rows, [100]):
        for clash in clashes:
            free = free[~clash(centres[free, None], ends[free, None]).any(axis=1)]
        if len(free):
            best = free[overlap(centres[free, None], waiting, half + 0.3 * unit).any(axis=1).argmin()]
            return Label(centres[best], half, ends[best])
    return None
