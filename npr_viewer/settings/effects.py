"""Which settings have no effect on an output, so that a user who gives one is told."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from npr_viewer.errors import NprWarning
from npr_viewer.settings.changes import given_keys
from npr_viewer.settings.lines import Pen
from npr_viewer.settings.models import MODELS, TRACED_MODELS, UNLIT_MODELS
from npr_viewer.settings.tree import SPECS, Settings, flag

Output = Literal[
    "picture",
    "drawing",
    "animation",
    "sprites",
    "maps",
    "photo",
    "manual",
    "plan",
    "parts list",
    "steps",
    "assembly film",
]

_LISTED = "camera.up model.split model.hide model.only rules assembly.plan "
_STEPS = _LISTED + "camera.view model.crease_angle "
# The outputs that read only a few settings, and which. Keys are patterns, parted by spaces.
READS: dict[Output, tuple[str, str]] = {
    "plan": ("on a plan", "camera.up model.split assembly.plan rules"),
    "parts list": ("on a parts list", _LISTED + "drafting.units"),
    "manual": ("on a manual", _STEPS + "drafting.paper drafting.title drafting.units"),
    "steps": ("on a manual's steps", _STEPS + "image.size drafting.title"),
    "assembly film": ("on a manual's film", _STEPS + "image.size motion.fps motion.frames"),
    "maps": (
        "on maps",
        "image.size camera.* model.split model.hide model.only model.ghost model.crease_angle rules "
        "assembly.explode assembly.plan assembly.fold* assembly.best_view assembly.step assembly.fitted "
        "drafting.section drafting.cut_shafts drafting.beyond "
        "shading.opacity shading.smoothing shading.subdivide "
        "motion.clip motion.time motion.hold motion.in_place motion.expressions motion.steady",
    ),
    "photo": (
        "on a photograph",
        "image.* photo.* tone.* wash.* daubs.* paper.* brush.dry background.color shading.fill "
        "outline.mode outline.width outline.weight outline.color",
    ),
}
# The section that holds a shading model's constants, where it is not named after the model.
SECTIONS = {
    "none": "flat",
    "gouraud": "phong",
    "cool-warm": "cool_warm",
    "warnock": "facets",
    "newell": "facets",
}
UNCOLORED_MODELS = (*UNLIT_MODELS, "cool-warm")
SHINY_MODELS = ("phong", "gouraud", "toon", "gooch", "cel", "plastic", "warnock", "newell", "metal")
SURFACE_COLOR = "shading.color shading.palette shading.recolor shading.wash shading.saturation"
IDLE_TONE = {
    "hatch": "tone.evened tone.steps",
    "dots": "tone.spacing tone.waver tone.lengthwise tone.steps",
    "engraved": "tone.evened tone.size tone.waver tone.steps",
    "screen": "tone.evened tone.size tone.waver tone.lengthwise",
    "lined": "tone.evened tone.size tone.waver tone.lengthwise tone.steps",
    "ruled": "tone.evened tone.waver tone.steps",
}
MARK_PENS = "lines.hidden* lines.hatch.* lines.trail.*"  # these are drawn whatever the outline is


class NoEffect(NamedTuple):
    keys: str  # patterns, parted by spaces
    reason: str  # ends the sentence "... has no effect"
    but: str = ""  # patterns of the keys that do have one

    def covers(self, key: str) -> bool:
        return _matches(key, self.keys) and not _matches(key, self.but)


def warn_of_no_effect(
    changes: Mapping[str, Any], variants: Sequence[Settings], output: Output, *more: NoEffect
) -> None:
    """One warning for each reason. A key that has an effect in any of a batch's `variants` gets none."""
    rules = [[*more, *_rules(settings, output)] for settings in variants] if changes else []
    names: dict[str, list[str]] = {}
    for key in given_keys(changes, variants[0]):
        reasons = [next((rule.reason for rule in own if rule.covers(key)), "") for own in rules]
        if all(reasons):
            option = SPECS[key].option
            names.setdefault(reasons[0], []).append(flag(option) if option else key)
    for reason, idle in names.items():
        warn(idle, reason)


def warn(names: Sequence[str], reason: str) -> None:
    subject = f"{', '.join(names[:-1])} and {names[-1]} have" if len(names) > 1 else f"{names[0]} has"
    warnings.warn(f"{subject} no effect {reason}", NprWarning, stacklevel=4)


@cache
def _matches(key: str, patterns: str) -> bool:
    """A pattern may end in *. fnmatch would compile each one, which adds a tenth to a short run."""
    return any(key.startswith(x[:-1]) if x[-1] == "*" else key == x for x in patterns.split())


