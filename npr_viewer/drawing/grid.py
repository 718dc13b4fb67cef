"""The ruling of a style's paper."""

from dataclasses import replace

import numpy as np

from npr_viewer.drawing.page import Layer, Strokes
from npr_viewer.scene.polylines import Polylines
from npr_viewer.settings.tree import Settings

MINOR = 5  # small squares along a large one's side


def grid_layer(size: tuple[float, float], settings: Settings) -> Layer:
    """Small squares, large squares and a frame. A background that is seen through has none."""
    paper, side = settings.background, min(size)
    if not paper.grid or paper.color[3] < 1:
        return Layer("grid", ())
    inset, step = 0.02 * side, side / paper.grid / MINOR
    (left, top), (right, bottom) = (inset, inset), (size[0] - inset, size[1] - inset)
    small: list[list[tuple[float, float]]] = []
    large: list[list[tuple[float, float]]] = []
    for axis, length in enumerate(size):
        count = int((length / 2 - inset) / step - 0.2)
        for number in range(-count, count + 1):
            at = float(np.floor(length / 2 + number * step) + 0.5)  # mid-pixel, so that all are equally sharp
            line = [(left, at), (right, at)] if axis else [(at, top), (at, bottom)]
            (small if number % MINOR else large).append(line)
    frame = [[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]]
    fine = Strokes(Polylines.of(small), paper.grid_color, side / 2000)
    bold = replace(fine, lines=Polylines.of(large), width=side / 800)
    return Layer("grid", (fine, bold, Strokes(Polylines.of(frame), (*paper.grid_color[:3], 0.7), side / 600)))
