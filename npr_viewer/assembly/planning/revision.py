"""An author's plan, tested against the model as it is now, and with steps for the parts that are new."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from npr_viewer.assembly.mechanics.shape import PARALLEL
from npr_viewer.assembly.plan import Step, every_step, parts_of
from npr_viewer.assembly.planning.planner import Planner
from npr_viewer.geometry.arrays import Array, components
from npr_viewer.progress import progress

NEW = "new in the model, so this step is a proposal"
BLOCKING_COST = 4  # what a blocked path counts for, against a neighbour that comes in another order


def checked(planner: Planner, steps: Sequence[Step], spares: Collection[int] = ()) -> tuple[Step, ...]:
    """With each path tested, and with steps of their own for parts that have to arrive joined."""
    result, placed = list[Step](), planner.mask([])
    with progress("checking the plan", len(steps)) as advance:
        for step in steps:
            groups = [checked(planner, group) for group in step.groups]
            spare = bool(result) and all(part in spares for part in step.parts)
            if result and not spare:
                groups += [planner.steps(parts) for parts in _joined(planner, step, placed)]
            elif not result and len(step.parts) > 1 and step.loose:
                groups = [planner.steps(step.parts)]
            blocked = not planner.graphs.clear(step, placed)
            result.append(replace(step, blocked=blocked, groups=tuple(groups), spare=spare))
            placed |= planner.mask(step.parts)
            advance(1)
    return tuple(result)


def _joined(planner: Planner, step: Step, placed: Array) -> list[list[int]]:
    """The sets of the step's loose parts that block each other, or that rest on each other alone."""
    graph, touching = planner.graphs.along(step.direction), planner.contacts.touching
    own, loose = planner.mask(step.loose), step.loose
    links = [(part, other) for part in loose for other in graph.blockers(part, own)]
    hanging = [part for part in loose if not (touching[part] & placed).any()]
    links += [(part, other) for part in hanging for other in np.flatnonzero(touching[part] & own).tolist()]
    piece = components(len(own), *np.array(links, np.int32).reshape(-1, 2).T)
    return [np.flatnonzero(piece == root).tolist() for root in np.flatnonzero(np.bincount(piece) > 1)]


def with_new_parts(planner: Planner, steps: Sequence[Step], new: Sequence[int]) -> list[Step]:
    """The author's steps keep their order, and each new part goes where it disturbs them least.

    A fresh plan of the whole model gives its path, and which of its neighbours should come before it.
    """
    result, wanted = list(steps), set(new)
    fresh = planner.plan([*parts_of(steps), *new])
    grouped = {part for step in fresh for group in step.groups for part in parts_of(group)}
    ranks = np.zeros(len(planner.bodies), int)
    for rank, step in enumerate(every_step(fresh)):
        ranks[step.loose] = rank
    for step in every_step(fresh):
        if parts := tuple(part for part in step.loose if part in wanted):
            proposed = replace(step, parts=parts, groups=(), doubt=NEW)
            result = _inserted(planner, result, proposed, ranks, grouped.issuperset(parts))
    return result


def _inserted(planner: Planner, steps: Sequence[Step], new: Step, ranks: Array, grouped: bool) -> list[Step]:
    """Parts that the fresh plan has `grouped` go into the author's group that holds all that they touch."""
    result = list(steps)
    beside = planner.contacts.touching[list(new.parts)].any(axis=0) & planner.mask(parts_of(steps))
    for index, step in enumerate(steps if grouped and beside.any() else ()):
        for which, group in enumerate(step.groups):
            if not (beside & ~planner.mask(parts_of(group))).any():
                groups = list(step.groups)
                groups[which] = tuple(_inserted(planner, group, new, ranks, grouped))
                result[index] = replace(step, parts=step.parts + new.parts, groups=tuple(groups))
                return result
    place = _best_place(planner, steps, new, ranks)
    if place > 1 and _can_share(planner, before := steps[place - 1], new):
        result[place - 1] = replace(before, parts=before.parts + new.parts, doubt=NEW)
    else:
        result.insert(place, new)
    return result


def _best_place(planner: Planner, steps: Sequence[Step], new: Step, ranks: Array) -> int:
    """Among equal places, the one after its copies, or else the first."""
    own, beside = planner.mask(new.parts), planner.contacts.touching[list(new.parts)].any(axis=0)
    costs, rank = np.zeros(len(steps) + 1), ranks[new.parts[0]]
    for index, step in enumerate(steps):
        theirs = planner.mask(step.parts)
        order = ranks[theirs & beside] - rank
        costs[: index + 1] += BLOCKING_COST * (not planner.graphs.clear(step, own)) + (order < 0).any()
        costs[index + 1 :] += BLOCKING_COST * (not planner.graphs.clear(new, theirs)) + (order > 0).any()
        costs[index + 1] -= 0.5 * _can_share(planner, step, new)
    return int(costs[1:].argmin()) + 1 if steps else 0


def _can_share(planner: Planner, step: Step, new: Step) -> bool:
    copies = next(group for group in planner.identical if new.parts[0] in group)
    same_way = step.direction @ new.direction > PARALLEL and step.slide is None and new.slide is None
    return bool(same_way and not step.groups and set(step.parts) <= set(copies))
