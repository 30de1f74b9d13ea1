"""Choose the columns that the model may learn from. Ids, decisions and bookkeeping never qualify."""

import numpy as np
import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.numbers import column_numbers, parse_numbers
from sigmasearch.formats.options import flag, listed, shown
from sigmasearch.formats.readers.detection import GRAPH_FORMATS
from sigmasearch.formats.table import Table

# A graph file's attributes are mostly its ground truth, its communities and its layout.
_WITHOUT_FEATURES = (*GRAPH_FORMATS, "folder")


def choose_features(table: Table, roles: dict[str, str], taken: set[str]) -> tuple[str, ...]:
    options = table.options
    if options.feature_columns is not None:
        chosen = tuple(
            dict.fromkeys(table.named("feature_columns", name) for name in options.feature_columns)
        )
        if leaks := names.called(chosen, options.label_column):
            raise InputError(f"The column {shown(leaks[0])} holds the labels, so it cannot be a feature.")
        return chosen
    is_references = "text" in table.roles or (
        "title" in roles and names.lists_references(table.columns, roles)
    )
    if table.format in _WITHOUT_FEATURES or table.is_mail or is_references or options.participant_columns:
        return ()

    taken = taken | {column for role, column in roles.items() if role not in ("year", "authors")}
    taken |= set(names.called(table.columns, options.label_column))
    taken |= set(names.exported(table.columns))
    has_text = "title" in roles or "text" in roles
    features, withheld = [], []
    for column in table.columns:
        if column in taken or _is_bookkeeping(column):
            continue
        is_named_so = names.is_decision_name(column) and not _is_coordinate(table, column)
        if is_named_so or _holds_decisions(table, column, has_text):
            withheld.append(column)
        elif _is_informative(table, column):
            features.append(column)
        elif 0.5 < np.isfinite(parse_numbers(table.text(column).head(1000), likely=".")).mean() < 1:
            table.notes.append(f"The model does not see {shown(column)}, which mixes numbers and words.")
    if withheld:
        table.notes.append(
            f"The model does not see {listed(withheld)}, which may hold decisions. "
            f"{flag('feature_columns')} overrides that."
        )
    return tuple(features)


def _is_bookkeeping(column: str) -> bool:
    parts = names.words(column)
    return names.fold(column) in names.BOOKKEEPING or (
        bool(parts) and (parts[-1] in names.ID_WORDS or parts[0] in ("id", "unnamed"))
    )


def _is_coordinate(table: Table, column: str) -> bool:
    """Whether "y" goes with an "x", and is not a class."""
    has_x = names.fold(column) == "y" and bool(names.matching(table.columns, ["x"]))
    return has_x and table.frame.get_column(column).n_unique() > min(10, len(table) // 2)


def _holds_decisions(table: Table, column: str, has_text: bool) -> bool:
    """Whether the values are verdicts. Beside a text, any column of yes and no probably is one."""
    cells = table.frame.get_column(column)
    if cells.n_unique() > 6:
        return False
    values = set(table.text(column).unique().str.to_lowercase()) - {""}
    binary = {"yes", "no", "y", "n", "maybe", "true", "false", "0", "1", "-1", "0.0", "1.0", "x"}
    return not values.isdisjoint(names.VERDICTS) or (has_text and bool(values) and values <= binary)


def _is_informative(table: Table, column: str) -> bool:
    """Numbers that vary and are no row counter, or categories that recur."""
    cells = table.frame.get_column(column)
    if cells.dtype.is_nested():
        return False
    if not cells.dtype.is_numeric():
        cells = table.text(column)
    if column_numbers(cells.head(1000)) is not None or cells.head(1000).n_unique() == 1:
        numbers = column_numbers(cells)
        if numbers is not None:
            present = numbers[~np.isnan(numbers)]
            counts_rows = len(present) > 9 and present[0] in (0, 1) and bool((np.diff(present) == 1).all())
            return len(present) > 0 and bool(present.min() < present.max()) and not counts_rows
    if cells.dtype != pl.String:
        return False
    present_cells = cells.filter(cells != "")
    distinct = present_cells.n_unique()
    recurs = distinct < len(present_cells) and distinct <= max(10, len(present_cells) // 2)
    return recurs and cells.n_unique() > 1 and not is_prose(cells)


def is_prose(cells: pl.Series) -> bool:
    """Whether cells are mostly distinct sentences, in a script with or without spaces."""
    sample = cells.filter(cells != "").head(500)
    words = sample.str.count_matches(r"\p{L}{2}\S*")  # A formula or a web address is one word.
    lengths = words + sample.str.count_matches(r"[\p{Han}\p{Thai}]{2}")
    return len(sample) > 0 and lengths.sum() >= 5 * len(sample) and sample.n_unique() > len(sample) / 2
