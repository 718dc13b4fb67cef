"""The main loop. It sleeps until there is an event, and draws only what has changed."""

import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import moderngl

from npr_viewer.app.display import Display
from npr_viewer.app.input.events import DropEvent, Event, ExposeEvent, PointerEvent, ScrollEvent
from npr_viewer.app.input.keyboard import Keyboard
from npr_viewer.app.input.keys import ACTIONS
from npr_viewer.app.input.walker import Walker
from npr_viewer.app.mailbox import Mailbox
from npr_viewer.app.screen import Screen
from npr_viewer.app.state.figures import figure_session, is_document
from npr_viewer.app.state.playback import Playback
from npr_viewer.app.state.playlist import name_of
from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.state.saving import Saver
from npr_viewer.app.state.session import Session
from npr_viewer.app.state.uncut import before_cutting
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.app.ui.context import HAS_IMGUI, UiContext
from npr_viewer.app.viewport.canvas import Canvas
from npr_viewer.app.viewport.live import QUICK_TRIANGLES
from npr_viewer.app.viewport.refinement import Refinement
from npr_viewer.app.viewport.selection import SelectionOutline
from npr_viewer.errors import printable
from npr_viewer.gl.core.driver import is_software
from npr_viewer.settings.styles import Style

if TYPE_CHECKING or HAS_IMGUI:
    from npr_viewer.app.ui.interface import Interface
else:
    from npr_viewer.app.ui.plain import PlainInterface as Interface

WATCH = 0.2  # seconds between polls of the watched files, and so the longest that Ctrl-C waits
TICK = 1 / 20  # seconds between the frames of a progress bar
LINGER = 1.0  # seconds of ticking after an event, so that a delayed tooltip appears
NARROWEST = 160  # pixels; the panel is hidden if it would leave the picture less width than this
FIRST_READ = 0.3  # seconds to wait for the model, so that a bad file is refused before a window flashes up
COALESCED = (PointerEvent, ScrollEvent, ExposeEvent)  # a run of one of these is laid out once, at its end


def open_window(models: Sequence[Any], style: Style, changes: Mapping[str, Any]) -> None:
    """Return when the window is closed. A model is a folder, or anything that `load` takes."""
    with App(models, style, changes) as app:
        while not app.screen.closing:
            app.step()


