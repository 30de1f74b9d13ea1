"""Run compiled kernels on every core.

Plain threads, not Numba's parallel loops: those abort when two threads of a server enter them at once,
do not survive a fork, and compile several times slower.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import numba

_limits = [int(numba.config.NUMBA_NUM_THREADS)]  # type: ignore[attr-defined]


def thread_count() -> int:
    """The cores this process may use; the NUMBA_NUM_THREADS variable overrides it."""
    return min(_limits)


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Cap the threads of kernels and of BLAS, for a process that shares the machine with others."""
    from threadpoolctl import threadpool_limits

    _limits.append(count)
    try:
        with threadpool_limits(count):
            yield
    finally:
        _limits.remove(count)


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(1, _limits[0] - 1), thread_name_prefix="sigmasearch")


def in_parallel[Result](work: Callable[[int, int], Result], count: int) -> list[Result]:
    """Split range(count) into one stretch per core and call work(start, stop) on each."""
    parts = max(1, min(thread_count(), count))
    edges = [count * part // parts for part in range(parts + 1)]
    others = [_pool(os.getpid()).submit(work, edges[part], edges[part + 1]) for part in range(1, parts)]
    results = [work(edges[0], edges[1])]
    for part, other in enumerate(others, start=1):
        # On a busy machine a worker may not have woken yet; doing its part is quicker than waiting.
        results.append(work(edges[part], edges[part + 1]) if other.cancel() else other.result())
    return results


def side_by_side[Result](*jobs: Callable[[], Result]) -> list[Result]:
    """The results of jobs that release the interpreter lock."""
    stretches = in_parallel(lambda start, stop: [job() for job in jobs[start:stop]], len(jobs))
    return [result for stretch in stretches for result in stretch]
