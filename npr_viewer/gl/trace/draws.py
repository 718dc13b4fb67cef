"""Tracing in short draws, and only where it is wanted."""

from collections.abc import Callable
from itertools import product
from typing import Any

from npr_viewer.gl.core.targets import Target
from npr_viewer.gl.core.tile import ADD, Rect, Tile

WANTED = Target("", "depth")  # see shaders/trace/wanted.glsl


def mark_wanted(tile: Tile, target: Target, shader: str, /, **values: Any) -> None:
    """Fill a target with a shader whose depth marks where rays are wanted.

    Later draws add to the target, and the depth test keeps them to those places.
    """
    context = tile.frame.driver.context
    tile.targets.draw_into(target, depth=WANTED).clear()
    context.depth_func = "<="
    tile.full_screen(shader, **values)
    context.depth_func = "<"
    tile.targets.draw_into(target, depth=WANTED, write_depth=False)
    tile.blend(ADD)


def add_samples(
    tile: Tile,
    shader: str,
    region: Rect,
    samples: int,
    values: dict[str, Any],
    advance: Callable[[int], object] = lambda _: None,
) -> None:
    """Run a shader over a region once for each sample, a block at a time.

    Each draw is waited for, so that none lasts long enough for a driver's watchdog, or holds up a window.
    """
    driver, side = tile.frame.driver, tile.frame.driver.traced_block
    rows, columns = (range(start, start + size, side) for start, size in (region[1::2], region[::2]))
    counts = {"u_samples": samples, "u_sample_stride": 1 << (samples - 1).bit_length()}
    for sample in range(samples):
        for y, x in product(rows, columns):
            tile.full_screen(
                shader, Rect(x, y, side, side).meeting(region), **values, **counts, u_sample=sample
            )
            driver.context.finish()
        advance(1)
