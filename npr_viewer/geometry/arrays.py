"""Array operations that are fast on millions of rows."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

CHUNK = 1 << 15  # rows whose temporaries stay in the processor's cache
THREADED = 8 * CHUNK  # with fewer rows, starting threads costs more than it saves
MOST_THREADS = 4  # this work is bound by memory bandwidth, so more threads gain little
ALL_EIGHT = 0x0101010101010101  # eight true booleans viewed as one integer, which tests a row at once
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
    """The dot product of each pair of rows, over their first three columns."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def unit(vectors: Array) -> Array:
    """Rows scaled to length 1. Zero rows stay zero."""
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-30)[..., None]


def adjugates(matrices: Array) -> Array:
    """Of (..., 3, 3) matrices: their inverses times their determinants, which singular ones have too."""
    x, y, z = np.moveaxis(matrices, -1, 0)
    return np.cross(np.stack([y, z, x], axis=-2), np.stack([z, x, y], axis=-2))


def fitted_centre(points: Array) -> Array:
    """Of the circle or the sphere that (n, 2) or (n, 3) points fit best (Kåsa 1976)."""
    return np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(axis=1))[0][:-1]


def quantile(values: Array, share: float) -> float:
    """The nearest of the values. numpy's own imports numpy.ma, which is a twentieth of a short run."""
    rank = round(share * (values.size - 1))
    return float(np.partition(values.ravel(), rank)[rank])


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    """Slices that cover `range(count)`."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]


def in_chunks(work: Callable[[slice], object], count: int) -> None:
    """Call `work` on each of `chunks(count)`, in any order."""
    if count <= CHUNK:
        work(slice(0, count))
    else:
        together([partial(work, rows) for rows in chunks(count)], count)


def together(jobs: Sequence[Callable[[], object]], rows: int) -> None:
    """Do jobs on several cores, if they have enough `rows` to pay for that: numpy releases the GIL."""
    waiting = iter(jobs)
    failures: list[BaseException] = []

    def drain() -> None:
        try:
            for job in waiting:
                job()
        except BaseException as error:
            failures.append(error)

    cores = 1 if rows < THREADED else min(os.cpu_count() or 1, len(jobs), MOST_THREADS)
    helpers = [threading.Thread(target=drain) for _ in range(cores - 1)]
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
    is_small = count <= CHUNK  # then a sparse table and wide indices still fit the processor's cache
    bits = max((count - 1).bit_length() + 2 if is_small else count.bit_length(), 4)
    slots = np.empty(count, np.int64 if is_small else np.int32)
    mixer = np.uint64(int(MIXER) * (2 * count + 1) % 2**64)  # each round of the recursion hashes differently

    def hash_keys(rows: slice) -> None:
        np.right_shift(keys[rows] * mixer, np.uint64(64 - bits), out=slots[rows], casting="unsafe")

    in_chunks(hash_keys, count)
    first = np.empty(count, np.int32) if is_small else slots
    if len(lost := _claim(slots, keys, 1 << bits, first)):
        first[lost] = lost.take(first_equal(keys.take(lost)))
    return first


def first_equal_pair(a: Array, b: Array, limit: int) -> Array:
    """`first_equal` for pairs of int32 indices, with `a` below `limit`. It overwrites `a`.

    Each `a` has its own few slots, so on a mesh the table is read mostly from the processor's cache.
    """
    room = min(len(a) * 4 // 3 // max(limit, 1) + 1, 1 << 15)

    def hash_pairs(rows: slice) -> None:
        mixed = b[rows].view(np.uint32) * np.uint32(MIXER >> np.uint64(32)) >> 16
        a[rows] = a[rows] * room + (mixed * room >> 16).view(np.int32)

    in_chunks(hash_pairs, len(a))
    lost = _claim(a, b, limit * room, a)  # pairs with one winner had one slot, and so the same `a`
    a[lost] = lost.take(first_equal(pair_keys(a.take(lost), b.take(lost))))
    return a


def _claim(slots: Array, keys: Array, size: int, winners: Array) -> Array:
    """Put the first row that has each row's slot in `winners`. Returns the rows that lost to another key."""
    table, lost = np.empty(size, np.int32), np.empty(len(keys), bool)
    for rows in reversed(chunks(len(keys))):  # so that the first key is the one that stays
        falling = np.arange(rows.stop - 1, rows.start - 1, -1, dtype=np.int32)
        table[slots[rows][::-1].astype(np.intp)] = falling  # a reversed view would take twice as long

    def look_up(rows: slice) -> None:
        table.take(slots[rows], out=winners[rows], mode="wrap")
        np.not_equal(keys.take(winners[rows], mode="wrap"), keys[rows], out=lost[rows])

    in_chunks(look_up, len(keys))
    return np.flatnonzero(lost)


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


