"""An iterative solver for a grounded Laplacian that stays accurate however weak the ground is."""

import copy
from functools import partial
from typing import Self

import numpy as np

from sigmasearch.arrays import Indices, Mask, Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid import simd, sweeps
from sigmasearch.linalg.multigrid.cycle import Multigrid
from sigmasearch.linalg.multigrid.hierarchy import Hierarchy
from sigmasearch.linalg.multigrid.matrices import sums_by
from sigmasearch.linalg.multigrid.simd import get, put
from sigmasearch.linalg.threads import in_parallel

ROUNDING = 1e-9  # Of a sum over millions of nodes.


class IterativeSolver:
    """Q = diag(links·1 + ground + precisions) − links, in the caller's node order.

    A component without any precision is floating. There Q·1 = ground, so Q⁻¹ is exactly a level,
    1 / sum(ground), plus a local part that maps `ground` to 0. Only the local part is iterated on, and
    every method but `solve` returns it alone, since the level may be vast enough to round it away.
    """

    def __init__(
        self, hierarchy: Hierarchy, ground: Vector, precisions: Vector, lane_type: type = np.float64
    ) -> None:
        """`lane_type` is the precision that blocks of eight vectors are stored in."""
        self.hierarchy, self.lane_type = hierarchy, lane_type
        self._order, self._rank = hierarchy.order, hierarchy.rank
        self.components = hierarchy.components
        self._grounding = sums_by(self.components, ground)
        self._observed = np.bincount(self.components[precisions > 0], minlength=len(self._grounding))
        self._components = self.components[self._order]
        self._shares = ground[self._order] / self._grounding[self._components]
        self.multigrid = Multigrid(hierarchy.levels, ground[self._order], precisions[self._order])

    def __repr__(self) -> str:
        return f"<IterativeSolver: {len(self._grounding):,} components, {self.multigrid!r}>"

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._observed, twin.multigrid = self._observed.copy(), self.multigrid.copy()
        return twin

    def level(self, node: int) -> float:
        component = self.components[node]
        return 0.0 if self._observed[component] else 1 / self._grounding.item(component)

    def levels(self) -> Vector:
        return np.where(self._observed, 0, 1 / self._grounding)[self.components]

    def inverse_pivots(self, nodes: int | slice = slice(None)) -> Vector:
        """1 / diag(Q), which diag(Q⁻¹) is never below."""
        return self.multigrid.inverse_diagonal[self._rank[nodes]]

    def set_precision(self, node: int, precision: float) -> None:
        """An infinite precision clamps the node."""
        place = self._rank[node]
        self._observed[self.components[node]] += int(precision > 0) - int(
            self.multigrid.precisions[place] > 0
        )
        self.multigrid.set_precision(place, precision)

    def solve(self, rhs: Vector, tolerance: float) -> Vector:
        """Q⁻¹ rhs."""
        components = self.components
        if self._observed.all():
            return self.local(rhs, tolerance)
        totals = np.where(self._observed, 0, sums_by(components, rhs))
        rest = rhs - self._shares[self._rank] * totals[components]
        # Where rhs is a multiple of the ground, the rest is rounding error, on which no solve converges.
        rest *= (sums_by(components, np.abs(rest)) > ROUNDING * np.abs(totals))[components]
        return self.local(rest, tolerance) + (totals / self._grounding)[components]

    def local(self, rhs: Matrix, tolerance: float) -> Matrix:
        """The local part of Q⁻¹ times a vector, or times `simd.WIDTH` columns."""
        ordered = np.take(rhs, self._order, axis=0, out=simd.zeros(len(rhs), rhs), mode="clip")
        return self.local_in_order(ordered, tolerance).take(self._rank, axis=0)

    def local_in_order(self, rhs: Matrix, tolerance: float) -> Matrix:
        """As `local`, in the finest level's order. Takes the levels' part out of `rhs`, in place."""
        return self._local(rhs, tolerance, self._observed == 0)

    def pulled_towards(self, nodes: Indices, targets: Vector, guess: Vector, tolerance: float) -> Vector:
        """Q⁻¹ (precisions · targets), given all nodes with a precision, to `tolerance` of the guess's error.

        Each of those nodes first moves as it would alone, so that no precision, however vast, is multiplied.
        """
        multigrid, places, start = self.multigrid, self._rank[nodes], guess[self._order]
        own = multigrid.levels[0].degrees + multigrid.ground
        pulls = self._pulls(start)[places]
        start[places] = targets + (pulls - own[places] * targets) * multigrid.inverse_diagonal[places]
        rhs = self._pulls(start)
        rhs[places] -= pulls
        rhs -= np.where(multigrid.precisions > 0, 0, own * start)
        return (start + multigrid.solve(rhs, tolerance))[self._rank]

    def _pulls(self, x: Vector) -> Vector:
        """links · x, in the finest level's order."""
        below, above = np.empty((2, len(x)))
        sweeps.product(self.multigrid.levels[0].lower, x, below)
        sweeps.product(self.multigrid.levels[0].upper, x, above)
        return below + above

    def columns(self, nodes: list[int], tolerance: float) -> list[Vector]:
        """Up to `simd.WIDTH` columns of the local part."""
        multigrid, size, places = self.multigrid, len(self._rank), self._rank[nodes]
        rhs = np.zeros(size) if len(nodes) == 1 else simd.wide_zeros(size, self.lane_type)
        # An observed node's own entry would dwarf the rest of its column in the norm, so it is put in first.
        own = np.where(multigrid.precisions[places] > 0, multigrid.inverse_diagonal[places], 0)
        for lane, place, start in zip(rhs.reshape(size, -1).T, places, own, strict=False):
            lane[place] = not start
            for starts, others, weights in (multigrid.levels[0].lower, multigrid.levels[0].upper):
                row = slice(starts[place], starts[place + 1])
                lane[others[row]] = start * weights[row]
        floating = np.zeros(len(self._observed), dtype=bool)
        floating[self.components[nodes]] = self._observed[self.components[nodes]] == 0
        x = self._local(rhs, tolerance, floating).reshape(size, -1)
        x[places, np.arange(len(nodes))] += own
        columns = np.empty((len(nodes), size))
        in_parallel(partial(_gather_lanes, x, self._rank, columns), size)
        return [column.copy() for column in columns]  # Each may be kept without the others.

    def _local(self, rhs: Matrix, tolerance: float, floating: Mask) -> Matrix:
        if not floating.any():
            return self.multigrid.solve(rhs, tolerance)
        ones = np.ones(len(rhs))
        _centre(self._components, floating, ones, self._shares, simd.zeros(len(floating), rhs), rhs)
        x = self.multigrid.solve(rhs, tolerance)
        _centre(self._components, floating, self._shares, ones, simd.zeros(len(floating), rhs), x)
        return x


@kernel
def _gather_lanes(x: Matrix, rank: Indices, lanes: Matrix, start: int, stop: int) -> None:
    for node in range(start, stop):
        for lane in range(len(lanes)):
            lanes[lane, node] = x[rank[node], lane]


@kernel
def _centre(
    components: Indices, chosen: Mask, weights: Vector, shares: Vector, sums: Matrix, x: Matrix
) -> None:
    """In each chosen component, take from each node its share of the weighted sum."""
    for node in range(len(x)):
        if chosen[components[node]]:
            put(sums, components[node], get(sums, components[node]) + weights[node] * get(x, node))
    for node in range(len(x)):
        put(x, node, get(x, node) - shares[node] * get(sums, components[node]))
