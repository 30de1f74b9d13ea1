"""Keep the model busy while people read, so that they never wait for it."""

import logging
import threading
import time
from typing import Self

from sigmasearch.project.project import Project

_POLL_SECONDS = 0.25  # How soon other processes' judgements are noticed.
_RETRY_SECONDS = 5.0
# In a busy team every answer overtakes everybody's prepared picks. Making them again without a rest would
# keep a core and the interpreter from the requests, so it gets a tenth of the time.
_REST_PER_SECOND_OF_WORK = 9
_LONGEST_REST_SECONDS = 2.0


class WorkAhead:
    """A thread that prepares, for every open item, the next item for each likely answer.

    `Project.next` hands a prepared item out without the model. For a lone reviewer it is the very item that
    the model would pick after the answer.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="sigmasearch-work-ahead", daemon=True)
        self.ready = False
        """Whether the model's set-up is over."""

    def start(self) -> None:
        self._thread.start()

    def stop(self, timeout: float | None = None) -> None:
        """End after the present step, waiting for that at most `timeout` seconds."""
        self._stopping.set()
        self._project.assigner.stirred.set()
        if self._thread.is_alive():
            self._thread.join(timeout)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run(self) -> None:
        assigner, rest_ends = self._project.assigner, 0.0
        while not self._stopping.is_set():
            assigner.stirred.clear()
            try:
                if not self.ready:
                    self._project.warm_up()
                    self.ready = True
                started = time.monotonic()
                if not assigner.prepare(renew=started >= rest_ends):
                    assigner.stirred.wait(_POLL_SECONDS)
                elif started >= rest_ends:
                    now = time.monotonic()
                    rest_ends = now + min(_REST_PER_SECOND_OF_WORK * (now - started), _LONGEST_REST_SECONDS)
            except Exception as error:
                # Nothing is lost: `next` does the work itself, and shows its caller the error if it recurs.
                self.ready = True
                if not self._stopping.is_set():
                    logging.getLogger(__name__).warning("Working ahead failed: %s", error)
                self._stopping.wait(_RETRY_SECONDS)
