"""The settings whose defaults depend on where the eye stands: depth cues, the sun and its shadows."""

from dataclasses import replace

import numpy as np

from npr_viewer.geometry.arrays import unit
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.surroundings import Surroundings, surroundings
from npr_viewer.scene.viewing.free_camera import FreeCamera, cleared
from npr_viewer.settings.tree import DEFAULTS

SUN = (-38.0, 49.0)  # high enough to light a street, and with its own tone for each side of a box
INDOOR_RANGE = 0.6, 8.0  # of the depth cues, in radii
SKYWARD = unit(np.array([(0, 1, 0), (1, 1.5, 0), (-1, 1.5, 0), (0, 1.5, 1), (0, 1.5, -1)], float))


def settled(staging: Staging) -> Staging:
    """With each `auto` among those settings given its value for a free camera. For an orbit, it means off."""
    settings, camera = staging.settings, staging.camera
    assert isinstance(camera, FreeCamera)
    camera = cleared(camera, staging.instances, settings.motion.poses)
    if not camera.is_inside:
        return replace(staging, camera=camera)
    light, shadow, distance = settings.light, settings.shadow, settings.distance
    if distance.cues == "auto":
        distance = replace(distance, cues="on")
    # Under a roof there would be nothing but shadow, and a room has little air in it.
    indoors = _is_roofed(camera, surroundings(staging.instances))
    if indoors and distance.range is None:
        radius = camera.radius / staging.instances.file_unit
        distance = replace(distance, range=(INDOOR_RANGE[0] * radius, INDOOR_RANGE[1] * radius))
    shadowed = shadow.on_model is not False and (bool(light.sun) or not indoors)
    shadow = replace(shadow, kind="off", on_model=shadowed)  # the file's own ground takes the shadows
    if light.anchor == "auto":
        usual = SUN if light.directions == DEFAULTS.light.directions else None
        light = replace(light, anchor="world", sun=light.sun or usual)
    # A plain hull would ink every joint in the ground as heavily as a house.
    outline = replace(
        settings.outline, inner_weight=max(settings.outline.inner_weight, distance.inner_weight)
    )
    settings = replace(settings, light=light, shadow=shadow, distance=distance, outline=outline)
    return replace(staging, camera=camera, settings=settings)


def _is_roofed(camera: FreeCamera, around: Surroundings) -> bool:
    """Whether the sky is shut out on all sides, as it is not under a tree or an arch."""
    return all(around.reach(camera.position, camera.upright @ way) < np.inf for way in SKYWARD)
