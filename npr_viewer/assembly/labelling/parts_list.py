"""The table of parts at the side of an exploded view."""

from collections.abc import Sequence

import numpy as np

from npr_viewer.assembly.labelling.bom import BomItem
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.fonts import text_width
from npr_viewer.page.page import Fill, Item, Strokes, Text, rectangle
from npr_viewer.page.text_fitting import shortened
from npr_viewer.settings.kinds import RGBA
from npr_viewer.settings.tree import DEFAULTS, Settings

LARGEST, SMALLEST = 0.018, 0.0125  # the text's size, as a share of the picture's shorter side
EDGE = 0.035  # around the table, likewise
ROW, NUMBER, COUNT, GUTTER, LEAST_NAME = 1.55, 2.6, 2.8, 1.2, 6.5  # in text sizes
GROWTH = 0.5, 2  # the least and the most that `lettering.size` changes a list and its balloons by


def growth_of(settings: Settings) -> float:
    return float(np.clip(settings.lettering.size / DEFAULTS.lettering.size, *GROWTH))


class PartsList:
    """At the bottom right of a wide picture, and along the bottom of a tall one.

    It takes at most a third of the picture. The text shrinks until the names are whole. At the smallest
    size, names that do not fit are shortened, and items that do not fit are summed up.
    """

    def __init__(self, listed: Sequence[BomItem], size: tuple[int, int], growth: float = 1) -> None:
        (width, height), edge, wide = size, EDGE * min(size), size[0] >= size[1]
        room = np.array((width / 3, height - 2 * edge) if wide else (width - 2 * edge, height / 3))
        names = max(3, *(text_width(item.name[:100], 1) for item in listed[:200]))
        for self.text in np.linspace(LARGEST * growth, SMALLEST * min(growth, 1), 8) * min(size):
            most_rows = int(room[1] / (ROW * self.text)) - 1
            columns = -(-len(listed) // most_rows)
            spare = (room[0] / self.text + GUTTER) / columns - GUTTER - NUMBER - COUNT
            if spare >= names:
                break
        if spare < min(names, LEAST_NAME):
            columns = max(int((room[0] / self.text + GUTTER) / (NUMBER + LEAST_NAME + COUNT + GUTTER)), 1)
            spare = (room[0] / self.text + GUTTER) / columns - GUTTER - NUMBER - COUNT
        self.listed = listed if len(listed) <= columns * most_rows else listed[: columns * most_rows - 1]
        self._left_out = listed[len(self.listed) :]
        self._rows = min(-(-len(listed) // columns), most_rows)
        self._name = min(names, spare) * self.text
        self._column = self._name + (NUMBER + COUNT) * self.text
        extent = (
            columns * (self._column + GUTTER * self.text) - GUTTER * self.text,
            (self._rows + 1) * ROW * self.text,
        )
        self.box = np.array([np.subtract(size, extent), size]) - edge
        # The rectangle that is left for the model.
        self.beside = np.array([(0, 0), (self.box[0, 0], height) if wide else (width, self.box[0, 1])])

    def items(self, ink: RGBA, paper: RGBA) -> list[Item]:
        size, (left, top), bottom = self.text, self.box[0], self.box[1, 1]
        items: list[Item] = [Fill(rectangle(*self.box + np.array([[-0.5], [0.5]]) * size), paper)]
        rows = [(str(number), item.name, str(len(item.parts))) for number, item in enumerate(self.listed, 1)]
        if self._left_out:
            rows.append(
                ("", f"{len(self._left_out)} more", str(sum(len(item.parts) for item in self._left_out)))
            )
        for column, start in enumerate(range(0, len(rows), self._rows)):
            x, own = left + column * (self._column + GUTTER * size), rows[start : start + self._rows]
            for row, (number, name, count) in enumerate([("No.", "Part", "Qty"), *own]):
                y, bold = top + (row + 0.72) * ROW * size, row == 0
                items += [
                    Text(x + (NUMBER - 0.8) * size, y, number, size, ink, "end", bold),
                    Text(
                        x + NUMBER * size,
                        y,
                        shortened(name, size, self._name + 0.01, bold),
                        size,
                        ink,
                        bold=bold,
                    ),
                    Text(x + self._column - 0.2 * size, y, count, size, ink, "end", bold),
                ]
            levels = top + np.arange(1, len(own) + 2) * ROW * size
            rules = [[(x, y), (x + self._column, y)] for y in np.minimum(levels, bottom)]
            items.append(Strokes(Polylines.of(rules[1:]), (*ink[:3], 0.25), 0.04 * size))
            items.append(Strokes(Polylines.of(rules[:1]), ink, 0.08 * size))
        return items
