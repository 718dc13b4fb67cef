"""A page as pixels."""

import io

import numpy as np
import resvg_py
from PIL import Image

from npr_viewer.drawing.page import Layer, Page, Text
from npr_viewer.export.fonts import outlines, warn_of_missing
from npr_viewer.export.svg import NAMESPACES, svg_text
from npr_viewer.scene.arrays import Array

BAND = 1 << 24  # pixels drawn at a time


def rasterise(page: Page, over: Array | None = None, smooth: bool = True) -> Array:
    """uint8 RGBA with straight alpha, `page.size` large, on top of the picture `over` if there is one."""
    warn_of_missing([page])
    layers = tuple(
        Layer(layer.name, tuple(outlines(item) if isinstance(item, Text) else item for item in layer.items))
        for layer in page.layers
    )
    width, height = (max(round(side), 1) for side in page.size)
    drawing = svg_text(Page((width, height), layers, page.background), digits=2)
    pixels = np.empty((height, width, 4), np.uint8)
    for top in range(0, height, BAND // width):
        rows = slice(top, min(top + BAND // width, height))
        window = f'<svg {NAMESPACES} viewBox="0 {top} {width} {rows.stop - top}">{drawing}</svg>'
        edges = "geometric_precision" if smooth else "crisp_edges"
        png = resvg_py.svg_to_bytes(window, skip_system_fonts=True, shape_rendering=edges)
        band = Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA")
        pixels[rows] = band if over is None else Image.alpha_composite(Image.fromarray(over[rows]), band)
    return pixels
