"""Decisions that come in a file: in a column of their own, or as another screening tool leaves them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.answers import parse_decision
from sigmasearch.formats.columns.numbers import column_numbers
from sigmasearch.formats.columns.records import records_from
from sigmasearch.formats.decisions.labels import (
    BLANK,
    id_column_beside,
    label_column,
    labels_table,
    one_spelling,
)
from sigmasearch.formats.decisions.tools import TOOLS, Vote, tool_columns
from sigmasearch.formats.options import Options, choice_error, listed, shown
from sigmasearch.formats.parts import Records
from sigmasearch.formats.standard import Fields
from sigmasearch.phrases import counted

_FEW_CLASSES = 10  # So many labelled rows may each have a class of their own.


class Offer(NamedTuple):
    """Decisions that a file holds. They are never taken unasked."""

    name: str
    """A column or a tool, as the option `label_column` accepts it."""
    description: str
    votes: list[Vote]
    columns: tuple[str, ...]
    """Those that the votes were read from, which would give them away."""


def find_decisions(records: Records) -> list[Offer]:
    """Whatever in these records looks like decisions: other tools' marks, and then columns.

    >>> from sigmasearch.formats import read_records
    >>> sheet = read_records(pl.DataFrame({"title": ["Naps", "Salt"], "Included": ["yes", ""]}))
    >>> find_decisions(sheet)[0].description
    '1 decision in the column "Included"'
    """
    offers = list(_tool_offers(records.fields))
    if not offers:
        offers = [_column_offer(records.fields, name) for name in _decision_columns(records)]
    return [offer for offer in offers if any(vote.answer for vote in offer.votes)]


def decisions_in(records: Records, name: str) -> Offer:
    """The decisions in the column, or from the tool, of this name."""
    offer = _named_offer(records.fields, name)
    if offer is None:
        choices = list(dict.fromkeys([*(each.name for each in find_decisions(records)), *records.fields]))
        raise choice_error(records.name, "label_column", f"there is no column {shown(name)}", choices)
    return offer


def read_decisions(
    source: Any, column: str | None = None, options: Options | None = None
) -> tuple[Records, Offer]:
    """Read a file that was given for its decisions. Its rows may have ids, titles, DOIs or all of these.

    Args:
        source: A path or a data frame: a filled-in batch, a sheet, or an export of ours or of another tool.
        column: The column or the tool whose decisions to take, if there could be doubt.
        options: What to override.
    """
    options = options or Options()
    name = column or options.label_column
    table = labels_table(
        source, replace(options, label_column=name, feature_columns=(), participant_columns=())
    )
    if not len(table):
        raise InputError(f"{table.name} holds no decisions.")
    table.options = table.options.within(table.columns)
    fields = {each: table.text(each).to_list() for each in table.columns}
    if name is not None:
        offer = _named_offer(fields, name)
    else:  # Our own column comes first, in a batch of records that were imported from another tool.
        offer = None if names.called(fields, "decision") else next(_tool_offers(fields), None)
    if offer is None:
        offer = _column_offer(fields, label_column(table))
    if offer.name in fields:
        table.options = replace(table.options, label_column=offer.name)
        table.roles["id"] = id_column_beside(table, offer.name) or ""
    table.row_names = table.row_names if len(table.columns) == 1 else None
    records = records_from(table)
    if not records.columns.keys() - {"year", "authors"}:
        raise InputError(f"{table.name} does not say what its decisions are about. Add ids, titles or DOIs.")
    return records, offer


def is_decision_sheet(records: Records) -> bool:
    """Whether the rows only speak of records that came from elsewhere, as our batches and exports do."""
    if names.is_ours(records.fields):
        return True
    # Beside a title and a year, a further column is a screener's own, and nothing to learn from.
    has_features = bool(records.feature_columns) and not {"title", "year"} <= records.columns.keys()
    has_content = any(records.texts) or any(records.images) or has_features
    return not has_content and records.vectors is None and bool(find_decisions(records))


def _decision_columns(records: Records) -> list[str]:
    free = [name for name in records.fields if name not in records.columns.values()]
    usual = names.matching(free, names.LABELS)
    if usual and names.fold(usual[0]) == "decision" and names.exported(records.fields):
        return usual[:1]

    def holds_answers(name: str) -> bool:
        values = set(records.fields[name])
        words = {value.casefold() for value in values}
        if (
            not (names.is_decision_name(name) or words & set(names.VERDICTS))
            or names.fold(name) in names.REMARKS
        ):
            return False
        with suppress(InputError):
            return any(decision for decision, _ in list(map(parse_decision, values)))
        return False

    def holds_classes(name: str) -> bool:
        """A graph's "label" is each node's own name."""
        filled = list(filter(None, records.fields[name]))
        is_naming = len(set(filled)) == len(filled) > _FEW_CLASSES and column_numbers(filled) is None
        return names.fold(name) not in ("category", "target", "y") and not is_naming

    classes = filter(holds_classes, usual)
    return list(dict.fromkeys([*filter(holds_answers, usual + free), *classes]))


def _named_offer(fields: Fields, name: str) -> Offer | None:
    columns = [name] if name in fields else names.called(fields, name)
    if columns:
        return _column_offer(fields, columns[0])
    return next((offer for offer in _tool_offers(fields) if names.fold(offer.name) == names.fold(name)), None)


def _column_offer(fields: Fields, column: str) -> Offer:
    others = [name for name in fields if name != column]
    beside = [names.matching(others, usual)[:1] for usual in (names.REVIEWERS, names.NOTES, names.REASONS)]
    typed = one_spelling(pl.Series(fields[column], dtype=pl.String), [])
    answers = ["" if answer.casefold() in BLANK else answer for answer in typed]
    rows = zip(
        answers, *(fields[found[0]] if found else [""] * len(answers) for found in beside), strict=True
    )
    votes = [vote for row, cells in enumerate(rows) if (vote := Vote(row, *cells)).answer or vote.note]
    return _offer(column, f"in the column {shown(column)}", votes, [column, *chain(*beside)])


def _offer(name: str, origin: str, votes: list[Vote], columns: list[str]) -> Offer:
    answered = [vote for vote in votes if vote.answer]
    reviewers = list(dict.fromkeys(vote.reviewer for vote in answered if vote.reviewer))
    by = f", by {listed(reviewers)}" if reviewers else ""
    return Offer(name, f"{counted(len(answered), 'decision')} {origin}{by}", votes, tuple(columns))


def _tool_offers(fields: Fields) -> Iterator[Offer]:
    for tool, read_votes in TOOLS.items():
        if votes := list(read_votes(fields)):
            yield _offer(tool, f"from {tool}", votes, tool_columns(fields, tool))
