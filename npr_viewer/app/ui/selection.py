"""What can be done with the selected parts: buttons for the picture's card, and a look of their own."""

from typing import Any, NamedTuple

from slimgui import imgui

from npr_viewer.app.state import naming, parts
from npr_viewer.app.ui import theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.app.ui.fields import control, swatch
from npr_viewer.geometry.cache import cached
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.kinds import Choice, Color, Kind, Number, Unless
from npr_viewer.settings.parts import RULE_KEYS
from npr_viewer.settings.tree import Model

BUTTONS = dict(zip(("Hide", "Ghost", "Highlight", "Isolate"), naming.LISTS, strict=True))
UNSET = (0.0, 0.0, 0.0, 0.0)


class _Field(NamedTuple):
    title: str
    kind: Kind  # of its control
    unset: Any = None  # what the control shows while no rule sets it


LOOK = {
    "color": _Field("Colour", Unless("auto", Color())),
    "opacity": _Field("Opacity", Number(0, 1), 1.0),
    "shading": _Field("Shading", Unless("auto", RULE_KEYS["shading"][0])),
    "unlit": _Field("Unlit", RULE_KEYS["unlit"][0], False),
    "line_color": _Field("Line colour", Unless("auto", Color())),
    "line_weight": _Field("Line weight", Number(0, 5), 1.0),
    "cut": _Field("Cut in a section", Unless("auto", Choice("true", "false"))),
}


def title(scene: Scene, selected: frozenset[int]) -> str:
    """A name, where one says what is selected."""
    names = naming.names_of(scene, selected)
    count = f"{len(selected):,} parts"
    return count if len(names) > 1 else f"{names[0]}" + f" · {count}" * (len(selected) > 1)


def buttons(ui: UiContext, scene: Scene) -> None:
    """Each is lit while it holds for all of the selection."""
    viewer = ui.viewer
    lit = _holding(scene, viewer.settings.model, viewer.selected)
    for text, key in BUTTONS.items():
        if widgets.button(text, lit=key in lit):
            with ui.reporting():
                parts.toggle(viewer, key)
        imgui.same_line(spacing=theme.px(4))
    if picked := swatch(naming.look_of(scene, viewer.settings.rules, viewer.selected).get("color", UNSET)):
        _change(ui, scene, {"color": tuple(picked)})
    widgets.tip("Colour")


def look_fields(ui: UiContext, scene: Scene) -> None:
    """As with a setting, a changed value's name is in colour, and a click on it restores the style's."""
    look = naming.look_of(scene, ui.viewer.settings.rules, ui.viewer.selected)
    for key, (name, kind, unset) in LOOK.items():
        with widgets.scope(key):
            if widgets.reset_label(name, RULE_KEYS[key][1], key in look, "the style's"):
                _change(ui, scene, {key: None})
            widgets.beside()
            value = look.get(key, unset)
            new = control(kind, str(value).lower() if key == "cut" and key in look else value)
            if new is not None:
                try:
                    _change(ui, scene, {key: Unless("auto", RULE_KEYS[key][0]).parse(new)})
                except ValueError as error:
                    ui.viewer.messages.say(f"{name} cannot be {new!r}: {error}", "error")


def _change(ui: UiContext, scene: Scene, look: dict[str, Any]) -> None:
    ui.change({"rules": naming.with_look(scene, ui.viewer.settings.rules, ui.viewer.selected, look)})


@cached
def _holding(scene: Scene, model: Model, selected: frozenset[int]) -> set[str]:
    lists = {key: naming.parts_of(scene, getattr(model, key.partition(".")[2])) for key in naming.LISTS}
    return {
        key for key, own in lists.items() if (selected == own if key == "model.only" else selected <= own)
    }
