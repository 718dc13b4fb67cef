"""The frames that follow the mouse. Each is the finished picture, less its extra samples and its paths."""

import math
import time
from dataclasses import replace

import moderngl

from npr_viewer.app.state.request import PictureRequest
from npr_viewer.app.state.uncut import before_cutting, uncut
from npr_viewer.app.viewport.resolution import DynamicResolution
from npr_viewer.gl.prepare import table_key
from npr_viewer.gl.renderer import Renderer
from npr_viewer.scene.animation import wobble
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.sections.cutouts import placed_planes
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings

MOST_PIXELS = 12_000_000  # which the renderer draws in one piece
QUICK_TRIANGLES = {True: 70_000, False: 2_000_000}  # on software GL, and on a GPU
SOFTWARE_BUDGET, GPU_BUDGET = 1 / 12, 1 / 40  # the seconds that a frame may take


def without_supersampling(settings: Settings) -> Settings:
    return changed(settings, {"image.aa": "fast"}) if settings.image.aa == "best" else settings


def with_samples(settings: Settings, samples: int) -> Settings:
    """With so many paths for each point, if it is traced. With none, it is drawn without tracing."""
    return changed(settings, {"trace.samples": samples}) if settings.is_traced else settings


class LiveFrames:
    def __init__(self, context: moderngl.Context, refresh: float) -> None:
        """`refresh` is the seconds between two of the display's frames."""
        self.renderer = Renderer(context, interactive=True)
        self.renderer.tile_side = self.renderer.driver.largest_texture  # so that a frame is one piece
        self._budget = max(SOFTWARE_BUDGET if self.renderer.driver.is_software else GPU_BUDGET, 1.5 * refresh)
        self.resolution = DynamicResolution(self._budget, False)
        self._work: object = None  # what decides how long a frame takes
        self._edition, self._started = 0, math.nan
        self.wobbles = False  # whether the last frame was of a jelly that has yet to settle
        self._exact_sections: list[object] = []
        self._coarse: tuple[Instances, Instances] | None = None  # the model's, and the same at lower detail

    def draw(self, request: PictureRequest, rested: float = math.inf) -> tuple[moderngl.Framebuffer, bool]:
        """A premultiplied picture, which the next call overwrites, and whether nothing was left out of it.

        `rested` is the seconds since the last change, which sets a jelly wobbling.
        """
        self._started, settings, self.wobbles = time.perf_counter(), request.settings, False
        media = settings.tone.marks, settings.wash.wet, settings.daubs.paint, settings.shading.opacity < 1
        if self._work != (work := (request.scene, settings.outline.mode, settings.shading.model, media)):
            self._work, self.resolution = work, DynamicResolution(self._budget, request.coarse is not None)
        if self._edition != request.edition:
            self._edition = request.edition
            self.renderer.programs.forget_files()

        level, staging = self.resolution.level, uncut(request.scene, settings)
        settled = replace(staging.settings, drafting=settings.drafting)  # staging fills in some settings
        staging = replace(staging, settings=with_samples(without_supersampling(settled), 0))
        if not request.has_tables:
            unlined = {
                "outline.mode": "none",
                "lines.hidden_lines": "off",
                "model.highlight": (),
                "tone.marks": "none",
            }
            staging = replace(staging, settings=changed(staging.settings, unlined))
        if settings.drafting.section:
            staging = self._sectioned(staging, exact=request.has_tables and not level.coarse)
        if level.coarse and request.coarse:
            if not self._coarse or self._coarse[0] is not staging.instances:
                self._coarse = staging.instances, replace(staging.instances, batches=request.coarse.batches)
            staging = replace(staging, scene=request.coarse, instances=self._coarse[1], uncut=request.scene)
        staging = wobble.after_jolt(staging, self._started, rested)
        resolution = min(level.resolution, math.sqrt(MOST_PIXELS / math.prod(settings.image.size)))
        while True:  # if memory runs out, tiles get smaller, and so must a frame that is one piece
            resolution = min(resolution, self.renderer.tile_side / max(settings.image.size))
            scaled = _scaled(staging, resolution)
            piece = next(self.renderer.pieces(scaled))
            if piece.rect[2:] == scaled.camera.size:
                break
        self.renderer.driver.settle()
        self.wobbles = wobble.wobbles(staging) and rested < wobble.SETTLING
        is_exact = staging.clipping is None and staging.settings.drafting == settings.drafting
        return piece.framebuffer, resolution == 1 and request.has_tables and is_exact and not self.wobbles

    def presented(self) -> None:
        """The last frame has been handed to the display. A GPU that is behind makes that wait."""
        if not math.isnan(self._started):
            self.resolution.took(time.perf_counter() - self._started)
        self._started = math.nan

    def refined(self, request: PictureRequest) -> None:
        """A finished picture was drawn, so its section is cut exactly, and frames can use that too."""
        if request.settings.drafting.section:
            staging = before_cutting(request.scene, request.settings)
            self._exact_sections = [*self._exact_sections[-1:], _section_key(staging)]  # one for each side

    def _sectioned(self, staging: Staging, exact: bool) -> Staging:
        from npr_viewer.scene.sections import section

        known = exact and _section_key(staging) in self._exact_sections
        if known and (again := section.cut_again(staging)):
            return again
        if placed_planes(staging):
            return section.clipped(staging)
        # Windows have no plane to drag, and capping their many walls takes longer than the exact cut.
        return replace(staging, settings=changed(staging.settings, {"drafting.section": None}))


def _section_key(staging: Staging) -> object:
    from npr_viewer.scene.sections.section import cut_key

    return staging.scene, cut_key(staging), table_key(staging.settings)


def _scaled(staging: Staging, resolution: float) -> Staging:
    """The same picture in fewer pixels."""
    if resolution == 1:
        return staging
    camera, width = staging.camera, staging.settings.outline.width
    size = max(round(camera.size[0] * resolution), 1), max(round(camera.size[1] * resolution), 1)
    smaller = {"image.size": size} | ({} if width is None else {"outline.width": width * resolution})
    camera = replace(camera, size=size, scale=camera.scale * size[1] / camera.size[1])
    return replace(staging, settings=changed(staging.settings, smaller), camera=camera)
