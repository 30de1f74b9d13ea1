"""Find the ends and the weights of the links in a table."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from sigmasearch.arrays import Indices, Vector
from sigmasearch.errors import InputError
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.numbers import column_numbers
from sigmasearch.formats.columns.times import read_times
from sigmasearch.formats.columns.weighting import (
    checked_amounts,
    is_amount_name,
    is_weight_name,
    pooling,
    weight_column,
)
from sigmasearch.formats.identity.numbering import numbered, numbered_ends
from sigmasearch.formats.identity.spelling import as_ids, note_lookalikes, refuse_rounded_ids
from sigmasearch.formats.link_rows import LinkRows
from sigmasearch.formats.options import flag, listed
from sigmasearch.formats.parts import Links
from sigmasearch.formats.table import Table

_LIST_THEM = "List one link on each row, as two ids."


class _NumberedEnds(NamedTuple):
    ids: list[str]
    sources: Indices
    targets: Indices
    notes: list[str]


def links_from(table: Table) -> Links:
    if not len(table):
        raise InputError(f"{table.name} holds no links.")
    if _is_matrix(table):
        raise InputError(f"{table.name} is a matrix, with the ids along both sides. {_LIST_THEM}")
    ends = _end_columns(table)
    _check_ends(table, ends)
    column = weight_column(table, ends)
    with ThreadPoolExecutor(1) as pool:  # These two take longest, and can each have a core.
        numbering = pool.submit(_numbered, _end_cells(table, ends))
        amounts = checked_amounts(table, column, ends)
    numbers = numbering.result()
    if len(table) < len(numbers.sources):  # Rows were left out for their amounts.
        numbers = _numbered(_end_cells(table, ends))
    ids, sources, targets, notes = numbers
    table.notes += notes
    if not table.has_header and table.options.header is None and len(table) > 1:
        _check_first_row(table, ids, sources, targets)
    return links_between(table, ids, sources, targets, column, amounts, ends)


def links_between(
    table: Table,
    ids: list[str],
    sources: Indices,
    targets: Indices,
    amount_column: str | None,
    amounts: Vector,
    ends: tuple[str, str],
) -> Links:
    """The table's rows, whose ends are known by now, with their times and what their columns imply."""
    time_column, times = _link_times(table)
    weighting, phrase = pooling(table, amount_column, amounts)
    directed = table.options.directed
    if directed is None:
        is_sent = not set(names.words(ends[0])).isdisjoint(names.SENDERS)
        directed = (
            is_sent or times is not None or (amount_column is not None and is_amount_name(amount_column))
        )
    columns = {"source": ends[0], "target": ends[1], "amount": amount_column, "time": time_column}
    rows = LinkRows(table.name, sources, targets, amounts, times, weighting, directed)
    roles = {role: column for role, column in columns.items() if column}
    return Links(ids, rows, table.format, phrase, roles, table.refused, table.notes)


def lists_links(table: Table) -> bool:
    """Whether a table that was given as records plainly has a link on each row, and no item."""
    if table.options.source_column and table.options.target_column:
        ends = table.options.source_column, table.options.target_column
        return all(names.called(table.columns, end) for end in ends)
    pairs = _named_pairs(table.columns) if table.has_header else []
    if not pairs:
        return False
    others = [c for c in table.columns if not any(c in pair for pair in pairs) and not is_weight_name(c)]
    others = [c for c in others if names.fold(c) not in names.TIMES and not c.startswith("unnamed")]
    start = names.words(pairs[0][0])
    is_plain = not set(start).isdisjoint(
        first for first, _ in names.END_PAIRS if first not in names.VAGUE_ENDS
    )
    if not others:
        # "author1" and "author2" are two of a kind, but "x1" and "x2" are measurements.
        is_measured = column_numbers(table.text(pairs[0][0]).head(100)) is not None
        return is_plain or (not is_measured and _share_values(table, *pairs[0]))
    is_gephi = {"source", "target", "type", "id"} <= set(map(names.fold, table.columns))
    describes_items = any(names.fold(c) in names.ITEM_COLUMNS or names.is_decision_name(c) for c in others)
    is_narrow = len(others) <= 4 and not describes_items
    return is_gephi or (is_plain and is_narrow and _share_values(table, *pairs[0]))


def is_bare_edge_list(table: Table) -> bool:
    """Whether rows without a header are two ids of one kind, and perhaps a weight."""
    if table.has_header or len(table.columns) not in (2, 3):
        return False
    is_numbered = all(table.frame.schema[column].is_integer() for column in table.columns[:2])
    is_listed = table.format == "space-separated text" or (table.format == "TSV" and is_numbered)
    return is_listed and _share_values(table, *table.columns[:2])


def _share_values(table: Table, one: str, other: str) -> bool:
    """Whether two columns hold ids, and not measurements, and some are in both."""
    cells, others = table.text(one), table.text(other)
    return (
        not cells.head(1000).str.contains(r"^-?\d*\.\d*[1-9]").any() and cells.is_in(others.implode()).any()
    )


def _link_times(table: Table) -> tuple[str | None, Vector | None]:
    options = table.options
    # Beside participants, the option speaks of the records.
    if options.time_column and (
        not options.participant_columns or names.called(table.columns, options.time_column)
    ):
        column = table.named("time_column", options.time_column)
        return column, read_times(table, column)
    for column in names.matching(table.columns, names.TIMES)[:1]:
        try:
            return column, read_times(table, column)
        except InputError as error:
            table.notes.append(f"Kept no times for the links. {error}")
    return None, None


