"""The orbiting camera, and the default framing. free_camera.py has the camera that stands anywhere.

An orbit's eye looks at the model's centre, from outside its bounding sphere. Zooming and aiming
magnify and shift the picture, as a view camera's lens does. So nothing is ever behind the eye or cut
by the near plane, and a pan or a zoom leaves the perspective alone.
"""

import math
from dataclasses import field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from pyrr import matrix44

from npr_viewer.errors import SettingsError
from npr_viewer.geometry.arrays import Array
from npr_viewer.geometry.cache import cached
from npr_viewer.records import record
from npr_viewer.scene.instances import Instances
from npr_viewer.settings.tree import Settings

# For each up direction, the rotation from Y-up axes to world space. Its columns are right, up and front.
UPRIGHT = {
    "y": np.eye(3),
    "z": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "-y": np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, -1]]),
    "-z": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "x": np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
    "-x": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]),
}
FARTHEST = 100_000
ORBIT_FOV = 30.0  # in degrees
STEEPEST_TWO_POINT = 60.0  # in degrees: a steeper view would be stretched too far, and keeps its third point
DEPTH_REACH = 2.0  # the near and far planes, in radii from the centre: room for a ground shadow


@record
class Camera:
    """Matrices act on column vectors. Pixel coordinates start at the picture's top left corner."""

    size: tuple[int, int]
    view: tuple[float, float]  # azimuth and elevation, in degrees
    up: str
    fov: float | None  # the angle that the bounding sphere fills; None for parallel projection
    centre: Array  # the bounding sphere, in world space
    radius: float
    target: Array  # the point in world space that is in the middle of the picture
    scale: float  # pixels to one world unit, at the depth of the pivot
    two_point: bool = field(default=False, kw_only=True)  # whether an orbit keeps its picture plane upright

    is_free: ClassVar[bool] = False

    @property
    def is_inside(self) -> bool:
        """Whether the eye is within the scene, and so perhaps within one of its solids."""
        return False

    @property
    def has_free_eye(self) -> bool:
        """Whether depths span so much that each needs a scale of its own. See shaders/lib/frame.glsl."""
        return self.is_free and self.fov is not None

    @cached_property
    def axes(self) -> Array:
        """(3, 3): the rows are right, up and back along the line of sight, in world space."""
        return view_axes((self.view[0], self.view[1] - self._rise), self.up)

    @property
    def upright(self) -> Array:
        """(3, 3): the columns are the model's right, up and front, in world space."""
        return UPRIGHT[self.up]

    @cached_property
    def backward(self) -> Array:
        """From the centre toward an orbit's eye. It is the third of the `axes`, but for `two_point`."""
        return view_axes(self.view, self.up)[2] if self._rise else self.axes[2]

    @cached_property
    def _orbit(self) -> float:
        """From the eye to the centre."""
        return self.radius / math.sin(math.radians((self.fov or ORBIT_FOV) / 2))

    @cached_property
    def _rise(self) -> float:
        """The degrees of elevation that a shift of the lens stands in for. The model must stay ahead."""
        if not (self.two_point and self.fov) or abs(self.view[1]) > STEEPEST_TWO_POINT:
            return 0.0
        return (
            self.view[1] if self._orbit * math.cos(math.radians(self.view[1])) > 1.02 * self.radius else 0.0
        )

    @cached_property
    def distance(self) -> float:
        """From the eye to the pivot."""
        return self._orbit * math.cos(math.radians(self._rise))

    @cached_property
    def pivot(self) -> Array:
        """The point straight ahead of the eye at which `scale` holds. An orbit's is as deep as the centre."""
        if not self._rise:
            return self.centre
        return self.centre + self._orbit * math.sin(math.radians(self._rise)) * self.upright[:, 1]

    @cached_property
    def eye(self) -> Array:
        """Homogeneous, in world space: a direction (w = 0) under parallel projection."""
        if self.fov is None:
            return np.append(self.axes[2], 0.0)
        return np.append(self.pivot + self.distance * self.axes[2], 1.0)

    @cached_property
    def view_matrix(self) -> Array:
        """From world space to view space, where the eye is at the origin and looks down −z."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.axes, -self.axes @ self.pivot - (0, 0, self.distance)
        return matrix

    def depths(self, points: Array) -> Array:
        """How far ahead of the eye (..., 3) world points are."""
        return self.distance - (points - self.pivot) @ self.axes[2]

    def scale_at(self, points: Array) -> Array:
        """Pixels to one world unit at (..., 3) points. An orbit's `scale` serves for all of the model."""
        if not self.has_free_eye:
            return np.broadcast_to(self.scale, points.shape[:-1])
        return self.scale * self.distance / np.maximum(self.depths(points), self.depth_range[0])

    @cached_property
    def depth_range(self) -> tuple[float, float]:
        """The distances of the near and far planes."""
        reach = DEPTH_REACH * self.radius
        return max(self.distance - reach, (self.distance - self.radius) / 2), self.distance + reach

    @cached_property
    def shift(self) -> Array:
        """Where the target appears: right and up from the pivot, in world units at the pivot's depth."""
        x, y, z = self.axes @ (self.target - self.pivot)
        return np.array([x, y]) * (self.distance / max(self.distance - z, 1e-9) if self.fov else 1)

    def projection(self, x: float, y: float, width: float, height: float) -> Array:
        """From view space to clip space, for a rectangle of the picture. Its top row is at clip y = −1."""
        near, far = self.depth_range
        left, right = self.shift[0] + (np.array([x, x + width]) - self.size[0] / 2) / self.scale
        top, bottom = self.shift[1] - (np.array([y, y + height]) - self.size[1] / 2) / self.scale
        if self.fov is None:
            return matrix44.create_orthogonal_projection(left, right, top, bottom, near, far, float).T
        window = np.array([left, right, top, bottom]) * near / self.distance
        return matrix44.create_perspective_projection_from_bounds(*window, near, far, float).T

    @cached_property
    def world_to_clip(self) -> Array:
        """For the whole picture."""
        return self.projection(0, 0, *self.size) @ self.view_matrix

    def project(self, points: Array) -> Array:
        """World points (n, 3) as pixel x, pixel y and depth. Depth is 0..1, and linear across the picture."""
        matrix = self.world_to_clip
        clip = matrix[:, :3] @ np.reshape(points, (-1, 3)).T + matrix[:, 3:]  # numpy is slow on rows of four
        halves = np.array([*self.size, 1])[:, None] / 2
        return ((clip[:3] / clip[3] + 1) * halves).T.reshape(np.shape(points))

    def panned(self, right: float, down: float) -> "Camera":
        """With the picture moved by so many pixels."""
        depth = 1 - self.axes[2] @ (self.target - self.pivot) / self.distance if self.fov else 1
        return replace(
            self, target=self.target + (down * self.axes[1] - right * self.axes[0]) * depth / self.scale
        )

    def zoomed(self, factor: float, x: float, y: float) -> "Camera":
        """Magnified about a pixel, which stays where it is."""
        right, down = x - self.size[0] / 2, y - self.size[1] / 2
        return replace(self.panned(-right, -down), scale=self.scale * factor).panned(right, down)


