"""Tuning glibc's allocator for a process that makes one file and ends.

Left alone, it maps fresh pages for each large array, and gives each thread a heap that no other reuses. A
fifth of a picture's time then goes on page faults, and its peak memory is a tenth higher.
"""

import ctypes
import os
import sys
import threading
from functools import cache

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # see mallopt(3)
MADV_HUGEPAGE = 14
LARGEST_BLOCK = 32 << 20  # bytes: a larger one is mapped by itself, and leaves no hole when it is freed
HEAP = 512 << 20  # bytes that are kept for reuse
MOST_AHEAD, PIECE = 192 << 20, 4 << 20  # bytes that are faulted in: in all, and at a time


@cache
def _glibc() -> ctypes.CDLL | None:
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        return None
    libc.malloc.restype = ctypes.c_void_p
    return libc


def keep_one_heap() -> None:
    """Have all threads share one heap. With another C library this does nothing."""
    if libc := _glibc():
        # Pillow would build a large image of small blocks, which the heap would then keep.
        os.environ.setdefault("PILLOW_BLOCK_SIZE", "1024m")
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # see `fault_in`
        libc.mallopt(M_ARENA_MAX, 1)
        libc.mallopt(M_TRIM_THRESHOLD, HEAP)
        libc.mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK)


def fault_in(needed: int) -> None:
    """Have another core add the bytes that will be `needed` to the heap, as huge pages.

    Only this asks for huge pages, and nothing waits for it. A virtual machine hands its free ones back to
    its host, and then takes ten times as long over them as over small pages.
    """
    if not (libc := _glibc()):
        return
    pieces = [at for _ in range(min(needed, MOST_AHEAD) // PIECE) if (at := libc.malloc(PIECE))]
    for at in pieces:
        libc.madvise(ctypes.c_void_p(at - at % libc.getpagesize()), PIECE + libc.getpagesize(), MADV_HUGEPAGE)

    def touch() -> None:
        for at in pieces:
            ctypes.memset(at, 0, PIECE)
            libc.free(ctypes.c_void_p(at))

    if pieces:
        threading.Thread(target=touch, name="npr-viewer heap", daemon=True).start()
