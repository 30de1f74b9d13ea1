"""Warnings about work that went ahead, which must reach whoever asked for that work."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def warn(message: str, stacklevel: int = 2) -> None:
    """Give a Python warning, unless the caller is inside `collecting`."""
    collected = _collected.get()
    if collected is None:
        warnings.warn(message, stacklevel=stacklevel + 1)
    elif message not in collected:
        collected.append(message)


@contextmanager
def collecting() -> Iterator[list[str]]:
    """Gather this thread's or task's warnings. `warnings.catch_warnings` would mix in everybody else's."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)
