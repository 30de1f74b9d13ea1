"""Conjugate gradients for a grounded Laplacian, preconditioned by one multigrid V-cycle."""

import copy
from itertools import pairwise
from typing import Self

import numpy as np

from sigmasearch.arrays import Matrix, Vector
from sigmasearch.errors import ConvergenceError
from sigmasearch.linalg.multigrid import simd, sweeps
from sigmasearch.linalg.multigrid.hierarchy import Level
from sigmasearch.linalg.multigrid.matrices import sums_by
from sigmasearch.linalg.multigrid.sweeps import Sweeper

MOST_ITERATIONS = 3000
LEAST_GROUND = 1e-10  # Of a node's degree, on coarse levels only: they must not magnify rounding errors.


class Multigrid:
    """Solves with Q = diag(degrees + ground + precisions) − links, in the finest level's node order.

    With M = D − L a Gauss-Seidel sweep and B the next level's cycle, a cycle is M⁻ᵀ (D + LP B (LP)ᵀ) M⁻¹.
    That is positive definite whatever B holds, so an observation only has to touch one diagonal entry
    on each level. As in Eisenstat's method, the two sweeps also yield the product with Q.
    """

    def __init__(self, levels: list[Level], ground: Vector, precisions: Vector) -> None:
        """An infinite precision clamps its node to 0."""
        self.levels = levels
        self.ground = ground
        self.precisions = precisions
        degrees = levels[0].degrees
        self._diagonals = [degrees + ground + np.where(np.isinf(precisions), 0, precisions)]
        self._inverses = [1 / (degrees + ground + precisions)]
        ground = np.maximum(ground, LEAST_GROUND * degrees) + _in_series(precisions, degrees)
        for fine, coarse in pairwise(levels):
            ground = sums_by(fine.parents, ground, len(coarse.degrees) + 1)[:-1]
            self._diagonals.append(coarse.degrees + ground)
            self._inverses.append(1 / self._diagonals[-1])

    def __repr__(self) -> str:
        return f"<Multigrid: levels of {', '.join(f'{len(level.degrees):,}' for level in self.levels)} nodes>"

    @property
    def inverse_diagonal(self) -> Vector:
        """1 / diag(Q)."""
        return self._inverses[0]

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.precisions = self.precisions.copy()
        twin._diagonals = [each.copy() for each in self._diagonals]
        twin._inverses = [each.copy() for each in self._inverses]
        return twin

    def coarsened(self, depth: int) -> Multigrid:
        """The solver for a coarser level's graph, on which the observations count as ground."""
        ground = self._diagonals[depth] - self.levels[depth].degrees
        return Multigrid(self.levels[depth:], ground, np.zeros(len(ground)))

    def set_precision(self, node: int, precision: float) -> None:
        degree = self.levels[0].degrees[node]
        new, old = _in_series(np.array([precision, self.precisions[node]]), degree)
        self.precisions[node] = precision
        self._diagonals[0][node] = degree + self.ground[node] + (precision if precision < np.inf else 0)
        self._inverses[0][node] = 1 / (degree + self.ground[node] + precision)
        for level, diagonal, inverse in zip(
            self.levels, self._diagonals[1:], self._inverses[1:], strict=False
        ):
            node = level.parents[node]
            if node == len(diagonal):
                break
            diagonal[node] += new - old
            inverse[node] = 1 / diagonal[node]

    def solve(self, rhs: Matrix, tolerance: float) -> Matrix:
        """Q⁻¹ rhs, for a vector or for `simd.WIDTH` columns, or raise ConvergenceError.

        Stops when the residual, in the preconditioner's norm, is `tolerance` times that of `rhs`.
        That is close to the relative error in the norm of Q.
        """
        top = self.levels[0]
        scaling = self._diagonals[0], self._inverses[0]
        # The first colour is eliminated exactly: it keeps no residual, and follows from the other nodes.
        first, rest = Sweeper(top, top.stages[:1], rhs), Sweeper(top, top.stages[1:], rhs)
        x, residual, swept, direction = (simd.zeros(len(rhs), rhs, rhs.dtype) for _ in range(4))
        cycle = _Cycle(self, rhs)
        eliminated = first.total(sweeps.forward, *top.lower, *scaling, rhs, residual)
        rough = rest.total(sweeps.forward, *top.lower, *scaling, rhs, residual)
        size = rough + cycle.correct(residual)
        goal = tolerance**2 * (eliminated + size)
        beta = np.zeros_like(size)
        for _ in range(MOST_ITERATIONS):
            if (size <= goal).all():
                first.run(sweeps.forward, *top.upper, *scaling, rhs, x)
                return x
            state = swept, direction, residual
            curvature = rest.total(
                sweeps.turn, *top.upper, *top.from_coarse, *scaling, cycle.result, beta, *state
            )
            curvature -= first.total(sweeps.forward, *top.upper, *scaling, swept, direction)
            active = size > goal
            if not (np.isfinite(size).all() and (curvature[active] > 0).all()):
                break
            alpha = np.divide(size, curvature, out=np.zeros_like(size), where=active)
            rough = rest.total(sweeps.advance, *top.lower, *scaling, alpha, *state, x)
            size, previous = rough + cycle.correct(residual), size
            beta = np.divide(size, previous, out=np.zeros_like(size), where=active)
        raise ConvergenceError(
            f"The iterative solver did not reach its tolerance of {tolerance:g}. "
            "The usual cause is link weights that span too many orders of magnitude. "
            'Narrow their range, raise the regularization, or use solver="direct".'
        )


class _Cycle:
    """The coarse levels' part of the V-cycle, with its working arrays."""

    def __init__(self, solver: Multigrid, like: Matrix) -> None:
        self._solver = solver
        self._sweepers = [Sweeper(level, level.stages, like) for level in solver.levels[1:]]
        sizes = [*(len(level.degrees) for level in solver.levels[1:]), 0]
        self._rhs, self._x = ([simd.zeros(size, like) for size in sizes] for _ in range(2))
        self.result = self._x[0]

    def correct(self, residual: Matrix) -> Matrix:
        """Set `result` to B c, with c = (LP)ᵀ residual, and return c·B c."""
        solver, above = self._solver, residual
        for depth, sweeper in enumerate(self._sweepers):
            scaling = solver._diagonals[depth + 1], solver._inverses[depth + 1]
            sweeps.product(solver.levels[depth].to_coarse, above, self._rhs[depth])
            above = self._x[depth]
            sweeper.run(sweeps.forward, *solver.levels[depth + 1].lower, *scaling, self._rhs[depth], above)
        for depth in range(len(self._sweepers) - 1, 0, -1):
            level, arrays = (
                solver.levels[depth],
                (solver._inverses[depth], self._x[depth], self._x[depth - 1]),
            )
            self._sweepers[depth - 1].run(sweeps.backward, *level.upper, *level.from_coarse, *arrays)
        size = simd.zeros(1, residual)
        sweeps.dot(self._rhs[0], self.result, size)
        return size


def _in_series(precisions: Vector, degrees: Vector) -> Vector:
    """What observations weigh on coarse levels, where they act through their nodes' links."""
    with np.errstate(divide="ignore"):
        return 1 / (1 / precisions + 1 / degrees)
