"""Fit the level and scale of numeric answers, so that their unit and origin do not matter.

Numeric goals observe (value, 1) with prior means (0, 0). The second output is then the share of each
item's mean that comes from the answers, and the rest can be given any prior mean afterwards.
"""

import math
from typing import NamedTuple

import numpy as np

from sigmasearch.arrays import Mask, Vector
from sigmasearch.model.kernel.conditional import KernelConditional
from sigmasearch.model.left_out import left_out
from sigmasearch.model.mixing import field_share, parts
from sigmasearch.model.posterior import Posterior


class _Forecast(NamedTuple):
    mean: Vector
    left_out: Vector
    """For each answered item, had it not been answered."""
    usable: Mask


def centred_mean(posterior: Posterior) -> Vector:
    """The posterior mean if the prior mean were the average answer. A model's own prior mean is kept."""
    if posterior.prior.mean is not None or not posterior.answers:
        return posterior.mean
    value, share = posterior.means.T
    return value + posterior.answers.values[:, 0].mean() * (1 - share)


def fitted_scale(posterior: Posterior) -> float:
    """The factor on all standard deviations under which the answers are likeliest; 0 if all are equal."""
    answers, prior = posterior.answers, posterior.prior
    values = answers.values[:, 0]
    if len(values) < 2 or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return 0.0
    level = values.mean() if prior.mean is None else prior.mean
    misfit = (values - level) @ pulls(posterior, centred_mean(posterior), level)
    return math.sqrt(max(float(misfit), 0.0) / (len(values) - 1))


def pulls(posterior: Posterior, mean: Vector, level: float) -> Vector:
    """(K + noise)⁻¹ (answers − level): each answer's weight in `mean`, the posterior mean from that level."""
    judged, values, noise = (
        posterior.answers.positions,
        posterior.answers.values[:, 0],
        posterior.answer_noise,
    )
    if noise.all():
        return (values - mean[judged]) / noise
    deviation = mean - level
    if isinstance(conditional := posterior.conditional, KernelConditional):
        deviation[judged] = values - level
        return conditional.pulls(deviation)[judged]
    return (posterior.prior.precision() @ deviation)[judged]


def predicted_values(posterior: Posterior, *, stretch: bool = True) -> Vector:
    """`centred_mean`, mixed with that of the posterior's field if it has one.

    With `stretch`, a field's spread is first scaled to fit the left-out answers.
    """
    means = [
        share * (_forecast(part).mean if stretch and not part.prior.is_kernel else centred_mean(part))
        for share, part in _parts(posterior)
    ]
    return np.sum(means, axis=0)


def predicted_deviations(posterior: Posterior) -> Vector:
    """The standard deviation of each item's value, in the answers' unit once they differ."""
    if posterior.field is None:
        return (fitted_scale(posterior) or 1.0) * np.sqrt(posterior.variance)
    variances = [
        share * (fitted_scale(part) or 1.0) ** 2 * part.steady_variance for share, part in _parts(posterior)
    ]
    deviations = np.sqrt(np.sum(variances, axis=0))
    deviations[posterior.answers.positions[posterior.answer_noise == 0]] = 0  # Not the solver's noise floor.
    return deviations


def value_field_share(posterior: Posterior) -> float:
    """The share of the predictions that comes from the posterior's field."""

    def log_likelihoods(shares: Vector) -> Vector:
        assert posterior.field is not None
        own, field = _forecast(posterior), _forecast(posterior.field)
        usable = own.usable & field.usable
        if np.count_nonzero(usable) < 3 or not fitted_scale(posterior):
            return np.zeros(len(shares))
        guesses = np.outer(1 - shares, own.left_out) + np.outer(shares, field.left_out)
        errors = (guesses - posterior.answers.values[:, 0])[:, usable]
        return -errors.shape[1] / 2 * np.log((errors**2).sum(axis=1))

    if posterior.field is None:
        return 0.0
    return posterior.memo(value_field_share, lambda: field_share(posterior, log_likelihoods))


def _parts(posterior: Posterior) -> list[tuple[float, Posterior]]:
    return parts(posterior, value_field_share(posterior))


def _forecast(posterior: Posterior) -> _Forecast:
    """A field with few labels is nearly flat away from them: it has the right shape, but too little of it."""
    mean, answers = centred_mean(posterior), posterior.answers
    without = left_out(posterior, mean[:, None], answers.values[:, :1])
    values, usable = answers.values[without.usable, 0], without.usable
    if posterior.prior.is_kernel or len(values) < 3 or values.var() == 0:
        return _Forecast(mean, without.means[:, 0], usable)
    shape = (without.means - without.averages)[:, 0]
    centred = shape[usable] - shape[usable].mean()
    # Ridge regression towards a factor of 1, give or take 1.
    slope = (centred @ (values - values.mean()) + values.var()) / (centred @ centred + values.var())
    factor = max(float(slope), 0.0)
    stretched = np.clip(mean.mean() + factor * (mean - mean.mean()), values.min(), values.max())
    stretched[answers.positions] = mean[answers.positions]
    return _Forecast(stretched, without.averages[:, 0] + factor * shape, usable)
