"""The classes of line. Where two lie on each other, the earlier one is drawn."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from npr_viewer.scene.arrays import Array


class Kind(IntEnum):
    """Each is named after its pen in the `lines` settings."""

    PROFILE = 0
    SILHOUETTE = 1
    BORDER = 2
    SEAM = 3
    INTERSECTION = 4
    VALLEY = 5
    RIDGE = 6
    TRAIL = 7
    HATCH = 8
    SUGGESTIVE = 9
    SHADE = 10
    HIDDEN = 11
    SMOOTH = 12  # a silhouette that does not follow edges; it takes the silhouette's pen


GHOST = len(Kind)  # added to the class of a line on a part that is seen through


@dataclass(frozen=True, eq=False)
class Segments:
    """Lines on the stage, before it is known what can be seen of them."""

    ends: Array  # (n, 2, 3)
    kinds: Array | int
    parts: Array | None = None
    probes: Array | None = None  # where to test whether they are hidden, if not at `ends`

    def classes(self, opacity: Array) -> Array:
        kinds = np.full(len(self.ends), self.kinds)
        return kinds if self.parts is None else kinds + GHOST * (opacity[self.parts] < 1)
