"""Where the lines pass gets its segments. Each source is a vertex shader and the tables that it reads."""

from functools import partial
from typing import Any, NamedTuple
from weakref import ref

import moderngl
import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.cache import cached
from npr_viewer.geometry.polylines import Polylines
from npr_viewer.gl.core import textures
from npr_viewer.gl.core.buffers import BatchBuffers, SceneBuffers
from npr_viewer.gl.core.contour_edges import QuadDraw, contour_draws, first_rows
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.strokes.pens import frame_pens
from npr_viewer.gl.tables.crests import crest_table
from npr_viewer.gl.tables.fixed import (
    anchor_rows,
    edge_segments,
    intersection_segments,
    mark_segments,
    with_rows,
)
from npr_viewer.lines.classes import LineClass
from npr_viewer.lines.extract.edges import EDGE_ON
from npr_viewer.lines.extract.features import muted_classes
from npr_viewer.lines.extract.outlined import outlined
from npr_viewer.scene.lighting.rounding import girths

CONTOURS = frozenset({LineClass.PROFILE, LineClass.SILHOUETTE, LineClass.SEAM, LineClass.HIDDEN})
EDGES = CONTOURS | {LineClass.BORDER, LineClass.VALLEY, LineClass.RIDGE, LineClass.TANGENT}
CRESTS = frozenset({LineClass.VALLEY, LineClass.RIDGE})
INTERSECTIONS = frozenset({LineClass.INTERSECTION, LineClass.HIDDEN})


class Source(NamedTuple):
    shader: str
    classes: frozenset[LineClass]  # those that its segments can end up in
    draw: QuadDraw


def sources(frame: SceneFrame) -> list[Source]:
    """The sources that this frame's pens need. Isolines are not among them: each tile finds those anew."""
    pens, buffers, angle = frame.once(frame_pens), frame.buffers, frame.settings.model.crease_angle
    found, muted = [], not frame.settings.lines.small_features
    if not CONTOURS.isdisjoint(pens):
        found += [Source("lines/contours.vert", CONTOURS, draw) for draw in contour_draws(frame, True)]
    if not EDGES.isdisjoint(pens):
        for each in buffers.batches:
            bound = frame.bends(each.batch)
            draw = _edges(each, angle, bound, muted)
            draw = draw._replace(inputs=draw.inputs | frame.anchors(outlined(each.batch))) if bound else draw
            found.append(Source("lines/fixed.vert", EDGES, draw))
    if LineClass.INTERSECTION in pens:
        draw = _intersections(buffers, ref(frame.staging.scene), angle, frame.is_skinned, muted)
        found.append(Source("lines/fixed.vert", INTERSECTIONS, draw))
    for name, lines in frame.staging.marks.items():
        if (line_class := LineClass[name.upper()]) in pens:
            upload = partial(_marks, buffers, lines, line_class)
            draw = frame.programs.kept(name, (lines, buffers.world_row), upload)
            found.append(Source("lines/fixed.vert", frozenset({line_class}), draw))
    return [source for source in found if source.draw.quads]


def crest_draws(frame: SceneFrame) -> list[QuadDraw]:
    draws = []
    for buffers in frame.buffers.batches:
        if (draw := _crests(buffers, frame.settings.model.crease_angle)).quads:
            draws.append(draw._replace(inputs=draw.inputs | frame.anchors(outlined(buffers.batch))))
    return draws


@cached
def _crests(buffers: BatchBuffers, angle: float) -> QuadDraw:
    rows = crest_table(outlined(buffers.batch), angle).copy()
    rows["part"] = first_rows(buffers).take(rows["part"].astype(np.intp))
    table = textures.table(buffers.driver.context, rows.view("f4").reshape(-1, 4))
    # On a surface with no noise a crest runs smoothly into a contour, and giving way would only break it.
    yields = not buffers.batch.is_subdivided
    return QuadDraw({"u_crests": table, "YIELDING": yields}, len(rows), buffers.instance_count)


@cached
def _edges(buffers: BatchBuffers, angle: float, bound: bool, muted: bool) -> QuadDraw:
    segments = edge_segments(outlined(buffers.batch), angle)
    if muted:
        segments, meshes = segments.copy(), segments["part"].astype(np.intp)
        ends = np.stack([segments["start"], segments["end"]], axis=1)
        girth = girths(buffers.batch, angle)[meshes]
        segments["line_class"] = muted_classes(ends, meshes, segments["line_class"], girth)
    return _uploaded(buffers.driver.context, segments, first_rows(buffers), buffers.instance_count, bound)


@cached
def _intersections(buffers: SceneBuffers, scene: Any, angle: float, bound: bool, muted: bool) -> QuadDraw:
    """The scene is weakly held, as its buffers last only as long as it does."""
    segments = intersection_segments(scene(), angle, muted)
    return _uploaded(buffers.driver.context, segments, buffers.row_of_part, 1, bound)


def _marks(buffers: SceneBuffers, lines: Polylines, line_class: LineClass) -> QuadDraw:
    return _uploaded(buffers.driver.context, mark_segments(lines, line_class), np.array([buffers.world_row]))


def _uploaded(
    context: moderngl.Context, segments: Array, rows: Array, instances: int = 1, bound: bool = False
) -> QuadDraw:
    inputs = {"CREASE_EDGE_ON": EDGE_ON, "u_segments": textures.table(context, with_rows(segments, rows))}
    if bound:
        inputs |= {
            "BOUND": True,
            "u_first_anchor": 0,
            "u_segment_points": textures.table(context, anchor_rows(segments)),
        }
    return QuadDraw(inputs, len(segments), instances)
