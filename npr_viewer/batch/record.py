"""The record of finished files, which `--resume` reads.

It lies in the user's cache, so that an output folder holds only outputs. Each line has a digest of a
file as it was written and a digest of what it was made from. Lines are only added, so any number of
processes can write them, and a line that is cut short or out of date matches nothing.
"""

# ruff: noqa: PTH100, PTH116  (pathlib is several times slower over 100,000 files)

import os
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from npr_viewer import __version__
from npr_viewer.batch.inputs import files_named
from npr_viewer.settings.tree import SPECS, Settings


class Record:
    def __init__(self, pattern: str) -> None:
        from platformdirs import user_cache_path

        self.path: Path = user_cache_path("npr-viewer") / "batches" / digest(os.path.abspath(pattern))

    def read(self) -> dict[str, str]:
        """Each file's recipe, by the file's stamp."""
        with suppress(OSError):
            lines = map(str.split, self.path.read_text("ascii", "replace").splitlines())
            return {line[0]: line[1] for line in lines if len(line) == 2}
        return {}

    def add(self, output: str, recipe: str) -> None:
        """A cache that cannot be written costs a resumed batch some work, and nothing else."""
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a") as file:
                file.write(f"\n{stamp(output)} {recipe}")


def stamp(path: str) -> str | None:
    """Changes when the file does. None if there is none."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return digest(os.path.abspath(path), status.st_size, status.st_mtime_ns)
    return None


def settings_stamp(settings: Settings) -> str:
    files = [stamp(path) for path in files_named(settings).values()]
    return digest(__version__, [settings.get(key) for key in SPECS], files)


def digest(*values: object) -> str:
    return blake2b(ascii(values).encode(), digest_size=8).hexdigest()
