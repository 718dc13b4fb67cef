"""The pen that notes are written with: text, lines and arrowheads. Lengths are in letter heights."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from npr_viewer.assembly.labelling.labels import pill
from npr_viewer.geometry import spans
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.lines.curves import Curves
from npr_viewer.page.fonts import placement, text_width
from npr_viewer.page.page import Fill, Item, Raster, Strokes, Text, rectangle
from npr_viewer.page.paper import ink_and_paper
from npr_viewer.page.text_fitting import wrapped
from npr_viewer.settings.tree import Settings

CAP_HEIGHT = 0.688  # of Arimo's capitals and figures, as a share of its size
LINE_PITCH = 1.7
LONGEST_LINE = 16  # of the text beside a leader or an arrow
PADDING = 0.3  # around text
WIDTH = 1 / 14  # of a line: 0.25 mm for letters of 3.5 mm, as in ISO 3098
PAINTED_WIDTH = 1 / 10  # on a painted model
HEAD_LENGTH, HEAD_WIDTH = 0.95, 0.32  # of an arrowhead
DOT = 2.3  # its radius, in line widths


class Letterer:
    def __init__(self, settings: Settings, letter: float) -> None:
        """`letter` is a capital's height in pixels."""
        ink, self.paper = ink_and_paper(settings)
        self.ink, self.letter = settings.lettering.color or ink, letter
        # On a painted model a dark line needs a light edge. On line art that would break the model's lines.
        self._is_edged = settings.shading.fill or bool(settings.model.highlight)
        self.size, self.width = letter / CAP_HEIGHT, (PAINTED_WIDTH if self._is_edged else WIDTH) * letter

    def lines_of(self, text: str, room: float) -> list[str]:
        """Broken where the text is, and where a line would be wider than `room` pixels."""
        return [line for given in text.splitlines() for line in wrapped(given, self.size, room) or [""]]

    def half(self, lines: list[str]) -> Array:
        """Half the width and height of some lines, with their padding."""
        width = max(text_width(line, self.size) for line in lines)
        return (
            np.array([width, (1 + LINE_PITCH * (len(lines) - 1)) * self.letter]) / 2 + PADDING * self.letter
        )

    def text(self, lines: list[str], centre: Array, side: int = 0) -> list[Item]:
        """Centred, or flush with the left (−1) or the right (1) side."""
        x = centre[0] + side * (self.half(lines)[0] - PADDING * self.letter)
        first = centre[1] + (1 - LINE_PITCH * (len(lines) - 1)) * self.letter / 2
        anchor = ("start", "middle", "end")[side + 1]
        return [
            Text(x, first + row * LINE_PITCH * self.letter, line, self.size, self.ink, anchor)  # type: ignore[arg-type]
            for row, line in enumerate(lines)
        ]

    def backing(self, centre: Array, half: Array) -> Fill:
        """For text that has to lie on the model."""
        return Fill(rectangle(centre - half, centre + half), self.paper)

    def stroke(self, *lines: Array, weight: float = 1, dash: tuple[float, float] | None = None) -> list[Item]:
        paths, width = Polylines.of(lines), weight * self.width
        dash = dash and (dash[0] * self.letter, dash[1] * self.letter)
        edge = [Strokes(paths, self.paper, width + 1.2 * self.width, dash)] * self._is_edged
        return [*edge, Strokes(paths, self.ink, width, dash)]

    def dot(self, centre: Array) -> list[Item]:
        return self._solid(pill(centre, np.full(2, DOT * self.width)))

    def head(self, tip: Array, way: Array, growth: float = 1) -> list[Item]:
        """An arrowhead that points in a unit direction."""
        back, side = way * HEAD_LENGTH, way[::-1] * (1, -1) * HEAD_WIDTH / 2
        corners = np.array([(0, 0), side - back, -side - back, (0, 0)]) * growth * self.letter
        return self._solid(Polylines.of([tip + corners]))

    def broken_at(self, items: list[Item], texts: list[Text]) -> list[Item]:
        """The items, with their lines left out where they would run through any of the texts."""
        boxes = [box_of(text) + PADDING / 2 * self.letter * np.array([[-1], [1]]) for text in texts]

        def broken(item: Strokes) -> Strokes:
            curves = Curves.of_lines(item.lines)
            whole = curves.tips.astype(float)
            found = (curves.stretches_inside(*box) for box in boxes)
            rest = curves.cut(spans.without(whole, spans.union(*(whole if x is None else x for x in found))))
            return replace(item, lines=Polylines(rest.points, rest.starts))

        return [broken(x) if isinstance(x, Strokes) and len(x.lines) else x for x in items]

    def _solid(self, ring: Polylines) -> list[Item]:
        return [*[Strokes(ring, self.paper, 1.4 * self.width)] * self._is_edged, Fill(ring, self.ink)]


def circle(centre: Array, radius: float) -> Array:
    turn = np.linspace(0, 2 * np.pi, 181)[:-1]
    ring = centre + radius * np.column_stack([np.cos(turn), np.sin(turn)])
    return np.vstack([ring, ring[:1]])


def cropped(items: Iterable[Item], size: Array) -> tuple[Item, ...]:
    """Clip the items to the picture, so that on a page they do not run into other figures."""
    kept: list[Item] = []
    for item in items:
        if isinstance(item, Strokes):
            inside = Curves.of_lines(item.lines).inside(np.zeros(2), size)
            kept += [replace(item, lines=Polylines(inside.points, inside.starts))] * bool(len(inside))
        elif isinstance(item, Fill) and not len(item.rings):
            continue
        elif ((middle := box_of(item).mean(axis=0)) >= 0).all() and (middle <= size).all():
            kept.append(item)
    return tuple(kept)


def box_of(item: Item) -> Array:
    """(2, 2): around an item, which is not empty. Text reaches from its descenders to its capitals."""
    match item:
        case Text():
            width = text_width(item.text, 1, item.bold)
            corners = np.array([(x, y, 1) for x in (0, width) for y in (-0.2, CAP_HEIGHT)])
            return bounds(corners @ placement(item))
        case Raster(_, x, y, width, height):
            return np.array([(x, y), (x + width, y + height)])
        case Strokes():
            return bounds(item.lines.points) + np.array([[-0.5], [0.5]]) * item.width
    return bounds(item.rings.points)
