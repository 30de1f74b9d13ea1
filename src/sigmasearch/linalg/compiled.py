"""The one way that kernels are compiled: lazily, cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with strict floating-point order."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """Compile with sums reordered for SIMD. Infinity and NaN keep their meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "nsz"})


def _compiled(function: Function, fastmath: bool | set[str]) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # Numba refuses to cache when neither the install nor the home folder is writable.
    with suppress(RuntimeError, AttributeError):  # With NUMBA_DISABLE_JIT there is no dispatcher at all.
        dispatcher.enable_caching()
    return cast(Function, dispatcher)
