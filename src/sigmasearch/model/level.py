"""Fit the level and scale of numeric answers, so that their unit and origin do not matter.

Numeric goals observe (value, 1) with prior means (0, 0). The second output is then the share of each
item's mean that comes from the answers, and the rest can be given any prior mean afterwards.
"""

import math

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.model.posterior import Posterior


def centred_mean(posterior: Posterior) -> Vector:
    """The posterior mean if the prior mean were the average answer. A model's own prior mean is kept."""
    if posterior.prior.mean is not None or not posterior.answers:
        return posterior.mean
    value, share = posterior.means.T
    return value + posterior.answers.values[:, 0].mean() * (1 - share)


def fitted_scale(posterior: Posterior) -> float:
    """The factor on all standard deviations under which the answers are likeliest; 0 if they are all equal."""
    answers, prior = posterior.answers, posterior.prior
    values = answers.values[:, 0]
    if len(values) < 2 or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return 0.0
    noise = np.array([prior.observe(position, answer).noise for position, answer in answers.current.items()])
    level = values.mean() if prior.mean is None else prior.mean
    if noise.min() > 0:
        # yᵀ(K + noise)⁻¹y, read off the residuals.
        misfit = (values - level) @ ((values - centred_mean(posterior)[answers.positions]) / noise)
        return math.sqrt(max(misfit, 0.0) / (len(values) - 1))
    deviation = centred_mean(posterior) - level
    return math.sqrt(max(deviation @ (prior.precision() @ deviation), 0.0) / (len(values) - 1))
