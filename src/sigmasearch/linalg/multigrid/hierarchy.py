"""Coarsen a graph level by level for multigrid, and lay each level out for quick Gauss-Seidel sweeps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Arrays, Indices, Mask, Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid.simd import prefetch
from sigmasearch.linalg.threads import in_parallel, side_by_side

NODE_WORK = 6  # A row costs about as much as this many entries.
FIRST_SHARE, LATER_SHARE = 0.3, 0.6  # The work allowed on a level, relative to the one before.
WEAK_CUT = 0.1  # A group with less of its weight leading outside holds a slow mode of its own.
WINDOW = 2**15  # Nearby nodes that are reordered freely; their values fit in a core's cache.
CHUNK_WORK = 2**15
MOST_REGIONS = 512

type Stages = tuple[tuple[int, int, bool], ...]


class Rows(NamedTuple):
    """A CSR matrix for kernels. Unsigned indices spare them a test for negative ones."""

    starts: Indices
    columns: Indices
    weights: Vector

    def as_matrix(self, width: int) -> sparse.csr_array:
        parts = self.weights, self.columns.view(np.int32), self.starts.view(np.int32)
        return sparse.csr_array(parts, shape=(len(self.starts) - 1, width))


@dataclass(frozen=True)
class Level:
    """A graph whose links are L + Lᵀ, with L strictly lower. P sends each node to its parent.

    Nodes are sorted by colour, and nodes of one colour are never linked, so a sweep can share a colour
    among any number of threads and get the same result.
    """

    lower: Rows
    upper: Rows
    from_coarse: Rows
    """L P."""
    to_coarse: Rows
    """(L P)ᵀ."""
    parents: Indices
    """A node without links has none, and holds the size of the next level."""
    degrees: Vector
    chunks: Indices
    """The edges of runs of nodes, each all of one colour. Sums are taken chunk by chunk."""
    stages: Stages
    """Runs of chunks in sweep order, and whether threads may share each. The first is the first colour."""


class Regions(NamedTuple):
    """The groups of the first level that has at most a few hundred."""

    depth: int
    size: int
    """Their number. It stands for none where a whole component has merged into one node before that level."""
    by_place: Indices
    by_node: Indices


@dataclass(frozen=True)
class Hierarchy:
    levels: list[Level]
    """Finest first. The last has no links."""
    order: Indices
    """The node at each place of the finest level."""
    rank: Indices
    components: Indices
    """Each node's connected component."""

    @cached_property
    def regions(self) -> Regions:
        groups, sizes = np.arange(len(self.order)), [*(len(level.parents) for level in self.levels), 0]
        depth = next(depth for depth, size in enumerate(sizes) if size <= MOST_REGIONS)
        for level, coarse_size in zip(self.levels[:depth], sizes[1:], strict=False):
            groups = np.r_[level.parents, coarse_size][groups]
        by_place = groups.astype(np.uint16)
        return Regions(depth, sizes[depth], by_place, by_place[self.rank])

    def to_arrays(self) -> Arrays:
        arrays = {"order": self.order, "rank": self.rank, "components": self.components}
        for depth, level in enumerate(self.levels):
            matrices = level.lower, level.upper, level.from_coarse, level.to_coarse
            parts = *chain(*matrices), level.parents, level.degrees, level.chunks, np.array(level.stages)
            arrays |= {f"{depth} {number}": part for number, part in enumerate(parts)}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Hierarchy:
        levels: list[Level] = []
        while f"{len(levels)} 0" in arrays:
            *parts, parents, degrees, chunks, runs = (
                arrays[f"{len(levels)} {number}"] for number in range(16)
            )
            lower, upper, from_coarse, to_coarse = (Rows(*parts[at : at + 3]) for at in range(0, 12, 3))
            stages = tuple(
                (first, last, bool(shared)) for first, last, shared in runs.reshape(-1, 3).tolist()
            )
            levels.append(Level(lower, upper, from_coarse, to_coarse, parents, degrees, chunks, stages))
        return cls(levels, arrays["order"], arrays["rank"], arrays["components"])


