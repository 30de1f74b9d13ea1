"""What a rule is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.model.posterior import Posterior
from sigmasearch.rules.ties import first_best
from sigmasearch.settings import check_number

type Alpha = float | Callable[[int], float]


class Rule(Protocol):
    """Anything with this one method. The item with the highest score is asked next.

    A rule may also have the methods of `CostlyRule`, and may set `needs` to "one value" or "classes"
    so that goals which cannot supply them refuse it.
    """

    def score(self, posterior: Posterior) -> Vector:
        """One number per item, judged or not."""


class CostlyRule(Rule, Protocol):
    """A rule that needs a covariance column per score, and so wants to know which items matter."""

    def score_among(self, posterior: Posterior, askable: Mask) -> Vector:
        """Scores that are right for the askable items."""

    def choose(self, posterior: Posterior, askable: Mask) -> int:
        """The position of the best askable item, of which there is at least one."""


class ShortlistRule(ABC):
    """A `CostlyRule` that scores a shortlist of the askable items, and picks the best of those."""

    @abstractmethod
    def score_among(self, posterior: Posterior, askable: Mask) -> Vector: ...

    def score(self, posterior: Posterior) -> Vector:
        return self.score_among(posterior, np.ones(len(posterior.prior.items), dtype=bool))

    def choose(self, posterior: Posterior, askable: Mask) -> int:
        return first_best(self.score_among(posterior, askable), askable)


def check_alpha(alpha: Alpha) -> None:
    if not callable(alpha):
        check_number("alpha", alpha)


def alpha_now(alpha: Alpha, posterior: Posterior) -> float:
    return alpha(posterior.answers.round) if callable(alpha) else alpha
