"""A manual's parts: their cells on the parts pages, and fasteners at true size."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from npr_viewer.assembly.exploded.occlusion import ViewAngles
from npr_viewer.assembly.labelling.bom import BomItem
from npr_viewer.export.manual_figures import Figures
from npr_viewer.export.manual_words import BODY, LEADING, SMALL, badge, fitted
from npr_viewer.export.parts_csv import part_sizes
from npr_viewer.geometry.arrays import Array
from npr_viewer.page.fonts import text_width
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Layer, Text
from npr_viewer.scene.viewing.camera import view_axes
from npr_viewer.settings.drafting import UNITS

CAPTION = 150  # its height, in pixels
# In millimetres. A round part within these is hardware that the reader tells apart by laying it on the page.
WIDEST_FASTENER, LONGEST_FASTENER = 22, 70
HEXAGON = 1.2  # a hexagon's corners are within this many times its half width of its axis; a square's are not


class Parts:
    def __init__(self, figures: Figures, listed: Sequence[BomItem], units: str | None, pixel: float) -> None:
        """`pixel` is its size on paper, in millimetres."""
        self.figures, self.listed, self.units, self._pixel = figures, listed, units, pixel
        self._largest = max(figures.bodies.sizes[item.parts[0], 2] for item in listed)
        self._millimetres = UNITS[units] / figures.scene.instances.file_unit if units else None
        self.true_size = cache(self._true_size)

    def _true_size(self, number: int) -> tuple[list[Layer], Array] | None:
        """A fastener's figure and its size. A screw lies on its side, and a washer or a nut on its face."""
        bodies, part = self.figures.bodies, self.listed[number - 1].parts[0]
        if self._millimetres is None or len(bodies.round_axes(part)) == 0:
            return None
        axes = bodies.frame(part)
        length, *across = np.ptp(bodies.corners[part] @ axes.T, axis=0) * self._millimetres
        if not (1 <= max(across) <= WIDEST_FASTENER and length <= LONGEST_FASTENER):
            return None
        points = bodies.samples(part) - bodies.centres[part]
        along, radii = points @ axes[0], np.linalg.norm(np.cross(points, axes[0]), axis=1)
        if radii.max() * self._millimetres > HEXAGON * max(across) / 2:
            return None
        middle = (along.min() + along.max()) / 2
        head_first = -1 if radii[along > middle].max(initial=0) > radii[along < middle].max(initial=0) else 1
        right, up = (head_first * axes[0], axes[1]) if length > 0.85 * min(across) else axes[1:]
        staging = self.figures.laid_flat(
            part, np.array([right, up, np.cross(right, up)]), self._millimetres / self._pixel
        )
        return self.figures.draw(staging), np.array(staging.camera.size)

    def page(self, cells: dict[int, Array], view: ViewAngles, size: Array) -> list[Layer]:
        """Smaller parts are drawn smaller, but never too small to tell apart. A fastener is at true size."""
        layers, boxes = list[Layer](), {}
        for number, cell in cells.items():
            room, true = cell[1] - cell[0] - (0, CAPTION + 10), self.true_size(number)
            if true and (true[1] <= room).all():
                layers += moved_layers(true[0], cell[0] + (room - true[1]) / 2)
            else:
                part = max(self.listed[number - 1].parts[:24], key=lambda part: self._face_shown(part, view))
                share = np.clip((self.figures.bodies.sizes[part, 2] / self._largest) ** 0.25, 0.6, 1)
                boxes[part], true = cell[0] + np.outer([1 - share, 1 + share], room / 2), None
            layers.append(self._caption(number, cell, bool(true)))
        return (self.figures.draw_apart(boxes, view, size) if boxes else []) + layers

    def _caption(self, number: int, cell: Array, true: bool) -> Layer:
        item, colors = self.listed[number - 1], self.figures.colors
        (left, _), (right, bottom) = cell
        letters, count = float(BODY if right - left > 450 else SMALL), f"{len(item.parts)}×"
        extras = 2.6 * letters + text_width(count, letters, True)
        squeeze = (right - left - extras) / max(text_width(item.name, letters), 1) * 0.99
        small = letters * (squeeze if 0.8 < squeeze < 1 else 1)  # rather than a second line for a few letters
        lines, small = fitted(item.name, small, np.array([right - left - extras, CAPTION - 1.4 * letters]))
        width = extras + max(text_width(line, small) for line in lines)
        x, y = (left + right - width) / 2, bottom - CAPTION + letters
        text = [
            *badge(
                number,
                np.array([x + 0.8 * letters, y - 0.35 * letters]),
                0.8 * letters,
                colors.accent,
                colors.paper,
            ),
            *(
                Text(x + 2.1 * letters, y + LEADING * small * n, line, small, colors.ink)
                for n, line in enumerate(lines)
            ),
            Text(x + width, y, count, letters, colors.alert, "end", bold=True),
        ]
        if self.units:
            sizes = " × ".join(part_sizes(self.figures.scene, item)) + f" {self.units}" + ", true size" * true
            y += LEADING * small * (len(lines) - 1) + 1.4 * letters
            small = 0.8 * letters * min(1, (right - left) / text_width(sizes, 0.8 * letters))
            text.append(Text((left + right) / 2, y, sizes, small, colors.quiet, "middle"))
        return Layer("text", tuple(text))

    def _face_shown(self, part: int, view: ViewAngles) -> float:
        """How squarely its broadest side faces the reader."""
        bodies = self.figures.bodies
        thinnest = bodies.frame(part)[np.diff(bodies.shapes[part].box, axis=0).argmin()]
        return round(abs(float(thinnest @ view_axes(view, self.figures.up)[2])), 2)
