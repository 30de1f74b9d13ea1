"""What the links say about each item's relevance, as features for a logistic model.

The field's mean sums up the whole graph. Counts of judged items one and two links away add what it
smooths over, and catch relevant items that share neighbours without linking to each other.
"""

import copy
from typing import Self

import numpy as np

from sigmasearch.arrays import Arrays, Indices, Matrix, Vector
from sigmasearch.linalg.compiled import brief, kernel, vector_kernel
from sigmasearch.model.answers import Answers
from sigmasearch.model.field.prior import FieldPrior, standard_log_degrees
from sigmasearch.model.left_out import left_out
from sigmasearch.model.posterior import Posterior

EXPLORATION_HALF_LIFE = 600  # Answers.
RECENT = 30
PENDING_AS_MISS = 0.5  # Spreads a batch out: if an open item misses, its neighbours will look worse.
FEATURES = 7


class LinkEvidence:
    """The features are the field's mean less its average, log degree, that of the neighbours, and the roots
    of four counts: misses and hits one link away, and misses and hits two links away.
    """

    def __init__(self, field: Posterior) -> None:
        self._field, self._constants = field, field.prior.constants
        self._nearby = field.follower(NearbyAnswers)
        self.expected, self.spreads = self._nearby.expected, self._nearby.spreads

    def left_out(self) -> Matrix:
        without, rows = left_out(self._field), self._nearby.rows[: len(self._field.answers)]
        _fill_first_column(rows, without.means, without.averages)
        return rows

    def log_odds(self, weights: Vector, exploration: float) -> Vector:
        """The bonus is Σ-optimality's: it goes to the items that say most about the rest."""
        field, nearby = self._field, self._nearby
        scores = _bonuses(field.row_sums, field.steady_variance, field.noise)
        bonus = exploration * self._constants.exploration * _appetite(field.answers.values)
        scale = bonus / max(scores.max(), 1e-30)
        _add_features(scores, scale, field.mean, nearby.standing, nearby.counts, weights)
        return scores


class NearbyAnswers:
    """The counts of every item now, and the features of each answered item as they stood before its answer.

    Later counts would leak the answer, since a search reads the neighbours of relevant items first.
    """

    def __init__(self, prior: FieldPrior) -> None:
        self._links, self._degrees = prior.links, prior.degrees
        self.standing = standard_log_degrees(prior.items)
        c = prior.constants
        self._amounts = (self._degrees / self._degrees.mean()) ** -c.hub_discount
        slopes = 0.0, 0.0, -c.far_slope, c.far_slope
        self.expected: tuple[float, ...] = (c.field_slope, c.degree_slope, 0.0, *slopes)
        self.spreads = tuple(c.link_spread * each for each in (c.field_slope * 0.64, 0.6, 0.5, 1, 1, 1, 1))
        self._reset()

    def _reset(self) -> None:
        self.counts = np.zeros((4, len(self._degrees)), dtype=np.float32)
        self.rows = np.empty((64, FEATURES))
        self._heard = np.empty(64, dtype=np.int64)  # Twice each answer's position, plus 1 for a hit.
        self._read = self._answered = self._pending = 0

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.counts, twin.rows, twin._heard = self.counts.copy(), self.rows.copy(), self._heard.copy()
        return twin

    def save(self) -> Arrays:
        if self._pending or self._read < 0:
            return {}
        twin = self.copy()
        return {"counts": twin.counts, "rows": twin.rows, "heard": twin._heard[: self._answered]}

    def resume(self, saved: Arrays, answers: Answers) -> None:
        heard = saved["heard"]
        if np.array_equal(heard, (2 * answers.positions + (answers.values[:, 0] > 0.5))[: len(heard)]):
            self.counts, self.rows = saved["counts"].copy(), saved["rows"].copy()
            self._heard, self._answered = np.resize(heard, len(self.rows)), len(heard)
            self._read = len(answers.journal) - (len(answers) - len(heard)) - len(answers.pending)

    def catch_up(self, answers: Answers) -> None:
        answered, pending = len(answers), len(answers.pending)
        if len(answers.journal) - self._read != answered - self._answered + pending - self._pending:
            self._reset()  # An answer was changed or retracted.
        if answered > len(self.rows):
            self.rows = np.resize(self.rows, (2 * answered, self.rows.shape[1]))
            self._heard = np.resize(self._heard, 2 * answered)
        graph = self._links.indptr, self._links.indices, self._links.data, self._degrees, self.counts
        self._read = -1 - len(answers.journal)  # Forces a reset if what follows is interrupted.
        told = answers.positions, answers.values, self._answered
        _hear(*graph, self._amounts, self.standing, *told, self.rows, self._heard)
        for position in list(answers.pending)[self._pending :]:
            _count(*graph, position, 0, PENDING_AS_MISS * self._amounts[position])
        self._read, self._answered, self._pending = len(answers.journal), answered, pending


