"""The posterior of a graph field by iterative solves: one for each label, and estimated variances."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Self

import numpy as np

from sigmasearch import progress
from sigmasearch.arrays import Arrays, Indices, Mask, Matrix, Vector
from sigmasearch.linalg.multigrid import simd
from sigmasearch.linalg.multigrid.pushing import pushed_column
from sigmasearch.linalg.multigrid.sampling import estimate_diagonal
from sigmasearch.linalg.multigrid.solver import IterativeSolver
from sigmasearch.model.field.iterative.columns import Columns
from sigmasearch.model.field.iterative.probes import Probes, add_outer
from sigmasearch.model.field.iterative.set_up import SetUp
from sigmasearch.model.field.iterative.variances import Variances
from sigmasearch.model.prior import Observation
from sigmasearch.model.rank_one import RankOne, rank_one

TIGHT_TOLERANCE = 1e-8
UPDATES_PER_REFRESH = 128  # Means and row sums are then solved afresh, so their errors never pile up.
UPDATES_PER_POLISH, POLISH_TOLERANCE = 8, 0.02  # In between, a few iterations keep the means accurate.
LARGEST_DRIFT, DRIFT_PER_TOLERANCE = 1e-3, 300  # Whichever allows more.


class IterativeConditional:
    """Means, row sums and variances, each moved by one covariance column per label."""

    settled = None

    def __init__(
        self,
        field: SetUp,
        observations: Mapping[int, Observation],
        baseline: tuple[float, ...],
        saved: Arrays | None = None,
    ) -> None:
        self._field, self._observations, self._baseline = field, dict(observations), baseline
        self.refinements = field.refinements
        precisions = np.zeros(len(field.ground))
        precisions[list(observations)] = [self._precision(*each) for each in observations.items()]
        self._solver = IterativeSolver(field.hierarchy, field.ground, precisions, field.lane_type)
        self._columns = Columns(field.hierarchy.regions.by_node, field.lane_type)  # Of g, and without levels.
        self._probes: Probes | None = None
        self._means = saved["means"].copy() if saved and "means" in saved else None
        self._row_sums = saved["row_sums"].copy() if saved and "row_sums" in saved else None
        self._updates = int(saved["updates"]) if saved else 0
        if saved:
            self._variances, self._largest_variance = Variances.restore(saved), float(saved["largest"])
        else:
            sampled = estimate_diagonal(self._solver, field.samples) if observations else field.local_variance
            parts = sampled[0] + self._solver.levels(), sampled[1], self._solver.inverse_pivots()
            self._variances = Variances(*(part * field.squared_scale for part in parts))
            self._largest_variance = float(np.max(sampled[0] * field.squared_scale))

    @property
    def means(self) -> Matrix:
        if self._means is None:
            self._means = np.tile(np.array(self._baseline)[:, None], len(self._field.ground))
            self._improve_means(min(self._field.tolerance, TIGHT_TOLERANCE))
        return self._means.T

    @property
    def row_sums(self) -> Vector:
        if self._row_sums is None:
            self._row_sums = np.maximum(self.apply(np.ones(len(self._field.ground))), 0)
        return self._row_sums

    @property
    def variance(self) -> Vector:
        return self._variances.shown[0]

    @property
    def variance_range(self) -> tuple[Vector, Vector]:
        return self._variances.shown[1:]

    @property
    def observed_variance(self) -> Vector:
        return self.variance

    @property
    def estimates(self) -> Self:
        return self

    @property
    def square_sums(self) -> Vector:
        return self.probes.square_sums(self.row_sums)

    def square_sums_at_most(self) -> Vector:
        return self.probes.square_sums(self.row_sums, at_most=True)

    def top_sums_at_most(self, k: float) -> Vector:
        return self.probes.top_sums_at_most(k, self.row_sums, *self.variance_range)

    @property
    def probes(self) -> Probes:
        if self._probes is None:
            self._probes = Probes(self._solver, self._field.scale)
        return self._probes

    def is_exact(self, positions: Indices) -> Mask:
        """Which of these items' variances have been made exact, as reading an item's column does."""
        return self._variances.is_exact(positions)

    def column(self, position: int) -> Vector:
        self.prepare_columns([position])
        column = self._columns[position]
        if level := self._solver.level(position):
            column = column + level * (self._solver.components == self._solver.components[position])
        scale = self._field.scale
        return column if scale is None else column * (scale[position] * scale)

    def prepare_columns(self, positions: list[int], leaders: Callable[[int], Indices] | None = None) -> int:
        """Solve for the first of these columns and, where that saves time, for some of the next.

        `leaders(count)` lists the likeliest later picks. Returns how many of the first are now at hand.
        """
        if positions[0] not in self._columns:
            missing = [position for position in positions if position not in self._columns]
            for position, local in self._solved(missing, leaders).items():
                level = self._solver.level(position)
                self._columns[position] = local if level else np.maximum(local, 0, out=local)
                exact = (local[position] + level) * self._field.squared_scale[position]
                self._variances.refine(position, exact)
        return next((at for at, each in enumerate(positions) if each not in self._columns), len(positions))

    def _solved(self, wanted: list[int], leaders: Callable[[int], Indices] | None) -> dict[int, Vector]:
        """The first column alone if it can be found nearby, and otherwise a block of them."""
        field, first = self._field, wanted[0]
        # An exact answer's mean must not move at all, and a pushed column would move it a little.
        if field.push_work and (
            noise := min((each.noise for each in self._observations.values()), default=0)
        ):
            variance = self._solver.inverse_pivots(first) + noise / field.squared_scale[first]
            allowed = field.push_limit * float(variance)
            if (column := pushed_column(self._solver, first, allowed, field.push_work)) is not None:
                return {first: column}
        block = self._columns.next_block(wanted, leaders)
        return dict(zip(block, self._solver.columns(block, field.tolerance), strict=True))

    def apply(self, vector: Vector) -> Vector:
        scale, tolerance = self._field.scale, min(self._field.tolerance, TIGHT_TOLERANCE)
        if scale is None:
            return self._solver.solve(vector, tolerance)
        return scale * self._solver.solve(scale * vector, tolerance)

    def update(self, position: int, old: Observation | None, new: Observation | None) -> bool:
        if old is not None and (new is None or not 0 < new.noise <= old.noise):
            self._retract(position, old)
            old = None
        if new is not None:
            self._observe(position, old, new)
        return True

    def replay(self, observations: Mapping[int, Observation]) -> None:
        if len(observations) < UPDATES_PER_POLISH:
            self.means  # noqa: B018  # Read now, they follow the few columns and need no solve of their own.
        with progress.task("Learning from the labels", len(observations)) as advance:
            for position in self.in_blocks(list(observations)):
                self._observe(position, None, observations[position])
                advance(1)

    def in_blocks(self, positions: list[int]) -> Iterator[int]:
        """The positions in turn, with their columns solved for eight at a time."""
        for done, position in enumerate(positions):
            self.prepare_columns(positions[done : done + simd.WIDTH])
            yield position

    def copy(self) -> Self:
        twin = copy.copy(self)
        for name in ("_observations", "_solver", "_variances", "_columns", "_means", "_row_sums", "_probes"):
            if (part := getattr(self, name)) is not None:
                setattr(twin, name, part.copy())
        return twin

    def save(self) -> Arrays:
        parts = {"means": self._means, "row_sums": self._row_sums}
        parts |= {"updates": np.array(self._updates), "largest": np.array(self._largest_variance)}
        return self._variances.save() | {
            name: each.copy() for name, each in parts.items() if each is not None
        }

    def _precision(self, position: int, observation: Observation | None) -> float:
        if observation is None:
            return 0.0
        return self._field.squared_scale.item(position) / observation.noise if observation.noise else np.inf

    def _record(self, position: int, observation: Observation | None) -> float:
        """Change the precision matrix, and return the least variance that the item can now have."""
        if observation is None:
            del self._observations[position]
        else:
            self._observations[position] = observation
        self._solver.set_precision(position, self._precision(position, observation))
        return float(self._solver.inverse_pivots(position) * self._field.squared_scale[position])

    def _observe(self, position: int, old: Observation | None, new: Observation) -> None:
        """Add an observation, or replace one by another that is at least as precise."""
        column, level = self.column(position), self._solver.level(position)
        variance = column.item(position)
        means = np.zeros(len(self._baseline)) if self._means is None else self._means[:, position]
        change = rank_one(old, new, means, variance)
        assert change is not None
        if level:
            self._anchor_component(position, new.noise, level)
        else:
            self._variances.shrink(column, change.gain)
            self._columns.shrink(position, change.gain * self._field.squared_scale[position])
        self._variances.settle(
            position, variance * _remaining(change), self._record(position, new), judged=True
        )

        self._move_solutions(position, column, change, new.noise)
        if self._variances.have_outgrown_their_errors():
            members = np.flatnonzero(self._solver.levels() == 0)
            fresh = estimate_diagonal(self._solver, self._field.samples)
            self._variances.renew(members, *((part * self._field.squared_scale)[members] for part in fresh))

    def _move_solutions(self, position: int, column: Vector, change: RankOne, noise: float) -> None:
        """Update the means, row sums and probes, or leave them to be solved for afresh when next read."""
        variance = column.item(position)
        self._updates += 1
        if self._updates % UPDATES_PER_REFRESH == 0:
            self._forget_solutions()
        allowed_drift = max(LARGEST_DRIFT, DRIFT_PER_TOLERANCE * self._field.tolerance)
        # A precise label on a tightly held item magnifies the column's error, at most by this much.
        magnified = abs(self._largest_variance * variance) ** 0.5 / (variance + noise)
        if self._field.tolerance * magnified > allowed_drift / 4:
            self._means = None
        if self._means is not None:
            add_outer(self._means, change.shifts, column)
        if self._updates % UPDATES_PER_POLISH == 0 and self._field.tolerance > TIGHT_TOLERANCE:
            self._improve_means(POLISH_TOLERANCE)
        if self._row_sums is not None:
            row_sum = self._row_sums.item(position)
            if abs(column.sum() - row_sum) > allowed_drift * row_sum:
                self._row_sums = None
            else:
                add_outer(self._row_sums[None], np.array([-change.gain * row_sum]), column)
                self._row_sums[position] = row_sum * _remaining(change)
        if self._probes is not None:
            self._probes.shrink(position, column, change.gain)

    def _anchor_component(self, position: int, noise: float, level: float) -> None:
        """Variances after a component's first observation, in a form that never subtracts its level."""
        members, prior, errors, squared_scale = self._component(position)
        local = self._columns[position][members]
        own = self._columns[position][position] + noise / self._field.squared_scale[position]
        estimates = prior + (level * (own - 2 * local) - local**2) / (level + own)
        self._variances.replace(members, estimates * squared_scale, errors * squared_scale)
        self._row_sums = None
        self._columns.drop(lambda other: self._solver.components[other] == self._solver.components[position])

    def _retract(self, position: int, old: Observation) -> None:
        """Undo an observation with the column from after its removal, which unlike a downdate is stable."""
        floor = self._record(position, None)
        self._forget_solutions()
        column = self.column(position)
        if level := self._solver.level(position):
            members, prior, errors, squared_scale = self._component(position)
            self._variances.replace(members, (prior + level) * squared_scale, errors * squared_scale)
        else:
            self._variances.shrink(column, -1 / (column[position] + old.noise))
        self._variances.settle(position, column[position], floor, judged=False)

    def _forget_solutions(self) -> None:
        self._means = self._row_sums = self._probes = None
        self._columns.drop(lambda _: True)

    def _component(self, position: int) -> tuple[Indices, Vector, Vector, Vector]:
        """The members of an item's component, with their local prior variances, errors and squared scales."""
        members = np.flatnonzero(self._solver.components == self._solver.components[position])
        prior, errors = self._field.local_variance
        return members, prior[members], errors[members], self._field.squared_scale[members]

    def _improve_means(self, tolerance: float) -> None:
        """Shrink the means' errors by this factor."""
        if self._means is None or not self._observations:
            return
        positions, scale = np.array(list(self._observations)), np.sqrt(self._field.squared_scale)
        values = np.array([each.values for each in self._observations.values()])
        for mean, baseline, seen in zip(self._means, self._baseline, values.T, strict=True):
            targets, guess = (seen - baseline) / scale[positions], (mean - baseline) / scale
            mean[:] = baseline + scale * self._solver.pulled_towards(positions, targets, guess, tolerance)


def _remaining(change: RankOne) -> float:
    """The share of its covariances that the observed item keeps, in a form that does not subtract."""
    return change.noise * change.gain if change.gain else 1.0
