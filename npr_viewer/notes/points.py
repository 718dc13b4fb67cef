"""A note's points: from a part's box to world space, and back.

The box is the one that `info` lists, along the file's axes, as a part's own axes show nowhere. A point is
measured from its low corner, and so goes wherever a new export or an exploded view moves that part.
"""

from collections.abc import Sequence

import numpy as np

from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.staging import Staging
from npr_viewer.scene.viewing.camera import in_world
from npr_viewer.settings.notes import Coordinate, Point

ON_SIDE = 1e-4  # as a share of a part's size: a point that is this near a side of its box lies on it
DIGITS = 5  # of a part's size, that a point is written with


def model_of(staging: Staging) -> Scene:
    """The scene that names and points refer to."""
    return staging.uncut or staging.scene


def world_points(staging: Staging, parts: Sequence[int], point: Point) -> Array:
    """(n, 3): the point on each of the parts or, with none, the one in the file's coordinates."""
    model = model_of(staging)
    if not parts:
        box = model.instances.in_file(model.instances.box)
        return in_world(model.instances, _plain(point, box, np.zeros(3)), "a note's point")[None]
    boxes = (model.parts[part].box for part in parts)
    found = [in_world(model.instances, _plain(point, box, box[0]), "a note's point") for box in boxes]
    return np.array(found) + staging.instances.offsets[list(parts)]


def point_on(staging: Staging, part: int, world: Array) -> Point:
    """A world point, from the low corner of a part's box. A side is a percentage, which survives resizing."""
    model = model_of(staging)
    own, box = model.instances.in_file(world - staging.instances.offsets[part]), model.parts[part].box
    size = float(np.ptp(box, axis=0).max())
    digits, on_side = DIGITS - int(np.ceil(np.log10(size))), np.abs(own - box) < ON_SIDE * size
    return tuple(
        Coordinate(float(sides.argmax()), True) if sides.any() else Coordinate(round(value, digits) + 0.0)
        for value, sides in zip((own - box[0]).tolist(), on_side.T, strict=True)
    )


def world_vertices(staging: Staging, part: int) -> Array:
    model = model_of(staging)
    matrix = model.instances.matrices[part]
    moved = matrix[:3, 3] + staging.instances.offsets[part]
    return model.parts[part].mesh.positions @ matrix[:3, :3].T + moved


def _plain(point: Point, box: Array, origin: Array) -> tuple[float, ...]:
    return tuple(
        low + value * (high - low) if is_share else start + value
        for (value, is_share), (low, high), start in zip(point, box.T.tolist(), origin.tolist(), strict=True)
    )
