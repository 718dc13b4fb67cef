"""Array operations that are fast on millions of rows."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

CHUNK = 1 << 15  # rows whose temporaries stay in the processor's cache
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / golden ratio: multiplying by it scatters keys


def bounds(points: Array) -> Array:
    """The (2, n) lowest and highest coordinates. On long arrays `axis=0` is twenty times as slow as this."""
    if len(points) > 4096 and points.flags.c_contiguous:
        wide = points[: len(points) // 256 * 256].reshape(-1, 256 * points.shape[1])
        points = np.vstack([np.stack([wide.min(axis=0), wide.max(axis=0)]).reshape(512, -1), points[-256:]])
    return np.array([points.min(axis=0), points.max(axis=0)], "f8")


def distinct_corners(faces: Array) -> Array:
    """Whether each triangle has three different vertices."""
    a, b, c = faces.T
    return (a != b) & (b != c) & (c != a)


def dot(a: Array, b: Array) -> Array:
    """Row by row, over the first three columns."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def unit(vectors: Array) -> Array:
    """Rows scaled to length 1. Zero rows stay zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)[..., None]


def in_chunks(work: Callable[[slice], object], count: int) -> None:
    """Call `work` on slices that cover `range(count)`, on several cores: numpy releases the GIL."""
    if count <= CHUNK:
        work(slice(0, count))
        return
    chunks = iter([slice(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK)])
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            for chunk in chunks:
                work(chunk)
        except BaseException as error:
            failures.append(error)

    helpers = [threading.Thread(target=drain) for _ in range(min(os.cpu_count() or 1, count // CHUNK, 4) - 1)]
    for helper in helpers:
        helper.start()
    drain()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]


def first_equal(keys: Array) -> Array:
    """For each uint64 key, the index of the first one that equals it.

    A hash table, filled in bulk: keys that lose their slot to another key go round again. This takes
    a fifth of the time of `np.unique`.
    """
    count = len(keys)
    bits = max(count.bit_length(), 4)
    slots = np.empty(count, np.int32)
    mixer = MIXER * np.array([2 * count + 1], np.uint64)  # another in each round

    def hash_keys(rows: slice) -> None:
        slots[rows] = (keys[rows] * mixer) >> np.uint64(64 - bits)

    in_chunks(hash_keys, count)
    table = np.empty(1 << bits, np.int32)
    for stop in range(count, 0, -CHUNK):  # backwards, so that the first key is the one that stays
        start = max(stop - CHUNK, 0)
        table[slots[start:stop][::-1].astype(np.intp)] = np.arange(stop - 1, start - 1, -1, dtype=np.int32)
    lost = np.empty(count, bool)

    def look_up(rows: slice) -> None:
        slots[rows] = table.take(slots[rows])
        lost[rows] = keys.take(slots[rows]) != keys[rows]

    in_chunks(look_up, count)
    table.resize(0, refcheck=False)
    again = np.flatnonzero(lost)
    if len(again):
        slots[again] = again.take(first_equal(keys.take(again)))
    return slots


def renumber(first: Array) -> tuple[Array, Array]:
    """From each row's group leader: the leaders, and each row's group number from 0 up."""
    leaders = np.flatnonzero(first == np.arange(len(first), dtype=np.int32))
    number = np.empty(len(first), np.int32)
    number[leaders] = np.arange(len(leaders), dtype=np.int32)
    return leaders, gather(number, first)


def gather(values: Array, index: Array) -> Array:
    """`values[index]`, without the 64-bit copy of the whole index that numpy would make."""
    result = np.empty(index.shape + values.shape[1:], values.dtype)
    in_chunks(lambda rows: values.take(index[rows], axis=0, out=result[rows], mode="clip"), len(index))
    return result


def pair_keys(a: Array, b: Array) -> Array:
    """One uint64 key for each pair of 32-bit indices."""
    return (a.astype(np.uint64) << np.uint64(32)) | b.astype(np.uint64)


def components(count: int, a: Array, b: Array) -> Array:
    """For each of `count` nodes, the lowest node that the links a–b connect it with."""
    root = np.arange(count, dtype=np.int32)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root.take(root), root):
            root = above
        a, b = root.take(a), root.take(b)
        apart = a != b
        a, b = a[apart], b[apart]
    return root
