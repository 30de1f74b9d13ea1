"""What a sequence of picks lost against one that knew the truth."""

import numpy as np
from numpy.typing import ArrayLike

from sigmasearch.arrays import Vector
from sigmasearch.errors import InputError


def cumulative_regret(true_values: ArrayLike, picked_positions: ArrayLike, repeats: bool = False) -> Vector:
    """R_t = Σ f(v*_τ) − f(v_τ) over τ ≤ t, after each pick (eq. 3).

    With `repeats` the best play takes the best item every time; without, it takes the items best first.
    """
    try:
        values = np.asarray(true_values, dtype=np.float64)
    except TypeError, ValueError:
        raise InputError("The true values must be numbers, one per item.") from None
    if values.ndim != 1 or len(values) == 0 or not np.isfinite(values).all():
        raise InputError("The true values must be finite numbers, one per item.")
    picks = np.asarray(picked_positions)
    if picks.size == 0:
        return np.zeros(0)
    if picks.ndim != 1 or picks.dtype.kind not in "iu" or picks.min() < 0 or picks.max() >= len(values):
        raise InputError(f"The picks must be positions from 0 to {len(values) - 1}.")
    if repeats:
        return np.cumsum(values.max() - values[picks])
    if len(np.unique(picks)) < len(picks):
        raise InputError("An item is picked twice. Pass repeats=True for a bandit's regret.")
    return np.cumsum(np.sort(values)[::-1][: len(picks)] - values[picks])
