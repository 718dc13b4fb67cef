"""A view's lines as strokes: find them, drop what is hidden, chain, class, and give each class its pen."""

from dataclasses import dataclass

import numpy as np

from npr_viewer.drawing import spans
from npr_viewer.drawing.chains import chain, join, simplify
from npr_viewer.drawing.classes import GHOST, Kind, Segments
from npr_viewer.drawing.curves import Curves
from npr_viewer.drawing.edges import Edges, class_edges, place_edges, smooth_silhouettes
from npr_viewer.drawing.overlaps import drawn_once
from npr_viewer.drawing.page import Layer, Strokes
from npr_viewer.drawing.placing import Skin, batch_skin, kept, place
from npr_viewer.drawing.sight import occluders, to_picture
from npr_viewer.drawing.visibility import Occluders
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.layout import Layout
from npr_viewer.scene.polylines import Polylines
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.lines import Pen

TOLERANCE = 0.1  # in pixels: how far simplifying may move a line
FAINT = 0.3  # the share of its ink that a line on a ghost has
OUTLINES = (Kind.SMOOTH, Kind.SILHOUETTE, Kind.BORDER)


def stroke_layers(staging: Staging) -> list[Layer]:
    """One layer for each class of line that has any, the lightest first."""
    pens = _pens(staging)
    found = _find(staging, pens) if pens else []
    if not found:
        return []
    model = _model(staging.layout, staging.settings.model.crease_angle)
    solids = occluders(staging.camera, model.skin.points, model.solid)
    seen, hidden = _split(staging, found, solids, Kind.HIDDEN in pens)
    width = staging.line_width
    seen = simplify(_chained(seen, width), np.array([1, 1, 5]) * TOLERANCE / 2)
    seen = _outlines_classed(seen, solids, staging, pens)
    hidden = simplify(_chained(hidden, width).columns(slice(2)), TOLERANCE / 2).classed(Kind.HIDDEN)
    curves = Curves.together([seen, hidden])
    curves = curves.only(np.isin(curves.kinds % GHOST, list(pens)))
    curves = simplify(join(_once(curves, pens, width), 1.0), TOLERANCE)
    return _layers(curves, pens, staging)


@dataclass(frozen=True, eq=False)
class _Model:
    skin: Skin
    solid: Array  # the faces that hide what is behind them
    edges: Edges


@kept
def _model(layout: Layout, angle: float) -> _Model:
    batches = list(layout.batches)
    skin = place(layout, [(batch, batch_skin(batch, angle)) for batch in batches])
    solid = skin.faces if (layout.opacity % 1 == 0).all() else skin.faces[layout.opacity[skin.owners] == 1]
    return _Model(skin, solid, place_edges(layout, batches, angle))


def _pens(staging: Staging) -> dict[Kind, Pen]:
    """The pen of each class that is drawn."""
    lines, mode = staging.settings.lines, staging.settings.outline.mode
    pens = {kind: getattr(lines, kind.name.lower()) for kind in Kind if kind != Kind.SMOOTH}
    wanted = {Kind[name.upper()] for name in staging.marks}
    if lines.hidden_lines == "dashed":
        wanted.add(Kind.HIDDEN)
    if mode in ("lines", "edges"):
        wanted |= set(pens) - {Kind.HIDDEN, Kind.HATCH, Kind.TRAIL}
    elif mode != "none":
        wanted.add(Kind.SILHOUETTE)
        pens[Kind.SILHOUETTE] = Pen()
    return {kind: pen for kind, pen in pens.items() if kind in wanted and pen.weight * staging.line_width > 0}


def _find(staging: Staging, pens: dict[Kind, Pen]) -> list[Segments]:
    found = []
    for name, lines in staging.marks.items():
        if Kind[name.upper()] in pens:
            links = Curves(lines.points, lines.starts, np.zeros(len(lines))).links
            found.append(Segments(lines.points[np.stack([links, links + 1], axis=1)], Kind[name.upper()]))
    if set(pens) - {Kind.HATCH, Kind.TRAIL}:
        model = _model(staging.layout, staging.settings.model.crease_angle)
        found += [class_edges(model.edges, staging.camera), smooth_silhouettes(model.skin, staging.camera)]
    return found


