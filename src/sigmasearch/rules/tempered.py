"""The default rules for classes: Σ-optimality, tempered by what each goal needs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.model.field import FieldPrior
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.readout import class_scores, margins
from sigmasearch.rules.design import SigmaOptimal
from sigmasearch.settings import check_number


@dataclass(frozen=True, slots=True)
class Decisive:
    """Prefer influential items whose class is in doubt: Σ-optimality × exp(−focus · margin / average margin).

    Margins count once there are two answers per class; before that they mean little.
    """

    focus: float = 1.5
    needs: ClassVar[str] = "an output per class"

    def __post_init__(self) -> None:
        check_number("focus", self.focus, least=0)

    def score(self, posterior: Posterior) -> Vector:
        scores = SigmaOptimal().score(posterior)
        if len(posterior.answers) < 2 * len(posterior.baseline):
            return scores
        return scores * posterior.memo(self, lambda: self._doubt(posterior))

    def _doubt(self, posterior: Posterior) -> Vector:
        gaps = margins(class_scores(posterior))
        return np.exp(-self.focus / (gaps.mean() + 1e-12) * gaps)


@dataclass(frozen=True, slots=True)
class Representative:
    """Σ-optimality × exp(−balance · z²), where z is how far the sample's mean log degree would be from
    the collection's, in standard errors. Σ-optimality alone surveys hubs, which are seldom typical.
    """

    balance: float = 1.0

    def __post_init__(self) -> None:
        check_number("balance", self.balance, least=0)

    def score(self, posterior: Posterior) -> Vector:
        scores = SigmaOptimal().score(posterior)
        field = posterior.prior.sources.get("links", posterior.prior)
        if not isinstance(field, FieldPrior):
            return scores
        size = field.standing[0].astype(np.float64)
        sample = list(posterior.observations)
        imbalance = (size[sample].sum() + size) ** 2 / (len(sample) + 1)
        return scores * np.exp(-np.minimum(self.balance * (imbalance - imbalance.min()), 500))
