"""What the camera makes of points and triangles on the stage."""

import numpy as np

from npr_viewer.drawing.placing import Skin
from npr_viewer.drawing.visibility import Occluders
from npr_viewer.scene.arrays import Array, dot, in_chunks, unit
from npr_viewer.scene.camera import Camera


def to_picture(camera: Camera, points: Array) -> Array:
    """(..., 3) on the stage as x, y and depth. Depth is in pixels too, and grows away from the eye."""
    flat = points.reshape(-1, 3)
    result = np.empty((3, len(flat)))
    near, far = camera.depth_range
    squeeze = camera.distance**2 / (near * far) if camera.fov else 1

    def project(rows: slice) -> None:
        result[:, rows] = camera.project(flat[rows].astype(float)).T

    in_chunks(project, len(flat))
    result[2] = (result[2] - 0.5) * ((far - near) * squeeze * camera.scale)
    return result.T.reshape(points.shape)


def toward_eye(camera: Camera, points: Array) -> Array:
    """Unit vectors."""
    eye = camera.eye.astype(points.dtype)
    return unit(eye[:3] - points) if camera.fov else np.broadcast_to(eye[:3], points.shape)


def facing(camera: Camera, skin: Skin) -> Array:
    """n·v at each point."""
    result = np.empty(len(skin.points), np.float32)

    def measure(rows: slice) -> None:
        result[rows] = dot(skin.normals[rows], toward_eye(camera, skin.points[rows]))

    in_chunks(measure, len(result))
    return result


def occluders(camera: Camera, points: Array, faces: Array) -> Occluders:
    """Surfaces count as touching if they are as near as rounding in a file, or a sliver of a pixel."""
    return Occluders(to_picture(camera, points).T, faces, 0.02 + 4e-6 * camera.scale)
