"""A sprite sheet: a row for each direction and a column for each frame, at one scale and about one pivot."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from npr_viewer.errors import SettingsError
from npr_viewer.export.picture import Picture
from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core import context
from npr_viewer.gl.maps import read_maps
from npr_viewer.pipeline.output import render_pixels
from npr_viewer.pipeline.pixel_art import PixelArt, pixel_art
from npr_viewer.pipeline.sequence import Timing, steady_camera, turned
from npr_viewer.pipeline.stage import stage
from npr_viewer.scene.animation.clips import clip_of
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import UPRIGHT
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings

SPRITE_FPS = 12  # unless frames or a rate are asked for
MOST_SIDE = 32_768  # of a sheet, in pixels: the largest texture that any GPU takes
PIXEL_ART = 160  # a cell whose shorter side is no more than this is pixel art by default
FLAT_NORMAL = 128, 128, 255, 0


class SpriteSheet:
    def __init__(self, scene: Scene, settings: Settings) -> None:
        if settings.drafting.on_paper:
            raise SettingsError("sprites are not on paper; leave out --sheet, --paper and --scale")
        if settings.camera.is_free:
            raise SettingsError("sprites are seen from all around; leave out --eye and --camera")
        motion, self.cell = settings.motion, settings.image.size
        rows, line = motion.sprites or 1, settings.outline.pixels(self.cell) + 1
        settings = changed(
            settings,
            {
                "motion.turn": motion.turn or 0,
                "motion.fps": motion.fps or (None if motion.frames else SPRITE_FPS),
                "camera.margin": min(max(settings.camera.margin, line / min(self.cell)), 0.45),
            },
        )
        self._scene, self._timing = scene, (timing := Timing(scene, settings))
        self.columns = timing.count if timing.seconds or timing.is_exploding or motion.frames else 1
        self.azimuths = (settings.camera.view[0] + np.arange(rows) * 360 / rows) % 360
        self.size = self.cell[0] * self.columns, self.cell[1] * rows
        if max(self.size) > MOST_SIDE:
            raise SettingsError(
                "a sprite sheet of {}x{} is over {:,} pixels a side: --size is one cell's".format(
                    *self.size, MOST_SIDE
                )
            )
        is_small = min(self.cell) <= PIXEL_ART and settings.image.aa != "best"
        self._is_pixel_art = is_small if motion.pixel_art is None else motion.pixel_art
        self._pivot = _pivot(scene, timing.settings)
        measured = range(self.columns if timing.turn or timing.is_exploding else 1)
        shots = [self._shot(row, column) for row in range(rows) for column in measured]
        self._camera = steady_camera(scene, timing.settings, shots, self._pivot)

    def rows(self, step: Callable[[], object] = lambda: None) -> Iterator[PixelArt]:
        """Each row of cells, with its normals if the settings ask for them."""
        for row in range(len(self.azimuths)):
            cells = []
            for column in range(self.columns):
                step()
                shot = self._shot(row, column)
                cells.append(self._cell(stage(self._scene, shot, turned(self._camera, shot))))
            colors, normals = zip(*cells, strict=True)
            yield PixelArt(np.hstack(colors), None if normals[0] is None else _encoded(np.hstack(normals)))

    def picture(self) -> Picture:
        return Picture(np.vstack([row.colors for row in self.rows()]))

    def atlas(self, image: str, normals: str | None) -> dict[str, Any]:
        """In the "JSON hash" layout of TexturePacker and Aseprite, which most game engines read."""
        (width, height), timing = self.cell, self._timing
        clip = clip_of(self._scene, timing.settings)
        name, whole = clip.name if clip else self._scene.name, {"w": width, "h": height}
        x, y, _ = turned(self._camera, self._shot(0, 0)).project(self._pivot).tolist()
        frames, animations = {}, dict[str, list[str]]()
        for row, column in np.ndindex(len(self.azimuths), self.columns):
            animations.setdefault(f"{name}/{row}", []).append(key := f"{name}/{row}/{column}")
            frames[key] = {
                "frame": {"x": column * width, "y": row * height} | whole,
                "rotated": False,
                "trimmed": False,
                "spriteSourceSize": {"x": 0, "y": 0} | whole,
                "sourceSize": whole,
                "pivot": {"x": round(x / width, 5), "y": round(y / height, 5)},
                "duration": round(1000 / timing.fps),
                "azimuth": round(float(self.azimuths[row]), 3),
                "time": round(timing.time(column), 5) if timing.seconds else timing.settings.motion.time or 0,
            }
        meta = {
            "app": "npr-viewer",
            "image": image,
            "format": "RGBA8888",
            "size": {"w": self.size[0], "h": self.size[1]},
            "scale": "1",
            "rows": len(self.azimuths),
            "columns": self.columns,
            "fps": round(timing.fps, 3),
            "pixelsPerUnit": round(float(self._camera.scale * self._scene.instances.file_unit), 5),
        }
        return {
            "frames": frames,
            "animations": animations,
            "meta": meta | ({"normals": normals} if normals else {}),
        }

    def _shot(self, row: int, column: int) -> Settings:
        shot = self._timing.shot(column)
        azimuth, elevation = shot.camera.view
        turn = float(self.azimuths[row] - self.azimuths[0])
        return changed(shot, {"view": ((azimuth + turn) % 360, elevation), "motion.sprites": None})

    def _cell(self, staging: Staging) -> PixelArt:
        wanted = self._timing.settings.motion.normals
        if self._is_pixel_art:
            cell = pixel_art(staging)
            return cell if wanted else cell._replace(normals=None)
        maps = context.with_renderer(lambda renderer: read_maps(renderer, staging)) if wanted else None
        return PixelArt(render_pixels(staging), maps.normals if maps else None)


def _pivot(scene: Scene, settings: Settings) -> Array:
    """In world space: the file's origin if the model stands on it, as a game's do; else under its middle."""
    instances = stage(scene, changed(settings, {"section": None, "explode": 0})).instances
    origin, up = instances.from_file[:3, 3], UPRIGHT[settings.camera.up or scene.up][:, 1]
    (low, high), slack = instances.box, 0.1 * instances.radius
    if (origin > low - slack).all() and (origin < high + slack).all():
        return origin
    return instances.centre - up * abs((high - low) @ up) / 2


def _encoded(normals: Array) -> Array:
    """As a normal map has them: red to the right, green up, and blue toward the eye."""
    colors = np.dstack([np.rint(127.5 + 127.5 * normals), np.full(normals.shape[:2], 255)])
    return np.where(normals.any(axis=2, keepdims=True), colors, FLAT_NORMAL).astype(np.uint8)
