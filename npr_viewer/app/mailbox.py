"""Handing calls from other threads to the window's main loop."""

import threading
from collections import deque
from collections.abc import Callable

import glfw


class Mailbox:
    """A queue of calls that other threads post to the main loop. Posting one wakes the loop."""

    def __init__(self) -> None:
        self.calls: deque[Callable[[], None]] = deque()
        self.arrived = threading.Event()
        self._lock, self._waking = threading.Lock(), False

    def post(self, call: Callable[[], None]) -> None:
        self.calls.append(call)
        self.arrived.set()
        with self._lock:
            if self._waking:
                glfw.post_empty_event()

    def wakes(self, on: bool) -> None:
        """GLFW can be woken only while it is initialised."""
        with self._lock:
            self._waking = on
