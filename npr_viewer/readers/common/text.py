"""Text files of words and numbers, split with numpy a block of lines at a time."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, islice
from typing import TextIO, TypeVar

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.geometry.arrays import THREADED, Array, ranges, together
from npr_viewer.readers.common import limits, numerals
from npr_viewer.readers.common.files import File, size_of
from npr_viewer.readers.common.numerals import SPACE

Result = TypeVar("Result")

_BLOCK = 1 << 19  # characters: the working arrays stay in the processor's cache
_BATCH = 8  # blocks that are parsed side by side; more would only hold more text in memory
_CONTINUED = re.compile(rb"\\[ \t]*\n")
_COMMENT = re.compile(rb"(?m)^[ \t]*#.*")


def open_text(path: File, unmarked: str = "utf-8") -> TextIO:
    """`unmarked` is the encoding of a file whose first bytes show none."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=unmarked if encoding == "utf-8" else encoding, errors="replace")


def statement(line: str) -> tuple[str, str]:
    """A line's keyword, in lower case, and the rest without its comment. "Material #25" is a name."""
    line = re.split(r"\s#(?!\d)", line, maxsplit=1)[0] if "#" in line else line
    keyword, *rest = line.replace("\0", " ").split(None, 1) or [""]
    return keyword.lower(), "".join(rest).strip()


def parsed(file: TextIO, parse: Callable[["TextBlock"], Result], line: int = 1) -> Iterator[Result]:
    """The result of `parse` for each block, in order. `line` is the number of the file's next line."""

    def blocks(line: int) -> Iterator[tuple[bytes, int]]:
        while data := _block(file):
            yield data, line
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))

    def parse_block(data: bytes, first_line: int) -> None:
        try:
            with np.errstate(all="ignore"):
                results[first_line] = parse(TextBlock(data, first_line))
        except ModelError as error:  # raised below, so that the file's first mistake is the one reported
            results[first_line] = error

    results: dict[int, Result | ModelError] = {}
    unread = blocks(line)
    while batch := list(islice(unread, _BATCH)):
        together([partial(parse_block, *block) for block in batch], THREADED)
        for _, first_line in batch:
            if isinstance(result := results.pop(first_line), ModelError):
                raise result
            yield result


def refuse_too_many(path: File, mark: bytes, least: int) -> None:
    """Check a huge file against the limit first. Each triangle has a `mark`, and `least` bytes."""
    if size_of(path) > least * limits.TRIANGLES.most:
        with path.open("rb") as file:
            for count in accumulate(data.count(mark) for data in iter(lambda: file.read(1 << 20), b"")):
                limits.TRIANGLES.check(count)


def _block(file: TextIO) -> bytes:
    """Whole lines, the last of which is not continued."""
    text, ending = file.read(_BLOCK), file.readline(limits.LINE.most + 1)
    pieces, length = [text + ending], len(ending)
    while length <= limits.LINE.most and pieces[-1].removesuffix("\n").rstrip(" \t").endswith("\\"):
        pieces.append(file.readline(limits.LINE.most + 1))
        length += len(pieces[-1])
        limits.CONTINUED.check(len(pieces))
    limits.LINE.check(length)
    return "".join(pieces).replace("\xa0", " ").replace("\ufeff", "").encode()  # left by copy and paste


class TextBlock:
    """The lines of a block that are neither blank nor comments. `counts` has their numbers of words."""

    def __init__(self, data: bytes, first_line: int) -> None:
        self._first_line, self._original = first_line, data
        if b"\\" in data:  # comments go first, as a folder's name may end one with a backslash
            data = _COMMENT.sub(lambda match: b" " * len(match[0]), data)
            data = _CONTINUED.sub(lambda match: b" " * len(match[0]), data)
        if b".#" in data[: data.rfind(b"#") + 1]:
            data = numerals.WINDOWS_NAN.sub(lambda match: b"nan".ljust(len(match[0])), data)
        self._data = data
        text = self._text = numerals.padded(data)
        if b"#" in data:
            hashes, breaks = np.flatnonzero(text == ord("#")), np.flatnonzero(text == ord("\n"))
            after = np.searchsorted(breaks, hashes)
            first = np.diff(after, prepend=-1) > 0
            text[ranges(hashes[first], breaks[after[first]] - hashes[first])] = SPACE
        in_word, marks = text > SPACE, text == ord("\n")
        marks[1:] |= in_word[1:] > in_word[:-1]
        self._marks = np.flatnonzero(marks)  # where words start and lines end
        breaks = np.flatnonzero(text.take(self._marks) == ord("\n"))
        self._first, self.counts = breaks[:-1] + 1, np.diff(breaks) - 1
        if not self.counts.all():
            self._first, self.counts = self._first[self.counts > 0], self.counts[self.counts > 0]
        self._starts = self._marks.take(self._first)
        self._heads = numerals.eight_bytes(text, self._starts) | 0x2020202020202020  # in lower case
        self._initials = self._heads.astype(np.uint8).tobytes()

    def starting(self, keyword: bytes) -> Array:
        """The lines whose first word is `keyword`. That word is no longer counted or read."""
        if keyword[0] not in self._initials:
            return np.empty(0, np.int64)
        size = len(keyword)
        lines = np.flatnonzero(self._heads & (256**size - 1) == int.from_bytes(keyword, "little"))
        lines = lines[self._text.take(self._starts.take(lines) + size) <= SPACE]
        self._first[lines] += 1
        self.counts[lines] -= 1
        return lines

    def rest(self, line: int) -> str:
        """What follows a line's keyword."""
        return statement(self._whole(line).decode(errors="replace"))[1]

    def numbers(self, lines: Array) -> Array:
        """All the words of `lines`, which must be numbers."""
        return self._read(lines, "numbers", numerals.decimals)

    def index_groups(self, lines: Array) -> list[Array]:
        """The words of `lines`, such as 7, 7/8, 7//9 and 7/8/9, as columns. A missing number is 0."""
        return self._read(lines, "indices", numerals.index_groups)

    def table(self, lines: Array, least: int, most: int, fill: float = 0) -> Array:
        """A row for each line, of as many columns as the longest has, within `least` and `most`."""
        if len(lines) == 0:
            return np.empty((0, least))
        counts = self.counts.take(lines)
        shortest, longest = counts.min(), counts.max()
        if shortest < least:
            raise self.error(lines[counts.argmin()], f"expected {least} numbers; the file may be cut off")
        values = self.numbers(lines)
        if shortest == longest:
            return values.reshape(len(lines), longest)[:, :most]
        columns = np.arange(min(longest, most))
        taken = values.take((np.cumsum(counts) - counts)[:, None] + columns, mode="clip")
        return np.where(columns < counts[:, None], taken, fill)

    def error(self, line: int, cause: str) -> ModelError:
        number = self._first_line + self._original.count(b"\n", 0, self._starts[line] - 1)
        return ModelError(f"line {number}: {cause}")

    def _whole(self, line: int) -> bytes:
        start, end = self._starts[line], self._marks[self._first[line] + self.counts[line]]
        return self._data[start - 1 : end - 1]

    def _read(
        self, lines: Array, kind: str, read: Callable[[Array, Array], tuple[Result, int | None]]
    ) -> Result:
        counts = self.counts.take(lines)
        values, wrong = read(self._text, self._marks.take(ranges(self._first.take(lines), counts)))
        if wrong is not None:
            line = lines[np.searchsorted(np.cumsum(counts), wrong, "right")]
            words = " ".join(self._whole(line)[:80].decode(errors="replace").split())
            raise self.error(line, f"expected {kind} in {words!r}")
        return values
