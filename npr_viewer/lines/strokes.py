"""A view's lines as strokes: find them, drop what is hidden, chain, class, and give each class its pen."""

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.lines import fading, tracing
from npr_viewer.lines.chains import TOLERANCE, closed_up, join, simplify, unkink
from npr_viewer.lines.classes import GHOST, LineClass, Segments
from npr_viewer.lines.crowding import crowding
from npr_viewer.lines.curves import Curves
from npr_viewer.lines.extract import features
from npr_viewer.lines.extract.contours import ContourEdges, find_contour_edges, smooth_silhouettes
from npr_viewer.lines.extract.edges import class_edges
from npr_viewer.lines.extract.figure import Figure, figure_of
from npr_viewer.lines.extract.forms import form_segments, start_crests
from npr_viewer.lines.frustum import mesh_in_view
from npr_viewer.lines.giving_way import given_way
from npr_viewer.lines.hand import by_hand
from npr_viewer.lines.heaps import off_solid_ink, unheaped
from npr_viewer.lines.outlines import moved_outward, profiles, with_seams
from npr_viewer.lines.overlaps import drawn_once
from npr_viewer.lines.pens import MARKS, Pens, inked, pens_for
from npr_viewer.lines.pressure import stroke_unit
from npr_viewer.lines.projection import occluders
from npr_viewer.lines.visibility import Occluders
from npr_viewer.scene.staging import Staging

OUTLINES = (LineClass.SMOOTH, LineClass.SILHOUETTE, LineClass.BORDER)
CREST_PENS = {LineClass.SOFT_VALLEY: LineClass.VALLEY, LineClass.SOFT_RIDGE: LineClass.RIDGE}
HEAPED = 0.2  # in line widths: hidden edges this near each other are one, as their pen is wider
PEN_OF = [CREST_PENS.get(kind, kind) for kind in LineClass]


def view_strokes(staging: Staging, ink: int = 0) -> tuple[Curves, Pens] | None:
    """The strokes of one of `staging.inks` and the pen of each class, or None if there is no line to draw."""
    start_crests(staging)
    pens = inked(pens_for(staging), staging.inks[ink])
    if not pens:
        return None
    figure, hull = figure_of(staging), staging.settings.outline.mode == "hull"
    outlined = set(pens) & {
        LineClass.PROFILE,
        LineClass.SILHOUETTE,
        LineClass.BORDER,
        LineClass.SEAM,
        LineClass.HIDDEN,
    }
    contours = [
        find_contour_edges(batch, figure.instances, staging.camera, figure.angle)
        for batch in figure.instances.batches
        if outlined
    ]
    found, behind = _marks(staging, pens), []
    if set(pens) - MARKS and len(figure.world_mesh.faces):
        own_edges = figure.edges if staging.settings.lines.small_features else features.muted_edges(figure)
        edges, backs = class_edges(own_edges, staging.camera, hull * staging.line_width)
        if LineClass.HIDDEN not in pens:
            edges = edges.only(np.isin(edges.classes, [*pens, *(OUTLINES if contours else ())]))
        found, behind = [*found, edges, *_other_lines(staging, figure, contours, pens)], [backs]
    found, behind = _in_ink(found, staging, ink), _in_ink(behind, staging, ink)
    if not found:
        return None
    far_sides = figure.far_sides(contours, staging.camera)
    world_mesh = mesh_in_view(staging.camera, figure.world_mesh.only(figure.in_front(far_sides)))
    solids = occluders(staging.camera, figure.instances, world_mesh)
    margin = 4 * staging.line_width + 4  # keeps the ends that clipping makes, and their mending, out of sight
    seen, hidden = tracing.split(tracing.in_picture(found, staging, margin), solids)
    if np.count_nonzero(staging.instances.opacity) > 1:
        radius = staging.camera.radius * staging.camera.scale
        seen = Curves.together([seen, tracing.dips(seen, hidden, solids, radius)])
    forms = form_segments(figure, staging, pens, far_sides)
    curves = _seen_lines(seen, solids, contours, staging, pens)
    if LineClass.HIDDEN in pens and behind:
        hidden = Curves.together([hidden, tracing.in_picture(behind, staging, margin).lines])
        curves = Curves.together([curves, _hidden_lines(hidden, seen, staging.line_width, _leeway(staging))])
    curves = _drawn_once(curves, pens, staging.line_width, _tolerance(staging))
    if _may_be_cut(staging) and LineClass.PROFILE in pens and contours:
        from npr_viewer.lines.true_profile import true_profile

        is_profile = curves.classes == LineClass.PROFILE
        profile = true_profile(curves.only(is_profile), contours, solids, staging.camera, margin)
        profile = simplify(profile, _tolerance(staging))
        curves = Curves.together([profile, curves.only(~is_profile)])
        curves = _drawn_once(curves, pens, staging.line_width, _tolerance(staging))
        curves = Curves.together([profile, curves.only(curves.classes != LineClass.PROFILE)])
    outline = hull & (curves.classes == LineClass.SILHOUETTE)
    if hull and not staging.settings.drafting.scale:  # a line that is to scale lies on its edge
        moved = simplify(
            moved_outward(curves.only(outline), solids, staging.line_width * staging.inks[ink].weight / 2),
            TOLERANCE,
        )
        curves = Curves.together([moved, curves.only(~outline)])
    traced = [seen, hidden] if LineClass.HIDDEN in pens else [seen]
    # Lines of form are finished last, which gives `start_crests` the most time.
    if found := _in_ink(list(forms), staging, ink):
        traced.append(tracing.split(tracing.in_picture(found, staging, margin), solids)[0])
    if found and len(traced[-1]):
        width = staging.line_width
        unit, widths = stroke_unit(width, staging.camera.size), _widths(pens, width)
        curves = Curves.together([curves, fading.form_strokes(traced[-1], curves, widths, width, unit)])
    curves = by_hand(curves, traced, staging)
    if len(curves) and (crowded := crowding(staging)):
        width = staging.line_width
        curves = given_way(curves, _widths(pens, width), width, crowded, staging.camera.size)
    return curves.classed(np.add.outer([0, GHOST], PEN_OF).ravel()[curves.classes]), pens


