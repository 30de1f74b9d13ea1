"""The exact posterior of a graph field, at a constant cost per label."""

import copy
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Arrays, Matrix, Vector
from sigmasearch.linalg.compiled import brief, kernel
from sigmasearch.linalg.direct.ordering import Elimination
from sigmasearch.linalg.direct.solver import DirectSolver
from sigmasearch.model.prior import Observation
from sigmasearch.model.rank_one import rank_one

# Updates subtract, so a number that has shrunk this much since it was computed has lost five digits.
LARGEST_SHRINK = 1e-5
# A retraction that multiplies a variance by g multiplies its relative error by about g².
LARGEST_GROWTH = 200.0
NO_NOISE = 1e-40  # Elimination never subtracts, so this stands in for 0 without losing a digit.
NO_VARIANCE = 1e-150  # Keeps scores finite at clamped nodes.
LARGEST_SAVED_BYTES = 1e9  # A larger factor is computed again, to spare the disk.
_MOMENTS = ("means", "variance", "row_sums", "_precisions", "_floors", "_square_sums", "_square_floors")


class DirectField:
    """f = scale·g, where g has precision diag(links·1 + ground) − links. Immutable."""

    solver = "direct"

    def __init__(
        self, links: sparse.csr_array, ground: Vector, scale: Vector | None, plan: Elimination
    ) -> None:
        self.links, self.ground, self.scale, self.plan = links, ground, scale, plan
        self.squared_scale = np.ones(len(ground)) if scale is None else scale**2
        self.least_noise = NO_NOISE / max(1.0, links.data.max(initial=0.0))
        self._updates_per_rebuild = plan.set_up_seconds / plan.step_seconds

    @cached_property
    def _unconditioned(self) -> DirectConditional:
        return DirectConditional(self, {}, ())

    def updates_per_rebuild(self, observed: int) -> float:
        return self._updates_per_rebuild

    def condition(
        self, observations: Mapping[int, Observation], baseline: tuple[float, ...]
    ) -> DirectConditional:
        if len(observations) <= self._updates_per_rebuild:
            conditional = self._unconditioned.copy()
            conditional.means = np.tile(np.array(baseline)[:, None], len(self.ground)).T
            if all(conditional.update(position, None, new) for position, new in observations.items()):
                return conditional
            del conditional
        return DirectConditional(self, observations, baseline)

    def restore(
        self, saved: Arrays, observations: Mapping[int, Observation], baseline: tuple[float, ...]
    ) -> DirectConditional:
        return DirectConditional.restore(self, saved)


