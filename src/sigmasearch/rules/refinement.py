"""Pick well although variances are only estimates: rank optimistically, then make the leaders exact."""

from typing import Any, cast

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.model.posterior import Posterior
from sigmasearch.rules.base import Rule
from sigmasearch.rules.ties import first_best

CLOSE_ENOUGH = 0.01
MOST_REFINEMENTS = 12


class _Patched:
    """A posterior with some of its arrays swapped."""

    def __init__(self, posterior: Posterior, **arrays: Vector) -> None:
        self._posterior = posterior
        self.__dict__.update(arrays)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._posterior, name)


def refined_choice(rule: Rule, posterior: Posterior, askable: Mask) -> int:
    """Refine until the best exact score is within 1% of every remaining bound."""

    def score_with(variance: Vector) -> Vector:
        return rule.score(cast(Posterior, _Patched(posterior, variance=variance)))

    limits = posterior.variance_range
    assert limits is not None
    bounds = np.maximum(score_with(limits[0]), score_with(limits[1]))
    variance, waiting = limits[1].copy(), askable.copy()
    best, best_score = -1, -np.inf
    for _ in range(min(MOST_REFINEMENTS, np.count_nonzero(askable))):
        candidate = first_best(bounds, waiting)
        if best >= 0 and best_score >= bounds[candidate] - CLOSE_ENOUGH * abs(bounds[candidate]):
            break
        waiting[candidate] = False
        variance[candidate] = posterior.column(candidate)[candidate]
        score = score_with(variance)[candidate]
        if best < 0 or score > best_score:
            best, best_score = candidate, score
    return best
