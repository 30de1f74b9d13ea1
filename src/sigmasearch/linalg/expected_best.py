"""The inner loop of the expected-error rule."""

import numpy as np

from sigmasearch.arrays import Matrix, Vector
from sigmasearch.linalg.compiled import vector_kernel


@vector_kernel
def expected_best(means: Matrix, influence: Vector, position: int) -> float:
    """The sum over columns of the best row, averaged over which row turns out to be 1 at `position`."""
    chances = np.maximum(means[:, position], 1e-300)
    best = np.empty(len(influence))
    expected = 0.0
    for answer in range(len(means)):
        best[:] = -np.inf
        for k in range(len(means)):
            mean, surprise = means[k], (k == answer) - means[k, position]
            for i in range(len(best)):
                moved = mean[i] + surprise * influence[i]
                best[i] = moved if moved > best[i] else best[i]
        expected += chances[answer] * best.sum()
    return expected / chances.sum()
