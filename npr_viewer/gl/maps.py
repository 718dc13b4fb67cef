"""The surface pass's buffers as arrays, for compositing and for training data."""

from dataclasses import replace

import numpy as np

from npr_viewer.geometry.arrays import Array, unit
from npr_viewer.gl.core.frame import back_depths, unproject
from npr_viewer.gl.core.meshes import all_ranges
from npr_viewer.gl.core.targets import DEPTH, NORMALS
from npr_viewer.gl.passes import PASSES
from npr_viewer.gl.passes.edges import EDGE_MAP, draw_edge_map
from npr_viewer.gl.renderer import Renderer
from npr_viewer.records import record
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import Camera
from npr_viewer.settings.changes import changed


@record
class Maps:
    """One sample at the middle of each pixel of the picture, with rows from the top.

    Lengths are in the file's units. The camera looks down −z, with x to the right and y up.
    """

    depth: Array  # float32 (height, width): along the line of sight; inf where there is no surface
    normals: Array  # float32 (height, width, 3), in the camera's axes; zero where there is no surface
    parts: Array  # int32 (height, width): an index into `scene.parts`, or −1
    edges: Array  # bool (height, width): an edge runs along the pixel's right or lower side
    view: Array  # (4, 4): from the file's coordinates to the camera's, for column vectors
    projection: Array  # (4, 4): from the camera's coordinates to OpenGL's clip space, with y up


def read_maps(renderer: Renderer, staging: Staging) -> Maps:
    plain = {"aa": "off", "outline": "none", "shading.fill": False}
    staging = replace(staging, settings=changed(staging.settings, plain))
    camera, (width, height) = staging.camera, staging.camera.size
    world_unit = 1 / staging.instances.file_unit
    to_world = np.diag([1 / world_unit] * 3 + [1])
    maps = Maps(
        np.full((height, width), np.inf, np.float32),
        np.zeros((height, width, 3), np.float32),
        np.full((height, width), -1, np.int32),
        np.empty((height, width), bool),
        np.diag([world_unit] * 3 + [1]) @ camera.view_matrix @ staging.instances.from_file,
        np.diag([1, -1, 1, 1])
        @ camera.projection(0, 0, width, height)
        @ to_world
        * (world_unit if camera.fov else 1),
    )
    frame = renderer.frame(staging)
    has_backs = any(faces.one_sided for _, faces in all_ranges(frame))
    for tile, (x, y, w, h), region in renderer.tiles(frame, PASSES, [DEPTH, NORMALS]):
        z, stored = tile.read_back(DEPTH, region), tile.read_back(NORMALS, region)
        covered = np.flatnonzero(z < 1)
        z, stored = z.take(covered).astype(float), stored.reshape(-1, 4).take(covered, axis=0)
        here = covered + covered // w * (width - w) + y * width + x
        maps.depth.put(here, _view_depths(z, camera, has_backs) * world_unit)
        maps.parts.put(here, frame.buffers.part_of_row.take(stored[:, 3] - 1, mode="clip"))
        normals = unit((stored.T[:3].astype(np.float32, "C") - 65535 / 2).T)
        for axis in range(3):
            maps.normals.put(3 * here + axis, normals[:, axis])
        draw_edge_map(frame, tile, region)
        maps.edges[y : y + h, x : x + w] = tile.read_back(EDGE_MAP, region).view(np.uint16)[..., 0]
    return maps


def _view_depths(z: Array, camera: Camera, has_backs: bool) -> Array:
    """From the depth buffer's values to world units, as `view_depth` in shaders/lib/frame.glsl."""
    a, b, c, d = unproject(camera, 1)
    if camera.has_free_eye:
        return a / (1 - 2 * z % 1)
    z = _unpushed(z, camera) if has_backs else z
    return camera.distance + (a * z + b) / (c * z + d) / camera.scale


def _unpushed(depths: Array, camera: Camera) -> Array:
    """The depth buffer's values, with the push that moved one-sided backs behind the model undone."""
    scale, offset = back_depths(camera)
    last_front = camera.project(camera.pivot - 1.01 * camera.radius * camera.axes[2])[2]
    return np.where(depths > last_front, ((2 * depths - 1 - offset) / scale + 1) / 2, depths)
