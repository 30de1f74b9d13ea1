"""How relevant each item looks under one view's kernel, and why.

The score is the posterior mean, in standard deviations above the average item. Before any hit or query,
the best items are those most typical of what has not been seen.
"""

from collections import defaultdict
from functools import cached_property
from typing import cast

import numpy as np

from sigmasearch.arrays import Matrix, Vector
from sigmasearch.collection.text import text_features
from sigmasearch.linalg.standardised import Standardised, standardised
from sigmasearch.model.kernel.conditional import KernelConditional
from sigmasearch.model.kernel.prior import KernelPrior
from sigmasearch.model.left_out import left_out
from sigmasearch.model.level import pulls
from sigmasearch.model.posterior import Posterior
from sigmasearch.relevance.evidence import one_slope
from sigmasearch.relevance.text_priors import text_allowance, typicality

QUERY_HALF_LIFE = 5  # Hits.
HEAD_START = 10  # Keeps the first few picks among typical items.
UNGUIDED_WORTH = 0.05  # Without a hit or a query, scores only spread the picks out.


class ContentEvidence:
    """One view's posterior as evidence. `query` counts only where the view is text."""

    def __init__(self, posterior: Posterior, query: str | None) -> None:
        self._pending = np.fromiter(posterior.answers.pending, dtype=np.int64)
        self._posterior, self._prior = posterior.without_pending, cast(KernelPrior, posterior.prior)
        self._judged, self._constants = posterior.answers.positions, self._prior.constants
        self._hits = int(np.count_nonzero(posterior.answers.values[:, 0] > 0.5))
        self._is_text = list(self._prior.weights) == ["text"]
        self._query = query if self._is_text else None
        self._guided = bool(self._hits) or self._similarity is not None
        self.expected, self.spreads = one_slope(self._constants)

    @cached_property
    def scores(self) -> Vector:
        """For every item."""
        if not self._guided:
            return self._coverage.values
        # The same for every pick of a batch.
        return self._posterior.memo(("scores", self._query), lambda: self._mean.values + self._allowance)

    def left_out(self) -> Matrix:
        judged, prior = self._judged, self._prior
        if self._guided:
            without = left_out(self._posterior, self._raw_mean[:, None])
            scores = self._mean.scale * (without.means - without.averages)[:, 0] + self._allowance[judged]
        else:
            own_part = (prior.diagonal[judged] - prior.level) / (len(judged) + HEAD_START)
            scores = self._coverage.values[judged] + self._coverage.scale * own_part
        return self._feature(scores)[:, None]

    def log_odds(self, weights: Vector, exploration: float) -> Vector:
        return weights[0] * self._feature(self.scores)

    def pulls_on(self, position: int) -> Vector:
        """What each judged item adds to an item's mean, in the order of the answers."""
        if not len(self._judged):
            return np.empty(0)
        likeness = self._prior.kernel.block(self._judged.copy(), np.array([position]))[:, 0]
        return (likeness - self._prior.level) * self._pulls

    def words(self, position: int, limit: int) -> list[tuple[str, float]]:
        """The item's words and phrases that move its score most, strongest first. Only text has any."""
        if not self._is_text:
            return []
        items = self._prior.items
        text = text_features(items)
        term_weights = text.weights[self._judged].T @ self._pulls
        if self._query:
            term_weights += self._query_weight * text.query_weights(self._query)
        totals: dict[str, float] = defaultdict(float)
        for phrase, column, value in text.telling_phrases(items, position):
            totals[phrase] += float(value * term_weights[column] * self._mean.scale)
        return sorted((each for each in totals.items() if each[1]), key=lambda each: -abs(each[1]))[:limit]

    def _feature(self, scores: Vector) -> Vector:
        """Scores from few hits mean less, and the highest grow ever more slowly."""
        bend = self._constants.saturation
        worth = (
            (self._hits + 2) / (self._hits + 2 + self._constants.worth) if self._guided else UNGUIDED_WORTH
        )
        return worth * (np.minimum(scores, 0) + bend * np.arcsinh(np.maximum(scores, 0) / bend))

    @cached_property
    def _allowance(self) -> Vector:
        """What a text gains or loses beside its mean."""
        items, constants = self._prior.items, self._constants
        if not self._is_text:
            return np.zeros(len(items))
        allowance = text_allowance(items, constants)
        if self._similarity is not None:
            return allowance
        # One hit says little about what is wanted. A collection is mostly gathered to be about that.
        return allowance + constants.typicality / self._hits * typicality(items)

    @cached_property
    def _raw_mean(self) -> Vector:
        """The posterior mean, with the query's similarities as the prior mean."""
        mean = self._conditional.means[:, 0]
        if self._similarity is None:
            return mean
        return mean + self._query_weight * self._conditional.unexplained(self._similarity)

    @cached_property
    def _mean(self) -> Standardised:
        return standardised(self._raw_mean)

    @cached_property
    def _coverage(self) -> Standardised:
        """Likeness to the collection less likeness to what has been seen of it: kernel herding."""
        prior, seen = self._prior, np.concatenate([self._judged, self._pending])
        typical = prior.average_covariance
        if not len(seen):
            return standardised(typical)
        return standardised(
            typical - prior.kernel.combine(seen, np.ones(len(seen))) / (len(seen) + HEAD_START)
        )

    @cached_property
    def _similarity(self) -> Vector | None:
        """None unless some item has a word of the query."""
        items, query = self._prior.items, self._query
        if not query:
            return None
        similarity = items.derived(("similarity", query), lambda: text_features(items).similarity(query))
        return similarity if similarity.any() else None

    @property
    def _query_weight(self) -> float:
        return 1 / (1 + (self._hits / QUERY_HALF_LIFE) ** 2)

    @property
    def _conditional(self) -> KernelConditional:
        return cast(KernelConditional, self._posterior.conditional)

    @cached_property
    def _pulls(self) -> Vector:
        """The weight of each judged item's kernel column in the mean."""
        return pulls(self._posterior, self._conditional.means[:, 0], self._posterior.baseline[0])
