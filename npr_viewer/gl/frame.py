"""What the passes share: one picture's inputs, and the tile of it that is being drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import moderngl
import numpy as np

from npr_viewer.gl.buffers import SceneBuffers
from npr_viewer.gl.programs import Program, Programs
from npr_viewer.gl.sources import setting_uniform
from npr_viewer.gl.targets import Targets
from npr_viewer.scene.arrays import bounds
from npr_viewer.scene.camera import Camera
from npr_viewer.scene.layout import Layout
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import Settings

T = TypeVar("T")


class Rect(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Shot:
    """One picture."""

    context: moderngl.Context
    programs: Programs
    samples_drawn: moderngl.Query  # one for the renderer's life: moderngl cannot release a query
    buffers: SceneBuffers
    staging: Staging
    samples: int  # along each side of a pixel
    switchable: bool  # whether programs choose the shading model by a uniform
    _kept: dict[object, Any] = field(default_factory=dict)

    def once(self, make: Callable[["Shot"], T]) -> T:
        """What `make` gives for this picture, computed for its first tile and kept for the rest."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]

    @property
    def layout(self) -> Layout:
        return self.staging.layout

    @property
    def camera(self) -> Camera:
        return self.staging.camera

    @property
    def settings(self) -> Settings:
        return self.staging.settings

    @property
    def parts(self) -> moderngl.Texture:
        return self.buffers.parts(self.layout, self.staging.palette)

    @property
    def line_width(self) -> float:
        """In samples."""
        return self.staging.line_width * self.samples


@dataclass(frozen=True, eq=False)
class Tile:
    """A rectangle of the picture, in pixels, and the targets that it is drawn into, in samples."""

    shot: Shot
    rect: Rect
    targets: Targets

    def use(self, program: Program, **values: Any) -> Program:
        """Set a program's uniforms: from `values`, else from lib/frame.glsl's, else from the settings."""
        known = self._uniforms | values
        program.bind(lambda name: known[name] if name in known else setting_uniform(self.shot.settings, name))
        return program

    def cover(self, shader: str, defines: dict[str, int] | None = None, **values: Any) -> None:
        """Run a fragment shader over the viewport."""
        self.use(self.shot.programs.get("post/screen.vert", shader, **defines or {}), **values).draw()

    @cached_property
    def model_rect(self) -> Rect:
        """The samples that surfaces can touch, and one more on each side."""
        shot, box = self.shot, self.shot.layout.box
        corners = np.stack(np.meshgrid(*box.T), axis=-1).reshape(-1, 3)
        seen = shot.camera.project(corners)
        if not ((seen[:, 2] > 0) & (seen[:, 2] < 1)).all():  # a wide lens can stand inside the box
            return Rect(0, 0, *self.targets.size)
        reach = (bounds(seen[:, :2]) - self.rect[:2]) * shot.samples + [[-2], [3]]
        (left, top), (right, bottom) = np.clip(reach, 0, self.targets.size).astype(int).tolist()
        return Rect(left, top, right - left, bottom - top)

    @cached_property
    def _uniforms(self) -> dict[str, Any]:
        shot, camera = self.shot, self.shot.camera
        return {
            "u_view": camera.view_matrix.T,
            "u_projection": camera.projection(*self.rect).T,
            "u_placement": (*self.rect[:2], shot.samples),
            "u_tile_size": self.targets.size,
            "u_unproject": _unproject(camera, shot.samples),
            "u_sphere": (0, 0, -camera.distance, camera.radius),
            "u_scale": camera.scale * shot.samples,
            "u_perspective": camera.fov is not None,
            "u_smooth": shot.settings.image.aa != "off",
            "u_parts": shot.parts,
            "u_color": self.targets.color("surface"),
            "u_depth": self.targets.depth("surface"),
        }


def _unproject(camera: Camera, samples: int) -> tuple[float, ...]:
    """a, b, c, d such that a depth buffer's z is (a·z + b)/(c·z + d) samples behind the model's centre."""
    (near, far), scale = camera.depth_range, camera.scale * samples
    if camera.fov is None:
        return (far - near) * scale, (near - camera.distance) * scale, 0, 1
    return camera.distance * (far - near) * scale, far * (near - camera.distance) * scale, near - far, far
