"""The arrows that show how a step's parts move."""

from typing import NamedTuple

import numpy as np

from npr_viewer.assembly.steps.step_views import StepView
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.page.page import Fill, Item, Strokes
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.kinds import RGBA


class ArrowPen(NamedTuple):
    color: RGBA
    edge: RGBA  # around each arrow, so that it stands out from the drawing
    line: float  # the width of the drawing's lines, in pixels, which the arrows are in proportion to

    def of_step(self, step: StepView, camera: Camera, scale: float = 1) -> list[Item]:
        """A step's straight and curved arrows, in units of `scale` of the camera's pixels."""
        items: list[Item] = []
        for arrow in step.arrows:
            items += self.straight(*camera.project(np.array(arrow))[:, :2] / scale)
        for arc in step.twists:
            items += self.curved(camera.project(arc)[:, :2] / scale)
        return items

    def straight(self, start: Array, tip: Array) -> list[Item]:
        length = max(float(np.hypot(*(tip - start))), 1e-9)
        along = (tip - start) / length
        head, aside = min(10 * self.line, 0.55 * length), along[::-1] * (1, -1)
        half = [
            start + 0.11 * head * aside,
            tip - head * (along - 0.11 * aside),
            tip - head * (along - 0.42 * aside),
        ]
        mirrored = [point - 2 * ((point - tip) @ aside) * aside for point in reversed(half)]
        ring = Polylines.of([[*half, tip, *mirrored, half[0]]])
        return [Strokes(ring, self.edge, 1.5 * self.line), Fill(ring, self.color)]

    def curved(self, points: Array) -> list[Item]:
        """Along (n, 2) points, with its head at the last."""
        head = min(7 * self.line, 0.4 * float(np.ptp(bounds(points), axis=0).max()))
        neck = np.flatnonzero(np.linalg.norm(points - points[-1], axis=1) >= head)[-1]
        along = (
            (points[-1] - points[neck]) * head / max(float(np.linalg.norm(points[-1] - points[neck])), 1e-9)
        )
        aside, base = 0.45 * along[::-1] * (1, -1), points[neck]
        shaft, tip = (
            Polylines.of([points[: neck + 1]]),
            Polylines.of([[base + aside, base + along, base - aside, base + aside]]),
        )
        width = 0.22 * head
        edges = [Strokes(shaft, self.edge, width + self.line), Strokes(tip, self.edge, self.line)]
        return [*edges, Strokes(shaft, self.color, width), Fill(tip, self.color)]
