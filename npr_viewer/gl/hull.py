"""The hull pass: an even line outside each contour, onto the colour "picture"."""

import math

import numpy as np

from npr_viewer.gl.buffers import cuts_out
from npr_viewer.gl.frame import Shot, Tile
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.contours import contours_of

FULL_GAP = 4  # a contour that is this many `hull_step` in front of what is behind it gets the whole width


def covered_jump(shot: Shot) -> float:
    """The jump in depth, in samples, beyond which the hull hides the surface's edge."""
    outline = shot.settings.outline
    covers = outline.mode == "hull" and shot.line_width >= 2 and outline.color[3] == 1
    return 2 * FULL_GAP * shot.line_width if covers and not shot.buffers.has_cut_outs else math.inf


def prepare_hull(tile: Tile) -> None:
    """Find the contours while the driver is still busy with the surfaces."""
    if tile.shot.settings.outline.mode == "hull":
        tile.shot.once(_edges)


def draw_hull(tile: Tile) -> None:
    shot = tile.shot
    if shot.settings.outline.mode != "hull" or shot.line_width == 0:
        return
    tile.targets.draw_into(depth="ink").clear()
    tile.targets.draw_into("picture", depth="ink")
    files = "lines/hull.vert", "lines/hull.geom", "lines/hull.frag"
    program = shot.program(*files, FULL_GAP=FULL_GAP, MASKED=shot.buffers.has_cut_outs)
    tile.use(program, u_width=shot.line_width, u_step=shot.staging.hull_step * shot.samples)
    program.draw_points(shot.once(_edges), "3f 3f 2f", "in_start", "in_end", "in_part")


def _edges(shot: Shot) -> Array:
    """A row for each contour edge of a solid part, as hull.vert takes it."""
    pieces = [np.empty((0, 8), np.float32)]
    for buffers in shot.buffers.batches:
        batch = buffers.batch
        contours = contours_of(batch, *shot.facing(batch, shot.camera.eye))
        piece = np.empty((len(contours.faces), 8), np.float32)
        piece[:, 0:3] = batch.surface.points.take(contours.start, axis=0)
        piece[:, 3:6] = batch.surface.points.take(contours.end, axis=0)
        piece[:, 6] = shot.buffers.row_of_part.take(contours.parts)
        piece[:, 7] = np.take(list(map(cuts_out, batch.materials)), batch.face_materials[contours.faces])
        pieces.append(piece[shot.layout.opacity[contours.parts] == 1])
    return np.concatenate(pieces)
