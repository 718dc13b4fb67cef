"""A plan as JSON, which a user may edit and pass back."""

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from npr_viewer.assembly.plan import Plan, Step, parts_of, renumbered
from npr_viewer.assembly.planning import author_keys
from npr_viewer.assembly.planning.plan_matching import ListedPart, match_parts, part_centres
from npr_viewer.errors import NprWarning, SettingsError
from npr_viewer.geometry.arrays import unit
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.kinds import nearest

VERSION = 1
PLAN_KEYS = ("version", "parts", "steps", *author_keys.AUTHOR_PLAN_KEYS)
STEP_KEYS = (
    "parts",
    "direction",
    "blocked",
    "slide",
    "turn",
    "doubt",
    "groups",
    *author_keys.AUTHOR_STEP_KEYS,
)
MOST_NESTING = 16  # groups within groups
LONGEST_SLIDE = 2  # in world units, where the model is 2 across


class Written(NamedTuple):
    """What a plan's file says, by the model's part numbers. Parts that are new to it are in no step."""

    steps: tuple[Step, ...]
    labels: dict[int, str]
    lost: list[str]  # the names of the listed parts that the model no longer has
    wishes: author_keys.Wishes


def plan_json(scene: Scene, plan: Plan) -> str:
    return plan_text(plan_data(scene, plan))


def plan_data(scene: Scene, plan: Plan) -> dict[str, Any]:
    """`scene` is the model as it was read. Each part has a row, even where several are planned as one."""
    scale = scene.instances.file_unit
    decimals = 5 + round(math.log10(scale))  # five digits of the model's size
    centres = (part_centres(scene).round(decimals) + 0.0).tolist()
    parts = [{"name": x.name, "centre": centre} for x, centre in zip(scene.parts, centres, strict=True)]
    members = defaultdict(list)
    for part, owner in enumerate(range(len(parts)) if plan.owners is None else plan.owners.tolist()):
        members[owner].append(part)
    for part, label in plan.labels.items():
        parts[members[part][0]]["label"] = label
    for owner, own in members.items():
        parts[own[0]] |= author_keys.part_keys(plan.wishes, owner, scale)

    def row_of(step: Step) -> dict[str, Any]:
        row: dict[str, Any] = {
            "parts": [member for part in step.parts for member in members[part]],
            "direction": (step.direction.round(9) + 0.0).tolist(),
            "blocked": step.blocked,
        }
        slide = None if step.slide is None else ((step.slide / scale).round(decimals) + 0.0).tolist()
        optional: dict[str, Any] = {"slide": slide, "turn": step.turn, "doubt": step.doubt}
        optional |= {key: getattr(step, key) for key in author_keys.AUTHOR_STEP_KEYS}
        optional["groups"] = [[row_of(inner) for inner in group] for group in step.groups]
        return row | {key: value for key, value in optional.items() if value}

    paging = {"steps_per_page": count} if (count := plan.wishes.steps_per_page) else {}
    return {"version": VERSION, **paging, "parts": parts, "steps": [row_of(step) for step in plan.steps]}


def plan_text(data: Mapping[str, Any]) -> str:
    """One line for each part and each step, so that moving a step is moving a line."""

    def line(row: Mapping[str, Any], indent: str) -> str:
        text = json.dumps({key: row[key] for key in row if key != "groups"}, ensure_ascii=False)
        groups = [_rows([line(x, indent + "  ") for x in group], indent) for group in row.get("groups", ())]
        return f'{text[:-1]}, "groups": [{", ".join(groups)}]}}' if groups else text

    values = {
        key: _rows([line(row, "    ") for row in value], "  ")
        if isinstance(value, list)
        else json.dumps(value)
        for key, value in data.items()
    }
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in values.items()) + "\n}\n"


def _rows(lines: Sequence[str], indent: str) -> str:
    return "[\n" + ",\n".join(f"{indent}  {line}" for line in lines) + f"\n{indent}]"


def written_plan(scene: Scene, path: str, reread: bool) -> tuple[int | None, Written]:
    """The file's hash, and what it says. With `reread`, it is read again if it has changed."""
    known = _files(scene)
    if reread or path not in known:
        try:
            stamp = hash(Path(path).read_bytes())
        except (OSError, ValueError):
            stamp = None
        if path not in known or known[path][0] != stamp:
            known[path] = stamp, read_plan(Path(path), scene)
    return known[path]


@cached
def _files(scene: Scene) -> dict[str, tuple[int | None, Written]]:
    return {}


def read_plan(path: Path, scene: Scene) -> Written:
    """`blocked` and `doubt` are not read, as they are worked out again."""
    try:
        notes: list[str] = []
        plan = _plan(json.loads(path.read_bytes()), scene, notes)
    except OSError as error:
        problem = error.strerror
    except json.JSONDecodeError as error:
        problem = f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        problem = "a plan must be saved as UTF-8"
    except RecursionError:
        problem = "its lists are nested too deeply"
    except ValueError as error:
        problem = str(error)
    else:
        for note in notes:
            warnings.warn(f"{path}: {note}", NprWarning, stacklevel=2)
        return plan
    raise SettingsError(f"{path}: {problem}")


