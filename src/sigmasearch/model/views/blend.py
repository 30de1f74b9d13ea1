"""A sum of views at weights that are given, not learned."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.linalg.kernel_terms import Correlations, Kernel, Sum
from sigmasearch.model.answers import Answer
from sigmasearch.model.constants import DEFAULTS, Constants
from sigmasearch.model.field.prior import link_prior
from sigmasearch.model.kernel.prior import KernelPrior
from sigmasearch.model.prior import Observation, Prior, SolverName
from sigmasearch.model.views.catalogue import view_kernel
from sigmasearch.model.views.sources import CONTENT, LINKS, View, sources_of
from sigmasearch.settings import check_number

LEVEL = 3.0
NOISE, SEARCH_NOISE, MISS_FACTOR = 0.1, 0.5, 40.0


class Noise(NamedTuple):
    """The variance of an answer and, in a search, that of a miss."""

    answer: float
    miss: float | None = None


@dataclass(frozen=True, slots=True)
class Blend:
    """A weighted sum of kernels on whichever of links, text, vectors and columns the items have.

    Args:
        links: The weight of the field's correlations. Each kernel has a variance of about 1, and a weight
            of 0 leaves it out.
        text: The weight of the kernel on titles and texts.
        vectors: The weight of the kernel on vectors.
        columns: The weight of the kernel on feature columns.
        constant: The variance of a level that all items share.
        noise_variance: The variance of one answer: 0.1 unless given, or 0.5 with `for_search`.
        for_search: Whether the prior mean is 0, and a miss has 40 times the noise of a hit.
    """

    links: float = 1.0
    text: float = 1.0
    vectors: float = 1.0
    columns: float = 1.0
    constant: float = LEVEL
    noise_variance: float | None = None
    for_search: bool = False

    def __post_init__(self) -> None:
        for name in ("links", "text", "vectors", "columns", "constant"):
            check_number(name, getattr(self, name), least=0)
        if self.noise_variance is not None:
            check_number("noise_variance", self.noise_variance, least=0)

    def prior(self, items: Collection, solver: SolverName = "auto") -> BlendPrior:
        blended = [each for each in sources_of(items) if each.kind in ("links", *CONTENT)]
        weights = {each: float(weight) for each in blended if (weight := getattr(self, each.kind))}
        if not weights:
            raise InputError(f"{self!r} gives no weight to anything that these items have: {items!r}.")
        usual = SEARCH_NOISE if self.for_search else NOISE
        variance = usual if self.noise_variance is None else float(self.noise_variance)
        noise = Noise(variance, MISS_FACTOR * variance if self.for_search else None)
        return BlendPrior(items, weights.copy, self.constant, noise, solver, DEFAULTS)


class BlendPrior(KernelPrior):
    """The sum of the views that `weigh` gives, when first needed. Each view is also a prior of its own."""

    def __init__(
        self,
        items: Collection,
        weigh: Callable[[], dict[View, float]],
        level: float,
        noise: Noise,
        solver: SolverName,
        constants: Constants,
    ) -> None:
        super().__init__(items, self._summed, noise.answer, None if noise.miss is None else 0.0)
        self.level, self.constants = level, constants
        self._weigh, self._noise, self._link_solver = weigh, noise, solver

    @cached_property
    def views(self) -> dict[View, float]:
        return self._weigh()

    @property
    def weights(self) -> Mapping[str, float]:
        return {view.name: weight for view, weight in self.views.items()}

    @cached_property
    def sources(self) -> Mapping[str, Prior]:
        return {view.name: self._source(view) for view in self.views}

    def _source(self, view: View) -> Prior:
        if view == LINKS:
            return link_prior(self.items, self._link_solver, self.constants, for_search=True)
        if len(self.views) == 1:
            return self
        alone = {view: self.views[view]}.copy
        return type(self)(self.items, alone, self.level, self._noise, "auto", self.constants)

    def _summed(self) -> Kernel:
        return Sum([(weight, self._term(view)) for view, weight in self.views.items()], self.level)

    def _term(self, view: View) -> Kernel:
        if view == LINKS:
            # As correlations, for in a field an isolated item's variance is hundreds of times a hub's.
            return Correlations(self.sources["links"].apply, self.sources["links"].diagonal)
        return view_kernel(self.items, view, self.constants, self.constants.passed_reach)

    def observe(self, position: int, answer: Answer) -> Observation:
        heard = super().observe(position, answer)
        if self._noise.miss is not None and answer.noise is None and answer.values[0] < 0.5:
            return heard._replace(noise=self._noise.miss)
        return heard
