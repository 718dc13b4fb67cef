"""Text files of words and numbers, split with numpy a block of lines at a time."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TextIO, TypeVar

import numpy as np

from npr_viewer.errors import ModelError
from npr_viewer.readers import limits
from npr_viewer.scene.arrays import Array

Result = TypeVar("Result")

_BLOCK = 1 << 19  # characters: the working arrays stay in the processor's cache
_SPACE = ord(" ")
# Fortran's exponents, decimal commas, the slashes of OBJ corners, and control characters as padding.
_NUMERALS = bytes.maketrans(b"dD,/" + bytes(range(32)), b"ee. " + b" " * 32)
_WINDOWS_NAN = re.compile(rb"1\.#(?:QNAN|SNAN|IND|INF)[\w+]*", re.IGNORECASE)
_POWERS = np.array([float(10**n) for n in range(23)])  # those that a double holds exactly
_CONTINUED = re.compile(rb"\\[ \t]*\n")
_COMMENT = re.compile(rb"(?m)^[ \t]*#.*")


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        return path.open(encoding=json.detect_encoding(file.read(4)), errors="replace")


def statement(line: str) -> tuple[str, str]:
    """A line's keyword, in lower case, and the rest without its comment. "Material #25" is a name."""
    keyword, *rest = re.split(r"\s#(?!\d)", line, maxsplit=1)[0].split(None, 1) or [""]
    return keyword.lower(), "".join(rest).strip()


def parsed(file: TextIO, parse: Callable[["Lines"], Result], line: int = 1) -> Iterator[Result]:
    """`parse` of each block, in order. Two threads share the work, as numpy releases the GIL for it."""

    def work(data: bytes, first_line: int) -> Result:
        with np.errstate(all="ignore"):
            return parse(Lines(data, first_line))

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(2) as pool:
        while data := _block(file):
            pending.append(pool.submit(work, data, line))
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            if len(pending) > 3:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()


def _block(file: TextIO) -> bytes:
    """Whole lines, the last of which is not continued."""
    text, ending = file.read(_BLOCK), file.readline(limits.LINE.most + 1)
    pieces, length = [text + ending], len(ending)
    while length <= limits.LINE.most and pieces[-1].removesuffix("\n").rstrip(" \t").endswith("\\"):
        pieces.append(file.readline(limits.LINE.most + 1))
        length += len(pieces[-1])
        limits.CONTINUED.check(len(pieces))
    limits.LINE.check(length)
    return "".join(pieces).replace("\xa0", " ").replace("\ufeff", "").encode()  # left by pasting and joining


def numbers(text: bytes) -> Array | None:
    """The words of `text`, as int64 if all are whole and short. None unless each is one number."""
    if b"#" in text:
        text = _WINDOWS_NAN.sub(b"nan", text)
    text = text.translate(_NUMERALS)
    if not text or text.isspace():
        return np.empty(0, np.int64)
    try:
        general = any(letter in text for letter in b"eEnN") or (len(text) < 1000 and b"." in text)
        plain = None if general else _plain_numbers(text)
        return np.fromstring(text, np.float64, sep=" ") if plain is None else plain
    except ValueError:
        return None


def _plain_numbers(text: bytes) -> Array | None:
    """Decimals as integers over a power of ten, which is twice as fast. None where it is not exact."""
    digits = np.fromstring(text.replace(b".", b""), np.int64, sep=" ")
    if not -(2**53) < digits.min() <= digits.max() < 2**53:
        return None
    if not any(mark in text for mark in b".+-"):
        return digits
    characters = np.frombuffer(text + b" ", np.uint8)
    inked = characters > _SPACE
    ends = inked[:-1] > inked[1:]
    # numpy joins a sign that stands alone to the next word, or reads it as zero.
    if len(digits) != np.count_nonzero(ends) or text.rstrip()[-1] in b"+-":
        return None
    if b"." not in text:
        return digits
    points, last = np.flatnonzero(characters == ord(".")), np.flatnonzero(ends)
    one_each = len(points) == len(last) and (points <= last).all() and (points[1:] > last[:-1]).all()
    words = slice(None) if one_each else np.searchsorted(last, points)
    places = last[words] - points
    two_points = isinstance(words, np.ndarray) and not np.diff(words).all()
    if two_points or places.max() >= len(_POWERS):
        return None
    values = digits.astype(np.float64)
    values[words] /= _POWERS[places]
    return values


