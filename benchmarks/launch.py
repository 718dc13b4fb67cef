"""Runs a command, and prints its seconds, its processor seconds and its peak memory on a last line.

Usage: python -S launch.py LIMIT COMMAND...    It is stopped after LIMIT seconds, unless that is 0.

A process starts with its parent's peak memory as its own, so the parent must be as small as this.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    limit, command, start = int(sys.argv[1]), sys.argv[2:], time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGTERM))
    signal.alarm(limit)
    _, status, usage = os.wait4(child, 0)
    signal.alarm(0)
    print(f"\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
    sys.exit(os.waitstatus_to_exitcode(status))
