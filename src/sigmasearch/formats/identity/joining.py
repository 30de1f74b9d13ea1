"""Join links to records by id, and count what does not match."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from sigmasearch.formats.identity.numbering import natural_order, numbered
from sigmasearch.formats.link_rows import LinkRows
from sigmasearch.formats.options import ColumnChoiceError, flag, listed, shown
from sigmasearch.formats.parts import Links, Records


class Joined(NamedTuple):
    ids: list[str]
    """The records' ids, followed by any link ends that were kept without a record."""
    rows: list[LinkRows]
    """For each source of links, between positions in `ids`."""
    ends_without_record: list[str]


def join_links(links: Sequence[Links], ids: Sequence[str], keep_unknown: bool = True) -> Joined:
    """Find the item at each end of each link. Without records, the links' ends are the items."""
    if not links:
        return Joined(list(ids), [], [])
    lists = [ids, *(part.ids for part in links)]
    every = pl.concat([pl.Series(cells, dtype=pl.String) for cells in lists])
    is_alone = not ids and len(links) == 1  # Then its ids are distinct already.
    distinct, positions = (every, np.arange(len(every))) if is_alone else numbered(every)
    order = natural_order(distinct[len(ids) :])
    if is_alone and np.array_equal(order, positions):
        return Joined(links[0].ids, [links[0].rows], [])
    unknown = distinct[len(ids) :].gather(order).to_list()
    kept = unknown if keep_unknown or not ids else []
    final = np.arange(len(distinct), dtype=np.int32)
    final[len(ids) + order] = np.arange(len(ids), len(distinct)) if kept else -1
    places = np.split(final[positions], np.cumsum([len(cells) for cells in lists[:-1]]))[1:]

    placed = []
    for part, place in zip(links, places, strict=True):
        rows = replace(part.rows, sources=place[part.rows.sources], targets=place[part.rows.targets])
        placed.append(rows.only((rows.sources >= 0) & (rows.targets >= 0)) if (place < 0).any() else rows)
    return Joined([*ids, *kept], placed, unknown if ids else [])


def with_node_records(sources: Sequence[Records], links: Sequence[Links]) -> list[Records]:
    """Add what graph files say about their nodes: more fields for known records, and records for the rest.

    Also refuses links that match none of the records, which means that the ids come from the wrong column.
    """
    sources = list(sources)
    for part in links:
        typed = {item for source in sources for item in source.ids}
        if sources and part.ids and typed.isdisjoint(part.ids):
            _check_id_column(sources, part)
        if part.nodes is None or not (part.nodes.fields.keys() - {"id"}):
            continue
        sources = [_with_attributes(source, part.nodes) for source in sources]
        new = [row for row, item in enumerate(part.ids) if item not in typed]
        if new:
            sources.append(part.nodes.only(new))
    return sources


def _check_id_column(sources: Sequence[Records], links: Links) -> None:
    ends = set(links.ids)
    problem = f"None of the ids in {links.name} ({listed(links.ids, 3)}) is the id of a record"
    for source in sources:
        if fitting := [
            name
            for name, cells in source.fields.items()
            if 2 * len(ends.intersection(cells)) > min(len(ends), len(cells))
        ]:
            message = (
                f"{problem}, but they match the column {shown(fitting[0])} of {source.name}. "
                f"Pass {flag('id_column', shown(fitting[0]))}."
            )
            raise ColumnChoiceError(message, source.name, "id_column", fitting)
    if not any(any(source.ids) for source in sources):
        message = (
            f"{problem}, since {sources[0].name} has no id column. Add one, or pass {flag('id_column')}."
        )
        raise ColumnChoiceError(message, sources[0].name, "id_column", sources[0].fields)


def _with_attributes(source: Records, nodes: Records) -> Records:
    row_of = {item: row for row, item in enumerate(nodes.ids)}
    rows = [row_of.get(item) for item in source.ids]
    more = {
        name: ["" if row is None else cells[row] for row in rows]
        for name, cells in nodes.fields.items()
        if name not in source.fields and name != "id"
    }
    return replace(source, fields=source.fields | more)
