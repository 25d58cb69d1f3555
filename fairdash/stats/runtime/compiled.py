"""How loops are compiled by Numba. None may allocate, and none holds the interpreter's lock."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

# No reference counts, which threads would fight over at every call that passes an array.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _CacheIfRoom(FunctionCache):
    """The cache only saves time, so a full disk is no reason to stop."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, and kept on disk. The cache notices a change only in the file that defines the function."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    # Raised where neither the package's folder nor the user's cache folder can be written.
    with suppress(RuntimeError):
        compiled._cache = _CacheIfRoom(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """Called only from a kernel in the same file."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**_OPTIONS, **options)(function)
