"""Assembly instructions as pages: a cover, the parts, and the steps."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import TypeVar

import numpy as np

from npr_viewer.assembly.plan import Plan, parts_of
from npr_viewer.assembly.steps.step_views import step_views
from npr_viewer.export.manual_figures import Figures, Painter
from npr_viewer.export.manual_parts import CAPTION, Parts
from npr_viewer.export.manual_steps import StepCell
from npr_viewer.export.manual_words import BODY, HEADING, SMALL, TITLE, counted, paragraph
from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.fonts import text_width
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Layer, Page, Strokes, Text
from npr_viewer.page.paper import units_of
from npr_viewer.page.text_fitting import shortened
from npr_viewer.progress import progress
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.drafting import PAPERS
from npr_viewer.settings.tree import Settings

T = TypeVar("T")

# In pixels. A page's shorter side always has the same number, so on A4 there are 8 to a millimetre.
SHORT_SIDE, MARGIN, FOOTER, GUTTER = 1680, 100, 50, 80
MANY_STEPS = 60  # past this, every page holds four steps
NO_SMALLER = 0.85  # otherwise it holds two, unless four would be drawn at least this large
PART_CELL = (340, 330)  # the least room for one part on a parts page
HEADER = 110  # about the height of a step's words
LONE_STEP, LONE_MARGIN = 1050, 40  # the shorter side of a step that is a picture by itself, and its margin


class Booklet:
    def __init__(self, scene: Scene, plan: Plan, settings: Settings, painter: Painter | None = None) -> None:
        """With a `painter`, the figures are in the style of the settings."""
        self.plan, self.view = plan, settings.camera.view
        paper = settings.drafting.paper.sizes[0] if settings.drafting.paper else PAPERS["a4"][::-1]
        self.pixel = min(paper) / SHORT_SIDE
        self.size = (paper[0] / self.pixel, paper[1] / self.pixel)
        self.body = np.array([(MARGIN, MARGIN), np.subtract(self.size, (MARGIN, MARGIN + FOOTER))])
        self.title, self._units = settings.drafting.title or scene.name, units_of(scene, settings)
        self.figures = Figures(scene, settings, painter)
        self.colors, self._parts = (
            self.figures.colors,
            Parts(self.figures, plan.listed, self._units, self.pixel),
        )

    @cached_property
    def steps(self) -> list[StepCell]:
        views = step_views(self.figures.bodies, self.plan, self.view, self.figures.up)
        self.figures.expect(views)
        return [StepCell(self._parts, self.plan, view) for view in views]

    def pages(self) -> Iterator[Page]:
        paper = self.colors.paper
        yield Page(self.size, tuple(self._cover()), paper, self.pixel, self.title)
        with progress("drawing the manual", len(self.plan.listed) + len(self.steps)) as advance:
            for number, layers in enumerate([*self._parts_pages(advance), *self._step_pages(advance)], 2):
                yield Page(self.size, (*layers, self._footer(number)), paper, self.pixel, self.title)

    def step_page(self, index: int, size: tuple[int, int]) -> Page:
        """One step as a picture of that shape. A screen has no true size, so it shows no fastener at that."""
        step = StepCell(
            Parts(self.figures, self.plan.listed, None, self.pixel), self.plan, self.steps[index].view
        )
        page = np.array(size) * LONE_STEP / min(size)
        layers = moved_layers(step.draw(page - 2 * LONE_MARGIN), np.full(2, LONE_MARGIN))
        title = f"{self.title}: step {step.view.panel.number}"
        return Page((page[0], page[1]), tuple(layers), self.colors.paper, title=title)

    def _cover(self) -> list[Layer]:
        (left, top), (right, bottom), colors, parts = *self.body, self.colors, parts_of(self.plan.steps)
        room = np.array([right - left, 170])
        title, y = paragraph(self.title, np.array([left, top + 55]), room, TITLE, colors.ink, True)
        counts = f"{len(parts)} parts  ·  {counted(len(self.steps), 'step')}"
        text = (
            Text(left, top + BODY, "ASSEMBLY INSTRUCTIONS", BODY, colors.alert, bold=True),
            *title,
            Text(left, y + BODY, counts, BODY, colors.quiet),
        )
        corner = np.array([left, y + 90])
        parts = parts_of([step for step in self.plan.steps if not step.spare]) or parts
        figure = self.figures.draw(self.figures.stage(parts, self.view, (right, bottom + FOOTER) - corner))
        return [*moved_layers(figure, corner), Layer("text", text)]

    def _footer(self, number: int) -> Layer:
        (left, _), (right, bottom), quiet = *self.body, self.colors.quiet
        y, title = bottom + FOOTER + 20, shortened(self.title, SMALL, (right - left) * 0.8)
        rule = Polylines.of([[(left + 80, y - 9), (right - text_width(title, SMALL) - 30, y - 9)]])
        text = Text(left, y, str(number), SMALL, quiet), Text(right, y, title, SMALL, quiet, "end")
        return Layer("text", (Strokes(rule, self.colors.rule, 2), *text))

    def _parts_pages(self, advance: Callable[[int], object]) -> Iterator[list[Layer]]:
        area, count = self.body + np.array([(0, 110), (0, 0)]), len(self.plan.listed)
        width, height = area[1] - area[0]
        grids = list(
            product(range(1, int(width // PART_CELL[0]) + 1), range(1, int(height // PART_CELL[1]) + 1))
        )
        pages = -(-count // (grids[-1][0] * grids[-1][1]))
        columns, rows = max(
            (grid for grid in grids if grid[0] * grid[1] * pages >= count),
            key=lambda grid: min(0.85 * width / grid[0], height / grid[1] - CAPTION),
        )
        area[1, 1] = area[0, 1] + min(height, rows * (width / columns + CAPTION))
        cells = _cells(area, columns, rows, GUTTER / 3)
        for some in _batches(range(1, count + 1), len(cells)):
            heading = Text(MARGIN, MARGIN + 0.72 * HEADING, "Parts", HEADING, self.colors.ink, bold=True)
            own = self._parts.page(dict(zip(some, cells, strict=False)), self.view, np.array(self.size))
            advance(len(some))
            yield [*own, Layer("text", (heading,))]

    def _step_pages(self, advance: Callable[[int], object]) -> Iterator[list[Layer]]:
        for some, cells in self._paged():
            layers, rules = [], []
            for step, cell in zip(some, cells, strict=False):
                layers += moved_layers(step.draw(cell[1] - cell[0]), cell[0])
                (left, top), (right, bottom) = cell
                rules += [[(left - GUTTER / 2, top), (left - GUTTER / 2, bottom)]] * bool(left > MARGIN)
                rules += [[(left, top - GUTTER / 2), (right, top - GUTTER / 2)]] * bool(top > MARGIN)
                advance(1)
            yield [*layers, Layer("text", (Strokes(Polylines.of(rules), self.colors.rule, 2),))]

    def _paged(self) -> Iterator[tuple[list[StepCell], list[Array]]]:
        """Each page's steps and cells."""
        left = self.steps
        while left:
            count = self.plan.wishes.steps_per_page
            if count is None:
                halves = [_scales(two, self._grid(two, 2)) for two in _batches(left[:4], 2)]
                shares = _scales(left[:4], self._grid(left[:4], 4)) / np.concatenate(halves)
                count = min(4 if len(self.steps) > MANY_STEPS or shares.min() > NO_SMALLER else 2, len(left))
            yield left[:count], self._grid(left[:count], count)
            left = left[count:]

    def _grid(self, steps: Sequence[StepCell], count: int) -> list[Array]:
        """The cells of the grid in which these drawings come out largest. No cell is a narrow strip."""

        def merit(cells: list[Array]) -> tuple[bool, float]:
            room = cells[0][1] - cells[0][0]
            return 0.6 < room[0] / room[1] < 3.5, float(np.log(_scales(steps, cells)).sum())

        return max((_cells(self.body, n, -(-count // n), GUTTER) for n in range(1, count + 1)), key=merit)


def _scales(steps: Sequence[StepCell], cells: list[Array]) -> Array:
    room = np.maximum(cells[0][1] - cells[0][0] - (0, HEADER), 1)
    return np.array([(room / step.extent).min() for step in steps])


def _cells(area: Array, columns: int, rows: int, gutter: float) -> list[Array]:
    """The corners of equal rectangles, in reading order."""
    pitch = (area[1] - area[0] + gutter) / (columns, rows)
    corners = [area[0] + pitch * (column, row) for row in range(rows) for column in range(columns)]
    return [np.array([corner, corner + pitch - gutter]) for corner in corners]


def _batches(things: Sequence[T], count: int) -> list[Sequence[T]]:
    return [things[start : start + count] for start in range(0, len(things), count)]