def _leeway(staging: Staging) -> float:
    """Multiplies the tolerances of silhouettes, so that a poster's are as smooth as its preview's."""
    return max(1, min(staging.line_width / 4, min(staging.camera.size) / 1000))


def _tolerance(staging: Staging) -> float:
    """For simplifying. A drawing to scale keeps the vertex at which a straight edge turns into an arc."""
    return TOLERANCE / 20 if staging.settings.drafting.scale else TOLERANCE


def _may_be_cut(staging: Staging) -> bool:
    """Whether the view is to scale and alone on its page, and has one pen for its whole profile."""
    drafting = staging.settings.drafting
    return bool(drafting.scale and not (drafting.sheet or staging.has_inks or staging.camera.is_free))


def _in_ink(found: list[Segments], staging: Staging, ink: int) -> list[Segments]:
    """Less the segments on parts that have another ink."""
    if not (staging.looks and staging.has_inks):
        return found
    own = staging.looks.ink_of == ink
    return [x if x.parts is None else x.only(own[x.parts]) for x in found]


def _marks(staging: Staging, pens: Pens) -> list[Segments]:
    found = []
    for name, lines in staging.marks.items():
        if (kind := LineClass[name.upper()]) in pens:
            links = lines.links
            found.append(Segments(lines.points[np.stack([links, links + 1], axis=1)], kind))
    return found


def _other_lines(
    staging: Staging, figure: Figure, contours: list[ContourEdges], pens: Pens
) -> list[Segments]:
    """The model's lines that are not edges of its own."""
    camera, found = staging.camera, []
    if contours:
        rounds = [
            smooth_silhouettes(figure.world_mesh, camera, _leeway(staging)),
            *(x.silhouettes for x in contours),
        ]
        found += [figure.past_bumps(silhouettes, camera) for silhouettes in rounds]
    if LineClass.INTERSECTION in pens:
        found.append(figure.intersections(camera))
        if not staging.settings.lines.small_features:
            found[-1] = found[-1].only(~features.small_rings(figure))
    if LineClass.SHADE in pens:
        from npr_viewer.lines.extract.shade import shade_lines

        found += shade_lines(figure, staging)
    return found


