"""What the eye sees of the parts."""

import numpy as np

from npr_viewer.assembly.bodies import Bodies, bodies_of
from npr_viewer.scene.arrays import Array, dot, unit
from npr_viewer.scene.camera import Camera
from npr_viewer.scene.staging import Staging

SPOTS = 60  # points of each part that are tested


def part_at(staging: Staging, x: float, y: float) -> int | None:
    """The nearest part under a pixel, of those that are not hidden."""
    part = int(parts_at(staging, np.array([[x, y]]))[0])
    return None if part < 0 else part


def point_at(staging: Staging, x: float, y: float) -> Array | None:
    """The point on the stage that shows at a pixel."""
    parts, points = _look(staging, np.array([[x, y]]))
    return None if parts[0] < 0 else points[0]


def parts_at(staging: Staging, pixels: Array) -> Array:
    """The nearest part under each pixel, or −1."""
    return _look(staging, pixels)[0]


def _look(staging: Staging, pixels: Array) -> tuple[Array, Array]:
    camera, layout = staging.camera, staging.layout
    aside = camera.shift + (pixels - np.array(camera.size) / 2) * (1, -1) / camera.scale
    origins, directions = _rays(camera, camera.centre + aside @ camera.axes[:2])
    bodies, shown = bodies_of(staging.scene, layout), np.flatnonzero(layout.opacity)
    parts, distances = bodies.first_hits(origins, directions, layout.offsets, shown)
    return parts, origins + np.where(parts < 0, 0, distances)[:, None] * directions


def spots(
    bodies: Bodies, camera: Camera, offsets: Array, parts: Array, others: Array
) -> tuple[Array, Array, Array]:
    """Points spread over `parts`, each (parts, SPOTS, ...).

    Their places on the stage; which of `others` the eye meets first in looking at them; and how much
    of the picture each stands for.
    """
    points = np.array([np.resize(bodies.samples(part)[:SPOTS], (SPOTS, 3)) + offsets[part] for part in parts])
    normals = np.array([np.resize(bodies.sample_normals(part)[:SPOTS], (SPOTS, 3)) for part in parts])
    origins, directions = _rays(camera, points.reshape(-1, 3))
    met = bodies.first_hits(origins, directions, offsets, others)[0].reshape(-1, SPOTS)
    return points, met, np.abs(dot(normals, directions.reshape(points.shape)))


def _rays(camera: Camera, points: Array) -> tuple[Array, Array]:
    """From just outside the model, on the eye's side, through `points`."""
    directions = unit(camera.eye[3] * points - camera.eye[:3])
    back = dot(points - camera.centre, directions) + 1.01 * camera.radius
    return points - back[:, None] * directions, directions
