"""Pictures that take time. They are drawn on another thread, with an OpenGL context of its own."""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import moderngl
import numpy as np

from npr_viewer.app.state.worker import Post, WorkerThread
from npr_viewer.errors import NprError
from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core.driver import Driver
from npr_viewer.gl.core.programs import Program, Programs
from npr_viewer.gl.renderer import Renderer
from npr_viewer.pipeline.output import make_picture
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.notes.layout import LaidOut
    from npr_viewer.notes.pins import Pinned

SOFTWARE_TILE_SIDE = 1100
# Seconds before each draw. A window that is busy for longer has most likely dropped the job.
LONGEST_WAIT = 0.1


class _DroppedError(NprError):
    """The picture is no longer wanted, so nobody hears of this."""


class _YieldingPrograms(Programs):
    """Calls `before_draw` for each draw."""

    def __init__(self, driver: Driver, before_draw: Callable[[], None]) -> None:
        super().__init__(driver)
        self._before_draw = before_draw

    def get(self, *arguments: Any, **options: Any) -> Program:
        self._before_draw()
        return super().get(*arguments, **options)


class Refinement:
    def __init__(
        self, make_context: Callable[[], moderngl.Context], post: Post, idle: threading.Event
    ) -> None:
        """`idle` is set while the window's thread has nothing to do."""
        self.worker, self._make_context, self._idle = WorkerThread("refinement", post), make_context, idle
        self._turn = 0  # the worker's `turn` when the picture that is being drawn was asked for

    def draw(
        self,
        scene: Scene,
        settings: Settings,
        done: Callable[[Array], object],
        failed: Callable[[NprError], object],
        noted: "Callable[[Scene, Pinned], object] | None" = None,
    ) -> None:
        """`done` gets pixels with straight alpha, and `noted` the notes' pins, unless the job is dropped."""
        draw, pins = partial(self._pixels, turn=self.worker.turn), list["Pinned"]()

        def pin(staging: Staging, laid_out: "LaidOut") -> None:
            from npr_viewer.notes.pins import pinned

            pins.append(pinned(staging, laid_out))

        def finished(pixels: Array) -> None:
            if noted and pins:
                noted(scene, pins[0])
            done(pixels)

        self.worker.submit("", lambda: make_picture(scene, settings, draw, pin).pixels, finished, failed)

    @cached_property
    def _renderer(self) -> Renderer:
        renderer = Renderer(self._make_context(), interactive=True)
        renderer.programs = _YieldingPrograms(renderer.driver, self._give_way)
        if renderer.driver.is_software:
            renderer.tile_side = SOFTWARE_TILE_SIDE
        return renderer

    def _give_way(self) -> None:
        """moderngl keeps Python's lock while the driver works, so each draw waits for an idle window.

        It must not wait for ever, as the window may be waiting for a lock that this thread holds.
        In Python 3.11, each `cached_property` has one lock for all the objects of its class.
        """
        self._idle.wait(LONGEST_WAIT)
        if self._turn != self.worker.turn:
            raise _DroppedError("the picture was dropped")

    def _pixels(self, staging: Staging, turn: int) -> Array:
        self._turn = turn
        pixels = np.empty((*staging.camera.size[::-1], 4), np.uint8)
        self._renderer.programs.forget_files()
        for piece in self._renderer.pieces(staging):
            self._renderer.read(piece, pixels[piece.rect.y :])
        return pixels
