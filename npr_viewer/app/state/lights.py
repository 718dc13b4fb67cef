"""The angles of a light that is dragged."""

import math

from npr_viewer.scene.viewing.camera import Camera, direction
from npr_viewer.scene.viewing.free_camera import angles_of


def light_at(right: float, up: float) -> list[int]:
    """The angles of a light on a map of the sky: the eye is in the middle, and the sides are 1 away."""
    away, around = min(math.hypot(right, up), 1.9) * math.pi / 2, math.atan2(up, right)
    x, y, z = math.sin(away) * math.cos(around), math.sin(away) * math.sin(around), math.cos(away)
    return [round(math.degrees(math.atan2(x, z))), round(math.degrees(math.asin(y)))]


def light_place(angles: tuple[float, ...]) -> tuple[float, float]:
    """The reverse of `light_at`."""
    x, y, z = direction(*angles) if angles else (0, 0, 1)
    away, around = math.acos(z) * 2 / math.pi, math.atan2(y, x)
    return away * math.cos(around), away * math.sin(around)


def world_angles(camera: Camera, angles: list[int]) -> list[int]:
    """From a light's angles relative to the camera, to those that fix it there in the world."""
    return [round(x) for x in angles_of(direction(*angles) @ camera.axes @ camera.upright)]
