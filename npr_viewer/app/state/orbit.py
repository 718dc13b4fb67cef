"""Movements of the camera, as changes of settings that are short enough to type."""

import math
from typing import Any

import numpy as np

from npr_viewer.app.state import walking
from npr_viewer.app.state.uncut import uncut
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.changes import changed
from npr_viewer.settings.tree import Settings

LEAST_ZOOM, MOST_ZOOM = 0.02, 5000
TURN = 200  # degrees for a drag across the picture's shorter side

Changes = dict[str, Any]


def orbit(scene: Scene, settings: Settings, right: float, down: float) -> Changes:
    """Turn about the target. The default framing refits each view, so the zoom makes up for that."""
    before = uncut(scene, settings)
    if before.camera.is_free:
        return walking.look(before, right, down)
    (azimuth, elevation), rate = before.camera.view, TURN / min(settings.image.size)
    view = (azimuth - right * rate + 180) % 360 - 180, min(max(elevation + down * rate, -90), 90)
    changes: Changes = {"camera.view": [round(angle, 2) for angle in view]}
    changes["camera.target"] = settings.camera.target or _target(before.instances, before.camera)
    after = uncut(scene, changed(settings, changes))
    return changes | {"camera.zoom": _zoom(settings.camera.zoom * before.camera.scale / after.camera.scale)}


def pan(scene: Scene, settings: Settings, right: float, down: float) -> Changes:
    staging = uncut(scene, settings)
    if staging.camera.is_free:
        return walking.slide(staging, right, down)
    return {"camera.target": _target(staging.instances, staging.camera.panned(right, down))}


def zoom(scene: Scene, settings: Settings, factor: float, x: float, y: float) -> Changes:
    """Magnify about a pixel. A free camera flies ahead instead, unless that would change nothing."""
    staging, wanted = uncut(scene, settings), _zoom(settings.camera.zoom * factor)
    if staging.camera.has_free_eye:
        return walking.move(staging, np.array([0, 0, math.log(factor)]), flying=True)
    if staging.camera.is_free:
        return {"camera.zoom": wanted}
    camera = staging.camera.zoomed(wanted / settings.camera.zoom, x, y)
    return {"camera.zoom": wanted, "camera.target": _target(staging.instances, camera)}


def aim(scene: Scene, settings: Settings, point: Array) -> Changes:
    """Put a world-space point in the middle of the picture."""
    staging = uncut(scene, settings)
    if staging.camera.is_free:
        return walking.turn_to(staging, point)
    return {"camera.target": _target(staging.instances, staging.camera, point)}


def move(scene: Scene, settings: Settings, seconds: Array, flying: bool) -> Changes:
    """See `walking.move`."""
    return walking.move(uncut(scene, settings), seconds, flying)


def set_free(scene: Scene, settings: Settings, flying: bool) -> Changes:
    """Leave the orbit, if the camera is in one."""
    if settings.camera.is_free:
        return {}
    return (walking.take_off if flying else walking.step_in)(uncut(scene, settings))


def _zoom(value: float) -> float:
    return float(f"{min(max(value, LEAST_ZOOM), MOST_ZOOM):.5g}")


def _target(instances: Instances, camera: Camera, point: Array | None = None) -> list[float]:
    """In the file's coordinates, to about a twentieth of a pixel."""
    scale = instances.file_unit
    place = instances.in_file(camera.target if point is None else point)
    digits = math.ceil(math.log10(10 * camera.scale * scale))
    return [round(value, digits) + 0.0 for value in np.asarray(place).tolist()]
