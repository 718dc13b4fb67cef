"""A camera that stands anywhere, also inside the model, and looks anywhere."""

import math
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from npr_viewer.errors import SettingsError
from npr_viewer.geometry.arrays import Array
from npr_viewer.records import record
from npr_viewer.scene.instances import Instances
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.surroundings import surroundings
from npr_viewer.scene.viewing.camera import (
    DEPTH_REACH,
    STEEPEST_TWO_POINT,
    UPRIGHT,
    Camera,
    in_world,
    view_axes,
)
from npr_viewer.settings.kinds import nearest
from npr_viewer.settings.tree import Settings

if TYPE_CHECKING:
    from npr_viewer.scene.viewing.file_cameras import FileCamera

FOV = 50.0  # the default vertical angle of view, in degrees
WITHIN = 1.1  # in radii from the centre: a nearer eye is within the scene
# The near plane's distance lies between these shares of the farthest point's. A 24-bit depth buffer tells
# depths apart to about a sample at the first, and has more precision than any shader uses at the second.
NEAREST, FARTHEST_NEAR = 2.0**-15, 2.0**-7
BLIND_NEAR = 2.0**-11  # where it is not known what is around the eye


@record
class FreeCamera(Camera):
    """`fov` is the vertical angle of view before any zoom. There is no far plane under perspective.

    `scale` holds at the depth at which the bounding sphere would fill the picture's height. So it stays
    the same as the eye moves, and `radius * scale` is about as much as it is for an orbit.
    """

    position: Array  # of the eye, in world space
    rows: Array  # see `axes`
    near: float  # the distance of the near plane
    room: float = field(default=0.0, kw_only=True)  # from the eye to the nearest surface, where that is known

    is_free = True

    @cached_property
    def axes(self) -> Array:
        return self.rows

    @cached_property
    def distance(self) -> float:
        if self.fov is None:
            return max(float(self.rows[2] @ (self.position - self.centre)), 0.01 * self.radius)
        return self.radius / math.tan(math.radians(self.fov / 2))

    @cached_property
    def pivot(self) -> Array:
        return self.position - self.distance * self.rows[2]

    @cached_property
    def backward(self) -> Array:
        return self.rows[2]

    @cached_property
    def is_inside(self) -> bool:
        return math.dist(self.position, self.centre) < WITHIN * self.radius

    @cached_property
    def depth_range(self) -> tuple[float, float]:
        """Under perspective, the second is only a depth that nothing is beyond."""
        if self.fov is None:
            return max(
                self.distance - DEPTH_REACH * self.radius, 0
            ), self.distance + DEPTH_REACH * self.radius
        return self.near, math.dist(self.position, self.centre) + self.radius

    def projection(self, x: float, y: float, width: float, height: float) -> Array:
        """Depth in normalised device coordinates is −near/z, from −1 up to 0 at infinity.

        The other half of the range is left for the backs of one-sided faces (shaders/lib/sides.glsl).
        """
        matrix = super().projection(x, y, width, height)
        if self.fov:
            matrix[2] = 0, 0, 0, -self.near
        return matrix


def free_camera(scene: Scene, settings: Settings, instances: Instances) -> FreeCamera:
    """The camera that `camera.eye` or `camera.name` asks for. `cleared` gives it a better near plane."""
    shot = settings.camera
    up, fov = shot.up or scene.up, shot.fov or FOV
    if shot.eye is None:
        return _of_the_file(scene, settings, instances)
    position = in_world(instances, shot.eye, "eye")
    target = instances.centre if shot.target is None else in_world(instances, shot.target, "target")
    if (away := math.dist(position, target)) > 1e-9 * instances.radius:
        rows = view_axes(angles_of((position - target) @ UPRIGHT[up]), up)
    elif shot.target is None:
        rows, away = view_axes(shot.view, up), instances.radius
    else:
        raise SettingsError("eye and target are the same point, so there is no way to look")
    height = 2 * away * math.tan(math.radians(fov / 2)) if shot.ortho else None
    return _standing(instances, settings, up, position, rows, fov, height)


