"""The append-only log."""

import json
import time
from typing import Any, NamedTuple

from sigmasearch.project.storage.database import Database


class Line(NamedTuple):
    """A row of the log. docs/project-file.md lists the kinds."""

    number: int
    time: str
    kind: str
    reviewer: str
    position: int
    """The record that the line is about, or -1."""
    stage: str
    answer: str
    reason: str
    note: str
    origin: str
    detail: dict[str, Any]
    request: str | None

    def is_about_records_from(self, position: int) -> bool:
        """Whether it speaks of the record at this position or of any later one."""
        return bool(max(self.position, self.detail.get("into", -1)) >= position)


def read_lines(database: Database, first: int) -> list[Line]:
    """The lines from the number `first` on."""
    # One JSON value instead of many rows: each row would wait its turn for the interpreter lock.
    rows = database.value(
        "SELECT json_group_array(json_array(number, time, kind, reviewer, ifnull(position, -1), stage, "
        "answer, reason, note, origin, json(ifnull(detail, '{}')), request)) FROM log WHERE number >= ?",
        first,
    )
    return sorted(map(Line._make, json.loads(rows)))


def append_line(
    database: Database,
    kind: str,
    reviewer: str = "",
    position: int | None = None,
    *,
    stage: str = "",
    answer: str = "",
    reason: str = "",
    note: str = "",
    origin: str = "",
    detail: dict[str, Any] | None = None,
    request: str | None = None,
) -> int:
    """Write a line, and return its number."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    note = note.replace("\0", " ")  # SQLite's text functions stop at a NUL.
    return database.add_row(
        "INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(now, kind, reviewer, position, stage, answer, reason, note, origin),
        *(json.dumps(detail) if detail else None, request),
    )
