"""Movements of a free camera, as changes of settings: looking about, walking and flying."""

import math
from itertools import product
from typing import Any

import numpy as np

from npr_viewer.geometry.arrays import Array, unit
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.surroundings import Surroundings, around_the_eye
from npr_viewer.scene.viewing.camera import Camera, direction
from npr_viewer.scene.viewing.free_camera import FOV, FreeCamera
from npr_viewer.settings.drafting import UNITS

Changes = dict[str, Any]

STEEPEST = 89.0  # in degrees: how far up or down one can look
DIGITS = 6  # the eye and the target are written to about this many digits of the model's size
WALK = 2.2  # in heights of the eye a second
FLIGHT = 0.2  # in the model's radii a second, and more from far off
STAIR, ELBOW = 0.5, 0.3  # in heights of the eye: the highest step, and how near a wall one can come
CRAWL = 1e-3  # in radii: how near the floor the eye can sink
PROBES = 11  # along each side of the grid of rays that looks for somewhere to stand
FAN = (-0.3, -0.15, 0, 0.15, 0.3)  # the tangents of the angles at which the view from a place is measured
PERSON, STOREY = 1650, 0.4  # the eye's height in millimetres, or as a share of the buildings' if that is less


def look(staging: Staging, right: float, down: float) -> Changes:
    """Turn the head toward where the pointer has gone, by as many pixels as that has."""
    camera = _free(staging)
    rate = math.degrees(2 * math.tan(math.radians((camera.fov or FOV) / 2)) / camera.size[1])
    rate /= staging.settings.camera.zoom
    azimuth, elevation = camera.view[0] - right * rate, camera.view[1] + down * rate
    view = azimuth, min(max(elevation, -STEEPEST), STEEPEST)
    return _placed(staging, camera.position, -camera.upright @ direction(*view))


def slide(staging: Staging, right: float, down: float) -> Changes:
    """Move sideways, so that what is in the middle of the picture follows the pointer."""
    camera = _free(staging)
    ahead = _ahead(camera)
    away = min(around_the_eye(staging).reach(camera.position, ahead), camera.depth_range[1])
    scale = camera.scale_at(camera.position + away * ahead)
    return _placed(staging, camera.position + (down * camera.axes[1] - right * camera.axes[0]) / scale, ahead)


def turn_to(staging: Staging, point: Array) -> Changes:
    camera = _free(staging)
    return _placed(staging, camera.position, unit(point - camera.position))


def move(staging: Staging, seconds: Array, flying: bool) -> Changes:
    """Go to the right, up and ahead, each for so long. On foot, one follows the floor and stops at walls."""
    camera, around = _free(staging), around_the_eye(staging)
    eye, ahead, up = camera.position, _ahead(camera), camera.upright[:, 1]
    right = camera.upright @ direction(camera.view[0] + 90, 0)
    if flying:
        speed = FLIGHT * max(around.built_radius(up), 4 * camera.room)
        return _placed(staging, eye + speed * seconds @ [right, up, ahead], ahead)
    height, lowest = around.reach(eye, -up), CRAWL * around.built_radius(up)
    speed = min(WALK * max(height, lowest), FLIGHT * camera.radius)
    step = speed * seconds @ [right, np.zeros(3), np.cross(up, right)]
    eye = _stepped(around, eye, step, height, camera) if np.isfinite(height) else eye + step
    rise = max(speed * seconds[1], min(lowest - height, 0))  # one can crouch, but not sink through the floor
    return _placed(staging, eye + rise * up, ahead)


def _stepped(around: Surroundings, eye: Array, step: Array, height: float, camera: Camera) -> Array:
    """A step that a wall is in the way of slides along it, if the wall lies along an axis."""
    across, up, along = camera.upright.T
    for way in (step, across * (step @ across), along * (step @ along)):
        if not (length := float(np.linalg.norm(way))):
            continue
        starts = eye, eye - (1 - STAIR) * height * up
        if all(around.reach(start, way / length, length + ELBOW * height) == np.inf for start in starts):
            fall = around.reach(eye + way, -up) - height
            return eye + way - up * (fall if abs(fall) < STAIR * height else 0)
    return eye


