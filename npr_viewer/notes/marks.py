"""Measures, arrows and captions. Each takes its place on the grid, and the labels then keep off it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from npr_viewer.geometry.arrays import Array, bounds, unit
from npr_viewer.notes.lettering import HEAD_LENGTH, LONGEST_LINE, Letterer
from npr_viewer.notes.part_map import Coverage, PartMap
from npr_viewer.notes.placed import Placed
from npr_viewer.notes.points import model_of, world_points, world_vertices
from npr_viewer.page.page import Item
from npr_viewer.page.paper import units_of
from npr_viewer.scene.selection import select
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.fields import filled
from npr_viewer.settings.notes import LENGTH_FIELD, Note, Point
from npr_viewer.settings.parts import Selection

# In letter heights:
NEAREST_MEASURE, MEASURE_STEP = 2.5, 0.5  # from a measure's points to its line, and between the places tried
EXTENSION_GAP, OVERRUN = 0.3, 0.6  # an extension line starts clear of its point, and runs past the arrows
ARROW_LENGTH = 3.2, 6  # of one that has only a direction: the least and the most
CAPTION_MARGIN = 0.8
CAPTION_SHIFT_COSTS = 0.5, 1  # of moving one sideways, and up
ARROW_WEIGHT, ARROW_HEAD = 2.8, 1.8  # times a leader's
PLANE_ARROW, PLANE_DASH = 2.2, (1.4, 0.6)
PLANE_WEIGHT = 1.4
PLANE_GAP = 0.4  # around a plane's arrow and its number
MEASURE_DIGITS = 4
# What a place for a measure costs, where each letter height of its extension lines costs 1.
ON_MODEL_COST, ON_NOTE_COST, OUTSIDE_COST = 25, 200, 1000

Drawn = tuple[Placed, list[Item], Array]  # with the (n, 2, 2) lines that no leader may cross


class CuttingPlane(NamedTuple):
    point: Array  # in world space
    sight: Array  # the unit direction in which its section looks
    text: str


def note_point(staging: Staging, selections: tuple[Selection, ...], point: Point | None) -> Array:
    """A note's point in world space, on the first part that is not hidden; by default, the parts' middle."""
    parts = select(model_of(staging), selections)
    parts = [part for part in parts if staging.instances.opacity[part]] or parts
    if point:
        return world_points(staging, parts[:1], point)[0]
    return bounds(np.vstack([world_vertices(staging, part) for part in parts])).mean(axis=0)


def _ends(staging: Staging, note: Note) -> Array:
    first = note_point(staging, note.part, note.at)
    return np.array([first, note_point(staging, note.to_part or note.part, note.to)])


def measured(staging: Staging, note: Note) -> str:
    """The true distance between its points, which an exploded view does not change."""
    model = model_of(staging)
    ends = _ends(replace(staging, instances=model.instances.showing(staging.instances.opacity)), note)
    return written_length(staging, float(np.linalg.norm(ends[1] - ends[0])), note.text)


def written_length(staging: Staging, length: float, text: str | None = None) -> str:
    """A length of world space in the file's units: with their name, or in place of `{}` in some text."""
    model = model_of(staging)
    length /= model.instances.file_unit
    digits = max(MEASURE_DIGITS, len(f"{length:.0f}"))
    figure = np.format_float_positional(length, digits, unique=False, fractional=False, trim="-")
    if text is not None:
        return filled(text, LENGTH_FIELD, figure)
    return f"{figure} {units_of(model, staging.settings) or ''}".strip()


def measure(index: int, note: Note, staging: Staging, grid: PartMap, pen: Letterer) -> Drawn | None:
    """A dimension line with the length in a gap. None if its points are seen one behind the other."""
    world, text, letter = _ends(staging, note), " ".join(measured(staging, note).split()), pen.letter
    ends = staging.camera.project(world)[:, :2]
    if (length := float(np.linalg.norm(ends[1] - ends[0]))) < 1 or staging.camera.depths(world).min() <= 0:
        return None
    middle, way, half = ends.mean(axis=0), (ends[1] - ends[0]) / length, pen.half([text])
    gap = float((half / np.maximum(np.abs(way), 1e-9)).min()) * bool(text)
    sides = _sides(staging, world, way)
    if note.offset is None:
        fits = length / 2 > gap + 1.3 * HEAD_LENGTH * letter
        slides = [0.0] if fits else [sign * (length / 2 + gap + 2 * letter) for sign in (1, -1)]
        slide, reach, side = _clearest(grid, ends, half, np.outer(slides, way), np.vstack([sides, -sides]))
        slide = slide @ way
    else:
        moved = _moved(note, middle, middle, half, grid) - middle
        solved = [(*np.linalg.solve(np.column_stack([way, side]), moved), side) for side in sides]
        slide, reach, side = min(solved, key=lambda each: abs(each[0]))
    foot, outward = middle + reach * side, np.copysign(letter, reach) * side
    is_tight = length < 2.6 * HEAD_LENGTH * letter  # the arrowheads then point inward
    span = length / 2 + (1.8 * HEAD_LENGTH * is_tight - HEAD_LENGTH / 2 * (not is_tight)) * letter
    stretches = [(min(-span, slide + gap), min(slide - gap, span)), (max(slide + gap, -span), span)]
    stretches += [(span, slide - gap), (slide + gap, -span)]  # out to text that stands beyond an end
    lines = [foot + np.outer(pair, way) for pair in dict.fromkeys(stretches) if pair[0] < pair[1]]
    if abs(reach) > EXTENSION_GAP * letter:
        lines += [np.array([x + EXTENSION_GAP * outward, x + reach * side + OVERRUN * outward]) for x in ends]
    centre, items = foot + slide * way, pen.stroke(*lines)
    for end, sign in zip(ends, (-1, 1), strict=True):
        items += pen.head(end + reach * side, way * sign * (-1 if is_tight else 1))
    items += [pen.backing(centre, half)] * bool(text and Coverage(grid, grid.drawn).of(centre, half))
    placed = Placed(index, note, text, np.array([centre - half, centre + half]), middle, line=ends)
    return placed, [*items, *pen.text([text], centre)], np.reshape(lines, (-1, 2, 2))


