"""One item's neighbours, and the rows behind its links."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Vector
from sigmasearch.formats.link_rows import LinkRows
from sigmasearch.project.answers import SCREENING, SKIP
from sigmasearch.project.network.graph import ItemGraph, columns_in
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.views import LinkedItem, LinkRow, LinkRowList, Neighbourhood

ROWS_SHOWN = 5
_DIRECTIONS = {1: "out", -1: "in", 0: ""}


class _OwnRows(NamedTuple):
    """Rows of links that have one item at an end."""

    others: Indices
    directions: Indices
    """1 from the item, -1 to it, and 0 for a link without a direction."""
    times: Vector
    amounts: Vector
    lists: Indices
    """The number of the list that each row is in."""

    def only(self, wanted: np.ndarray) -> _OwnRows:
        return _OwnRows._make(column[wanted] for column in self)

    def total(self, direction: int) -> float:
        return float(self.amounts[self.directions == direction].sum())


def neighbourhood(viewer: Viewer, graph: ItemGraph, item: int, page: slice) -> Neighbourhood:
    place = int(graph.places[item])
    weights = graph.weights[[place]].toarray()[0]
    rows, citations = _rows_of(graph.listed, place), _rows_of(graph.citations, place)
    closeness = np.zeros(len(weights))
    for holders in filter(None, (*graph.shared.values(), graph.references)):
        closeness += holders.closeness(place)
    is_neighbour = (weights > 0) | (closeness > 0)
    is_neighbour[rows.others] = True  # An amount of 0 gives no weight.
    is_neighbour[place] = False
    others = np.flatnonzero(is_neighbour)

    judged, keeps = viewer.log.cases[SCREENING], viewer.log.settings.answers.keeps
    decisions = [
        viewer.case(each).decision if each in judged else "" for each in graph.positions[others].tolist()
    ]
    group_of = {each: 2 if each in ("", SKIP) else 0 if keeps(each) else 1 for each in set(decisions)}
    groups = np.array([group_of[each] for each in decisions])
    order = np.lexsort((-closeness[others], -weights[others], groups))[page]

    def linked(other: int, decision: str) -> LinkedItem:
        position = int(graph.positions[other])
        id, title = viewer.store.heading(position)
        own, cited = rows.only(rows.others == other), citations.directions[citations.others == other]
        return LinkedItem(
            id=id,
            title=title,
            decision=decision,
            has_image=viewer.store.tables.has_image(position),
            weight=float(weights[other]),
            degree=len(columns_in(graph.weights, other)),
            row_count=len(own.others),
            rows=_described(graph, own, slice(ROWS_SHOWN)),
            sent=own.total(1),
            received=own.total(-1),
            cites=1 in cited,
            cited_by=-1 in cited,
            shared=[
                graph.shared_value(column, value)
                for column, holders in graph.shared.items()
                for value in holders.in_common(place, other)
            ],
            shared_references=len(graph.references.in_common(place, other)) if graph.references else 0,
        )

    shown = others[order]
    neighbours = [linked(int(others[each]), decisions[each]) for each in order]
    among = sparse.triu(graph.weights[shown][:, shown], format="coo")
    id, title = viewer.store.heading(item)
    return Neighbourhood(
        id=id,
        title=title,
        decision=viewer.case(item).decision,
        total=len(others),
        counts=dict(Counter(decisions)),
        neighbours=neighbours,
        between=[
            (neighbours[one].id, neighbours[other].id) for one, other in zip(*among.coords, strict=True)
        ],
        shared=[
            graph.shared_value(column, value)
            for column, holders in graph.shared.items()
            for value in holders.shared_by(place)
        ],
    )


def link_rows(graph: ItemGraph, position: int, other: int, page: slice) -> LinkRowList:
    rows = _rows_of(graph.listed, int(graph.places[position]))
    own = rows.only(rows.others == graph.places[other])
    return LinkRowList(len(own.others), _described(graph, own, page))


def _rows_of(lists: list[LinkRows], place: int) -> _OwnRows:
    parts = [_OwnRows(*(np.zeros(0, dtype) for dtype in (int, int, float, float, int)))]
    for number, rows in enumerate(lists):
        found = np.flatnonzero((rows.sources == place) != (rows.targets == place))
        is_out = rows.sources[found] == place
        parts.append(
            _OwnRows(
                others=np.where(is_out, rows.targets[found], rows.sources[found]),
                directions=np.where(is_out, 1, -1) * rows.directed,
                times=np.full(len(found), np.nan) if rows.times is None else rows.times[found],
                amounts=rows.amounts[found],
                lists=np.full(len(found), number),
            )
        )
    return _OwnRows._make(map(np.concatenate, zip(*parts, strict=True)))


def _described(graph: ItemGraph, rows: _OwnRows, page: slice) -> list[LinkRow]:
    """Oldest first, and then the rows without a time."""
    _, *columns = rows.only(np.argsort(rows.times, kind="stable")[page])
    return [
        LinkRow(graph.listed[number].name, _DIRECTIONS[direction], _iso_time(time), amount)
        for direction, time, amount, number in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _iso_time(seconds: float) -> str:
    try:
        time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    except ValueError, OverflowError:  # NaN, or no year that a calendar has.
        return ""
    return time.isoformat(timespec="seconds").replace("+00:00", "Z")
