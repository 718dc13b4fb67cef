"""Shade lines, as in a patent drawing: lines of equal light, which on a cylinder run along it."""

import numpy as np

from npr_viewer.drawing.classes import Kind, Segments
from npr_viewer.drawing.forms import slopes
from npr_viewer.drawing.isolines import isolines
from npr_viewer.drawing.placing import Skin
from npr_viewer.drawing.sight import facing, toward_eye
from npr_viewer.scene.arrays import dot, unit
from npr_viewer.scene.camera import direction
from npr_viewer.scene.staging import Staging

# The n·l of each line, and how far that is from the lines that must have room beside it. The steps
# shrink away from the light, and on a small face only every second or fourth line fits.
LEVELS = (
    (0.52, 0.22), (0.3, 0.4), (0.12, 0.17), (-0.03, 0.6), (-0.16, 0.13),
    (-0.28, 0.24), (-0.39, 0.11), (-0.49, 0.4), (-0.58, 0.09), (-0.66, 0.16),
)  # fmt: skip
ROOM = 1.3  # between shade lines, in line widths
FLATTEST = 0.25  # where the light changes by less than this over the model's radius, a face is flat


def shade_lines(skin: Skin, staging: Staging, clearance: float) -> list[Segments]:
    """`clearance` is how far `skin` may lie under the surfaces that hide."""
    camera, angles = staging.camera, staging.settings.light.directions[0]
    toward = facing(camera, skin)
    light = skin.normals @ (direction(*angles) @ camera.axes).astype(np.float32) if angles else toward
    corners = light.take(skin.faces.T)
    curved = np.flatnonzero(corners.max(axis=0) - corners.min(axis=0) > 1e-4)
    front = toward.take(skin.faces[curved].T).sum(axis=0) > 0

    found = []
    for side, rows in ((1, curved[front]), (-1, curved[~front])):
        faces = skin.faces[rows]
        for level, step in LEVELS:
            lines = isolines(faces, side * light - np.float32(level))
            crossed, ends = rows[lines.faces], lines.blend(skin.points)
            gradient = np.einsum("nc,nca->na", light[skin.faces[crossed]], slopes(skin, crossed)[1])
            rate, eye = np.sqrt(dot(gradient, gradient)), toward_eye(camera, ends)
            across = np.cross(unit(ends[:, 1] - ends[:, 0]), eye[:, 0])
            room = np.abs(dot(unit(across), gradient)) * step * camera.scale / np.maximum(rate**2, 1e-9)
            strength = room / (ROOM * staging.line_width)
            keep = (rate * camera.radius > FLATTEST) & (strength > 0.5)
            probes = ends + eye * clearance if clearance else None
            segments = Segments(ends, Kind.SHADE, skin.owners[crossed], probes, np.c_[strength, strength])
            found.append(segments.only(keep))
    return found
