"""The figures of a document's pages: numbered, and each taken from an earlier build or drawn."""

from collections.abc import Callable

from npr_viewer.batch.journal import digest, stamps
from npr_viewer.document.conventions import cutting_plane, roman, with_cutting_planes
from npr_viewer.document.entries import Entry
from npr_viewer.document.figures import Figure
from npr_viewer.document.framing import Frame, frames_of
from npr_viewer.document.kept import Kept
from npr_viewer.document.numerals import numbered, warn_of_unseen
from npr_viewer.document.pages import Cell, Pages
from npr_viewer.errors import SettingsError
from npr_viewer.progress import progress
from npr_viewer.scene.scene import Scene


class Series:
    def __init__(self, entries: list[Entry], scenes: list[Scene], pages: Pages, kept: Kept) -> None:
        self.scenes, self.pages, self.kept, self.source = scenes, pages, kept, pages.document.source
        entries = numbered(entries, scenes, self.source)
        self.entries = with_cutting_planes(entries, scenes) if pages.document.is_patent else entries
        self.drawn: list[str] = []  # the names of the views that had to be drawn
        self._frames: dict[int, Frame] = {}
        self._recipes = [
            digest(entry.recipe, stamps(scene.sources)) for entry, scene in zip(entries, scenes, strict=True)
        ]

    def cells(self) -> list[Cell]:
        cells: list[Cell] = []
        with progress("drawing the figures", len(self.entries)) as advance:
            for row, entry in enumerate(self.entries):
                # Framing is skipped too, as it can take longer than drawing: an exploded view needs a plan.
                with self.source.at(entry.place):
                    own = self.kept.recall(key := self._key(row))
                if own is None:
                    draw = self._drawer(row)
                    with self.source.at(entry.place):
                        own = self.kept.drawing(key, draw)
                cells += own
                advance(1)
        self._check_planes(cells)
        warn_of_unseen(self.entries, self.scenes, cells, self.source)
        if self.pages.document.is_patent and len(cells) == 1:  # a single view has no number: 1.84(u)(1)
            return [cells[0]._replace(caption=[], caption_size=0 * cells[0].caption_size)]
        return cells

    def _check_planes(self, cells: list[Cell]) -> None:
        """An author may give a part a letter for its numeral, and that may be a Roman number too."""
        numerals = {numeral.text for cell in cells for numeral in cell.numerals}
        for section in (self.entries[row] for entry in self.entries for row in entry.cut_by):
            if (mark := roman(section.number or 0)) in numerals:
                message = f"its plane is marked {mark}, which is a reference numeral too: change that numeral"
                raise self.source.mistake(section.place, message)

    def _group(self, row: int) -> list[int]:
        group = self.entries[row].group
        return [x for x, other in enumerate(self.entries) if other.group == group] if group else [row]

    def _key(self, row: int) -> str:
        """A figure depends on those that share its scale, and on the sections whose planes it shows."""
        page = self.pages.document.is_patent, self.pages.sight.tolist(), self.pages.millimetre
        group = [(self._recipes[x], bool(self.entries[x].cut_by)) for x in self._group(row)]
        return digest(
            page,
            group,
            [(self._recipes[x], self.entries[x].number) for x in (row, *self.entries[row].cut_by)],
        )

    def _frame(self, row: int) -> Frame:
        if row not in self._frames:
            rows = self._group(row)
            frames = frames_of([self.entries[x] for x in rows], [self.scenes[x] for x in rows], self.pages)
            self._frames |= dict(zip(rows, frames, strict=True))
        return self._frames[row]

    def _drawer(self, row: int) -> Callable[[], list[Cell]]:
        entry = self.entries[row]
        figure = Figure(entry, self.scenes[row], self._frame(row), self.pages, self.kept)
        planes = tuple(
            cutting_plane(self._frame(x).staging, self.entries[x].number or 0) for x in entry.cut_by
        )

        def draw() -> list[Cell]:
            cells = list(figure.cells(planes))
            self.drawn += figure.drawn
            if not all(map(self.pages.holds, cells)):
                raise SettingsError(f"with its caption and notes it does not fit on {self.pages.paper.name}")
            return cells

        return draw
