"""Pick the best score, with ties broken the same way on every run."""

from collections.abc import Callable

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.errors import InputError
from sigmasearch.linalg.compiled import kernel
from sigmasearch.model.posterior import Posterior

TIE = 1e-9
_MAGNITUDE = 2**63 - 1


def first_best(scores: Vector, askable: Mask) -> int:
    """The lowest askable position whose score is within a relative 1e-9 of the best."""
    position = _first_best(scores, askable)
    if position < 0:
        raise InputError("The rule gave a score of NaN.")
    return position


@kernel
def _first_best(scores: Vector, askable: Mask) -> int:
    # Integers that sort like the floats give a maximum that the compiler can vectorise.
    bits = scores.view(np.int64)
    top = -_MAGNITUDE
    for i in range(len(scores)):
        key = bits[i] ^ ((bits[i] >> 63) & _MAGNITUDE) if scores[i] == scores[i] else _MAGNITUDE
        top = max(top, key if askable[i] else -_MAGNITUDE)
    best = np.int64(top ^ ((top >> 63) & _MAGNITUDE)).view(np.float64)
    enough = best - TIE * abs(best) if np.isfinite(best) else best
    for i in range(len(scores)):
        if scores[i] >= enough and askable[i]:  # type: ignore[operator]
            return i
    return -1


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
