"""What the covariance's columns look like as a whole, estimated from its products with random signs."""

import copy
from typing import Self

import numpy as np

from sigmasearch import progress
from sigmasearch.arrays import Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.memory import require_memory
from sigmasearch.linalg.multigrid import simd
from sigmasearch.linalg.multigrid.matrices import sums_by
from sigmasearch.linalg.multigrid.solver import IterativeSolver
from sigmasearch.model.field.iterative.variances import MARGIN_ABOVE

FEWEST_BLOCKS, MOST_BLOCKS = 8, 64
STORED_VALUES = 2**23
TOLERANCE = 1e-5


class Probes:
    """C z for 64 to 512 vectors z of random signs, each centred within every component.

    The mean of their squares is a column's scatter: its squared distance from its own mean over the
    item's component. That mean is known exactly, from the row sum.
    """

    def __init__(self, solver: IterativeSolver, scale: Vector | None) -> None:
        components = solver.components
        size = len(components)
        blocks = int(np.clip(STORED_VALUES // (simd.WIDTH * size), FEWEST_BLOCKS, MOST_BLOCKS))
        needed = size * simd.WIDTH * (4 * blocks + 80)  # With the working arrays of a solve.
        require_memory(needed, f"This rule on {size:,} nodes", "Choose another rule.")
        self._sizes = np.bincount(components)[components]
        self._products = np.empty((size, blocks * simd.WIDTH), dtype=np.float32)
        random = np.random.default_rng(0)

        def totals(block: Matrix) -> Matrix:
            return np.column_stack([sums_by(components, each) for each in block.T])[components]

        with progress.task("Estimating column lengths", blocks) as advance:
            for products in np.hsplit(self._products, blocks):
                signs = 1 - 2.0 * random.integers(2, size=products.shape, dtype=np.uint8)
                signs -= totals(signs) / self._sizes[:, None]
                if scale is None:  # Centred signs do not move a component's level.
                    products[:] = solver.local(signs, TOLERANCE)
                else:
                    signs *= scale[:, None]
                    moved = solver.local(signs, TOLERANCE) + solver.levels()[:, None] * totals(signs)
                    products[:] = scale[:, None] * moved
                advance(1)
        self._scatter: Vector | None = None

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._products = self._products.copy()
        return twin

    def shrink(self, position: int, column: Vector, gain: float) -> None:
        """The covariance loses gain · column columnᵀ."""
        add_outer(self._products, column, -gain * self._products[position].astype(np.float64))
        self._scatter = None

    def square_sums(self, row_sums: Vector, at_most: bool = False) -> Vector:
        """An estimate of diag(C²), or a likely upper limit."""
        return self._scatters(at_most) + row_sums**2 / self._sizes

    def top_sums_at_most(self, k: float, row_sums: Vector, low: Vector, high: Vector) -> Vector:
        """A likely limit on the sum of a column's k largest entries, given limits on the variances.

        This is the Cauchy-Schwarz inequality, on what the entries off the diagonal have above the mean.
        """
        mean, count = row_sums / self._sizes, np.minimum(k, self._sizes)
        others = np.maximum(self._scatters(True) - np.maximum(low - mean, 0) ** 2, 0)
        return count * mean + np.maximum(high - mean, 0) + np.sqrt(count * others)

    def _scatters(self, at_most: bool) -> Vector:
        count = self._products.shape[1]
        if self._scatter is None:
            self._scatter = np.einsum("ij,ij->i", self._products, self._products).astype(np.float64) / count
        return self._scatter * (1 + at_most * MARGIN_ABOVE * (2 / count) ** 0.5)


@kernel
def add_outer(matrix: np.ndarray, left: Vector, right: Vector) -> None:
    for i in range(len(left)):
        for j in range(len(right)):
            matrix[i, j] += left[i] * right[j]
