"""Run a study on this machine's cores.

This process starts on the jobs at once. Workers are started only when the pace so far shows that they will
pay for themselves, and they take jobs from the other end of the queue, so they rarely repeat a set-up.
A job that fails in a worker is run again here, where its error has a full traceback.
"""

import contextlib
import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import cloudpickle
import psutil

from sigmasearch.experiments.study import Job, Outcome, Study
from sigmasearch.experiments.worker import Worker, WorkerError
from sigmasearch.linalg.memory import available_bytes
from sigmasearch.linalg.threads import limited_threads, thread_count

START_SECONDS = 1.5  # To start Python and load the compiled kernels.
PACE_SECONDS = 0.2  # How long to watch before trusting the pace.
MEMORY_MARGIN = 1.5  # Set-up briefly holds more than it keeps.
LIBRARIES_AS_LINKS = 200_000  # A graph that takes about as much memory as Python and the libraries do.

log = logging.getLogger("sigmasearch")


def run_locally(
    study: Study,
    jobs: Sequence[Job],
    workers: int | None,
    finish: Callable[[Job, Outcome], None],
    progress: Callable[[Job, int], None],
) -> None:
    """Call `finish` with each outcome, always on this thread. `workers` counts this process; None decides."""
    with contextlib.ExitStack() as stack:
        team = _Team(study, jobs, stack, finish)
        pace = _Pace() if workers is None else None
        if workers is not None:
            team.hire(min(workers, len(jobs)) - 1, with_job=True)

        def report(job: Job, answers: int) -> None:
            nonlocal pace
            progress(job, answers)
            team.collect()
            if pace is not None and pace.is_worth_help(job, answers, team.waiting):
                pace = None
                team.hire(min(thread_count() - 1, len(team.waiting), _room_for_workers(study, job)))

        while (job := team.next_job()) is not None:
            finish(job, study.run(job, partial(report, job)))
            if pace is not None:
                pace.answers_before += job.budget


class _Pace:
    """Estimates the time left from the time per answer since the first pick, which ends the set-up."""

    def __init__(self) -> None:
        self.answers_before = 0
        self._started = time.perf_counter()
        self._first_pick = 0.0
        self._next_look = 0.0

    def is_worth_help(self, job: Job, answers: int, waiting: Sequence[Job]) -> bool:
        now = time.perf_counter()
        if not self._first_pick:
            self._first_pick, self._next_look = now, now + PACE_SECONDS
        if now < self._next_look or not waiting:
            return False
        self._next_look = now + PACE_SECONDS
        left = job.budget - answers + sum(each.budget for each in waiting)
        seconds_left = left * (now - self._first_pick) / (self.answers_before + answers)
        return seconds_left > 1.5 * (START_SECONDS + self._first_pick - self._started)


class _Team:
    """The queue of jobs, and a thread for each worker that feeds it from the queue."""

    def __init__(
        self,
        study: Study,
        jobs: Sequence[Job],
        stack: contextlib.ExitStack,
        finish: Callable[[Job, Outcome], None],
    ) -> None:
        self.waiting = deque(jobs)
        self._study, self._stack, self._finish = study, stack, finish
        self._lock = threading.Lock()
        self._lent = 0
        self._returned: queue.SimpleQueue[tuple[Job | None, Outcome | WorkerError]] = queue.SimpleQueue()
        self._failed: deque[Job] = deque()
        self._failure: WorkerError | None = None
        stack.callback(self.collect)  # Runs that ended just before an interruption still count.

    def hire(self, count: int, with_job: bool = False) -> None:
        if count < 1:
            return
        threads = max(1, thread_count() // (count + 1))
        try:
            pickled = cloudpickle.dumps(self._study)
            for number in range(1, count + 1):
                worker = Worker(threads)
                first = self._lend() if with_job else None
                feeder = threading.Thread(
                    target=self._feed, args=(worker, number, pickled, first), daemon=True
                )
                feeder.start()
                self._stack.callback(_dismiss, worker, feeder)
        except Exception as error:  # Pickling fails with whatever the object's own methods raise.
            log.warning("The study cannot use more cores, and goes on without them: %s", error)
        else:
            self._stack.enter_context(limited_threads(threads))

    def next_job(self) -> Job | None:
        """A job for this process; None once all are finished."""
        while True:
            self.collect()
            if self._failed:
                return self._failed.popleft()
            with self._lock:
                if self.waiting:
                    return self.waiting.popleft()
                if not self._lent:
                    break
            with contextlib.suppress(queue.Empty):  # Windows delivers Ctrl-C only between waits.
                self._take_back(*self._returned.get(timeout=0.2))
        if self._failure is not None:
            log.warning("A worker stopped, and its runs were made in the main process: %s", self._failure)
        return None

    def collect(self) -> None:
        while not self._returned.empty():
            self._take_back(*self._returned.get())

    def _take_back(self, job: Job | None, result: Outcome | WorkerError) -> None:
        if isinstance(result, WorkerError):
            self._failure = result
        if job is None:
            return
        with self._lock:
            self._lent -= 1
        if isinstance(result, WorkerError):
            self._failed.append(job)
        else:
            self._finish(job, result)

    def _lend(self) -> Job | None:
        with self._lock:
            if not self.waiting:
                return None
            self._lent += 1
            return self.waiting.pop()

    def _feed(self, worker: Worker, number: int, pickled: bytes, job: Job | None) -> None:
        try:
            worker.hold(pickled)
            if job is None:
                # Set up before taking a job, so that the study never waits for a worker that is not ready.
                with self._lock:
                    likely = self.waiting[-1] if self.waiting else None
                if likely is not None:
                    worker.call("set_up", likely)
                job = self._lend()
            while job is not None:
                self._returned.put((job, worker.call("run", job)._replace(worker=f"worker {number}")))
                job = self._lend()
        except Exception as error:  # Whatever went wrong, the main thread must get its job back.
            self._returned.put((job, WorkerError(error)))


def _dismiss(worker: Worker, feeder: threading.Thread) -> None:
    worker.kill()
    feeder.join()
    worker.close()


def _room_for_workers(study: Study, job: Job) -> int:
    """How many more processes like this one fit in memory, allowing for larger data sets to come."""
    sizes = [len(task.items) + task.facts()["links"] for task in study.tasks]
    growth = (max(sizes) + LIBRARIES_AS_LINKS) / (sizes[job.task] + LIBRARIES_AS_LINKS)
    return int(available_bytes() / (psutil.Process().memory_info().rss * MEMORY_MARGIN * growth))
