"""Matching the parts that a plan lists to those of a model, which may have been exported in another order."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.labelling.bom import tidy_name
from npr_viewer.assembly.mechanics.bodies import bodies_of
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.scene import Scene

# Plans of STEP files that version 0.2.0 wrote have OpenCASCADE's names for the types of shape.
SHAPE_TYPE = re.compile(r"(SOLID|COMPOUND|COMPSOLID|SHELL|FACE)( \d+)?")
SAME_PLACE = 1e-3  # as a share of the model's radius


class ListedPart(NamedTuple):
    """A row of a plan's list of parts. Each key may be missing."""

    name: str | None = None
    centre: Array | None = None  # in the file's coordinates
    label: str | None = None


def part_centres(scene: Scene) -> Array:
    """(parts, 3), in the file's coordinates."""
    return scene.instances.in_file(bodies_of(scene).centres)


def match_parts(listed: Sequence[ListedPart], scene: Scene, notes: list[str]) -> dict[int, int]:
    """For each listed part that the scene still has, its index there. Doubts are added to `notes`.

    Parts are matched by name, and those of one name by where they are. Raises ValueError if the plan is
    another model's.
    """
    names, centres = [part.name for part in scene.parts], part_centres(scene)
    reach = SAME_PLACE / scene.instances.file_unit
    theirs = np.array([np.full(3, np.nan) if row.centre is None else row.centre for row in listed])
    found: dict[int, int] = {}
    same_count = len(listed) == len(names)
    if not same_count and (not listed or any(row.name is None for row in listed)):
        raise ValueError(f"the plan is for {len(listed)} parts, and {scene.name} has {len(names)}")

    def pair_off(key: Callable[[str], Hashable], farthest: float = np.inf) -> None:
        """Among the rows and parts that are left and share a key, the nearest first, or else in order."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        taken = set(found.values())
        for index, row in enumerate(listed):
            if index not in found and row.name is not None:
                groups[key(row.name)][0].append(index)
        for index, name in enumerate(names):
            if index not in taken:
                groups[key(name)][1].append(index)
        for rows, parts in groups.values():
            gaps = np.nan_to_num(np.linalg.norm(theirs[rows, None] - centres[parts], axis=2), nan=1e300)
            wanted = len(found) + min(gaps.shape)
            for flat in np.argsort(np.maximum(gaps, reach), axis=None, kind="stable"):
                row_number, part = rows[flat // len(parts)], parts[flat % len(parts)]
                if len(found) == wanted or gaps.flat[flat] > farthest:
                    break
                if row_number not in found and part not in taken:
                    found[row_number] = part
                    taken.add(part)

    from_step = same_count and scene.format == "step"
    for index, row in enumerate(listed):
        if row.name is None or (from_step and row.centre is None and SHAPE_TYPE.fullmatch(row.name)):
            found[index] = index
    if any(listed[index].name not in (None, names[index]) for index in found):
        # STEP parts keep their numbers, though a product's name may since have gone to other rows too.
        found |= {index: index for index, row in enumerate(listed) if row.name == names[index]}
    pair_off(str)
    pair_off(tidy_name)
    by_name = set(found)
    pair_off(lambda _: None, reach)

    # A renamed part whose place is not known is taken by its index, if the rest have kept theirs.
    left = [index for index in range(len(listed)) if index not in found]
    if same_count and all(row == part for row, part in found.items()) and len(left) <= len(found):
        found |= {index: index for index in left if listed[index].centre is None}
    if 2 * len(found) < len(listed):
        raise ValueError(
            f"{scene.name} has no part {listed[left[0]].name!r:.80}: is this another model's plan?"
        )

    if renamed := sorted(found.keys() - by_name):
        was, now = listed[renamed[0]].name, names[found[renamed[0]]]
        others = f", and so for {len(renamed) - 1} more" if len(renamed) > 1 else ""
        notes.append(
            f"the name {was!r:.80} has no effect, as the model calls that part {now!r:.80}{others}; "
            'to rename a part, give it a "label"'
        )
    moves = np.linalg.norm(theirs[list(found)] - centres[list(found.values())], axis=1)
    if np.count_nonzero(moves > reach) > len(found) / 2:
        notes.append(f"most of its parts are somewhere else in {scene.name}: is this another model's plan?")
    return found
