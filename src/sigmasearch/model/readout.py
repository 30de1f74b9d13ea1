"""From a posterior over class indicators to class scores, probabilities and shares."""

from typing import NamedTuple

import numpy as np
import scipy

from sigmasearch.arrays import Mask, Matrix, Vector
from sigmasearch.model.field.prior import FieldPrior
from sigmasearch.model.left_out import left_out
from sigmasearch.model.mixing import field_share
from sigmasearch.model.posterior import Posterior

# A field's means are mostly each class's overall level, which follows the hubs that happen to be judged.
# Removing all of it would leave nothing in a component whose answers agree.
LEVEL_REMOVED = 0.9
EXPECTED_SHARPNESS = 2.5  # Log odds between the two likeliest classes at the average margin.
SHARPNESSES = 2.0 ** np.arange(-2, 3)  # For scores with a standard deviation of 1.
MOST_LEFT_OUT = 1000


class ClassScores(NamedTuple):
    scores: Matrix
    """Classes × items. The highest in a column is the item's likeliest class."""
    left_out: Matrix
    """Answers × classes: each answered item's scores had it not been answered."""
    usable: Mask
    """Which answers could be left out."""
    field_share: float = 0.0


def class_scores(posterior: Posterior) -> ClassScores:
    """The posterior's own scores, mixed with those of its field if it has one."""

    def compute() -> ClassScores:
        own = own_scores(posterior)
        if posterior.field is None:
            return own
        field = own_scores(posterior.field)
        usable = own.usable & field.usable
        some = np.flatnonzero(usable)[:: 1 + len(usable) // MOST_LEFT_OUT]
        own_unit, field_unit = _unit(own.scores), _unit(field.scores)

        def mixed(share: float | np.ndarray, own_part: Matrix, field_part: Matrix) -> Matrix:
            return (1 - share) / own_unit * own_part + share / field_unit * field_part

        def log_likelihoods(shares: Vector) -> Vector:
            scores = mixed(shares[:, None, None], own.left_out[some], field.left_out[some])
            fits = _fits(np.multiply.outer(SHARPNESSES, scores), posterior.answers.values[some])
            return scipy.special.logsumexp(fits, axis=0)

        share = field_share(posterior, log_likelihoods)
        return ClassScores(
            mixed(share, own.scores, field.scores), mixed(share, own.left_out, field.left_out), usable, share
        )

    return posterior.memo(class_scores, compute)


def margins(scores: Matrix) -> Vector:
    """The gap between the two highest rows, in each column."""
    best, second = np.maximum(scores[0], scores[1]), np.minimum(scores[0], scores[1])
    for row in scores[2:]:
        np.maximum(second, np.minimum(best, row), out=second)
        np.maximum(best, row, out=best)
    gaps = best - second
    gaps[gaps < 1e-12] = 0  # Exact ties must not fall by rounding.
    return gaps


def class_probabilities(posterior: Posterior) -> Matrix:
    """Items × classes: a softmax of the scores, as sharp as the left-out answers bear out."""
    answers = posterior.answers
    scores, unseen, usable, share = class_scores(posterior)
    gaps = margins(scores)
    log_odds = np.zeros_like(scores)
    if gaps.any():
        doubt = np.linspace(-3, 3, 61)
        sharpness = EXPECTED_SHARPNESS / gaps[gaps > 0].mean() * np.exp(0.5 * doubt)
        fits = np.array([_fits(each * unseen[usable], answers.values[usable]) for each in sharpness])
        log_odds = scipy.special.softmax(fits - doubt**2 / 2) @ sharpness * scores
        if isinstance(prior := posterior.prior, FieldPrior):
            # The judged items are mostly hubs, whose many links make them easier than the rest.
            log_odds *= np.sqrt(np.minimum(prior.degrees / prior.degrees[answers.positions].mean(), 1))
    # Where no answer reaches, the field knows only the frequencies of the classes.
    unknown = gaps == 0 if posterior.field is None else share * (1 - _reached(posterior.field))
    log_odds += np.outer(np.log(answers.values.sum(axis=0) + 1), unknown)
    return scipy.special.softmax(log_odds, axis=0).T


def class_shares(posterior: Posterior) -> Vector:
    """The judged items' classes, and for the rest their average, weighted by whom each stands for.

    That guards against a field's flat means. A kernel's means are good enough to use as they are.
    """
    answers, size = posterior.answers, len(posterior.means)
    noise = posterior.answer_noise
    if not answers or not noise.all() or posterior.prior.is_kernel:
        return plain_shares(posterior)
    weights = np.maximum(posterior.row_sums[answers.positions] / noise, 1e-12)
    # One label is a noisy witness for a large region, so a sample that is evenly spread counts evenly.
    evenness = weights.mean() ** 2 / (weights**2).mean()
    weights **= 1 - evenness
    return (
        answers.values.sum(axis=0) + (size - len(answers)) * weights @ answers.values / weights.sum()
    ) / size


def plain_shares(posterior: Posterior) -> Vector:
    """The poster's estimate: the average posterior mean, with the judged items as they were judged."""
    means, answers = posterior.means, posterior.answers
    shares = np.maximum(means.sum(axis=0) + (answers.values - means[answers.positions]).sum(axis=0), 1e-300)
    return shares / shares.sum()


def own_scores(posterior: Posterior) -> ClassScores:
    """The means, less a part of each class's overall level, which follows the picks more than the truth."""
    prior, means, without = posterior.prior, posterior.means.T, left_out(posterior)
    baseline, size = np.array(posterior.baseline), means.shape[1]
    reached, still_reached = _reached(posterior), np.ones((len(without.means), 1))
    if (reached < 1).any():
        still_reached = left_out(posterior, reached[:, None], still_reached).means

    def removed(averages: Matrix) -> Matrix:
        """Of each class's average mean where answers reach."""
        share = prior.constants.level_removed if prior.is_kernel else LEVEL_REMOVED
        return share * (baseline + (averages - baseline) * size / max(reached.sum(), 1e-9))

    scores = means - np.outer(removed(means.mean(axis=1)), reached)
    unseen = without.means - np.maximum(still_reached, 0) * removed(without.averages)
    return ClassScores(scores, unseen, without.usable)


def _reached(posterior: Posterior) -> Vector:
    """How much of each mean comes from the answers: the mean that a constant answer of 1 would give."""
    prior = posterior.prior
    if not isinstance(prior, FieldPrior) or prior.settings.normalized:
        return np.ones(len(prior.items))
    return np.maximum(1 - prior.omega * posterior.row_sums, 0)


def _unit(scores: Matrix) -> float:
    """The typical spread of an item's scores, over an even sample of the items."""
    spread = float(np.sqrt(scores[:, :: 1 + scores.shape[1] // 4096].var(axis=0).mean()))
    return spread if spread > 1e-9 else 1.0


def _fits(log_odds: np.ndarray, labels: Matrix) -> np.ndarray:
    """The log likelihood of the labels, for each answers × classes table in the last two axes."""
    return (scipy.special.log_softmax(log_odds, axis=-1) * labels).sum(axis=(-2, -1))
