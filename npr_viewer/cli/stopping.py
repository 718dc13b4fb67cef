"""Ctrl-C, `kill` and a closed terminal all raise KeyboardInterrupt, so that partial files are removed."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]


@contextmanager
def stoppable() -> Iterator[None]:
    """Python drops an exception that is raised in a finaliser, and a library may turn it into another."""
    heard, report_dropped = [], sys.unraisablehook

    def stop(number: int, _: object) -> NoReturn:
        heard.append(signal.Signals(number))
        raise KeyboardInterrupt

    def dropped(details: "sys.UnraisableHookArgs") -> None:
        if heard and details.exc_type is KeyboardInterrupt:
            threading.Timer(0.02, _thread.interrupt_main, heard[:1]).start()
        else:
            report_dropped(details)

    with ExitStack() as stack:
        for number in SIGNALS:
            if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                stack.callback(signal.signal, number, signal.signal(number, stop))
        sys.unraisablehook = dropped
        stack.callback(setattr, sys, "unraisablehook", report_dropped)
        try:
            yield
        except Exception:
            if heard:
                raise KeyboardInterrupt from None
            raise
