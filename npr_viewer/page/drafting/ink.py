"""The pens and the lettering of a sheet."""

from typing import Any, Literal

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.fonts import text_width
from npr_viewer.page.page import Fill, Strokes, Text
from npr_viewer.records import value_record
from npr_viewer.settings.kinds import RGBA

# In millimetres.
LETTERS = 3.5
NARROW, WIDE = 0.18, 0.5
ARROW = 3.0
CAPITALS = 0.72  # their height, as a share of the letters' size


@value_record
class Ink:
    """Places are in pixels, and sizes in millimetres."""

    color: RGBA
    unit: float  # pixels to the millimetre

    def lines(self, lines: Any, width: float = NARROW) -> Strokes:
        return Strokes(Polylines.of(lines), self.color, width * self.unit)

    def text(
        self,
        at: Any,
        text: str,
        size: float = LETTERS,
        anchor: Literal["start", "middle", "end"] = "middle",
        bold: bool = False,
        angle: float = 0,
    ) -> Text:
        return Text(float(at[0]), float(at[1]), text, size * self.unit, self.color, anchor, bold, angle)

    def arrow(self, tip: Array, heading: Array, length: float = ARROW) -> Fill:
        back, side = -heading * length * self.unit, heading[::-1] * (1, -1) * length * self.unit / 6
        return Fill(Polylines.of([[tip, tip + back + side, tip + back - side, tip]]), self.color)

    def dot(self, centre: Array, radius: float = 0.55) -> Fill:
        return Fill(Polylines.of([circle(centre, radius * self.unit)]), self.color)

    def width(self, text: str, size: float = LETTERS) -> float:
        """In pixels."""
        return text_width(text, size * self.unit)


def circle(centre: Array, radius: float, start: float = 0, stop: float = 1) -> Array:
    """Or the part of one between two shares of a turn."""
    turn = 2 * np.pi * np.linspace(start, stop, max(round(96 * (stop - start)), 6) + 1)
    points = centre + radius * np.c_[np.cos(turn), np.sin(turn)]
    return np.vstack([points[:-1], points[:1]]) if stop - start == 1 else points


def text_box(text: Text) -> Array:
    """(2, 2): the corners of a line of capitals and figures, which is level or reads upward."""
    start = {"start": 0, "middle": -0.5, "end": -1}[text.anchor]
    along = np.array([start, start + 1]) * text_width(text.text, text.size, text.bold)
    up = (-CAPITALS * text.size, 0)
    return (text.x, text.y) + (np.c_[up, -along[::-1]] if text.angle else np.c_[along, up])
