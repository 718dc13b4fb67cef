"""The `npr-viewer` command. Each subcommand imports only what it uses."""

import os
import signal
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
    # OpenBLAS's idle threads would spin while the driver needs the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial files are removed
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError):
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    # Files are closed and streams flushed. Taking the interpreter and the driver down would add a tenth.
    os._exit(status)


def main(words: Sequence[str]) -> int:
    """The exit status: 1 for a failure, 2 for a mistake in the command, 130 after Ctrl-C."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)  # pyrr's, where it was installed uncompiled
        warnings.showwarning = lambda message, *_, **__: report(f"warning: {message}")
        try:
            status = _dispatch(words)
            print(end="", flush=True)  # there may be no stdout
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
        except Exception as error:
            if sys.flags.dev_mode:
                raise
            report(f"a bug stopped the command ({error!r}); PYTHONDEVMODE=1 shows where")
        return 1


def _dispatch(words: Sequence[str]) -> int:
    if "_ARGCOMPLETE" in os.environ:
        from npr_viewer.cli.completion import complete

        complete()
    try:
        arguments = parse(words)
    except SystemExit:  # --help, --version and --completion
        return 0
    return import_module(f"npr_viewer.cli.{arguments.command or 'window'}").run(arguments)
