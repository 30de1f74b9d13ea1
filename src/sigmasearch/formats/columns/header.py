"""Find the row that names the columns, below any title, export details or comments."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.numbers import column_numbers
from sigmasearch.formats.options import Options, shown
from sigmasearch.formats.table import Table, distinct_names
from sigmasearch.phrases import counted

SAMPLE_ROWS = 80

_YES, _NO = re.compile(r"(?i)relevant|included?"), re.compile(r"(?i)(ir|not |non-)relevant|excluded?")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|totaal|totale):?")

Row = Sequence[str]


@dataclass(frozen=True)
class Expected:
    """What kind of table is being looked for."""

    recognises: Callable[[str], bool]
    plain_list: bool
    """Whether it may be bare data with comments, separated by spaces and without a header."""

    def known(self, row: Row, options: Options) -> int:
        """How many of a row's cells look like column names."""
        chosen = {names.fold(name) for name in _chosen_names(options)}
        cells = {cell.strip() for cell in row[:200] if 0 < len(cell) <= 60}
        return sum(self.recognises(cell) or names.fold(cell) in chosen for cell in cells)


RECORDS = Expected(names.is_record_name, plain_list=False)
EDGES = Expected(names.is_link_name, plain_list=True)
LABELS = Expected(names.is_label_name, plain_list=True)
NUMBERS = Expected(names.is_id_name, plain_list=True)


