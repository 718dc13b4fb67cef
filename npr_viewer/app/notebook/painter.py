"""The thread that draws every live view of a kernel, so that the kernel stays free to run cells.

Only one view is dragged at a time, so they take turns with one canvas, and a view holds no OpenGL objects.
"""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from typing import Protocol, TypeVar

import moderngl
import numpy as np

from npr_viewer.app.state.playback import Playback
from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.state.viewer import Viewer
from npr_viewer.app.viewport.canvas import Canvas
from npr_viewer.app.viewport.live import QUICK_TRIANGLES
from npr_viewer.app.viewport.refinement import Refinement
from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core.context import create_headless, no_driver

T = TypeVar("T")

REFRESH = 1 / 30  # seconds between the frames of a clip, which is about what a notebook's socket carries
WATCH = 0.5  # seconds between polls of the watched files
SQUARE = 10  # pixels, of the chequerboard behind a transparent picture


class View(Protocol):
    """What the painter asks of a view. It calls these on its own thread."""

    viewer: Viewer

    @property
    def is_behind(self) -> bool:
        """Whether the browser has yet to take the last frame."""

    def present(self, pixels: Array) -> None: ...

    def update_controls(self) -> None: ...

    def fail(self, error: Exception) -> None: ...


class Painter:
    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._drawn: dict[View, PictureRequest | None] = {}  # what each view shows
        self._unfinished: list[View] = []  # those that await a better picture. The last has the canvas
        self._sent = 0  # the canvas's version that was last read back
        self._idle, started = threading.Event(), Future[None]()
        threading.Thread(target=self._serve, args=(started,), name="npr-viewer notebook", daemon=True).start()
        started.result()

    def post(self, call: Callable[[], object]) -> None:
        """Any thread may call this."""
        self._calls.put(call)

    def call(self, work: Callable[[], T]) -> T:
        """Do `work` on the painter's thread, and return or raise what it does."""
        result = Future[T]()

        def run() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        self.post(run)
        return result.result()

    def add(self, view: View) -> None:
        view.viewer.loader.budget.set_result(QUICK_TRIANGLES[self._canvas.live.renderer.driver.is_software])
        self._drawn[view] = None

    def remove(self, view: View) -> None:
        self._drawn.pop(view, None)
        self._unfinished = [each for each in self._unfinished if each is not view]
        view.viewer.close()

    def is_finished(self, view: View) -> bool:
        """Whether it shows the best picture of its settings."""
        is_current = self._drawn.get(view) == view.viewer.request() and not view.viewer.loader.busy
        return is_current and view.viewer.loaded is not None and view not in self._unfinished

    def _serve(self, started: Future[None]) -> None:
        try:
            self._start()
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(None)
        while True:
            self._wait()
            self._step_all()

    def _start(self) -> None:
        try:
            self._context = create_headless()
        except Exception as error:  # glcontext raises nothing narrower
            raise no_driver(error) from None
        refinement = Refinement(create_headless, self.post, self._idle)
        self._canvas = Canvas(self._context, REFRESH, refinement, self._report, noted=lambda *_: None)
        self._target = self._context.simple_framebuffer((1, 1))

    def _step_all(self) -> None:
        for view in list(self._drawn):
            try:
                self._step(view)
            except Exception as error:  # the other views go on
                self.remove(view)
                view.fail(error)

    def _wait(self) -> None:
        """Sleep until there is something to do. Then take all the calls, so that a drag skips frames."""
        viewers = [view.viewer for view in self._drawn]
        pause = REFRESH if any(each.moving or each.playback.is_playing for each in viewers) else WATCH
        if self._unfinished:
            is_waiting = self._canvas.request != self._drawn[self._unfinished[-1]]
            patience = REFRESH if self._canvas.live.wobbles else self._canvas.patience
            pause = 0 if is_waiting else min(pause, patience)
        self._idle.set()
        with suppress(queue.Empty):
            call = self._calls.get(timeout=pause if viewers else None)
            self._idle.clear()
            while True:
                try:
                    call()
                except Exception as error:
                    self._report(error)
                call = self._calls.get_nowait()
        self._idle.clear()

    def _step(self, view: View) -> None:
        viewer, canvas = view.viewer, self._canvas
        if not canvas.moving:
            viewer.watch()
        if viewer.playback.is_playing and not view.is_behind:
            viewer.play(Playback.tick)
        viewer.draw(partial(self._is_due, view), partial(self._show, view))
        if self._unfinished[-1:] == [view] and canvas.request == self._drawn[view]:
            if self._sent == canvas.version:
                canvas.wobble()
            if self._sent != canvas.version:
                self._sent = canvas.version
                view.present(self._pixels(viewer.settings.image.size))
                canvas.live.presented()
            canvas.refine()
            if canvas.finished:
                self._unfinished.pop()
        view.update_controls()

    def _is_due(self, view: View, request: PictureRequest) -> bool:
        """It has changed, or another view took the canvas before this one's picture was finished."""
        has_turn = self._unfinished[-1:] == [view] and self._canvas.request != request
        return has_turn or request != self._drawn[view]

    def _show(self, view: View, request: PictureRequest) -> None:
        self._unfinished = [*(each for each in self._unfinished if each is not view), view]
        self._drawn[view] = request
        self._canvas.show(request)

    def _pixels(self, size: tuple[int, int]) -> Array:
        if self._target.size != size:
            self._target = self._context.simple_framebuffer(size)
        self._target.use()
        self._context.enable_only(moderngl.NOTHING)
        self._canvas.paint(size, SQUARE)
        return np.frombuffer(self._target.read(), np.uint8).reshape(size[1], size[0], 3)[::-1].copy()

    def _report(self, error: Exception) -> None:
        """In the view that was last at work."""
        for view in self._unfinished[-1:] or list(self._drawn)[-1:]:
            view.viewer.messages.say(error, "error")


@cache
def painter() -> Painter:
    return Painter()
