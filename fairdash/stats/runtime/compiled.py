"""How loops are compiled by Numba. None may allocate, and none holds the interpreter's lock."""

from collections.abc import Callable
from typing import Any

import numba

# No reference counts, which threads would fight over at every call that passes an array.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Called from Python, and kept on disk. The cache notices a change only in the file that defines the function."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache folder can be written.
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Called only from a kernel in the same file."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**_OPTIONS, **options)(function)
