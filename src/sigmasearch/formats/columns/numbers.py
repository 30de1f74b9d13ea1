"""Numbers as people and spreadsheets write them: decimal commas, grouped thousands, currencies, brackets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from sigmasearch.arrays import Vector
from sigmasearch.errors import InputError
from sigmasearch.formats.conventions import cell_text
from sigmasearch.formats.options import flag, shown
from sigmasearch.formats.table import Table

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", ".")
_STRAY_SHARE = 0.02  # A column of numbers may hold this share of cells such as "<5" or "unknown".

_CURRENCY = r"(?:\p{Sc}|US\$|R\$|kr\.?|zł|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|BTC|ETH)"
_GROUPS = r"\d{{1,3}}(?:(?:{0}\d\d)*{0}\d{{3}}|(?:{0}\d{{3}})+)"  # Indian grouping included.
_FORMS = {
    ".": rf"^[-+]?(?:(?:\d+|{_GROUPS.format('[, ]')})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$",
    ",": rf"^[-+]?(?:(?:\d+|{_GROUPS.format('[. ]')})(?:,\d*)?|,\d+)(?:[eE][-+]?\d+)?$",
}


class AmbiguousNumberError(InputError):
    def __init__(self, message: str, row: int = 0):
        super().__init__(message)
        self.row = row


def parse_numbers(cells: pl.Series, decimal: str | None = None, *, likely: str | None = None) -> Vector:
    """Floats, with NaN for cells that are not numbers.

    One decimal mark holds for the whole column. Cells such as "1,234" allow both, and raise
    AmbiguousNumberError unless a point is `likely`. "1.234" does so if a comma is.
    """
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).to_numpy(writable=True)
    if decimal != "." and (numbers := _with_plain_decimal_commas(cells)) is not None:
        return numbers
    plain = cells.cast(pl.Float64, strict=False)
    if decimal is None and likely is None and _groups_by_points(cells):
        likely = ","
    if not plain.null_count() and ("," not in (decimal, likely) or not _holds(cells, ".")):
        return plain.to_numpy(writable=True)
    text = _bare(cells)
    fits = {mark: text.str.contains(form) & ~_zero_group(text, mark) for mark, form in _FORMS.items()}
    if decimal is None:
        only_point, only_comma = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
        decimal = "," if only_comma > only_point else "."
        doubtful = fits["."] & fits[","] & text.str.contains("[.,]" if likely == "," else ",")
        if not only_point and not only_comma and likely != "." and doubtful.any():
            row = doubtful.arg_true()[0]
            raise AmbiguousNumberError(
                f"the mark in {shown(cells[row])} could set off decimals or thousands. "
                f"Pass {flag('decimal', ',')} or {flag('decimal', '.')} to say which is the decimal mark.",
                row,
            )
    digits = text.str.replace_all("[, ]" if decimal == "." else "[. ]", "").str.replace(",", ".")
    values = digits.cast(pl.Float64, strict=False).to_numpy()
    infinite = plain.is_infinite().fill_null(False).to_numpy()
    return np.where(fits[decimal].to_numpy() | infinite, values, np.nan)


def _with_plain_decimal_commas(cells: pl.Series) -> Vector | None:
    """The numbers, if all are like 12 or 12,5 and an early one shows that its comma is the decimal mark."""
    if not cells.head(1000).str.contains(r",[0-9]{1,2}$").any():
        return None
    cell = pl.first()
    number = cell.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_plain = cell.str.contains(r"^[0-9]+(,[0-9]+)?$")
    numbers = cells.to_frame().lazy().select(pl.when(is_plain).then(number)).collect().to_series()
    return None if numbers.null_count() else numbers.to_numpy(writable=True)


def _holds(cells: pl.Series, mark: str) -> bool:
    return any(part.str.contains(mark, literal=True).any() for part in (cells.head(1000), cells))


def _groups_by_points(cells: pl.Series) -> bool:
    """Whether 1.500 stands beside 12. Decimals would be written 1.5 and 12, or 1.500 and 12.000."""
    ends_in_zero = cells.filter(cells.str.ends_with("0"))
    return ends_in_zero.str.contains(r"\.\d\d0$").any() and not cells.str.contains(".", literal=True).all()


def _zero_group(text: pl.Series, decimal: str) -> pl.Series:
    """0,125 has no thousands."""
    return text.str.contains(r"^[-+]?0\d*," if decimal == "." else r"^[-+]?0\d*\.")


def _bare(cells: pl.Series) -> pl.Series:
    """Without currency, and with any way of marking a negative number turned into a leading minus."""
    if not cells.str.contains(r"[^0-9.,]").any():
        return cells
    return (
        cells.str.normalize("NFKC")
        .str.replace_all("[−–]", "-")
        .str.replace_all("['’]", " ")
        .str.replace_all(rf"\s*{_CURRENCY}\s*", "")
        .str.strip_chars()
        .str.replace(r"^\((.*)\)$|^(.*\d)-$", "-$1$2")
    )


def table_numbers(table: Table, column: str) -> Vector:
    """A column of a table, where an ambiguous number is an error that names its line."""
    cells = table.frame.get_column(column)
    cells = cells if cells.dtype.is_numeric() else table.text(column)
    decimal, likely = table.options.decimal, table.decimal
    # Where commas separate the cells, points are decimal points.
    if table.format == "CSV" and likely is None and not _holds(cells, ","):
        likely = "."
    try:
        return parse_numbers(cells, decimal, likely=None if decimal else likely)
    except AmbiguousNumberError as error:
        raise InputError(f"{table.where(error.row)}: {error}") from None


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(MISSING)


def column_numbers(values: Sequence[Any] | pl.Series) -> Vector | None:
    """A field as floats with NaN where it is missing, or None if it is not a column of numbers."""
    if not isinstance(values, pl.Series):
        values = pl.Series([cell_text(value).strip() for value in values], dtype=pl.String)
    numbers = parse_numbers(values, likely=".")
    unread = np.isnan(numbers)
    if unread.all():
        return None
    if values.dtype == pl.String:
        others = values.filter(unread)
        stray = ~is_missing(others) & ~others.str.contains(r"^#[A-Z/0]+[!?]$")  # Not a spreadsheet's error.
        if stray.sum() > _STRAY_SHARE * len(values):
            return None
    return np.where(np.isfinite(numbers), numbers, np.nan)
