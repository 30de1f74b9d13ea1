"""A file of finished runs, one JSON line each, from which a study resumes."""

import contextlib
import json
import os
from pathlib import Path
from typing import Self

from sigmasearch.errors import InputError
from sigmasearch.experiments.study import Outcome

HEADER = b'{"sigmasearch": "finished runs"}\n'


class Journal:
    """Outcomes by the fingerprint of all that went into them, so one file can serve many studies."""

    def __init__(self, path: Path) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._path = path
        try:
            self._file = path.open("a+b", buffering=0)
        except OSError as error:
            raise InputError(f"Cannot keep finished runs in {path}: {error.strerror}.") from None
        self._file.seek(0)
        opening = self._file.read(len(HEADER))
        if not HEADER.startswith(opening):
            self._file.close()
            raise InputError(f"{path} is not a checkpoint, so it was left alone. Choose another name.")
        lines = self._file.read()
        for line in lines.splitlines():
            try:
                record = json.loads(line)
                self.outcomes[record["key"]] = Outcome(**record["outcome"])
            except ValueError, KeyError, TypeError:
                continue  # A line that an interruption cut short: that run is made again.
        self._file.write(HEADER[len(opening) :] + (b"\n" if lines and not lines.endswith(b"\n") else b""))

    def add(self, key: str, outcome: Outcome) -> None:
        line = json.dumps({"key": key, "outcome": outcome._asdict()}, separators=(",", ":"))
        self._file.write(line.encode() + b"\n")
        if outcome.seconds > 1:  # A quick run costs less to repeat than to force onto the disk.
            os.fsync(self._file.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()
        with contextlib.suppress(OSError):
            if self._path.stat().st_size == len(HEADER):  # The study failed before any run finished.
                self._path.unlink()
