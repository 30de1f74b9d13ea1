"""Learn how much each view counts, by the marginal likelihood of the answers."""

import numpy as np
import scipy

from sigmasearch.arrays import Matrix, Vector

FIRST_FIT, GROWTH = 10, 1.6
MOST_ANSWERS = 300  # More hardly move a handful of weights, and cost their cube.


def answers_to_fit(count: int) -> int:
    """How many of `count` answers the weights rest on: the largest of 10, 16, 26, 42, ... below it, or 0.

    Between those numbers the kernel stays the same, so a step is one update. The newest answer never counts,
    so a rule that ignores the answers' values can pick ahead of it.
    """
    fitted, following = 0, FIRST_FIT
    while following < count:
        fitted, following = following, round(GROWTH * following)
    return fitted


def fit_weights(blocks: Matrix, values: Matrix, start: Vector, spread: float, level: float) -> Vector:
    """The likeliest weights of the blocks, when each column of `values` is drawn from their weighted sum.

    Args:
        blocks: Views × answers × answers, each view's kernel on the answered items. One must be definite.
        values: Answers × outputs. Their overall scale is fitted too, so their unit does not matter.
        start: The weights' prior medians.
        spread: The prior standard deviation of their logarithms.
        level: The variance of a level that all items share.
    """
    from scipy.optimize import minimize

    varies = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max()
    if not varies.any():
        return start
    centred = values[:, varies] - values[:, varies].mean(axis=0)
    centred /= np.abs(centred).max()
    count, draws = len(centred), max(varies.sum() - 1, 1)  # Class indicators sum to 1, so one is redundant.

    def cost_and_slope(moves: Vector) -> tuple[float, Vector]:
        """Minus the log posterior, at weights that are `moves` prior deviations from the start."""
        weights = start * np.exp(spread * moves)
        factor = scipy.linalg.cho_factor(np.tensordot(weights, blocks, 1) + level, check_finite=False)
        inverse = scipy.linalg.cho_solve(factor, np.eye(count), check_finite=False)
        pulls = inverse @ centred
        misfit = np.vdot(pulls, centred)
        cost = draws * (np.log(factor[0].diagonal()).sum() + count / 2 * np.log(misfit))
        by_covariance = draws / 2 * (inverse - count / misfit * pulls @ pulls.T)
        return cost + moves @ moves / 2, spread * weights * np.tensordot(blocks, by_covariance, 2) + moves

    bounds = [(-5 / spread, 5 / spread)] * len(start)
    moves = minimize(cost_and_slope, np.zeros(len(start)), jac=True, bounds=bounds, tol=1e-7).x
    # Rounded, so that the last digits of the answers or of the arithmetic cannot change a pick.
    return start * np.exp(spread * moves.round(1))
