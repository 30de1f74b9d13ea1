"""Between records and items, where a set of copies is one item. Light, since `status` needs it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sigmasearch.arrays import Indices
from sigmasearch.project.state.grouping import Grouping

if TYPE_CHECKING:
    from sigmasearch.formats.link_rows import LinkRows


def item_positions(grouping: Grouping) -> Indices:
    """The record that each item goes by, in item order."""
    return np.delete(np.arange(grouping.records), list(grouping.originals))


def item_indices(grouping: Grouping) -> Indices:
    """Each record's item, as its place in item order."""
    indices = np.empty(grouping.records, dtype=np.int64)
    indices[item_positions(grouping)] = np.arange(grouping.items)
    indices[list(grouping.originals)] = indices[list(grouping.originals.values())]
    return indices


def between(rows: LinkRows, places: Indices) -> LinkRows:
    """The same links, with each end moved to its entry in `places`."""
    return replace(rows, sources=places[rows.sources], targets=places[rows.targets])
