"""Pick the best score, with ties broken the same way on every run."""

import math
from collections.abc import Callable

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.errors import InputError
from sigmasearch.model.posterior import Posterior

TIE = 1e-9


def first_best(scores: Vector, askable: Mask) -> int:
    """The lowest askable position whose score is within a relative 1e-9 of the best."""
    masked = np.where(askable, scores, -np.inf)
    top = int(masked.argmax())
    best = masked.item(top)
    if math.isfinite(best):
        return int((masked[: top + 1] >= best - TIE * abs(best)).argmax())
    if math.isnan(best):
        raise InputError("The rule gave a score of NaN.")
    return top if best > 0 else int(askable.argmax())


def in_the_limit(
    posterior: Posterior, scores: Vector, next_term: Callable[[Vector, Vector], Vector]
) -> Vector:
    """Order the scores that are infinite at ω₀ = 0 by their leading term, and then by their next.

    `next_term` maps component sizes m and L⁺ᵥᵥ + s² to that term. The results are vast but finite.
    """
    components = posterior.prior.components
    if components is None or not (vast := scores > components.infinite).any():
        return scores
    second = _ranks(next_term(components.size, components.spread + posterior.noise)[vast])
    _, ranks = np.unique(_ranks(scores[vast]) * len(second) + second, return_inverse=True)
    scores = scores.copy()
    scores[vast] = components.infinite * (1 + ranks)
    return scores


def _ranks(values: Vector) -> np.ndarray:
    order = np.argsort(values)
    rises = np.diff(values[order]) > TIE * np.abs(values[order][1:])
    ranks = np.zeros(len(values), dtype=np.int64)
    ranks[order[1:]] = np.cumsum(rises)
    return ranks
