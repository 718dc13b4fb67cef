"""The one path from a scene to pixels, for the window, the screenshot and the command."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from weakref import WeakKeyDictionary

import moderngl
import numpy as np

from npr_viewer.gl import downsample, stairs
from npr_viewer.gl.backdrop import draw_backdrop
from npr_viewer.gl.buffers import SceneBuffers
from npr_viewer.gl.edges import draw_edges
from npr_viewer.gl.frame import Rect, Shot, Tile
from npr_viewer.gl.glass import draw_glass
from npr_viewer.gl.hull import draw_hull
from npr_viewer.gl.programs import Programs
from npr_viewer.gl.strokes import draw_lines
from npr_viewer.gl.surface import draw_surfaces
from npr_viewer.gl.targets import Targets
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging

PASSES = (draw_backdrop, draw_surfaces, draw_glass, stairs.smooth_stairs, draw_hull, draw_edges, draw_lines)
BEST_SAMPLES = 3
TILE_SIDE = 4096  # in samples: bounds the memory that a picture of any size takes on the GPU


class Piece(NamedTuple):
    """Part of a picture. It is overwritten by the next."""

    rect: Rect  # its place in the picture
    framebuffer: moderngl.Framebuffer
    viewport: Rect  # its place in the framebuffer


class Renderer:
    """Keeps programs, targets and each living scene's buffers. Its context must be current."""

    def __init__(self, context: moderngl.Context, switchable: bool = False) -> None:
        context.gc_mode = "context_gc"  # what Python drops is released at the next picture
        self.context, self.switchable = context, switchable
        self.programs = Programs(context)
        self.tile_side = min(TILE_SIDE, context.info["GL_MAX_TEXTURE_SIZE"])
        self._samples_drawn = context.query(samples=True)
        self._buffers: WeakKeyDictionary[Scene, SceneBuffers] = WeakKeyDictionary()
        self._targets: dict[int, Targets] = {}  # by samples to the pixel

    def pixels(self, staging: Staging) -> Array:
        """uint8 (height, width, 4), premultiplied, with rows from the top."""
        width, height = staging.camera.size
        result = np.empty((height, width, 4), np.uint8)
        for (x, y, w, h), framebuffer, viewport in self.pieces(staging):
            piece = result[y : y + h] if w == width else np.empty((h, w, 4), np.uint8)
            framebuffer.read_into(piece, viewport, components=4)
            if w != width:
                result[y : y + h, x : x + w] = piece
        return result

    def pieces(self, staging: Staging) -> Iterator[Piece]:
        """The picture, one tile at a time. Tiles overlap by as far as the passes read."""
        self.context.gc()
        scene, settings, camera = staging.scene, staging.settings, staging.camera
        samples = BEST_SAMPLES if settings.image.aa == "best" else 1
        buffers = self._scene_buffers(scene, settings.model.crease_angle)
        shot = Shot(
            self.context, self.programs, self._samples_drawn, buffers, staging, samples, self.switchable
        )
        reach = math.ceil(shot.line_width / samples) + stairs.REACH + downsample.REACH + 2
        (step_x, pad_x), (step_y, pad_y) = (self._cut(side, samples, reach) for side in camera.size)
        outer = step_x + 2 * pad_x, step_y + 2 * pad_y
        size = outer[0] * samples, outer[1] * samples
        if samples not in self._targets or self._targets[samples].size != size:
            self._targets[samples] = Targets(self.context, size)
            self.context.gc()
        width, height = camera.size
        for y, x in product(range(0, height, step_y), range(0, width, step_x)):
            tile = Tile(shot, Rect(x - pad_x, y - pad_y, *outer), self._targets[samples])
            for draw in PASSES:
                draw(tile)
            kept = min(step_x, width - x), min(step_y, height - y)
            yield Piece(Rect(x, y, *kept), downsample.downsample(tile), Rect(pad_x, pad_y, *kept))

    def _cut(self, side: int, samples: int, reach: int) -> tuple[int, int]:
        """Along one side: the step from tile to tile, and the overlap. Even, as GL shades 2×2 blocks."""
        room = self.tile_side // samples
        if side <= room:
            return side, 0
        pad = min(reach, room // 3) // 2 * 2 + 2
        count = math.ceil(side / (room - 2 * pad - 2))
        return 2 * math.ceil(side / count / 2), pad

    def _scene_buffers(self, scene: Scene, crease_angle: float) -> SceneBuffers:
        if scene not in self._buffers or self._buffers[scene].crease_angle != crease_angle:
            self._buffers[scene] = SceneBuffers(self.context, scene.batches, crease_angle)
        return self._buffers[scene]
