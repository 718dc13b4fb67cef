"""One step of a manual, in a cell of any size: its words, its drawing, and the boxes beside that."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import permutations

import numpy as np

from npr_viewer.assembly.labelling.labels import Label, leader, pill, place_labels
from npr_viewer.assembly.plan import Plan, parts_of
from npr_viewer.assembly.steps.step_views import StepView, close_up
from npr_viewer.export.manual_figures import LINE
from npr_viewer.export.manual_parts import Parts
from npr_viewer.export.manual_words import BODY, HEADING, SMALL, action, badge, paragraph, turn
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.fonts import text_width
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Fill, Item, Layer, Strokes, Text, rectangle
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.kinds import RGBA

MOST_LABELS = 8  # in one step; more would bury the drawing
MOST_TRUE_SIZE = 3  # kinds of fastener that one step shows at true size
SMALL_PART = 0.1  # a part that is drawn smaller than this share of the cell's longer side gets an inset
INSET = 0.4  # its side, as a share of the cell's shorter one
LEAST_ENLARGED = 1.75  # an inset that would enlarge less than this is left out
CLEARANCE = 30  # pixels between the drawing and the cell's edge or a box
CORNERS = np.array([(1, 1), (0, 1), (1, 0), (0, 0)])
SHIFTS = np.array([(x, y) for x in (0.5, 0, 1) for y in (0.5, 0, 1)])  # where in its room a drawing may lie


class StepCell:
    def __init__(self, parts: Parts, plan: Plan, view: StepView) -> None:
        self.parts, self.plan, self.view, self.figures = parts, plan, view, parts.figures
        self._shown, self._colors = [*view.placed, *view.step.parts], self.figures.colors

    @cached_property
    def _points(self) -> Array:
        return self._points_of(self.view, self._shown)

    def _points_of(self, view: StepView, parts: list[int]) -> Array:
        paths = np.vstack([np.reshape(view.arrows, (-1, 3)), view.twists.reshape(-1, 3)])
        return np.vstack(
            [self.figures.points(parts, view.view, view.offsets), self.figures.flat(paths, view.view)]
        )

    @cached_property
    def extent(self) -> Array:
        """The drawing's width and height, in world units."""
        sides = np.ptp(self._points, axis=0)
        return np.maximum(sides, 1e-3 * sides.max() + 1e-12)

    def header(self, size: Array) -> tuple[list[Item], float]:
        """The number and the words, and the level at which they end."""
        view, panel, colors = self.view, self.view.panel, self._colors
        heading = HEADING * float(np.clip(0.25 * size[0] / text_width(panel.number, HEADING, True), 0.4, 1))
        items: list[Item] = [Text(0, 0.72 * heading, panel.number, heading, colors.ink, bold=True)]
        x, right = text_width(panel.number, heading, True) + 30, size[0]
        if panel.times > 1:
            times = f"×{panel.times}"
            items.append(Text(right, 0.72 * 60, times, 60, colors.alert, "end", bold=True))
            right -= text_width(times, 60, True) + 30

        def say(
            text: str, y: float, letters: float, color: RGBA, bold: bool = False, indent: float = 0
        ) -> float:
            room = np.array([max(right - x - indent, letters), 0.16 * size[1]])
            lines, y = paragraph(text, np.array([x + indent, y]), room, letters, color, bold)
            items.extend(lines)
            return y + 8

        y = say(action(self.plan, view), -4, BODY, colors.ink)
        if words := turn(view.before, view.view):
            angles = np.radians(np.linspace(-50, 230, 30))
            way = 1 if (view.view[0] - view.before[0]) % 360 < 180 else -1
            arc = np.column_stack([way * np.cos(angles), np.sin(angles)]) * (21, 13)
            items += colors.arrows.curved(arc + np.array([x + 22, y + 17]))
            y = say(words, y, SMALL, colors.alert, True, 58)
        if view.step.warning:
            sign = np.array([(0, 31), (18, 0), (36, 31), (0, 31)]) + np.array([x + 4, y])
            items += [
                Fill(Polylines.of([sign]), colors.alert),
                Text(x + 22, y + 28, "!", 24, colors.paper, "middle", True),
            ]
            y = say(view.step.warning, y, SMALL, colors.alert, True, 58)
        remarks = [view.step.note]
        if not panel.built and panel.times > 1:
            remarks.insert(0, f"Build {panel.times} of these.")
        if view.partial:
            remarks.append("Only the parts nearby are shown.")
        if any(remarks):
            y = say(" ".join(filter(None, remarks)), y, SMALL, colors.quiet)
        return items, max(y, 0.72 * heading + 8)

    def draw(self, size: Array) -> list[Layer]:
        """In pixels from the cell's top left corner."""
        text, top = self.header(size)
        top += 12
        room = np.maximum(size - (0, top), 4 * CLEARANCE)
        hardware, close = self._true_sizes(room), self._close_up(room)
        sizes = [x[1] for x in (close, hardware) if x]
        scale, origin, boxes = _arranged(self._points, self.extent, room, sizes)
        staging = self._staged(self.view, self._shown, room, scale, origin)
        layers = self.figures.draw(staging, self.view)
        fixed = [Label(box.mean(axis=0), (box[1] - box[0]) / 2 + 10, box.mean(axis=0)) for box in boxes]
        if close:
            inset, window = self._inset(close[0], boxes[0], scale, origin)
            layers += inset
            fixed[0] = fixed[0]._replace(anchor=window.mean(axis=0))
        if hardware:
            layers += moved_layers(hardware[0], boxes[-1][0])
        layers.append(Layer("labels", tuple(self._labels(staging, room, fixed))))
        return [*moved_layers(layers, np.array([0, top])), Layer("text", tuple(text))]

    def _staged(self, view: StepView, parts: list[int], size: Array, scale: float, origin: Array) -> Staging:
        """A point that `Figures.flat` puts at p is drawn at origin + scale × p."""
        staging = self.figures.stage(parts, view.view, size, view.offsets)
        camera = staging.camera
        target = (np.divide(camera.size, 2) - origin) / scale * (1, -1) @ camera.axes[:2]
        return replace(staging, camera=replace(camera, target=target, scale=scale))

    def _close_up(self, room: Array) -> tuple[StepView, Array] | None:
        """The view for an inset and its size, if the step's parts are too small to make out."""
        view, bodies = self.view, self.figures.bodies
        scale = ((room - 2 * CLEARANCE) / self.extent).min()
        length = bodies.sizes[list(view.step.parts), 2].max()
        if not view.placed or view.step.groups or length * scale > SMALL_PART * room.max():
            return None
        close, side = close_up(bodies, self.plan, view, self.figures.up), round(INSET * room.min())
        enlarged = side / np.ptp(self._window(close), axis=0)[0] / scale
        return (close, np.full(2, side)) if enlarged >= LEAST_ENLARGED else None

    def _window(self, close: StepView) -> Array:
        """The square around the part and its seat."""
        parts = list(close.step.parts)
        low, high = bounds(np.vstack([self._points_of(close, parts), self.figures.points(parts, close.view)]))
        return (low + high) / 2 + np.array([[-0.62], [0.62]]) * (high - low).max()

    def _inset(self, close: StepView, box: Array, scale: float, origin: Array) -> tuple[list[Layer], Array]:
        """The enlarged seat, with a line to a ring around it in the drawing; and the seat's box there."""
        window, size, colors = self._window(close), box[1] - box[0], self._colors
        corners = self.figures.flat(self.figures.bodies.corners[close.placed], close.view)
        within = ((corners.max(axis=1) > window[0]) & (corners.min(axis=1) < window[1])).all(axis=1)
        parts = [*np.compress(within, close.placed).tolist(), *close.step.parts]
        enlarged = size[0] / (window[1, 0] - window[0, 0])
        figure = self.figures.draw(self._staged(close, parts, size, enlarged, -window[0] * enlarged), close)
        # In the drawing the part is farther from its seat, so the ring goes round the seat alone.
        seat = bounds(origin + scale * self.figures.points(close.step.parts, close.view))
        middle, radius = seat.mean(axis=0), 0.5 * np.linalg.norm(seat[1] - seat[0]) + 12
        start = middle.clip(*box)
        end = middle + (start - middle) * radius / max(float(np.linalg.norm(start - middle)), 1e-9)
        lines = Polylines.of([rectangle(*box).points, pill(middle, np.full(2, radius)).points, [start, end]])
        ground = Layer("inset", (Fill(rectangle(*box), colors.paper),))
        return [
            ground,
            *moved_layers(figure, box[0]),
            Layer("inset", (Strokes(lines, colors.accent, 0.7 * LINE),)),
        ], seat

    def _true_sizes(self, room: Array) -> tuple[list[Layer], Array] | None:
        """A box with a row for each kind of fastener, and its size."""
        colors, layers, corner = self._colors, list[Layer](), np.array([0.0, 48])
        for number, count in Counter(self.plan.numbers[self.view.step.loose].tolist()).items():
            found = self.parts.true_size(number) if len(layers) < 2 * MOST_TRUE_SIZE else None
            if found is None:
                continue
            (figure, size), times = found, f"{count}×"
            left, height = 80 + text_width(times, SMALL, True), max(size[1], 56)
            if (corner * (0, 1) + (left + size[0], height) > room * (0.95, 0.4)).any():
                continue
            y = corner[1] + height / 2
            text = [*badge(number, np.array([38, y]), 21, colors.accent, colors.paper)]
            text.append(Text(70, y + 0.35 * SMALL, times, SMALL, colors.ink, bold=True))
            layers += [*moved_layers(figure, np.array([left, y - size[1] / 2])), Layer("text", tuple(text))]
            corner = np.array([max(corner[0], left + size[0], 150), corner[1] + height])
        if not layers:
            return None
        size = corner + 10
        frame = Strokes(rectangle((0, 0), size), colors.rule, 2), Text(16, 34, "True size", 23, colors.quiet)
        return [*layers, Layer("text", frame)], size

    def _labels(self, staging: Staging, room: Array, fixed: list[Label]) -> list[Item]:
        """A balloon for each kind of part, with its number in the parts list, and one for each group."""
        view, colors = self.view, self._colors
        groups: dict[str, list[int]] = {}
        counts = Counter[str]()
        units = [(str(self.plan.numbers[part]), [part]) for part in view.step.loose]
        units += [
            (f"step {x}", parts_of(group))
            for x, group in zip(view.panel.sources, view.step.groups, strict=True)
        ]
        for name, parts in units:
            groups.setdefault(name, []).extend(parts)
            counts[name] += 1
        names = list(groups)[:MOST_LABELS]
        widths = np.array([text_width(name, SMALL, True) for name in names])
        halves = np.column_stack([np.maximum(widths / 2 + 0.45 * SMALL, 23), np.full(len(names), 23)])
        times = [f"{counts[name]}×" * (counts[name] > 1) for name in names]
        beside = np.array([(text_width(x, SMALL, True) / 2 + 5 * bool(x), 0) for x in times])
        paths = staging.camera.project(np.reshape([*view.arrows, *view.trails], (-1, 2, 3)))[..., :2]
        area = np.array([(0, 0), room])
        labels = place_labels(staging, [groups[name] for name in names], halves + beside, area, paths, fixed)
        items = [
            item
            for label in labels
            if label
            for item in leader(label, 0.6 * LINE, colors.accent, colors.paper)
        ]
        for name, count, half, aside, label in zip(names, times, halves, beside, labels, strict=True):
            if label:
                (x, y), ring = label.centre - aside, pill(label.centre, label.half)
                items += [Fill(ring, colors.paper), Strokes(ring, colors.accent, 0.6 * LINE)]
                items.append(Fill(pill(label.centre - aside, half), colors.accent))
                items.append(Text(x, y + 0.35 * SMALL, name, SMALL, colors.paper, "middle", True))
                items += [
                    Text(x + half[0] + 4, y + 0.35 * SMALL, count, 0.85 * SMALL, colors.accent, bold=True)
                ] * bool(count)
        return items


def _arranged(
    points: Array, extent: Array, room: Array, sizes: list[Array]
) -> tuple[float, Array, list[Array]]:
    """The greatest scale that keeps the points clear of boxes in the corners; their origin; the boxes."""
    low, inner = points.min(axis=0), room - 2 * CLEARANCE
    points = points[:: len(points) // 3000 + 1] - low
    choices = [
        [
            np.array([corner * (room - size), corner * (room - size) + size])
            for corner, size in zip(corners, sizes, strict=True)
        ]
        for corners in permutations(CORNERS, len(sizes))
    ]
    choices = [
        x for x in choices if len(x) < 2 or (x[0][1] < x[1][0]).any() or (x[1][1] < x[0][0]).any()
    ] or choices
    for scale in (inner / extent).min() * np.linspace(1, 0.4, 13):
        for corner in CLEARANCE + SHIFTS * (inner - scale * extent):
            pixels = corner + scale * points
            for boxes in choices:
                if not any(
                    ((pixels > a - CLEARANCE) & (pixels < b + CLEARANCE)).all(axis=1).any() for a, b in boxes
                ):
                    return scale, corner - scale * low, boxes
    return scale, CLEARANCE - scale * low, choices[0]
