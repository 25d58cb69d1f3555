"""Whether there is room for another file, and giving memory back once a visitor's data has been dropped."""

import ctypes
import gc
import platform
from pathlib import Path

import psutil
import pyarrow

from fairdash.data.capacity import MEGABYTE
from fairdash.errors import InputError

_BYTES_NEEDED_FOR_EACH = 7
"""A CSV with its table takes some six times its size."""
_KEPT_FOR_OPEN_CASES = 200 * MEGABYTE
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_CONTAINER = Path("/sys/fs/cgroup")


def require_memory_for(size: int) -> None:
    """Running out of memory would end the server, and with it every case that it holds."""
    needed, free = _BYTES_NEEDED_FOR_EACH * size + _KEPT_FOR_OPEN_CASES, free_memory()
    if needed > free:
        raise InputError(
            f"There is not enough free memory for this file: it needs about {needed // MEGABYTE:,} MB, and "
            f"{free // MEGABYTE:,} MB are free. Nothing that is open has been dropped. Save and forget a case, or "
            "close other programs, and then try again."
        )


def free_memory() -> int:
    """In bytes: the machine's or, where that is less, the container's."""
    free: int = psutil.virtual_memory().available
    try:
        used = dict(line.split() for line in (_CONTAINER / "memory.stat").read_text().splitlines())["anon"]
        return min(free, int((_CONTAINER / "memory.max").read_text()) - int(used))
    except (OSError, ValueError, KeyError):
        return free


def use_returnable_memory() -> None:
    """Arrow's own allocator keeps most of the pages that it has freed, even when asked for them.

    Left to itself, the C library also keeps up to 64 MB for each thread, which `malloc_trim` does not reach.
    """
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2 * MEGABYTE)
        # Fixing the first stops this one from adapting, and every array would then be mapped afresh.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 * MEGABYTE)


def return_memory() -> None:
    """Free what is tied in cycles. Both allocators would then keep the freed pages, contents and all, for reuse."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
