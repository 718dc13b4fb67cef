"""All of a view's notes, laid out as layers of a page."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from npr_viewer.errors import NprWarning, first_few
from npr_viewer.geometry.arrays import Array
from npr_viewer.lines.curves import Curves
from npr_viewer.notes import details, marks
from npr_viewer.notes.details import Circle, LayersOf
from npr_viewer.notes.labels import Label, fixed, label_items, labels_of, wish_for
from npr_viewer.notes.lettering import Letterer, box_of, cropped
from npr_viewer.notes.listing import balloon_list
from npr_viewer.notes.part_map import Coverage, PartMap
from npr_viewer.notes.placed import Placed
from npr_viewer.notes.placing import HEADINGS, Places, Wish, distance, leader_gaps, place, stacked
from npr_viewer.page.page import Fill, Item, Layer, Strokes, Text
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.notes import LABELS, Note

A4_SIDE = 210  # a picture's shorter side counts as so many millimetres
SMALLEST_LETTER = 4  # in pixels
CAPTION_DROP = 4.5  # in letter heights under a figure on a page, which leaves room for a measure
MOST_LABELS = 200  # no picture has room for more


class LaidOut(NamedTuple):
    layers: list[Layer]  # to be drawn over the view
    placed: list[Placed]
    letter: float  # a capital's height in pixels, which is the unit of a note's `offset`
    rings: dict[int, Circle]  # the circle of each detail, by its note's index
    is_scattered: bool = False  # whether the model shows as several pieces that do not touch


class Options(NamedTuple):
    """What a document's figure asks for."""

    millimetre: float | None = None  # in pixels; by default it grows with the picture
    insets: bool = True  # without them, a detail's circle is only labelled with its text
    window: Circle | None = None  # all of the view that is drawn
    least_depth: float = 0  # in letter heights: an item that shows no wider than twice this gets no label
    planes: tuple[marks.CuttingPlane, ...] = ()  # of the sections that other figures show
    fixed_insets: tuple[tuple[int, Circle], ...] = ()  # by their notes' indices, in an animation
    beside: Sequence[Layer] = ()  # a sheet that the view is one of several on


def letter_of(staging: Staging, millimetre: float | None = None) -> float:
    """A capital's height in pixels."""
    millimetre = millimetre or min(staging.camera.size) / A4_SIDE
    return max(staging.settings.lettering.size * millimetre, SMALLEST_LETTER)


def lay_out(
    staging: Staging,
    draw: LayersOf | None = None,
    under: Sequence[Layer] = (),
    options: Options | None = None,
) -> LaidOut:
    """The notes of `staging.settings`. `draw` gives the layers of a detail's inset.

    The notes keep off the layers `under` them, with which the result starts. A note whose part does not
    exist is a SettingsError. One that cannot be drawn in this view is left out with a warning.
    """
    options = options or Options()
    layout = _Layout(staging, letter_of(staging, options.millimetre), options)
    if options.beside:
        layout.keep_within(options.beside)
    elif staging.settings.lettering.parts == "balloons" and not staging.settings.assembly.is_planned:
        under = [*under, *balloon_list(staging)]
    layout.keep_off(under)
    for plane in options.planes:
        items, fences = marks.cutting_plane(plane, staging, layout.grid, layout.pen)
        layout.items.setdefault("cutting-planes", []).extend(items)
        layout.lines = np.vstack([layout.lines, fences])
    notes = list(enumerate(staging.settings.notes))
    for kind in "caption", "arrow", "measure":
        for index, note in notes:
            if note.kind == kind:
                layout.add_mark(index, note)
    for index, note in notes:
        if note.kind == "detail":
            layout.add_detail(index, note, draw)
    layout.add_labels()
    layout.warn()
    layout.spare_text([*under, *options.beside])
    written = [Layer(name, cropped(items, layout.grid.size)) for name, items in layout.items.items() if items]
    return LaidOut(
        [*under, *layout.insets, *written],
        layout.placed,
        layout.pen.letter,
        layout.rings,
        bool(layout.grid.pieces.max() > 1),
    )


