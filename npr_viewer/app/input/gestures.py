"""Mouse gestures that need no ImGui, so that a notebook and a window with no panel have them too."""

import math

from npr_viewer.app.state import orbit, parts
from npr_viewer.app.state.lights import light_at
from npr_viewer.app.state.viewer import Viewer

ZOOM_STEP = 1.15  # for one notch of the wheel
MOST_NOTCHES = 50  # in one frame, so that a flung trackpad cannot overflow the zoom
DRAG_THRESHOLD = 3  # pixels that the pointer may slip during a click
DOUBLE_CLICK = 0.4  # seconds; more than the usual 0.3, because a slow frame may lie between the two clicks


def turn_wheel(viewer: Viewer, notches: float, x: float, y: float) -> None:
    viewer.steer(orbit.zoom, ZOOM_STEP ** min(max(notches, -MOST_NOTCHES), MOST_NOTCHES), x, y)


def light_under(x: float, y: float, size: tuple[int, int]) -> list[int]:
    """The angles of a light that is dragged to this pixel."""
    reach = min(size) / 2
    return light_at((x - size[0] / 2) / reach, (size[1] / 2 - y) / reach)


class Drag:
    """One press of a button, which orbits or pans once the pointer has moved. Positions are in pixels."""

    def __init__(self, viewer: Viewer, x: float, y: float, pans: bool) -> None:
        self._viewer, self._last, self._pans = viewer, (x, y), pans
        self.has_moved = False

    def move(self, x: float, y: float) -> None:
        right, down = x - self._last[0], y - self._last[1]
        if math.hypot(right, down) > (0 if self.has_moved else DRAG_THRESHOLD):
            self._last, self.has_moved = (x, y), True
            self._viewer.steer(orbit.pan if self._pans else orbit.orbit, right, down)

    def click(self) -> None:
        """Select what is under the press. With Shift, it adds to the selection."""
        parts.select_at(self._viewer, *self._last, adding=self._pans)
