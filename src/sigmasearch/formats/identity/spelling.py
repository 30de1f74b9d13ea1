"""Ids stay as typed, but for what programs do to them on the way: 7.0 for 7, 7 for 007, é as two marks."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import polars as pl

from sigmasearch.formats.identity.numbering import whole_numbers
from sigmasearch.formats.options import shown
from sigmasearch.formats.table import Table

_SCIENTIFIC = r"^[0-9](?:[.,]([0-9]+))?[eE]\+([0-9]{2})$"
_FLOAT_ID = rf"^\d+(\.0+)?$|{_SCIENTIFIC}"


def composed(cells: pl.Series) -> pl.Series:
    """With accented letters in one form, whichever system wrote them."""
    return cells if _is_ascii(cells) else cells.str.normalize("NFC")


def _is_ascii(cells: pl.Series) -> bool:
    return bool((cells.str.len_bytes() == cells.str.len_chars()).all())


def as_ids(cells: pl.Series) -> pl.Series:
    """Link ends. Whole numbers that were saved as floats, as pandas and numpy.savetxt do, are whole again."""
    if whole_numbers(cells, pl.Int64) is not None:
        return cells
    if not all(part.str.contains(_FLOAT_ID).all() for part in (cells.head(100), cells)):
        return composed(cells)
    cells = cells.str.normalize("NFKC")  # Digits typed in full width.
    exact = cells.str.replace(",", ".").cast(pl.Float64, strict=False)
    whole = exact.cast(pl.Int64, strict=False)
    spelled_out = cells.str.contains(_SCIENTIFIC) & (whole == exact).fill_null(False)
    return whole.cast(pl.String).zip_with(spelled_out, cells.str.replace(r"\.0+$", ""))


def refuse_rounded_ids(table: Table, column: str) -> None:
    """Excel saves a long number as 1.23457E+15, which makes different accounts one."""
    cells = table.text(column)
    numeric = cells.filter(cells < ":")  # In ASCII, the colon follows the digits.
    if not numeric.str.contains("+", literal=True).any():
        return
    digits = cells.str.extract(_SCIENTIFIC, 1).str.len_chars().fill_null(0)
    exponent = cells.str.extract(_SCIENTIFIC, 2).cast(pl.Int32).fill_null(0)
    table.refuse(
        ((exponent > digits) & (exponent > 6)).to_numpy(),
        lambda row: f"the id {shown(cells[row])} has lost digits, as a spreadsheet rounds long numbers",
        "Save the file again with that column formatted as text",
    )


def note_lookalikes(ids: pl.Series, notes: list[str]) -> None:
    if whole_numbers(ids, pl.Int64) is not None:
        return
    plain = (ids if _is_ascii(ids) else ids.str.normalize("NFKC")).str.to_lowercase().str.strip_suffix(".")
    may_repeat = plain.hash().sort().n_unique() < len(ids)  # Several times as fast as comparing the texts.
    if may_repeat and (repeats := len(ids) - plain.n_unique()):
        one, other = ids.filter(plain == plain.filter(plain.is_duplicated())[0]).head(2)
        notes.append(
            f"Ids are taken as typed, so {shown(one)} and {shown(other)} are different items. "
            f"Such near repeats: {repeats:,}."
        )


def loose(text: str) -> str:
    """A label or id without its case, its closing period, and a number's padding."""
    text = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    return re.sub(r"^0*(\d+?)(?:\.0+)?$", r"\1", text)


def repaired(items: Sequence[str], known: Collection[str], notes: list[str]) -> list[str]:
    """Match ids that are unknown as typed to the one known id that they could stand for."""
    present = set(items)
    strangers = {item for item in present if item not in known}
    fitting: dict[str, list[str]] = {}
    for item in known if strangers else ():
        if item not in present:
            fitting.setdefault(loose(item), []).append(item)
    repairs = {
        item: fits[0]
        for item in (strangers if fitting else ())
        if len(fits := fitting.get(loose(item), [])) == 1
    }
    if repairs:
        typed = min(repairs)
        notes.append(
            f"Ids matched despite their spelling: {len(repairs):,}, "
            f"such as {shown(typed)} to {shown(repairs[typed])}."
        )
    return [repairs.get(item, item) for item in items]