class _Layout:
    def __init__(self, staging: Staging, letter: float, options: Options) -> None:
        self.staging, self.options, self.pen = staging, options, Letterer(staging.settings, letter)
        self.labels = labels_of(staging)
        window = options.window and np.append(*options.window)
        self.grid = PartMap(staging, letter, window)
        if not options.insets:  # a figure on a page has far more room than it needs
            self.grid.caption_top = (
                self.grid.centres[self.grid.model, 1].max(initial=0) + CAPTION_DROP * letter
            )
        self.items: dict[str, list[Item]] = {}
        self.insets, self.placed, self.rings = list[Layer](), list[Placed](), dict[int, Circle]()
        self.lines = np.empty((0, 2, 2))  # that no leader crosses
        self.wishes: list[tuple[Label, Wish]] = []
        self.unseen, self.crowded = list[str](), list[str]()

    def keep_off(self, layers: Sequence[Layer]) -> None:
        for item in (item for layer in layers for item in layer.items):
            if isinstance(item, Text) or (isinstance(item, Fill) and len(item.rings)):
                self.grid.write_box(box_of(item))
            elif isinstance(item, Strokes):
                straight = [line for line in item.lines if len(line) == 2]
                self.lines = np.vstack([self.lines, np.reshape(straight, (-1, 2, 2))])

    def keep_within(self, sheet: Sequence[Layer]) -> None:
        """Of a sheet, only the blank paper that can be reached from this view is free."""
        grid, items = self.grid, [item for layer in sheet for item in layer.items]
        for item in items:
            if isinstance(item, Text):
                grid.write_box(box_of(item))
        self.keep_off([layer for layer in sheet if layer.name == "balloons"])
        inked = np.zeros_like(grid.written)
        for lines in (item.lines for item in items if isinstance(item, Strokes) and len(item.lines)):
            inked[grid.cells(Curves.of_lines(lines).divided(grid.pitch / 2).points)] = True
        grid.written |= inked & ~ndimage.maximum_filter(grid.drawn, 5)
        regions = ndimage.label(~grid.written)[0]
        grid.written |= ~np.isin(regions, regions[grid.model])

    def add_mark(self, index: int, note: Note) -> None:
        draw = {"caption": marks.caption, "arrow": marks.arrow, "measure": marks.measure}[note.kind]
        if (drawn := draw(index, note, self.staging, self.grid, self.pen)) is None:
            self.unseen.append(_called(index, note.text or note.kind))
            return
        self._add(*drawn)
        if drawn[0].text:
            self.grid.write_box(drawn[0].box)

    def add_detail(self, index: int, note: Note, draw: LayersOf | None) -> None:
        if (ring := details.circle_of(note, self.staging, self.grid)) is None:
            self.unseen.append(_called(index, note.text or note.kind))
            return
        self.rings[index] = ring
        self.items.setdefault("details", []).extend(details.ring_items(ring, self.pen))
        self.grid.draw_ring(*ring)
        if self.options.insets:
            fixed = dict(self.options.fixed_insets).get(index)
            placed, layers, items, lines = details.inset(
                index, note, ring, self.staging, self.grid, self.pen, draw, fixed
            )
            self.insets += layers
            self._add(placed, items, lines)
        elif note.text:
            anchors, half = ring.centre + ring.radius * HEADINGS, self.pen.half([note.text])
            wish = Wish(anchors, np.ones(len(anchors)), half, "box", ways=HEADINGS)
            self.wishes.append((Label(index, note, note.text, (), ""), wish))

    def _add(self, placed: Placed, items: list[Item], lines: Array) -> None:
        self.placed.append(placed)
        self.items.setdefault(f"{placed.note.kind}s", []).extend(items)
        self.lines = np.vstack([self.lines, lines])
        for line in lines:
            self.grid.written[self.grid.cells_along(line)] = True

    def add_labels(self) -> None:
        for label in self.labels:
            wish = wish_for(label, self.staging, self.grid, self.pen)
            is_asked = not label.is_item or label.note.at or label.note.offset
            if wish and label.is_item and not (label.note.at or self.options.insets):
                wish = self._outside_details(wish) or (wish if is_asked else None)
            if wish is None and is_asked:
                self.unseen.append(_called(label.index, label.text))
            elif wish and len(self.wishes) == MOST_LABELS:
                self.crowded.append(_called(label.index, label.text))
            elif wish and (
                is_asked or self.grid.depths[self.grid.cells(wish.anchors)].max() >= self.options.least_depth
            ):
                self.wishes.append((label, wish))
        places = self._places()
        found = [(label, spot) for (label, _), spot in zip(self.wishes, places, strict=True) if spot]
        self.crowded += [
            _called(x.index, x.text) for (x, _), spot in zip(self.wishes, places, strict=True) if not spot
        ]
        drawn = Coverage(self.grid, self.grid.drawn)
        for (label, spot), room in zip(found, self._rooms([spot for _, spot in found]), strict=True):
            items = label_items(label, spot, self.pen, room, bool(drawn.of(spot.centre, spot.half)))
            self.items.setdefault(f"{label.note.kind}s", []).extend(items)
            box = np.array([spot.centre - spot.half, spot.centre + spot.half])
            about = label.parts, label.name, label.is_item, np.array([spot.start, spot.anchor])
            self.placed.append(Placed(label.index, label.note, label.text, box, spot.anchor, *about))

    def _places(self) -> list[Places | None]:
        """A label that has only an `offset` keeps the point that it would have had without one."""
        wishes = [wish for _, wish in self.wishes]
        places = place(self.grid, wishes, self.lines)
        is_moved = False
        for row, ((label, wish), spot) in enumerate(zip(self.wishes, places, strict=True)):
            if label.note.offset and label.note.kind in LABELS and wish.centre is None:
                anchor = spot.anchor if spot else wish.anchors[0]
                wishes[row], is_moved = fixed(wish, anchor, label.note.offset, self.pen.letter), True
        return place(self.grid, wishes, self.lines) if is_moved else places

    def _outside_details(self, wish: Wish) -> Wish | None:
        """An item that shows only within a detail's circle is labelled in the detail's own figure."""
        outside = np.ones(len(wish.anchors), bool)
        for centre, radius in self.rings.values():
            outside &= np.linalg.norm(wish.anchors - centre, axis=1) > radius
        rest = wish._replace(anchors=wish.anchors[outside], sureness=wish.sureness[outside])
        return rest if outside.any() else None

    def _rooms(self, spots: list[Places]) -> Array:
        """How far each leader is from the other leaders, labels and lines."""
        own = stacked(spots)
        corners = own.centre + own.half * np.array([[[1, 1]], [[1, -1]], [[-1, 1]], [[-1, -1]]])
        to_labels = distance(corners[:, None], own.start[:, None], own.anchor[:, None]).min(axis=0)
        gaps = np.where(np.eye(len(spots)), np.inf, np.minimum(leader_gaps(own, own), to_labels))
        starts, ends = self.lines.swapaxes(0, 1)
        gaps = np.hstack([gaps, leader_gaps(own, Places(starts, starts, starts, ends))])
        return gaps.min(axis=1, initial=np.inf)

    def spare_text(self, others: Sequence[Layer]) -> None:
        """Lines that had no way round some text are broken there."""
        every = [*(layer.items for layer in others), *self.items.values()]
        texts = [item for items in every for item in items if isinstance(item, Text) and item.text]
        for name in self.items.keys() & {"measures", "details"}:
            self.items[name] = self.pen.broken_at(self.items[name], texts)

    def warn(self) -> None:
        for names, problem in (self.unseen, "nothing shows of"), (self.crowded, "there is no room for"):
            if names:
                message = f"{self.staging.scene.name}: in this view {problem} {first_few(names)}"
                warnings.warn(message, NprWarning, stacklevel=2)


def _called(index: int | None, text: str) -> str:
    return repr(text[:40]) if index is None else f"note {index + 1} ({text[:40]!r})"
