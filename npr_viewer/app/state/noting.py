"""Adding, moving, rewording and deleting notes. Each edit is one change of the setting `notes`.

The package `notes` is imported only once there is a note, and rays are cast on the helper's thread.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from npr_viewer.app.state.background import in_background
from npr_viewer.app.state.session import without_notes
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.notes import Note, Notes, Point
from npr_viewer.settings.parts import Selection
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.notes.pins import Pin, Pinned
    from npr_viewer.notes.placed import Placed
    from npr_viewer.notes.snapping import Snaps

Pixel = tuple[float, float]
TWO_ENDS = ("measure", "arrow")  # the tools that take two clicks


class Tie(NamedTuple):
    """A point that was clicked."""

    part: tuple[Selection, ...]
    at: Point
    world: Array
    across: tuple[Point, Point] | None = None  # for the centre of a round edge: the ends of a diameter


class Draft(NamedTuple):
    """A note whose text is being typed."""

    note: Note
    pixel: Pixel
    placed: "Placed | None" = None  # None for a new one


class Noting:
    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        self.tool: str | None = None  # the kind of note that a click adds
        self.start: Tie | None = None  # the first end of a measure or an arrow
        self.draft: Draft | None = None
        self.selected: tuple[Note, tuple[int, ...]] | None = None  # with its parts, as it may be many labels
        self.held: tuple[Placed, Array] | None = None  # the note that is being dragged, and its box's middle
        self._pinned: tuple[Scene, Pinned] | None = None
        self._seen: tuple[object, list[tuple[Pin, Placed]]] = None, []
        self._snaps: tuple[object, Snaps | None] = None, None

    def take_pins(self, scene: Scene, pinned: "Pinned") -> None:
        """The notes were laid out for a finished picture."""
        self._pinned, self._seen = (scene, pinned), (None, [])

    def showing(self, staging: Staging | None) -> "list[tuple[Pin, Placed]]":
        """The notes, where they lie in the picture that is on the screen."""
        settings, loaded = self.viewer.settings, self.viewer.loaded
        if not (staging and loaded and settings.has_notes and staging.scene is loaded.scene):
            return []
        if self._seen[0] != (staging, settings.notes):
            from npr_viewer.notes.pins import Pinned

            pinned = self._pinned[1] if self._pinned and self._pinned[0] is loaded.scene else Pinned((), [])
            noted = _with_notes(staging, settings)
            if pinned.notes != settings.notes:
                pinned = pinned.revised(noted)
            self._pinned, self._seen = (
                (loaded.scene, pinned),
                ((staging, settings.notes), pinned.follow(noted)),
            )
        return self._seen[1]

    def under(self, staging: Staging | None, pixel: Pixel) -> "Placed | None":
        """Insets may lie under labels, so the smallest box wins."""
        boxes = (
            x for _, x in self.showing(staging) if (x.box[0] <= pixel).all() and (pixel <= x.box[1]).all()
        )
        return min(boxes, key=lambda placed: np.ptp(placed.box, axis=0).prod(), default=None)

    def chosen(self, staging: Staging | None) -> "Placed | None":
        own = (x for _, x in self.showing(staging) if self.selected in ((x.note, x.parts), (x.note, ())))
        return next(own, None)

    def use(self, tool: str | None) -> None:
        """Take a tool up, or put it down if it is in use."""
        if tool and self.viewer.settings.drafting.on_paper:
            self.viewer.messages.say("Notes are added with no paper, scale or sheet: see the View tab")
            return
        self.tool, self.start, self.draft = None if tool == self.tool else tool, None, None

    def snaps(self) -> "Snaps | None":
        """None until those of this view are found, which this begins."""
        loaded, settings = self.viewer.loaded, without_notes(self.viewer.shown())
        if loaded and self._snaps[0] != (loaded.scene, settings) and not self.viewer.helper.busy:
            key = loaded.scene, settings
            self._snaps = key, None
            in_background(self.viewer, _find_snaps, lambda snaps: setattr(self, "_snaps", (key, snaps)))
        return self._snaps[1] if loaded and self._snaps[0] == (loaded.scene, settings) else None

    def click(self, pixel: Pixel, reach: float) -> None:
        """With the tool. The ends of a measure snap to what is within `reach` pixels."""
        tool, known = self.tool, self.snaps() if self.tool in TWO_ENDS else None

        def find(staging: Staging) -> tuple[Tie | None, tuple[float, ...]]:
            from npr_viewer.notes.layout import letter_of
            from npr_viewer.notes.pins import caption_anchor

            snaps = (known or _find_snaps(staging)) if tool in TWO_ENDS else None
            offset = (pixel - caption_anchor(staging)) / letter_of(staging) * (1, -1)
            return _tie(staging, pixel, snaps, reach), tuple(offset.round(2).tolist())

        def found(result: tuple[Tie | None, tuple[float, ...]]) -> None:
            tie, offset = result
            if tool is None or tool != self.tool:
                return
            if tie is None and tool == "leader":
                self.draft = Draft(Note("caption", offset=offset), pixel)
            elif tie is None:
                self.viewer.messages.say("Click a point of the model")
            elif tool == "leader":
                self.draft = Draft(Note(tool, tie.part, tie.at), pixel)
            elif tool not in TWO_ENDS:
                self._add(Note(tool, tie.part, tie.at))
            elif (start := self.start) is None:
                self.start = tie
            elif (start.part, start.at) != (tie.part, tie.at):
                self._add(Note(tool, start.part, start.at, tie.part * (tie.part != start.part), tie.at))
            elif tool == "measure" and tie.across:
                self._add(Note(tool, tie.part, tie.across[0], to=tie.across[1], text="Ø{}"))

        in_background(self.viewer, find, found)

    def reword(self, placed: "Placed") -> None:
        x, y = placed.box.mean(axis=0).tolist()
        self.draft = Draft(placed.note, (x, y), placed)

    def finish(self, staging: Staging, text: str | None) -> None:
        """End the draft, or with no `text` give it up. Empty text leaves a label with its name or number."""
        from npr_viewer.notes import edits

        draft, self.draft = self.draft, None
        if draft is None or text is None:
            return
        words, noted = text.strip().replace("\\n", "\n") or None, _with_notes(staging, self.viewer.settings)
        if draft.placed is None:
            if words or draft.note.kind != "caption":
                self._add(draft.note._replace(text=words))
        elif words != draft.note.text and self._is_current(draft.placed):
            is_gone = not words and draft.note.kind == "caption"
            self.put(
                edits.removed(noted, draft.placed)
                if is_gone
                else edits.edited(noted, draft.placed, text=words)
            )

    def drag(self, placed: "Placed", travel: Pixel) -> None:
        """The picture is drawn without its notes meanwhile, and the settings change only at the drop."""
        self.held, self.viewer.shows_notes = (placed, placed.box.mean(axis=0) + travel), False

    def drop(self) -> None:
        if (held := self.held) is None:
            return

        def move(staging: Staging) -> tuple[Note, ...] | None:
            from npr_viewer.notes.edits import moved
            from npr_viewer.notes.layout import letter_of

            return moved(staging, *held, letter_of(staging)) if self._is_current(held[0]) else None

        def moved(notes: tuple[Note, ...] | None) -> None:
            self.held, self.viewer.shows_notes = None, True
            if notes and self.viewer.settings.notes == before:
                self.put(notes)

        before = self.viewer.settings.notes
        in_background(self.viewer, move, moved, lambda: moved(None))

    def delete(self, staging: Staging | None) -> None:
        """The selected note, which need not show."""
        from npr_viewer.notes.edits import removed

        if staging and (placed := self.chosen(staging)) and self.selected == (placed.note, placed.parts):
            self.put(removed(_with_notes(staging, self.viewer.settings), placed))
        elif self.selected:
            self.put(tuple(note for note in self.viewer.settings.notes if note != self.selected[0]))
        self.selected = None

    def put(self, notes: tuple[Note, ...]) -> None:
        """Change the notes as one step of the history. A note that is new in them gets selected."""
        before = set(self.viewer.settings.notes)
        self.viewer.session.change({"notes": Notes().dump(notes)})
        self.selected = next(((note, ()) for note in self.viewer.settings.notes if note not in before), None)
        self.viewer.selected = frozenset()
        self.viewer.remember()

    def _add(self, note: Note) -> None:
        self.tool = self.start = None
        self.put((*self.viewer.settings.notes, note))

    def _is_current(self, placed: "Placed") -> bool:
        """Undo or a saved file may have changed the notes during an edit."""
        return placed.index is None or self.viewer.settings.notes[placed.index :][:1] == (placed.note,)


def _with_notes(staging: Staging, settings: Settings) -> Staging:
    return replace(
        staging, settings=replace(staging.settings, notes=settings.notes, lettering=settings.lettering)
    )


def _find_snaps(staging: Staging) -> "Snaps":
    from npr_viewer.notes.snapping import find_snaps

    return find_snaps(staging)


def _tie(staging: Staging, pixel: Pixel, snaps: "Snaps | None", reach: float) -> Tie | None:
    from npr_viewer.assembly.pick import picked
    from npr_viewer.notes.points import model_of, point_on
    from npr_viewer.scene.selection import selections_for

    across = None
    if snaps and (row := snaps.nearest(*pixel, reach)) is not None:
        part, point, rim = snaps.parts[row], snaps.points[row], snaps.rims[row]
        if snaps.radii[row]:
            across = point_on(staging, int(part), rim), point_on(staging, int(part), 2 * point - rim)
    else:
        (part,), (point,) = picked(staging, np.array([pixel], float))
    if part < 0:
        return None
    names = selections_for(model_of(staging), [int(part)])
    return Tie(names, point_on(staging, int(part), point), point, across)
