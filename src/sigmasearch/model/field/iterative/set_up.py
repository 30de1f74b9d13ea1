"""What the iterative path prepares once for a graph, and what that costs."""

import hashlib
from functools import cached_property

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Arrays, Vector
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.linalg.multigrid.hierarchy import Hierarchy, build_hierarchy
from sigmasearch.linalg.multigrid.matrices import NODE_WORK
from sigmasearch.linalg.multigrid.sampling import AMPLE_SAMPLES, estimate_diagonal
from sigmasearch.linalg.multigrid.solver import IterativeSolver

# Work is counted as in `hierarchy`. The constants are fixed, so that every machine makes the same choices.
SET_UP_SECONDS, SAMPLE_SECONDS, STEP_SECONDS = 2e-7, 3e-9, 1e-8  # For each unit of work.
# Of a column, up to each amount of work. On a small graph, nearly all digits cost no noticeable time.
TOLERANCES = ((4e5, 1e-9), (1e7, 3e-6), (np.inf, 3e-5))
PUSHED_FROM, PUSHED_SHARE = 5e7, 0.25  # From this much work, a column is first tried with a share of it.
PUSHED_ERROR = 0.03  # At worst, as a share of the variance of the node's answer.
SAMPLING_WORK = 8e8
FEWEST_SAMPLES, MOST_SAMPLES = 64, 2048
REPLAY_SECONDS = 60.0
REFINEMENT_SECONDS = 0.25


def predicted_bytes(size: int, entries: int) -> int:
    """The peak memory beyond the links themselves, which have `entries` stored values."""
    return 750 * size + 50 * entries


def predicted_seconds(size: int, entries: int) -> tuple[float, float]:
    """The time to set up, and the time to ask and tell once."""
    work, samples = _work(size, entries), max(_samples(size, entries), AMPLE_SAMPLES)
    return (SET_UP_SECONDS + SAMPLE_SECONDS * samples) * work, 1e-3 + STEP_SECONDS * work


def _work(size: int, entries: int) -> int:
    return entries + NODE_WORK * size


def _samples(size: int, entries: int) -> int:
    return int(np.clip(SAMPLING_WORK / _work(size, entries), FEWEST_SAMPLES, MOST_SAMPLES))


def _single_precision_will_do(links: sparse.csr_array, ground: Vector, tolerance: float) -> bool:
    """Rounding a solution costs about 2⁻²⁴ √(degree / ground) of it, in the norm of the tolerance."""
    degree = max(links.data.sum() / len(ground), links.data.max(initial=0))
    return bool(
        tolerance > 1e-5
        and 1e-9 < degree < 1e9
        and 2.0**-24 * (1 + degree / ground.mean()) ** 0.5 < tolerance
    )


class SetUp:
    """f = scale·g, where g has precision diag(links·1 + ground) − links. Immutable."""

    def __init__(
        self, links: sparse.csr_array, ground: Vector, scale: Vector | None, cache: ArrayCache
    ) -> None:
        size = len(ground)
        self.ground, self.scale, self._cache = ground, scale, cache
        self.squared_scale = np.ones(size) if scale is None else scale**2
        work = _work(size, links.nnz)
        self.tolerance = next(each for most, each in TOLERANCES if work <= most)
        self.lane_type = (
            np.float32 if _single_precision_will_do(links, ground, self.tolerance) else np.float64
        )
        self.push_work = int(PUSHED_SHARE * work) if work > PUSHED_FROM else 0
        # An error adds up residual / degree along a walk, which takes about degree / ground steps.
        self.push_limit = PUSHED_ERROR * ground.sum() / (ground.sum() + links.data.sum())
        self.samples = _samples(size, links.nnz)
        step = predicted_seconds(size, links.nnz)[1]
        self.refinements = int(np.clip(REFINEMENT_SECONDS / step, 9, 65))
        """How many candidates a pick may make exact."""
        self.replay_limit = int(np.clip(REPLAY_SECONDS / step, 256, 5000))
        self._key = _digest(links.indptr, links.indices, links.data) if cache.folder else ""
        self.hierarchy = Hierarchy.from_arrays(
            cache.fetch(f"hierarchy {self._key}", lambda: build_hierarchy(links).to_arrays())
        )

    @cached_property
    def local_variance(self) -> tuple[Vector, Vector]:
        """The prior variances of g without their components' levels, and their standard errors."""

        def estimate() -> Arrays:
            solver = IterativeSolver(self.hierarchy, self.ground, np.zeros(len(self.ground)), self.lane_type)
            return {"both": np.array(estimate_diagonal(solver, self.samples))}

        variance, error = self._cache.fetch(f"variances {self._key} {_digest(self.ground)}", estimate)["both"]
        return variance, error


def _digest(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
