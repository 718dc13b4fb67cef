"""The glass pass: surfaces that are seen through, by depth peeling (Everitt 2001).

Layers are taken from the nearest back, so the picture does not depend on the triangles' order.
"""

import moderngl

from npr_viewer.gl.frame import Shot, Tile
from npr_viewer.gl.surface import Draw, all_draws, draw_runs, is_glass, least_alpha

MOST_LAYERS = 16


def draw_glass(tile: Tile) -> None:
    shot, targets = tile.shot, tile.targets
    glass, ghosts = shot.once(glass_draws)
    if (glass or ghosts) and shot.settings.shading.fill:
        _peel(tile, glass, ghosts)
    if glass:  # later passes take glass that is more there than not for a solid surface
        with targets.painting(targets.draw_into("surface", *tile.records(), depth="surface"), False):
            solid = (0.999 * shot.once(least_alpha), 1)  # but not a ghost
            draw_runs(tile, glass, mask_all=True, u_alpha_range=solid, **shot.record_defines)


def glass_draws(shot: Shot) -> tuple[list[Draw], list[Draw]]:
    """The runs that are glass in every part, and those that are glass only in parts that are ghosts."""
    ghost = (shot.layout.opacity > 0) & (shot.layout.opacity < 1)
    haunted = {buffers for buffers in shot.buffers.batches if ghost[buffers.batch.parts].any()}
    glass = [draw for draw in all_draws(shot) if is_glass(shot, draw[1])]
    return glass, [draw for draw in all_draws(shot) if draw[0] in haunted and not is_glass(shot, draw[1])]


def _peel(tile: Tile, glass: list[Draw], ghosts: list[Draw]) -> None:
    shot, targets = tile.shot, tile.targets
    targets.color("glass", dtype="f2")
    targets.draw_into("glass").clear()
    this, previous = "odd layer", "even layer"
    targets.draw_into(depth=previous).clear(depth=0)
    for _ in range(MOST_LAYERS):
        targets.draw_into("layer", depth=this).clear()
        with shot.samples_drawn:
            for draws, most in ((glass, 1), (ghosts, 0.999)):
                draw_runs(
                    tile, draws, PEELED=True, u_peeled=targets.depth(previous), u_alpha_range=(0.001, most)
                )
        if not shot.samples_drawn.samples:
            break
        _blend(tile, "layer", "glass", (moderngl.ONE_MINUS_DST_ALPHA, moderngl.ONE))
        this, previous = previous, this
    _blend(tile, "glass", "surface", (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA))


def _blend(tile: Tile, source: str, target: str, factors: tuple[int, int]) -> None:
    tile.targets.draw_into(target).viewport = tile.model_rect
    tile.shot.context.enable(moderngl.BLEND)
    tile.shot.context.blend_func = factors
    tile.cover("post/copy.frag", u_source=tile.targets.color(source))
