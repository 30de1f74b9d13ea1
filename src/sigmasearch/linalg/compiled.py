"""The one way that kernels are compiled: lazily, cached on disk, and free of the interpreter lock.

Numba takes about half a second to start, even with every kernel cached. That is most of a command that
makes one pick, so Numba is not imported until a kernel needs it, and `brief` kernels do without at first.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, cast

import numpy as np

INTERPRETED_SECONDS = 0.3  # Once plain Python has cost about as much as starting Numba, start it.
LONGEST_INTERPRETED = 2**17  # With a longer array, a single call might take longer than that.


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with strict floating-point order."""
    return cast(Function, _Kernel(function, fastmath=False))


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with sums reordered for SIMD. Infinity and NaN keep their meaning."""
    return cast(Function, _Kernel(function, fastmath={"reassoc", "contract", "nsz"}))


def brief[Function: Callable[..., Any]](function: Function) -> Function:
    """Let a kernel run as plain Python while the process has little to compute.

    It should take about one pass over its arrays, and the kernels that it calls should be brief too.
    """
    cast(_Kernel, function).is_brief = True
    return function


class _Kernel:
    interpreted_seconds = 0.0  # Of all kernels in this process.

    def __init__(self, function: Callable[..., Any], fastmath: bool | set[str]) -> None:
        update_wrapper(self, function)
        self._function, self._fastmath = function, fastmath
        self.is_brief = False

    def __call__(self, *arguments: Any) -> Any:
        if "numba" in sys.modules or not self._worth_interpreting(arguments):
            return self._compiled(*arguments)
        before, started = _Kernel.interpreted_seconds, time.thread_time()
        with np.errstate(all="ignore"):  # As in compiled code.
            result = self._function(*arguments)
        _Kernel.interpreted_seconds = before + time.thread_time() - started
        return result

    def _worth_interpreting(self, arguments: tuple[Any, ...]) -> bool:
        return (
            self.is_brief
            and _Kernel.interpreted_seconds < INTERPRETED_SECONDS
            and all(len(each) <= LONGEST_INTERPRETED for each in arguments if isinstance(each, np.ndarray))
        )

    @cached_property
    def _compiled(self) -> Any:
        import numba

        dispatcher = numba.njit(nogil=True, error_model="numpy", fastmath=self._fastmath)(self._function)
        # Numba refuses to cache when neither the install nor the home folder is writable.
        with suppress(RuntimeError, AttributeError):  # With NUMBA_DISABLE_JIT there is no dispatcher at all.
            dispatcher.enable_caching()
        return dispatcher

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global that it meets, so that one kernel can call another."""
        return self._compiled._numba_type_
