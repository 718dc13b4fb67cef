"""The one path from a scene to pixels, for the window, the screenshot and the command."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core import memory
from npr_viewer.gl.core.buffers import NormalSettings, SceneBuffers
from npr_viewer.gl.core.driver import Driver
from npr_viewer.gl.core.frame import FrameContext, SceneFrame
from npr_viewer.gl.core.programs import Programs
from npr_viewer.gl.core.render_pass import RenderPass, schedule
from npr_viewer.gl.core.targets import COLOR, Target, Targets
from npr_viewer.gl.core.tile import Rect, Tile, within
from npr_viewer.gl.core.uniforms import SettingUniforms
from npr_viewer.gl.passes import PASSES, downsample, surface
from npr_viewer.gl.passes.backdrop import premultiplied
from npr_viewer.gl.passes.mlaa import BLOCK
from npr_viewer.gl.prepare import start_crests, table_key
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.tree import DEFAULTS, Settings

BAND_PIXELS = 1 << 24  # bounds the memory that a row of tiles takes when it is read back
BEST_SAMPLES = 3
TILE_SIDE = 4096  # in samples: bounds the memory that a picture of any size takes on the GPU
SMALLEST_TILE_SIDE = 512  # if a tile of this size does not fit, the model itself is what takes the memory


class Piece(NamedTuple):
    """One finished tile. Drawing the next tile overwrites its framebuffer."""

    rect: Rect  # its place in the picture
    framebuffer: moderngl.Framebuffer
    viewport: Rect  # its place in the framebuffer


class Renderer:
    """Keeps programs, targets and each living scene's buffers. Its context must be current."""

    def __init__(self, context: moderngl.Context, interactive: bool = False) -> None:
        context.gc_mode = "context_gc"  # what Python drops is released at the next picture
        self.context, self.driver = context, Driver(context, interactive)
        self.programs = Programs(self.driver)
        self.tile_side = min(TILE_SIDE, self.driver.largest_texture)
        memory.read_errors(context)  # an earlier error would hide later ones
        self._watched = interactive  # the window watches shader and image files, so they stay cached
        self._uniforms = SettingUniforms(DEFAULTS)
        self._buffers: WeakKeyDictionary[Scene, SceneBuffers] = WeakKeyDictionary()
        self._targets: dict[int, Targets] = {}  # by samples to the pixel

    def frame(self, staging: Staging) -> SceneFrame:
        """The context of one picture of a model. The first for a scene uploads its meshes."""
        scene, settings, subject = staging.scene, staging.settings, None
        shading = settings.shading
        normals = settings.model.crease_angle, staging.smoothing, shading.rounding, settings.tone.follows_form
        if scene not in self._buffers or self._buffers[scene].normal_settings != normals:
            try:
                self._buffers[scene] = self._uploaded(staging, normals)
            except memory.OutOfMemoryError:
                self._buffers.clear()
                self._release()
            if scene not in self._buffers:
                self.context.gc()
                self._buffers[scene] = self._uploaded(staging, normals)
        if settings.model.highlight:
            from npr_viewer.page.highlight import split

            staging, subject = split(staging)
        fields = self._frame_fields(staging.settings, staging.camera)
        return SceneFrame(**fields, staging=staging, buffers=self._buffers[scene], subject=subject)

    def flat_frame(self, settings: Settings, camera: Camera) -> FrameContext:
        """The context of a picture that has no model."""
        return FrameContext(**self._frame_fields(settings, camera))

    def pixels(self, staging: Staging) -> Array:
        """uint8 (height, width, 4), premultiplied, with rows from the top."""
        return self.frame_pixels(self.frame(staging), PASSES)

    def frame_pixels(self, frame: FrameContext, passes: Sequence[RenderPass], crop: bool = True) -> Array:
        """With `crop`, a software driver draws no tile where there is only the background's colour."""
        width, height = frame.camera.size
        result = np.empty((height, width, 4), np.uint8)
        chosen, live = schedule(passes, frame, [COLOR])
        area, paper = Rect(0, 0, width, height), None
        if crop and self.driver.culls_on_cpu and not any(each.marks_paper for each in chosen):
            area = _around_model(frame, _reach(frame, chosen))
            paper = np.rint(255 * premultiplied(frame.settings.background.color)).astype(np.uint8)
        for tile, rect, region in self._tiles(frame, chosen, live, area):
            self.read(Piece(rect, downsample.downsample(tile), region), result[rect.y :])
        if paper is not None:
            _fill_around(result, area, paper)
        return result

    def bands(self, staging: Staging) -> Iterator[Array]:
        """The same as `pixels`, one row of tiles at a time."""
        width = staging.camera.size[0]
        for piece in self.pieces(staging):
            if piece.rect.x == 0:
                band = np.empty((piece.rect.height, width, 4), np.uint8)
            self.read(piece, band)
            if piece.rect.x + piece.rect.width == width:
                yield band

    def pieces(self, staging: Staging) -> Iterator[Piece]:
        """The picture, one finished tile at a time. On a GPU, this reads nothing back and never waits."""
        for tile, rect, region in self.tiles(self.frame(staging), PASSES, [COLOR]):
            yield Piece(rect, downsample.downsample(tile), region)

    def tiles(
        self, frame: FrameContext, passes: Sequence[RenderPass], outputs: Sequence[Target]
    ) -> Iterator[tuple[Tile, Rect, Rect]]:
        """Each tile with its `outputs` drawn, and its rectangle less the overlap, in picture and tile."""
        chosen, live = schedule(passes, frame, outputs)
        for tile, rect, region in self._tiles(frame, chosen, live, Rect(0, 0, *frame.camera.size)):
            yield tile.reading(tuple(outputs)), rect, region

    def read(self, piece: Piece, rows: Array) -> None:
        """Read a piece back into `rows`, which are as wide as the picture and start at the piece's top."""
        x, _, width, height = piece.rect
        self.driver.settle()
        if piece.viewport == (0, 0, *piece.framebuffer.size):  # the only tile of its row
            # Reading past its sides puts each row in its place. What lands beside it is undefined.
            piece.framebuffer.read_into(rows[:height], (-x, 0, rows.shape[1], height), components=4)
            return
        place = rows[:height, x : x + width]
        packed = place if place.flags.c_contiguous else np.empty_like(place)
        piece.framebuffer.read_into(packed, piece.viewport, components=4)
        if packed is not place:
            place[:] = packed

    def _uploaded(self, staging: Staging, normals: NormalSettings) -> SceneBuffers:
        start_crests(staging.scene, table_key(staging.settings))
        buffers = SceneBuffers(self.driver, staging.instances, normals)
        memory.check(self.context, always=True)
        return buffers

    def _release(self) -> None:
        """Drop everything on the GPU but the programs and the meshes."""
        self._targets.clear()
        self.programs.forget_textures()
        for buffers in self._buffers.values():
            buffers.forget()

    def _tiles(
        self, frame: FrameContext, passes: Sequence[RenderPass], live: frozenset[Target], area: Rect
    ) -> Iterator[tuple[Tile, Rect, Rect]]:
        """The first tile allocates what all of them use. If that does not fit, they are made smaller."""
        first_side, started = self.tile_side, False
        while True:
            try:
                for each in self._tiles_of_one_size(frame, passes, live, area):
                    started = True
                    yield each
                return
            except memory.OutOfMemoryError:
                side = max(self._targets[frame.samples].size)
                frame.forget()
                self._release()
                if started or side <= SMALLEST_TILE_SIDE:
                    self.tile_side = first_side  # the next model may fit
                    raise
                self.tile_side = max(side // 2, SMALLEST_TILE_SIDE)

    def _tiles_of_one_size(
        self, frame: FrameContext, passes: Sequence[RenderPass], live: frozenset[Target], area: Rect
    ) -> Iterator[tuple[Tile, Rect, Rect]]:
        """Tiles overlap by as far as the passes read."""
        self.context.gc()
        samples, (left, top, width, height) = frame.samples, area
        room, reach = self.tile_side // samples, _reach(frame, passes)
        step_x, pad_x = _cut(width, room, reach)
        step_y, pad_y = _cut(height, min(room, BAND_PIXELS // width + 2 * reach), reach)
        outer = step_x + 2 * pad_x, step_y + 2 * pad_y
        targets = self._sized_targets(samples, (outer[0] * samples, outer[1] * samples))
        for y, x in product(range(0, height, step_y), range(0, width, step_x)):
            tile = Tile.of(frame, Rect(left + x - pad_x, top + y - pad_y, *outer), targets, live)
            for each in passes:
                if each.every_tile or (x, y) == (0, 0):
                    each.draw(frame, tile.reading(each.reads))
                if each is surface.PASS and self.driver.culls_on_cpu:
                    for later in passes:
                        later.pick(frame)
            downsample.allocate(tile)
            memory.check(self.context, always=not self._watched)
            kept = min(step_x, width - x), min(step_y, height - y)
            yield tile, Rect(left + x, top + y, *kept), Rect(pad_x, pad_y, *kept)
            self.context.gc()

    def _frame_fields(self, settings: Settings, camera: Camera) -> dict[str, Any]:
        if not self._watched:
            self.programs.forget_files()
        self._uniforms = self._uniforms.following(settings)
        samples = BEST_SAMPLES if settings.image.aa == "best" else 1
        shared = {"driver": self.driver, "programs": self.programs, "setting_uniforms": self._uniforms}
        return shared | {"settings": settings, "camera": camera, "samples": samples}

    def _sized_targets(self, samples: int, size: tuple[int, int]) -> Targets:
        if samples not in self._targets or self._targets[samples].size != size:
            self._targets[samples] = Targets(self.driver, size)
            self.context.gc()
        return self._targets[samples]


def _around_model(frame: FrameContext, reach: int) -> Rect:
    """The rectangle of the picture that holds the model and `reach` pixels around it.

    It is aligned to MLAA's blocks. Its size changes in coarse steps, so targets are reused as the view turns.
    """
    x, y, width, height = within(frame.model_box + np.array([[-reach], [reach]]), frame.camera.size)
    spans = []
    for start, length, side in zip((x, y), (width, height), frame.camera.size, strict=True):
        step = max(side // 8 // BLOCK, 8) * BLOCK
        length = math.ceil((length + BLOCK) / step) * step + side % BLOCK
        start = min(start - start % BLOCK, side - length)
        spans.append((start, length) if length < side else (0, side))
    (x, width), (y, height) = spans
    return Rect(x, y, width, height)


def _fill_around(pixels: Array, area: Rect, color: Array) -> None:
    words, (left, top, width, height) = pixels.view(np.uint32), area
    beside = words[top : top + height]
    for margin in words[:top], words[top + height :], beside[:, :left], beside[:, left + width :]:
        margin.fill(color.view(np.uint32)[0])


def _reach(frame: FrameContext, passes: Sequence[RenderPass]) -> int:
    """How far from a pixel the passes read, in pixels."""
    return math.ceil(sum(each.reach(frame) for each in passes) / frame.samples) + downsample.REACH


def _cut(side: int, room: int, reach: int) -> tuple[int, int]:
    """Along one side: the step from tile to tile, and the overlap. Both are whole MLAA blocks."""
    if side <= room:
        return side, 0
    pad = math.ceil(min(reach, room // 3) / BLOCK) * BLOCK
    count = math.ceil(side / max(room - 2 * pad - BLOCK, BLOCK))
    return math.ceil(side / count / BLOCK) * BLOCK, pad
