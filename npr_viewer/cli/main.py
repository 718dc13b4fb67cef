"""The `npr-viewer` command. Each subcommand imports only what it uses."""

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from npr_viewer.cli.parser import parse
from npr_viewer.errors import NprError, SettingsError, report


def run() -> NoReturn:
    """The program's entry point."""
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # its idle threads spin while the driver needs the cores
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    # Files are closed and streams flushed. Taking the interpreter and the driver down would add a tenth.
    os._exit(status)


def main(words: Sequence[str]) -> int:
    """The exit status: 1 for a failure, 2 for a mistake in the command, 130 after Ctrl-C."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: report(f"warning: {message}")
        try:
            status = _dispatch(words)
            sys.stdout.flush()
            return status
        except NprError as error:
            report(error)
            return 2 if isinstance(error, SettingsError) else 1
        except KeyboardInterrupt:
            report("interrupted")
            return 130
        except MemoryError:
            report("there is not enough memory")
        except OSError as error:
            report(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
        return 1


def _dispatch(words: Sequence[str]) -> int:
    try:
        arguments = parse(words)
    except SystemExit:  # --help and --version
        return 0
    return import_module(f"npr_viewer.cli.{arguments.command or 'window'}").run(arguments)
