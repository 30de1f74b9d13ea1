"""The default rules for learning classes and numbers, made from the papers' two criteria.

Σ-optimality suits a field, where it picks the middles of large regions. Other views are centred, so that
their sum says little, and V-optimality suits them. A model with both gets the geometric mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.model.mixing import first_field_share, steering_field
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.readout import class_scores, margins, own_scores
from sigmasearch.rules.design import SigmaOptimal, VOptimal
from sigmasearch.rules.refinement import unrefined_choice
from sigmasearch.settings import check_number


class _LearningRule(ABC):
    @abstractmethod
    def score(self, posterior: Posterior) -> Vector: ...

    def choose(self, posterior: Posterior, askable: Mask) -> int:
        return unrefined_choice(posterior, self.score(posterior), askable)


@dataclass(frozen=True, slots=True)
class Informative(_LearningRule):
    """Prefer the items whose answers say most about the others, under every view."""

    def score(self, posterior: Posterior) -> Vector:
        if not posterior.prior.is_kernel:
            return sigma_optimal(posterior)
        scores = VOptimal().score(posterior)
        if posterior.field is None:
            return scores
        return with_field(posterior, scores, first_field_share(posterior))


@dataclass(frozen=True, slots=True)
class Decisive(_LearningRule):
    """Prefer informative items whose class is in doubt: `Informative` × exp(−focus · margin / mean margin).

    Margins count once there are two answers per class; before that they mean little. From then on the field
    counts in the picks as much as the answers have let it count in the predictions.

    Args:
        focus: How strongly doubt counts. At 0 the rule ignores the answers.
    """

    focus: float = 1.5
    needs: ClassVar[str] = "an output per class"

    def __post_init__(self) -> None:
        check_number("focus", self.focus, least=0)

    def score(self, posterior: Posterior) -> Vector:
        if len(posterior.answers) < 2 * len(posterior.baseline):
            return Informative().score(posterior)
        if steering_field(posterior):
            classes = class_scores(posterior)
            scores = with_field(posterior, VOptimal().score(posterior), classes.field_share)
        else:
            classes, scores = own_scores(posterior), Informative().score(posterior)
        gaps = margins(classes.scores)
        return scores * np.exp(-self.focus / (gaps.mean() + 1e-12) * gaps)


def sigma_optimal(posterior: Posterior) -> Vector:
    """Where variances are estimates, by their upper limits."""
    if posterior.estimates:
        return posterior.row_sums**2 / (posterior.steady_variance + posterior.noise)
    return SigmaOptimal().score(posterior)


def with_field(posterior: Posterior, scores: Vector, share: float) -> Vector:
    """The weighted geometric mean of the views' scores and those of any field that steers the picks."""
    field = steering_field(posterior)
    if field is None:
        return scores
    with np.errstate(divide="ignore"):  # Logarithms are much quicker than powers.
        return np.exp((1 - share) * np.log(scores) + share * np.log(sigma_optimal(field)))
