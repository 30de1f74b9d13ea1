"""How one changed observation moves a Gaussian, given that item's covariance column c."""

from typing import NamedTuple

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.model.prior import Observation

SMALLEST_SAFE_REMAINDER = 1e-4  # A downdate divides by a difference; below this it has lost four digits.


class RankOne(NamedTuple):
    """The covariance loses gain · c cᵀ, and output k's mean gains shifts[k] · c."""

    gain: float
    shifts: Vector
    noise: float
    """The noise of the one observation that has the same effect: negative for a retraction."""


def rank_one(
    old: Observation | None, new: Observation | None, means: Vector, variance: float
) -> RankOne | None:
    """The change at an item with these means and variance, or None if it cannot be made accurately."""
    if old is None:
        assert new is not None
        total = variance + new.noise
        return RankOne(1 / total, (new.values - means) / total, new.noise) if total > 0 else None
    if old.noise == 0 or (new is not None and new.noise == 0):
        return None
    if 1 - variance / old.noise < SMALLEST_SAFE_REMAINDER and (new is None or new.noise > old.noise):
        return None
    added = -1 / old.noise
    pull = (means - old.values) / old.noise
    if new is not None:
        added += 1 / new.noise
        pull += (new.values - means) / new.noise
    remainder = 1 + added * variance
    return RankOne(added / remainder, pull / remainder, 1 / added if added else np.inf)
