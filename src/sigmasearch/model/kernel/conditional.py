"""The kernel form of the posterior: C = K − K[:, o] A⁻¹ K[o, :], with A the observations' covariance.

A correction or retraction is one more row of A, with negative noise if need be, so A only ever grows.
Arrays are replaced and never written to, which makes a copy free.
"""

import copy
import math
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from sigmasearch import progress
from sigmasearch.arrays import Arrays, Indices, Mask, Matrix, Vector
from sigmasearch.linalg.inverse_factor import STRIP, InverseFactor
from sigmasearch.linalg.kernel_terms import Kernel
from sigmasearch.linalg.memory import require_memory
from sigmasearch.model.prior import Observation
from sigmasearch.model.rank_one import rank_one

# All three are relative to the item's prior variance.
NOISE_FLOOR = 1e-11  # Keeps exact observations of identical items solvable.
SMALLEST_SAFE_PIVOT = 1e-6
SMALLEST_SAFE_DOWNDATE = 2e-3  # Taking back an observation with less noise would lose six digits.

TARGETS_AT_ONCE = 64
MOST_ENTRIES, FEWEST_COLUMNS = 2**22, 16  # Of a working array with a row for each item.
_TRACKED = ("variance", "row_sums", "squares")


class Targets(NamedTuple):
    """The items over which squared covariances are summed, and how many items each stands for."""

    positions: Indices
    weight: float


