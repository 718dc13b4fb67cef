"""The paper, and the shadow that the first light casts on the ground."""

from collections.abc import Callable

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core.buffers import BatchBuffers
from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.core.meshes import MeshDraw, Selection, all_ranges, casters, surface_targets
from npr_viewer.gl.core.render_pass import RenderPass
from npr_viewer.gl.core.targets import (
    COLOR,
    DEPTH,
    MULTISAMPLED_COLOR,
    MULTISAMPLED_DEPTH,
    NORMALS,
    POSITIONS,
    Target,
)
from npr_viewer.gl.core.tile import Tile
from npr_viewer.scene.lighting import ground
from npr_viewer.settings.kinds import RGBA

GRADED_MARKS = "hatch", "dots", "engraved"  # in these, a cast shadow is darkest at contact


def premultiplied(color: RGBA) -> Array:
    return np.array([*color[:3], 1]) * color[3]


def backdrop_target(frame: SceneFrame) -> Target:
    """Where to draw what lies behind the surfaces."""
    return MULTISAMPLED_COLOR if frame.multisampled else COLOR


def _clear(frame: SceneFrame, tile: Tile) -> None:
    targets, paper = tile.targets, premultiplied(frame.settings.background.color)
    if frame.multisampled:
        targets.draw_into(MULTISAMPLED_COLOR, depth=MULTISAMPLED_DEPTH).clear(*paper)
        targets.draw_into(depth=DEPTH).clear()
    else:
        targets.draw_into(COLOR, depth=DEPTH).clear(*paper)
    if POSITIONS in tile.live:  # marks are also put on the cast shadow, where there is no depth
        targets.draw_into(NORMALS).clear(0.5, 0.5, 1, 0)
        targets.draw_into(POSITIONS).clear()


def _undersides(frame: SceneFrame, light: Array) -> Callable[[BatchBuffers], Selection]:
    """The faces that are nearest to the ground along the light. Once flattened, they are seen from behind."""
    from_below = casters(frame, -light)

    def select(buffers: BatchBuffers) -> Selection:
        picked, winding, _ = from_below(buffers)
        return Selection(picked, -winding)

    return select


def _draw_cast_shadow(frame: SceneFrame, tile: Tile) -> None:
    """The model is flattened onto the ground. Its faces overlap, so their colour is blended beforehand."""
    settings, light = frame.settings, frame.cast_direction
    shade, paper = premultiplied(settings.shadow.color), premultiplied(settings.background.color)
    projection = tile.uniforms["u_projection"].copy()
    projection[:, 2] = 0  # the ground may reach past the near and far planes
    painted = settings.shading.fill or settings.tone.marks == "none"
    up = frame.camera.upright[:, 1]
    height = np.append(up, -ground.level(frame.staging)) / max(np.ptp(frame.instances.box @ up), 1e-9)
    graded = settings.tone.marks in GRADED_MARKS
    for defines in surface_targets(frame, tile, painted, depth=graded):
        MeshDraw(
            frame,
            tile,
            all_ranges(frame),
            ("surface/surface.vert", "surface/cast_shadow.frag"),
            _undersides(frame, light) if graded else casters(frame, light),
            MASK_ALL=True,
            u_view=(frame.camera.view_matrix @ ground.flattening(frame.staging, light)).T,
            u_projection=projection,
            u_back_depths=(0, 0),
            u_shade=shade + paper * (1 - shade[3]),
            GRADED=graded,
            u_height=height,
            **defines,
        ).draw()
    if graded:  # the depth buffers have held heights
        tile.targets.draw_into(depth=DEPTH).clear()
        if frame.multisampled:
            tile.targets.draw_into(depth=MULTISAMPLED_DEPTH).clear()


CLEAR = RenderPass(_clear, writes=(COLOR, DEPTH, NORMALS, POSITIONS))
CAST_SHADOW = RenderPass(
    _draw_cast_shadow,
    when=lambda frame: frame.ground_shadow == "cast",
    writes=(COLOR, POSITIONS),
    marks_paper=True,
)