def build_hierarchy(links: sparse.csr_array) -> Hierarchy:
    graphs, all_parents = [links], []
    allowed = FIRST_SHARE * _work(links)
    with progress.task("Coarsening the graph", links.nnz) as advance:
        while graphs[-1].nnz:
            coarse, parents = _coarsen(graphs[-1], allowed)
            advance(graphs[-1].nnz - coarse.nnz)
            graphs.append(coarse)
            all_parents.append(parents)
            allowed *= LATER_SHARE
    all_parents.append(np.zeros(graphs[-1].shape[0], dtype=np.int32))

    levels: list[Level] = []
    order: Indices = np.zeros(0, dtype=np.int32)
    nearness = components = order
    with progress.task("Arranging the graph", sum(map(_work, graphs))) as advance:
        while graphs:
            graph, parents = graphs.pop(), all_parents.pop()
            # Groups are kept together. A node without a parent is a whole component.
            nearness = _ranks(np.argsort(np.r_[nearness, len(order)][parents], kind="stable"))
            alone = parents == len(order)
            components = np.where(
                alone, components.max(initial=-1) + np.cumsum(alone), np.r_[components, 0][parents]
            )
            level, order = _lay_out(graph, np.r_[_ranks(order), len(order)][parents], len(order), nearness)
            levels.insert(0, level)
            advance(_work(graph))
    return Hierarchy(levels, order.astype(np.intp), _ranks(order).astype(np.intp), components)


def sums_by(groups: Indices, values: Vector, count: int = 0) -> Vector:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def _work(links: sparse.csr_array) -> int:
    return links.nnz + NODE_WORK * links.shape[0]


def _ranks(order: Indices) -> Indices:
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.arange(len(order))
    return ranks


def _coarsen(links: sparse.csr_array, allowed: float) -> tuple[sparse.csr_array, Indices]:
    """Merge nodes into groups, and groups into larger ones, until the graph of groups is cheap enough."""
    size = links.shape[0]
    volumes = links.sum(axis=1)
    linked = np.flatnonzero(volumes)
    members, wanted = linked, volumes > 0
    while True:
        before = links.shape[0]
        degrees = links.sum(axis=1)
        groups = np.arange(before, dtype=np.int32)
        movers = _by_degree(links, (degrees > 0) & (degrees >= WEAK_CUT * volumes))
        tallies, sizes = np.column_stack([degrees, np.zeros(before)]), np.ones(before, dtype=np.int32)
        for only_alone in (True, False, False, True):
            tallies[:, 0] = sums_by(groups, degrees, before)
            _regroup(*as_rows(links), degrees, movers, only_alone, groups, tallies, sizes)
        used = np.bincount(groups[wanted], minlength=before) > 0
        count = int(used.sum())
        groups = np.where(wanted, np.cumsum(used, dtype=np.int32)[groups] - 1, count)
        totals_of = membership(groups, count).T.tocsr()
        to_groups = sparse.csr_array((links.data, groups[links.indices], links.indptr), shape=(before, count))
        links = without_diagonal(_product(totals_of, to_groups))
        members, volumes, wanted = groups[members], totals_of @ volumes, np.ones(count, dtype=bool)
        if _work(links) <= allowed or count > 0.8 * before:
            parents = np.full(size, count, dtype=np.int32)
            parents[linked] = members
            return links, parents


