"""An author's changes to notes, as functions from one list of notes to another."""

import numpy as np

from npr_viewer.assembly.pick import part_at, point_at
from npr_viewer.geometry.arrays import Array
from npr_viewer.notes.placed import Placed
from npr_viewer.notes.points import model_of, point_on
from npr_viewer.scene.selection import selections_for
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.notes import LABELS, Note, Point
from npr_viewer.settings.parts import Selection

NUDGES = np.array([(0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]) * 0.5  # in pixels, for a point on an edge

Notes = tuple[Note, ...]


def tie_at(staging: Staging, x: float, y: float) -> tuple[tuple[Selection, ...], Point] | None:
    """A note's `part` and `at` for what shows at a pixel of a staging from `stage_geometry`."""
    part, point = part_at(staging, x, y), point_at(staging, x, y)
    if part is None or point is None:
        return None
    return selections_for(model_of(staging), [part]), point_on(staging, part, point)


def moved(staging: Staging, placed: Placed, centre: Array, letter: float) -> Notes:
    """The notes, with the middle of one's box at a pixel. A label keeps the point that it has now."""
    return edited(staging, placed, **fixed_at(staging, placed, centre, letter))


def fixed_at(staging: Staging, placed: Placed, centre: Array, letter: float) -> dict[str, object]:
    """The fields of a note that `moved` changes."""
    right, down = ((np.asarray(centre) - placed.anchor) / letter).round(2).tolist()
    changes: dict[str, object] = {"offset": (right + 0.0, 0.0 - down)}
    note = placed.note
    if note.kind in LABELS and not note.at and placed.parts:
        tie = next(filter(None, (tie_at(staging, *placed.anchor + nudge) for nudge in NUDGES)), None)
        changes |= {"part": tie[0], "at": tie[1]} if tie else {}
    return changes


def edited(staging: Staging, placed: Placed, **changes: object) -> Notes:
    """The notes, with other values for some fields of one.

    One of several labels that a note stands for gets a note of its own, which takes that label's place.
    """
    notes, note = list(staging.settings.notes), placed.note
    if _is_shared(placed):
        own = Note(note.kind, selections_for(model_of(staging), placed.parts))
        return (*notes, own._replace(**changes))  # type: ignore[arg-type]
    assert placed.index is not None
    notes[placed.index] = note._replace(**changes)  # type: ignore[arg-type]
    return tuple(notes)


def removed(staging: Staging, placed: Placed) -> Notes:
    """The notes without `placed`. An automatic label has no note to delete, so it is given empty text."""
    if _is_shared(placed):
        return edited(staging, placed, text="")
    return tuple(note for index, note in enumerate(staging.settings.notes) if index != placed.index)


def _is_shared(placed: Placed) -> bool:
    return placed.index is None or (placed.is_item and not placed.note.at)
