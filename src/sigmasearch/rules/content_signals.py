"""How relevant each item looks by its content, in standard deviations above the average item, and why.

The score is the posterior mean under one source's kernel, with the whole collection and any query counted
as faintly relevant. For text, it adds how enriched an item's terms are among the relevant items.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from sigmasearch.arrays import Indices, Vector
from sigmasearch.collection.text import TextFeatures, text_features
from sigmasearch.model.blend import BlendPrior
from sigmasearch.model.kernel import KernelPrior
from sigmasearch.model.kernel_conditional import KernelConditional
from sigmasearch.model.posterior import Posterior

TYPICAL_WEIGHT = 0.1
QUERY_WEIGHT = 0.3
ENRICHMENT_WEIGHT = 0.4
PSEUDO_COUNT = 3.0

Result = TypeVar("Result")
_kept: WeakKeyDictionary[Posterior, dict[str, tuple[Hashable, Any]]] = WeakKeyDictionary()


class _Signal(NamedTuple):
    scores: Vector
    left_out: Vector
    """Each answered item's score had it not been answered."""
    scale: float
    """What the raw values were multiplied by."""


def content_signal(posterior: Posterior, query: str | None = None) -> tuple[Vector, Vector]:
    """Scores for all items, and leave-one-out scores in the order of `posterior.answers.positions`.

    Before the first relevant answer, the best items are those nearest the query or, without one, those
    that best represent what has not been seen.
    """
    answers, hits = posterior.answers, _hits(posterior)

    def compute() -> tuple[Vector, Vector]:
        mean = _mean_signal(posterior, query)
        if (features := _text(posterior)) is None or not len(hits):
            return mean.scores, mean.left_out
        enriched, _ = _enrichment(posterior, features)
        left_out = enriched.scores[answers.positions]
        left_out[answers.values[:, 0] > 0.5] = enriched.left_out
        share = ENRICHMENT_WEIGHT / (1 + ENRICHMENT_WEIGHT)
        return (1 - share) * mean.scores + share * enriched.scores, (
            1 - share
        ) * mean.left_out + share * left_out

    # Items out for judgement leave the mean alone, so a batch needs no work after its first pick.
    changes = len(answers.journal) - (len(answers.pending) if len(hits) else 0)
    return _remembered(posterior, "signal", (changes, len(hits), query), compute)


def contributions(posterior: Posterior, position: int) -> Vector:
    """What each judged item adds to an item's mean, in the order of `posterior.answers.positions`."""
    prior, judged = cast(KernelPrior, posterior.prior), posterior.answers.positions.copy()
    if not len(judged):
        return np.empty(0)
    shared = prior.settings.constant if isinstance(prior, BlendPrior) else 0.0
    return (prior.kernel.block(judged, np.array([position]))[:, 0] - shared) * _pulls(posterior)


def explain_words(
    posterior: Posterior, position: int, limit: int = 10, query: str | None = None
) -> list[tuple[str, float]]:
    """The item's words and phrases that move its score most, strongest first. Empty unless the source is text."""
    if (features := _text(posterior)) is None:
        return []
    term_weights = features.weights[posterior.answers.positions].T @ _pulls(posterior)
    if query:
        term_weights += _query_weight(posterior) * features.query_weights(query)
    term_weights *= _mean_signal(posterior, query).scale
    if len(_hits(posterior)):
        enriched, log_ratios = _enrichment(posterior, features)
        term_weights += ENRICHMENT_WEIGHT * enriched.scale * log_ratios
    totals: dict[str, float] = defaultdict(float)
    for phrase, column, value in features.phrases(posterior.prior.items, position):
        totals[phrase] += float(value * term_weights[column])
    return sorted((each for each in totals.items() if each[1]), key=lambda each: -abs(each[1]))[:limit]


def _mean_signal(posterior: Posterior, query: str | None) -> _Signal:
    conditional, judged = cast(KernelConditional, posterior.conditional), posterior.answers.positions
    count, noise = len(conditional.means), _noise(posterior)
    guess = TYPICAL_WEIGHT / count * conditional.row_sums
    if query and (features := _text(posterior)) is not None:
        similarity = _remembered(posterior, "query", query, lambda: features.similarity(query))
        guess = guess + _query_weight(posterior) * conditional.unexplained(similarity)
    scores, targets = guess, np.zeros(len(judged))
    if len(_hits(posterior)):
        scores, targets = guess + conditional.means[:, 0], posterior.answers.values[:, 0]
    # Retracting answer i would move every score by a multiple of column i, and so move their average too.
    variance = conditional.observed_variance[judged]
    room = noise - variance
    multiple = np.divide(scores[judged] - targets, room, out=np.zeros(len(judged)), where=room > 1e-9 * noise)
    centred, scale = _standardised(scores)
    left_out = centred[judged] + scale * multiple * (variance - conditional.row_sums[judged] / count)
    return _Signal(centred, np.where(noise > 0, left_out, 0.0), scale)


def _enrichment(posterior: Posterior, features: TextFeatures) -> tuple[_Signal, Vector]:
    """Scores by each term's log ratio of relevant items that have it to the number expected by chance."""
    hits = _hits(posterior)

    def compute() -> tuple[_Signal, Vector]:
        rows, share = features.weights[hits], features.frequencies / features.weights.shape[0]
        found = np.bincount(rows.indices, minlength=len(share)) + PSEUDO_COUNT
        log_ratios = np.log(found / (len(hits) * share + PSEUDO_COUNT))
        scores = features.weights @ log_ratios
        centred, scale = _standardised(scores)
        rows.data *= np.log(
            (found[rows.indices] - 1) / ((len(hits) - 1) * share[rows.indices] + PSEUDO_COUNT)
        )
        left_out = scale * (rows.sum(axis=1) - scores.mean() * (1 - 1 / len(hits)))
        return _Signal(centred, left_out, scale), log_ratios

    return _remembered(posterior, "enrichment", hits.tobytes(), compute)


def _standardised(scores: Vector) -> tuple[Vector, float]:
    spread = float(scores.std())
    scale = 1 / spread if spread > 1e-10 * np.abs(scores).max() else 0.0
    return (scores - scores.mean()) * scale, scale


def _query_weight(posterior: Posterior) -> float:
    return QUERY_WEIGHT / (1 + len(_hits(posterior)) / 5)


def _hits(posterior: Posterior) -> Indices:
    return posterior.answers.positions[posterior.answers.values[:, 0] > 0.5]


def _noise(posterior: Posterior) -> Vector:
    observations = posterior.observations
    return np.array([observations[position].noise for position in posterior.answers.current])


def _pulls(posterior: Posterior) -> Vector:
    """The weight of each judged item's kernel column in the mean of the first output."""
    judged, surprises = posterior.answers.positions, np.zeros(len(posterior.means))
    surprises[judged] = posterior.answers.values[:, 0] - posterior.baseline[0]
    return cast(KernelConditional, posterior.conditional).pulls(surprises)[judged]


def _text(posterior: Posterior) -> TextFeatures | None:
    prior = posterior.prior
    return text_features(prior.items) if isinstance(prior, BlendPrior) and prior.names == ("text",) else None


def _remembered(posterior: Posterior, name: str, state: Hashable, compute: Callable[[], Result]) -> Result:
    kept = _kept.setdefault(posterior, {})
    if name not in kept or kept[name][0] != state:
        kept[name] = state, compute()
    return cast(Result, kept[name][1])