def _sides(staging: Staging, world: Array, way: Array) -> Array:
    """Unit directions for extension lines: the file's axes that are square to a measure, as they are seen."""
    along, camera = unit(world[1] - world[0]), staging.camera
    points = world.mean(axis=0) + 1e-3 * np.vstack([np.zeros(3), np.eye(3)[np.abs(along) < 0.02]])
    seen = camera.project(points)[1:, :2] - camera.project(points)[0, :2]
    across = way[::-1] * (1, -1)
    seen = seen[np.abs(seen @ across) > 0.4e-3 * camera.scale_at(points[0])]
    return seen / np.linalg.norm(seen, axis=1, keepdims=True) if len(seen) else across[None]


def _clearest(grid: PartMap, ends: Array, half: Array, slides: Array, sides: Array) -> tuple[Any, ...]:
    """The slide of a measure's text, the reach and the side at which it is nearest and off the drawing."""
    reaches = grid.letter * np.arange(NEAREST_MEASURE, grid.size.max() / grid.letter, MEASURE_STEP)
    shifts = sides[:, None] * reaches[:, None]
    line = ends[0] + np.linspace(0, 1, 40)[:, None] * (ends[1] - ends[0]) + shifts[:, :, None]
    centres = ends.mean(axis=0) + shifts + slides[:, None, None]
    costs = np.broadcast_to(reaches / grid.letter, centres.shape[:-1]).copy()
    for mask, cost in (grid.drawn, ON_MODEL_COST), (grid.written, ON_NOTE_COST):
        coverage = Coverage(grid, mask)
        on_line = (coverage.of(line, np.full(2, grid.letter)) > 0).mean(axis=2)
        costs += cost * (on_line + (on_line > 0) / 4 + (coverage.of(centres, half + grid.letter / 2) > 0))
    costs += OUTSIDE_COST * ((centres < half) | (centres > grid.size - half)).any(axis=3)
    extensions = ends[:, None, None, None] + shifts[:, :, None] * np.linspace(0.2, 1, 16)[:, None]
    costs += ON_MODEL_COST * grid.written[grid.cells(extensions)].mean(axis=(0, 3)) * reaches / grid.letter
    costs += OUTSIDE_COST * ((line < 0) | (line > grid.size)).any(axis=(2, 3))
    slide, side, reach = np.unravel_index(costs.argmin(), costs.shape)
    return slides[slide], reaches[reach], sides[side]


def arrow(index: int, note: Note, staging: Staging, grid: PartMap, pen: Letterer) -> Drawn | None:
    """From `at` to `to`, or in a direction toward the part. None if it is seen end on."""
    camera, letter = staging.camera, pen.letter
    if note.direction and any(note.direction):
        point = note_point(staging, note.part, note.at)
        world = np.array([point - 1e-3 * unit(np.array(note.direction)), point])
    else:
        world = _ends(staging, note)
    tail, tip = camera.project(world)[:, :2]
    if np.linalg.norm(tip - tail) < 1e-5 * camera.scale or camera.depths(world).min() <= 0:
        return None
    way = (tip - tail) / np.linalg.norm(tip - tail)
    if note.direction and any(note.direction):
        if not note.at:  # it stops short of what shows of the part
            back = tip - grid.pitch * np.arange(grid.shape.max())[:, None] * way
            shows = np.isin(grid.parts[grid.cells(back)], select(model_of(staging), note.part))
            tip = back[np.flatnonzero(shows).max(initial=0)] - letter / 2 * way
        room = np.where(way > 0, tip, grid.size - tip) / letter - 1  # to the picture's edge, behind it
        length = np.clip((room / np.maximum(np.abs(way), 1e-9)).min(), *ARROW_LENGTH)
        tail = (tip - length * letter * way).clip(letter / 2, grid.size - letter / 2)
        tip = tail + length * letter * way
    shaft = np.array([tail, tip - min(HEAD_LENGTH * letter, float(np.linalg.norm(tip - tail))) * way])
    items = [*pen.stroke(shaft, weight=ARROW_WEIGHT), *pen.head(tip, way, ARROW_HEAD)]
    lines = pen.lines_of(note.text or "", LONGEST_LINE * letter) or [""]
    half = pen.half(lines)
    centre = _moved(note, tail, _beside(grid, tail, way, half), half, grid)
    if note.text:
        items += [pen.backing(centre, half)] * bool(Coverage(grid, grid.drawn).of(centre, half))
        items += pen.text(lines, centre)
    ends = np.array([tail, tip])
    placed = Placed(index, note, note.text or "", np.array([centre - half, centre + half]), tail, line=ends)
    return placed, items, ends[None]