class Lines:
    """The lines of a block that are neither blank nor comments. `counts` has their numbers of words."""

    def __init__(self, data: bytes, first_line: int) -> None:
        self._first_line, self._original = first_line, data
        if b"\\" in data:  # comments go first, as a folder's name may end one with a backslash
            data = _COMMENT.sub(lambda match: b" " * len(match[0]), data)
            data = _CONTINUED.sub(lambda match: b" " * len(match[0]), data)
        if b"#" in data:
            data = _WINDOWS_NAN.sub(lambda match: b"nan".ljust(len(match[0])), data)
        self._data = b"\n" + data + b"\n" + b" " * 16
        text = self._text = np.frombuffer(self._data, np.uint8).copy()
        breaks = np.flatnonzero(text == ord("\n"))
        if b"#" in data:
            hashes = np.flatnonzero(text == ord("#"))
            after, first = np.unique(np.searchsorted(breaks, hashes), return_index=True)
            text[_within(hashes[first], breaks[after], len(text))] = _SPACE
        words = _word_starts(text)
        first = np.searchsorted(words, breaks)
        counts = np.diff(first)
        filled = np.flatnonzero(counts)
        self.counts = counts[filled]
        self._starts, self._ends = words[first[filled]], breaks[filled + 1]
        # Each line's first eight letters, in lower case, as one integer.
        self._heads = np.ndarray(len(text) - 8, "<u8", text, strides=1)[self._starts] | 0x2020202020202020
        self._initials = np.bincount(self._heads.astype(np.uint8), minlength=256)

    def starting(self, keyword: bytes) -> Array:
        """The lines whose first word is `keyword`. That word is blanked, and no longer counted."""
        size = len(keyword)
        if not self._initials[keyword[0]]:
            return np.empty(0, np.int64)
        lines = np.flatnonzero(self._heads & (256**size - 1) == int.from_bytes(keyword, "little"))
        lines = lines[self._text[self._starts[lines] + size] <= _SPACE]
        starts = self._starts[lines]
        for offset in range(size):
            self._text[starts + offset] = _SPACE
        self.counts[lines] -= 1
        return lines

    def rest(self, line: int) -> str:
        """What follows a line's keyword."""
        return statement(self._data[self._starts[line] : self._ends[line]].decode(errors="replace"))[1]

    def numbers(self, lines: Array) -> Array:
        """All the words of `lines`, which must be numbers."""
        values = self._numbers(lines)
        if values is None:
            raise self._bad_line(lines, "numbers", self._numbers)
        return values

    def _numbers(self, lines: Array) -> Array | None:
        values = numbers(self._selected(lines))
        return None if values is None or len(values) != self.counts[lines].sum() else values

    def table(self, lines: Array, least: int, most: int, fill: float = 0) -> Array:
        """A row for each line, of as many columns as the longest has, within `least` and `most`."""
        counts = self.counts[lines]
        if len(lines) == 0:
            return np.empty((0, least))
        if counts.min() < least:
            raise self.error(lines[counts.argmin()], f"expected {least} numbers; the file may be cut off")
        return rows(self.numbers(lines), counts, most, fill)

    def index_groups(self, lines: Array) -> Array:
        """The words of `lines`, such as 7, 7/8, 7//9 and 7/8/9, as rows. A missing number is 0."""
        values = self._index_groups(lines)
        if values is None:
            raise self._bad_line(lines, "indices", self._index_groups)
        return values

    def _index_groups(self, lines: Array) -> Array | None:
        text = self._selected(lines)
        words = expected = self.counts[lines].sum()
        sizes = None
        if b"/" in text:
            text = b" " + text.replace(b"//", b"/0/")
            starts = _word_starts(np.frombuffer(text.translate(_NUMERALS), np.uint8))
            firsts = np.flatnonzero(np.frombuffer(text, np.uint8)[starts - 1] != ord("/"))
            sizes, expected = np.diff(firsts, append=len(starts)), len(starts) if len(firsts) == words else -1
        values = numbers(text)
        if (
            values is None
            or len(values) != expected
            or (values.dtype.kind == "f" and (values % 1 != 0).any())
        ):
            return None
        return (values[:, None] if sizes is None else rows(values, sizes, 3, 0)).astype(np.int64, copy=False)

    def error(self, line: int, cause: str) -> ModelError:
        number = self._first_line + self._original.count(b"\n", 0, self._starts[line] - 1)
        return ModelError(f"line {number}: {cause}")

    def _selected(self, lines: Array) -> bytes:
        if len(lines) == 0:
            return b""
        gaps = np.flatnonzero(np.diff(lines) > 1)
        starts, ends = self._starts[lines[np.r_[0, gaps + 1]]], self._ends[lines[np.r_[gaps, -1]]] + 1
        if len(starts) == 1:
            return self._text[starts[0] : ends[0]].tobytes()
        return self._text[_within(starts, ends, len(self._text))].tobytes()

    def _bad_line(self, lines: Array, kind: str, read: Callable[[Array], Array | None]) -> ModelError:
        """Halve `lines`, which `read` fails on, down to the first one that is at fault."""
        while len(lines) > 1:
            first, second = np.array_split(lines, 2)
            lines = first if read(first) is None else second
        text = " ".join(
            self._data[self._starts[lines[0]] : self._ends[lines[0]]][:80].decode(errors="replace").split()
        )
        return self.error(lines[0], f"expected {kind} in {text!r}")


def rows(values: Array, counts: Array, most: int, fill: float) -> Array:
    """Runs of `counts` values as rows of equal length, cut at `most` or padded with `fill`."""
    longest = int(counts.max())
    if counts.min() == longest:
        return values.reshape(len(counts), longest)[:, :most]
    columns = np.arange(min(longest, most))
    taken = values.take((np.cumsum(counts) - counts)[:, None] + columns, mode="clip")
    return np.where(columns < counts[:, None], taken, fill)


def _word_starts(text: Array) -> Array:
    inked = text > _SPACE
    return np.flatnonzero(inked[1:] > inked[:-1]) + 1


def _within(starts: Array, ends: Array, size: int) -> Array:
    """A mask of the given ranges, which are in order and do not overlap."""
    lengths = np.diff(np.stack([starts, ends], axis=1).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