def take_off(staging: Staging) -> Changes:
    """From an orbit to a free camera that shows the model as large, and from the same side."""
    camera, fov = staging.camera, staging.settings.camera.fov or FOV
    away = camera.size[1] / 2 / camera.scale / math.tan(math.radians(fov / 2))
    changes = _placed(staging, camera.target + away * camera.backward, -camera.backward)
    return changes | {"camera.zoom": 1, "camera.ortho": False}


def step_in(staging: Staging) -> Changes:
    """From an orbit to somewhere to stand: the file's own camera, or open ground near the orbit's target."""
    upright = {"camera.zoom": 1, "camera.ortho": False}
    camera, is_aimed = staging.camera, staging.settings.camera.zoom > 1.5
    if staging.scene.cameras and not is_aimed:
        return upright | {"camera.name": staging.scene.cameras[0].name, "camera.target": None}
    around, up = around_the_eye(staging), camera.upright[:, 1]
    ahead = -camera.upright @ direction(camera.view[0], 0)
    low, high = np.sort(staging.instances.box @ camera.upright, axis=0)
    shares = (np.arange(PROBES) + 0.5) / PROBES
    tops = (low + [(x, 1.01, z) for x, z in product(shares, shares)] * (high - low)) @ camera.upright.T
    drops = np.array([around.reach(top, -up) for top in tops])
    tops, drops = tops[np.isfinite(drops)], drops[np.isfinite(drops)]
    rises = np.quantile(drops, 0.75) - drops if len(drops) else drops  # above the ground
    if not (standing := rises > 0.02 * camera.radius).any():  # one roof covers it all, so go under that
        return upright | _placed(staging, camera.centre, ahead)
    height = STOREY * float(np.median(rises[standing]))
    if staging.scene.units in UNITS:
        height = min(height, PERSON / UNITS[staging.scene.units] * staging.instances.file_unit)
    eyes = (tops + np.outer(height - drops, up))[np.abs(rises) < STAIR * height]
    eyes = eyes if len(eyes) else tops
    if is_aimed:
        eye = eyes[np.linalg.norm(eyes - camera.target, axis=1).argmin()]
        return upright | _placed(staging, eye, ahead)
    # The best place has a clear view toward the middle, and is on the side that the orbit was on.
    ways = unit((camera.centre - eyes) - np.outer((camera.centre - eyes) @ up, up) + 1e-6 * ahead)
    fans = ways + np.multiply.outer(FAN, np.cross(ways, up))
    views = [[around.reach(*ray) for ray in zip(eyes, unit(fan), strict=True)] for fan in fans]
    best = (np.log(np.minimum(views, camera.radius)).mean(axis=0) + ways @ ahead / 2).argmax()
    return upright | _placed(staging, eyes[best], ways[best])


def _free(staging: Staging) -> FreeCamera:
    assert isinstance(staging.camera, FreeCamera)
    return staging.camera


def _ahead(camera: FreeCamera) -> Array:
    return unit(camera.target - camera.position)


def _placed(staging: Staging, eye: Array, ahead: Array) -> Changes:
    """A camera of the file's becomes an --eye with the same angle of view."""
    camera, shot = staging.camera, staging.settings.camera
    size = around_the_eye(staging).built_radius(camera.upright[:, 1])
    eye, away = staging.instances.in_file(eye), size / staging.instances.file_unit
    digits = DIGITS - math.floor(math.log10(away)) - 1
    if shot.eye and shot.target:  # a parallel projection's size goes by how far the target is
        away = math.dist(shot.eye, shot.target) if shot.ortho else away
    points = {"camera.eye": eye, "camera.target": eye + away * ahead}
    changes: Changes = {
        key: [round(x, digits) + 0.0 for x in point.tolist()] for key, point in points.items()
    }
    if shot.name is not None:
        changes |= {"camera.name": None, "camera.fov": round(min(max(camera.fov or FOV, 1), 150), 3)}
    return changes
