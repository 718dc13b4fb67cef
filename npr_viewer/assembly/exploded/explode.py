"""How far each part moves in the exploded view, and when.

Parts leave one motion at a time, in the reverse of the plan's order, so each finds its path as the
plan left it. A part that has left rides along with the part that it sat on. Distances are chosen in
assembly order: the shortest that keeps a part's box clear of every motion still to come, plus what it
takes to be seen.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import field, replace

import numpy as np

from npr_viewer.assembly.exploded.folding import Fold, fold_for
from npr_viewer.assembly.exploded.occlusion import USUAL_VIEWS, DepthSprites, OcclusionMaps, ViewAngles
from npr_viewer.assembly.mechanics.bodies import CORNERS, Bodies
from npr_viewer.assembly.plan import Plan, Step, parts_of
from npr_viewer.geometry.arrays import Array, bounds, dot
from npr_viewer.geometry.arrays import unit as normalised
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.progress import progress
from npr_viewer.records import record
from npr_viewer.scene.viewing.camera import UPRIGHT, view_axes

GAP = 0.13  # between parts, as a share of the model's radius; less where there are many motions
SMALL_GAP = 0.4  # a part that is smaller than the gap keeps its own size clear, but at least this share of it
FOLD_START = 0.8  # of the explosion: a long stack is spread by then, and is folded after
FEW_STEPS = 7  # with fewer steps than this the gap grows, or the model would still look assembled
MOST_CARRIERS = 8  # a part is carried along by at most this many motions
MOST_DETOUR = 0.7  # a part is not carried if that would take it this many radii farther
DISTANCE_COST = 0.7  # what going a radius farther costs, against hiding a whole part
EXTRA_DISTANCES = np.linspace(0, 1, 25) ** 1.5 * 1.6  # distances beyond the least, in radii


@record
class Motion:
    carried: Array  # the parts that move
    vector: Array
    leaders: tuple[int, ...]  # those that leave their seats, and so have a trail
    slide: Array = field(default_factory=lambda: np.zeros(3))  # the motion that they made just before


class Explosion:
    """Motions in the order in which they happen, and then perhaps a fold."""

    def __init__(
        self, bodies: Bodies, plan: Plan, up: str, views: Sequence[ViewAngles] = USUAL_VIEWS
    ) -> None:
        """The parts are spaced so that they show in `views`."""
        self._bodies, self._up, self._centres = bodies, up, bodies.centres
        self.fold: Fold | None = None
        spacing = min(1, np.sqrt(16 / len(plan.steps)))
        self.motions = _Spacing(bodies, plan, DepthSprites(bodies, up, views), spacing).run(plan.steps)
        lengths = np.sqrt([np.linalg.norm(motion.vector) for motion in self.motions])
        self._times = np.cumsum([0, *lengths]) / (lengths.sum() or 1)
        self._slides = np.array([motion.slide for motion in self.motions]).reshape(-1, 3)
        self._vectors = np.array([motion.vector for motion in self.motions]).reshape(-1, 3)
        # Pairs of a part and a motion, so that a frame of the explosion needs no loop over either.
        self._rides = _pairs([motion.carried for motion in self.motions])
        leads, seated = (
            _pairs([motion.leaders for motion in self.motions]),
            plan.contacts.touching.sum(axis=1) > 0,
        )
        seated[parts_of([step for step in plan.steps if step.spare])] = False
        parts, motions = self._leads = leads[:, seated[leads[0]]]
        ways = normalised(self._vectors[motions])
        reaches = dot(bodies.corners[parts] - bodies.centres[parts, None], ways[:, None])
        self._tails = reaches.min(axis=1, keepdims=True) * ways

    def folded_for(self, view: ViewAngles, shape: float) -> "Explosion":
        """In rows, if it is a long stack."""
        folded, ends = copy(self), self._ends(1, np.ones(len(self._centres), bool))
        axes, up = view_axes(view, self._up), UPRIGHT[self._up][:, 1]
        folded.fold = fold_for(self._bodies, self._spread(1), ends, axes, up, shape)
        return folded

    def offsets(self, amount: float) -> Array:
        """(parts, 3), with `amount` from 0 to 1."""
        spreading, folding = self._phases(amount)
        return self._spread(spreading) + (self.fold.shifts(folding)[self.fold.rows] if self.fold else 0)

    def trails(self, amount: float, shown: Array) -> Polylines:
        """From each part that has left back to where its tail sat, wherever that has gone since."""
        spreading, folding = self._phases(amount)
        ends = self._ends(spreading, shown)
        if self.fold and folding:
            return Polylines.of(self.fold.trails(ends, folding), 3)
        return Polylines(ends.reshape(-1, 3), np.arange(0, 2 * len(ends) + 1, 2))

    def _phases(self, amount: float) -> tuple[float, float]:
        """How far the spreading has come, and the folding."""
        if self.fold is None:
            return amount, 0
        return min(amount / FOLD_START, 1), max(amount - FOLD_START, 0) / (1 - FOLD_START)

    def _spread(self, amount: float) -> Array:
        parts, motions = self._rides
        moves = (self._shares(amount)[:, None] * self._vectors).T.take(motions, axis=1)
        return np.column_stack([np.bincount(parts, axis, len(self._centres)) for axis in moves])

    def _ends(self, amount: float, shown: Array) -> Array:
        """(n, 2, 3): the straight pieces of the trails."""
        (parts, motions), shares = self._leads, self._shares(amount)
        starts = (self._centres + self._spread(amount))[parts]
        bends = starts + self._tails - shares[motions, None] * self._vectors[motions]
        left, slides = shown[parts] & (shares[motions] > 0), self._slides[motions]
        second = np.stack([bends, bends - slides], axis=1)[left & slides.any(axis=1)]
        return np.vstack([np.stack([starts, bends], axis=1)[left], second])

    def _shares(self, amount: float) -> Array:
        return ((amount - self._times[:-1]) / np.diff(self._times)).clip(0, 1)


def _pairs(parts: Sequence[Array | tuple[int, ...]]) -> Array:
    """(2, n): each of the parts that are listed for each motion, and that motion's number."""
    motions = np.arange(len(parts)).repeat([len(some) for some in parts])
    return np.array([np.concatenate([[], *parts]), motions], np.intp)


