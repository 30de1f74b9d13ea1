"""The default rule of a survey, which must keep its sample fair.

The most informative items lie in the middles of things, and are not typical. Picking them outright would
give every survey of a collection the same bias.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from sigmasearch.arrays import Indices, Mask, Vector
from sigmasearch.model.answers import Answers
from sigmasearch.model.field.prior import standard_log_degrees
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.prior import Prior
from sigmasearch.rules.base import ShortlistRule
from sigmasearch.rules.learning import sigma_optimal, with_field
from sigmasearch.settings import check_number

STRATA = 10
GOLDEN = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are evenly spread however many are taken.
_first_orders: WeakKeyDictionary[Prior, Indices] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Representative(ShortlistRule):
    """Take the most Σ-optimal of a few items that are drawn at random from one stratum.

    The strata are tenths of the items by their Σ-optimality before any answer, and they take turns. So an
    item wins by being unlike those judged, and not by what it was from the start. With links, the score
    is multiplied by exp(−balance · z²), where z is how far the sample's mean log degree would be from the
    collection's, in standard errors.

    Args:
        balance: How strongly an untypical degree counts.
        shortlist: How many items are drawn for each pick. The rest score 0.
    """

    balance: float = 1.0
    shortlist: int = 10

    def __post_init__(self) -> None:
        check_number("balance", self.balance, least=0)
        check_number("shortlist", self.shortlist, least=1, whole=True)

    def score_among(self, posterior: Posterior, askable: Mask) -> Vector:
        items, scores = posterior.prior.items, np.zeros(len(askable))
        if not askable.any():
            return scores
        drawn = self._draw(posterior, askable)
        merits = _merits(posterior)[drawn]
        if items.has_links:
            size, sample = standard_log_degrees(items)[0], list(posterior.observations)
            imbalance = (size[sample].sum(dtype=np.float64) + size[drawn]) ** 2 / (len(sample) + 1)
            merits *= np.exp(-self.balance * (imbalance - imbalance.min()))
        scores[drawn] = np.maximum(merits, np.finfo(np.float64).tiny)
        return scores

    def _draw(self, posterior: Posterior, askable: Mask) -> Indices:
        answers, order = posterior.answers, _first_order(posterior)
        candidates = order[askable[order]]
        strata = np.array_split(candidates, min(STRATA, len(candidates)))
        turn = (np.random.default_rng(answers.seed).random() + GOLDEN * answers.round) % 1
        stratum = strata[int(turn * len(strata))]
        random = np.random.default_rng([answers.seed, answers.round])
        return random.choice(stratum, min(self.shortlist, len(stratum)), replace=False)


def _merits(posterior: Posterior) -> Vector:
    return with_field(posterior, sigma_optimal(posterior), posterior.prior.constants.field_in_surveys)


def _first_order(posterior: Posterior) -> Indices:
    """The items by their merit before any answer."""
    prior, answers = posterior.prior, posterior.answers
    if prior not in _first_orders:
        merits = _merits(Posterior(prior, Answers(answers.baseline, per_class=answers.per_class)))
        # In single precision, so that rounding does not decide among equal ones.
        _first_orders[prior] = np.argsort((merits / (merits.max() or 1.0)).astype(np.float32), kind="stable")
    return _first_orders[prior]
