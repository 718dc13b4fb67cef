"""From a model and settings to what is drawn: split, exploded, framed and cut."""

from dataclasses import replace

from npr_viewer.scene.arrays import Array
from npr_viewer.scene.camera import Camera, frame
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.tree import Settings


def stage(
    scene: Scene, settings: Settings, camera: Camera | None = None, opacity: Array | None = None
) -> Staging:
    """Without a `camera`, the settings give one. Hiding parts or cutting them leaves the framing alone."""
    if settings.assembly.explode:
        from npr_viewer.assembly.view import exploded

        staging = exploded(scene, settings, camera)
    else:
        staging = Staging(scene, scene.layout, camera or frame(scene.layout, settings, scene.up), settings)
    if opacity is not None:
        staging = replace(staging, layout=staging.layout.showing(opacity))
    if settings.drafting.section:
        from npr_viewer.drawing.section import cut

        staging = cut(staging)
    return staging
