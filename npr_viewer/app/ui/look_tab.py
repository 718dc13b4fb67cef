"""The few settings that matter in the current style and, on request, all that it uses."""

import math
from dataclasses import fields as dataclass_fields
from functools import partial
from operator import attrgetter
from pathlib import Path

from slimgui import imgui

from npr_viewer.app.state.lights import light_at, light_place
from npr_viewer.app.ui import theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.fields import field, fields, keys_of, title
from npr_viewer.app.ui.theme import px
from npr_viewer.app.ui.uniforms import uniform_fields
from npr_viewer.errors import NprError
from npr_viewer.gl.core.custom import Parameter, parameters
from npr_viewer.gl.core.programs import Program, Programs, UserCode
from npr_viewer.settings.models import MODELS
from npr_viewer.settings.styles import controls
from npr_viewer.settings.tree import DEFAULTS, MOST_LIGHTS, SHOT, SPECS, Settings

COMMON = ("light", "outline", "background", "shading", "shadow", "shader")
FOLDED = ("lines", "shadow", "shader")
SECTION_OF_MODEL = {model: model.replace("-", "_") for model in MODELS} | {
    "none": "flat",
    "gouraud": "phong",
    "warnock": "facets",
    "newell": "facets",
    "clay": "trace",
}
MODEL_SECTIONS = frozenset(SECTION_OF_MODEL.values()) - {"trace"}  # any model may be traced
LOOK = [item.name for item in dataclass_fields(Settings) if item.name not in (*SHOT, "photo")]


def used_sections(settings: Settings) -> list[str]:
    """The groups to show: the shading model's, those of the passes in use, and the common ones."""
    own = SECTION_OF_MODEL[settings.shading.model]
    others = {own, *MODEL_SECTIONS, *COMMON, "lines"}
    passes = [name for name in LOOK if name not in others and settings.get(name) != DEFAULTS.get(name)]
    has_lines = settings.outline.mode in ("lines", "edges") or settings.lines.hidden_lines != "off"
    has_lines = has_lines or settings.outline.is_graded
    replaced = settings.shader.file or settings.shader.matcap or not settings.shading.fill
    first = [own] if own in LOOK and not replaced else []
    return [*first, *passes, *COMMON[:2], *["lines"] * has_lines, *COMMON[2:]]


_look = attrgetter(*LOOK)


def _parameters(user: UserCode, program: Program) -> list[Parameter]:
    try:
        return parameters(*user, program.defaults)
    except NprError:  # the file has gone since it was compiled
        return []


class LookTab:
    def __init__(self, ui: UiContext, programs: Programs) -> None:
        self.ui, self._programs = ui, programs
        self.more = self.everything = False  # whether the style's other settings show, and the unused ones

    def draw(self) -> None:
        session, kept = self.ui.session, self._programs.kept
        if session.settings.shader.file and (latest := self._programs.latest_user()):
            imgui.separator_text(widgets.shortened(Path(session.settings.shader.file).name, px(260)))
            uniform_fields(self.ui, kept("parameters", latest, partial(_parameters, *latest)))
        imgui.separator_text(widgets.shortened(session.style_name, px(260)))
        shown = kept(
            "controls", (session.style, session.base), partial(controls, session.style, session.base)
        )
        look = _look(session.settings)
        unused = MODEL_SECTIONS.difference(kept("used", look, partial(used_sections, session.settings)))
        for name, key in shown.items():
            if key == "light.directions":
                self._lights()
            elif key == "outline.weight" and session.settings.outline.width is not None:  # which overrides it
                field(self.ui, "outline.width", "Line width")
            elif key.partition(".")[0] not in unused:
                field(self.ui, key, name)
        imgui.separator()
        more = "Fewer settings" if self.more else "All settings"
        has_changes = kept("changes", (look, session.base), session.look_changes)
        if (pressed := widgets.buttons([more] + ["Reset style"] * bool(has_changes))) == more:
            self.more = not self.more
        elif pressed:
            session.reset_look()
        if self.more:
            with widgets.scope("all"):
                self._all(has_lights="light.directions" in shown.values())

    def _all(self, has_lights: bool) -> None:
        settings = self.ui.session.settings
        used = used_sections(settings)
        for name in used + [name for name in LOOK if self.everything and name not in used]:
            is_open = widgets.heading(title(name), name in used and name not in FOLDED)
            widgets.tip((settings.get(name).__doc__ or name).replace("`", ""))
            if is_open and name == "light" and not has_lights:
                self._lights()
            if is_open:
                self._group(name)
        imgui.separator()
        self.everything = imgui.checkbox("Show unused settings", self.everything)[1]

    def _group(self, name: str) -> None:
        fields(self.ui, keys_of(name))
        for item in dataclass_fields(self.ui.session.settings.get(name)):
            if (inner := f"{name}.{item.name}") not in SPECS and imgui.tree_node(inner, title(item.name)):
                self._group(inner)
                imgui.tree_pop()

    def _lights(self) -> None:
        ui, light = self.ui, self.ui.session.settings.light
        ui.light = min(ui.light, len(light.directions) - 1)
        self._sky(ui.light_angles())
        widgets.beside()
        imgui.begin_group()
        widgets.note("Drag a light here, or right-drag in the picture.")
        lights = [angles or "eye" for angles in light.directions]
        pressed = widgets.buttons(
            ["Add"] * (len(lights) < MOST_LIGHTS) + ["Remove"] * (len(lights) > 1) + ["Eye"]
        )
        if pressed == "Eye":
            ui.change({"light.directions": [*lights[: ui.light], "eye", *lights[ui.light + 1 :]]})
        elif pressed:
            added = [*lights, (20 + 25 * len(lights), 45 - 30 * len(lights))]
            lights = added if pressed == "Add" else lights[: ui.light] + lights[ui.light + 1 :]
            ui.change({"light.directions": lights, "light.intensities": None})
            ui.light = len(lights) - 1
        imgui.end_group()

    def _sky(self, lights: list[tuple[float, ...]]) -> None:
        """Draw the hemisphere that faces the viewer as a disc, on which the lights can be dragged."""
        ui, radius, (x, y) = self.ui, px(38), imgui.get_cursor_screen_pos()
        x, y = x + radius + px(14), y + radius
        imgui.invisible_button("sky", (2 * radius + px(28), 2 * radius))
        places = [light_place(angles) for angles in lights]
        if imgui.is_item_active():
            pointer = (imgui.get_mouse_pos()[0] - x) / radius, (y - imgui.get_mouse_pos()[1]) / radius
            if imgui.is_item_activated():
                ui.light = min(range(len(places)), key=lambda index: math.dist(places[index], pointer))
            ui.move_light(light_at(*pointer))
        pen, color = imgui.get_window_draw_list(), imgui.get_color_u32
        pen.add_circle_filled((x, y), radius, color(theme.WELL))
        for share in (1, 0.5):
            pen.add_circle((x, y), radius * share, color(theme.HOVERED))
        for index, (right, up) in enumerate(places):
            reach = radius / max(math.hypot(right, up), 1)
            ink = color(theme.ACCENT if index == ui.light else theme.QUIET)
            pen.add_circle_filled((x + right * reach, y - up * reach), px(6), ink)