def _product(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """SciPy's product, with the rows shared among threads."""
    parts = in_parallel(lambda start, stop: left[start:stop] @ right, left.shape[0])
    return sparse.vstack(parts, format="csr")


def summed_by_group(matrix: sparse.csr_array, groups: Indices, count: int) -> sparse.csr_array:
    """`matrix @ membership(groups, count)`, with far fewer reads from random places."""
    entries = matrix.data, groups[matrix.indices], matrix.indptr
    renamed = sparse.csr_array(entries, shape=(matrix.shape[0], count + 1))
    return _product(renamed, sparse.eye_array(count + 1, count, format="csr"))


def without_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    """In place."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    matrix.data[matrix.indices == rows] = 0
    matrix.eliminate_zeros()
    return matrix


def _by_degree(links: sparse.csr_array, chosen: Mask) -> Indices:
    nodes = np.flatnonzero(chosen)
    counts = np.minimum(np.diff(links.indptr)[nodes], 2**16 - 1).astype(np.uint16)  # Sorted by radix.
    return nodes[np.argsort(counts, kind="stable")]


def membership(parents: Indices, count: int) -> sparse.csr_array:
    has_parent = parents < count
    starts = np.r_[0, np.cumsum(has_parent)].astype(np.int32)
    entries = np.ones(starts[-1]), parents[has_parent].astype(np.int32), starts
    return sparse.csr_array(entries, shape=(len(parents), count))


def _lay_out(
    links: sparse.csr_array, parents: Indices, coarse_size: int, nearness: Indices
) -> tuple[Level, Indices]:
    size = links.shape[0]
    colours = _colour(links.indptr, links.indices, _by_degree(links, np.ones(size, dtype=bool)))
    counts = np.diff(links.indptr)
    lower = links.copy()
    lower.data[colours[links.indices] > np.repeat(colours, counts)] = 0
    lower.eliminate_zeros()
    from_coarse = summed_by_group(lower, parents, coarse_size)

    # Runs of rows with equal lengths let the processor predict where each inner loop ends.
    below = np.diff(lower.indptr)
    key = colours.astype(np.int64) << 20 | nearness // WINDOW
    for lengths in (counts - below, below, np.diff(from_coarse.indptr)):
        key = key << 8 | np.minimum(lengths, 255)
    order = np.argsort(key, kind="stable").astype(np.int32)

    lower, from_coarse = side_by_side(lambda: lower[order], lambda: from_coarse[order])
    lower = sparse.csr_array((lower.data, _ranks(order)[lower.indices], lower.indptr), shape=lower.shape)
    upper, to_coarse = side_by_side(lower.T.tocsr, from_coarse.T.tocsr)
    level = Level(
        as_rows(lower),
        as_rows(upper),
        as_rows(from_coarse),
        as_rows(to_coarse),
        parents[order],
        lower.sum(axis=1) + upper.sum(axis=1),
        *_schedule(np.bincount(colours)[1:], counts[order]),
    )
    return level, order


def as_rows(matrix: sparse.csr_array) -> Rows:
    columns, starts = (part.view(np.uint32) for part in sparse.safely_cast_index_arrays(matrix, np.int32))
    return Rows(starts, columns, matrix.data)


def _schedule(colour_sizes: Indices, counts: Indices) -> tuple[Indices, Stages]:
    """Cut each large colour into chunks of equal work, and put runs of small colours in one stage."""
    work = np.r_[0, np.cumsum(counts + NODE_WORK)]
    chunks: list[int] = [0]
    stages: list[tuple[int, int, bool]] = []
    for start, stop in pairwise([0, *np.cumsum(colour_sizes).tolist()]):
        pairs = int(work[stop] - work[start]) // (2 * CHUNK_WORK)
        first = stages.pop()[0] if not pairs and len(stages) > 1 and not stages[-1][2] else len(chunks) - 1
        chunks += np.searchsorted(work, np.linspace(work[start], work[stop], 2 * pairs + 1)[1:-1]).tolist()
        chunks.append(stop)
        stages.append((first, len(chunks) - 1, pairs > 0))
    return np.array(chunks, dtype=np.uint32), tuple(stages)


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


@kernel
def _colour(starts: Indices, columns: Indices, order: Indices) -> Indices:
    """Give each node in turn the first colour that none of its neighbours has."""
    colours = np.zeros(len(order), np.int32)  # 0 until coloured.
    taken_for = np.zeros(len(order) + 2, np.int32)
    for node in order:
        for at in range(starts[node], starts[node + 1]):
            taken_for[colours[columns[at]]] = node + 1
        colour = 1
        while taken_for[colour] == node + 1:
            colour += 1
        colours[node] = colour
    return colours
