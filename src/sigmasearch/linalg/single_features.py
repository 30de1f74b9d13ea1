"""A kernel on features that are stored in single precision and summed in double.

A product is bound by memory traffic, which this halves. Summing in single precision would halve it too,
but its rounding would let the order of the answers decide between nearly equal picks.
"""

import sys
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.linalg.compiled import vector_kernel
from sigmasearch.linalg.kernel_terms import Features, in_double, squared_lengths

DENSE_CHUNK, SPARSE_CHUNK = 512, 2048  # Rows that stay in cache between conversion and use.
ENTRIES_BEFORE_NUMBA = (
    30_000_000  # SciPy converts and multiplies this many in the time that Numba takes to start.
)


class SingleFeatures(Features):
    """K = F Fᵀ, for a sparse or dense F in single precision with one row per item."""

    def __init__(self, matrix: Any) -> None:
        super().__init__(matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix))
        self._entries_read = 0
        height = SPARSE_CHUNK if sparse.issparse(matrix) else DENSE_CHUNK
        self._chunks = [slice(start, start + height) for start in range(0, matrix.shape[0], height)]

    def _chunk(self, rows: slice) -> Any:
        return in_double(self.matrix[rows])

    @cached_property
    def diagonal(self) -> Vector:
        return np.concatenate([squared_lengths(self._chunk(rows)) for rows in self._chunks])

    def apply(self, vectors: Matrix) -> Matrix:
        total = np.zeros(vectors.shape)
        self._add_product(total, sum(self._chunk(rows).T @ vectors[rows] for rows in self._chunks))
        return total

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        rows = self._rows(positions)
        if weights.ndim == 1 or not sparse.issparse(rows) or not self._compiles(weights.shape[1]):
            self._add_product(total, rows.T @ weights)
            return
        # A few rows hold few of the features. Numbering those anew keeps their sums within the cache.
        is_held = np.zeros(rows.shape[1], dtype=bool)
        is_held[rows.indices] = True
        slots = np.cumsum(is_held, dtype=np.uint32) * is_held
        held = sparse.csr_array(
            (rows.data, slots[rows.indices], rows.indptr), (len(positions), slots.max() + 1)
        )
        self._run(_add_sparse_wide, slots, np.ascontiguousarray(held.T @ weights), total)

    def _add_product(self, total: Matrix, right: Any) -> None:
        if right.ndim == 1 and self._compiles(1):
            self._run(_add_sparse if sparse.issparse(self.matrix) else _add_dense, right, total)
            return
        for rows in self._chunks:
            total[rows] += self._chunk(rows) @ right

    def _compiles(self, passes: int) -> bool:
        """Whether, with these further passes, there is enough work to be worth starting Numba."""
        self._entries_read += passes * self.matrix.size
        return "numba" in sys.modules or self._entries_read >= ENTRIES_BEFORE_NUMBA

    def _run(self, product: Callable[..., None], *arguments: np.ndarray) -> None:
        from sigmasearch.linalg.threads import in_parallel  # Loads Numba.

        matrix = self.matrix
        parts = (matrix.indptr, matrix.indices, matrix.data) if sparse.issparse(matrix) else (matrix,)
        in_parallel(partial(product, *parts, *arguments), matrix.shape[0])


@vector_kernel
def _add_dense(matrix: np.ndarray, vector: Vector, total: Vector, start: int, stop: int) -> None:
    for row in range(start, stop):
        product = 0.0
        for column in range(len(vector)):
            product += matrix[row, column] * vector[column]
        total[row] += product


@vector_kernel
def _add_sparse(
    starts: Indices,
    columns: Indices,
    values: np.ndarray,
    vector: Vector,
    total: Vector,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        product = 0.0
        # Unsigned indices spare a test for wrap-around.
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            product += values[entry] * vector[np.uint32(columns[entry])]
        total[row] += product


@vector_kernel
def _add_sparse_wide(
    starts: Indices,
    columns: Indices,
    values: np.ndarray,
    slots: Indices,
    right: Matrix,
    total: Matrix,
    start: int,
    stop: int,
) -> None:
    """Each feature multiplies the row of `right` that its slot names. Slot 0 stands for zeros."""
    for row in range(start, stop):
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            slot, value = slots[np.uint32(columns[entry])], np.float64(values[entry])
            if slot:
                for lane in range(right.shape[1]):
                    total[row, lane] += value * right[slot, lane]