@record
class _Subassembly:
    """A part, or a group that leaves as one and then comes apart where it stops."""

    parts: list[int]  # the first stays put while the group comes apart
    corners: Array  # (n, 3): around all the room that it takes
    motions: list[Motion]


class _Spacing:
    def __init__(self, bodies: Bodies, plan: Plan, sprites: DepthSprites, spacing: float) -> None:
        self.bodies, self.plan, self.sprites, self.spacing = bodies, plan, sprites, spacing
        self.occlusion = OcclusionMaps(sprites)
        # Move 0 is standing still. Each other has its chain: the moves that it rides with, then itself.
        self.vectors, self.chains = np.zeros((1, 3)), np.zeros((1, MOST_CARRIERS), int)
        self.units: list[list[_Subassembly]] = [[]]
        self.slides: dict[int, Array] = {}  # of the moves that start with one; their vectors include it
        self.move_of = np.full(len(bodies), -1)
        self.corners, self.box_moves = np.empty((0, 8, 3)), np.empty(0, int)

    def run(self, steps: Sequence[Step]) -> list[Motion]:
        corners = self.bodies.corners[parts_of(steps)].reshape(-1, 3) @ self.bodies.main_axes.T
        self.radius = max(np.linalg.norm(np.ptp(corners, axis=0)) / 2, 1e-9)
        self._settle(self._units(steps[0]), 0)
        with progress("spreading the parts", len(steps) - 1) as advance:
            for step in steps[1:]:
                riding: dict[tuple[int, float | None], list[_Subassembly]] = {}
                for unit in self._units(step):
                    if step.spare:
                        self._set_aside(unit, step)
                        continue
                    wanted = self.plan.wishes.distances.get(unit.parts[0])
                    riding.setdefault((self._carrier(unit, step.direction), wanted), []).append(unit)
                for (carrier, wanted), units in riding.items():
                    self._add_move(units, carrier, step, wanted)
                advance(1)

        motions = []
        for move, units in reversed(list(enumerate(self.units))):
            if move:
                carried = (self.move_of >= 0) & (self.chains == move).any(axis=1)[self.move_of]
                leaders = tuple(unit.parts[0] for unit in units)
                slide, parts = self.slides.get(move, np.zeros(3)), np.flatnonzero(carried)
                own = Motion(parts, slide, ()), Motion(parts, self.vectors[move] - slide, leaders, slide)
                motions += [motion for motion in own if np.linalg.norm(motion.vector) > 1e-9]
            motions += [motion for unit in units for motion in unit.motions]
        return motions

    def _units(self, step: Step) -> list[_Subassembly]:
        units = [_Subassembly([part], self.bodies.corners[part], []) for part in step.loose]
        for group in step.groups:
            motions = _Spacing(self.bodies, self.plan, self.sprites, self.spacing).run(group)
            parts, axes = parts_of(group), self.bodies.main_axes
            corners = self.bodies.corners.copy()
            reach = [corners[parts].reshape(-1, 3)]
            for motion in motions:
                corners[motion.carried] += motion.vector
                reach.append(corners[motion.carried].reshape(-1, 3))
            units.append(
                _Subassembly(parts, bounds(np.vstack(reach) @ axes.T)[CORNERS, (0, 1, 2)] @ axes, motions)
            )
        return units

    def _carrier(self, unit: _Subassembly, direction: Array) -> int:
        """The latest move of a part that the unit touches, unless that goes the other way."""
        moves = np.unique(self.move_of[self.plan.contacts.touching[unit.parts].any(axis=0)])
        fitting = [m for m in moves[moves > 0] if self.vectors[m] @ direction > -1e-6 * self.radius]
        return int(self.chains[fitting[-1], : MOST_CARRIERS - 1].max()) if fitting else 0

    def _set_aside(self, unit: _Subassembly, step: Step) -> None:
        """A spare part stays where it is, if that is in nobody's way."""
        wanted, starts, ends = (
            self.plan.wishes.distances.get(unit.parts[0]),
            *self._forbidden([unit], 0, step.direction),
        )
        clear = not ((starts[1:] < 0) & (ends[1:] > 0)).any()  # the first range is only the least gap
        self._add_move([unit], 0, step, 0 if clear and wanted is None else wanted)

    def _add_move(self, units: list[_Subassembly], carrier: int, step: Step, wanted: float | None) -> None:
        """By the distance that the author `wanted`, or else by the best."""
        slide = np.zeros(3) if step.slide is None else step.slide
        if wanted is None:
            slid = [replace(unit, corners=unit.corners + slide) for unit in units]
            carrier, wanted = self._best_move(slid, carrier, step.direction, slide)
        self.slides[len(self.vectors)] = slide
        chain = self.chains[carrier].copy()
        chain[np.count_nonzero(chain)] = len(self.vectors)
        self.vectors = np.vstack([self.vectors, slide + wanted * step.direction])
        self.chains = np.vstack([self.chains, chain])
        self.units.append([])
        self._settle(units, len(self.vectors) - 1)

    def _best_move(
        self, units: list[_Subassembly], carrier: int, direction: Array, slide: Array
    ) -> tuple[int, float]:
        """The carrier, which may be none after all, and the distance."""
        starts, ends = self._forbidden(units, carrier, direction)
        if carrier:  # a rider that must first pass all its neighbours would double the picture's size
            alone, lift = self._forbidden(units, 0, direction), self.vectors[self.chains[carrier]].sum(axis=0)
            farther = lift @ direction + _allowed(np.zeros(1), starts, ends) - _allowed(np.zeros(1), *alone)
            if farther[0] > MOST_DETOUR * self.radius * self.spacing:
                carrier, (starts, ends) = 0, alone
        distances = _allowed(np.zeros(1), starts, ends) + EXTRA_DISTANCES * self.radius * self.spacing
        distances = np.unique(_allowed(distances, starts, ends))
        offsets = self.vectors[self.chains[carrier]].sum(axis=0) + distances[:, None] * direction
        costs = DISTANCE_COST * distances / (self.radius * self.spacing)
        parts, inner = self._spread(units)
        return carrier, float(distances[self.occlusion.best(parts, inner, offsets + slide, costs)])

    def _settle(self, units: list[_Subassembly], move: int) -> None:
        parts, inner = self._spread(units)
        self.occlusion.add(parts, inner + self.vectors[self.chains[move]].sum(axis=0))
        self.move_of[parts], self.units[move] = move, units
        self.corners = np.concatenate([self.corners, [unit.corners for unit in units]])
        self.box_moves = np.append(self.box_moves, [move] * len(units))

    def _spread(self, units: list[_Subassembly]) -> tuple[list[int], Array]:
        """The units' parts, and how far each moves within its unit."""
        parts, offsets = [part for unit in units for part in unit.parts], np.zeros((len(self.bodies), 3))
        for motion in (motion for unit in units for motion in unit.motions):
            offsets[motion.carried] += motion.vector
        return parts, offsets[parts]

    def _sweeps(self, carrier: int) -> tuple[Array, Array]:
        """The placed boxes' straight runs, seen from `carrier`: each one's corners at first, and vector."""
        theirs, ours = self.chains[self.box_moves], self.chains[carrier]
        differ = theirs != ours
        moves = np.hstack([theirs * differ, -ours * differ])  # negative: ours, so the box seems to go back
        moves = np.take_along_axis(moves, np.argsort(-np.abs(moves), axis=1), axis=1)
        vectors = np.sign(moves)[..., None] * self.vectors[np.abs(moves)]
        box, run = np.nonzero((moves != 0) | (np.arange(2 * MOST_CARRIERS) == 0))
        return self.corners[box] + (np.cumsum(vectors, axis=1) - vectors)[box, run, None], vectors[box, run]

    def _forbidden(self, units: list[_Subassembly], carrier: int, direction: Array) -> tuple[Array, Array]:
        """The ranges of distance at which a unit would be too near a placed box, at some time.

        Two convex shapes are apart if their shadows on some axis are.
        """
        corners, vectors = self._sweeps(carrier)
        axes = np.empty((len(vectors), 6, 3))
        axes[:, :3], axes[:, 3] = self.bodies.main_axes, direction
        normals = np.cross(direction, normalised(vectors))
        aslant = np.linalg.norm(normals, axis=1, keepdims=True) > 1e-3
        axes[:, 4] = np.where(aslant, normalised(normals), direction)
        axes[:, 5] = np.where(aslant, normalised(np.cross(normals, vectors)), direction)
        reach, runs = (
            (corners @ axes.transpose(0, 2, 1)).transpose(1, 0, 2).copy(),
            dot(axes, vectors[:, None]),
        )
        low, high = reach.min(axis=0) + np.minimum(runs, 0), reach.max(axis=0) + np.maximum(runs, 0)

        gap, speeds = (
            GAP * max(1, FEW_STEPS / len(self.plan.steps)) * self.radius * self.spacing,
            axes @ direction,
        )
        girth = max(self.bodies.sizes[unit.parts, 1].max() for unit in units)
        gap = float(np.clip(girth, SMALL_GAP * gap, gap))
        margins = np.where(np.abs(speeds) > 1e-6, gap * np.abs(speeds), -1e-5 * self.radius)
        speeds = np.where(np.abs(speeds) > 1e-6, speeds, 1e-30)
        starts, ends = [np.array([-np.inf])], [np.array([gap])]
        for unit in units:
            reach = (unit.corners @ axes.reshape(-1, 3).T).reshape(8, -1, 6)
            own_low, own_high = reach.min(axis=0), reach.max(axis=0)
            meets, leaves = (low - margins - own_high) / speeds, (high + margins - own_low) / speeds
            start, end = np.minimum(meets, leaves).max(axis=1), np.maximum(meets, leaves).min(axis=1)
            starts.append(start[start < end])
            ends.append(end[start < end])
        return np.concatenate(starts), np.concatenate(ends)


def _allowed(distances: Array, starts: Array, ends: Array) -> Array:
    """Each distance, or the end of the run of forbidden ranges that it falls in."""
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    breaks = np.flatnonzero(starts[1:] > ends[:-1])
    starts, ends = starts[[0, *(breaks + 1)]], ends[[*breaks, -1]]
    return np.maximum(distances, ends[np.searchsorted(starts, distances) - 1])
