"""A scene and settings, made into a Picture or a Drawing."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from npr_viewer.errors import GraphicsError, NprWarning
from npr_viewer.geometry.arrays import Array
from npr_viewer.pipeline.stage import as_geometry, stage, stage_geometry
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import DEFAULTS, Settings

if TYPE_CHECKING:
    from npr_viewer.export.drawing import Drawing
    from npr_viewer.export.picture import Picture
    from npr_viewer.gl.renderer import Renderer
    from npr_viewer.notes.layout import LaidOut, LayersOf
    from npr_viewer.page.drafting.parts_table import PartsList
    from npr_viewer.page.page import Layer, Page

T = TypeVar("T")

ONE_BAND = 1 << 23  # pixels: a smaller picture is made whole, which lets a software driver skip its margins


def make_picture(
    scene: Scene,
    settings: Settings,
    draw: Callable[[Staging], Array] | None = None,
    noted: "Callable[[Staging, LaidOut], object] | None" = None,
) -> "Picture":
    """`draw` gives premultiplied pixels in place of the headless renderer. `noted` gets the notes' places."""
    from npr_viewer.export.picture import Picture

    if settings.drafting.on_paper:
        return Picture(_rasterised(_page(scene, settings), settings))
    staging = stage(scene, settings)
    pixels = _straight(draw(staging), settings) if draw else render_pixels(staging)
    if noted and settings.has_notes:
        noted(as_geometry(staging), laid_out := laid_out_notes(staging, pixel_layers(draw)))
        notes = laid_out.layers
    else:
        notes = note_layers(staging, pixel_layers(draw))
    return Picture(written_on(pixels, notes, staging))


def written_on(pixels: Array, notes: list["Layer"], staging: Staging) -> Array:
    if not notes:
        return pixels
    from npr_viewer.page.page import Page

    return _rasterised(Page(staging.camera.size, tuple(notes)), staging.settings, pixels)


def picture_bands(scene: Scene, settings: Settings, step: Callable[[], object]) -> Iterator[Array]:
    """The picture's rows from the top, in bands, so that a poster need never be in memory whole."""
    if (
        settings.drafting.on_paper
        or settings.assembly.is_planned
        or settings.has_notes
        or math.prod(settings.image.size) <= ONE_BAND
    ):
        yield make_picture(scene, settings).pixels
        return
    staging = stage(scene, settings)
    bands = _with_renderer(lambda renderer: renderer.bands(staging))
    while (band := _with_renderer(lambda _: next(bands, None))) is not None:
        step()
        yield _straight(band, settings)


def make_drawing(scene: Scene, settings: Settings) -> "Drawing":
    from npr_viewer.export.drawing import Drawing
    from npr_viewer.page.plotting import plotted

    return Drawing(plotted(_page(scene, settings)))


def staged_drawing(staging: Staging, notes: list["Layer"] | None = None) -> "Drawing":
    """`notes` stand in for those of the settings."""
    from npr_viewer.export.drawing import Drawing

    return Drawing(_view_page(staging, notes))


def note_layers(staging: Staging, enlarged: "LayersOf | None" = None) -> list["Layer"]:
    """All that is written over the picture. `enlarged` draws a detail's inset, by default as paths."""
    if not staging.settings.has_notes:
        return assembly_layers(staging)
    return laid_out_notes(staging, enlarged or styled_layers).layers


def laid_out_notes(staging: Staging, enlarged: "LayersOf | None" = None) -> "LaidOut":
    """The layers of `note_layers`, and where each note lies. Without `enlarged`, insets are left empty."""
    from npr_viewer.notes.layout import lay_out

    return lay_out(as_geometry(staging), enlarged, assembly_layers(staging))


def pixel_layers(draw: Callable[[Staging], Array] | None = None) -> "LayersOf":
    """For an inset that is drawn as the picture around it is."""

    def layers(staging: Staging) -> list["Layer"]:
        from npr_viewer.page.page import Layer, Raster

        pixels = _straight(draw(staging), staging.settings) if draw else render_pixels(staging)
        return [Layer("shading", (Raster(pixels, 0, 0, *staging.camera.size),))]

    return layers


def assembly_layers(staging: Staging) -> list["Layer"]:
    """An exploded view's balloons and parts list, or a step's arrows."""
    if staging.settings.assembly.step:
        from npr_viewer.export.step_arrows import step_arrows

        return step_arrows(staging)
    if not staging.settings.assembly.explode or staging.settings.lettering.parts in ("numerals", "names"):
        return []
    from npr_viewer.assembly.labelling.balloons import notes

    return notes(staging)


def _page(scene: Scene, settings: Settings) -> "Page":
    if settings.drafting.on_paper:
        from npr_viewer.page.drafting.sheet import paper_page

        smooth = replace(settings, paper=DEFAULTS.paper)  # a texture would cover only the views
        return paper_page(scene, smooth, stage_geometry, styled_layers, _paper_notes, _sheet_list)
    return _view_page(stage(scene, settings))


def _sheet_list(scene: Scene, settings: Settings) -> "PartsList | None":
    from npr_viewer.assembly.labelling.sheet_list import sheet_list

    return sheet_list(scene, settings)


def _paper_notes(staging: Staging, sheet: list["Layer"], millimetre: float) -> list["Layer"]:
    """Of a view that covers a page. On a `sheet`, they keep off all else that it has."""
    if not sheet:
        return note_layers(staging)
    from npr_viewer.notes.layout import Options, lay_out

    return lay_out(staging, styled_layers, options=Options(millimetre, beside=sheet)).layers


def _view_page(staging: Staging, notes: list["Layer"] | None = None) -> "Page":
    from npr_viewer.page.grid import grid_layer
    from npr_viewer.page.page import Page

    staging, settings = as_geometry(staging), staging.settings
    layers = (
        grid_layer(staging.camera.size, settings.background),
        *styled_layers(staging),
        *(note_layers(staging) if notes is None else notes),
    )
    return Page(staging.camera.size, layers, settings.background.color, title=staging.scene.name)


def _rasterised(page: "Page", settings: Settings, over: Array | None = None) -> Array:
    from npr_viewer.export.raster import rasterise

    return rasterise(page, over, smooth=settings.image.aa != "off", size=settings.image.size)


def render_pixels(staging: Staging) -> Array:
    """RGBA with straight alpha."""
    return _straight(_with_renderer(lambda renderer: renderer.pixels(staging)), staging.settings)


def _with_renderer(job: Callable[["Renderer"], T]) -> T:
    from npr_viewer.gl.core import context

    return context.with_renderer(job)


def _straight(pixels: Array, settings: Settings) -> Array:
    if settings.background.color[3] < 1:
        from npr_viewer.export.picture import unpremultiply

        unpremultiply(pixels)
    return pixels


def styled_layers(staging: Staging) -> list["Layer"]:
    """One view in its style. OpenGL is started only for what paths cannot show."""
    from npr_viewer.page.compose import view_layers

    try:
        return view_layers(staging, render_pixels, _traced)
    except GraphicsError as error:
        if not (staging.settings.tone.lengthwise or staging.settings.tone.marks == "lined"):
            raise
        # Lines of equal light also shade a form in thin lines, and need no OpenGL.
        warnings.warn(f"shade lines take the place of tone.marks, as {error}", NprWarning, stacklevel=2)
        plain = changed(staging.settings, {"tone.marks": "none", "lines.shade.weight": 0.3})
        return view_layers(replace(staging, settings=plain), render_pixels)


def _traced(staging: Staging) -> "Layer":
    from npr_viewer.gl.traced import tone_layer

    return _with_renderer(lambda renderer: tone_layer(renderer, staging))
