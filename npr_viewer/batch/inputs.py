"""Keeping outputs off the files that they are made from."""

import os
from collections.abc import Iterable
from contextlib import suppress

from npr_viewer.errors import OutputError
from npr_viewer.settings.kinds import File
from npr_viewer.settings.tree import SPECS, Settings

Identity = tuple[int, int]
_FILE_KEYS = [key for key, spec in SPECS.items() if isinstance(getattr(spec.kind, "kind", spec.kind), File)]


def files_named(settings: Settings) -> dict[str, str]:
    """By key: the files, such as a ramp or a plan, that the settings read."""
    return {key: path for key in _FILE_KEYS if (path := settings.get(key))}


def identities(paths: Iterable[str | os.PathLike[str]]) -> set[Identity]:
    """What stays the same of the files that exist, through links and in other spellings."""
    found = set()
    for path in paths:
        with suppress(OSError, ValueError):
            status = os.stat(path)  # noqa: PTH116
            found.add((status.st_dev, status.st_ino))
    return found


def check_not_input(path: str | os.PathLike[str], inputs: set[Identity]) -> None:
    if not inputs.isdisjoint(identities([path])):
        raise OutputError(f"{path}: this is one of the inputs, such as a texture; choose another output")
