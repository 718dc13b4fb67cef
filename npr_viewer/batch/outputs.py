"""The one place that says what a file's ending makes. Importing it loads neither numpy nor OpenGL."""

import glob
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from npr_viewer.batch.inputs import check_not_input, inputs_of
from npr_viewer.errors import OutputError
from npr_viewer.settings.changes import changed, differences, full_key, given_keys
from npr_viewer.settings.effects import NoEffect, Output, warn_of_no_effect
from npr_viewer.settings.tree import DEFAULTS, Settings

if TYPE_CHECKING:
    from npr_viewer.scene.scene import Scene

PICTURES = (".png", ".jpg", ".jpeg", ".webp")  # written by export/picture.py
DRAWINGS = (".svg", ".pdf", ".dxf")  # by export/drawing.py
ANIMATIONS = (".gif", ".mp4", ".webp")  # by export/video.py
SUFFIXES = tuple(dict.fromkeys(PICTURES + DRAWINGS + ANIMATIONS))
FRAME_FIELD = "{frame}"

# What these outputs have in place of the usual defaults, unless the user has chosen.
OWN_DEFAULTS: dict[Output, dict[str, Any]] = {
    "animation": {"image.size": (800, 600), "tone.evened": False},
    "sprites": {
        "image.size": (128, 128),
        "camera.view": (0, 20),
        "camera.margin": 0.03,
        "tone.evened": False,
        "background.color": "transparent",
    },
}


def kind_of(path: str | os.PathLike[str], settings: Settings) -> Output:
    """A format that holds either a picture or an animation holds a picture, unless motion is asked for."""
    suffix, is_numbered = Path(path).suffix.lower(), FRAME_FIELD in os.fspath(path)
    if suffix not in SUFFIXES:
        raise OutputError(f"{path}: the name must end in {', '.join(SUFFIXES)}")
    if settings.motion.sprites:
        if suffix not in PICTURES or is_numbered:
            raise OutputError(f"{path}: --sprites makes one picture: {', '.join(PICTURES)}")
        return "sprites"
    motion = settings.motion
    moves = motion.frames or ((motion.turn or motion.plays) and not settings.drafting.on_paper)
    if is_numbered or (suffix in ANIMATIONS and (moves or suffix not in PICTURES)):
        return "animation"
    return "picture" if suffix in PICTURES else "drawing"


def needs_driver(path: str | os.PathLike[str]) -> bool:
    """Whether it is sure to be drawn with OpenGL."""
    return Path(path).suffix.lower() not in DRAWINGS


def is_dxf(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".dxf"


def warn_of_idle(changes: Mapping[str, Any], variants: Sequence[Settings], path: str) -> None:
    """Of the `changes` that have no effect on this file, by the settings that it is drawn with."""
    kind = kind_of(path, variants[0])
    if not is_dxf(path):
        warn_of_no_effect(changes, variants, kind)
        return
    from npr_viewer.settings.dxf import at_true_size, lines_alone

    sized = [at_true_size(x) if kind == "drawing" else x for x in variants]
    drawn = list(map(lines_alone, sized))
    overruled = NoEffect(" ".join(differences(drawn[0], sized[0])), "on a DXF")
    warn_of_no_effect(changes, drawn, kind, overruled)


def with_defaults_of(kind: Output, settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A style's background is no choice of the user's, but any other setting that it changes is."""
    if kind in ("picture", "drawing", "maps") and settings.assembly.explode and not settings.assembly.step:
        aimed = {"camera.view", "camera.target", "assembly.best_view"} & set(given_keys(changes, settings))
        camera, drafting = settings.camera, settings.drafting
        if not (
            aimed
            or camera.view != DEFAULTS.camera.view
            or camera.is_free
            or drafting.sheet
            or drafting.section
        ):
            return changed(settings, {"assembly.best_view": True})
    if kind not in OWN_DEFAULTS:
        return settings
    given = set(given_keys(changes, settings))
    own = {
        key: value
        for key, value in OWN_DEFAULTS[kind].items()
        if key not in given and (key == "background.color" or settings.get(key) == DEFAULTS.get(key))
    }
    if kind == "sprites" and "camera.fov" not in given:  # a sprite may stand anywhere on a game's screen
        own["camera.ortho"] = settings.camera.ortho or "camera.ortho" not in given
    return changed(settings, own)


def frame_path(pattern: str, index: int, count: int) -> str:
    """Frames are numbered from 0, with as many digits each, so that their names sort."""
    return pattern.replace(FRAME_FIELD, f"{index:0{max(len(str(count - 1)), 4)}}")


def sprite_paths(path: Path) -> tuple[Path, Path]:
    """The atlas and the sheet of normals that go with a sprite sheet."""
    return path.with_suffix(".json"), path.with_stem(f"{path.stem}-normals")


def replaced_by(path: str, settings: Settings) -> list[str]:
    """The files that writing this output may replace."""
    if FRAME_FIELD in path:
        return glob.glob(glob.escape(path).replace(FRAME_FIELD, "[0-9]*"))  # noqa: PTH207  (a pattern, not a folder)
    beside = sprite_paths(Path(path))[: 1 + settings.motion.normals] if settings.motion.sprites else ()
    return [path, *map(str, beside)]


def size_given(settings: Settings, changes: Mapping[str, Any]) -> bool:
    return settings.image.size != DEFAULTS.image.size or "image.size" in map(full_key, changes)


def write(
    scene: "Scene",
    settings: Settings,
    path: str | os.PathLike[str],
    step: Callable[[], object] = lambda: None,
) -> None:
    """Write a picture, a drawing, an animation or sprites, each file whole or not at all.

    `scene` is as `prepare` gives it.

    `step` is called for each frame of an animation, and each band of a poster.
    """
    from npr_viewer.pipeline.output import make_drawing, picture_bands

    inputs = inputs_of(scene, settings)
    for replaced in replaced_by(os.fspath(path), settings):
        check_not_input(replaced, inputs)
    match kind_of(path, settings):
        case "picture":
            from npr_viewer.export.picture import save_bands

            save_bands(picture_bands(scene, settings, step), settings.image.size, path)
        case "drawing" if is_dxf(path):
            from npr_viewer.pipeline.dxf_drawing import dxf_drawing

            dxf_drawing(scene, settings).save(path)
        case "drawing":
            make_drawing(scene, settings).save(path)
        case "animation":
            from npr_viewer.batch.animation import Frames

            Frames(scene, settings, step).save(path)
        case "sprites":
            from npr_viewer.batch.sprite_files import write_sprites

            write_sprites(scene, settings, Path(path), step)
