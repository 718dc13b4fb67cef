"""A scene and settings, made into a Picture or a Drawing."""

from dataclasses import replace
from typing import TYPE_CHECKING

from npr_viewer.export.picture import Picture, unpremultiply
from npr_viewer.gl import context
from npr_viewer.scene.arrays import Array
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings
from npr_viewer.stage import stage

if TYPE_CHECKING:
    from npr_viewer.drawing.page import Layer, Page
    from npr_viewer.export.drawing import Drawing


def make_picture(scene: Scene, settings: Settings) -> Picture:
    if _on_paper(settings):
        from npr_viewer.export.raster import rasterise

        return Picture(rasterise(_page(scene, settings)))
    staging = stage(scene, settings)
    pixels = _pixels(staging)
    if notes := note_layers(staging):
        from npr_viewer.drawing.page import Page
        from npr_viewer.export.raster import rasterise

        pixels = rasterise(Page(staging.camera.size, tuple(notes)), over=pixels)
    return Picture(pixels)


def make_drawing(scene: Scene, settings: Settings) -> "Drawing":
    from npr_viewer.export.drawing import Drawing

    return Drawing(_page(scene, settings))


def note_layers(staging: Staging) -> list["Layer"]:
    """What is written over the picture: an exploded view's balloons and parts list."""
    if not staging.settings.assembly.explode:
        return []
    from npr_viewer.assembly.notes import notes

    return notes(staging)


def _page(scene: Scene, settings: Settings) -> "Page":
    from npr_viewer.drawing.compose import view_layers
    from npr_viewer.drawing.page import Page

    if _on_paper(settings):
        from npr_viewer.drawing.sheet import paper_page

        return paper_page(scene, settings, stage, lambda view: view_layers(view, _surfaces), note_layers)
    staging = stage(scene, settings)
    layers = (*view_layers(staging, _surfaces), *note_layers(staging))
    return Page(staging.camera.size, layers, settings.background.color, title=scene.name)


def _on_paper(settings: Settings) -> bool:
    return bool(settings.drafting.sheet or settings.drafting.paper or settings.drafting.scale)


def _pixels(staging: Staging) -> Array:
    pixels = context.with_renderer(lambda renderer: renderer.pixels(staging))
    if staging.settings.background.color[3] < 1:
        unpremultiply(pixels)
    return pixels


def _surfaces(staging: Staging) -> Array:
    bare = changed(staging.settings, {"outline": "none", "background": "transparent", "hidden": "off"})
    return _pixels(replace(staging, settings=bare, marks={}))
