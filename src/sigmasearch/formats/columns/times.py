"""Dates and times, in the many ways that people and programs write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import numpy as np
import polars as pl

from sigmasearch.arrays import Vector
from sigmasearch.errors import InputError
from sigmasearch.formats.columns.numbers import is_missing
from sigmasearch.formats.options import flag, shown
from sigmasearch.formats.table import Table

DAY = 86_400.0
_SPREADSHEET_EPOCH = 25_569  # 1 January 1970, in days.
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4})\b,?")
_COMPACT_DATE = r"^(19|20)\d\d[01]\d[0-3]\d$"
_CLOCK = re.compile(r"(?:(,? |T)\d\d?:\d\d(:\d\d)?(?:( ?)([AaPp][Mm])|(Z))?)?")
_HALF_OF_DAY = re.compile(r"(?i)(?<=\d) ?([ap])m\b")
_YEAR_1000 = datetime(1000, 1, 1, tzinfo=UTC).timestamp()


def read_times(table: Table, column: str) -> Vector:
    """Seconds, with NaN for an empty cell. Times without a zone are taken as UTC."""
    cells = table.text(column)
    missing = is_missing(cells).to_numpy()
    present = cells.filter(~missing)
    numbers = cells.cast(pl.Float64, strict=False).to_numpy()
    if (np.isfinite(numbers) | missing).all() and not present.str.contains(_COMPACT_DATE).all():
        return _as_seconds(table, np.where(missing, np.nan, numbers))

    # Millions of payments need a quicker way than Python's, and most are written like the first.
    day_first = _is_day_first(table, cells)
    layout = _layout(present[0], day_first) if len(present) else None
    times = _in_layout(cells, layout) if layout else np.full(len(cells), np.nan)
    left = np.isnan(times) & ~missing
    others = cells.filter(left).to_list()
    seconds = {cell: _parsed_time(cell, day_first) for cell in set(others)}
    times[left] = [seconds[cell] for cell in others]
    unread = np.isnan(times) & ~missing
    if unread.any() and not table.is_mail:  # Nobody can correct the headers of mail.
        row = int(unread.argmax())
        raise InputError(
            f"{table.where(row)}: {shown(cells[row])} is not a time. "
            f"Write it like 2024-03-31 14:05, or name another column with {flag('time_column', 'NAME')}."
        )
    return times


def _as_seconds(table: Table, numbers: Vector) -> Vector:
    """Tell the unit from the size: each gives a date between about 1970 and 2200 for different numbers."""
    typical = np.nanmedian(np.abs(numbers)) if not np.isnan(numbers).all() else 0
    for unit, per_second in (("nanoseconds", 1e9), ("microseconds", 1e6), ("milliseconds", 1e3)):
        if typical > 1e8 * per_second:
            table.notes.append(f"Read the times as {unit} since 1970.")
            return numbers / per_second
    if np.nanmin(numbers, initial=np.inf) > _SPREADSHEET_EPOCH and typical < 3 * _SPREADSHEET_EPOCH:
        table.notes.append("Read the times as a spreadsheet's day numbers.")
        return (numbers - _SPREADSHEET_EPOCH) * DAY
    table.notes.append("Read the times as seconds.")
    return numbers


def _is_day_first(table: Table, cells: pl.Series) -> bool:
    starts = cells.filter(cells.str.contains(r"^\d\d?[/.-]\d")).str.head(len("31/03/2024 "))
    dates = [date for start in starts.unique(maintain_order=True) if (date := _NUMERIC_DATE.match(start))]
    if any(int(date[1]) > 12 or date[2] == "." for date in dates):
        return True
    doubtful = [date for date in dates if int(date[1]) != int(date[3])]
    if doubtful and not any(int(date[3]) > 12 for date in dates) and not table.is_mail:
        row = cells.str.starts_with(doubtful[0].string).arg_true()[0]
        raise InputError(
            f"{table.where(row)}: {shown(cells[row])} could have the day or the month first. "
            "Write dates like 2024-03-31."
        )
    return False


def _layout(cell: str, day_first: bool) -> str | None:
    """The format of a date with or without a time of day, as `strptime` takes it."""
    dates = {
        r"\d{4}([-/])\d\d?\1\d\d?": r"%Y\1%m\1%d",
        r"\d\d?([/.-])\d\d?\1\d{4}": r"%d\1%m\1%Y" if day_first else r"%m\1%d\1%Y",
        r"\d\d?([ -])[A-Za-z]{3}\1\d{4}": r"%d\1%b\1%Y",
        r"\d\d? [A-Za-z]{4,} \d{4}": "%d %B %Y",
        r"[A-Za-z]{3} \d\d?, \d{4}": "%b %d, %Y",
        r"[A-Za-z]{4,} \d\d?, \d{4}": "%B %d, %Y",
    }
    for pattern, layout in dates.items():
        if (date := re.match(pattern, cell)) and (clock := _CLOCK.fullmatch(cell, date.end())):
            before, seconds, space, half_of_day, zone = clock.groups("")
            minutes = ":%M:%S" if seconds else ":%M"
            time = f"%I{minutes}{space}%p" if half_of_day else f"%H{minutes}{zone}"
            return date.expand(layout) + (before and before + time)
    return None


def _in_layout(cells: pl.Series, layout: str) -> Vector:
    """NaN for the cells that are written otherwise. Polars would take the 24 of 1/2/24 for a whole year."""
    times = cells.str.to_datetime(layout, strict=False, cache=False).dt.epoch("s").cast(pl.Float64).to_numpy()
    return np.where(times >= _YEAR_1000, times, np.nan)


def _parsed_time(cell: str, day_first: bool) -> float:
    cell = " ".join(cell.split())  # Some programs put a narrow space before PM.
    layout = _layout(cell, day_first)
    with suppress(ValueError, OverflowError):
        time = datetime.strptime(cell, layout) if layout else _standard_time(cell, day_first)
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    return np.nan


def _standard_time(cell: str, day_first: bool) -> datetime:
    """ISO 8601, or a date as in the header of an e-mail. Raises ValueError for anything else."""
    if date := _NUMERIC_DATE.match(cell):
        day, month = (date[1], date[3]) if day_first else (date[3], date[1])
        cell = f"{date[4]}-{month:0>2}-{day:0>2}{cell[date.end() :]}"
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    time = parsedate_to_datetime(_HALF_OF_DAY.sub("", cell))  # It would take PM for a time zone.
    half = _HALF_OF_DAY.search(cell)
    return time.replace(hour=time.hour % 12 + 12 * (half[1] in "Pp")) if half else time
