"""The hull pass: an even line outside each contour, onto the colour "picture"."""

import moderngl
import numpy as np

from npr_viewer.gl.frame import Shot, Tile
from npr_viewer.gl.programs import Program
from npr_viewer.scene.contours import find_contours


def draw_hull(tile: Tile) -> None:
    shot = tile.shot
    if shot.settings.outline.mode != "hull" or shot.line_width == 0 or not (found := shot.once(_upload)):
        return
    program, edges = found
    tile.targets.draw_into(depth="ink").clear()
    tile.targets.draw_into("picture", depth="ink")
    tile.use(program, u_width=shot.line_width)
    edges.render(moderngl.POINTS)


def _upload(shot: Shot) -> tuple[Program, moderngl.VertexArray] | None:
    pieces = []
    for buffers in shot.buffers.batches:
        batch = buffers.batch
        contours = find_contours(batch, shot.layout, shot.camera.eye)
        may_cut = [
            m.alpha == "mask" or (m.alpha == "blend" and m.texture is not None) for m in batch.materials
        ]
        piece = np.empty((len(contours.faces), 8), np.float32)
        piece[:, 0:3] = batch.surface.points.take(contours.start, axis=0)
        piece[:, 3:6] = batch.surface.points.take(contours.end, axis=0)
        piece[:, 6] = shot.buffers.row_of_part.take(contours.parts)
        piece[:, 7] = np.take(may_cut, batch.face_materials[contours.faces])
        pieces.append(piece)
    if not any(map(len, pieces)):
        return None
    rows = np.concatenate(pieces)
    program = shot.programs.get(
        "lines/hull.vert", "lines/hull.geom", "lines/hull.frag", MASKED=bool(rows[:, 7].any())
    )
    content = [(shot.context.buffer(rows), "3f 3f 2f", "in_start", "in_end", "in_part")]
    return program, shot.context.vertex_array(program.gl, content)
