"""The rows of delimited text: all at once where they are regular, and otherwise one by one."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sigmasearch.arrays import Indices
from sigmasearch.formats import limits
from sigmasearch.formats.columns.header import filled
from sigmasearch.formats.identity.numbering import typed_length
from sigmasearch.formats.options import Options
from sigmasearch.formats.parts import Refused
from sigmasearch.formats.readers.delimited_layout import regular_layout
from sigmasearch.formats.table import cell_too_long, refusal

_CHUNK_CELLS = 1_000_000

# A row's first line, its last line, and its cells or else the reason why it has none.
Parsed = tuple[int, int, list[str] | str]


@dataclass
class Body:
    """The rows of a text: all below its first `skip` lines."""

    text: bytes
    skip: int
    separator: str
    columns: list[str]

    @cached_property
    def content(self) -> memoryview:
        """Without the line ends that close it, and without a copy."""
        start, end = start_of_line(self.text, self.skip), len(self.text)
        while end > start and self.text[end - 1] == ord("\n"):
            end -= 1
        return memoryview(self.text)[start:end]


@dataclass
class Rows:
    frame: pl.DataFrame
    lines: Indices
    is_trimmed: bool = False
    refused: list[Refused] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_rows(name: str, body: Body, options: Options, numbered: bool) -> Rows:
    """With `numbered`, the first two columns may come as whole numbers."""
    return _read_regular(name, body, numbered) or _read_irregular(name, body, options)


def start_of_line(text: bytes, line: int) -> int:
    """Where a line starts, counted from 0, or else where the text ends."""
    start = 0
    for _ in range(line):
        start = text.find(b"\n", start) + 1
        if not start:
            return len(text)
    return start


def split_lines(text: str) -> list[str]:
    return [line + "\n" for line in text.split("\n")]


def parse_rows(name: str, lines: list[str], separator: str, offset: int = 0) -> Iterator[Parsed]:
    """Parse strictly, and after a broken row start again on its next line, so that it swallows nothing."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                first, done = done + 1, start + reader.line_num
                yield offset + first, offset + done, cells
        except csv.Error as error:
            # A quotation mark that is never closed also makes a long cell, but then it is the only fault.
            never_closed = lines[done].count('"') % 2 and len(lines[done]) < limits.CELL_CHARACTERS
            if "field limit" in str(error) and not never_closed:
                raise cell_too_long(f"{name}, line {offset + done + 1}") from None
            done += 1
            yield offset + done, offset + done, _loosely_quoted(lines[done - 1], separator)


def _loosely_quoted(line: str, separator: str) -> list[str] | str:
    """Read a line whose quotation marks pair up but break the rules, as in `"Cats" and dogs,1999`."""
    if line.count('"') % 2:
        return "a quotation mark opens a cell and is never closed"
    between = re.escape(separator)
    cell = rf' *"((?:[^"]|"")*+)" *(?:{between}|\Z)|([^{between}]*)(?:{between}|\Z)'
    text, cells, position = line.rstrip("\n"), [], 0
    for match in re.finditer(cell, text):
        if match.start() == len(text) and position and not text.endswith(separator):
            break
        if match[1] is None and match[2].count('"') % 2:
            return "a quotation mark inside a quoted cell is not doubled"
        cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        position = match.end()
    return cells


def _read_regular(name: str, body: Body, numbered: bool) -> Rows | None:
    """The fast path, for when every row is full or an empty line.

    Polars repairs broken rows without saying so, so it is only given text that is known to have none.
    """
    layout = regular_layout(body.content, body.separator, len(body.columns)) if body.content else None
    if layout is None:
        return None
    count = len(layout.lines)
    limits.check_shape(name, int(np.count_nonzero(layout.is_filled)), len(body.columns))
    frame = _with_numbered_ends(body, count) if numbered else None
    if frame is None:
        frame = _parsed(body, dict.fromkeys(body.columns, pl.String), count)
    if frame is None:
        return None
    lines = np.add(layout.lines, body.skip + 1, out=layout.lines)
    if not layout.is_filled.all():
        frame, lines = frame.filter(layout.is_filled), lines[layout.is_filled]
    return Rows(frame, lines, layout.is_trimmed)


