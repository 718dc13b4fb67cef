"""What a manual says, and how that is set."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from npr_viewer.assembly.exploded.occlusion import ViewAngles
from npr_viewer.assembly.labelling.bom import tidy_name
from npr_viewer.assembly.labelling.labels import pill
from npr_viewer.assembly.plan import Plan
from npr_viewer.assembly.steps.step_views import StepView
from npr_viewer.geometry.arrays import Array
from npr_viewer.page.page import Fill, Item, Text
from npr_viewer.page.text_fitting import wrapped
from npr_viewer.settings.kinds import RGBA

TITLE, HEADING, BODY, SMALL = 120, 84, 34, 27  # in pixels, of which A4 has 8 to a millimetre
LEADING = 1.25
SMALLEST = 0.5  # text that is too long for its room shrinks to this share of its size, and only then is cut


def action(plan: Plan, view: StepView) -> str:
    """What to do. Where there are several kinds of part, each has the number of its balloon."""
    panel, step = view.panel, view.step
    counts, groups = Counter(plan.numbers[step.loose].tolist()), Counter(panel.sources)
    things = [f"{count} × " * (count > 1) + f"what you built in step {x}" for x, count in groups.items()]
    for number, count in counts.items():
        key = f" ({number})" * (len(counts) > 1)
        things.append(f"{count} × " * (count > 1) + _called(plan, number, step.loose) + key)
    if step.spare:
        return f"Keep aside {', '.join(things)}."
    if not panel.built:
        aside = bool(panel.number.partition(".")[0] != "1" and "." in panel.number)
        return f"{'Separately, start' if aside else 'Start'} with {', '.join(things)}."
    listed, slid = ", ".join(things), ", and slide into place" * (step.slide is not None)
    if step.turn:
        return f"Screw {listed}{slid or ' into place'}{', turning anticlockwise' * (step.turn < 0)}."
    return f"Fit {listed}{slid}."


def _called(plan: Plan, number: int, parts: Sequence[int]) -> str:
    """An item's name. If that lists its parts' several names, it is only those of the parts at hand."""
    name = plan.listed[number - 1].name
    own = dict.fromkeys(tidy_name(plan.names[part]) for part in parts if plan.numbers[part] == number)
    return ", ".join(own) if own.keys() <= set(name.split(", ")) else name


def turn(before: ViewAngles, now: ViewAngles) -> str:
    """How to turn the model, so that it looks as the step shows it. A small turn needs no word."""
    # An eye that goes round to the right sees the model turn clockwise, as seen from above.
    swing = (now[0] - before[0] + 180) % 360 - 180
    way = "to the left" if swing > 0 else "to the right"
    around = "halfway round" if abs(swing) > 145 else way if abs(swing) > 20 else ""
    if before[1] * now[1] < 0:
        tilt = "to see its underside" if now[1] < 0 else "upright again"
    else:
        tilt = "" if abs(now[1] - before[1]) < 20 else "toward you" if now[1] > before[1] else "away from you"
    moves = [f"{verb} it {how}" for verb, how in (("turn", around), ("tilt", tilt)) if how]
    return (", and ".join(moves).replace(" it ", " the assembly ", 1).capitalize() + ".") * bool(moves)


def fitted(text: str, size: float, room: Array, bold: bool = False) -> tuple[list[str], float]:
    """The lines, and the greatest size up to `size` at which they fit a width and a height."""
    for own in size * np.linspace(1, SMALLEST, 6):
        lines, most = wrapped(text, own, room[0], bold), max(int(room[1] / (LEADING * own)), 1)
        if len(lines) <= most:
            return lines, own
    return [*lines[: most - 1], lines[most - 1][:-1] + "…"], own


def paragraph(
    text: str, corner: Array, room: Array, size: float, color: RGBA, bold: bool = False
) -> tuple[list[Text], float]:
    """Set from a top left corner. It also gives the level just below the last line."""
    lines, size = fitted(text, size, room, bold)
    levels = corner[1] + LEADING * size * np.arange(len(lines) + 1)
    rows = zip(lines, levels, strict=False)
    return [Text(corner[0], y + 0.9 * size, line, size, color, bold=bold) for line, y in rows], levels[-1]


def badge(label: object, centre: Array, radius: float, disc: RGBA, ink: RGBA) -> list[Item]:
    size = radius * min(1.2, 2.9 / len(str(label)))
    text = Text(centre[0], centre[1] + 0.35 * size, str(label), size, ink, "middle", bold=True)
    return [Fill(pill(centre, np.full(2, radius)), disc), text]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)
