"""CSV, TSV and lists separated by spaces: find the separator and the header, and make the table."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np
import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats import limits
from sigmasearch.formats.columns.header import (
    EDGES,
    SAMPLE_ROWS,
    Expected,
    column_names,
    filled,
    find_header,
    names_columns,
    tidy,
)
from sigmasearch.formats.conventions import FORMULA_START
from sigmasearch.formats.options import Options
from sigmasearch.formats.readers.delimited_rows import (
    Body,
    Parsed,
    parse_rows,
    read_rows,
    split_lines,
    start_of_line,
)
from sigmasearch.formats.readers.files import File
from sigmasearch.formats.table import Table, refusal

_NO_SEPARATOR = "\x1f"
_SEPARATORS = ("\t", ";", ",", "|")
_COMMENT = r"(?m)^[#%](?:[ \t#%].*)?$"


def read_delimited(file: File, expected: Expected, options: Options) -> Table:
    # The text stays in bytes throughout, since a large file would be copied at each change of form.
    text, separator = file.utf8, options.separator
    if declared := re.match(rb'(?i)"?sep=([\t -~])"?.*', text):  # Excel's own hint.
        text, separator = text[declared.end() :], separator or declared[1].decode()
    if expected.plain_list:
        text = _without_annotations(text)
    if separator is None and not expected.plain_list and _is_prose(_first_lines(text), expected, options):
        return _read_lines(file.name, text, options)
    if separator in (None, "\t"):
        text = _with_tabs_first(text)
    separator = separator or _find_separator(file.name, _first_lines(text), expected, options)
    if separator == " ":
        text = _single_spaced(text)

    sample = list(islice(parse_rows(file.name, _first_lines(text), separator), SAMPLE_ROWS))
    rows = _cells(sample)
    first = find_header(rows, expected, options)
    for line, _, cells in sample[: first + 1]:
        if isinstance(cells, str) and not expected.known(rows[first], options):
            raise refusal(f"{file.name}, line {line}", cells, "Correct the quotation marks")
    if not filled(rows[first]):
        raise InputError(f"{file.name} holds no rows.")
    has_header = names_columns(rows[first:], expected, options)
    header = rows[first] if has_header else [""] * _usual_width(rows[first:])
    limits.check_shape(file.name, 0, len(header))
    skip = sample[first][1] if has_header else sample[first][0] - 1

    columns = column_names([re.sub(f"^'({FORMULA_START})", r"\1", name) for name in header], has_header)
    found = read_rows(file.name, Body(text, skip, separator, columns), options, numbered=expected is EDGES)
    frame = found.frame
    if b"'" in text:
        frame = pl.DataFrame(map(_without_formula_guards, frame))
    kind = {"\t": "TSV", " ": "space-separated text"}.get(separator, "CSV")
    table = Table(file.name, kind, frame, found.lines, options, is_trimmed=found.is_trimmed)
    table.has_header, table.refused, table.notes = has_header, found.refused, found.notes
    table.decimal = "," if separator == ";" else None
    return tidy(table, header, skipped=sum(1 for row in rows[:first] if filled(row)))


def _without_formula_guards(cells: pl.Series) -> pl.Series:
    is_guarded = cells.dtype == pl.String and cells.str.starts_with("'").any()
    return cells.str.replace(f"^'({FORMULA_START})", "$1") if is_guarded else cells


def _is_prose(lines: list[str], expected: Expected, options: Options) -> bool:
    """Whether this is a text on each line: the first is a sentence, and no row nearby names columns."""
    sample = [line.strip() for line in lines[:SAMPLE_ROWS] if line.strip()]
    if options.header or not sample or len(sample[0].split()) < 5 or sample[0].startswith('"'):
        return False
    if any(expected.known(re.split(r"[,;|\t]", line), options) for line in sample[:20]):
        return False
    # In a sentence, a space follows each comma.
    return not any(re.search(r"\t|\||[,;](?![\s\d\"'”’])|\D[,;]\d", line + " ") for line in sample)


def _read_lines(name: str, text: bytes, options: Options) -> Table:
    lines = _as_cell(text).str.split("\n")[0].alias("text")
    frame, numbers = lines.to_frame(), np.arange(1, len(lines) + 1)
    table = Table(name, "lines of text", frame, numbers, options, has_header=False, roles={"text": "text"})
    table.keep((table.text("text") != "").to_numpy())
    return table


def _with_tabs_first(text: bytes) -> bytes:
    """Where every line has the same number of tabs, a quotation mark cannot open a cell of several lines.

    Databases write TSV without any quoting, so the marks that do not enclose a cell are made part of it.
    """
    tabs = text.count(b"\t", 0, text.find(b"\n"))
    if not tabs or b'"' not in text:
        return text
    lines = _as_cell(text).str.split("\n")[0]
    if not (lines.filter(lines != "").str.count_matches("\t") == tabs).all():
        return text
    cell = pl.element()
    is_stray = cell.str.contains('"') & ~cell.str.contains(r'^ *"(?:[^"]|"")*" *$')
    quoted = pl.when(is_stray).then('"' + cell.str.replace_all('"', '""') + '"').otherwise(cell)
    return lines.str.split("\t").list.eval(quoted).list.join("\t").str.join("\n").cast(pl.Binary).item()


def _without_annotations(text: bytes) -> bytes:
    """Blank the comments of an edge list, and unwrap the attributes that NetworkX writes."""
    if b"#" in text or b"%" in text:
        text = _replaced(text, _COMMENT, "")
    if text[-1000:].rstrip().endswith(b"}"):
        text = _replaced(text, r"(?m)\{.*'weight': (?:np\.\w+\()?([^,})]+).*\}$", "$1")
        text = _replaced(text, r"(?m)\{(?:'.*)?\}$", "1")
    return text


def _single_spaced(text: bytes) -> bytes:
    if b"\t" in text or b"  " in text:
        text = _replaced(text, r"[ \t]{2,}|\t", " ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _replaced(text: bytes, pattern: str, replacement: str) -> bytes:
    # Polars scans 100 MB in a fraction of the time that `re` needs.
    return _as_cell(text).str.replace_all(pattern, replacement).cast(pl.Binary).item()


def _as_cell(text: bytes) -> pl.Series:
    return pl.Series([text]).cast(pl.String)


def _first_lines(text: bytes) -> list[str]:
    return split_lines(text[: start_of_line(text, 2_000)].decode().removesuffix("\n"))


def _cells(sample: Sequence[Parsed]) -> list[list[str]]:
    return [[] if isinstance(cells, str) else cells for _, _, cells in sample]


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = [len(row) for row in rows if filled(row)] or [1]
    return max(sorted(set(widths), reverse=True), key=widths.count)


def _find_separator(name: str, lines: list[str], expected: Expected, options: Options) -> str:
    def merit(separator: str) -> tuple[int, bool, float, int]:
        source = [" ".join(line.split()) for line in lines[:200]] if separator == " " else lines
        sample = list(islice(parse_rows(name, source, separator), SAMPLE_ROWS))
        rows = _cells(sample)
        first = find_header(rows, expected, options)
        width = len(rows[first])
        known = expected.known(rows[first], options)
        # Rows above a familiar header are a title. Otherwise they are rows that do not fit.
        below = [
            cells
            for _, _, cells in sample[first if known else 0 :]
            if isinstance(cells, str) or filled(cells)
        ]
        agreeing = sum(isinstance(cells, list) and len(cells) == width for cells in below) / (len(below) or 1)
        if width == 1:  # Any line is a row of one column, so a familiar word in it proves little.
            known = int(
                known
                and not expected.plain_list
                and re.fullmatch(r"\s*\w+( \w+)?\s*", rows[first][0]) is not None
            )
        if separator == _NO_SEPARATOR and any(mark in "".join(rows[first]) for mark in _SEPARATORS):
            agreeing = 0
        return known, width > 1 and (known > 0 or agreeing > 0.5), agreeing, width

    start = "".join(lines[:SAMPLE_ROWS])
    merits = {sep: merit(sep) for sep in (*(s for s in _SEPARATORS if s in start), _NO_SEPARATOR)}
    best = max(merits, key=merits.__getitem__)
    if expected.plain_list:
        decimal_commas = re.fullmatch(r"(?:\s*[^\s,]+ +[^\s,]+ +\d+(?:,\d+)? *\n)+\s*", start)
        if decimal_commas or not merits[best][1] or (best == "\t" and merit(" ")[2] == 1 > merits[best][2]):
            return " "
    return best
