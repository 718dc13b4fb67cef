"""A photograph in the place of a model: flat regions and lines, then the passes that models get."""

from functools import cache, partial
from typing import Any

import moderngl
import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.gl.core.frame import FrameContext
from npr_viewer.gl.core.meshes import gbuffer_defines
from npr_viewer.gl.core.render_pass import RenderPass
from npr_viewer.gl.core.targets import (
    COLOR,
    DEPTH,
    NORMALS,
    POSITIONS,
    STRIPE_SLOPES,
    STRIPES,
    Target,
    Targets,
)
from npr_viewer.gl.core.tile import Tile
from npr_viewer.gl.passes import daubs, paint, stipple, study, tone
from npr_viewer.records import value_record

RELIEF_BLURS = (
    1.5,
    4,
    10,
)  # in thousandths of the shorter side. Each smooths over the gaps in the next one's taps


@value_record
class Reading:
    """A photograph's flat regions and lines, at its working size."""

    colors: moderngl.Texture
    lines: moderngl.Texture  # its alpha is the response to contrast
    relief: moderngl.Texture | None  # a wide blur, where strokes need one


def photo_passes(pixels: Array) -> tuple[RenderPass, ...]:
    """For uint8 (rows, columns, 3) of the picture's shape, though not always of its size."""
    read = partial(_read, pixels)

    def draw_photo(frame: FrameContext, tile: Tile) -> None:
        source, relief = frame.once(read).colors, frame.once(read).relief
        tile.targets.draw_into(depth=DEPTH).clear()
        tile.targets.draw_into(COLOR, *tile.gbuffer)
        tile.full_screen(
            "photo/surface.frag",
            u_source=source,
            u_relief=relief,
            u_picture_size=frame.camera.size,
            **gbuffer_defines(tile),
        )

    def draw_contrast(frame: FrameContext, tile: Tile) -> None:
        sobel = frame.settings.photo.lines == "sobel"
        tile.repaint(
            "photo/lines.frag", SOBEL=sobel, u_source=frame.once(read).lines, u_picture_size=frame.camera.size
        )

    def has_lines(frame: FrameContext) -> bool:
        return (
            "none" not in (frame.settings.photo.lines, frame.settings.outline.mode) and frame.line_width > 0
        )

    surface = RenderPass(
        draw_photo, writes=(COLOR, DEPTH, NORMALS, POSITIONS, STRIPES, STRIPE_SLOPES), marks_paper=True
    )
    return (
        surface,
        study.study_pass([surface]),
        paint.WASH,
        daubs.PASS,
        tone.STROKES,
        tone.SCREEN,
        stipple.PASS,
        RenderPass(draw_contrast, has_lines),
        paint.PAPER,
    )


def _read(pixels: Array, frame: FrameContext) -> Reading:
    size, settings = (pixels.shape[1], pixels.shape[0]), frame.settings
    targets, unit = Targets(frame.driver, size), min(size) / 1000
    named = cache(lambda name, dtype: Target(name, dtype))

    def run(
        shader: str, name: str, source: moderngl.Texture, dtype: str = "f1", **values: Any
    ) -> moderngl.Texture:
        targets.draw_into(named(name, dtype))
        program = frame.program("post/screen.vert", shader, TAPS=5)
        program.bind(frame.uniforms | values | {"u_source": source}).draw()
        return targets[named(name, dtype)]

    def blur(name: str, source: moderngl.Texture, deviation: float, dtype: str) -> moderngl.Texture:
        for target, spread in ((f"half {dtype}", (deviation, 0)), (name, (0, deviation))):
            source = run("post/blur.frag", target, source, dtype, u_deviation=spread, u_shrink=(1, 1))
        return source

    photo = frame.driver.context.texture(size, 3, np.ascontiguousarray(pixels))
    photo.repeat_x = photo.repeat_y = False
    width = settings.photo.weight * frame.line_width * min(size) / min(frame.camera.size)
    tensor = run("photo/tensor.frag", "tensor", blur("soft", photo, 0.4 * width, "f1"), "f4")
    relief = photo if settings.tone.follows_form else None
    for deviation in RELIEF_BLURS if relief else ():
        relief = blur("relief", relief or photo, deviation * unit, "f4")
    if settings.photo.lines == "sobel" and not settings.photo.flatten:
        return Reading(photo, tensor, relief)
    flow: dict[str, Any] = {"u_flow": blur("flow", tensor, 3.5 * unit, "f4")}
    colors = photo
    if settings.photo.flatten:
        colors = run("photo/flatten.frag", "flat", photo, u_radius=settings.photo.flatten * unit, **flow)
        colors = run(
            "photo/along.frag",
            "colors",
            colors,
            "f4",
            u_deviation=0.5 * settings.photo.flatten * unit,
            **flow,
        )
    if settings.photo.lines != "flow":
        return Reading(colors, tensor, relief)
    across = run("photo/across.frag", "across", photo, "f4", u_deviation=max(0.5 * width, 0.6), **flow)
    return Reading(
        colors, run("photo/along.frag", "lines", across, "f4", u_deviation=4 * unit + width, **flow), relief
    )