class KernelConditional:
    """An update costs one product with K and t² operations. Nothing is kept up until it has been read."""

    estimates = None

    def __init__(self, kernel: Kernel, targets: Targets, means: Matrix) -> None:
        self.settled: Mask = np.zeros(len(means), dtype=bool)
        """Items whose observations are in the prior means already, and so cannot be updated."""
        self._kernel = kernel
        self._targets = targets
        self.means = np.asfortranarray(means)
        self._positions: Indices = np.empty(0, dtype=np.int64)
        self._factor = InverseFactor()
        self._tracked: dict[str, Vector] = {}
        self.observed_variance: Vector = np.zeros(len(means))
        """Equals `variance` at observed items, at no cost. Other entries mean nothing."""

    def observe_all(self, observations: Mapping[int, Observation]) -> None:
        """Condition a fresh object on all the observations at once."""
        positions = np.fromiter(observations, dtype=np.int64)
        require_memory(32 * len(positions) ** 2, f"Learning from {len(positions):,} answers")
        noise = np.maximum([each.noise for each in observations.values()], self._least_noise(positions))
        covariance = self._kernel.block(positions, positions)
        covariance[np.diag_indices(len(positions))] += noise
        self._positions, self._factor = positions, InverseFactor.of(covariance)
        surprise = np.array([each.values for each in observations.values()]) - self.means[positions]
        self.means = np.asfortranarray(self.means + self._interpolate(surprise))
        self.observed_variance[positions] = noise - noise**2 * self._factor.diagonal()

    def _least_noise(self, positions: Indices | int) -> Vector:
        variance = self._kernel.diagonal[positions]
        return NOISE_FLOOR * np.where(variance > 0, variance, 1.0)

    def _interpolate(self, values: Matrix) -> Matrix:
        return self._kernel.combine(self._positions, self._factor.solve(values))

    def unexplained(self, values: Matrix) -> Matrix:
        """What remains of a prior mean with these values once the observations have corrected it."""
        return values - self._interpolate(values[self._positions]) if len(self._positions) else values

    def pulls(self, values: Vector) -> Vector:
        """The weight of each item's column of K in the fit to these values at the observed items."""
        pulls = np.zeros(len(values))
        np.add.at(pulls, self._positions, self._factor.solve(values[self._positions]))
        return pulls

    def apply(self, vector: Vector) -> Vector:
        return self.unexplained(self._kernel.apply(vector))

    def column(self, position: int) -> Vector:
        return self._kernel.combine(*self._residual(position))

    def _residual(self, position: int) -> tuple[Indices, Vector]:
        """The positions and weights that give an item's value minus its prediction from the observations."""
        positions = np.append(self._positions, position)
        covariances = self._kernel.block(positions, positions[-1:])[:-1, 0]
        return positions, np.append(-self._factor.solve(covariances), 1.0)

    def _residuals(self, positions: Indices, weights: Matrix) -> tuple[Indices, Matrix]:
        """The positions and weights with which K's columns give C[:, positions]·weights."""
        observed = self._positions
        pulls = self._factor.solve(self._kernel.combine_at(observed, positions, weights))
        return np.concatenate([positions, observed]), np.concatenate([weights, -pulls])

    @property
    def variance(self) -> Vector:
        if "variance" not in self._tracked:
            variance = self._kernel.diagonal.copy()
            with progress.task("Computing variances", len(self._positions)) as advance:
                for strip, gains in self._factor:
                    variance -= self._summed_squares(self._positions[: strip.shape[1]], strip.T, gains)
                    advance(len(gains))
            self._tracked["variance"] = np.maximum(variance, 0)
        return self._tracked["variance"]

    def _summed_squares(self, positions: Indices, weights: Matrix, gains: Vector) -> Vector:
        """(K[:, positions]·weights)² · gains, with no more of its columns at a time than memory likes."""
        total, width = np.zeros(len(self.means)), max(MOST_ENTRIES // len(self.means), FEWEST_COLUMNS)
        for start in range(0, len(gains), width):
            columns = self._kernel.combine(positions, weights[:, start : start + width])
            total += np.square(columns, out=columns) @ gains[start : start + width]
        return total

    @property
    def row_sums(self) -> Vector:
        if "row_sums" not in self._tracked:
            self._tracked["row_sums"] = self.apply(np.ones(len(self.means)))
        return self._tracked["row_sums"]

    @property
    def square_sums(self) -> Vector:
        if "squares" not in self._tracked:
            self._tracked["squares"] = self._squares_over_targets()
        positions, weight = self._targets
        sums = weight * self._tracked["squares"]
        if weight != 1:  # An item's own variance counts once, whether or not it is a target.
            sums[positions] -= weight * self.variance[positions] ** 2
            sums += self.variance**2
        return np.maximum(sums, 0)

    def _squares_over_targets(self) -> Vector:
        targets = self._targets.positions
        squares = np.zeros(len(self.means))
        with progress.task("Summing squared covariances", len(targets)) as advance:
            for part in np.array_split(targets, math.ceil(len(targets) / TARGETS_AT_ONCE)):
                squares += self._summed_squares(*self._residuals(part, np.eye(len(part))), np.ones(len(part)))
                advance(len(part))
        return squares

    def update(self, position: int, old: Observation | None, new: Observation | None) -> bool:
        scale = self._kernel.diagonal[position]
        if self.settled[position]:
            return False
        if old is not None:
            loosened = new is None or new.noise > old.noise
            if old.noise <= scale * (SMALLEST_SAFE_DOWNDATE if loosened else SMALLEST_SAFE_PIVOT):
                return False
        if new is not None:
            new = new._replace(noise=max(new.noise, float(self._least_noise(position))))
        positions, weights = self._residual(position)
        column = self._kernel.combine(positions, weights)
        change = rank_one(old, new, self.means[position], column[position])
        if change is None or abs(change.gain) * scale * SMALLEST_SAFE_PIVOT > 1:
            return False
        self.means = self.means + np.outer(change.shifts, column).T
        if change.gain:
            self._shrink(position, column, change.gain)
            self._positions, self._factor = positions, self._factor.grown(weights, change.gain)
        # Start afresh once corrections, or a bandit's repeats, make up most of the rows.
        return old is None or len(positions) < 2 * len(np.unique(positions)) + STRIP

    def _shrink(self, position: int, column: Vector, gain: float) -> None:
        tracked, drop = self._tracked, gain * column**2
        if "squares" in tracked:
            targets = self._targets.positions
            product = self._kernel.combine(*self._residuals(targets, column[targets]))
            tracked["squares"] = tracked["squares"] - 2 * gain * column * product + drop * drop[targets].sum()
        if "variance" in tracked:
            tracked["variance"] = np.maximum(tracked["variance"] - drop, 0)
        if "row_sums" in tracked:
            tracked["row_sums"] = tracked["row_sums"] - gain * column.sum() * column
        # A settled item's is an estimate, which must not depend on how the later answers arrived.
        self.observed_variance = self.observed_variance - np.where(self.settled, 0, drop)
        self.observed_variance[position] = column[position] - drop[position]

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._tracked = dict(self._tracked)
        return twin

    def save(self) -> Arrays:
        if not len(self._positions):
            return {}
        return self._tracked | {
            "means": self.means,
            "positions": self._positions,
            "factor": self._factor.packed(),
            "gains": self._factor.gains,
            "own_variance": self.observed_variance,
        }

    def load(self, saved: Arrays) -> None:
        """Make a fresh object equal to the one that was saved."""
        self.means, self._positions = np.asfortranarray(saved["means"]), saved["positions"]
        self._factor = InverseFactor.unpacked(saved["factor"], saved["gains"])
        self._tracked = {name: saved[name] for name in _TRACKED if name in saved}
        self.observed_variance = saved["own_variance"]
