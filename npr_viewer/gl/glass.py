"""The glass pass: surfaces that are seen through, by depth peeling (Everitt 2001).

Layers are taken from the nearest back, so the picture does not depend on the triangles' order.
"""

import moderngl

from npr_viewer.gl.frame import Shot, Tile
from npr_viewer.gl.surface import all_draws, draw_runs, is_glass

MOST_LAYERS = 16


def has_glass(shot: Shot) -> bool:
    return any(is_glass(shot, run) for _, run in all_draws(shot))


def draw_glass(tile: Tile) -> None:
    shot, targets = tile.shot, tile.targets
    draws = [draw for draw in all_draws(shot) if is_glass(shot, draw[1])]
    if not draws:
        return
    targets.color("glass", dtype="f2")
    targets.draw_into("glass").clear()
    this, previous = "odd layer", "even layer"
    targets.draw_into(depth=previous).clear(depth=0)
    for _ in range(MOST_LAYERS):
        targets.draw_into("layer", depth=this).clear()
        with shot.samples_drawn:
            draw_runs(tile, draws, PEELED=True, u_peeled=targets.depth(previous))
        if not shot.samples_drawn.samples:
            break
        _blend(tile, "layer", "glass", (moderngl.ONE_MINUS_DST_ALPHA, moderngl.ONE))
        this, previous = previous, this
    _blend(tile, "glass", "surface", (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA))

    # Later passes take glass that is more there than not for a solid surface.
    targets.draw_into(depth="surface")
    draw_runs(tile, draws, "surface/depth.frag", mask_all=True)


def _blend(tile: Tile, source: str, target: str, factors: tuple[int, int]) -> None:
    tile.targets.draw_into(target).viewport = tile.model_rect
    tile.shot.context.enable(moderngl.BLEND)
    tile.shot.context.blend_func = factors
    tile.cover("post/copy.frag", u_source=tile.targets.color(source))
