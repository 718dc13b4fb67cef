"""The stroke pass: the paths that vector output gets, drawn onto the colour "picture"."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from npr_viewer.drawing.page import Layer, Strokes
from npr_viewer.gl.frame import Shot, Tile
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.polylines import Polylines
from npr_viewer.settings.changes import changed


def draw_lines(tile: Tile) -> None:
    shot = tile.shot
    if (
        shot.settings.outline.mode == "lines"
        or shot.settings.lines.hidden_lines != "off"
        or shot.staging.marks
    ):
        draw_strokes(tile, shot.once(_layers))


def draw_strokes(tile: Tile, layers: Iterable[Layer], onto: str = "picture") -> None:
    shot, targets = tile.shot, tile.targets
    items = [
        item for layer in layers for item in layer.items if isinstance(item, Strokes) and len(item.lines)
    ]
    for color, alike in groupby(items, lambda item: item.color):
        shot.context.copy_framebuffer(targets.framebuffer("under"), targets.framebuffer(onto))
        targets.draw_into(depth="ink").clear()
        targets.draw_into(onto, depth="ink")
        for item in alike:
            tile.use(
                shot.programs.get("lines/stroke.vert", "lines/stroke.geom", "lines/stroke.frag"),
                u_color=targets.color("under"),
                u_ink=color,
                u_width=item.width * shot.samples,
                u_dash=np.multiply(item.dash or (1, 0), shot.samples),
            ).draw_points(_segments(item.lines), "4f f", "in_ends", "in_arc")


def _layers(shot: Shot) -> list[Layer]:
    from npr_viewer.drawing.strokes import stroke_layers

    if shot.settings.outline.mode == "lines":
        return stroke_layers(shot.staging)
    return stroke_layers(replace(shot.staging, settings=changed(shot.settings, {"outline": "none"})))


def _segments(lines: Polylines) -> Array:
    """A row for each segment: its two ends, and the length of its line before it."""
    points = lines.points
    arc = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    arc -= arc.take(lines.starts[:-1], mode="clip").repeat(np.diff(lines.starts))
    rows = np.column_stack([points, np.roll(points, -1, axis=0), arc]).astype(np.float32)
    return np.delete(rows, lines.starts[1:] - 1, axis=0)
