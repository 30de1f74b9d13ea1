"""Excel and OpenDocument workbooks."""

import numpy as np
import polars as pl

from sigmasearch.formats.columns import header
from sigmasearch.formats.conventions import CONTINUED
from sigmasearch.formats.options import Options, choice_error, listed, shown
from sigmasearch.formats.readers.files import File, empty_file, parsing
from sigmasearch.formats.readers.workbook_sizes import check_workbook
from sigmasearch.formats.table import Table


def read_workbook(file: File, expected: header.Expected, options: Options) -> Table:
    import fastexcel

    with parsing(file.name, "an Excel workbook"):
        check_workbook(file)
        book = fastexcel.read_excel(file.data)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise choice_error(
                file.name, "sheet", f"there is no sheet {shown(options.sheet)}", book.sheet_names
            )
        grids = {}
        for name in book.sheet_names if options.sheet is None else [options.sheet]:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and (sheet.visible == "visible" or options.sheet):
                grids[name] = sheet.to_polars().fill_null("")
    if not grids:
        raise empty_file(file)

    samples = {name: grid.head(header.SAMPLE_ROWS).rows() for name, grid in grids.items()}
    firsts = {name: header.find_header(rows, expected, options) for name, rows in samples.items()}
    known = {name: expected.known(samples[name][first], options) for name, first in firsts.items()}
    likely = [name for name in grids if known[name] >= min(2, max(known.values()))]
    if len(likely) > 1:
        raise choice_error(file.name, "sheet", "several sheets could hold the table", likely)
    name = likely[0]
    grid, rows, first = grids[name], samples[name], firsts[name]
    has_header = header.names_columns(rows[first:], expected, options)
    start = first + has_header
    frame = grid.slice(start)
    frame.columns = header.column_names(rows[first], has_header)
    frame, names = _rejoined(frame, rows[first])
    frame = frame.with_columns(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
    lines = np.arange(start, len(grid)) + 1
    table = Table(file.name, "Excel", frame, lines, options, "row", has_header, decimal=".")
    if len(grids) > 1:
        table.notes.append(f"Read the sheet {shown(name)}, and not {listed(set(grids) - {name})}.")
    return header.tidy(table, names, skipped=sum(1 for row in rows[:first] if header.filled(row)))


def _rejoined(frame: pl.DataFrame, typed: header.Row) -> tuple[pl.DataFrame, header.Row]:
    """Put together the texts that we spread over several columns because no cell could hold them."""
    typed_as = dict(zip(frame.columns, typed, strict=True))
    for name in frame.columns:
        part = 2
        while (rest := CONTINUED.format(name=name, part=part)) in typed_as:
            frame = frame.with_columns(pl.col(name) + pl.col(rest)).drop(rest)
            del typed_as[rest]
            part += 1
    return frame, list(typed_as.values())
