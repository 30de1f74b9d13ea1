"""Group the relevant items by what connects them, and lay them out as a graph to export."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sigmasearch.arrays import Indices
from sigmasearch.project.answers import SCREENING
from sigmasearch.project.network.graph import ItemGraph, columns_in
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.views import Cluster, SharedValue

MOST_HOLDERS = 50
"""An identifier that more items share, such as a bank's own address, joins no cluster."""

Columns = dict[str, list[Any]]


def clusters(viewer: Viewer, graph: ItemGraph) -> list[Cluster]:
    places, numbers = _cluster_numbers(viewer, graph)
    count = int(numbers.max(initial=-1)) + 1
    membership = sparse.csr_array(
        (np.ones(len(places)), (numbers, np.arange(len(places)))), shape=(count, len(places))
    )
    links = membership @ np.diff(graph.weights[places][:, places].indptr) // 2
    is_unjudged = np.ones(graph.grouping.items)
    is_unjudged[
        graph.places[[item for item, case in viewer.log.cases[SCREENING].items() if case.is_decided]]
    ] = 0
    unjudged = (membership @ graph.weights[places] > 0) @ is_unjudged
    shared: list[list[SharedValue]] = [[] for _ in range(count)]
    for value, holders in _joining_values(graph, places):
        shared[numbers[holders[0]]].append(value)

    found = []
    for number in range(count):
        positions = graph.positions[places[np.sort(columns_in(membership, number))]].tolist()
        ids, titles = zip(*map(viewer.store.heading, positions), strict=True)
        found.append(
            Cluster(
                number + 1,
                list(ids),
                list(titles),
                int(links[number]),
                shared[number],
                int(unjudged[number]),
            )
        )
    return found


def cluster_tables(viewer: Viewer, graph: ItemGraph, with_neighbours: bool) -> tuple[Columns, Columns, bool]:
    """The nodes, the links, and whether all links have a direction.

    A shared identifier is a node of its own, linked to each item that has it.
    """
    places, numbers = _cluster_numbers(viewer, graph)
    if with_neighbours:
        places = np.concatenate([places, np.setdiff1d(graph.weights[places].indices, places)])
    positions = graph.positions[places].tolist()
    headings = list(map(viewer.store.heading, positions))
    ids = [id for id, _ in headings]
    nodes: Columns = {
        "id": list(ids),
        "label": [title or id for id, title in headings],
        "kind": ["item"] * len(ids),
        "decision": [viewer.case(position).decision for position in positions],
        "cluster": [*(numbers + 1).tolist(), *[None] * (len(ids) - len(numbers))],
    }
    lists = [*graph.listed, *graph.citations]
    is_directed = bool(lists) and all(rows.directed for rows in lists)
    links = _links_among(graph, places, ids, is_directed)
    taken = set(ids)
    for value, holders in _joining_values(graph, places):
        id = f"{value.column}: {value.value}"
        while id in taken:
            id += "'"
        taken.add(id)
        cluster = nodes["cluster"][holders[0]]
        _append(nodes, id=id, label=value.value, kind=value.column, cluster=cluster)
        for holder in holders:
            _append(links, source=ids[holder], target=id, weight=1 / (value.items - 1))
    return nodes, links, is_directed


def _cluster_numbers(viewer: Viewer, graph: ItemGraph) -> tuple[Indices, Indices]:
    """The relevant items in the order of finding, and each one's cluster. The largest has the number 0."""
    places = graph.places[viewer.log.included()]
    if not len(places):
        return places, places
    joined = graph.weights[places][:, places]
    for holders in graph.shared.values():
        held = holders.by_item[places][:, holders.counts <= MOST_HOLDERS]
        joined = joined + held @ held.T
    _, components = connected_components(joined, directed=False)
    largest_first = np.argsort(-np.bincount(components), kind="stable")
    return places, np.argsort(largest_first)[components]


def _joining_values(graph: ItemGraph, places: Indices) -> list[tuple[SharedValue, Indices]]:
    """Each identifier that joins some of these items, and their indices in `places`, in rising order."""
    found = []
    for column, holders in graph.shared.items():
        among = sparse.csr_array(holders.by_item[places].T)
        joining = (np.diff(among.indptr) > 1) & (holders.counts <= MOST_HOLDERS)
        found += [
            (graph.shared_value(column, each), columns_in(among, each))
            for each in np.flatnonzero(joining).tolist()
        ]
    return found


def _links_among(graph: ItemGraph, places: Indices, ids: list[str], is_directed: bool) -> Columns:
    """A link for each pair, or for each direction, with the number of its rows and their summed amounts."""
    index = np.full(graph.grouping.items, -1)
    index[places] = np.arange(len(places))
    ends, amounts = [np.zeros((2, 0), dtype=int)], [np.zeros(0)]
    for rows in (*graph.listed, *graph.citations):
        pairs = np.array([index[rows.sources], index[rows.targets]])
        is_inside = (pairs.min(axis=0) >= 0) & (pairs[0] != pairs[1])
        ends.append(pairs[:, is_inside] if is_directed else np.sort(pairs[:, is_inside], axis=0))
        amounts.append(rows.amounts[is_inside])
    sources, targets = np.hstack(ends)
    keys, link_of_row = np.unique(sources * len(places) + targets, return_inverse=True)
    sources, targets = np.divmod(keys, max(len(places), 1))
    weights = graph.weights[places[sources], places[targets]].tolist() if len(keys) else []
    return {
        "source": [ids[each] for each in sources],
        "target": [ids[each] for each in targets],
        "weight": weights,
        "rows": np.bincount(link_of_row).tolist(),
        "amount": np.bincount(link_of_row, np.concatenate(amounts)).tolist(),
    }


def _append(table: Columns, **cells: Any) -> None:
    for name, column in table.items():
        column.append(cells.get(name))