def _rules(settings: Settings, output: Output) -> Iterator[NoEffect]:
    """The first rule that covers a key gives its reason."""
    if output in READS:
        yield NoEffect("*", *READS[output])
    if output in READS and output not in ("maps", "photo"):
        return
    yield from _shot_rules(settings, output)
    yield from _media_rules(settings, output)
    if output not in ("photo", "maps"):
        yield NoEffect("photo.*", "on a model: it is for `npr-viewer filter`")
        yield from _line_rules(settings, output)
        yield from _surface_rules(settings)
        yield from _trace_rules(settings, output)


def _shot_rules(settings: Settings, output: Output) -> Iterator[NoEffect]:
    drafting = settings.drafting
    if output != "sprites":
        yield NoEffect("motion.normals motion.pixel_art", "without --sprites")
        yield NoEffect("motion.sprites", "here: a sprite sheet is one picture")
    else:
        yield NoEffect("notes lettering.*", "on sprites")
    if output in ("animation", "sprites"):
        yield NoEffect("assembly.balloons", "on an animation")
    else:
        yield NoEffect(
            "motion.frames motion.turn motion.speed" + " motion.fps" * (settings.motion.hold == 1),
            "on a still: for an animation, write a .gif, an .mp4, or a .webp with --frames",
        )
    if settings.motion.clip is None and settings.motion.time is None:
        yield NoEffect("motion.hold motion.in_place motion.speed motion.steady", "without --clip")
    if settings.assembly.step:
        yield NoEffect(
            "assembly.explode assembly.balloons assembly.fold* assembly.best_view motion.clip motion.time",
            "with --step",
        )
    else:
        yield NoEffect("assembly.fitted", "without --step")
    if not settings.assembly.is_planned:
        yield NoEffect(
            "assembly.* lines.trail.*",
            "on an assembled model: add --explode 1",
            "assembly.explode assembly.step" + " assembly.balloons" * drafting.sheet,
        )
    elif settings.assembly.best_view and output in ("picture", "drawing", "maps"):
        yield NoEffect("camera.view", "while assembly.best_view is true")
    if drafting.sheet and settings.lettering.parts == "balloons":
        yield NoEffect("lettering.parts", "on a --sheet, whose balloons come with drafting.parts_list")
    if not settings.has_notes:
        sized = " lettering.size" * (not (settings.assembly.explode and settings.assembly.balloons))
        yield NoEffect(f"lettering.color lettering.first_numeral{sized}", "without notes or --label")
    elif settings.lettering.parts != "numerals" and all(note.kind != "numeral" for note in settings.notes):
        yield NoEffect("lettering.first_numeral", "without numerals")
    if not settings.model.highlight:
        yield NoEffect("shading.highlight", "without --highlight")
    if not settings.assembly.trails:
        yield NoEffect("lines.trail.*", "while assembly.trails is false")
    if not drafting.section:
        yield NoEffect("lines.hatch.* drafting.cut_shafts drafting.beyond", "without --section")
    if drafting.sheet:
        own_views = " ".join(
            f"camera.{x}" for x in ["view", "zoom", "target", "fov", "margin", "eye", "name", "two_point"]
        )
        yield NoEffect(f"{own_views} shadow.kind shadow.color", "on a --sheet")
    else:
        of_sheets = [
            "projection",
            "views",
            "dimensions",
            "parts_list",
            "number",
            "revision",
            "date",
            "author",
            "material",
        ]
        yield NoEffect(" ".join(f"drafting.{x}" for x in of_sheets), "without --sheet")
        if not (output == "drawing" and drafting.on_paper):  # there it is the document's title
            yield NoEffect("drafting.title", "without --sheet")
        if drafting.scale:
            yield NoEffect("camera.zoom camera.fov", "at a true --scale")
            if not settings.assembly.explode:
                yield NoEffect("camera.margin", "at a true --scale")
        elif not any(note.kind == "measure" for note in settings.notes):
            yield NoEffect("drafting.units", "without --scale, --sheet or a measure")
    if settings.camera.is_free:
        yield NoEffect("camera.view camera.margin", "with --eye or --camera")
    elif settings.camera.ortho:
        yield NoEffect("camera.fov", "in a parallel projection")
    if settings.camera.ortho:
        yield NoEffect("camera.two_point", "in a parallel projection")
    if settings.distance.cues == "off" or (settings.distance.cues == "auto" and not settings.camera.is_free):
        yield NoEffect("distance.*", "while the depth cues are off: add --cues on", "distance.cues")
        yield NoEffect("cel.daylight", "while the depth cues are off: add --cues on")
    if not settings.shading.fill:
        yield NoEffect("distance.sky distance.clouds", "while shading.fill is false, as in this style")
    elif settings.camera.ortho:
        yield NoEffect("distance.sky distance.clouds", "in a parallel projection")
    if drafting.on_paper:
        yield NoEffect("paper.relief paper.grain paper.fibres", "with --paper, --scale or --sheet")


