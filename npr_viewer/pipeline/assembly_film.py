"""A manual's steps as one film: the view turns, the new parts go to their seats, and the next step begins."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image

from npr_viewer.assembly.steps.one_step import on_the_way
from npr_viewer.export.manual import LONE_MARGIN, LONE_STEP, Booklet
from npr_viewer.export.manual_figures import TINT
from npr_viewer.export.raster import rasterise
from npr_viewer.export.video import Film
from npr_viewer.geometry.arrays import Array
from npr_viewer.page.moving import moved_layers
from npr_viewer.page.page import Layer, Page
from npr_viewer.page.paper import WHITE
from npr_viewer.pipeline.output import render_pixels
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings

FPS = 15
STEP_SECONDS = 1.6
TURNING, MOVING = (0, 0.3), (0.4, 0.9)  # when each starts and ends, as shares of a step's time
HEADER = 0.14  # the share of the picture's height that is left to the words


def assembly_film(booklet: Booklet, settings: Settings, styled: bool) -> Film:
    """The finished model stands for as long as a step takes."""
    shots, fps = FilmShots(booklet, settings, styled), settings.motion.fps or FPS
    slots = len(shots) + 1
    count = settings.motion.frames or round(slots * STEP_SECONDS * fps)
    return Film(
        settings.image.size, count, fps, False, lambda frame: shots.pixels((frame + 1) * slots / count)
    )


class FilmShots:
    def __init__(self, booklet: Booklet, settings: Settings, styled: bool) -> None:
        self._booklet, self._figures, self._styled = booklet, booklet.figures, styled
        self._steps = [step for step in booklet.steps if not step.view.step.spare] or booklet.steps
        self._size, self._views = settings.image.size, [step.view for step in self._steps]
        width = settings.outline.pixels(self._size) if styled else max(min(self._size) / 450, 1)
        changes = {
            "size": self._size,
            "ortho": True,
            "outline.width": width,
            "background": booklet.colors.paper,
        }
        self._settings = changed(self._figures.settings, changes)
        self._camera, self._caption = lru_cache(3)(self._camera_of), lru_cache(1)(self._caption_of)

    def __len__(self) -> int:
        return len(self._steps)

    def pixels(self, time: float) -> Array:
        """`time` counts steps."""
        index = min(int(np.ceil(time)) - 1, len(self._views))
        picture = Image.fromarray(render_pixels(self.staging(index, time - index)))
        return np.asarray(Image.alpha_composite(picture, self._caption(index)))

    def staging(self, index: int, share: float) -> Staging:
        """At a share of the time of one step, or of the finished model's, which comes after the last."""
        view, last = self._views[min(index, len(self._views) - 1)], index == len(self._views)
        offsets = on_the_way(view, 1 if last else _eased(share, MOVING))
        camera, parts = self._camera(index), [*view.panel.built, *view.step.parts]
        if last or (view.panel.built and view.panel.built[0] in self._shown(index - 1)):
            camera = _between(self._camera(index - 1), camera, _eased(share, TURNING))
            if share < TURNING[1] and not last:  # the new parts may not be in the picture yet
                parts = view.panel.built
        staging, settings = (
            self._figures.stage(parts, view.view, np.array(self._size), offsets),
            self._settings,
        )
        if not self._styled:
            new = np.isin(np.arange(len(offsets)), () if last else view.step.parts)
            palette = tuple(TINT if fresh else WHITE for fresh in new)
            settings = replace(settings, shading=replace(settings.shading, palette=palette))
        camera = replace(camera, centre=staging.camera.centre, radius=staging.camera.radius)
        return replace(staging, camera=camera, settings=settings)

    def _shown(self, index: int) -> list[int]:
        return [*self._views[index].panel.built, *self._views[index].step.parts]

    def _camera_of(self, index: int) -> Camera:
        """It holds the new parts all along their way."""
        own = min(index, len(self._views) - 1)
        view, parts, size = self._views[own], self._shown(own), np.array(self._size)
        angles, stops = (view.view, (0, 1)) if own == index else (self._booklet.view, (1,))
        points = np.vstack([self._figures.points(parts, angles, on_the_way(view, x)) for x in stops])
        low, high = points.min(axis=0), points.max(axis=0)
        scale = float((0.92 * size * (1, 1 - HEADER) / np.maximum(high - low, 1e-9)).min())
        camera = replace(self._figures.stage(parts, angles, size).camera, size=self._size, scale=scale)
        middle = ((low + high) / 2 - (0, HEADER * size[1] / 2 / scale)) * (1, -1)
        depth = camera.centre @ camera.axes[2]
        return replace(camera, target=np.append(middle, depth) @ camera.axes)

    def _caption_of(self, index: int) -> Image.Image:
        page = np.array(self._size) * LONE_STEP / min(self._size)
        steps = self._steps[index : index + 1]
        layers = [Layer("text", tuple(step.header(page - 2 * LONE_MARGIN)[0])) for step in steps]
        layers = moved_layers(layers, np.full(2, LONE_MARGIN))
        return Image.fromarray(rasterise(Page((page[0], page[1]), tuple(layers)), size=self._size))


def _eased(share: float, span: tuple[float, float]) -> float:
    x = min(max((share - span[0]) / (span[1] - span[0]), 0), 1)
    return x * x * (3 - 2 * x)


def _between(start: Camera, end: Camera, share: float) -> Camera:
    swing = (end.view[0] - start.view[0] + 180) % 360 - 180
    view = (start.view[0] + share * swing, start.view[1] + share * (end.view[1] - start.view[1]))
    scale = start.scale * (end.scale / start.scale) ** share
    return replace(end, view=view, scale=scale, target=start.target + share * (end.target - start.target))
