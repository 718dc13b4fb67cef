"""Places for balloons, in straight rows around a drawing, and which balloon takes which."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from npr_viewer.assembly.labelling.clashes import enters
from npr_viewer.assembly.labelling.labels import Label, anchors_of
from npr_viewer.assembly.sight import Sight
from npr_viewer.geometry.arrays import Array
from npr_viewer.scene.staging import Staging

SMALLEST_BALLOON, LARGEST_BALLOON = 0.0115, 0.017  # its radius, as a share of the picture's shorter side
STANDOFF, PITCH = 2.0, 2.5  # in radii: from the drawing to a balloon's centre, and from one to the next
REACH = STANDOFF + 1.3  # in radii: the room that the rows take around the drawing
SLANTS = np.radians(np.arange(15, 80, 5))  # of a row that cuts off an empty corner
LEAST_CUT = 0.04  # the share of the drawing's box that such a row must save
FORBIDDEN = 1e9


def balloons_in_rows(
    staging: Staging, groups: Sequence[Sequence[int]], drawn: Array, radius: float, table: Array
) -> list[Label | None]:
    """A balloon for each group of parts. None where no part shows, or no place is left.

    `drawn` are (n, 2) points that the drawing lies within, and `table` the corners of the parts list. The
    leaders are together as short as they can be, and so no two cross.
    """
    from scipy.optimize import linear_sum_assignment

    area = np.array([(0, 0), staging.camera.size])
    anchors = anchors_of(staging, groups, area)
    places = _free(staging, _rows(drawn, radius, area), radius, table)
    labels: list[Label | None] = [None] * len(groups)
    seen = [index for index, (points, _) in enumerate(anchors) if len(points)]
    if not (seen and len(places)):
        return labels
    costs, ends = [], []
    for points, doubts in (anchors[index] for index in seen):
        own = np.linalg.norm(places[:, None] - points, axis=2) + radius * doubts
        own[enters(places[:, None], points, table.mean(axis=0), np.ptp(table, axis=0) / 2)] = FORBIDDEN
        costs.append(own.min(axis=1))
        ends.append(points[own.argmin(axis=1)])
    for row, place in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row][place] < FORBIDDEN:
            labels[seen[row]] = Label(places[place], np.full(2, radius), ends[row][place])
    return labels


def _rows(drawn: Array, radius: float, area: Array) -> Array:
    """Evenly along the sides of the drawing's box, whose empty corners are cut off, within the picture."""
    from shapely import Polygon, box

    low, high, standoff = drawn.min(axis=0), drawn.max(axis=0), STANDOFF * radius
    whole = box(
        *np.maximum(low - standoff, 1.2 * radius), *np.minimum(high + standoff, area[1] - 1.2 * radius)
    )
    ring, far = whole, 4 * float(np.abs([drawn.min(), drawn.max(), *area[1]]).max())
    for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        cuts = []
        for normal in np.column_stack([np.cos(SLANTS), np.sin(SLANTS)]) * signs:
            foot, way = ((drawn @ normal).max() + standoff) * normal, far * normal[::-1] * (1, -1)
            cuts.append(
                ring
                & Polygon(
                    [foot + way, foot - way, foot - way - 2 * far * normal, foot + way - 2 * far * normal]
                )
            )
        least = min(cuts, key=lambda cut: cut.area)
        ring = least if ring.area - least.area > LEAST_CUT * whole.area else ring
    if ring.area == 0:
        return np.empty((0, 2))
    corners, places = np.array(ring.exterior.coords), [np.empty((0, 2))]
    for start, stop in pairwise(corners):
        count = int(np.linalg.norm(stop - start) / (PITCH * radius))
        places.append(start + np.arange(count)[:, None] / max(count, 1) * (stop - start))
    return np.vstack(places)


def _free(staging: Staging, places: Array, radius: float, table: Array) -> Array:
    """Those that cover neither the list, nor each other, nor a part that a zoom takes past the rows."""
    places = places[~((places > table[0] - 1.3 * radius) & (places < table[1] + 1.3 * radius)).all(axis=1)]
    disc = np.mgrid[-4:5, -4:5].reshape(2, -1).T * 0.28
    disc = radius * disc[np.hypot(*disc.T) < 1.2]
    met = Sight(staging, ghosts=True).parts_at((places[:, None] + disc).reshape(-1, 2))
    places = places[(met.reshape(len(places), len(disc)) < 0).all(axis=1)]
    return places[~np.tril(np.linalg.norm(places[:, None] - places, axis=2) < 2.1 * radius, -1).any(axis=1)]
