"""A vector page, as the SVG, PDF and DXF writers take it.

Coordinates and widths are in pixels from the top left corner, the same as in a rendered picture.
"""

import re
from typing import Any, Literal

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.records import record
from npr_viewer.settings.kinds import RGBA

CSS_PIXEL = 25.4 / 96  # in millimetres


@record
class Strokes:
    """Lines with round caps and joins."""

    lines: Polylines
    color: RGBA
    width: float
    dash: tuple[float, float] | None = None  # on and off, from each line's start, as in stroke-dasharray


class FlatStrokes(Strokes):
    """Ruled shading on flat faces: straight strokes that stand in groups."""


@record
class Fill:
    """The area that closed lines wind around, by the non-zero rule."""

    rings: Polylines
    color: RGBA


@record
class Text:
    """One line of text, with (x, y) on its baseline."""

    x: float
    y: float
    text: str
    size: float
    color: RGBA = (0, 0, 0, 1)
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False
    angle: float = 0  # degrees anticlockwise about (x, y)


@record
class Raster:
    """uint8 (rows, columns, 4) with straight alpha, stretched over a rectangle."""

    pixels: Array
    x: float
    y: float
    width: float
    height: float


Item = Strokes | Fill | Text | Raster


@record
class Layer:
    """A named group. Later items, and later layers, lie on top."""

    name: str
    items: tuple[Item, ...]


@record
class Page:
    size: tuple[float, float]
    layers: tuple[Layer, ...]
    background: RGBA = (0, 0, 0, 0)
    pixel: float | None = None  # a pixel's size in millimetres on paper; None for a picture on a screen
    title: str = ""


def plain(text: str) -> str:
    """One line that any file can hold: white space becomes a space, and what is no character becomes �."""
    if text.isprintable():  # compiling the patterns is a hundredth of a small drawing's time
        return text
    return re.sub(
        "[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", re.sub("[\t-\r\x85\u2028\u2029]", " ", text)
    )


def rectangle(corner: Any, opposite: Any) -> Polylines:
    (left, top), (right, bottom) = corner, opposite
    return Polylines.of([[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]])
