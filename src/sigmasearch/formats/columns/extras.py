"""Columns that the user sets apart from the features: hints, and identifiers that items share."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from sigmasearch.arrays import Vector
from sigmasearch.errors import InputError
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.answers import parse_decision
from sigmasearch.formats.columns.numbers import MISSING, is_missing, table_numbers
from sigmasearch.formats.options import shown
from sigmasearch.formats.table import Table

_SCORES = {"yes": 1.0, "maybe": 0.5, "no": 0.0}
_NO_VALUE = frozenset({*MISSING, "unknown", "0"})
_IDENTIFIER_WORDS = frozenset(
    """device ip address phone telephone mobile email mail card iban cookie fingerprint imei mac wallet
    passport ssn plate serial domain""".split()  # noqa: SIM905
)


def read_hints(table: Table) -> dict[str, Vector]:
    """Each hint column's scores, with NaN for an empty cell. Yes, maybe and no are 1, ½ and 0."""
    hints = {}
    for name in table.options.hint_column:
        column = table.named("hint_column", name)
        if names.called([column], table.options.label_column):
            raise InputError(f"The column {shown(column)} holds the labels, so it cannot be a hint.")
        scores, cells = table_numbers(table, column), table.text(column)
        _add_percentages(scores, cells)
        is_worded = ~np.isfinite(scores) & ~is_missing(cells).to_numpy()
        for row, cell in zip(np.flatnonzero(is_worded).tolist(), cells.filter(is_worded), strict=True):
            try:
                scores[row] = _answer_score(cell)
            except InputError:
                raise InputError(
                    f"{table.where(row)}: the hint {shown(cell)} is not a number. "
                    "Write a score, yes or no, or leave the cell empty."
                ) from None
        if np.isnan(scores).all():
            raise InputError(f"{table.name}: the hint column {shown(column)} has no score in any row.")
        hints[name] = scores
    return hints


@lru_cache(maxsize=256)
def _answer_score(cell: str) -> float:
    return _SCORES.get(parse_decision(cell)[0] or "", np.nan)


def _add_percentages(scores: Vector, cells: pl.Series) -> None:
    """85% is 0.85, unless other cells show that the column's scale goes past 1."""
    numbers = cells.str.extract(r"^([0-9]+(?:[.,][0-9]+)?)\s*%$").str.replace(",", ".").cast(pl.Float64)
    given = numbers.is_not_null().to_numpy()
    scores[given] = numbers.drop_nulls().to_numpy() / (1 if (scores > 1).any() else 100)


def shared_values(cells: Sequence[str]) -> list[list[str]]:
    """The identifiers in each cell, without case or spacing. Blanks such as "unknown" link nothing.

    >>> shared_values(["(555) 010-0100; D7", "555 010 0100", "unknown"])
    [['5550100100', 'd7'], ['5550100100'], []]
    """
    values = {cell: list(filter(None, map(_identifier, re.split("[;|\n]", cell)))) for cell in set(cells)}
    return [values[cell] for cell in cells]


def _identifier(text: str) -> str:
    value = " ".join(text.casefold().split())
    if re.fullmatch(r"[-+() \d]{7,}", value):  # A phone or card number.
        return re.sub(r"\D", "", value)
    return "" if value in _NO_VALUE else value


def likely_shared(table: Table, free: Sequence[str]) -> tuple[str, ...]:
    """The columns that are named like identifiers, and whose many values sometimes recur."""
    found = []
    for column in free:
        words = names.words(column)
        if not words or not (words[-1] in _IDENTIFIER_WORDS or words[-1] in ("id", "number", "no")):
            continue
        cells = table.text(column)
        cells = cells.filter(~is_missing(cells))
        if min(10, len(cells) / 4) < cells.n_unique() < len(cells):
            found.append(column)
    return tuple(found)
