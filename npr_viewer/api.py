"""The functions that `import npr_viewer` offers."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from npr_viewer.batch.manuals import Manual
from npr_viewer.batch.outputs import with_defaults_of
from npr_viewer.export.picture import Picture
from npr_viewer.gl.core import context, devices
from npr_viewer.pipeline.library import prepare
from npr_viewer.pipeline.output import make_drawing, make_picture
from npr_viewer.pipeline.stage import stage
from npr_viewer.settings.arguments import Changes, merged
from npr_viewer.settings.effects import Output, warn_of_no_effect
from npr_viewer.settings.styles import DEFAULT_STYLE, Style, resolve
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.app.notebook.view import LiveView
    from npr_viewer.batch.animation import Frames
    from npr_viewer.batch.plans import AssemblyPlan
    from npr_viewer.document.building import Built
    from npr_viewer.export.drawing import Drawing
    from npr_viewer.gl.maps import Maps
    from npr_viewer.scene.scene import Scene


def render(model: Any, style: Style = DEFAULT_STYLE, *, set: Changes = None, **options: Any) -> Picture:
    """Draw a scene, or anything that `load` takes, as pixels and without a window.

    `options` are the command's, such as `size=(1920, 1080)`, `view="iso"` or `line_width=3`.
    `set` holds any other setting: `set={"toon.bands": 3}`.
    """
    settings = _settings(style, merged(set, options), "picture")
    context.start()
    if settings.motion.sprites:
        from npr_viewer.pipeline.sprites import SpriteSheet

        return SpriteSheet(prepare(model, settings), settings).picture()
    return make_picture(prepare(model, settings), settings)


def animate(model: Any, style: Style = DEFAULT_STYLE, *, set: Changes = None, **options: Any) -> "Frames":
    """The frames of a clip, a turntable or an explosion, as pictures. The arguments are those of `render`."""
    from npr_viewer.batch.animation import Frames

    settings = _settings(style, merged(set, options), "animation")
    context.start()
    return Frames(prepare(model, settings), settings)


def draw(model: Any, style: Style = DEFAULT_STYLE, *, set: Changes = None, **options: Any) -> "Drawing":
    """Draw a model as paths, for SVG, PDF and DXF. The arguments are those of `render`."""
    settings = _settings(style, merged(set, options), "drawing")
    scene = prepare(model, settings)
    return replace(make_drawing(scene, settings), as_dxf=partial(_as_dxf, scene, settings))


def manual(model: Any, style: Style | None = None, *, set: Changes = None, **options: Any) -> Manual:
    """Assembly instructions, in their own look or in a style. The arguments are those of `render`."""
    return Manual(model, style, merged(set, options))


def build(document: str | os.PathLike[str], *, force: bool = False) -> "Built":
    """Draw what a document describes. Only what has changed is drawn again, unless `force` is true."""
    from npr_viewer.document.building import build_document
    from npr_viewer.document.reading import read_document

    return build_document(read_document(document), force)


def patent(
    model: Any,
    output: str | os.PathLike[str],
    style: Style | None = None,
    *,
    unclaimed: Any = (),
    design: bool = False,
    document: str | os.PathLike[str] | None = None,
    set: Changes = None,
    **options: Any,
) -> "Built":
    """Write the usual set of patent figures, with its list of numerals beside it.

    `unclaimed` parts are in broken lines, a `design` has no numerals, and `document` is written for `build`.
    """
    from npr_viewer.document.patent import patent_set

    return patent_set(model, output, style, merged(set, options), unclaimed, design, document)


def plan(model: Any, style: Style = DEFAULT_STYLE, *, set: Changes = None, **options: Any) -> "AssemblyPlan":
    """How a model goes together, to read, edit and save. Of a style, only its rules count."""
    from npr_viewer.batch.plans import AssemblyPlan

    settings = _settings(style, merged(set, options), "plan")
    return AssemblyPlan(prepare(model, settings), settings)


def maps(model: Any, *, set: Changes = None, **options: Any) -> "Maps":
    """Depth, normal, part and edge maps that line up with `render`'s picture, and the camera's matrices."""
    from npr_viewer.gl.maps import read_maps

    settings = _settings(DEFAULT_STYLE, merged(set, options), "maps")
    staging = stage(prepare(model, settings), settings)
    return context.with_renderer(lambda renderer: read_maps(renderer, staging))


def filter(image: Any, style: Style = DEFAULT_STYLE, *, set: Changes = None, **options: Any) -> Picture:
    """Redraw a photograph: a path, a Pillow image, a Picture or an array.

    The result is as large as the photograph or, with `size`, as large as fits in that.
    """
    from npr_viewer.pipeline.photo import filter_photo

    changes = merged(set, options)
    return filter_photo(
        image, _settings(style, changes, "photo"), bool({"size", "image.size"} & changes.keys())
    )


def show(
    model: Any = "teapot",
    style: Style = DEFAULT_STYLE,
    *,
    window: bool = False,
    set: Changes = None,
    **options: Any,
) -> "LiveView | None":
    """Open a window on a model, and return when it is closed. The arguments are those of `render`.

    In Jupyter it displays a live view in the cell instead, and returns that at once, unless `window` is true.
    """
    from npr_viewer.app import notebook

    devices.spare_full_disk()
    if not window and notebook.is_wanted():
        from npr_viewer.app.notebook.view import LiveView

        return LiveView(model, style, merged(set, options))
    from npr_viewer.app.window import open_window

    open_window([model], style, merged(set, options))
    return None


def _as_dxf(scene: "Scene", settings: Settings) -> "Drawing":
    from npr_viewer.pipeline.dxf_drawing import dxf_drawing

    return dxf_drawing(scene, settings)


def _settings(style: Style, changes: Mapping[str, Any], output: Output) -> Settings:
    settings = resolve(style, changes)
    output = "sprites" if output == "picture" and settings.motion.sprites else output
    settings = with_defaults_of(output, settings, changes)
    warn_of_no_effect(changes, [settings], output)
    return settings