class App(ExitStack):
    def __init__(self, models: Sequence[Any], style: Style, changes: Mapping[str, Any]) -> None:
        super().__init__()
        self._mailbox, self._keyboard = Mailbox(), Keyboard()
        self._painted: object = None
        self._size = 0, 0
        self._is_laid_out = False  # whether ImGui has run for an event since the last frame
        self._awake_until = self._watched = 0.0
        try:
            if len(models) == 1 and is_document(models[0]):
                model, session, titles = figure_session(Path(models[0]), 0, changes)
                self._open([model], session, titles)
            else:
                self._open(models, Session(style, changes))
        except BaseException:
            self.close()
            raise

    def step(self) -> None:
        """Handle the pending events, draw if anything has changed, and wait for more."""
        viewer, screen, now = self.viewer, self.screen, time.monotonic()
        if screen.events or self._mailbox.calls:
            self._awake_until = now + LINGER
        self._read_mail()
        if now >= self._watched + WATCH and (viewer.playback.is_playing or not self.canvas.moving):
            self._watched = now
            viewer.watch()
            self.ui.figures.watch()
        while screen.events:
            self._handle(screen.events.popleft())
        if viewer.playback.is_playing:
            viewer.play(Playback.tick)
            self._is_laid_out = True  # by the frame before, as they follow each other
        self._walker.advance()
        working = viewer.loader.busy or self.ui.saver.worker.busy
        request = viewer.request()
        if (
            working
            or self.canvas.live.wobbles
            or now < self._awake_until
            or request != self.canvas.request
            or self._messages != viewer.messages.showing()
        ):
            self._draw()
        self.canvas.refine()
        pause = TICK if working or now < self._awake_until else WATCH
        moving = viewer.moving or (
            viewer.playback.is_playing and min(self._size) > 0 and viewer.settings.motion.speed
        )
        hurried = screen.events or self._mailbox.calls or (moving and not viewer.loader.busy)
        hurried = hurried or self._walker.is_moving
        screen.wait(0 if hurried else min(pause, self.canvas.patience))

    def _open(self, models: Sequence[Any], session: Session, titles: Sequence[str] = ()) -> None:
        post = self._mailbox.post
        self._show_warnings()
        self.viewer = Viewer(session, models, post)  # it reads the model while the window is made
        self.callback(self.viewer.close)
        display = self.enter_context(closing(Display()))
        monitor = display.monitor
        beside = round(Interface.PANEL_WIDTH * monitor.scale)
        asked = "image.size" in session.given
        width, height = session.settings.image.size if asked else monitor.default_picture(beside)
        has_panel = NARROWEST <= width <= monitor.work_area[0] - beside
        size = monitor.fitted((width + beside * has_panel, height))
        screen = self.screen = Screen(display, size, self._redraw)
        self.callback(screen.destroy)
        self._mailbox.wakes(True)
        self.callback(self._mailbox.wakes, False)
        self.viewer.loader.budget.set_result(QUICK_TRIANGLES[is_software(screen.context)])

        saver, refinement = (
            Saver(self.viewer, post, screen.copy),
            Refinement(screen.second_context, post, screen.idle),
        )
        self.ui = UiContext(screen, self.viewer, saver, titles)
        self.ui.panel = has_panel
        self.canvas = Canvas(
            screen.context,
            monitor.refresh,
            refinement,
            lambda error: self.viewer.messages.say(error, "error"),
            self.ui.noting.take_pins,
        )
        self.ui.has_notes_drawn = lambda: self.canvas.has_notes
        self.outline = SelectionOutline(self.canvas.live.renderer)
        self.interface = self.enter_context(closing(Interface(self.ui, self.canvas)))
        self.push(self._finish)
        self._walker = Walker(self.ui)
        self._messages = self.viewer.messages.showing()

        self._mailbox.arrived.wait(FIRST_READ)
        self._read_mail()
        screen.show()
        self._awake_until = time.monotonic() + LINGER

    def _finish(self, failure: type[BaseException] | None, *_: object) -> None:
        """A file that is being saved is waited for, unless Ctrl-C was pressed."""
        self.screen.hide()
        finishing = self.canvas.refinement.worker
        finishing.drop()
        finishing.submit("", self.screen.release_context, lambda _: None)
        finishing.close(wait=True)
        self.ui.keep_notes()
        self.ui.saver.close(finish=failure is None)
        if failure is None:
            self._read_mail()

    def _show_warnings(self) -> None:
        """Show Python's warnings in the window too. The filters, which all threads share, are left alone."""
        elsewhere = warnings.showwarning

        def show(message: Warning | str, *details: Any, **more: Any) -> None:
            elsewhere(message, *details, **more)
            self._mailbox.post(lambda: self.viewer.messages.say(message, "warning"))

        warnings.showwarning = show
        self.callback(setattr, warnings, "showwarning", elsewhere)

    def _read_mail(self) -> None:
        while self._mailbox.calls:
            with self.viewer.messages.reporting():
                self._mailbox.calls.popleft()()
        if self.viewer.failure:
            raise self.viewer.failure

    def _handle(self, event: Event) -> None:
        """ImGui runs after each event, so that a key that follows a drag finds the camera already moved."""
        events, typing = self.screen.events, self.interface.is_typing
        name = self._keyboard.name(event)
        name = None if self._walker.takes(event, typing) else name
        with self.ui.reporting():
            self.interface.feed(event, typing, name)
            if isinstance(event, DropEvent):
                self.ui.open(*map(Path, event.paths))
            elif isinstance(event, ExposeEvent):
                self._painted = None
            elif not typing and name in ACTIONS:
                ACTIONS[name](self.ui)
        if not (isinstance(event, COALESCED) and events and type(events[0]) is type(event)):
            self._lay_out(is_painted=False)
            self._is_laid_out = True

    def _redraw(self) -> None:
        """Draw a frame from within `Screen.wait`, while the user is resizing the window."""
        self._painted = None
        self._draw()

    def _lay_out(self, is_painted: bool = True) -> None:
        """Run one ImGui frame, which acts on the input so far and builds draw lists without painting."""
        size = self._size = self.screen.size  # asking takes a round trip to the display
        scale = self.screen.scale
        if min(size) == 0:  # minimised
            return
        left = size[0] - round(Interface.PANEL_WIDTH * scale)
        has_panel = self.ui.panel and left >= NARROWEST
        picture = (left if has_panel else size[0], size[1])
        if picture != self.viewer.settings.image.size:
            self.ui.change({"image.size": picture})
        self.viewer.planning.is_listed = has_panel and self.ui.tab == "Steps"
        is_held, is_wheel = self.interface.lay_out(size, scale, left if has_panel else None, is_painted)
        if not (is_held or self._walker.is_moving):  # a drag, a slider's travel or a walk is one step
            self.viewer.remember(in_run=is_wheel)

    def _draw(self) -> None:
        viewer = self.viewer
        if not self._is_laid_out:
            self._lay_out(is_painted=False)
        self._is_laid_out = False
        if self.canvas.live.wobbles and viewer.request() == self.canvas.request:
            self.canvas.wobble()
        viewer.draw(lambda request: request != self.canvas.request, self._show)
        if self._messages != viewer.messages.showing():
            self._messages, self._awake_until = viewer.messages.showing(), time.monotonic() + LINGER
        self._lay_out()  # ImGui places a new window by the size that it had in the frame before
        self.outline.update(*self.interface.outlined(), self.screen.scale)
        painting = self.canvas.version, self._size, self.outline.drawn, self.interface.contents
        if self._painted != painting:
            self._painted = painting
            self._paint()
        ending = self.interface.remark or "npr-viewer"
        self.screen.set_title(printable(f"{name_of(viewer.model)} - {viewer.session.style_name} - {ending}"))

    def _show(self, request: PictureRequest) -> None:
        self.ui.staging = None  # it stays so if the picture fails
        self.canvas.show(request)
        if not request.settings.drafting.on_paper:
            self.ui.staging = before_cutting(request.scene, request.settings)

    def _paint(self) -> None:
        context, size, picture = self.screen.context, self._size, self.viewer.settings.image.size
        target = context.screen
        target.use()
        target.viewport, target.scissor = (0, 0, *picture), (0, 0, *size)
        target.clear(*Interface.BACKGROUND, viewport=(0, 0, *size))
        context.enable_only(moderngl.NOTHING)
        if self.canvas.version:
            self.canvas.paint(picture, 10 * self.screen.scale)
            self.outline.paint(target)
        else:
            target.clear(*self.viewer.settings.background.color[:3], 1, viewport=(0, 0, *picture))
        target.viewport = (0, 0, *size)
        self.interface.paint(target, size)
        self.screen.swap()
        self.canvas.live.presented()
