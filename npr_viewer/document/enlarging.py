"""Which parts of an exploded figure are too small to be made out, and the details that show them."""

import numpy as np

from npr_viewer.document.entries import Document
from npr_viewer.document.framing import frames_of
from npr_viewer.document.pages import Pages
from npr_viewer.geometry.arrays import Array, bounds
from npr_viewer.notes.items import named_items
from npr_viewer.notes.points import model_of, point_on, world_vertices
from npr_viewer.scene.scene import Scene
from npr_viewer.scene.selection import selections_for
from npr_viewer.scene.staging import Staging
from npr_viewer.settings.notes import Note

# In millimetres on paper:
LEGIBLE = 5.5  # the mean of the width and height of a part that needs no detail
LEAST_CIRCLE, CIRCLE = 14.0, 25.0  # a detail's radius, which a page shows five to three times as large
AIR = 1.06  # times the radius that just holds its parts
MOST_DETAILS = 3
FEWEST_ITEMS = 3  # a detail that adds fewer is not worth its sheet


def details_for(document: Document, scene: Scene) -> list[Note]:
    """For the document's last figure: few circles that together hold a copy of each small item."""
    entry = document.figures[-1]
    pages = Pages(document, entry.settings.lettering.size)
    (frame,) = frames_of([entry], [scene], pages)
    staging, shown = frame.staging, np.flatnonzero(frame.staging.instances.opacity)
    boxes = np.array(
        [bounds(staging.camera.project(world_vertices(staging, x))[:, :2]) for x in shown.tolist()]
    )
    millimetres = frame.scale / staging.camera.scale / pages.millimetre  # to a pixel
    boxes *= millimetres
    sizes, middles = np.ptp(boxes, axis=1), boxes.mean(axis=1)
    # Which parts a circle round each part holds whole, and how far out they then reach.
    reaches = np.linalg.norm(middles[:, None] - middles, axis=2) + np.linalg.norm(sizes, axis=1) / 2
    copies = [np.isin(shown, item.parts) for item in named_items(scene, entry.settings.rules)]
    small = [own for own in copies if own.any() and sizes[own].mean(axis=1).max() < LEGIBLE]
    notes: list[Note] = []
    while small and len(notes) < MOST_DETAILS:
        nearest = np.array([reaches[:, own].min(axis=1) for own in small])
        held = nearest < CIRCLE
        best = int(np.lexsort(((nearest * held).max(axis=0), -held.sum(axis=0)))[0])
        if held[:, best].sum() < FEWEST_ITEMS:
            break
        within = np.any(small, axis=0) & (reaches[best] < CIRCLE)
        notes.append(
            _around(staging, int(shown[best]), boxes[within] / millimetres, LEAST_CIRCLE / millimetres)
        )
        small = [own for own, is_held in zip(small, held[:, best], strict=True) if not is_held]
    return notes


def _around(staging: Staging, part: int, boxes: Array, least: float) -> Note:
    """A detail circle around (n, 2, 2) boxes in an orthographic view. It is attached to `part`."""
    camera, model = staging.camera, model_of(staging)
    centre, point = bounds(boxes.reshape(-1, 2)).mean(axis=0), world_vertices(staging, part).mean(axis=0)
    point = point + (centre - camera.project(point[None])[0, :2]) * (1, -1) @ camera.axes[:2] / camera.scale
    reach = max(float(np.linalg.norm(np.abs(boxes - centre).max(axis=1), axis=1).max()) * AIR, least)
    radius = float(f"{reach / camera.scale / model.instances.file_unit:.3g}")
    return Note("detail", selections_for(model, [part]), point_on(staging, part, point), radius=radius)
