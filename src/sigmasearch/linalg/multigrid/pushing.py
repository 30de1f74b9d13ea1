"""Find one column of Q⁻¹ from the nodes near its own, without a sweep over the whole graph.

Starting from a unit residual, any node with too much of it settles its own equation, which pushes the
residual on to its neighbours (Andersen, Chung and Lang, 2006). In a well-connected graph it soon lies thinly
everywhere. What is left then moves whole regions, and a solve on the graph of regions adds that.
"""

import numpy as np

from sigmasearch.arrays import Indices, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid.matrices import NODE_WORK, Rows
from sigmasearch.linalg.multigrid.solver import IterativeSolver

REGION_TOLERANCE = 1e-6


def pushed_column(solver: IterativeSolver, node: int, allowed: float, most_work: int) -> Vector | None:
    """An unobserved node's column, or None if that takes more than `most_work`.

    Each node is left with a residual of at most `allowed` times its degree. The error is Q⁻¹ times that.
    """
    hierarchy, multigrid = solver.hierarchy, solver.multigrid
    finest, regions, place = hierarchy.levels[0], hierarchy.regions, hierarchy.rank[node]
    if solver.level(node) or multigrid.precisions[place] or regions.by_place[place] == regions.size:
        return None
    # A residual is held as its excess over the limit, so that a push reads one number for each link.
    excess = np.multiply(finest.degrees, -allowed, out=np.empty(len(finest.degrees), np.float32))
    column = np.zeros(len(excess))
    nodes = finest.degrees, multigrid.inverse_diagonal, hierarchy.order
    if not _push(finest.lower, finest.upper, *nodes, place, allowed, most_work, excess, column):
        return None
    left = _left_by_region(excess, finest.degrees, allowed, regions.by_place, regions.size)
    levels = multigrid.coarsened(regions.depth).solve(left, REGION_TOLERANCE)
    _add_levels(column, np.append(levels, 0), regions.by_node)
    return column


@kernel
def _push(
    lower: Rows, upper: Rows, degrees: Vector, inverse: Vector, order: Indices,
    first: int, allowed: float, most_work: int, excess: np.ndarray, column: Vector,
) -> bool:  # fmt: skip
    """Whether every excess was removed in time."""
    queue = np.empty(most_work // NODE_WORK + 1, np.uint32)
    queue[0], served, waiting, work = first, 0, 1, 0
    excess[first] += 1
    while served < waiting:
        place = queue[served]
        served += 1
        limit = np.float32(allowed * degrees[place])
        step = (excess[place] + limit) * inverse[place]
        excess[place] = -limit
        column[order[place]] += step
        for starts, others, weights in (lower, upper):
            for at in range(starts[place], starts[place + 1]):
                work += 1
                before = excess[others[at]]
                excess[others[at]] = after = np.float32(before + step * weights[at])
                if before <= 0 < after:
                    if waiting == len(queue):
                        return False
                    queue[waiting] = others[at]
                    waiting += 1
        if work > most_work:
            return False
    return True


@kernel
def _left_by_region(
    excess: np.ndarray, degrees: Vector, allowed: float, regions: Indices, count: int
) -> Vector:
    left = np.zeros(count + 1)
    for place in range(len(excess)):
        left[regions[place]] += excess[place] + np.float32(allowed * degrees[place])
    return left[:count]


@kernel
def _add_levels(column: Vector, levels: Vector, regions: Indices) -> None:
    for node in range(len(column)):
        column[node] += levels[regions[node]]
