"""The widgets of a live view: a picture that follows the mouse, and a row of controls."""

import asyncio
import html
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

import ipywidgets
from jupyter_rfb import RemoteFrameBuffer

from npr_viewer.app.input import gestures
from npr_viewer.app.notebook.painter import painter
from npr_viewer.app.state import parts
from npr_viewer.app.state.playback import Playback
from npr_viewer.app.state.session import Session
from npr_viewer.app.state.uncut import uncut
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.geometry.arrays import Array
from npr_viewer.pipeline.library import prepare
from npr_viewer.settings.styles import Style

NOTCH = 100  # what a browser reports for one notch of the wheel
BORDERS = 2  # CSS pixels, of the frame that jupyter_rfb draws around the picture
LEFT = 1  # jupyter_rfb's number for that button
HINT = "Drag orbits, Shift-drag pans, and the wheel zooms."

Event = Mapping[str, Any]


class _Frames(RemoteFrameBuffer):
    """jupyter_rfb asks for a frame when the browser is ready for one. It gets the newest."""

    def __init__(self, handle: Callable[[Event], None], size: tuple[int, int]) -> None:
        super().__init__(cursor="grab", quality=90)
        self.ask_for(size)
        self.pixels: Array | None = None
        self.is_behind, self._handle = False, handle
        self._loop: asyncio.AbstractEventLoop | None = None

    def ask_for(self, size: tuple[int, int]) -> None:
        """In CSS pixels. The browser answers with a resize, and a narrow cell makes it narrower."""
        self.css_width, self.css_height = f"min({size[0] + BORDERS}px, 100%)", f"{size[1] + BORDERS}px"

    def handle_event(self, event: Event) -> None:
        with suppress(RuntimeError):  # JupyterLab may give widgets a thread and a loop of their own
            self._loop = asyncio.get_running_loop()
        self._handle(event)

    def get_frame(self) -> Array | None:
        self.is_behind = False
        return self.pixels

    def offer(self, pixels: Array) -> None:
        """Any thread may call this."""
        self.pixels, self.is_behind = pixels, True
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.request_draw)


class Controls:
    """The widgets, and what their events do. Its state is touched only on the painter's thread."""

    def __init__(self, model: Any, session: Session) -> None:
        self._post, self._ratio = painter().post, 1.0  # the picture's pixels to a CSS pixel
        self._drag: gestures.Drag | None = None
        self.frames = _Frames(
            lambda event: self._post(partial(self._handle, event)), session.settings.image.size
        )
        self.styles = ipywidgets.Dropdown(
            options=session.styles, value=session.style, layout={"width": "9em"}
        )
        self.reset = ipywidgets.Button(description="Reset view", layout={"width": "auto"})
        self.play = ipywidgets.Button(description="Play", layout={"width": "auto", "display": "none"})
        self.status = ipywidgets.HTML(HINT, layout={"flex": "1"})
        self.bar = ipywidgets.HBox([self.styles, self.reset, self.play, self.status])
        self.box = ipywidgets.VBox([self.frames, self.bar])
        self.has_picture, self.finished = threading.Event(), threading.Event()
        self.failure: Exception | None = None
        self.viewer = viewer = Viewer(session, [model], self._post)
        self._listed_style = session.style
        self.styles.observe(lambda change: self._post(partial(self._pick, change["new"])), "value")
        self.reset.on_click(lambda _: self._post(viewer.reset_view))
        self.play.on_click(lambda _: self._post(partial(viewer.play, Playback.toggle)))

    @property
    def is_behind(self) -> bool:
        return self.frames.is_behind

    def present(self, pixels: Array) -> None:
        self.frames.offer(pixels)
        self.has_picture.set()

    def fail(self, error: Exception) -> None:
        self.failure = error
        self.status.value = html.escape(str(error))
        self.has_picture.set()
        self.finished.set()

    def update_controls(self) -> None:
        viewer = self.viewer
        if self.has_picture.is_set() and (viewer.playback.is_playing or painter().is_finished(self)):
            self.finished.set()
        if self._listed_style != viewer.session.style:
            self._listed_style = viewer.session.style
            if (options := tuple(viewer.session.styles)) != self.styles.options:
                with self.styles.hold_trait_notifications():
                    self.styles.options, self.styles.value = options, viewer.session.style
            self.styles.value = viewer.session.style
        rig = viewer.loaded and viewer.loaded.scene.rig
        self.play.layout.display = None if rig and rig.clips else "none"
        self.play.description = "Pause" if viewer.playback.is_playing else "Play"
        said = " ".join(message.text for message in viewer.messages.showing())
        self.status.value = html.escape(viewer.loader.label if viewer.loader.slow else said or HINT)

    def change(self, style: Style | None, changes: Mapping[str, Any]) -> None:
        """It is tried on a copy first, so that a mistake changes nothing."""
        viewer, before, trial = self.viewer, self.viewer.settings, copy(self.viewer.session)
        if style is not None:
            trial.open_style(style)
        trial.change(changes)
        assert viewer.loaded
        uncut(prepare(viewer.loaded.whole, trial.settings), trial.settings)
        viewer.session.go_back(trial)
        if changes.keys() & {"size", "image.size"}:
            self.frames.ask_for(trial.settings.image.size)
        if changes.keys() & {"time", "motion.time"}:
            viewer.playback.is_playing = False
        elif viewer.settings.motion.clip != before.motion.clip:
            viewer.session.reset("motion.time")
            viewer.playback = Playback(viewer.session)

    def close(self) -> None:
        for widget in (self.box, self.frames, self.bar, *self.bar.children):
            widget.close()

    def _pick(self, style: Style) -> None:
        """The list also reports the changes that `update_controls` makes, which may be out of date by now."""
        if style == self.styles.value != self._listed_style:
            self._listed_style = style
            with self.viewer.messages.reporting():
                self.viewer.session.pick_style(style)

    def _handle(self, event: Event) -> None:
        viewer, kind = self.viewer, event["type"]
        x, y = (event.get(axis, 0) * self._ratio for axis in "xy")
        with viewer.messages.reporting():
            if kind == "resize" and min(event["width"], event["height"]) > 0:  # a hidden cell has no size
                self._ratio = event["ratio"]
                viewer.session.change(
                    {"image.size": [round(event[key] * self._ratio) for key in ("width", "height")]}
                )
            elif kind == "pointer_down":
                self._drag = gestures.Drag(
                    viewer, x, y, event["button"] != LEFT or "Shift" in event["modifiers"]
                )
            elif kind == "pointer_move" and self._drag:
                self._drag.move(x, y)
            elif kind == "pointer_up":
                self._drag = None
            elif kind == "wheel":
                gestures.turn_wheel(viewer, -event["dy"] * self._ratio / NOTCH, x, y)
            elif kind == "double_click":
                parts.aim_at(viewer, x, y)
            elif kind == "key_down" and event["key"] in ("[", "]"):
                viewer.session.step_style(1 if event["key"] == "]" else -1)
