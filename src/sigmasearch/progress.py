"""Progress of long work: a bar on stderr when that is a terminal, and a summary for other front ends."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

QUIET_SECONDS = 0.3  # Work that ends sooner never shows a bar.


@dataclass(eq=False)
class Task:
    description: str
    total: float
    done: float = 0


running: list[Task] = []


@contextmanager
def task(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Report on `total` units of work. Call the yielded function with each amount finished."""
    state = Task(description, total)
    started = time.monotonic()
    redraw: Callable[[], None] | None = None

    def advance(amount: float) -> None:
        nonlocal redraw
        state.done += amount
        if redraw is None and on_terminal and time.monotonic() - started > QUIET_SECONDS:
            redraw = _show(state, stack)
        if redraw is not None:
            redraw()

    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    with ExitStack() as stack:
        running.append(state)
        stack.callback(running.remove, state)
        yield advance


def _show(state: Task, stack: ExitStack) -> Callable[[], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
    row = bar.add_task(escape(state.description), total=state.total)
    return lambda: bar.update(row, completed=state.done)
