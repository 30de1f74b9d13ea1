"""A worker process on this machine: both ends of its pipe.

It is a fresh interpreter that never imports the user's script, so the script needs no `__main__` guard.
The standard library's pools do import it, and loky's restarts any worker whose memory grows, which would
throw a prior's set-up away.
"""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import traceback
from typing import Any

_THREAD_VARIABLES = (
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",
)


class WorkerError(Exception):
    """The worker died, or its call raised."""


class Worker:
    """Holds one object in another process, and calls its methods."""

    def __init__(self, threads: int) -> None:
        environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        environment["PYTHONPATH"] = os.pathsep.join(str(folder) or os.curdir for folder in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )

    def hold(self, pickled: bytes) -> None:
        self.call("", pickled)

    def call(self, method: str, argument: Any) -> Any:
        assert self._process.stdin is not None and self._process.stdout is not None
        try:
            pickle.dump((method, argument), self._process.stdin)
            self._process.stdin.flush()
            failure, result = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerError("its process ended") from None
        if failure:
            raise WorkerError(failure)
        return result

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                assert pipe is not None
                pipe.close()


def serve() -> None:
    """Answer calls until the parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    with os.fdopen(os.dup(1), "wb") as replies, contextlib.suppress(EOFError):
        os.dup2(2, 1)  # A rule that prints must not write into the replies.
        held = None
        while True:
            method, argument = pickle.load(sys.stdin.buffer)
            try:
                if method:
                    reply = "", getattr(held, method)(argument)
                else:
                    held, reply = pickle.loads(argument), ("", None)
            except Exception as error:
                reply = traceback.format_exception_only(error)[-1].strip(), None
            pickle.dump(reply, replies)
            replies.flush()
