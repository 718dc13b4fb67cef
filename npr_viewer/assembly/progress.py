"""A line on the terminal that tells how far long work has come."""

import sys
import time
from typing import Self

PATIENCE, REFRESH = 0.7, 0.1  # seconds


class Progress:
    """Shows nothing for quick work, or where stderr is not a terminal, and leaves nothing behind."""

    def __init__(self, task: str, total: int) -> None:
        self._task, self._total, self._done, self._width = task, total, 0, 0
        self._due = time.monotonic() + PATIENCE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)

    def advance(self, count: int = 1) -> None:
        self._done += count
        if time.monotonic() >= self._due and sys.stderr and sys.stderr.isatty():
            line = f"npr-viewer: {self._task}: {self._done} of {self._total}"
            print(line, end="\r", file=sys.stderr, flush=True)
            self._due, self._width = time.monotonic() + REFRESH, len(line)
