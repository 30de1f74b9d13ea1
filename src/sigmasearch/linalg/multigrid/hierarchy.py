"""Coarsen a graph level by level for multigrid, and lay each level out for quick Gauss-Seidel sweeps."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Arrays, Indices, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid.coarsening import coarsen
from sigmasearch.linalg.multigrid.matrices import (
    NODE_WORK,
    Rows,
    as_rows,
    by_degree,
    looked_up,
    summed_by_group,
    work_of,
)
from sigmasearch.linalg.threads import side_by_side

FIRST_SHARE, LATER_SHARE = 0.3, 0.6  # The work allowed on a level, relative to the one before.
WINDOW = 2**15  # Nearby nodes that are reordered freely; their values fit in a core's cache.
CHUNK_WORK = 2**15
MOST_REGIONS = 512

type Stages = tuple[tuple[int, int, bool], ...]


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
    allowed = FIRST_SHARE * work_of(links)
    with progress.task("Coarsening the graph", links.nnz) as advance:
        while graphs[-1].nnz:
            coarse, parents = coarsen(graphs[-1], allowed)
            advance(graphs[-1].nnz - coarse.nnz)
            graphs.append(coarse)
            all_parents.append(parents)
            allowed *= LATER_SHARE
    all_parents.append(np.zeros(graphs[-1].shape[0], dtype=np.int32))

    levels: list[Level] = []
    order: Indices = np.zeros(0, dtype=np.int32)
    nearness = components = order
    with progress.task("Arranging the graph", sum(map(work_of, graphs))) as advance:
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
            advance(work_of(graph))
    return Hierarchy(levels, order.astype(np.intp), _ranks(order).astype(np.intp), components)


def _ranks(order: Indices) -> Indices:
    ranks = np.empty(len(order), dtype=np.int32)
    ranks[order] = np.arange(len(order))
    return ranks


def _lay_out(
    links: sparse.csr_array, parents: Indices, coarse_size: int, nearness: Indices
) -> tuple[Level, Indices]:
    size = links.shape[0]
    colours = _colour(links.indptr, links.indices, by_degree(links, np.ones(size, dtype=bool)))
    colours = colours.astype(np.min_scalar_type(colours.max(initial=0)))  # So that they fit in the cache.
    counts = np.diff(links.indptr)
    lower = links.copy()
    lower.data[looked_up(colours, links.indices) > np.repeat(colours, counts)] = 0
    lower.eliminate_zeros()
    from_coarse = summed_by_group(lower, parents, coarse_size)

    # Runs of rows with equal lengths let the processor predict where each inner loop ends.
    below = np.diff(lower.indptr)
    key = colours.astype(np.int64) << 20 | nearness // WINDOW
    for lengths in (counts - below, below, np.diff(from_coarse.indptr)):
        key = key << 8 | np.minimum(lengths, 255)
    order = np.argsort(key, kind="stable").astype(np.int32)

    lower, from_coarse = side_by_side(lambda: lower[order], lambda: from_coarse[order])
    lower = sparse.csr_array(
        (lower.data, looked_up(_ranks(order), lower.indices), lower.indptr), shape=lower.shape
    )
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