def _of_the_file(scene: Scene, settings: Settings, instances: Instances) -> FreeCamera:
    """It is where the settings' clip has put it. `fov`, `ortho` and `target` override its own."""
    from npr_viewer.scene.animation.clips import camera_matrix

    shot = settings.camera
    own, up = _named(scene, str(shot.name)), shot.up or scene.up
    matrix = camera_matrix(scene, own, settings)
    position, rows = in_world(instances, tuple(matrix[:3, 3]), f"the camera {own.name!r}"), matrix[:3, :3].T
    target = instances.centre if shot.target is None else in_world(instances, shot.target, "target")
    if shot.target is not None and math.dist(position, target) > 0:
        rows = view_axes(angles_of((position - target) @ UPRIGHT[up]), up)
    fov, height = shot.fov or own.fov or FOV, own.height and own.height * instances.file_unit
    if shot.ortho and not height:
        height = (
            2 * max(math.dist(position, target), 1e-3 * instances.radius) * math.tan(math.radians(fov / 2))
        )
    return _standing(instances, settings, up, position, rows, fov, height)


def _named(scene: Scene, name: str) -> "FileCamera":
    """By its name, in any letter case, or else by its place in the list, from 0."""
    names = [camera.name for camera in scene.cameras]
    if not names:
        raise SettingsError(f"{scene.name} has no camera of its own: place one with --eye and --target")
    for known, wanted in (
        (names, name),
        ([each.casefold() for each in names], name.casefold()),
        (list(map(str, range(len(names)))), name),
    ):
        if wanted in known:
            return scene.cameras[known.index(wanted)]
    raise SettingsError(f"{scene.name} has no camera {name!r}: {nearest(name, names, str.lower)}")


def _standing(
    instances: Instances,
    settings: Settings,
    up: str,
    position: Array,
    rows: Array,
    fov: float,
    height: float | None,
) -> FreeCamera:
    """With a `height`, the projection is parallel and the picture is that high in world space."""
    shot, size, radius = settings.camera, settings.image.size, instances.radius
    view, target = angles_of(rows[2] @ UPRIGHT[up]), position - radius * rows[2]
    if shot.two_point and height is None and abs(view[1]) <= STEEPEST_TWO_POINT:
        rows = view_axes((view[0], 0), up)  # the lens shifts to keep the target in the middle
    near = BLIND_NEAR * (math.dist(position, instances.centre) + radius)
    scale = size[1] / (height or 2 * radius) * shot.zoom
    sphere = instances.centre, radius
    return FreeCamera(size, view, up, None if height else fov, *sphere, target, scale, position, rows, near)


def angles_of(backward: Array) -> tuple[float, float]:
    """The inverse of `direction`, in degrees. Straight up or down, the azimuth is 0."""
    x, y, z = backward
    level = math.hypot(x, z)
    return math.degrees(math.atan2(x, z)) if level > 1e-9 * abs(y) else 0.0, math.degrees(
        math.atan2(y, level)
    )


def cleared(camera: FreeCamera, instances: Instances, moving: bool) -> FreeCamera:
    """With the near plane as far out as it can be without cutting anything, which keeps depth precise.

    It is a power of two, so it seldom changes as the eye moves. Parts that are `moving` may come nearer
    than they are at rest.
    """
    if camera.fov is None:
        return camera
    far = camera.depth_range[1]
    corner = np.abs(camera.shift) + np.array(camera.size) / 2 / camera.scale
    slant = math.hypot(*corner, camera.distance) / camera.distance  # of the ray through the picture's corner
    if camera.is_inside:
        room = surroundings(instances).clearance(camera.position, camera.radius)
    else:
        room = far - 2 * camera.radius
    most = (BLIND_NEAR if moving else FARTHEST_NEAR) * far if camera.is_inside else far
    near = max(min(0.99 * room / slant, most), NEAREST * far)
    return replace(camera, near=2.0 ** math.floor(math.log2(near)), room=room)