def direction(azimuth: float, elevation: float) -> tuple[float, float, float]:
    """A unit vector with Y up: (0, 0) is +Z and (90, 0) is +X. Right angles give exact zeros."""
    a, e = math.radians(azimuth), math.radians(elevation)
    x, y, z = math.sin(a) * math.cos(e), math.sin(e), math.cos(a) * math.cos(e)
    return round(x, 15), round(y, 15), round(z, 15)


def view_axes(view: tuple[float, float], up: str) -> Array:
    """The `Camera.axes` of an eye that looks from an azimuth and an elevation."""
    azimuth, elevation = view
    axes = np.array([direction(azimuth + 90, 0), direction(azimuth, elevation + 90), direction(*view)])
    return axes @ UPRIGHT[up].T


def in_world(instances: Instances, point: tuple[float, ...], name: str) -> Array:
    """A point that a setting gives in the file's coordinates."""
    with np.errstate(over="ignore", invalid="ignore"):
        placed = (instances.from_file @ (*point, 1))[:3]
    if not np.abs(placed - instances.centre).max() < FARTHEST * instances.radius:
        raise SettingsError(f"{name} is over {FARTHEST:,} times the model's size away from it")
    return placed


def frame(instances: Instances, settings: Settings, up: str) -> Camera:
    """The orbit that `settings` ask for. By default the model fills the picture, up to the margin."""
    shot, size = settings.camera, settings.image.size
    fov, sphere = None if shot.ortho else shot.fov or ORBIT_FOV, (instances.centre, instances.radius)
    camera = Camera(
        size, shot.view, shot.up or up, fov, *sphere, instances.centre, 1.0, two_point=shot.two_point
    )
    if shot.target is not None:
        camera = replace(camera, target=in_world(instances, shot.target, "target"))
    return fitted_to(camera, extent(instances, camera), settings)


def extent(instances: Instances, camera: Camera) -> Array:
    """(2, 2): the corners of the rectangle that the model appears in, in the units of `Camera.shift`."""
    perspective = camera.distance if camera.fov else None
    return _extent(instances, tuple(camera.axes.ravel()), tuple(camera.pivot), perspective)


@cached
def _extent(
    instances: Instances, rows: tuple[float, ...], centre: tuple[float, ...], distance: float | None
) -> Array:
    axes = np.reshape(rows, (3, 3, 1))
    offset, (a, b, c) = (axes[..., 0] @ centre).astype(np.float32), axes.astype(np.float32).transpose(1, 0, 2)

    def reach(points: Array, radii: Array | float) -> Array:
        """To the left, down, to the right and up. Rounding in a matrix product would depend on the batch."""
        seen = a * points[0] + b * points[1] + c * points[2] - offset[:, None]
        sides = np.concatenate([radii - seen[:2], radii + seen[:2]])
        if distance is None:
            return sides
        nearness = seen[2] + np.copysign(radii, sides) if np.ndim(radii) else seen[2]
        return sides / np.maximum(1 - nearness / np.float32(distance), 1e-9)

    return instances.maxima(reach).reshape(2, 2) * [[-1], [1]]


def fitted_to(camera: Camera, extents: Array, settings: Settings) -> Camera:
    """Scaled so that several results of `extent` fill the picture, and aimed at them or at the target."""
    shot, low, high = settings.camera, extents.min(axis=0), extents.max(axis=0)
    room = np.array(camera.size) - 2 * shot.margin * min(camera.size)
    scale = float((room / np.maximum(high - low, 1e-3 * camera.radius)).min())
    if shot.target is None:
        camera = replace(camera, target=camera.pivot + (low + high) / 2 @ camera.axes[:2])
    return replace(camera, scale=scale * shot.zoom)
