"""Find a table's weights or amounts of money, and how they should weigh its links."""

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.numbers import column_numbers, table_numbers
from sigmasearch.formats.link_rows import Pooling, has_heavy_tail
from sigmasearch.formats.options import Weighting, flag, listed, shown
from sigmasearch.formats.table import Table


def is_weight_name(column: str) -> bool:
    return names.fold(column) in names.WEIGHTS or "weight" in names.words(column) or is_amount_name(column)


def weight_column(table: Table, ends: tuple[str, ...]) -> str | None:
    options = table.options
    if options.weighting == "count":
        return None
    if options.weight_column is not None:
        return table.named("weight_column", options.weight_column)
    others = [column for column in table.columns if column not in ends]
    if not table.has_header:
        found = [c for c in others[:1] if table.text(c).head(100).str.contains(r"^\W*\d[\d.,eE+-]*$").any()]
        found = [c for c in found if not table.text(c).head(100).str.contains(r"^\d{4}-\d\d-\d\d").any()]
    else:
        found = (
            names.matching(others, ("weight",))
            or names.matching(others, ("amount",))
            or [column for column in others if is_weight_name(column)]
        )
    if len(found) > 1:
        raise table.choice_error("weight_column", "several columns could weigh the links", found)
    if found:
        return found[0]
    if options.weighting != "auto":
        raise table.choice_error("weight_column", "no column has a usual name for amounts")
    if numeric := [column for column in others if column_numbers(table.text(column).head(100)) is not None]:
        table.notes.append(f"Did not weigh the links by {listed(numeric, 5)}. {flag('weight_column')} would.")
    return None


def checked_amounts(table: Table, column: str | None, ends: tuple[str, str]) -> Vector:
    """Each row's amount, finite and not negative. Rows that have none are refused, and leave the table."""
    if column is None or table.options.weighting == "count":
        return np.ones(len(table))
    amounts = table_numbers(table, column)
    ignore = f"pass {flag('weighting', 'count')} to ignore the column"

    def described(row: int) -> str:
        source, target, value = (table.frame.get_column(name)[row] for name in (*ends, column))
        amount = "missing" if value in ("", None) else shown(value)
        return f"the weight between {shown(source)} and {shown(target)} is {amount}"

    good = np.isfinite(amounts)
    table.refuse(~good, lambda row: f"{described(row)}, but must be a finite number", f"Correct it, {ignore}")
    amounts = amounts if good.all() else amounts[good]

    negative = amounts < 0
    if not negative.any():
        return amounts
    if table.options.refunds == "size":
        table.notes.append(f"Took {negative.sum():,} negative amounts by their size.")
        return np.abs(amounts)
    if table.options.refunds == "drop":
        table.notes.append(f"Dropped {negative.sum():,} rows with a negative amount.")
        table.keep(~negative)
    else:
        fix = f"Correct it, pass {flag('refunds', 'size')} to take refunds by their size, {ignore}"
        table.refuse(negative, lambda row: f"{described(row)}, but weights cannot be negative", fix)
    return amounts[~negative]


def pooling(table: Table, column: str | None, amounts: Vector) -> tuple[Pooling, str]:
    """How each pair's rows make its weight, and a phrase that tells the user."""
    weighting = table.options.weighting
    if column is None or weighting == "count":
        return "count", "count: every row weighs 1"
    if weighting == "auto":
        weighting = _usual_weighting(table, column)
    if weighting == "log" or (weighting == "auto" and has_heavy_tail(amounts)):
        return weighting, f"log amount: log2(1 + a pair's total {shown(column)} / the median pair's total)"
    return weighting, f"{shown(column)} as given"


def is_amount_name(column: str) -> bool:
    return not set(names.words(column)).isdisjoint(names.AMOUNTS)


def _usual_weighting(table: Table, column: str) -> Weighting:
    if "weight" in column.casefold() or not table.has_header:
        return "amount"
    if is_amount_name(column):
        return "log"
    is_vague = names.fold(column) == "value" or names.fold(column) not in names.WEIGHTS
    return "auto" if is_vague else "amount"
