"""What the eye sees through jelly: one ray for each sample, and then more where the picture has edges."""

from npr_viewer.gl.core.frame import SceneFrame
from npr_viewer.gl.core.targets import COLOR, Target
from npr_viewer.gl.core.tile import OVER, Tile
from npr_viewer.gl.trace.draws import add_samples, mark_wanted
from npr_viewer.gl.trace.light import traced_light, tracer_inputs
from npr_viewer.progress import progress

# The radiance that comes through the jelly, times its coverage.
FIRST, REFINED = Target("u_source", "f4"), Target("u_source", "f4")


def draw_glass(frame: SceneFrame, tile: Tile) -> None:
    values = (
        frame.once(tracer_inputs) | frame.once(traced_light) | {"u_to_clip": frame.camera.world_to_clip.T}
    )
    region, seen = tile.around(frame.model_box), FIRST
    samples = -(-frame.settings.trace.samples // frame.samples**2)
    is_refined = samples > 1 and frame.settings.image.aa != "off"
    with progress("tracing the jelly", 1 + samples * is_refined) as advance:
        mark_wanted(tile, FIRST, "trace/jello_plan.frag", FIRST=True)
        add_samples(tile, "trace/jello.frag", region, 1, values, advance)
        if is_refined:
            mark_wanted(tile, seen := REFINED, "trace/jello_plan.frag", u_source=tile.targets[FIRST])
            add_samples(tile, "trace/jello.frag", region, samples, values, advance)
    tile.targets.draw_into(COLOR)
    tile.blend(OVER)
    tile.full_screen("trace/develop.frag", region, u_source=tile.targets[seen])
