"""Writing a file whole, or not at all."""

import os
from binascii import crc32
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from npr_viewer.errors import OutputError


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. Missing folders are made."""
    with whole_path(path) as partial, partial.open("xb") as file:
        yield file


@contextmanager
def whole_path(path: Path) -> Iterator[Path]:
    """As `whole_file`, for a library that opens the file itself."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f"{_partial_stem(target.name)}.{os.urandom(6).hex()}.part"
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            kind = "a folder" if target.is_dir() else "not a regular file"
            raise OutputError(f"{path}: cannot be written: it is {kind}")
        if target.exists() and not os.access(target, os.W_OK):
            raise OutputError(f"{path}: cannot be written: it is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with suppress(OSError):  # a private file stays private
            partial.chmod(target.stat().st_mode & 0o777)
        try:
            partial.replace(target)
        except PermissionError:  # as on Windows, while a viewer shows it
            raise OutputError(f"{path}: cannot be replaced: is it open in another program?") from None
    except FileExistsError as error:
        raise OutputError(f"{path}: cannot be written: {error.filename} is not a folder") from error
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def remove_partials(paths: Iterable[str]) -> None:
    """Clear away what a killed process left of these files. Each folder is listed once."""
    stems: dict[str, set[str]] = {}
    for folder, name in map(os.path.split, paths):
        stems.setdefault(folder, set()).add(_partial_stem(name))
    for folder, wanted in stems.items():
        with suppress(OSError):
            for partial in Path(folder).glob(".npr-*.part"):
                if partial.name.rsplit(".", 2)[0] in wanted:
                    partial.unlink()


def unused_path(stem: str, suffix: str) -> Path:
    """stem.suffix in the current folder or, if that is taken, the first free stem-N.suffix."""
    path, number = Path(stem + suffix), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path


def _partial_stem(name: str) -> str:
    """Tells whose a partial file is, and is short however long the name."""
    return f".npr-{crc32(os.fsencode(name)):08x}"
