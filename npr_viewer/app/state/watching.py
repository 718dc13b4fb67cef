"""Noticing that a file was saved, and keeping its last version that worked."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from npr_viewer.settings.tree import DEFAULTS

Stamp = tuple[int, int] | None  # modification time and size, or None for a missing file


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class Watcher:
    """Polls files for changes. Polling works on network drives, and with editors that replace the file."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[Stamp, Stamp]] = {}  # when last reported, and at the last poll

    def saved(self, paths: Iterable[Path]) -> set[Path]:
        """The files that changed and then stayed the same for one poll, so that none is half written."""
        seen, saved = {}, set()
        for path in paths:
            now = stamp(path)
            known, last = self._seen.get(path, (now, now))
            if now is not None and known != now == last:
                known = now
                saved.add(path)
            seen[path] = known, now
        self._seen = seen
        return saved


class Backups:
    """Copies of the files that were last drawn with. They stand in while an edit has broken one."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="npr-viewer-")
        self._copies: dict[str, tuple[Path, Stamp, Path]] = {}  # by setting: the file, its stamp, the copy
        self._broken: dict[str, Path] = {}
        self._expected: dict[str, Path] | None = None
        self._stamps: dict[str, Stamp] = {}  # of the expected files

    def expect(self, files: dict[str, Path]) -> None:
        """Note which versions of its files a frame is about to be drawn with."""
        if files != self._expected:
            self._expected, self._stamps = files, {key: stamp(path) for key, path in files.items()}

    def keep(self, files: dict[str, Path]) -> None:
        """Back up the files of a frame that was drawn, unless they have changed since `expect` saw them."""
        for key, path in files.items():
            if self._broken.get(key) != path and not self._has(key, path, self._stamps[key]):
                with suppress(OSError):
                    data, copy = path.read_bytes(), Path(self._folder.name, key + path.suffix)
                    if stamp(path) == self._stamps[key]:
                        copy.write_bytes(data)
                        self._copies[key] = path, self._stamps[key], copy

    def mark_broken(self, files: dict[str, Path]) -> bool:
        """After a failure, set aside the files that have never worked as they are. True if there are any."""
        new = {
            key: path
            for key, path in files.items()
            if self._broken.get(key) != path and not self._has(key, path, stamp(path))
        }
        self._broken |= new
        return bool(new)

    def retry(self) -> None:
        """Use the real files again, after one of them was saved."""
        self._broken, self._expected = {}, None

    def substitutes(self, files: dict[str, Path]) -> dict[str, object]:
        """Changes of settings that avoid the broken files."""
        return {
            key: self._copies[key][2] if key in self._copies else DEFAULTS.get(key)
            for key, path in files.items()
            if self._broken.get(key) == path
        }

    def close(self) -> None:
        self._folder.cleanup()

    def _has(self, key: str, path: Path, now: Stamp) -> bool:
        return key in self._copies and self._copies[key][:2] == (path, now)
