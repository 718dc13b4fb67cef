"""One view of a model as layers of a page."""

from collections.abc import Callable

from npr_viewer.drawing.fills import flat_fills
from npr_viewer.drawing.page import Layer, Raster
from npr_viewer.drawing.strokes import stroke_layers
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.staging import Staging

Shader = Callable[[Staging], Array]  # gives the surfaces alone, as RGBA over nothing


def view_layers(staging: Staging, shade: Shader) -> list[Layer]:
    """Surfaces, then lines. `shade` is called only for surfaces that flat fills cannot show."""
    layers = []
    if staging.settings.shading.fill:
        fills = flat_fills(staging)
        layers.append(fills or Layer("shading", (Raster(shade(staging), 0, 0, *staging.camera.size),)))
    return layers + stroke_layers(staging)
