"""Tuning glibc's allocator for a process that makes one file and ends.

Left alone, it maps fresh pages for each large array, and gives each thread a heap that no other reuses. A
fifth of a picture's time then goes on page faults, and its peak memory is a tenth higher.
"""

import ctypes
import os
import sys
import threading

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -3, -4, -8  # see mallopt(3)
LARGEST_BLOCK = 32 << 20  # bytes: a larger one is mapped by itself, and leaves no hole when it is freed
MOST_MAPS = 65_536  # glibc's default
HEAP = 512 << 20  # bytes that are kept for reuse
MOST_AHEAD = 128 << 20  # bytes: faulting in more would take longer than the work that it runs beside


def keep_one_heap(needed: int) -> None:
    """Have all threads share one heap. With another C library this does nothing.

    The bytes that are sure to be `needed` are faulted in on another core, which idles while Python imports.
    """
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        return
    # Pillow would build a large image of small blocks, which the heap would then keep.
    os.environ.setdefault("PILLOW_BLOCK_SIZE", "1024m")
    # Huge pages save a tenth of the time at best. A virtual machine hands its free ones back to its host,
    # and fetching those again can add a half.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    libc.mallopt(M_ARENA_MAX, 1)
    libc.mallopt(M_TRIM_THRESHOLD, HEAP)
    libc.mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK)
    libc.malloc.restype = ctypes.c_void_p
    libc.mallopt(M_MMAP_MAX, 0)
    spare = ctypes.c_void_p(libc.malloc(size := min(needed, MOST_AHEAD)))
    libc.mallopt(M_MMAP_MAX, MOST_MAPS)

    def touch() -> None:
        ctypes.memset(spare, 0, size)
        libc.free(spare)

    if spare:
        threading.Thread(target=touch, name="npr-viewer heap", daemon=True).start()
