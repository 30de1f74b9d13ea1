"""Rules that look at the predicted classes. A search counts as two classes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigmasearch.arrays import Mask, Matrix, Vector
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.readout import margins
from sigmasearch.rules.base import ShortlistRule
from sigmasearch.rules.design import SigmaOptimal
from sigmasearch.rules.refinement import for_their_columns
from sigmasearch.settings import check_number

WHOLE_UP_TO, WHOLE_DEAR_UP_TO = 3000, 500
DEAR_SHORTLIST = 12


def class_means(posterior: Posterior) -> Matrix:
    """Classes × items."""
    mean = posterior.mean
    return mean.T if mean.ndim == 2 else np.array([1 - mean, mean])


@dataclass(frozen=True, slots=True)
class Uncertainty:
    """Take the smallest margin between the two likeliest classes. Cost: O(n · classes)."""

    needs: ClassVar[str] = "classes"

    def score(self, posterior: Posterior) -> Vector:
        return -margins(class_means(posterior))


@dataclass(frozen=True, slots=True)
class ExpectedError(ShortlistRule):
    """Most raise the expected number of right predictions: Σₖ pₖ(v) Σᵢ maxⱼ pⱼ(i | class k at v).

    Zhu, Lafferty and Ghahramani (2003). Each score costs a column, so beyond 3,000 items only the
    `shortlist` best by Σ-optimality are scored, and the rest score 0. Columns are dear on the iterative and
    kernel paths, where at most 12 are scored; for kernels, from 500 items on.
    """

    shortlist: int = 200
    needs: ClassVar[str] = "classes"

    def __post_init__(self) -> None:
        check_number("shortlist", self.shortlist, least=1, whole=True)

    def score_among(self, posterior: Posterior, askable: Mask) -> Vector:
        from sigmasearch.linalg.expected_best import expected_best

        candidates = np.flatnonzero(askable)
        prior, estimates = posterior.prior, posterior.estimates
        if len(askable) > (WHOLE_UP_TO if prior.cheap_columns or estimates else WHOLE_DEAR_UP_TO):
            promise = posterior.row_sums**2 if estimates else SigmaOptimal().score(posterior)
            if estimates:  # Unlike `variance`, the limits ignore earlier refinement.
                low, high = estimates.variance_range
                promise /= (low + high) / 2 + posterior.noise
            count = self.shortlist if prior.cheap_columns else min(self.shortlist, DEAR_SHORTLIST)
            candidates = candidates[np.argsort(-promise[candidates], kind="stable")[:count]]
        means = np.ascontiguousarray(class_means(posterior))
        scores = np.zeros(len(askable))
        for position in for_their_columns(posterior, candidates.tolist()):
            column = posterior.column(position)
            if (total := column[position] + posterior.noise) > 0:
                scores[position] = expected_best(means, column / total, position)
        return scores
