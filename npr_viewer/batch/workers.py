"""Worker processes on this machine, each with one OpenGL context.

ProcessPoolExecutor would fail every job when one kills its process, and its workers outlive a parent
that is killed. These fail one job, and end when their pipe does.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import Any

from npr_viewer.child import Child, ChildDied
from npr_viewer.gl.core.devices import WORKER_NUMBER

MOST_WORKERS = 16  # unless more are asked for: each takes some 200 MB
MOST_PIXELS = 1 << 27  # in all the workers' pictures together


def cores() -> int:
    """Those that this process may use. Python 3.13 calls this os.process_cpu_count."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_count(pixels: int) -> int:
    """One for each core: a software driver's threads help little with a small picture."""
    return max(1, min(cores(), MOST_WORKERS, MOST_PIXELS // pixels))


class WorkerDied(BrokenExecutor):
    def __init__(self, status: int, seconds: float) -> None:
        self.status, self.seconds = status, seconds  # from the start of its last call


class Workers(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own, and starts another if that dies."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        share = cores() // count  # of the cores, for Mesa's software driver; with 0 it draws on our thread
        self._variables = {"LP_NUM_THREADS": str(share if share > 1 else 0)}
        self._children: dict[int, Child] = {}  # by thread
        # Each thread keeps its number, so that a new process gets the GPU of the one that died.
        self._numbers: dict[int, int] = {}
        self._changing, self._stopped = threading.Lock(), False

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return super().submit(self._call, function, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, calls that are running are stopped too."""
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        with self._changing:
            self._stopped = True
            for child in self._children.values():
                child.kill()
        super().shutdown()
        while self._children:
            self._children.popitem()[1].close()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        thread, start = threading.get_ident(), time.monotonic()
        try:
            return self._child(thread).call(function, *arguments)
        except ChildDied as death:
            with self._changing:
                del self._children[thread]
            raise WorkerDied(death.status, time.monotonic() - start) from None

    def _child(self, thread: int) -> Child:
        with self._changing:
            if self._stopped:
                raise BrokenExecutor("the workers were stopped")
            if thread not in self._children:
                number = self._numbers.setdefault(thread, len(self._numbers))
                self._children[thread] = Child(self._variables | {WORKER_NUMBER: str(number)})
            return self._children[thread]
