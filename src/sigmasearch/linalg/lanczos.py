"""The top eigenpair of a symmetric operator.

ARPACK restarts from a random vector when its start is already an eigenvector, as a field's constant
vector is. Where the top eigenvalue repeats, this returns the start's own share of it on every run.
"""

from collections.abc import Callable

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.errors import ConvergenceError

BASIS = 50
RESTARTS = 200


def top_eigenpair(apply: Callable[[Vector], Vector], start: Vector, tolerance: float) -> tuple[float, Vector]:
    """Restarted Lanczos, until the residual is at most `tolerance` times the eigenvalue."""
    basis = np.empty((BASIS + 1, len(start)))
    vector = start / np.linalg.norm(start)
    for _ in range(RESTARTS):
        basis[0] = vector
        projected = np.zeros((BASIS, BASIS))
        for size in range(1, BASIS + 1):
            known = basis[:size]
            image = apply(known[-1])
            projected[size - 1, :size] = overlap = known @ image
            image = image - overlap @ known
            image -= (known @ image) @ known
            values, vectors = np.linalg.eigh(projected[:size, :size])
            length = np.linalg.norm(image)
            if length * abs(vectors[-1, -1]) <= tolerance * values[-1]:
                return float(values[-1]), vectors[:, -1] @ known
            basis[size] = image / length
        vector = vectors[:, -1] @ known
    raise ConvergenceError(f"The top eigenvector did not converge in {BASIS * RESTARTS:,} products.")