def _with_numbered_ends(body: Body, count: int) -> pl.DataFrame | None:
    """Faster still, for when each line starts with two plain whole numbers."""
    if len(body.columns) < 2 or not re.match(rb"[0-9]+[^0-9][0-9]", body.content):
        return None
    ends = body.columns[:2]
    frame = _parsed(body, dict.fromkeys(body.columns, pl.String) | dict.fromkeys(ends, pl.UInt32), count)
    if frame is None or any(column.null_count() for column in frame):
        return None
    frame = frame.with_columns(frame.get_column(end).rechunk() for end in ends)
    # The cells account for every byte only if no id was written like 007.
    size = sum(map(typed_length, frame)) + frame.height * frame.width - 1
    return frame if size == len(body.content) else None


def _parsed(body: Body, schema: Any, count: int) -> pl.DataFrame | None:
    """None if a row has too many cells. Empty lines become rows."""
    try:
        frame = pl.read_csv(
            body.text, has_header=False, skip_lines=body.skip, separator=body.separator, schema=schema
        )
    except pl.exceptions.PolarsError:
        return None
    closing_lines = len(body.text) - start_of_line(body.text, body.skip) - len(body.content)
    return frame.head(count) if len(frame) == count + max(closing_lines - 1, 0) else None


def _read_irregular(name: str, body: Body, options: Options) -> Rows:
    columns = body.columns
    width, schema = len(columns), dict.fromkeys(columns, pl.String)
    parsed = parse_rows(name, split_lines(str(body.content, "utf-8")), body.separator, body.skip)
    refused: list[Refused] = []
    chunks: list[pl.DataFrame] = []
    flat: list[str] = []
    lines: list[int] = []
    short: list[int] = []
    above: Sequence[str] = []

    def flush() -> None:
        limits.check_shape(name, len(lines), width)
        chunks.append(pl.DataFrame({c: flat[n::width] for n, c in enumerate(columns)}, schema=schema))
        flat.clear()

    for line, _, cells in parsed:
        row = cells
        if isinstance(cells, str) or len(cells) != width:
            if not isinstance(cells, str) and not filled(cells):
                continue
            if fault := _fault(cells, above, width):
                if not options.skip_bad_rows:
                    raise refusal(f"{name}, line {line}", *fault)
                refused.append(Refused(line, fault[0]))
                continue
            if len(cells) < width:
                short.append(line)
            row = [*cells, *[""] * width][:width]
        above = cells
        flat += row
        lines.append(line)
        if len(flat) >= _CHUNK_CELLS:
            flush()
    flush()
    rows = Rows(pl.concat(chunks), np.array(lines, dtype=np.int64), refused=refused)
    if short:
        rows.notes.append(
            f"Rows that end early have empty last cells: {len(short):,}, the first on line {short[0]}."
        )
    return rows


def _fault(cells: list[str] | str, above: Sequence[str], width: int) -> tuple[str, str] | None:
    """Why a row does not fit the table, and the fix. Empty cells at the end may be missing or extra."""
    if isinstance(cells, str):
        return cells, 'Close it, and write a quotation mark that is part of the text as ""'
    if filled(cells[width:]):
        cause = f"the row has {len(cells)} cells, but the table has {width} columns"
        return cause, "Put quotation marks around any text that holds the separator"
    completes_above = (
        len(above) + len(cells) == width + 1 and width > max(3, len(cells)) and len(above[-1].split()) > 3
    )
    # After a full row that starts with an id and ends empty, a lone cell is a heading and no broken line.
    is_heading = len(above) == width and not above[-1] and " " not in above[0] and len(cells[0].split()) > 2
    if (len(cells) == 1 and width > 2 and not is_heading) or completes_above:
        cause = f"the row has only {len(cells)} of the table's {width} columns"
        return cause, "Put quotation marks around any text that holds a line break"
    return None