def _media_rules(settings: Settings, output: Output) -> Iterator[NoEffect]:
    if settings.tone.marks == "none":
        yield NoEffect("tone.*", "while tone.marks is none", "tone.marks")
    else:
        yield NoEffect(IDLE_TONE[settings.tone.marks], f"while tone.marks is {settings.tone.marks}")
        if settings.tone.marks != "lined" or output in ("drawing", "photo"):
            yield NoEffect("tone.loft", "except on a picture of a model, with tone.marks = lined")
    if not settings.wash.wet:
        shared = "wash.distance wash.mist wash.fade" if settings.daubs.paint == "ink" else ""
        yield NoEffect("wash.* brush.economy", "while wash.wet is false", f"wash.wet {shared}")
    elif settings.wash.ink:
        yield NoEffect("wash.simplify wash.lights wash.glaze", "while wash.ink is true")
    if settings.wash.wet and (not settings.wash.ink or output == "photo"):
        yield NoEffect("wash.hills", "except on a model, while wash.ink is true")
    if settings.daubs.paint == "none":
        yield NoEffect("daubs.*", "while daubs.paint is none", "daubs.paint")
    elif settings.daubs.paint == "ink":
        yield NoEffect("daubs.backdrop daubs.relief", "on ink")
    if not (settings.paper.shows or settings.is_painted or settings.tone.marks != "none"):
        yield NoEffect("paper.seed", "on smooth paper")
    if not settings.background.grid:
        yield NoEffect("background.grid_color", "while background.grid is 0")
    if not (settings.shading.fill or settings.tone.marks != "none"):
        yield NoEffect("shadow.occlusion", "with neither a fill nor marks")
    if settings.shadow.kind == "off" and not (settings.shadow.occlusion and settings.shading.fill):
        yield NoEffect("shadow.color", "while shadow.kind is off")
    if settings.outline.width is not None:
        yield NoEffect("outline.weight", "where --line-width is given")
    if output == "photo":
        yield NoEffect("tone.albedo tone.rim tone.lengthwise", "on a photograph")
        if settings.image.aa == "best":
            yield NoEffect("image.aa", "on a photograph unless it is off")
        if settings.shading.fill and not settings.wash.wet:
            yield NoEffect("background.color", "in a style that paints over the whole photograph")
        if settings.outline.mode == "none" or settings.photo.lines == "none":
            yield NoEffect("outline.* photo.weight photo.detail", "in a style with no lines", "outline.mode")


def _trace_rules(settings: Settings, output: Output) -> Iterator[NoEffect]:
    if settings.own_model in TRACED_MODELS:
        yield NoEffect("trace.tone", f"while shading.model is {settings.own_model}, which is traced anyway")
    elif not settings.trace.tone:
        yield NoEffect("trace.*", "without trace.tone, or the style clay or jello", "trace.tone")
    elif not (settings.shading.fill or settings.tone.marks != "none"):
        yield NoEffect("trace.*", "with neither a fill nor marks")
    if settings.is_traced:
        yield NoEffect("shadow.kind shadow.color", "on traced light, whose shadow is trace.ground")
    else:
        yield NoEffect("trace.bounces trace.softness", "while trace.samples is 0")
    if output != "animation":
        yield NoEffect("jello.wobble", "except in the window and in an animation")
    elif settings.motion.poses or settings.camera.is_free:
        yield NoEffect("jello.wobble", "in a pose, or with --eye or --camera")


