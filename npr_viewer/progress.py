"""A line on the terminal that tells how far long work has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE, REFRESH = 0.7, 0.1  # seconds


@contextmanager
def progress(task: str, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with how much more is done. Quick work shows nothing."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda count: None
        return
    from tqdm import tqdm

    line = f"npr-viewer: {task}: {{n}} of {{total}}"
    with tqdm(total=total, bar_format=line, leave=False, delay=PATIENCE, mininterval=REFRESH) as bar:
        yield bar.update
