"""Which parts touch."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from npr_viewer.assembly.mechanics.bodies import Bodies
from npr_viewer.assembly.mechanics.fasteners import Shaft, find_shafts
from npr_viewer.geometry.arrays import Array, components
from npr_viewer.progress import progress
from npr_viewer.records import record

TOUCH, NEAR = 0.01, 0.1  # gaps, as shares of the smaller part's width
PROBES = 24  # points that are tested for being inside a part
MOST_PAIRS = 16_000  # that are tested; this keeps a heap of overlapping parts to about a minute
REMEMBERED = 512  # sets of parts whose pieces are kept, as other orders come to the same sets
QUICK_SAMPLES = 64  # these are tried first; most contacts show there


@record
class Contacts:
    touching: Array  # bool (parts, parts)
    beside: Array  # bool (parts, parts): their boxes nearly meet
    floating: Array  # bool (parts,): it touches no other, though it may be near one
    shafts: dict[int, Shaft]  # the round parts. Each touches what lies around it, even with clearance

    @cached_property
    def links(self) -> tuple[Array, ...]:
        return np.nonzero(np.triu(self.touching))

    def pieces(self, present: Array) -> Array:
        """For each part, the lowest one that `present` parts (a mask) join it to."""
        return self._pieces(present.tobytes())

    @cached_property
    def _pieces(self) -> Callable[[bytes], Array]:
        a, b = self.links

        @lru_cache(REMEMBERED)
        def find(mask: bytes) -> Array:
            present = np.frombuffer(mask, bool)
            both = present[a] & present[b]
            return components(len(present), a[both], b[both])

        return find


def find_contacts(bodies: Bodies) -> Contacts:
    """Parts that were modelled with clearance touch nothing, so they are joined to what is near."""
    count = len(bodies)
    widths = np.minimum.outer(bodies.sizes[:, 1], bodies.sizes[:, 1])
    low, high = bodies.extents(bodies.main_axes)
    beside = ~np.eye(count, dtype=bool)
    for start, end in zip(low.T, high.T, strict=True):
        apart = start[:, None] - end > NEAR * widths
        beside &= ~(apart | apart.T)

    if np.count_nonzero(beside) > 2 * MOST_PAIRS:  # a heap: each part is tried against those of similar size
        box_volumes = np.log(bodies.box_volumes + 1e-300)
        ranks = (
            np.where(beside, np.abs(box_volumes[:, None] - box_volumes), np.inf)
            .argsort(kind="stable")
            .argsort()
        )
        beside &= np.minimum(ranks, ranks.T) < MOST_PAIRS // count

    touching = np.zeros((count, count), bool)
    shafts = find_shafts(bodies, beside)
    for part, shaft in shafts.items():
        touching[part, list(shaft.around)] = touching[list(shaft.around), part] = True
    for gap in (TOUCH, NEAR):
        floating = touching.sum(axis=1) == 0
        piece = components(count, *np.nonzero(touching))
        pairs = np.argwhere(np.triu(beside) & (~touching if gap == TOUCH else piece[:, None] != piece))
        with progress("finding contacts", len(pairs)) as advance:
            for a, b in pairs.tolist():
                reach = gap * widths[a, b] + 1e-6
                touching[a, b] = touching[b, a] = _within(bodies, a, b, reach) or _within(bodies, b, a, reach)
                advance(1)
    return Contacts(touching, beside, floating, shafts)


def _within(bodies: Bodies, part: int, other: int, gap: float) -> bool:
    """Whether a short ray along a normal of the part meets the other, or the part is inside it."""
    points = bodies.samples(part)
    close = bodies.within_box(other, points, gap)
    if len(close) == 0:
        return False
    for rows in (close[:QUICK_SAMPLES], close[QUICK_SAMPLES:]):
        normals = bodies.shapes[part].sample_normals[rows] @ bodies.rotations[part].T
        if len(rows) and (bodies.cast(other, points[rows] - gap * normals, normals) < 2 * gap).any():
            return True
    # A pin that is stuck squarely into a board has no such ray that meets the board's face.
    inner = points[close[bodies.within_box(other, points[close])]]
    if len(inner) == 0 or not bodies.shapes[other].is_closed:
        return False
    return bool(np.count_nonzero(bodies.contains(other, inner[:PROBES])) > 1)
