"""The anti-aliasing pass: from the colour "surface" to the colour "picture".

Bands and lines are filtered where they are drawn. This smooths what is left: silhouettes, creases,
crossing surfaces and alpha masks. Multisampling would triple a software driver's frame time, and
filtering every sample would double it, so blocks with a step in them are found first.
"""

import moderngl

from npr_viewer.gl.frame import Tile

BLOCK = 8
REACH = 12  # how far along a step its end is sought


def smooth_stairs(tile: Tile) -> None:
    shot, targets = tile.shot, tile.targets
    shot.context.copy_framebuffer(targets.framebuffer("picture"), targets.framebuffer("surface"))
    x, y, width, height = tile.model_rect
    if shot.settings.image.aa != "fast" or not (width and height):
        return
    left, top = x // BLOCK, y // BLOCK
    blocks = (left, top, _blocks(x + width) - left, _blocks(y + height) - top)
    marked = targets.color("blocks", (_blocks(targets.size[0]), _blocks(targets.size[1])), components=1)
    targets.draw_into("blocks").viewport = blocks
    tile.cover("post/blocks.frag", {"BLOCK": BLOCK})

    targets.draw_into("picture")
    program = shot.programs.get(
        "post/blocks.vert", "post/blocks.geom", "post/stairs.frag", BLOCK=BLOCK, REACH=REACH
    )
    tile.use(program, u_marked=marked, u_blocks=blocks).draw(moderngl.POINTS, blocks[2] * blocks[3])


def _blocks(samples: int) -> int:
    return -(-samples // BLOCK)
