"""What a prior promises, and what it must give once observations arrive."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from sigmasearch.arrays import Arrays, Indices, Mask, Matrix, Vector
from sigmasearch.collection.items import Collection
from sigmasearch.model.answers import Answer, Answers
from sigmasearch.model.constants import DEFAULTS, Constants

SolverName = Literal["auto", "direct", "iterative"]


class Observation(NamedTuple):
    """An item's observed value for each output, and the noise variance, which may be 0."""

    values: tuple[float, ...]
    noise: float


class Components(NamedTuple):
    """For a field with ω₀ = 0, what decides among items whose component has no label yet."""

    size: Vector
    """The size of each item's component."""
    spread: Vector
    """diag(L⁺)."""
    infinite: float
    """A score above this grows without limit as ω₀ → 0."""


class Estimates(Protocol):
    """Variances that are only estimates. Solving for an item's column makes its own exact."""

    refinements: int
    """How many items one pick can afford to make exact."""

    @property
    def variance_range(self) -> tuple[Vector, Vector]:
        """Likely lower and upper limits, which ignore what has been made exact."""

    def square_sums_at_most(self) -> Vector:
        """A likely upper limit on diag(C²)."""

    def top_sums_at_most(self, k: float) -> Vector:
        """A likely upper limit on the sum of each column's k largest entries."""

    def is_exact(self, positions: Indices) -> Mask: ...

    def prepare_columns(self, positions: list[int], leaders: Callable[[int], Indices] | None = None) -> int:
        """Solve for the first column and any that come cheaply with it. Returns how many are at hand."""

    def in_blocks(self, positions: list[int]) -> Iterator[int]:
        """The positions in turn, with their columns solved for ahead."""


class Conditional(Protocol):
    """The numbers of a prior conditioned on some observations. C is its covariance.

    Arrays may be overwritten by the next update, and callers must not write to them.
    """

    @property
    def settled(self) -> Mask | None:
        """Any items whose `observed_variance` is only an estimate, as `kernel.settled` explains."""

    @property
    def means(self) -> Matrix:
        """Items × outputs, with each output contiguous."""

    @property
    def variance(self) -> Vector: ...

    @property
    def observed_variance(self) -> Vector:
        """Equals `variance` at the observed items, and may cost far less. Other entries mean nothing."""

    @property
    def estimates(self) -> Estimates | None:
        """None where the variances are exact."""

    @property
    def row_sums(self) -> Vector:
        """C·1."""

    @property
    def square_sums(self) -> Vector:
        """diag(C²). Costs nothing until first read."""

    def column(self, position: int) -> Vector: ...

    def apply(self, vector: Vector) -> Vector:
        """C·vector."""

    def update(self, position: int, old: Observation | None, new: Observation | None) -> bool:
        """Add, replace or drop one observation. False means digits were lost: discard this object."""

    def copy(self) -> Self: ...

    def save(self) -> Arrays:
        """What `Prior.restore` needs; empty where conditioning afresh is as quick."""


class Prior(ABC):
    """A Gaussian over the items and the noise of a label. Immutable, so goals can share it."""

    is_kernel: ClassVar[bool] = True
    """Whether the prior is given by its covariance, as opposed to a field's sparse precision."""

    constants: Constants = DEFAULTS
    """What the default rules and read-outs go by."""
    field: Prior | None = None
    """A field that is conditioned apart, and whose predictions are mixed with this prior's."""

    def __init__(self, items: Collection, noise: float, mean: float | None) -> None:
        self.items = items
        self.noise = noise
        self.mean = mean
        """None leaves the prior mean to the goal."""

    @property
    @abstractmethod
    def solver(self) -> str:
        """The path that posteriors take: "direct", "iterative" or "kernel"."""

    @property
    def cheap_columns(self) -> bool:
        """Whether a rule can afford hundreds of covariance columns for one pick."""
        return False

    @property
    def non_negative(self) -> bool:
        """Whether covariances are never negative and only shrink as labels arrive."""
        return False

    @property
    def dominant(self) -> bool:
        """Whether, in addition, no covariance exceeds the variances in its row and column."""
        return False

    @property
    def components(self) -> Components | None:
        """None unless the prior leaves each component's level entirely open."""
        return None

    @property
    def sources(self) -> Mapping[str, Prior]:
        """The priors that this one is a sum of, by name ("links", "text", ...); empty if it is not a sum."""
        return {}

    @property
    def weights(self) -> Mapping[str, float]:
        """How much each source counts in the covariance, by name."""
        return {"covariance" if self.is_kernel else "links": 1.0}

    @property
    def signature(self) -> str:
        """What tells apart the priors that `adapted` gives, so that saved numbers meet the right one."""
        return repr(self.weights)

    def adapted(self, answers: Answers, in_use: Prior) -> Prior:
        """The prior to condition on these answers. It is `in_use` for as long as that need not change."""
        return self

    @property
    @abstractmethod
    def diagonal(self) -> Vector:
        """diag K."""

    @abstractmethod
    def apply(self, vector: Vector) -> Vector:
        """K·vector."""

    @abstractmethod
    def precision(self) -> Any:
        """K⁻¹, as a sparse or dense matrix."""

    def baseline(self, default: tuple[float, ...]) -> tuple[float, ...]:
        """The prior mean of each output, given the goal's choice."""
        return default if self.mean is None else (self.mean,) * len(default)

    def observe(self, position: int, answer: Answer) -> Observation:
        """How this prior hears an answer."""
        return Observation(
            answer.values, (self.noise if answer.noise is None else answer.noise) / answer.repeats
        )

    @abstractmethod
    def condition(self, observations: Mapping[int, Observation], baseline: tuple[float, ...]) -> Conditional:
        """Condition on all the observations at once."""

    @abstractmethod
    def updates_per_rebuild(self, observed: int) -> float:
        """About how many single updates cost as much as conditioning on `observed` items at once."""

    def restore(
        self, saved: Arrays, observations: Mapping[int, Observation], baseline: tuple[float, ...]
    ) -> Conditional:
        """Revive `Conditional.save` output, which was made with exactly these observations."""
        return self.condition(observations, baseline)


class Model(Protocol):
    """Settings that turn any collection into a prior. Its repr must state them all."""

    def prior(self, items: Collection, solver: SolverName = "auto") -> Prior: ...
