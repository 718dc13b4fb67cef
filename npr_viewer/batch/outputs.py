"""The one place that says what a file's ending makes. Importing it loads neither numpy nor OpenGL."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from npr_viewer.errors import OutputError

if TYPE_CHECKING:
    from npr_viewer.scene.scene import Scene
    from npr_viewer.settings.tree import Settings

PICTURES = (".png", ".jpg", ".jpeg", ".webp")  # written by export/picture.py
DRAWINGS = (".svg", ".pdf")  # by export/drawing.py
ANIMATIONS = (".gif", ".mp4", ".webp")  # by export/video.py
SUFFIXES = tuple(dict.fromkeys(PICTURES + DRAWINGS + ANIMATIONS))


def kind_of(path: str | os.PathLike[str], settings: "Settings") -> Literal["picture", "drawing", "animation"]:
    """A format that holds either a picture or an animation holds a picture, unless frames are asked for."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise OutputError(f"{path}: the name must end in {', '.join(SUFFIXES)}")
    if suffix in ANIMATIONS and (settings.motion.frames or suffix not in PICTURES):
        return "animation"
    return "picture" if suffix in PICTURES else "drawing"


def write(scene: "Scene", settings: "Settings", path: str | os.PathLike[str]) -> None:
    """Write a picture, a drawing or an animation, whole or not at all. `scene` is as `prepare` gives it."""
    from npr_viewer.output import make_drawing, make_picture

    match kind_of(path, settings):
        case "picture":
            make_picture(scene, settings).save(path)
        case "drawing":
            make_drawing(scene, settings).save(path)
        case "animation":
            from npr_viewer.batch.animation import write_animation

            write_animation(scene, settings, Path(path))
