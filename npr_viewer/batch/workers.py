"""Worker processes on this machine, each with one OpenGL context.

ProcessPoolExecutor would fail every job when one kills its process, and its workers outlive a parent
that is killed. These fail one job, and end when their pipe does.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

MOST_WORKERS = 16  # unless more are asked for: each takes some 200 MB
MOST_PIXELS = 1 << 27  # in all the workers' pictures together

_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def cores() -> int:
    """Those that this process may use. Python 3.13 calls this os.process_cpu_count."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_count(pixels: int) -> int:
    """One for each core: a software driver's threads help little with a small picture."""
    return max(1, min(cores(), MOST_WORKERS, MOST_PIXELS // pixels))


class Died(BrokenExecutor):
    def __init__(self, status: int, seconds: float) -> None:
        self.status, self.seconds = status, seconds  # from the start of its last call


class Workers(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own, and starts another if that dies."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        share = cores() // count  # of the cores, for Mesa's software driver; with 0 it draws on our thread
        threads = {"OPENBLAS_NUM_THREADS": "1", "LP_NUM_THREADS": str(share if share > 1 else 0)}
        self._environment = threads | dict(os.environ)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # by thread
        self._changing, self._stopped = threading.Lock(), False

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return super().submit(self._call, pickle.dumps((function, arguments)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, calls that are running are stopped too."""
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        with self._changing:
            self._stopped = True
            for process in self._processes.values():
                process.kill()
        super().shutdown()
        while self._processes:
            _bury(self._processes.popitem()[1])

    def _call(self, message: bytes) -> Any:
        process, start = self._process(), time.monotonic()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(message)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with self._changing:
                del self._processes[threading.get_ident()]
            raise Died(_bury(process), time.monotonic() - start) from None

    def _process(self) -> subprocess.Popen[bytes]:
        with self._changing:
            if self._stopped:
                raise BrokenExecutor("the workers were stopped")
            if threading.get_ident() not in self._processes:
                self._processes[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _CHILD, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=self._environment,
                )
            return self._processes[threading.get_ident()]


def _bury(process: subprocess.Popen[bytes]) -> int:
    with suppress(OSError), process:  # closes the pipes, and waits
        pass
    return process.returncode


def serve() -> None:
    """A worker's life. A call that raises ends it."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    try:
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(function(*arguments), replies)
            replies.flush()
    finally:
        os._exit(2)
