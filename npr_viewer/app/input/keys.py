"""Key bindings, by the names that `Keyboard` gives, and the help that lists them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from npr_viewer.app.state import orbit, parts
from npr_viewer.app.state.playback import Playback
from npr_viewer.app.ui.context import UiContext
from npr_viewer.settings.models import MODELS
from npr_viewer.settings.tree import OUTLINES

ZOOM_STEP = 1.2  # for one press


class Binding(NamedTuple):
    keys: str  # as the help shows them
    about: str
    actions: dict[str, Callable[[UiContext], object]]


def _pick_style(name: str, ui: UiContext) -> None:
    ui.session.pick_style(name)


def _next_outline(ui: UiContext) -> None:
    mode = OUTLINES[(OUTLINES.index(ui.session.settings.outline.mode) + 1) % len(OUTLINES)]
    ui.session.change({"outline.mode": mode})


def _next_section(ui: UiContext) -> None:
    cut = ui.session.settings.drafting.section
    ui.session.change({"drafting.section": {0: "y", 1: "z"}.get(cut.axis or 0) if cut else "x"})


def _explode(ui: UiContext) -> None:
    ui.viewer.explode(0 if ui.session.settings.assembly.explode else 1, glide=True)


def _toggle_flight(ui: UiContext) -> None:
    ui.set_free(flying=not (ui.flying and ui.session.settings.camera.is_free))


def _once_loaded(action: Callable[[UiContext], None], ui: UiContext) -> None:
    """Defer an action until the model has loaded, because loading resets the settings that it changes."""
    ui.viewer.when_loaded(partial(action, ui))


def _zoom(factor: float, ui: UiContext) -> None:
    ui.viewer.steer(orbit.zoom, factor, *(side / 2 for side in ui.session.settings.image.size))


def _toggle(key: str, ui: UiContext) -> None:
    parts.toggle(ui.viewer, key)


def _delete(ui: UiContext) -> None:
    if ui.noting.selected and not ui.viewer.selected:
        ui.noting.delete(ui.staging)
    else:
        parts.toggle(ui.viewer, "model.hide")


def _escape(ui: UiContext) -> None:
    if ui.help:
        ui.help = False
    elif ui.noting.tool or ui.noting.selected:
        ui.noting.use(None)
        ui.noting.selected = None
    elif ui.viewer.selected:
        ui.viewer.selected = frozenset()
    else:
        ui.quit()


def _playing(action: Callable[..., object], *amounts: int) -> Callable[[UiContext], None]:
    return lambda ui: ui.viewer.when_loaded(partial(ui.viewer.play, action, *amounts))


def _flip(name: str, ui: UiContext) -> None:
    setattr(ui, name, not getattr(ui, name))


HELP = {
    "Camera": (
        Binding("Drag", "orbit", {}),
        Binding("Shift-drag, middle", "pan", {}),
        Binding(
            "Wheel, + −",
            "zoom",
            {
                "+": partial(_zoom, ZOOM_STEP),
                "=": partial(_zoom, ZOOM_STEP),
                "-": partial(_zoom, 1 / ZOOM_STEP),
            },
        ),
        Binding("Double-click", "orbit about that point", {}),
        Binding(
            "P",
            "parallel projection",
            {"p": lambda ui: ui.session.change({"ortho": not ui.session.settings.camera.ortho})},
        ),
        Binding("U", "next up direction", {"u": lambda ui: ui.viewer.when_loaded(ui.viewer.step_up)}),
        Binding("Enter", "reset the view", {"enter": lambda ui: ui.viewer.reset_view()}),
    ),
    "Within a scene": (
        Binding(
            "W", "step in, and walk", {"w": partial(_once_loaded, partial(UiContext.set_free, flying=False))}
        ),
        Binding("F", "fly, or walk again", {"f": partial(_once_loaded, _toggle_flight)}),
        Binding("W A S D", "move; faster with Shift", {}),
        Binding("E Q, PgUp PgDn", "rise, sink", {}),
        Binding("Drag", "look about", {}),
    ),
    "Look": (
        Binding(
            "0 to 9",
            "shading models",
            {str(n): partial(_pick_style, name) for n, name in enumerate(MODELS[:10])},
        ),
        Binding(
            "[  ]",
            "all styles",
            {"[": lambda ui: ui.session.step_style(-1), "]": lambda ui: ui.session.step_style(1)},
        ),
        Binding("O", "outlines", {"o": _next_outline}),
        Binding("Right-drag", "move the light", {}),
        Binding("X", "section: x, y, z, none", {"x": partial(_once_loaded, _next_section)}),
        Binding("T", "axes and section plane", {"t": partial(_flip, "guides")}),
    ),
    "Clips": (
        Binding("Space", "play, pause", {" ": _playing(Playback.toggle)}),
        Binding(
            ",  .",
            "frame by frame",
            {",": _playing(Playback.step_frame, -1), ".": _playing(Playback.step_frame, 1)},
        ),
        Binding(
            "<  >",
            "other clips",
            {"<": _playing(Playback.step_clip, -1), ">": _playing(Playback.step_clip, 1)},
        ),
    ),
    "Parts": (
        Binding("E", "explode, assemble", {"e": partial(_once_loaded, _explode)}),
        Binding(
            "N, B",
            "next step, back",
            {"n": lambda ui: ui.steps.step_by(1), "b": lambda ui: ui.steps.step_by(-1)},
        ),
        Binding("Click, Shift-click", "select one, several", {}),
        Binding("↑", "select its group", {"up": lambda ui: parts.select_group(ui.viewer)}),
        Binding("Ctrl-F", "search", {"ctrl-f": partial(UiContext.show_parts, search=True)}),
        Binding("Delete", "hide, or delete a note", {"delete": _delete}),
        Binding("G", "ghost", {"g": partial(_toggle, "model.ghost")}),
        Binding("L", "highlight", {"l": partial(_toggle, "model.highlight")}),
        Binding("I", "isolate", {"i": partial(_toggle, "model.only")}),
        Binding("A", "show all", {"a": lambda ui: parts.show_all(ui.viewer)}),
    ),
    "Notes": (
        Binding("K", "add a note", {"k": lambda ui: ui.use_tool("leader")}),
        Binding("M", "measure", {"m": lambda ui: ui.use_tool("measure")}),
        Binding("Drag, double-click", "move, reword", {}),
        Binding("Ctrl-S", "save the document", {"ctrl-s": UiContext.save_document}),
    ),
    "Files and window": (
        Binding(
            "Ctrl-Z, Ctrl-Y",
            "undo, redo",
            {"ctrl-z": lambda ui: ui.viewer.travel(-1)}
            | dict.fromkeys(("ctrl-y", "ctrl-Z"), lambda ui: ui.viewer.travel(1)),
        ),
        Binding(
            "← →",
            "other models",
            {
                "left": lambda ui: ui.viewer.step_model(-1),
                "right": lambda ui: ui.viewer.step_model(1),
            },
        ),
        Binding("Ctrl-O, drop", "open", {"ctrl-o": UiContext.ask_for_model}),
        Binding("F12", "save a PNG", {"f12": lambda ui: ui.saver.screenshot()}),
        Binding("C", "copy the command", dict.fromkeys(("c", "ctrl-c"), lambda ui: ui.saver.print_command())),
        Binding("Tab", "panel", {"tab": partial(_flip, "panel")}),
        Binding("F11", "full screen", {"f11": lambda ui: ui.screen.toggle_fullscreen()}),
        Binding("H", "these keys", dict.fromkeys("h?", partial(_flip, "help"))),
        Binding(
            "Q, Esc",
            "quit",
            {"escape": _escape} | dict.fromkeys(("q", "ctrl-q", "ctrl-w"), UiContext.quit),
        ),
    ),
}
ACTIONS = {key: action for group in HELP.values() for each in group for key, action in each.actions.items()}
