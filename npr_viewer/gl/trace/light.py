"""The light on every surface in view. It is traced once for the whole picture, so tiles cannot show.

Light changes more slowly than colour, so it is found at a grid of points that may be coarser than the pixels.
The surface pass then multiplies it by the albedo (shaders/trace/lookup.glsl), and so textures, edges and
lines are as sharp as in any other style.
"""

import math
from typing import Any

import numpy as np

from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.core.targets import Target, Targets
from npr_viewer.gl.core.tile import Rect, Tile
from npr_viewer.gl.trace.draws import add_samples, mark_wanted
from npr_viewer.gl.trace.triangles import scene_inputs
from npr_viewer.gl.trace.world import world_inputs
from npr_viewer.progress import progress

# Light is traced at every pixel of a picture of up to FULL_POINTS pixels, and at one in up to 2×2 of a larger
# one. MOST_POINTS limits the total, which bounds a poster's time and memory.
FULL_POINTS, MOST_POINTS = 960 * 540, 4_000_000
AMBIENT_NOISE, SUN_NOISE = 0.08, 0.2  # what the first filter leaves of one path for each point
POLISH_STRIDES = 2, 4, 7  # in points

HITS, PLANES = Target("u_hits", "f4"), Target("u_point_planes", "f4")
LIGHT, SPARE = Target("u_light", "f4"), Target("u_light", "f4")


def tracer_inputs(frame: SceneFrame) -> dict[str, Any]:
    """What every shader that casts rays reads. Call it through `once`."""
    return scene_inputs(frame) | world_inputs(frame.staging)


def traced_light(frame: SceneFrame) -> dict[str, Any]:
    """Trace it, and give the inputs of shaders/trace/lookup.glsl. Call it through `once`."""
    samples, cell = frame.settings.trace.samples, _cell(frame)
    period = _period(samples)
    width, height = (math.ceil(side / cell / period) * period for side in frame.camera.size)
    targets = Targets(frame.driver, (width, height))
    tile = Tile.of(frame, Rect(0, 0, *frame.camera.size), targets, frozenset())
    found = world_inputs(frame.staging) | {"u_cell": cell, "u_point_planes": targets[PLANES], "TRACED": True}
    values = frame.once(tracer_inputs) | found | {"u_hits": targets[HITS], "u_period": period}

    targets.draw_into(HITS, PLANES)
    add_samples(tile, "trace/points.frag", tile.whole, 1, values)
    mark_wanted(tile, LIGHT, "trace/plan.frag", **values)
    with progress("tracing paths", samples) as advance:
        add_samples(tile, "trace/light.frag", tile.whole, samples, values, advance)

    values["u_noise"] = np.array([*[AMBIENT_NOISE] * 3, SUN_NOISE]) / math.sqrt(samples)
    levels = [("trace/filter.frag", 1 << level) for level in range(period.bit_length() - 1)]
    source, target = LIGHT, SPARE
    for shader, stride in levels + [("trace/polish.frag", stride) for stride in POLISH_STRIDES]:
        targets.draw_into(target)
        tile.full_screen(shader, **values, u_light=targets[source], u_stride=stride)
        source, target = target, source
    return found | {"u_light": targets[source]}


def _cell(frame: SceneFrame) -> float:
    """From one point to the next, in pixels."""
    pixels = math.prod(frame.camera.size)
    usual = 1 if frame.settings.image.aa == "best" else min(max(math.sqrt(pixels / FULL_POINTS), 1), 2)
    if frame.settings.traces_glass:  # only the ground has points, and its shadow is soft
        usual *= 2
    return max(usual, math.sqrt(pixels / MOST_POINTS))


def _period(samples: int) -> int:
    """The side of the squares of points that share their paths. With more paths, the filter narrows."""
    return 8 if samples < 8 else 4 if samples < 128 else 2 if samples < 1024 else 1
