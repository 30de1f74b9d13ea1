"""The default model of every goal."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sigmasearch.arrays import Indices, Matrix
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.linalg.kernel_terms import Independent, Kernel, Sum
from sigmasearch.model.answers import Answers
from sigmasearch.model.constants import DEFAULTS, Constants
from sigmasearch.model.field.prior import link_prior
from sigmasearch.model.kernel.prior import KernelPrior
from sigmasearch.model.kernel.settled import SettledPrior, settle
from sigmasearch.model.prior import Prior, SolverName
from sigmasearch.model.views.agreement import link_merit
from sigmasearch.model.views.blend import LEVEL, SEARCH_NOISE, BlendPrior, Noise
from sigmasearch.model.views.catalogue import is_vouched, learning_kernels, views_of
from sigmasearch.model.views.sources import LINKS, View, sources_of
from sigmasearch.model.views.weights import MOST_ANSWERS, answers_to_fit, fit_weights

NOISE = 0.1
OWN_VARIANCE = 0.3  # Of what no view explains, this much is the item's own, and `NOISE` is its answer's.
CLASS_LEVEL = 0.3
# V-optimality sums over a sample of the items: this much work, within these bounds on the sample.
SQUARES_WORK, SAMPLED_SQUARES = 3_200_000, (64, 600)
# A search learns these from counts of judged neighbours, which cost no pass over the items.
NOT_SEARCHED = ("topics", "common neighbours", "number of links")


@dataclass(frozen=True, slots=True, repr=False)
class Views:
    """Learn from every source that the items have, as far as the answers bear each one out.

    The views are the content, the content passed over the links, the Gaussian field, common neighbours,
    the number and direction of links, shared values and hints.

    Args:
        for_search: Whether the answers are hits and misses. `Search` sets it.
        constants: The fitted constants. Only their fitting script needs others.
    """

    for_search: bool = False
    constants: Constants = DEFAULTS

    def __repr__(self) -> str:
        settings = ["for_search=True"] * self.for_search
        settings += [f"constants={self.constants}"] * (self.constants != DEFAULTS)
        return f"Views({', '.join(settings)})"

    def prior(self, items: Collection, solver: SolverName = "auto") -> Prior:
        sources, constants = sources_of(items), self.constants
        if not sources and items.links is None:
            raise InputError("These items have no links, text, vectors or feature columns to learn from.")
        if not sources or (self.for_search and sources == [LINKS] and items.directed_links is None):
            return link_prior(items, solver, constants, self.for_search)
        if not self.for_search:
            return LearnedPrior(items, constants, solver)
        noise = Noise(SEARCH_NOISE, constants.miss_noise)
        return SearchPrior(items, partial(_searched, items, constants), LEVEL, noise, solver, constants)


def _searched(items: Collection, constants: Constants) -> dict[View, float]:
    return {view: 1.0 for view in views_of(items, constants) if view.kind not in NOT_SEARCHED}


class SearchPrior(BlendPrior):
    """For a search, which conditions each view alone and weighs their scores."""

    def adapted(self, answers: Answers, in_use: Prior) -> Prior:
        return settle(self, answers, in_use)


class WeightedPrior(KernelPrior):
    """The sum of some views, at the weights that these answers make likeliest.

    They may be a sample. `numbers` says of how many, if they are numbers and not classes.
    """

    def __init__(
        self, items: Collection, constants: Constants, positions: Indices, values: Matrix, numbers: int | None
    ) -> None:
        super().__init__(items, self._summed, NOISE, None)
        self.constants, self._positions, self._values = constants, positions, values
        self._numbers = numbers
        self.sampled_squares = int(np.clip(SQUARES_WORK // len(items), *SAMPLED_SQUARES))

    def rests_on(self, positions: Indices, values: Matrix) -> bool:
        return np.array_equal(positions, self._positions) and np.array_equal(values, self._values)

    @property
    def weights(self) -> Mapping[str, float]:
        return {view.name: weight for view, weight in self._weights.items()}

    @cached_property
    def _kernels(self) -> dict[View, Kernel]:
        return learning_kernels(self.items, self.constants, self._numbers)

    @cached_property
    def _weights(self) -> dict[View, float]:
        constants, positions, views = self.constants, self._positions, list(self._kernels)
        start = np.array([self._first_weight(view) for view in views])
        weights = np.append(start / start.sum(), constants.unexplained_weight)
        if len(positions):
            blocks = [kernel.block(positions, positions) for kernel in self._kernels.values()]
            blocks.append(np.eye(len(positions)))
            weights = fit_weights(
                np.array(blocks), self._values, weights, constants.weight_spread, CLASS_LEVEL
            )
        # Only ratios matter, so the unexplained part is held at the noise that every weighting shares.
        weights = weights[:-1] * (NOISE + OWN_VARIANCE) / weights[-1]
        return dict(zip(views, weights.tolist(), strict=True))

    def _first_weight(self, view: View) -> float:
        constants = self.constants
        weight = {
            "linked content": 1.0,
            "common neighbours": constants.neighbour_weight,
            "number of links": constants.degree_weight,
            "link direction": constants.degree_weight,
        }.get(view.kind, constants.content_weight)
        if view.kind in ("linked content", "common neighbours"):
            weight *= link_merit(self.items, constants)
        return weight if is_vouched(self.items, view, constants) else weight * constants.unvouched_weight

    def _summed(self) -> Kernel:
        terms = [(weight, self._kernels[view]) for view, weight in self._weights.items()]
        return Sum([*terms, (1.0, Independent(np.full(len(self.items), OWN_VARIANCE)))], CLASS_LEVEL)


class LearnedPrior(WeightedPrior):
    """For classes and numbers: a sum of the views whose weights follow the answers, and the field beside it.

    The field stays a posterior of its own, so that a step needs one solve with it however many answers came.
    """

    def __init__(self, items: Collection, constants: Constants, solver: SolverName) -> None:
        super().__init__(items, constants, np.empty(0, dtype=np.int64), np.empty((0, 0)), None)
        self.field = link_prior(items, solver, constants, for_search=False) if items.has_links else None

    @property
    def solver(self) -> str:
        return self.field.solver if self.field and sources_of(self.items) == [LINKS] else "kernel"

    @cached_property
    def sources(self) -> Mapping[str, Prior]:
        return {"links": self.field} if self.field else {}

    def adapted(self, answers: Answers, in_use: Prior) -> Prior:
        count = answers_to_fit(len(answers) + bool(answers.pending))
        some = slice(0, count, 1 + count // MOST_ANSWERS)
        positions, values = (
            answers.positions[some],
            answers.first_values[some, : None if answers.per_class else 1],
        )
        weighted = in_use.whole if isinstance(in_use, SettledPrior) else in_use
        if not (isinstance(weighted, WeightedPrior) and weighted.rests_on(positions, values)):
            numbers = None if answers.per_class else count
            weighted = WeightedPrior(self.items, self.constants, positions.copy(), values.copy(), numbers)
        return settle(weighted, answers, in_use)