def _seen_lines(
    segments: Curves, solids: Occluders, contours: list[ContourEdges], staging: Staging, pens: Pens
) -> Curves:
    width, curves = staging.line_width, tracing.chained(segments)
    classes = curves.classes % GHOST
    sets = [
        curves.only(~np.isin(classes, (*tracing.ROUND, LineClass.SHADE))),
        tracing.round_silhouettes(curves.only(np.isin(classes, tracing.ROUND)), _leeway(staging)),
        fading.shade_strokes(curves.only(classes == LineClass.SHADE), width),
    ]
    curves = simplify(
        Curves.together(sets), np.array([_tolerance(staging), _tolerance(staging), 5 * TOLERANCE]) / 2
    )

    hull = staging.settings.outline.mode == "hull"
    if not (hull or staging.settings.lines.small_features):
        border = curves.classes == LineClass.BORDER
        borders = with_seams(curves.only(border), solids, staging.camera, features.DECAL * width)
        curves = Curves.together([curves.only(~border), borders.only(borders.classes == LineClass.BORDER)])
    if LineClass.PROFILE in pens:
        outline = np.isin(curves.classes, OUTLINES)
        curves = Curves.together(
            [
                curves.only(~outline),
                *profiles(curves.only(outline), contours, solids, staging.camera, _leeway(staging)),
            ]
        )
    if hull or np.count_nonzero(staging.instances.opacity) > 1:
        hard = np.isin(curves.classes, (LineClass.SILHOUETTE, LineClass.BORDER))
        curves = Curves.together(
            [
                curves.only(~hard),
                with_seams(
                    curves.only(hard), solids, staging.camera, 2.5 * staging.hull_step if hull else 1.5
                ),
            ]
        )
    curves = curves.flat()

    shortest = np.full(GHOST, width / 2)
    shortest[[LineClass.SMOOTH, LineClass.TANGENT]], shortest[list(MARKS)] = 5 * width, 0
    curves = tracing.without_stubble(curves, np.tile(shortest, 2))
    classes = curves.classes % GHOST
    plain = (classes == LineClass.SMOOTH) | (hull & (classes == LineClass.BORDER))
    return curves.classed(np.where(plain, curves.classes - classes + LineClass.SILHOUETTE, curves.classes))


def _hidden_lines(segments: Curves, seen: Curves, width: float, leeway: float) -> Curves:
    """Edges and silhouettes. Marks, shading and ghosts have no hidden lines."""
    is_line = (segments.classes <= LineClass.RIDGE) | np.isin(segments.classes, tracing.ROUND)
    segments = off_solid_ink(segments.only(is_line), seen, width)
    edges = tracing.chained(segments.only(segments.classes <= LineClass.RIDGE).classed(LineClass.HIDDEN))
    edges = unheaped(edges, HEAPED * width)
    rounds = tracing.chained(segments.only(np.isin(segments.classes, tracing.ROUND)))
    rounds = tracing.round_silhouettes(rounds, leeway)
    curves = simplify(Curves.together([edges, rounds]).flat(), TOLERANCE / 2)
    return tracing.without_stubble(
        curves, np.where(np.arange(GHOST) == LineClass.SMOOTH, 6 * width, width)
    ).classed(LineClass.HIDDEN)


def _drawn_once(curves: Curves, pens: Pens, width: float, tolerance: float) -> Curves:
    """A line lies under another if it would hardly widen it. A hidden line may not even touch another."""
    widths = _widths(pens, width)
    reach = np.maximum((widths[:, None] - widths) / 2, 0) + np.minimum(widths[:, None], widths) / 3
    for kind in (LineClass.HIDDEN, LineClass.TANGENT, LineClass.SHADE):
        reach[:, kind] = (widths + widths[kind]) / 2 + (kind != LineClass.HIDDEN) * widths[kind]
    curves = drawn_once(curves.only(widths[curves.classes] > 0), reach, np.where(widths, width, 0))
    curves = join(curves, np.clip(widths[curves.classes], 0.5, 3), -0.8)
    curves = join(curves, 1.1 * width, 1)  # where a scrap was dropped from the middle of a line
    if (profile := curves.classes == LineClass.PROFILE).any():
        curves = Curves.together([closed_up(curves.only(profile), width), curves.only(~profile)])
    return unkink(simplify(curves, tolerance), min(width, 2))


def _widths(pens: Pens, width: float) -> Array:
    """In pixels, for each class and then each ghost's."""
    return np.tile([pens[kind].weight * width if kind in pens else 0 for kind in PEN_OF], 2)
