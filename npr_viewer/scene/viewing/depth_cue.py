"""Aerial perspective: how far away a point counts as. shaders/lib/depth_cue.glsl does the same."""

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.staging import Staging

CLEAR = 0.15  # in radii: nothing that is nearer than this to the front of the scene fades
FOREGROUND = 2.0  # nor does what is within so many times the distance of the nearest surface


def cue_range(staging: Staging) -> tuple[float, float]:
    """The depths at which the cues start and are full, in world units. By default they span the model."""
    camera, given = staging.camera, staging.settings.distance.range
    if given:
        scale = staging.instances.file_unit
        return given[0] * scale, given[1] * scale
    if not camera.is_inside:
        front = max(float(camera.depths(camera.centre)) - camera.radius, 0)
        return front + CLEAR * camera.radius, front + 2 * camera.radius
    from npr_viewer.scene.surroundings import around_the_eye
    from npr_viewer.scene.viewing.free_camera import FreeCamera

    assert isinstance(camera, FreeCamera)
    radius = min(around_the_eye(staging).built_radius(camera.upright[:, 1]), camera.radius)
    start = max(CLEAR * radius, FOREGROUND * camera.room)
    return start, max(2 * radius, start + radius)


def depth_cue(staging: Staging, depths: Array) -> Array:
    """From 0 near the eye to 1 in the far distance, for depths along the line of sight in world units."""
    start, end = cue_range(staging)
    return 1 - (1 - np.clip((depths - start) / (end - start), 0, 1)) ** 2
