"""The leading singular directions of a large matrix, by subspace iteration (Halko and others, 2011)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Rows = NDArray[np.floating[Any]]
"""Items × dimensions, usually in single precision."""

POWER_STEPS = 3
NARROW = 12  # With at most this many columns for each that is wanted, the exact answer is the quicker.
SPARE = 10  # Extra directions make the wanted ones converge sooner.


def leading_components(matrix: Any, count: int, most_rows: int | None = None) -> Rows:
    """Each row's coordinates along up to `count` right singular vectors, the strongest first.

    With `most_rows`, those vectors are found from a sample of that many rows.
    Cost: eight products of the matrix, sparse or dense, with `count` columns in single precision.
    """
    if not matrix.shape[1]:
        return np.zeros((matrix.shape[0], 1), dtype=np.float32)
    matrix = matrix.astype(np.float32, copy=False)
    if not sparse.issparse(matrix) and matrix.shape[1] <= min(NARROW * count, matrix.shape[0]):
        return matrix @ _axes(matrix)[1][:, :count]
    random, sample = np.random.default_rng(0), matrix
    if most_rows and matrix.shape[0] > most_rows:
        sample = matrix[np.sort(random.choice(matrix.shape[0], most_rows, replace=False))]
    transposed = sample.T.tocsr() if sparse.issparse(sample) else sample.T
    image = random.standard_normal((sample.shape[0], min(count + SPARE, *sample.shape)), dtype=np.float32)
    for step in range(POWER_STEPS + 1):
        image = (sample if step < POWER_STEPS else matrix) @ _orthonormal(transposed @ _orthonormal(image))
    return image @ _axes(image)[1][:, :count]


def _orthonormal(columns: Rows) -> Rows:
    lengths, axes = _axes(columns)
    return columns @ (axes / lengths)


def _axes(columns: Rows) -> tuple[Rows, Rows]:
    """The singular values that stand clear of rounding error, and their right singular vectors."""
    squares, vectors = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > 1e-6 * squares[-1])[::-1]
    if not len(kept):
        return np.ones(1, dtype=np.float32), np.zeros((len(vectors), 1), dtype=np.float32)
    return np.sqrt(squares[kept]).astype(np.float32), vectors[:, kept].astype(np.float32)
