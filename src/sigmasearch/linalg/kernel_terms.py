"""Positive semidefinite n × n matrices K that are used through products, and never formed when large."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Matrix, Vector

KEPT_ROW_SETS, FEW_ROWS = 4, 20


class Kernel(ABC):
    """Every product takes a vector, or a matrix of several as columns."""

    @property
    @abstractmethod
    def diagonal(self) -> Vector: ...

    @abstractmethod
    def apply(self, vectors: Matrix) -> Matrix:
        """K·vectors."""

    @abstractmethod
    def block(self, rows: Indices, columns: Indices) -> Matrix:
        """K[rows][:, columns], as a new array."""

    def combine(self, positions: Indices, weights: Matrix) -> Matrix:
        """K[:, positions]·weights. Positions may repeat."""
        total = np.zeros((len(self.diagonal), *weights.shape[1:]))
        self.add_combined(total, positions, weights)
        return total

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        """Add `combine` to a total, so that a sum of kernels needs one array and not one for each term."""
        vectors = np.zeros(total.shape)
        np.add.at(vectors, positions, weights)
        total += self.apply(vectors)

    def combine_at(self, rows: Indices, positions: Indices, weights: Matrix) -> Matrix:
        """`combine` at a few rows, without a pass over all the items where that can be avoided."""
        return self.combine(positions, weights)[rows]


class Gram(Kernel):
    """K itself, held densely."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix

    @cached_property
    def diagonal(self) -> Vector:
        return self.matrix.diagonal().copy()

    def apply(self, vectors: Matrix) -> Matrix:
        return self.matrix @ vectors

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        return self.matrix[np.ix_(columns, rows)].T

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        if 3 * len(positions) > len(self.matrix):  # BLAS reads all rows in the time that these would take.
            super().add_combined(total, positions, weights)
        else:
            total += weighted_rows(self.matrix, positions, weights)

    def combine_at(self, rows: Indices, positions: Indices, weights: Matrix) -> Matrix:
        return self.block(rows, positions) @ weights


class Features(Kernel):
    """K = F Fᵀ, for a sparse or dense F with one row per item."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self._kept: tuple[tuple[Indices, Any], ...] = ()

    @cached_property
    def diagonal(self) -> Vector:
        return squared_lengths(self.matrix)

    def _rows(self, positions: Indices) -> Any:
        """In double precision. An update asks for the same few sets of rows many times, so they are kept."""
        kept = self._kept
        rows = next((rows for held, rows in kept if held is positions), None)
        if rows is None:
            rows = in_double(self.matrix[positions])
        self._kept = ((positions, rows), *(each for each in kept if each[0] is not positions))[:KEPT_ROW_SETS]
        return rows

    def apply(self, vectors: Matrix) -> Matrix:
        return self.matrix @ (self.matrix.T @ vectors)

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        left, right = self._rows(rows), self._rows(columns)
        if not sparse.issparse(left):
            return left @ right.T
        if len(columns) == 1:
            return (left @ right.toarray()[0])[:, None]
        # A few common features cause most of the multiplications, and BLAS does those far quicker.
        common = np.bincount(left.indices, minlength=left.shape[1]) > len(rows) / 25
        product = (left[:, ~common] @ right[:, ~common].T).toarray()
        product += left[:, common].toarray() @ right[:, common].toarray().T
        return product

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        total += self.matrix @ (self._rows(positions).T @ weights)

    def combine_at(self, rows: Indices, positions: Indices, weights: Matrix) -> Matrix:
        if weights.ndim == 2 and len(positions) <= weights.shape[1]:  # Spares a wide row for every feature.
            return self.block(rows, positions) @ weights
        return self._rows(rows) @ (self._rows(positions).T @ weights)


class Independent(Kernel):
    """A diagonal K: the part of each item's variance that it shares with no other."""

    def __init__(self, variances: Vector) -> None:
        self._variances = variances

    @property
    def diagonal(self) -> Vector:
        return self._variances

    def apply(self, vectors: Matrix) -> Matrix:
        return (self._variances * vectors.T).T

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        return (rows[:, None] == columns) * self._variances[columns]

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        np.add.at(total, positions, (self._variances[positions] * weights.T).T)

    def combine_at(self, rows: Indices, positions: Indices, weights: Matrix) -> Matrix:
        distinct, places = np.unique(np.concatenate([rows, positions]), return_inverse=True)
        sums = np.zeros((len(distinct), *weights.shape[1:]))
        np.add.at(sums, places[len(rows) :], weights)
        return (self._variances[rows] * sums[places[: len(rows)]].T).T