class DirectConditional:
    """Means, variances and row sums, each moved by one covariance column per label."""

    estimates = settled = None

    def __init__(
        self, field: DirectField, observations: Mapping[int, Observation], baseline: tuple[float, ...]
    ) -> None:
        self._field = field
        size = len(field.ground)
        self._precisions = np.zeros(size)
        pulls = np.zeros((len(baseline), size))
        for position, (values, noise) in observations.items():
            self._precisions[position] = 1 / max(noise, field.least_noise)
            pulls[:, position] = np.subtract(values, baseline) * self._precisions[position]
        self._solver = DirectSolver(field.links, field.plan, self._ground())
        self.variance = self._solver.inverse_diagonal() * field.squared_scale
        self.row_sums = self.apply(np.ones(size))
        for pull, level in zip(pulls, baseline, strict=True):
            pull[:] = level + self.apply(pull)
        self.means: Matrix = pulls.T
        # The least that each variance and row sum may shrink to; negated, and so lifted, at observed items.
        self._floors = LARGEST_SHRINK * np.array([self.variance, self.row_sums])
        self._floors[:, list(observations)] *= -1
        self._square_sums: Vector | None = None
        self._square_floors = np.empty(0)

    @property
    def observed_variance(self) -> Vector:
        return self.variance

    def _ground(self) -> Vector:
        return self._field.ground + self._precisions * self._field.squared_scale

    @property
    def square_sums(self) -> Vector:
        """diag(C²) = −d diag(C) / dω₀, by a complex step, which unlike a difference loses no digits."""
        if self._square_sums is None:
            field = self._field
            step = 1e-10 * (field.ground / field.squared_scale).min()
            solver = DirectSolver(field.links, field.plan, self._ground() + 1j * step * field.squared_scale)
            self._square_sums = -solver.inverse_diagonal().imag / step * field.squared_scale
            self._square_floors = LARGEST_SHRINK * self._square_sums
        return self._square_sums

    def column(self, position: int) -> Vector:
        column, scale = self._solver.column(position), self._field.scale
        return column if scale is None else column * (scale[position] * scale)

    def apply(self, vector: Vector) -> Vector:
        scale = self._field.scale
        return self._solver.solve(vector) if scale is None else scale * self._solver.solve(scale * vector)

    def update(self, position: int, old: Observation | None, new: Observation | None) -> bool:
        column = self.column(position)
        variance = column.item(position)
        change = rank_one(old, new, self.means[position], variance)
        if change is None or 1 - change.gain * variance > LARGEST_GROWTH:
            return False
        if old is not None and variance < abs(self._floors[0, position]):
            return False  # The column is mostly rounding error, which a precise observation would magnify.
        if change.gain == 0:
            self.means += np.outer(change.shifts, column).T
            return True
        if self._square_sums is not None:
            self._move_square_sums(position, column, change.gain)
        self._solver.observe(position, change.noise / self._field.squared_scale.item(position))
        self._precisions[position] = 0 if new is None else 1 / max(new.noise, self._field.least_noise)
        moments = self.means.T, self.variance, self.row_sums, self._floors
        accurate = _move(*moments, column, position, change.gain, change.noise, change.shifts)
        if change.gain < 0:
            grown = LARGEST_SHRINK * np.array([self.variance, self.row_sums])
            self._floors = np.maximum(np.abs(self._floors), grown) * np.where(self._precisions > 0, -1, 1)
        return accurate

    def _move_square_sums(self, position: int, column: Vector, gain: float) -> None:
        assert self._square_sums is not None
        self._square_sums += gain * column * (gain * (column @ column) * column - 2 * self.apply(column))
        if gain < 0:
            np.maximum(self._square_floors, LARGEST_SHRINK * self._square_sums, out=self._square_floors)
        lost = (self._square_sums < self._square_floors) & (self._precisions == 0)
        lost[position] = gain < 0
        if lost.any():
            self._square_sums = None

    def copy(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update(_copied_moments(vars(self)), _solver=self._solver.copy())
        return twin

    def save(self) -> Arrays:
        if self._field.plan.bytes > LARGEST_SAVED_BYTES:
            return {}
        return _copied_moments(vars(self)) | self._solver.save()

    @classmethod
    def restore(cls, field: DirectField, saved: Arrays) -> Self:
        restored = cls.__new__(cls)
        restored._field, restored._square_sums = field, None
        vars(restored).update(_copied_moments(saved), _solver=DirectSolver.restore(field.plan, saved))
        return restored


def _copied_moments(source: Mapping[str, Any]) -> Arrays:
    return {name: source[name].copy("K") for name in _MOMENTS if source.get(name) is not None}


@brief
@kernel
def _move(
    means: Matrix,
    variance: Vector,
    row_sums: Vector,
    floors: Matrix,
    column: Vector,
    position: int,
    gain: float,
    noise: float,
    shifts: Vector,
) -> bool:
    """Apply a rank-one change, and say whether every number is still above its floor."""
    for output in range(len(shifts)):
        mean, shift = means[output], shifts[output]
        for i in range(len(column)):
            mean[i] += shift * column[i]
    row_sum = row_sums[position]
    variance_floors, row_floors = floors[0], floors[1]
    variance_floors[position], row_floors[position] = (
        -abs(variance_floors[position]),
        -abs(row_floors[position]),
    )
    lost = 0
    for i in range(len(column)):
        variance[i] = max(variance[i] - gain * column[i] * column[i], NO_VARIANCE)
        row_sums[i] -= gain * row_sum * column[i]
        lost += (variance[i] < variance_floors[i]) | (max(row_sums[i], 0.0) < row_floors[i])
    # The observed item shrinks most, and has a form that does not subtract.
    variance[position] = max(column[position] * noise * gain, NO_VARIANCE)
    row_sums[position] = row_sum * noise * gain
    return lost == 0
