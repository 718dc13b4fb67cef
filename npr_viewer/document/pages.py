"""A document's pages: their margins, the room that a figure gets, and the flow of figures over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from npr_viewer.batch.journal import digest
from npr_viewer.document.entries import Document
from npr_viewer.geometry.arrays import Array
from npr_viewer.notes.lettering import CAP_HEIGHT
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Item, Layer, Page, Text
from npr_viewer.page.paper import BLACK, WHITE, Paper

# In millimetres. The margins are left, top, right and bottom.
PATENT_MARGINS = np.array([25.0, 25, 15, 10])  # 37 CFR 1.84(g) and PCT Rule 11.6(c)
SAFETY = 1.0  # within those, for a printer or a scanner that is not exact
PLAIN_MARGIN = 15.0
GAP = 8.0  # between figures
NUMBER_ROOM = 5.0  # under a sheet's number
ALONE_MARGIN = 3.0  # around a figure that is a file of its own
# In a patent, the numbers of figures and of sheets are larger than the numerals: 37 CFR 1.84(t) and (u).
CAPTION_GROWTH, SHEET_NUMBER_GROWTH = 1.55, 1.3
PAGE_NUMBER = 2.5  # the height of any other document's


class Numeral(NamedTuple):
    text: str
    name: str
    model: str  # its name
    parts: tuple[int, ...]


class Cell(NamedTuple):
    """A figure that is ready for a page, about its model's middle. Lengths are in the page's pixels."""

    key: str  # a digest of all that it shows
    name: str
    number: str  # what the list of numerals calls it
    layers: list[Layer]
    box: Array  # (2, 2): around it, without its caption
    caption: list[Item]  # about the middle of the top of its strip
    caption_size: Array
    numerals: list[Numeral]
    is_turned: bool = False  # it lies on its side, with its top to the left (PCT Rule 11.13(j))
    starts_page: bool = False

    @property
    def left(self) -> float:
        """How far it reaches to that side, with its caption."""
        return max(-self.box[0, 0], self.caption_size[0] / 2)

    @property
    def whole(self) -> Array:
        right = max(self.box[1, 0], self.caption_size[0] / 2)
        return np.array([self.left + right, np.ptp(self.box[:, 1]) + self.caption_size[1]])


class Pages:
    def __init__(self, document: Document, letter: float) -> None:
        """`letter` is the height of the largest numerals, in millimetres."""
        sides = np.array(document.paper.sizes[-1], float)
        width, height = np.ceil(sides * document.dpi / 25.4).astype(int).tolist()
        self.paper = Paper(document.paper.name, document.paper.sizes[-1], (width, height))
        self.document, self.millimetre = document, self.paper.density
        margins = (
            PATENT_MARGINS + SAFETY if document.is_patent else np.full(4, min(PLAIN_MARGIN, min(sides) / 14))
        )
        self._number = SHEET_NUMBER_GROWTH * letter if document.is_patent else PAGE_NUMBER
        self._top = margins[1] * self.millimetre
        margins[1] += (self._number + NUMBER_ROOM) * document.is_patent
        self.corner = margins[:2] * self.millimetre
        # The size of the area within the margins, which 37 CFR 1.84(g) calls the sight.
        self.sight = (sides - margins[:2] - margins[2:]) * self.millimetre

    def rooms(self, per_page: int, is_turned: bool) -> list[Array]:
        """The size of a cell, for each way to divide a page into so many."""
        sight, gap = self._sight(is_turned), GAP * self.millimetre
        grids = np.array([(x, per_page // x) for x in range(1, per_page + 1) if per_page % x == 0])
        return list(np.maximum(np.floor((sight + gap) / grids - gap), 1))

    def holds(self, cell: Cell) -> bool:
        """Whether it fits within the margins."""
        sight = self._sight(cell.is_turned)
        return bool((cell.whole <= sight + SAFETY * self.millimetre).all())

    def flowed(self, cells: Sequence[Cell]) -> list[tuple[Page, str]]:
        """Each page with a digest of what it shows. Figures keep their order, in rows from the top.

        The pages are as few as can be, and then as evenly filled, as TeX breaks a paragraph into lines.
        """
        best: list[tuple[tuple[int, float], list[list[list[Cell]]]]] = [((0, 0), [])]  # for the first n cells
        for stop in range(1, len(cells) + 1):
            tries = []
            for start in reversed(range(stop)):
                if (rows := self._rows(cells[start:stop])) is None:
                    break
                (count, unevenness), earlier = best[start]
                spare = 1 - sum(cell.whole.prod() for cell in cells[start:stop]) / self.sight.prod()
                tries.append(((count + 1, unevenness + spare**2), [*earlier, rows]))
            best.append(min(tries, key=lambda each: each[0]))
        sheets = best[-1][1]
        return [self._page(rows, number, len(sheets)) for number, rows in enumerate(sheets, 1)]

    def alone(self, cell: Cell) -> Page:
        margin = ALONE_MARGIN * self.millimetre
        layers = _set_down(cell, np.array([margin + cell.left, margin]), [cell])
        width, height = (cell.whole + 2 * margin).tolist()
        return Page((width, height), tuple(layers), WHITE, 1 / self.millimetre, cell.name)

    def _sight(self, is_turned: bool) -> Array:
        return self.sight[::-1] if is_turned else self.sight

    def _rows(self, cells: Sequence[Cell]) -> list[list[Cell]] | None:
        """None if they do not fit on one page. A single figure always does."""
        sight, gap = self._sight(cells[0].is_turned), GAP * self.millimetre
        rows = [[cells[0]]]
        for cell in cells[1:]:
            if cell.starts_page or cell.is_turned != cells[0].is_turned:
                return None
            if sum(each.whole[0] + gap for each in rows[-1]) + cell.whole[0] > sight[0]:
                rows.append([])
            rows[-1].append(cell)
        return rows if len(cells) == 1 or sum(_height(row) + gap for row in rows) - gap <= sight[1] else None

    def _page(self, rows: list[list[Cell]], number: int, count: int) -> tuple[Page, str]:
        is_turned, gap = rows[0][0].is_turned, GAP * self.millimetre
        sight, layers = self._sight(is_turned), list[Layer]()
        for row, top in zip(rows, _spread([_height(row) for row in rows], sight[1], gap), strict=True):
            for cell, left in zip(row, _spread([x.whole[0] for x in row], sight[0], gap), strict=True):
                if len(row) == 1:  # its model is then in the middle, wherever its notes stand
                    left = max(min(sight[0] / 2 - cell.left, sight[0] - cell.whole[0]), 0)
                layers += _set_down(cell, np.array([left + cell.left, top]), row)
        layers = moved_layers(layers, self.corner + np.array([0, self.sight[1] * is_turned]), is_turned)
        size, middle = self._number * self.millimetre, self.corner[0] + self.sight[0] / 2
        if self.document.is_patent:  # at the middle of the top, and not in the margin: 37 CFR 1.84(t)
            text = Text(
                middle, self._top + 1.1 * size, f"{number}/{count}", size / CAP_HEIGHT, BLACK, "middle"
            )
            layers.append(Layer("sheet-number", (text,)))
        elif count > 1:
            foot = (self.corner[1] + self.sight[1] + self.paper.size[1] + size) / 2
            layers.append(
                Layer("page-number", (Text(middle, foot, str(number), size / CAP_HEIGHT, BLACK, "middle"),))
            )
        page = Page(self.paper.size, tuple(layers), WHITE, 1 / self.millimetre, self.document.title)
        keys = [[cell.key for cell in row] for row in rows]
        return page, digest(keys, number, count, page.size, page.title, self._number, self.corner.tolist())


def _height(row: list[Cell]) -> float:
    return sum(_reach(row)) + max(cell.caption_size[1] for cell in row)


def _reach(row: list[Cell]) -> tuple[float, float]:
    """How far a row's drawings reach above and below their models' middles, which are level."""
    return max(-cell.box[0, 1] for cell in row), max(cell.box[1, 1] for cell in row)


def _spread(lengths: list[float], room: float, gap: float) -> Array:
    """Where each starts, with the spare room shared evenly before, between and after them."""
    spare = (room - sum(lengths) - gap * (len(lengths) - 1)) / (len(lengths) + 1)
    return spare + np.cumsum([0, *(length + gap + spare for length in lengths[:-1])])


def _set_down(cell: Cell, top: Array, row: list[Cell]) -> list[Layer]:
    """Place a cell, with `top` at the row's top, over the model's middle. A row's captions are level."""
    above, below = _reach(row)
    drawing = moved_layers(cell.layers, top + np.array([0, above]))
    return drawing + moved_layers(
        [Layer("captions", tuple(cell.caption))], top + np.array([0, above + below])
    )
