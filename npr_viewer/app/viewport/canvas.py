"""The picture in the window: a live frame at once, then better ones while nothing changes."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import moderngl

from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.viewport.live import LiveFrames, with_samples, without_supersampling
from npr_viewer.app.viewport.refinement import Refinement
from npr_viewer.errors import NprError
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.scene import Scene
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.notes.pins import Pinned

REST = 0.15  # seconds without a change, after which the picture is finished
MORE_PATHS = 8  # each traced picture has this many times the paths of the one before


def _converging(settings: Settings) -> list[Settings]:
    """Ever better traced pictures. The last is the one that `render` draws."""
    fewer = settings.trace.samples // MORE_PATHS
    return [*(_converging(with_samples(settings, fewer)) if fewer else ()), settings]


class Canvas:
    def __init__(
        self,
        context: moderngl.Context,
        refresh: float,
        refinement: Refinement,
        failed: Callable[[NprError], object],
        noted: "Callable[[Scene, Pinned], object]",
    ) -> None:
        self.context, self.refinement, self.live = context, refinement, LiveFrames(context, refresh)
        self.request: PictureRequest | None = None
        self.version = 0  # counts the pictures shown
        self._failed, self._noted = failed, noted
        self._picture = context.texture((1, 1), 4)
        self._target = context.framebuffer(self._picture)
        self._straight = False  # whether its alpha is straight, as a refined picture's is, or premultiplied
        self._pending: list[Settings] = []  # the better pictures that are still to be drawn
        self._changed = 0.0

    @property
    def finished(self) -> bool:
        return (
            bool(self.request and self.request.has_tables and self.version)
            and not (self._pending or self.live.wobbles)
            and not self.refinement.worker.busy
        )

    @property
    def has_notes(self) -> bool:
        """Whether the picture has its notes in it, which a live frame does not."""
        return self._straight and self.request is not None and self.request.settings.has_notes

    @property
    def moving(self) -> bool:
        return time.monotonic() < self._changed + REST

    @property
    def patience(self) -> float:
        """The seconds until `refine` has something to begin."""
        if self.live.wobbles:
            return 0
        waiting = self._pending and not self.refinement.worker.busy
        return max(self._changed + REST - time.monotonic(), 0) if waiting else math.inf

    def show(self, request: PictureRequest) -> None:
        """If this raises, the picture before stays."""
        self.request, self._pending = request, []
        self.refinement.worker.drop()
        whole = self._draw_live(request, rested=0)
        settings, plain = request.settings, without_supersampling(request.settings)
        if not request.has_tables:
            self._pending = []  # another request follows when they are ready
        elif settings.drafting.on_paper:
            self._pending = [settings]
        else:
            whole = whole and not (settings.assembly.is_planned or settings.has_notes)
            first = _converging(plain) if plain.is_traced else [plain] * (not whole)
            self._pending = first + [settings] * (settings != plain)
        self._changed = time.monotonic()

    def wobble(self) -> None:
        """Draw the next frame of a jelly that has yet to settle."""
        if self.request and self.live.wobbles:
            self._draw_live(self.request, time.monotonic() - self._changed)

    def refine(self) -> None:
        if self.request and self.patience == 0 and not self.live.wobbles:
            self.refinement.draw(
                self.request.scene,
                self._pending.pop(0),
                partial(self._take, self.request),
                self._failed,
                self._noted,
            )

    def paint(self, size: tuple[int, int], square: float) -> None:
        """Into the bound framebuffer's viewport, over a chequerboard with squares of this side."""
        fit = min(size[0] / self._picture.width, size[1] / self._picture.height)
        on_a_page = self._straight and self.request is not None and self.request.settings.drafting.on_paper
        values = {
            "u_picture": self._picture,
            "u_straight": self._straight,
            "u_square": square,
            "u_spread": tuple(a / b / fit for a, b in zip(size, self._picture.size, strict=True))
            if on_a_page
            else (1, 1),
        }
        smooth = moderngl.NEAREST if self._picture.size == size else moderngl.LINEAR
        if on_a_page and fit < 1:
            self._picture.build_mipmaps()
        else:
            self._picture.filter = smooth, smooth
        program = self.live.renderer.programs.get("post/screen.vert", "app/picture.frag")
        program.bind(values).draw()

    def _draw_live(self, request: PictureRequest, rested: float) -> bool:
        framebuffer, whole = self.live.draw(request, rested)
        self._resize(framebuffer.size, straight=False)
        self.context.copy_framebuffer(self._target, framebuffer)
        return whole

    def _take(self, request: PictureRequest, pixels: Array) -> None:
        self.live.refined(request)
        self._resize((pixels.shape[1], pixels.shape[0]), straight=True)
        self._picture.write(pixels)

    def _resize(self, size: tuple[int, int], straight: bool) -> None:
        if self._picture.size != size:
            self._picture = self.context.texture(size, 4)
            self._picture.repeat_x = self._picture.repeat_y = False
            self._target = self.context.framebuffer(self._picture)
        self._straight, self.version = straight, self.version + 1