def _beside(grid: PartMap, tail: Array, way: Array, half: Array) -> Array:
    """The middle of an arrow's text: behind its tail if there is room, and else to one side."""
    ways = np.array([-way, way[::-1] * (1, -1), way[::-1] * (-1, 1)])
    centres = tail + ways * (np.abs(ways) @ half + 0.3 * grid.letter)[:, None]
    costs = OUTSIDE_COST * ((centres < half) | (centres > grid.size - half)).any(axis=1)
    for mask, cost in (grid.drawn, ON_MODEL_COST), (grid.written, ON_NOTE_COST):
        costs += cost * (Coverage(grid, mask).of(centres, half) > 0)
    return centres[costs.argmin()]


def cutting_plane(
    plane: CuttingPlane, staging: Staging, grid: PartMap, pen: Letterer
) -> tuple[list[Item], Array]:
    """A broken line across a view that sees the plane edge on, with an arrow and a number at each end.

    The (n, 2, 2) lines fence those in, so that not even a lead line's curve comes near them.
    """
    point, ahead = staging.camera.project(np.array([plane.point, plane.point + plane.sight]))[:, :2]
    sight, letter = (ahead - point) / np.linalg.norm(ahead - point), pen.letter
    along, half = sight[::-1] * (1, -1), pen.half([plane.text])
    if not len(reach := (grid.centres[grid.model] - point) @ along):
        return [], np.empty((0, 2, 2))
    ends = point + np.outer([reach.min() - letter, reach.max() + letter], along)
    items = pen.stroke(ends, weight=PLANE_WEIGHT, dash=PLANE_DASH)
    fences = []
    for end, away in zip(ends, (-along, along), strict=True):
        tip = end + PLANE_ARROW * letter * sight
        centre = tip - letter / 2 * sight + away * (np.abs(away) @ half + 0.1 * letter)
        items += pen.stroke(
            np.array([end - letter / 2 * away, end, tip - letter / 2 * sight]), weight=PLANE_WEIGHT
        )
        items += [*pen.head(tip, sight, 1.2), *pen.text([plane.text], centre)]
        box = bounds(np.array([end, tip, centre - half, centre + half]))
        grid.write_box(box := box + PLANE_GAP * letter * np.array([[-1], [1]]))
        corners = box[[(0, 0), (1, 0), (1, 1), (0, 1)], (0, 1)]
        fences.append(np.stack([corners, np.roll(corners, 1, axis=0)], axis=1))
    grid.draw_across(ends)
    return items, np.vstack(fences)


def caption(index: int, note: Note, staging: Staging, grid: PartMap, pen: Letterer) -> Drawn:
    """At the foot of the picture, or as near to that as other notes allow."""
    lines = pen.lines_of(note.text or "", 0.9 * grid.size[0])
    half = pen.half(lines)
    foot = np.array(
        [grid.size[0] / 2, min(grid.size[1] - CAPTION_MARGIN * pen.letter, grid.caption_top + 2 * half[1])]
    )
    shifts = (grid.centres - grid.centres[grid.shape[0] // 2, -1]).reshape(-1, 2)
    centres = foot - (0, half[1]) + shifts
    costs = np.abs(shifts) @ CAPTION_SHIFT_COSTS / pen.letter
    costs += OUTSIDE_COST * ((centres < half) | (centres > grid.size - half)).any(axis=1)
    costs += OUTSIDE_COST * (Coverage(grid, grid.written).of(centres, half + pen.letter / 2) > 0)
    centre = _moved(note, foot, centres[costs.argmin()], half, grid)
    items = [pen.backing(centre, half)] * bool(Coverage(grid, grid.drawn).of(centre, half))
    placed = Placed(index, note, note.text or "", np.array([centre - half, centre + half]), foot)
    return placed, [*items, *pen.text(lines, centre)], np.empty((0, 2, 2))


def _moved(note: Note, anchor: Array, usual: Array, half: Array, grid: PartMap) -> Array:
    """The middle of a note's text, within the picture."""
    centre = usual if note.offset is None else anchor + np.multiply(note.offset, (1, -1)) * grid.letter
    return np.minimum(np.maximum(centre, half), grid.size - half)