def _chosen_names(options: Options) -> list[str]:
    single = (options.id_column, options.title_column, options.label_column, options.time_column)
    ends = (options.source_column, options.target_column, options.weight_column)
    return [*filter(None, single + ends), *options.text_column, *options.participant_columns]


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row], expected: Expected, options: Options) -> int:
    """The position of the table's first row, which is its header if it has one."""
    widths = [filled(row) for row in rows]
    if not any(widths):
        return 0
    counts = Counter(filter(None, widths))
    typical = max(counts, key=lambda width: (counts[width], width))
    # The first row that is about as full as most rows. An index column may leave one name empty.
    enough = typical if typical <= 2 else typical - 1
    full = [position for position, width in enumerate(widths) if width >= enough]
    # A title of many words is wider than a list that is separated by spaces, and an empty line follows it.
    first = next((n for n in full if widths[n] <= typical or widths[n + 1 : n + 2] != [0]), full[0])
    while first and widths[first - 1] > 1 and all(map(_is_number, filter(None, rows[first - 1]))):
        first -= 1  # Data with cells missing, and no title.
    if options.header is False:
        return first

    known = [expected.known(row, options) for row in rows[: SAMPLE_ROWS // 2]]
    best = max(range(len(known)), key=lambda position: (known[position], widths[position], -position))
    if not known[best]:
        return first
    # A data cell may happen to read "title", so one familiar name must be backed by the layout.
    set_apart = max(widths[:best], default=0) < widths[best] or (best > 0 and widths[best - 1] == 0)
    if known[best] >= 2 and not any(map(_is_number, rows[best])):
        return best
    if set_apart and (best <= first or not any(known[:best])):
        return best
    return next(
        (position for position in range(first + 1) if position < len(known) and known[position]), first
    )


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"\s*[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s*", cell) is not None


def names_columns(rows: Sequence[Row], expected: Expected, options: Options) -> bool:
    """Whether the first of these rows is a header, and not data."""
    if options.header is not None:
        return options.header
    first = [cell.strip() for cell in rows[0]]
    below = [[cell.strip() for cell in row] for row in rows[1:] if filled(row)]
    if len(first) > 3 and [cell for cell in first if cell] == list(map(str, range(filled(first)))):
        return True  # A data frame's default column names.
    if not expected.plain_list:  # Years may name columns, but 1.5 does not.
        return not (all(map(_is_number, first)) and not all(map(str.isdigit, first)))
    if any(map(_is_number, first)):
        return False
    if expected.known(first, options) >= 2:
        return True
    for position, cell in enumerate(first):
        column = [row[position] for row in below if position < len(row) and row[position]]
        has_digits = [any(map(str.isdigit, value)) for value in column]
        if cell and column and (all(map(_is_number, column)) or (all(has_digits) and cell.isalpha())):
            return True
    if any(cell and cell in row for cell in first for row in below):
        return False
    if _YES.fullmatch(first[-1]) and any(_NO.fullmatch(row[-1]) for row in below):
        return False  # A verdict, though it could also name the column.
    return expected.known(first, options) > 0 or _is_numbered_pair(first, below)


def _is_numbered_pair(row: Row, below: Sequence[Row]) -> bool:
    """Whether it starts like "author1" and "author2", above ids that look different."""
    pair = re.fullmatch(r"([a-z]{2,})[ _]?(?:1,\1[ _]?2|a,\1[ _]?b)", ",".join(row[:2]).casefold())
    return pair is not None and not any(re.fullmatch(rf"(?i){pair[1]}[ _]?\d+", each[0]) for each in below)


def column_names(first_row: Row, has_header: bool) -> list[str]:
    return distinct_names(first_row) if has_header else [f"column {n + 1}" for n in range(len(first_row))]


def tidy(table: Table, header: Row, skipped: int) -> Table:
    """Drop what spreadsheets leave behind: empty rows and columns, repeated headers, units and totals."""
    frame = table.frame
    used = [
        column
        for column, typed in zip(frame, header, strict=True)
        if (table.has_header and typed.strip()) or column.dtype != pl.String or (column != "").any()
    ]
    table.frame = frame = pl.DataFrame(used)
    if skipped:
        table.notes.append(f"Skipped {counted(skipped, table.unit)} above the table.")
    if not used:
        table.lines = table.lines[:0]
        return table
    if used[0].dtype != pl.String:  # Each row starts with a number, so each is data.
        return table
    table.keep(frame.select(pl.any_horizontal(pl.all() != "")).to_series().to_numpy())
    if table.has_header and len(used) > 1:
        same = [pl.nth(n) == column.name for n, column in enumerate(used[:20])]
        repeated = table.frame.select(pl.all_horizontal(same)).to_series().to_numpy()
        if repeated.any():
            table.notes.append(f"Skipped {repeated.sum():,} repeats of the header.")
            table.keep(~repeated)
    for row in reversed(_headings(table.frame) if table.has_header else []):
        _skip(table, row, f"heading {shown(table.frame.item(row, 0))}")
    if len(table) > 2 and table.has_header and _is_units(table.frame.head(SAMPLE_ROWS).rows()):
        _skip(table, 0, "units")
    if len(table) > 1 and _ends_in_totals(table.frame):
        _skip(table, len(table) - 1, "totals")
    return table


def _skip(table: Table, row: int, what: str) -> None:
    table.notes.append(f"Skipped the {what} on {table.unit} {table.lines[row]}.")
    table.keep(np.arange(len(table)) != row)


def _headings(frame: pl.DataFrame) -> list[int]:
    """The few rows that hold only a sentence, in a column of ids."""
    if frame.width < 3 or not (frame.to_series(1) == "").any():
        return []
    first, others = frame.to_series(), frame.drop(frame.columns[0])
    worded = first.str.contains(" ", literal=True)
    is_alone = others.select(pl.all_horizontal(pl.all() == "")).to_series()
    headings = is_alone & (first.str.count_matches(r"\S+") > 2)
    return (
        headings.arg_true().to_list()
        if headings.equals(worded) and worded.sum() <= min(5, len(frame) / 3)
        else []
    )


def _ends_in_totals(frame: pl.DataFrame) -> bool:
    row = frame.row(-1)
    label, *sums = filter(None, row)
    is_amount = [_is_number(re.sub(r"[^\w.,]", "", cell)) for cell in sums]
    if not (_TOTAL.fullmatch(label) and sums and all(is_amount)):
        return False
    # A word such as "sum" may be an id, so a full row must add up.
    columns = (column_numbers(column) for column in frame)
    return "" in row or any(c is not None and c[-1] and np.isclose(np.nansum(c[:-1]), c[-1]) for c in columns)


def _is_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has only short words, only above numbers, and nothing where ids would be."""
    units = [(position, cell) for position, cell in enumerate(rows[0]) if cell]
    return rows[0][0] in ("", "-") and all(
        len(cell) <= 12
        and not _is_number(cell)
        and any(row[position] for row in rows[1:])
        and all(_is_number(row[position]) for row in rows[1:] if row[position])
        for position, cell in units
    )