class Correlations(Kernel):
    """The correlations of a covariance that is known by its variances and its product with a vector."""

    def __init__(self, product: Callable[[Vector], Vector], variances: Vector) -> None:
        self._product = product
        self._scale = 1 / np.sqrt(variances)

    @cached_property
    def diagonal(self) -> Vector:
        return np.ones(len(self._scale))

    def apply(self, vectors: Matrix) -> Matrix:
        if vectors.ndim == 2:
            return np.column_stack([self.apply(vector) for vector in vectors.T])
        return self._scale * self._product(self._scale * vectors)

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        return np.column_stack([self.combine(column, np.ones(1))[rows] for column in columns[:, None]])


class Sum(Kernel):
    """A weighted sum of kernels, plus a constant in every entry."""

    def __init__(self, terms: Iterable[tuple[float, Kernel]], constant: float = 0.0) -> None:
        self._terms = list(terms)
        self._constant = constant

    def _total(self, part: Callable[[Kernel], Matrix], constant: Any) -> Matrix:
        (weight, kernel), *others = self._terms
        total = weight * part(kernel)
        for weight, kernel in others:
            total += part(kernel) if weight == 1 else weight * part(kernel)
        if self._constant:
            total += self._constant * constant
        return total

    @cached_property
    def diagonal(self) -> Vector:
        return self._total(lambda kernel: kernel.diagonal, 1.0)

    def apply(self, vectors: Matrix) -> Matrix:
        return self._total(lambda kernel: kernel.apply(vectors), vectors.sum(axis=0))

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        return self._total(lambda kernel: kernel.block(rows, columns), 1.0)

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        for weight, kernel in self._terms:
            kernel.add_combined(total, positions, weight * weights)
        if self._constant:
            total += self._constant * weights.sum(axis=0)

    def combine_at(self, rows: Indices, positions: Indices, weights: Matrix) -> Matrix:
        return self._total(lambda kernel: kernel.combine_at(rows, positions, weights), weights.sum(axis=0))


def weighted_rows(matrix: Matrix, rows: Indices, weights: Matrix) -> Matrix:
    """matrix[rows]ᵀ·weights."""
    if weights.ndim == 1 and len(rows) > FEW_ROWS:  # A sparse product does not copy the rows.
        return (sparse.csr_array((weights, rows, [0, len(rows)]), (1, len(matrix))) @ matrix)[0]
    return matrix[rows].T @ weights


def in_double(matrix: Any) -> Any:
    """A dense or CSR matrix in double precision. SciPy's own `astype` would also sort every row."""
    if not sparse.issparse(matrix):
        return matrix.astype(np.float64, copy=False)
    if matrix.dtype == np.float64:
        return matrix
    return sparse.csr_array(
        (matrix.data.astype(np.float64), matrix.indices, matrix.indptr), shape=matrix.shape
    )


def squared_lengths(matrix: Any) -> Vector:
    """Of the rows of a dense or CSR matrix."""
    if sparse.issparse(matrix):
        squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
        return squares @ np.ones(matrix.shape[1], dtype=matrix.dtype)
    return np.einsum("ij,ij->i", matrix, matrix)


def topped_up(terms: Iterable[tuple[float, Kernel]]) -> Kernel:
    """The weighted sum, with independent variance added for each item that falls short of 1."""
    terms = list(terms)
    return Sum([*terms, (1.0, Independent(np.maximum(1 - Sum(terms).diagonal, 0)))])
