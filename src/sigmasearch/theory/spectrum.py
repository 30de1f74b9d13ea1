"""Count a sparse symmetric matrix's eigenvalues below a threshold, without computing them."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from sigmasearch.errors import ConvergenceError

type Counter = Callable[[float], int]

DENSE_UP_TO = 500
LANCZOS_STEPS = 150


def exact_counter(matrix: sparse.csr_array) -> Counter:
    """By Sylvester's law of inertia: the negative pivots in one factorisation of matrix − threshold·I."""
    size = matrix.shape[0]
    if size <= DENSE_UP_TO:
        eigenvalues = linalg.eigvalsh(matrix.toarray())
        return lambda threshold: int((eigenvalues <= threshold).sum())
    ordering = "MMD_AT_PLUS_A"

    def count(threshold: float) -> int:
        nonlocal matrix, ordering
        shifted = (matrix - threshold * sparse.eye_array(size)).tocsc()
        factor = splu(shifted, permc_spec=ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})
        if not np.array_equal(factor.perm_r, factor.perm_c):
            raise ConvergenceError(f"A zero pivot hides the number of eigenvalues below {threshold}.")
        order = np.argsort(factor.perm_c)
        matrix, ordering = matrix[order][:, order], "NATURAL"  # Ordering is the slow part on hubs.
        return int((factor.U.diagonal() < 0).sum())

    return count


def estimating_counter(matrix: sparse.csr_array) -> Counter:
    """By stochastic Lanczos quadrature, from products with the matrix alone."""
    size = matrix.shape[0]
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (int(np.clip(500_000 // size, 3, 48)), size))

    def count(threshold: float) -> int:
        # Scaling both sides keeps the signs of the eigenvalues, and brings those of hubs into [−1, 2].
        scale = sparse.diags_array((matrix.diagonal() + threshold) ** -0.5)
        scaled = (scale @ (matrix - threshold * sparse.eye_array(size)) @ scale).tocsr()
        return round(size * float(np.mean([_negative_share(scaled, probe) for probe in probes])))

    return count


def _negative_share(matrix: sparse.csr_array, probe: np.ndarray) -> float:
    """The share of the probe's squared length that lies in eigenvectors with negative eigenvalues."""
    diagonal: list[float] = []
    beside = [0.0]
    current, previous = probe / np.sqrt(len(probe)), np.zeros(len(probe))
    exhausted = False
    while len(diagonal) < LANCZOS_STEPS and not exhausted:
        following = matrix @ current
        # einsum, because threaded BLAS is many times slower on vectors of this length.
        diagonal.append(np.einsum("i,i", following, current))
        following -= diagonal[-1] * current + beside[-1] * previous
        beside.append(np.sqrt(np.einsum("i,i", following, following)))
        if not (exhausted := beside[-1] < 1e-10):
            previous, current = current, following / beside[-1]
    nodes, vectors = linalg.eigh_tridiagonal(np.array(diagonal), np.array(beside[1:-1]))
    weights = vectors[0] ** 2
    if exhausted:
        return float(weights[nodes < 0].sum())
    # A node stands for the eigenvalues on both sides of it.
    return float(np.interp(0, nodes, np.cumsum(weights) - weights / 2, left=0, right=1))
