"""Time and peak memory."""

import multiprocessing
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil


def seconds(work, repeats=1):
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def step_times(goal, answers, steps):
    """The time of each tell and ask, after the first ask, which includes set-up."""
    answers, item = np.asarray(answers).tolist(), goal.ask()
    stamps = [time.perf_counter()]
    for _ in range(steps):
        goal.tell(item, answers[item])
        item = goal.ask()
        stamps.append(time.perf_counter())
    return np.diff(stamps)


def peak_bytes():
    """The most memory that this process has held."""
    if (status := Path("/proc/self/status")).exists():  # Linux's getrusage inherits the parent's peak.
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class ChildrenWatch:
    """The most memory that any one child process holds while this is open, sampled every 50 ms."""

    def __enter__(self):
        self.peak_bytes, self._closed = 0, threading.Event()
        self._thread = threading.Thread(target=self._sample)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()

    def _sample(self):
        while not self._closed.wait(0.05):
            for child in psutil.Process().children():
                with suppress(psutil.Error):
                    self.peak_bytes = max(self.peak_bytes, child.memory_info().rss)


def in_fresh_process(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def duration(value):
    for unit, name in ((1, "s"), (1e-3, "ms")):
        if value >= unit:
            return f"{value / unit:.{int(value < 10 * unit)}f} {name}"
    return f"{value * 1e6:.0f} µs"


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
