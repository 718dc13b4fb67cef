"""How large each figure is drawn: the room that it has, which way up it lies, and the scale of its group."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from npr_viewer.document.entries import Entry
from npr_viewer.document.pages import CAPTION_GROWTH, Pages
from npr_viewer.errors import SettingsError
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.notes.labels import labels_of
from npr_viewer.notes.layout import A4_SIDE
from npr_viewer.notes.lettering import LINE_PITCH, LONGEST_LINE, Letterer
from npr_viewer.notes.part_map import model_box
from npr_viewer.page.paper import WHITE, file_units, standard_scales, warn_of_doubtful_size, world_unit
from npr_viewer.pipeline.stage import stage_geometry
from npr_viewer.scene.lighting.ground import shadow_kind
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.drafting import UNITS
from npr_viewer.settings.kinds import lightness
from npr_viewer.settings.tree import Settings

SPILL = 1.5  # in millimetres: how far lines and paint reach past the model
SHADOW_SPILL = 0.12  # and a shadow on the ground, as a share of the model's size
NOTE_ROOM, MEASURE_ROOM = 3.2, 5.0  # in letter heights, on each side of the model
MOST_TEXT_ROOM = 0.24  # on each side, as a share of a figure's width
CAPTION_GAP = 0.9  # above a caption, in its own heights
# A figure lies on its side only if that makes it so much larger. An exploded one needs the room most.
TURN_GAIN, EXPLODED_TURN_GAIN = 1.45, 1.1
BRACKET_ROOM = 1.4  # under a patent's figure, in letter heights
LIST_LETTER = 0.8  # a parts list is written a little smaller than notes are
PALE = 0.85  # a style's background that is lighter than this is left to the page's own white


class Frame(NamedTuple):
    """Lengths are in the page's pixels."""

    staging: Staging  # at any scale
    room: Array  # for the drawing and its notes
    is_turned: bool
    box: Array | None  # around the model in `staging`; None for a picture that is framed as `render` does it
    scale: float  # pixels to a world unit


def caption_pen(entry: Entry, pages: Pages) -> Letterer:
    """A caption is black, as the page is white whatever a figure's own background."""
    growth = CAPTION_GROWTH if pages.document.is_patent else 1
    return Letterer(Settings(), entry.settings.lettering.size * growth * pages.millimetre)


def less_caption(room: Array, caption: str, pen: Letterer) -> Array:
    count = len(pen.lines_of(caption, room[0]))
    height = (CAPTION_GAP + 1.3 + LINE_PITCH * (count - 1)) * pen.letter if count else 0
    return np.maximum(np.floor(room - (0, height)), 8)


def frames_of(entries: list[Entry], scenes: list[Scene], pages: Pages) -> list[Frame]:
    """Of the figures of one group, or of one that is in none."""
    per_page = min(entry.per_page for entry in entries)
    # A true scale comes first. It may take a page for each figure, and then the room that notes would like.
    for count in dict.fromkeys((per_page, 1)):
        with suppress(_TooLarge):
            return _frames(entries, scenes, pages, count)
    return _frames(entries, scenes, pages, 1, is_tight=True)


class _TooLarge(SettingsError):
    """For its room, at the scale that was asked for."""


def _frames(
    entries: list[Entry], scenes: list[Scene], pages: Pages, per_page: int, is_tight: bool = False
) -> list[Frame]:
    source, choices = pages.document.source, list[list[Frame]]()
    sizes = np.array(
        [_real_size(scene, entry.settings) for entry, scene in zip(entries, scenes, strict=True)]
    )

    def shared(frames: list[Frame], start: int = 0) -> float:
        """Pixels to a real millimetre."""
        return min(frame.scale / float(sizes[row]) for row, frame in enumerate(frames, start))

    def framed(row: int, room: Array, is_turned: bool) -> Frame:
        with source.at(entries[row].place):
            return _frame(entries[row], scenes[row], pages, room, is_turned, is_tight)

    for is_turned in (False, True)[: 1 + (pages.document.is_patent and per_page == 1)]:
        choices.append([])
        for start in range(0, len(entries), per_page):  # each page is divided in the way that suits it
            rows = range(start, min(start + per_page, len(entries)))
            ways = ([framed(x, room, is_turned) for x in rows] for room in pages.rooms(per_page, is_turned))
            choices[-1] += max(ways, key=partial(shared, start=start))

    gain = EXPLODED_TURN_GAIN if entries[0].settings.assembly.explode else TURN_GAIN
    frames = max(choices, key=lambda frames: shared(frames) / (gain if frames[0].is_turned else 1))
    scale = shared(frames)
    if asking := next((entry for entry in entries if entry.settings.drafting.scale), None):
        with source.at((*asking.place, "scale")):
            scale = _true_scale(entries, scenes, max(map(shared, choices)), pages)
        frames = next(frames for frames in choices if shared(frames) >= scale * (1 - 1e-6))
    return [frame._replace(scale=scale * size) for frame, size in zip(frames, sizes.tolist(), strict=True)]


def _real_size(scene: Scene, settings: Settings) -> float:
    """The length of a world unit in millimetres. A file with no unit is taken to be in millimetres."""
    return UNITS[file_units(scene, settings) or "mm"] / float(scene.instances.file_unit)


