"""A control for any setting, chosen by its kind."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from slimgui import imgui

from npr_viewer.app.state.session import values
from npr_viewer.app.ui import theme, widgets
from npr_viewer.app.ui.context import UiContext
from npr_viewer.settings.kinds import (
    RGBA,
    Choice,
    Color,
    File,
    Integer,
    Kind,
    Number,
    Several,
    Switch,
    Unless,
)
from npr_viewer.settings.tree import SPECS

SPELLED_OUT = {"aa": "Anti-aliasing", "fov": "Angle of view", "fps": "Frames a second", "ortho": "Parallel"}
WIDEST_SLIDER = 10_000  # a number with a wider range gets a text field
MOST_SWATCHES = 5  # as many as fit in a row; a longer palette gets a text field
SWATCH = (
    imgui.ColorEditFlags.NO_INPUTS
    | imgui.ColorEditFlags.ALPHA_BAR
    | imgui.ColorEditFlags.NO_OPTIONS
    | imgui.ColorEditFlags.NO_TOOLTIP
)


def title(name: str) -> str:
    return SPELLED_OUT.get(name) or name.replace("_", " ").capitalize()


@cache
def keys_of(group: str) -> list[str]:
    return [key for key in SPECS if key.rpartition(".")[0] == group]


def fields(ui: UiContext, keys: Iterable[str]) -> None:
    for key in keys:
        field(ui, key)


def field(ui: UiContext, key: str, name: str = "") -> None:
    """A changed setting's name is in colour, and a click on it puts the style's value back."""
    kind, about, _ = SPECS[key]
    value, own = ui.session.settings.get(key), ui.session.base.get(key)
    with widgets.scope(key):
        name, is_changed = name or title(key.rpartition(".")[2]), value != own
        if widgets.reset_label(name, f"{about}\n{key}", is_changed, kind.text(own) if is_changed else ""):
            ui.change(values(ui.session.base, [key]))
        widgets.beside()
        inner = kind.kind if isinstance(kind, Unless) else kind
        new = _file(ui, key, value) if isinstance(inner, File) else control(kind, value, own)
        if new is not None:
            ui.change({key: new})


def control(kind: Kind, value: Any, usual: Any = None) -> Any:
    """The new value as a user would write it, or None if there is none."""
    if isinstance(kind, Switch):
        edited, on = imgui.checkbox("##switch", value)
        return on if edited else None
    if isinstance(kind, Choice):
        return _choice(kind.words, value)
    if isinstance(kind, Number) and kind.high - kind.low <= WIDEST_SLIDER:
        return _slider(kind, value, usual)
    if isinstance(kind, Color):
        return _color(value)
    if isinstance(kind, Several) and isinstance(kind.each, Color) and len(value) <= MOST_SWATCHES:
        return _palette(value)
    if isinstance(kind, Unless):
        return _optional(kind, value)
    return widgets.text_field(kind.text(value), kind.syntax)


def _choice(words: tuple[str, ...], value: str) -> str | None:
    edited, index = imgui.combo("##choice", words.index(value), words, 16)
    return words[index] if edited else None


def _slider(kind: Number, value: float, usual: float | None) -> float | None:
    """Logarithmic if the style's own value would otherwise be squeezed against the low end."""
    flags = imgui.SliderFlags.ALWAYS_CLAMP
    if (
        kind.high - kind.low > 4
        and abs((usual or 0) - kind.low) < (kind.high - kind.low) / 8
        and kind.high > 16
    ):
        flags |= imgui.SliderFlags.LOGARITHMIC
    if isinstance(kind, Integer):
        edited, value = imgui.slider_int("##number", int(value), int(kind.low), int(kind.high), flags=flags)
        return value if edited else None
    digits = "%.3f" if 0 < kind.low < 0.01 else "%.2f" if kind.high <= 20 else "%.1f"
    edited, value = imgui.slider_float("##number", value, kind.low, kind.high, digits, flags)
    return min(max(round(value, 3), kind.low), kind.high) if edited else None


def swatch(color: RGBA) -> list[float] | None:
    edited, new = imgui.color_edit4("##color", color, SWATCH)
    if edited and color[3] == new[3] == 0:  # a hue picked for a clear colour is meant to be seen
        new = (*new[:3], 1.0)
    return [round(channel * 255) / 255 for channel in new] if edited else None


def _color(color: RGBA) -> Any:
    picked = swatch(color)
    imgui.same_line()
    imgui.set_next_item_width(-1)
    return widgets.text_field(Color().dump(tuple(round(channel * 255) / 255 for channel in color))) or picked


def _palette(colors: tuple[RGBA, ...]) -> list[Any] | None:
    new: list[Any] = list(colors)
    for index, color in enumerate(colors):
        with widgets.scope(index):
            new[index] = swatch(color) or color
        imgui.same_line(spacing=theme.px(3))
    if len(colors) < MOST_SWATCHES:
        if imgui.button("+", (imgui.get_frame_height(), 0)):
            new.append((*new[-1][1:3], new[-1][0], 1))
        imgui.same_line(spacing=theme.px(3))
    imgui.begin_disabled(len(colors) == 1)
    if imgui.button("−", (imgui.get_frame_height(), 0)):
        new.pop()
    imgui.end_disabled()
    return new if new != list(colors) else None


def _optional(kind: Unless, value: Any) -> Any:
    if isinstance(kind.kind, Choice):
        return _choice((kind.word, *kind.kind.words), value or kind.word)
    picked = None
    if isinstance(kind.kind, Color):
        picked = swatch(value or (0.0, 0.0, 0.0, 0.0))
        imgui.same_line()
        imgui.set_next_item_width(-1)
    typed = widgets.text_field("" if value is None else kind.text(value), kind.word)
    widgets.tip(kind.syntax)
    return picked if typed is None else typed or kind.word


def _file(ui: UiContext, key: str, path: str | None) -> Any:
    side = imgui.get_frame_height()
    imgui.set_next_item_width(-side - imgui.get_style().item_spacing[0] - 1)
    unset = SPECS[key].kind.dump(None)
    typed = widgets.text_field(path or "", unset)
    imgui.same_line()
    if widgets.button("…", side):
        ui.dialog.open(f"Choose a file for {key}", ("",), lambda chosen: ui.change({key: chosen}))
    return None if typed is None else typed or unset