def _line_rules(settings: Settings, output: Output) -> Iterator[NoEffect]:
    mode, paths = settings.outline.mode, output == "drawing" or settings.drafting.on_paper
    hidden = settings.lines.hidden_lines != "off"
    marked = hidden or settings.drafting.section or settings.assembly.is_planned
    if output == "drawing":
        yield NoEffect(
            "image.aa", "on the paths of an SVG or a PDF, only on shading that is an embedded image"
        )
    if paths:
        yield NoEffect("brush.*", "on the plain strokes of an SVG, a PDF or a page of paper")
    if not hidden:
        yield NoEffect("lines.hidden.*", "without --hidden dashed")
    if mode != "normal":
        yield NoEffect("outline.threshold", "without --outline normal")
    if mode == "none":
        yield NoEffect("outline.texture_*", "with --outline none")
    elif not settings.outline.texture_weight:
        yield NoEffect("outline.texture_contrast", "while outline.texture_weight is 0")
    if not settings.lines.detail:
        yield NoEffect("lines.suggestive.*", "while lines.detail is 0")
    if mode == "edges":
        yield NoEffect("lines.small_features", "without --outline lines")
    if mode != "hull" or paths:
        yield NoEffect("outline.inner_weight", "on paths" if mode == "hull" else "without --outline hull")
    if settings.model.highlight:  # the rest of the model is line art, whatever the outline is
        mode = "lines"
    elif settings.outline.is_graded and not paths:
        yield NoEffect("lines.profile.*", "with --outline hull, which draws the profile itself")
        mode = "lines"
    if mode in ("none", "normal") and not (marked or settings.outline.inks_textures):
        yield NoEffect("outline.width outline.weight", f"with --outline {mode}")
        if mode == "none" and not (settings.drafting.sheet or settings.is_inked):
            yield NoEffect("outline.color", "with --outline none")
    for name, pen in vars(settings.lines).items():
        if isinstance(pen, Pen) and not pen.weight:
            yield NoEffect(f"lines.{name}.*", f"while lines.{name}.weight is 0", f"lines.{name}.weight")
    if mode == "edges" and not marked:
        yield NoEffect("brush.*", "without --outline lines")
    elif mode not in ("lines", "edges"):
        shared = "lines.overshoot lines.waver brush.*" if marked or (paths and mode == "hull") else ""
        yield NoEffect("lines.* brush.*", "without --outline lines", f"{MARK_PENS} {shared}")


def _surface_rules(settings: Settings) -> Iterator[NoEffect]:
    """What a user's shader reads is not known, so all that it could read counts as having an effect."""
    shader, model = settings.shader, settings.shading.model
    constants = " ".join(f"{SECTIONS.get(name, name)}.*" for name in MODELS)
    if not (settings.shading.fill or settings.model.highlight):
        unread, reason = (
            f"shading.model shading.opacity shading.sheerness shader.* {constants}",
            "while shading.fill is false, as in this style",
        )
        colored = lit = False
    elif shader.file:
        return
    elif shader.matcap:
        unread, reason, colored, lit = f"shading.model {constants}", "with --matcap", False, False
    else:
        unread = constants.replace(f"{SECTIONS.get(model, model)}.*", "")
        reason = f"while shading.model is {model}"
        colored, lit = model not in UNCOLORED_MODELS, model not in UNLIT_MODELS
    yield NoEffect(unread, reason)
    if not shader.file:
        yield NoEffect("shader.uniforms", "without --shader")
    if settings.toon.ramp:
        yield NoEffect("toon.bands toon.breaks toon.tones", "with toon.ramp")
    elif settings.toon.breaks or settings.toon.tones:
        yield NoEffect("toon.bands", "with toon.breaks or toon.tones")
    for name in "highlight", "rim":
        if not getattr(settings.toon, name):
            yield NoEffect(f"toon.{name}_size", f"while toon.{name} is 0")
    if not (settings.shadow.on_model or settings.camera.is_free or settings.light.sun):
        yield NoEffect("cel.hatching", "without shadow.on_model")
    shiny = model in SHINY_MODELS and (model != "toon" or settings.toon.highlight)
    if not ((lit and shiny) or any(dict(rule.changes).get("shading") for rule in settings.rules)):
        yield NoEffect("shading.highlights", "in a style with no highlight")
    if settings.outline.mode != "hull" or settings.outline.width is not None:
        yield NoEffect("mtoon.outline", "with --line-width, or without --outline hull")
    if settings.shading.color:
        yield NoEffect("shading.palette", "with --color")
    if settings.tone.marks != "none":  # hatching and stipple follow the light and the surface's colour
        return
    if not (settings.shading.fill or settings.shadow.kind != "off"):
        yield NoEffect("wash.*", reason)
    if not (colored or settings.brush.tint):
        yield NoEffect(SURFACE_COLOR, reason)
    if not lit and not (settings.shading.fill and (shader.matcap or model == "normal")):
        yield NoEffect("shading.normal_maps shading.rounding", reason)
    if not lit:
        yield NoEffect("shadow.on_model light.intensities light.colors shading.self_lit", reason)
        if settings.shadow.kind != "cast" and not settings.lines.shade.weight:
            yield NoEffect("light.directions light.sun light.anchor", reason)