def gather_axes(points: Array, index: Array) -> Array:
    """`points.T[:, index]`. numpy is quicker at taking single numbers than rows of three."""
    flat, first = points.ravel(), np.multiply(index, 3, dtype=np.intp, order="C")
    result = np.empty((3, *index.shape), points.dtype)
    for axis, row in enumerate(result):
        flat[axis:].take(first, out=row, mode="wrap")  # the quickest mode; no index is out of range
    return result


def row_keys(rows: Array) -> Array:
    """A uint64 hash of each row of float32, for `first_equal`."""
    keys = np.zeros(len(rows), np.uint64)
    for column in (rows + np.float32(0)).view(np.uint32).T:  # adding 0 turns −0 into 0
        keys = (keys + column) * MIXER
        keys ^= keys >> np.uint64(32)
    return keys


def pair_keys(a: Array, b: Array) -> Array:
    """One uint64 key for each pair of 32-bit indices."""
    return (a.astype(np.uint64) << np.uint64(32)) | b.astype(np.uint64)


def ranges(starts: Array, counts: Array, step: int = 1) -> Array:
    """The concatenation of an `arange` of `count` numbers from each `start`."""
    before = np.cumsum(counts) - counts
    return np.arange(0, step * counts.sum(), step) + np.repeat(starts - step * before, counts)


def morton_codes(points: Array) -> Array:
    """30-bit positions on a curve that fills the points' box (Morton 1966)."""
    low, high = bounds(points)
    spaced = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
    cells = ((points - low) * (1023 / max((high - low).max(), 1e-30))).astype(np.intp)
    return np.take(spaced, cells) @ (1, 2, 4)


def components(count: int, a: Array, b: Array) -> Array:
    """Connected components: for each of `count` nodes, the lowest node that the links a–b join it to."""
    root = np.arange(count, dtype=np.int32)
    for rows in chunks(len(a)):
        np.minimum.at(
            root, np.maximum(a[rows], b[rows], dtype=np.intp), np.minimum(a[rows], b[rows], dtype=np.int32)
        )
    for rows in chunks(count, CHUNK // 4):  # a node's root comes before it, so earlier chunks are final
        while ((above := root.take(root[rows])) != root[rows]).any():
            root[rows] = above
    left: dict[int, Array] = {}

    def keep_apart(rows: slice) -> None:
        ends = np.stack([root.take(a[rows]), root.take(b[rows])])
        left[rows.start] = ends.compress(ends[0] != ends[1], axis=1)

    in_chunks(keep_apart, len(a))
    links = np.hstack([left.pop(start) for start in sorted(left)])
    if links.size == 0:
        return root
    nodes, (a, b) = compacted(count, links)
    del links
    root[nodes] = nodes.take(components(len(nodes), a, b))
    return gather(root, root)


def vertex_components(count: int, faces: Array) -> Array:
    """`components` of the vertices that (n, 3) triangles join."""
    return components(count, faces[:, :2].ravel(), faces[:, 1:].ravel())


def compacted(count: int, index: Array) -> tuple[Array, Array]:
    """The distinct values of `index`, all under `count`, and its inverse: `np.unique` without a sort."""
    used = np.flatnonzero(is_among(count, index))
    number = np.empty(count, np.int32)
    number[used] = np.arange(len(used), dtype=np.int32)
    return used, gather(number, index.ravel()).reshape(index.shape)


def is_among(count: int, index: Array) -> Array:
    """Whether `index` holds each of `range(count)`."""
    found, flat = np.zeros(count, bool), index.ravel()

    def mark(rows: slice) -> None:
        found[flat[rows].astype(np.intp)] = True

    in_chunks(mark, len(flat))
    return found
