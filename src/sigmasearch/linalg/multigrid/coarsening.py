"""Merge a graph's nodes into closely linked groups, which are the nodes of the next level."""

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid.matrices import (
    as_rows,
    by_degree,
    looked_up,
    membership,
    product,
    sums_by,
    without_diagonal,
    work_of,
)
from sigmasearch.linalg.multigrid.simd import prefetch

WEAK_CUT = 0.1  # A group with less of its weight leading outside holds a slow mode of its own.


def coarsen(links: sparse.csr_array, allowed: float) -> tuple[sparse.csr_array, Indices]:
    """Merge nodes into groups, and groups into larger ones, until the graph of groups is cheap enough."""
    size = links.shape[0]
    volumes = links.sum(axis=1)
    linked = np.flatnonzero(volumes)
    members, wanted = linked, volumes > 0
    while True:
        before = links.shape[0]
        degrees = links.sum(axis=1)
        groups = np.arange(before, dtype=np.int32)
        movers = by_degree(links, (degrees > 0) & (degrees >= WEAK_CUT * volumes))
        tallies, sizes = np.column_stack([degrees, np.zeros(before)]), np.ones(before, dtype=np.int32)
        for only_alone in (True, False, False, True):
            tallies[:, 0] = sums_by(groups, degrees, before)
            _regroup(*as_rows(links), degrees, movers, only_alone, groups, tallies, sizes)
        used = np.bincount(groups[wanted], minlength=before) > 0
        count = int(used.sum())
        groups = np.where(wanted, np.cumsum(used, dtype=np.int32)[groups] - 1, count)
        totals_of = membership(groups, count).T.tocsr()
        to_groups = sparse.csr_array(
            (links.data, looked_up(groups, links.indices), links.indptr), shape=(before, count)
        )
        links = without_diagonal(product(totals_of, to_groups))
        members, volumes, wanted = groups[members], totals_of @ volumes, np.ones(count, dtype=bool)
        if work_of(links) <= allowed or count > 0.8 * before:
            parents = np.full(size, count, dtype=np.int32)
            parents[linked] = members
            return links, parents


@kernel
def _regroup(
    starts: Indices, columns: Indices, weights: Vector, degrees: Vector,
    movers: Indices, only_alone: bool, groups: Indices, tallies: Matrix, sizes: Indices,
) -> None:  # fmt: skip
    """Move each node to the neighbouring group that pulls hardest, for the square root of its weight.

    `tallies` has each group's weight, and beside it, in the same cache line, a 0 to add its pull to.
    """
    totals, pull, flat, last = tallies[:, 0], tallies[:, 1], tallies.reshape(-1), len(movers) - 1
    for turn, node in enumerate(movers):
        # Memory is slow to answer, so ask ahead for rows, then their nodes' groups, then those tallies.
        late, coming, soon = (
            movers[min(turn + 16, last)],
            movers[min(turn + 8, last)],
            movers[min(turn + 4, last)],
        )
        prefetch(starts, movers[min(turn + 24, last)])
        prefetch(columns, starts[late])
        prefetch(weights, starts[late])
        prefetch(degrees, late)
        prefetch(groups, late)
        if only_alone and sizes[groups[node]] > 1:
            continue
        for at in range(starts[coming], starts[coming + 1]):
            prefetch(groups, columns[at])
        for at in range(starts[soon], starts[soon + 1]):
            prefetch(flat, 2 * groups[columns[at]])

        best = groups[node]
        totals[best] -= degrees[node]
        sizes[best] -= 1
        for at in range(starts[node], starts[node + 1]):
            pull[groups[columns[at]]] += weights[at]
        best_score = pull[best] / np.sqrt(abs(totals[best]) + degrees[node])
        for at in range(starts[node], starts[node + 1]):
            group = groups[columns[at]]
            score = pull[group] / np.sqrt(abs(totals[group]) + degrees[node])
            pull[group] = 0
            if score > best_score:
                best, best_score = group, score
        groups[node] = best
        totals[best] += degrees[node]
        sizes[best] += 1
