"""Taking a model apart, to learn how it goes together (Agrawala et al. 2003; Li et al. 2008).

A path is a straight line, all the way out, along an axis of the part, of the model or of a neighbour. A
sub-assembly of the file's tree comes off as if it were one part. The first rule that applies picks what
comes off next:

1. A free part that no fastener holds, and that leaves the rest in one piece. Parts far from the base go
   first, then small ones, each by its shortest path. Identical parts that can go the same way go with it.
2. A sub-assembly is given up, and its parts are taken by themselves.
3. A free part that a fastener holds.
4. The base, if that frees another part.
5. A part that is pressed into one other, as a clip is. Its step is marked as blocked.
6. The smallest group that is free as a whole.
7. A free part that others rest on.
8. A part that is free after a slide.
9. The part that runs into the fewest others. Its step is marked as blocked.

When the budget runs out, the parts that are left go straight up, and are marked as blocked unless that
path was tested and is free.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.mechanics.blocking import Budget
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.assembly.mechanics.contacts import find_contacts
from npr_viewer.assembly.mechanics.fasteners import Fasteners
from npr_viewer.assembly.mechanics.identical import find_identical
from npr_viewer.assembly.mechanics.shape import PARALLEL, distinct
from npr_viewer.assembly.plan import Step
from npr_viewer.assembly.planning import stuck
from npr_viewer.assembly.planning.ordering import Ordering
from npr_viewer.assembly.planning.paths import AWKWARD, BORROWED, NATURAL, RemovalPath, RemovalPaths, Unit
from npr_viewer.assembly.planning.subassemblies import Subassemblies
from npr_viewer.geometry.arrays import Array, components
from npr_viewer.progress import progress
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.viewing.camera import UPRIGHT

PREFERRED = np.array([0.3, 1.0, 0.5])  # breaks ties: upward and toward the viewer, with Y up
BUDGET, BUDGET_PER_PART = 12_000, 30  # see Budget; a few seconds of work, and more for a large model
MOST_REPLANNED = 200  # a model with more parts than this is planned once
MOST_NESTING = 8  # groups within groups
FEW_PARTS = 80  # and one with more than this only along the axis that most of its parts take
BASE_BONUS = 0.4  # in a base's merit, what contacts and lying lowest count for beside the log of its area
BASE_TIE = 0.05  # merits this near are equal
SHORTER = 0.25  # in the part's own sizes: a path must be this much shorter to count as better
LARGEST_SPARE = 2  # more parts than this that lie apart together are an assembly of their own


class Strategy(NamedTuple):
    """In which order parts are tried."""

    stack_axis: Array | None  # the farthest along it go first; without one, the farthest from the base
    supports_last: bool  # a part waits for those that lean on it alone


class Planner:
    """What is known about a scene, and the rules for choosing what comes off next."""

    def __init__(self, scene: Scene, up: str) -> None:
        self.bodies = bodies_of(scene)
        self.contacts, self.identical = find_contacts(self.bodies), find_identical(scene)
        self._budget = Budget(BUDGET + BUDGET_PER_PART * len(self.bodies))
        rotation = UPRIGHT[up]
        self.up, self._preferred = rotation[:, 1], rotation @ PREFERRED
        self._paths = RemovalPaths(self.bodies, self.contacts, self._budget, self.up, self._preferred)
        self.graphs, self._fasteners = self._paths.graphs, Fasteners(self.bodies, self.contacts.shafts)
        self._tree = Subassemblies(scene, self._paths, self._fasteners)
        self._copies = {part: group for group in self.identical for part in group}
        self.kinds = np.array([self._copies[part][0] for part in range(len(self.bodies))])
        self._ordering = Ordering(self._paths, self._fasteners, self.kinds)
        box_volumes = np.log(self.bodies.box_volumes + 1e-300).round(2)
        self._by_size = np.lexsort((-(self.bodies.centres @ self._preferred).round(5), box_volumes))
        self._groups: dict[frozenset[int], tuple[Step, ...]] = {}

    def plan(self, parts: Sequence[int]) -> tuple[Step, ...]:
        """The steps for a whole model. Its spare parts share the last."""
        spares = self.spares(parts)
        steps = self.steps([part for part in parts if part not in spares])
        last = Step(tuple(spares), self.up, spare=True)
        return (*steps, last) if spares else steps

    def spares(self, parts: Sequence[int]) -> list[int]:
        """Those that lie apart from an assembly of most of the parts, as a jig or an alternative does."""
        present, touching = self.mask(parts), self.contacts.touching
        pieces = components(len(present), *np.nonzero(self.contacts.beside & present & present[:, None]))
        counts = np.bincount(pieces[present], minlength=len(present))
        main = present & (pieces == counts.argmax())
        if 2 * np.count_nonzero(touching[main][:, main].any(axis=1)) <= len(parts):
            return []
        apart = [part for part in parts if not main[part] and counts[pieces[part]] <= LARGEST_SPARE]
        rest = present & ~self.mask(apart)
        return [part for part in apart if self.graphs.along(self.up).is_free(part, rest)]

    def steps(self, parts: Sequence[int], depth: int = 0) -> tuple[Step, ...]:
        """How these parts go together, with no others there.

        A greedy order can run into a dead end. So besides working from the outside in, a small model is
        taken apart from either end of each of its axes, and the plan that is the least effort is kept.
        """
        plans = [self._take_apart(parts, depth, Strategy(None, True))]
        if 2 < len(parts) <= MOST_REPLANNED:
            graphs = Counter(self.graphs.along(step.direction) for step in plans[0][1:] for _ in step.parts)
            axes = distinct([graphs.most_common(1)[0][0].direction, *self.bodies.main_axes])
            strategies = [Strategy(sign * axes[0], True) for sign in (1, -1)]
            if len(parts) <= FEW_PARTS:
                strategies += [Strategy(sign * axis, False) for axis in axes[:3] for sign in (1, -1)]
            for strategy in strategies:
                if self._budget.left > BUDGET / 2:
                    plans.append(self._take_apart(parts, depth, strategy))
        base = self._base(self.mask(parts))
        return (
            plans[0] if len(plans) == 1 else min(plans, key=lambda steps: self._ordering.effort(steps, base))
        )

    def mask(self, parts: Sequence[int] | Array) -> Array:
        mask = np.zeros(len(self.bodies), bool)
        mask[list(parts)] = True
        return mask

    def _take_apart(self, parts: Sequence[int], depth: int, strategy: Strategy) -> tuple[Step, ...]:
        present, removals = self.mask(parts), list[Step]()
        base = self._base(present)
        units = self._tree.among(parts, present, base) if depth < MOST_NESTING else []
        with progress("planning", len(parts)) as advance:
            while np.count_nonzero(present) > 1:
                # Parts that are clipped in alike come off together, before what they uncover.
                step = self._pressed(present, base) if removals and removals[-1].blocked else None
                step = (
                    step or self._next(present, base, units, depth, strategy) or self._topmost(present, base)
                )
                removals.append(step)
                present[list(step.parts)] = False
                base = base if present[base] else self._base(present)
                units[:] = [unit for unit in units if present[list(unit)].all() and base not in unit]
                if step.blocked and depth < MOST_NESTING:  # it may have been all that tied a group in
                    units = self._tree.among(np.flatnonzero(present).tolist(), present, base)
                advance(len(step.parts))
        return tuple(map(self._turned, self._ordering.tidied([Step((base,), self.up), *reversed(removals)])))

    def _turned(self, step: Step) -> Step:
        return (
            step if step.groups else replace(step, turn=self._fasteners.turn(step.parts[0], step.direction))
        )

    def _base(self, present: Array) -> int:
        """A part that is large, touches many others, and lies at the bottom."""
        parts = np.flatnonzero(present)
        sizes, bottoms = self.bodies.sizes[parts], self.bodies.extents(self.up[None])[0, parts, 0]
        surface = (sizes * np.roll(sizes, 1, axis=1)).sum(axis=1) + 1e-300
        contacts = np.count_nonzero(self.contacts.touching[parts] & present, axis=1)
        merit = np.log(surface) + BASE_BONUS * (np.log1p(contacts) + (bottoms < bottoms.min() + 1e-3))
        likely = parts[merit > merit.max() - BASE_TIE]
        return int(likely[np.argmin((self.bodies.centres[likely] @ self._preferred).round(5))])

    def _next(
        self, present: Array, base: int, units: list[Unit], depth: int, strategy: Strategy
    ) -> Step | None:
        """What comes off next. None if the search has run out of budget. `units` loses those given up."""
        if self._budget.left <= 0:
            return None
        order = [part for part in self._by_size[present[self._by_size]].tolist() if part != base]
        ranked = self._ranked(order, base, present, units, strategy)
        pieces = self._count_pieces(present)

        def holds_others(unit: Unit) -> bool:
            return self._count_pieces(present & ~self.mask(unit)) > pieces

        while True:
            unit_of = {part: unit for unit in units for part in unit}
            movers = [unit_of.get(x, (x,)) for x in ranked if x not in unit_of or unit_of[x][0] == x]
            for unit, path in self._free([x for x in movers if not self._is_held(x, present)], present):
                if holds_others(unit):
                    continue
                if len(unit) > 1:
                    return self._as_group(unit, path.graph.direction, depth)
                copies = [x for x in self._copies[unit[0]] if present[x] and x != base and x not in unit_of]
                copies = [x for x in copies if not self._is_held((x,), present)]
                return self._all_copies(unit[0], copies, path, present) or self._with_copies(
                    unit[0], copies, path, present
                )
            if not units:
                break
            loose = next(self._free([(part,) for part in ranked if part in unit_of], present), None)
            given_up = unit_of[loose[0][0]] if loose else units[0]
            units.remove(given_up)
            units += self._tree.among(given_up, present, base)

        singles = [(part,) for part in order]
        for unit, path in self._free(
            [(part,) for part in ranked if self._is_held((part,), present)], present
        ):
            if not holds_others(unit):
                return Step(unit, path.graph.direction)
        if not (holds_others((base,)) or self._is_held((base,), present)):
            for _, path in self._free([(base,)], present):
                if len(order) == 1 or any(self._free(singles, present & ~self.mask([base]))):
                    return Step((base,), path.graph.direction)
        if step := self._pressed(present, base):
            return step
        if depth < MOST_NESTING and (
            found := stuck.smallest_group(self._paths, self._budget, ranked, base, present, self._preferred)
        ):
            unit = tuple(sorted(found[0], key=lambda part: -self.bodies.box_volumes[part]))
            graphs = [*(x.graph for x in self._paths.of(unit, present) if x.grade == NATURAL), found[1]]
            return self._as_group(unit, next(x for x in graphs if x.frees(unit, present)).direction, depth)
        for unit, path in self._free([*singles, (base,)], present):
            return Step(unit, path.graph.direction)
        if self._budget.left <= 0:
            return None
        outer = self._outer(present, base)
        return stuck.two_moves(self._paths, self._budget, outer, present) or stuck.forced(
            self._paths, outer, present
        )

    def _outer(self, present: Array, base: int) -> list[int]:
        """Some parts that no others rest on, those with the fewest contacts first."""
        order = [part for part in self._by_size[present[self._by_size]].tolist() if part != base]
        order.sort(key=lambda part: np.count_nonzero(self.contacts.touching[part] & present))
        pieces = self._count_pieces(present)
        outer = (part for part in order if self._count_pieces(present & ~self.mask([part])) <= pieces)
        return list(islice(outer, stuck.MOST_CANDIDATES))

    def _pressed(self, present: Array, base: int) -> Step | None:
        if self._budget.left <= 0:
            return None
        return stuck.pressed(self._paths, self._outer(present, base), self._fasteners.holds, present)

    def _is_held(self, unit: Unit, present: Array) -> bool:
        waits = self._fasteners.waits
        return any(present[other] and other not in unit for part in unit for other in waits.get(part, ()))

    def _as_group(self, parts: Sequence[int], direction: Array, depth: int) -> Step:
        if (key := frozenset(parts)) not in self._groups:
            self._groups[key] = self.steps(sorted(parts), depth + 1)
        return Step(tuple(sorted(parts)), direction, groups=(self._groups[key],))

    def _ranked(
        self, parts: list[int], base: int, present: Array, units: list[Unit], strategy: Strategy
    ) -> list[int]:
        """First the farthest from the base, by contacts or along the stack; last those that others lean on.

        Equals stay in order of size, so a nut comes off before its bolt.
        """
        leaders = np.arange(len(present))
        for unit in units:
            leaders[list(unit)] = unit[0]
        a, b = (leaders[ends] for ends in self.contacts.links)
        both = present[a] & present[b]
        inner, outer = np.concatenate([a[both], b[both]]), np.concatenate([b[both], a[both]])
        count, level = len(present), 0
        levels = np.where(self.mask([base]), 0, count)
        while len(reached := outer[(levels[inner] == level) & (levels[outer] == count)]):
            level += 1
            levels[reached] = level
        outward = levels[outer] == levels[inner] + 1
        inner, outer = inner[outward], outer[outward]
        one_support = np.zeros(count, int)
        one_support[outer] = self.kinds[inner]
        has_others = self.mask(outer[one_support[outer] != self.kinds[inner]])
        leaned_on = self.mask(inner[~has_others[outer]])
        if strategy.stack_axis is not None:
            levels = (self.bodies.centres @ strategy.stack_axis).round(3)
        return np.take(
            parts, np.lexsort((-levels[parts], leaned_on[parts] & strategy.supports_last))
        ).tolist()

    def _free(self, units: Sequence[Unit], present: Array) -> Iterator[tuple[Unit, RemovalPath]]:
        for grade in (NATURAL, AWKWARD, BORROWED):
            for unit in units:
                if self._budget.left <= 0:
                    return
                for path in self._paths.of(unit, present):
                    if path.grade == grade and path.graph.frees(unit, present):
                        yield unit, path
                        break

    def _all_copies(self, part: int, copies: list[int], path: RemovalPath, present: Array) -> Step | None:
        """A path no longer than `path` that frees all of a part's copies, where `path` frees only some."""
        rest = present & ~self.mask(copies)
        touching = self.contacts.touching[copies]
        if (touching & ~rest & present).any() or self._count_pieces(rest) > self._count_pieces(present):
            return None
        for graph in [
            path.graph,
            *(
                x.graph
                for x in self._paths.of((part,), present)
                if x.grade == AWKWARD and x.length < path.length
            ),
        ]:
            if all(graph.is_free(other, present) for other in copies):
                return None if graph is path.graph else Step(tuple(copies), graph.direction)
        return None

    def _with_copies(self, part: int, copies: list[int], path: RemovalPath, present: Array) -> Step:
        """Identical parts join the step if this is as good a way out as any that they have."""
        taken, rest = [part], present & ~self.mask([part])
        pieces, touching = self._count_pieces(rest), self.contacts.touching
        for other in copies:
            if other == part or self._budget.left <= 0:
                continue
            paths = self._paths.of((other,), present)
            same = next((x for x in paths if x.graph.direction @ path.graph.direction > PARALLEL), None)
            if same is None or not path.graph.is_free(other, present):
                continue
            better = (x for x in paths if (x.grade, x.length + SHORTER) < (same.grade, same.length))
            if any(x.graph.is_free(other, present) for x in better):
                continue
            rest[other] = False
            resting = (touching[[*taken, other]] & rest).any(axis=1)
            needs_rest = (touching[[*taken, other]] & present).any(axis=1)
            if (resting == needs_rest).all() and self._count_pieces(rest) <= pieces:
                taken.append(other)
            else:
                rest[other] = True
        return Step(tuple(sorted(taken)), path.graph.direction)

    def _topmost(self, present: Array, base: int) -> Step:
        """With no search: the part whose underside is highest goes straight up."""
        parts = np.flatnonzero(present & ~self.mask([base]))
        part = int(parts[self.bodies.extents(self.up[None])[0, parts, 0].argmax()])
        return Step((part,), self.up, blocked=not self.graphs.along(self.up).is_free(part, present))

    def _count_pieces(self, present: Array) -> int:
        return int(np.count_nonzero(present & (self.contacts.pieces(present) == np.arange(len(present)))))