def _true_scale(entries: list[Entry], scenes: list[Scene], most: float, pages: Pages) -> float:
    asked = list(dict.fromkeys(x.settings.drafting.scale for x in entries if x.settings.drafting.scale))
    if len({scale.factor for scale in asked}) > 1:
        raise SettingsError(f"the figures of one group have one scale, not {asked[0]} and {asked[1]}")
    for entry, scene in zip(entries, scenes, strict=True):
        settings = replace(entry.settings, drafting=replace(entry.settings.drafting, scale=asked[0]))
        world_unit(scene, settings)
        warn_of_doubtful_size(scene, settings)
    if asked[0].factor * pages.millimetre > most * (1 + 1e-6):
        fitting = next(standard_scales(most / pages.millimetre))
        raise _TooLarge(f"at {asked[0]} it does not fit on {pages.paper.name}: {fitting} does")
    return asked[0].factor * pages.millimetre


def _frame(entry: Entry, scene: Scene, pages: Pages, room: Array, is_turned: bool, is_tight: bool) -> Frame:
    """If it `is_tight`, no room is set aside for notes, which then take what the model leaves."""
    settings, room = entry.settings, less_caption(room, entry.caption, caption_pen(entry, pages))
    if pages.document.is_patent:
        room[1] = max(room[1] - np.ceil(BRACKET_ROOM * settings.lettering.size * pages.millimetre), 8)
    if "background.color" not in entry.changes and lightness(settings.background.color) > PALE:
        settings = replace(settings, background=replace(settings.background, color=WHITE))
    camera, assembly = settings.camera, settings.assembly
    has_list = settings.lettering.parts == "balloons" or (
        assembly.explode and assembly.balloons and settings.lettering.parts == "none"
    )
    is_picture = camera.is_free or camera.zoom != 1 or camera.target or assembly.step or has_list
    if assembly.explode and not has_list and assembly.fold_shape is None:
        inner = np.maximum(room - 2 * NOTE_ROOM * settings.lettering.size * pages.millimetre, room / 4)
        settings = replace(settings, assembly=replace(assembly, fold_shape=float(inner[0] / inner[1])))
    # A list is lettered by the size of its picture, so this gives it the same letters on any figure.
    letter = settings.lettering.size * (
        LIST_LETTER * A4_SIDE * pages.millimetre / room.min() if has_list else 1
    )
    settings = replace(
        pages.paper.with_pens(settings),
        lettering=replace(settings.lettering, size=letter),
        image=replace(settings.image, size=(int(room[0]), int(room[1]))),
        camera=replace(camera, ortho=camera.ortho or bool(settings.drafting.scale)),
        drafting=replace(settings.drafting, scale=None, paper=None),
    )
    staging = stage_geometry(scene, settings)
    if is_picture:
        return Frame(staging, room, is_turned, None, staging.camera.scale)
    model = _box(staging)
    box = _with_shadow(model, staging)
    # Notes may stand on the shadow.
    spill = np.full(2, SPILL * pages.millimetre)
    if is_tight:
        around = spill + NOTE_ROOM * settings.lettering.size * pages.millimetre * bool(entry.cut_by), spill
    else:
        around = _note_room(staging, room, pages.millimetre, bool(entry.cut_by)), spill
    sizes = np.ptp(model, axis=0), np.ptp(box, axis=0)
    growth = min(
        float((np.maximum(room - 2 * margin, room / 4) / np.maximum(size, 1e-3)).min())
        for margin, size in zip(around, sizes, strict=True)
    )
    return Frame(staging, room, is_turned, box, staging.camera.scale * growth)


def _box(staging: Staging) -> Array:
    """Around the model and its trails, in pixels."""
    trails = staging.marks["trail"].points if "trail" in staging.marks else np.empty((0, 3))
    return bounds(np.vstack([model_box(staging), staging.camera.project(trails)[:, :2]]))


def _with_shadow(box: Array, staging: Staging) -> Array:
    if shadow_kind(staging) == "off":
        return box
    return box + SHADOW_SPILL * np.ptp(box, axis=0).max() * np.array([[-1], [1]])


def _note_room(staging: Staging, room: Array, millimetre: float, has_planes: bool) -> Array:
    """The margin for notes. It depends on their text and not their places, so a move redraws no model."""
    settings = staging.settings
    if not (settings.has_notes or has_planes):
        return np.full(2, SPILL * millimetre)
    pen = Letterer(settings, settings.lettering.size * millimetre)
    is_wide = any(note.kind in ("measure", "arrow", "caption") for note in settings.notes)
    texts = [x.text for x in labels_of(staging) if x.note.kind == "leader"]
    widest = max((2 * pen.half(pen.lines_of(x, LONGEST_LINE * pen.letter))[0] for x in texts), default=0)
    sides = np.full(2, (MEASURE_ROOM if is_wide else NOTE_ROOM) * pen.letter)
    sides[0] = max(sides[0] + 0.5 * pen.letter, min(widest + 2 * pen.letter, MOST_TEXT_ROOM * room[0]))
    return sides