@brief
@kernel
def _count(
    indptr: Indices,
    neighbours: Indices,
    weights: Vector,
    degrees: Vector,
    counts: np.ndarray,
    position: int,
    hit: int,
    amount: float,
) -> None:
    near, far = counts[hit], counts[2 + hit]
    for at in range(indptr[position], indptr[position + 1]):
        middle = neighbours[at]
        near[middle] += amount * weights[at]
        share = amount * weights[at] / degrees[middle]  # Sharing a hub says little.
        for onward in range(np.uint64(indptr[middle]), np.uint64(indptr[middle + 1])):
            far[np.uint32(neighbours[onward])] += share * weights[onward]


@brief
@kernel
def _hear(
    indptr: Indices,
    neighbours: Indices,
    weights: Vector,
    degrees: Vector,
    counts: np.ndarray,
    amounts: Vector,
    standing: np.ndarray,
    positions: Indices,
    values: Matrix,
    first: int,
    rows: Matrix,
    heard: Indices,
) -> None:
    for slot in range(first, len(positions)):
        position, row = positions[slot], rows[slot]
        row[1], row[2] = standing[0, position], standing[1, position]
        for kind in range(4):
            row[3 + kind] = np.sqrt(counts[kind, position])
        hit = int(values[slot, 0] > 0.5)
        heard[slot] = 2 * position + hit
        _count(indptr, neighbours, weights, degrees, counts, position, hit, amounts[position])


@brief
@kernel
def _fill_first_column(rows: Matrix, means: Matrix, averages: Matrix) -> None:
    for slot in range(len(rows)):
        rows[slot, 0] = min(max(means[slot, 0], 0.0), 1.0) - averages[slot, 0]


@brief
@kernel
def _appetite(values: Matrix) -> float:
    """Explore less as the search ages, and more while it misses."""
    recent = values[max(len(values) - RECENT, 0) :, 0]
    miss_rate = 1 - (recent.sum() + 1) / (len(recent) + 2)
    return float(np.sqrt(2 * miss_rate) / (1 + len(values) / EXPLORATION_HALF_LIFE))


@brief
@vector_kernel
def _bonuses(row_sums: Vector, variance: Vector, noise: float) -> Vector:
    bonuses = np.empty(len(variance))
    for i in range(len(bonuses)):
        bonuses[i] = row_sums[i] / np.sqrt(variance[i] + noise)
    return bonuses


@brief
@vector_kernel
def _add_features(
    scores: Vector, scale: float, mean: Vector, standing: np.ndarray, counts: np.ndarray, weights: Vector
) -> None:
    by_mean, by_degree, by_neighbours, near_miss, near_hit, far_miss, far_hit = weights
    average = _total(mean) / len(mean)
    for i in range(len(mean)):
        scores[i] = (
            scale * scores[i]
            + by_mean * (mean[i] - average)
            + by_degree * standing[0, i]
            + by_neighbours * standing[1, i]
            + near_miss * np.sqrt(counts[0, i])
            + near_hit * np.sqrt(counts[1, i])
            + far_miss * np.sqrt(counts[2, i])
            + far_hit * np.sqrt(counts[3, i])
        )


@brief
@vector_kernel
def _total(vector: Vector) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += vector[i]
    return total
