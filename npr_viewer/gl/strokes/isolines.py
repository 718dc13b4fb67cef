"""Suggestive contours and shade lines, in two draws.

First shaders/lines/isolines.frag runs over an off-screen table that has a texel for each slot (a face, and
one line that may cross it), and writes the segment that it finds. Then isolines.vert makes strokes of those.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from npr_viewer.geometry.cache import cached
from npr_viewer.gl.core import textures
from npr_viewer.gl.core.buffers import BatchBuffers
from npr_viewer.gl.core.contour_edges import QuadDraw, first_rows
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.core.targets import Target, Targets
from npr_viewer.gl.core.tile import Rect, Tile
from npr_viewer.gl.strokes.pens import PRESSURE, frame_pens
from npr_viewer.gl.tables.isolines import IsolineMesh, shade_meshes, suggestive_meshes
from npr_viewer.lines import fading
from npr_viewer.lines.classes import LineClass
from npr_viewer.lines.extract import extrema, forms, shade, sliding
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.scene.batch import Batch

TRACE_WIDTH = 256
MOST_ROWS = 4096  # a mesh with more entries than fit in these goes through the table in several rounds
COARSE, PIECES = 30_000, 4  # on a mesh with fewer slots than this, each segment is drawn in so many pieces
FOUND = Target("u_splat_mask", components=2)
SEGMENTS = (
    Target("u_starts", "f4"),
    Target("u_ends", "f4"),
    Target("u_start_pulls", "f2"),
    Target("u_end_pulls", "f2"),
)
DEFINES = (
    {
        "TRACE_WIDTH": TRACE_WIDTH,
        "MOST_LEVELS": len(shade.LEVELS + shade.BETWEEN),
        "FLATTEST": shade.FLATTEST,
        "SHADE_ROOM": shade.ROOM,
        "MOST_STEPS": forms.MOST_STEPS,
    }
    | PRESSURE
    | {
        # The shaders choose lines by the same numbers as vector files do.
        name: float(getattr(module, name))
        for module, names in (
            (sliding, "FAINT_RISE HEAD_ON NEAR_SOFTENING MOST_NEARNESS"),
            (sliding, "FAINT_RIDGE WIDEST_RIDGE FORESHORTENING RIDGE_REACH"),
            (extrema, "SQUARE ASKEW"),
            (fading, "STRAIGHT STRAIGHT_LENGTH BENT_LENGTH"),
        )
        for name in names.split()
    }
)
MESHES: dict[LineClass, Callable[[Batch, float], list[IsolineMesh]]] = {
    LineClass.SUGGESTIVE: suggestive_meshes,
    LineClass.SHADE: shade_meshes,
}


class _Uploaded(NamedTuple):
    inputs: dict[str, Any]
    slots: int


def isoline_draws(frame: SceneFrame, tile: Tile, line_class: LineClass) -> Iterator[QuadDraw]:
    """Yield the draws of one class. They share one table, so draw each before asking for the next."""
    angle, pen = frame.settings.model.crease_angle, frame.once(frame_pens)[line_class]
    for buffers in frame.buffers.batches:
        for inputs, slots in _meshes(buffers, angle)(line_class):
            inputs = inputs | frame.anchors(outlined(buffers.batch))
            entries = slots * buffers.instance_count
            for first in range(0, entries, TRACE_WIDTH * MOST_ROWS):
                region = Rect(0, 0, TRACE_WIDTH, min(-((first - entries) // TRACE_WIDTH), MOST_ROWS))
                table = _table(frame, region.height)
                table.draw_into(FOUND, *SEGMENTS)
                values = {"u_entries": (first, slots, entries), "u_pen_width": pen.weight * frame.line_width}
                if frame.driver.culls_on_cpu:
                    region = _pick(tile.with_targets(table), region, inputs | values, values)
                tile.full_screen("lines/isolines.frag", region, **inputs, **values)
                count, splats = tile.with_targets(table).splats(FOUND, region)
                pieces = PIECES if slots < COARSE else 1
                own = {"u_pen": int(line_class), "u_pieces": pieces, "u_world_part": frame.buffers.world_row}
                yield QuadDraw(splats | own | {each.uniform: table[each] for each in SEGMENTS}, count, pieces)


def _pick(tile: Tile, region: Rect, inputs: dict[str, Any], values: dict[str, Any]) -> Rect:
    """Pack the slots that have a line side by side, as a software driver runs fragments in SIMD groups.

    This adds the list to `values`, and returns the region that it takes.
    """
    tile.targets.draw_into(FOUND)
    tile.full_screen("lines/isolines.frag", region, SEEKING=True, **inputs)
    count, splats = tile.splats(FOUND, region)
    values |= {"PICKED": True, "u_picks": splats["u_splat_picks"], "u_pick_count": count}
    tile.targets.draw_into(FOUND, *SEGMENTS)
    return Rect(0, 0, TRACE_WIDTH, -(-count // TRACE_WIDTH))


def _table(frame: SceneFrame, rows: int) -> Targets:
    """The table's targets. One set is kept for each power of two, so a frame allocates none."""
    size = TRACE_WIDTH, 1 << (rows - 1).bit_length()
    return frame.programs.kept(("isolines", size), None, lambda: Targets(frame.driver, size))


@cached
def _meshes(buffers: BatchBuffers, angle: float) -> Callable[[LineClass], list[_Uploaded]]:
    """Each class's tables are uploaded when it is first drawn."""
    context, batch, rows = buffers.driver.context, outlined(buffers.batch), first_rows(buffers)

    def uploaded(mesh: IsolineMesh, line_class: LineClass) -> _Uploaded:
        vertices = mesh.vertices.copy()
        vertices[:, 1, 3] = rows.take(vertices[:, 1, 3].astype(np.intp))
        inputs = {
            line_class.name: True,
            "VERTEX_TEXELS": vertices.shape[1],
            "u_vertices": textures.table(context, vertices.reshape(-1, 4)),
            "u_half_edges": textures.table(context, mesh.half_edges),
            "u_slots": textures.table(context, mesh.slots),
            "u_sources": textures.table(context, mesh.source[:, None]) if batch.is_bound else None,
            "u_levels": mesh.levels,
            "u_level_count": len(mesh.levels),
        }
        return _Uploaded(DEFINES | inputs, len(mesh.slots))

    @cache
    def of_class(line_class: LineClass) -> list[_Uploaded]:
        found = [uploaded(mesh, line_class) for mesh in MESHES[line_class](batch, angle)]
        if line_class == LineClass.SUGGESTIVE:  # apparent ridges share its pen and its tables
            found += [each._replace(inputs=each.inputs | {"APPARENT": True}) for each in found]
        return found

    return of_class
