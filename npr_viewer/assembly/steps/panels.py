"""A plan's steps, numbered and in the order in which a manual shows them."""

from collections.abc import Sequence
from typing import NamedTuple

from npr_viewer.assembly.plan import Plan, Step, parts_of


class Panel(NamedTuple):
    """A step in its place in the manual."""

    number: str  # 4 for the plan's fourth step, and 4.1, 4.2 for those that build a group for it
    step: Step
    built: list[int]  # the parts that its own go onto
    times: int  # how often it is done, in a group that repeats
    sources: list[str]  # for each of the step's groups, the number of the step that finished it


def panels(plan: Plan) -> list[Panel]:
    """Every step that the reader is shown. A group that repeats is built once."""
    found: list[Panel] = []
    finished: dict[frozenset[int], str] = {}

    def add(steps: Sequence[Step], prefix: str, times: int) -> None:
        built: list[int] = []
        for index, step in enumerate(steps, 1):
            fresh = [group for group in step.groups if plan.times_built(group)]
            for which, group in enumerate(fresh, 1):
                own = frozenset(parts_of(group))
                copies = next((copies for copies in plan.repeats if own in copies), [own])
                add(group, f"{prefix}{index}." + f"{which}." * (len(fresh) > 1), max(len(copies), times))
                finished.update(dict.fromkeys(copies, found[-1].number))
            sources = [finished.get(frozenset(parts_of(group)), "") for group in step.groups]
            if step.spare:
                found.append(Panel(f"{prefix}{index}", step, [], times, sources))
                continue
            if built or step.loose or len(step.groups) > len(fresh):
                found.append(Panel(f"{prefix}{index}", step, built, times, sources))
            built = [*built, *step.parts]

    add(plan.steps, "", 1)
    return found
