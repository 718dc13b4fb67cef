"""Staging a picture without cutting its section, which is too slow to do for each frame."""

from collections import deque
from dataclasses import replace

from npr_viewer.pipeline.stage import stage
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings

# The last two, as a drag asks for the last frame's again. They are found by equality, which is decided by
# identity for what has not changed, where a hash would read every name in a long list of hidden parts.
_recent: deque[tuple[Scene, Settings, Staging]] = deque(maxlen=2)
forget = _recent.clear


def uncut(scene: Scene, settings: Settings) -> Staging:
    """The section does not move the camera, so this one frames the picture alike. It reads no file."""
    for known_scene, known_settings, staging in reversed(_recent):
        if known_scene is scene and known_settings == settings:
            return staging
    staging = stage(scene, changed(settings, {"drafting.section": None}), reread=False)
    _recent.append((scene, settings, staging))
    return staging


def before_cutting(scene: Scene, settings: Settings) -> Staging:
    """As `uncut`, but with the section in its settings, so that its planes can be placed."""
    return replace(uncut(scene, settings), settings=settings)