def _split(staging: Staging, found: list[Segments], solids: Occluders, both: bool) -> tuple[Curves, Curves]:
    """The segments in the picture that are seen and, if `both`, those that are hidden."""
    camera, sets = staging.camera, []
    for segments in found:
        ends = to_picture(camera, segments.ends)
        probes = ends if segments.probes is None else to_picture(camera, segments.probes)
        ends[..., 2] *= segments.probes is None
        sets.append(Curves.of_segments(np.dstack([ends, probes]), segments.classes(staging.layout.opacity)))
    curves = Curves.together(sets).inside(np.zeros(2), np.array(camera.size))
    behind = solids.hidden(curves.columns(slice(3, 6)))
    curves = curves.columns(slice(3))
    hidden = curves.cut(behind if both else spans.NONE)
    hidden = hidden.only((hidden.kinds < Kind.TRAIL) | (hidden.kinds == Kind.SMOOTH))
    hidden = hidden.classed(np.where(hidden.kinds == Kind.SMOOTH, Kind.SMOOTH, Kind.HIDDEN))
    return curves.cut(spans.without(curves.tips.astype(float), behind)), hidden


def _chained(segments: Curves, width: float) -> Curves:
    curves = chain(segments)
    curves = curves.only(curves.lengths > 0.15)
    curves = join(curves, np.where(curves.kinds % GHOST == Kind.SMOOTH, 4.0, 0.4), sharpest=-0.9)
    return curves.only(curves.lengths > np.where(curves.kinds % GHOST == Kind.SMOOTH, 2 * width, 0.4))


def _outlines_classed(curves: Curves, solids: Occluders, staging: Staging, pens: dict[Kind, Pen]) -> Curves:
    """An outline with nothing beside it is a profile."""
    outline = np.isin(curves.kinds, OUTLINES)
    rest, lines = curves.only(~outline), curves.only(outline)
    results = [rest]
    if staging.settings.outline.mode in ("hull", "normal"):
        results.append(lines.classed(Kind.SILHOUETTE))
    else:
        segments = lines.segments()
        ends = segments.points.reshape(-1, 2, 3)
        step = ends[:, 1] - ends[:, 0]
        side = step[:, [1, 0, 2]] * (1, -1, 0) / np.maximum(np.hypot(*step.T[:2]), 1e-12)[:, None]
        probes = np.concatenate([ends + side[:, None] * 0.8, ends - side[:, None] * 0.8])
        probes[..., 2] = solids.far
        beside = Curves.of_segments(probes, 0)
        bare = spans.without(beside.tips.astype(float), solids.hidden(beside))
        number = (bare[:, :1] // 2).astype(np.intp)
        bare = lines.distances(bare - 2 * number + np.tile(lines.links, 2)[number])
        profile = spans.longer(spans.union(bare, gap=3), 3)
        results += [
            lines.trimmed(profile).classed(Kind.PROFILE),
            lines.trimmed(spans.longer(spans.without(lines.extents, profile), 1)),
        ]
    curves = Curves.together(results).columns(slice(2))
    smooth = curves.kinds % GHOST == Kind.SMOOTH
    return curves.classed(curves.kinds + smooth * (Kind.SILHOUETTE - Kind.SMOOTH))


def _once(curves: Curves, pens: dict[Kind, Pen], width: float) -> Curves:
    widths = np.tile([pens[kind].weight * width if kind in pens else 0 for kind in Kind], 2)
    reach = np.maximum((widths[:, None] - widths) / 2, 0) + np.minimum(widths[:, None], widths) / 4
    reach[:, Kind.HIDDEN] = (widths + widths[Kind.HIDDEN]) / 2
    return drawn_once(curves, reach, widths)


def _layers(curves: Curves, pens: dict[Kind, Pen], staging: Staging) -> list[Layer]:
    layers = []
    for kind, pen in sorted(pens.items(), reverse=True):
        width, (*color, alpha) = staging.line_width, pen.color or staging.settings.outline.color
        dash = pen.dash and (pen.dash[0] * width, pen.dash[1] * width)
        items = [
            Strokes(Polylines(lines.points, lines.starts), (*color, ink), pen.weight * width, dash)
            for code, ink in ((kind + GHOST, alpha * FAINT), (kind, alpha))
            if len(lines := curves.only(curves.kinds == code))
        ]
        if items:
            layers.append(Layer(kind.name.lower(), tuple(items)))
    return layers