def _plan(data: Any, scene: Scene, notes: list[str]) -> Written:
    if not isinstance(data, dict) or not isinstance(data.get("steps"), list):
        raise ValueError('a plan needs a list of "steps"; `npr-viewer manual MODEL -o plan.json` writes one')
    if data.get("version", VERSION) != VERSION:
        raise ValueError(f"version is {data['version']!r:.40}, and this npr-viewer reads version {VERSION}")
    rows = data.get("parts", [{}] * len(scene.parts))
    if not isinstance(rows, list):
        raise ValueError('"parts" must be a list, such as [{"name": "bolt"}]')
    listed = [_listed_part(row, index) for index, row in enumerate(rows)]
    found = match_parts(listed, scene, notes)
    names = [scene.parts[found[n]].name if n in found else str(row.name) for n, row in enumerate(listed)]

    step_rows: list[Any] = []
    steps = _steps(data["steps"], names, scene.instances.file_unit, step_rows, 0)
    wishes = author_keys.read_wishes(data, rows, found, scene.instances.file_unit)
    wanted = {row for row, part in found.items() if part not in wishes.omitted}
    if missing := sorted(wanted - set(parts_of(steps))):
        others = f", nor are {len(missing) - 1} more" if len(missing) > 1 else ""
        raise ValueError(f"{_named(missing[0], names)} is in no step{others}")
    notes += _unknown_keys([data], PLAN_KEYS, "a plan")
    notes += _unknown_keys(rows, (*ListedPart._fields, *author_keys.AUTHOR_PART_KEYS), "a part")
    notes += _unknown_keys(step_rows, STEP_KEYS, "a step")
    labels = {part: label for row, part in found.items() if (label := listed[row].label)}
    return Written(
        renumbered(steps, found), labels, [x for n, x in enumerate(names) if n not in found], wishes
    )


def _steps(rows: list[Any], names: Sequence[str], scale: float, seen: list[Any], depth: int) -> list[Step]:
    """Of the plan or of a group. Each row that is read is added to `seen`."""
    steps: list[Step] = []
    step_of: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        try:
            step, groups = _step(row, len(names), scale), row.get("groups", [])
            if not (isinstance(groups, list) and all(isinstance(group, list) for group in groups)):
                raise ValueError('"groups" must be a list of lists of steps')
            if groups and depth == MOST_NESTING:
                raise ValueError(f"groups can be nested {MOST_NESTING} deep")
            inner = tuple(tuple(_steps(group, names, scale, seen, depth + 1)) for group in groups)
        except ValueError as error:
            raise ValueError(f"step {number}: {error}") from None
        steps.append(replace(step, groups=inner))
        seen.append(row)
        for part in step.parts:
            if part in step_of:
                raise ValueError(f"step {number}: {_named(part, names)} is already in step {step_of[part]}")
            step_of[part] = number
    return steps


def _unknown_keys(rows: Sequence[Any], known: Sequence[str], what: str) -> list[str]:
    keys = list(
        dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row if key not in known)
    )
    if not keys:
        return []
    others = f", nor have {len(keys) - 1} more" if len(keys) > 1 else ""
    return [f"the key {keys[0]!r:.40} has no effect in {what}{others}: {nearest(keys[0], known)}"]


def _listed_part(row: Any, index: int) -> ListedPart:
    name, centre, label = map((row if isinstance(row, dict) else {"name": row}).get, ListedPart._fields)
    if not (isinstance(name, str | None) and isinstance(label, str | None)):
        raise ValueError(f'part {index}: "name" and "label" must be text, in quotes')
    if centre is not None and not _is_vector(centre):
        raise ValueError(f'part {index}: "centre" must be three numbers')
    return ListedPart(name, centre and np.array(centre, float), label and " ".join(label.split()))


def _is_vector(value: Any) -> bool:
    numbers: list[Any] = value if isinstance(value, list) and len(value) == 3 else [None]
    return all(type(x) in (int, float) and abs(x) < 1e100 for x in numbers)


def _step(row: Any, count: int, scale: float) -> Step:
    parts, direction = (row.get("parts"), row.get("direction")) if isinstance(row, dict) else (None, None)
    if not isinstance(parts, list) or not parts:
        raise ValueError('"parts" must be a list of one index or more, such as [0, 3]')
    for part in parts:
        if type(part) is not int or not 0 <= part < count:
            raise ValueError(f"there is no part {json.dumps(part):.40}: they run from 0 to {count - 1}")
    if not (direction and _is_vector(direction)) or math.hypot(*direction) < 1e-20:
        raise ValueError('"direction" must be three numbers, not all 0, such as [0, 0, 1]')
    slide, turn = row.get("slide"), row.get("turn", 0)
    if slide is not None and not (_is_vector(slide) and math.hypot(*slide) * scale < LONGEST_SLIDE):
        raise ValueError('"slide" must be three numbers, and no longer than the model, such as [0, 5, 0]')
    if type(turn) is not int or abs(turn) > 1:
        raise ValueError('"turn" must be 1 for a right-hand thread, -1 for a left-hand one, or 0')
    slide = np.array(slide, float) * scale if slide and math.hypot(*slide) * scale > 1e-9 else None
    return Step(
        tuple(parts),
        unit(np.array(direction, float)),
        slide=slide,
        turn=turn,
        **author_keys.read_step_keys(row),
    )


def _named(part: int, names: Sequence[str]) -> str:
    return f"part {part} ({names[part]:.60})"