def _end_columns(table: Table) -> tuple[str, str]:
    options = table.options
    source = options.source_column and table.named("source_column", options.source_column)
    target = options.target_column and table.named("target_column", options.target_column)
    if source and target:
        if source == target:
            raise table.choice_error("target_column", "the two ends of a link need different columns")
        return source, target
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} has one column, but a link needs two ends. "
            f"If the columns were not told apart, pass {flag('separator', 'CHARACTER')}."
        )
    pairs = [
        pair
        for pair in _named_pairs(table.columns)
        if source in (None, pair[0]) and target in (None, pair[1])
    ]
    if len(pairs) > 1:  # "from_id" and "to_id" are surer than "from_name" and "to_name".
        pairs = [pair for pair in pairs if {"id", "account"} & set(names.words(pair[0]))] or pairs
    if len(pairs) == 1:
        return pairs[0]
    others = [c for c in table.columns if not is_weight_name(c) and not c.startswith("unnamed")]
    if not (pairs or source or target):
        if not table.has_header:
            if len(table.columns) > 20:
                raise InputError(f"{table.name} looks like a matrix. {_LIST_THEM}")
            return table.columns[0], table.columns[1]
        if len(others) == 2 and not any(map(names.is_link_name, others)) and not _is_labels(others):
            table.notes.append(f"Took {listed(others)} as the ends of the links.")
            return others[0], others[1]
    problem = f"cannot tell which columns are the links' {flag('source_column')} and {flag('target_column')}"
    raise table.choice_error("target_column" if source else "source_column", problem)


def _is_matrix(table: Table) -> bool:
    is_square = table.has_header and len(table) == len(table.columns) - 1 > 1
    return is_square and set(table.text(table.columns[0])) == set(table.columns[1:])


def _is_labels(columns: list[str]) -> bool:
    return bool(names.matching(columns, ("label", "title", "abstract", "text", "decision")))


def _named_pairs(columns: list[str]) -> list[tuple[str, str]]:
    """Columns named like "from" and "to" or, failing that, like "from_account" and "to_account"."""
    folded = {names.fold(column): column for column in reversed(columns)}
    exact = [(folded[a], folded[b]) for a, b in names.END_PAIRS if a in folded and b in folded]
    if exact:
        return exact[:1]
    pairs = []
    for a, b in [*(pair for pair in names.END_PAIRS if len(pair[0]) > 1), ("1", "2"), ("a", "b")]:
        for name, column in folded.items():
            for twin in (b + name.removeprefix(a), name.removesuffix(a) + b):
                fits = name in (a + twin.removeprefix(b), twin.removesuffix(b) + a)
                if fits and twin in folded and not {"date", "time", "balance"} & set(names.words(column)):
                    pairs.append((column, folded[twin]))
    return sorted({pair for pair in pairs if "balance" not in pair[0].casefold()})


def _check_first_row(table: Table, ids: list[str], sources: Indices, targets: Indices) -> None:
    """Two words that no other row mentions may be a header with unfamiliar names."""
    first = [ids[sources[0]], ids[targets[0]]]
    has_weights = len(table.columns) > 2 and column_numbers(table.text(table.columns[2]).head(1)) is not None
    if has_weights or any(len(end) < 3 or any(map(str.isdigit, end)) for end in first):
        return
    mentions = np.bincount(sources, minlength=len(ids)) + np.bincount(targets, minlength=len(ids))
    if mentions[sources[0]] > 1 or mentions[targets[0]] > 1:
        return
    # Lists separated by spaces rarely have a header, and where no id recurs this row is like the others.
    if table.format == "space-separated text" or mentions.max() == 1:
        table.notes.append(f"Took {listed(first)} as a link. If they name the columns, pass --header.")
        return
    raise InputError(
        f"{table.where(0)}: cannot tell whether {listed(first)} are names of columns or a link. "
        "Pass --header or --no-header (header=True or header=False in Python)."
    )


def _check_ends(table: Table, ends: tuple[str, str]) -> None:
    for column in ends:
        if _is_whole(table.frame.get_column(column)):
            continue
        table.refuse(
            (table.text(column) == "").to_numpy(), lambda _: "the link has only one end", "Fill it in"
        )
        refuse_rounded_ids(table, column)


def _is_whole(cells: pl.Series) -> bool:
    return cells.dtype.is_integer() and not cells.null_count()


def _end_cells(table: Table, ends: tuple[str, str]) -> list[pl.Series]:
    columns = [table.frame.get_column(column) for column in ends]
    return columns if all(map(_is_whole, columns)) else [table.text(column) for column in ends]


def _numbered(ends: list[pl.Series]) -> _NumberedEnds:
    ids, (sources, targets) = numbered_ends(ends)
    notes: list[str] = []
    if ids.dtype == pl.String:
        if not (respelled := as_ids(ids)).equals(ids):
            ids, merged = numbered(respelled)
            sources, targets = merged[sources], merged[targets]
        note_lookalikes(ids, notes)
    return _NumberedEnds(ids.cast(pl.String).to_list(), sources, targets, notes)
