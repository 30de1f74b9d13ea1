"""The Gaussian random field: linked items have similar values."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Arrays, Matrix, Vector
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.model.constants import Constants
from sigmasearch.model.field.paths import Field, build_field
from sigmasearch.model.prior import Components, Conditional, Observation, Prior, SolverName
from sigmasearch.settings import check_number

NEIGHBOURS = 10
SEARCH_MEAN = 0.1
VANISHING = 1e-40  # Stands in for ω₀ = 0: far below rounding error, yet its square is still a number.


@dataclass(frozen=True, slots=True)
class GaussianField:
    """The papers' prior: mean μ₀ and covariance (L + ω₀I)⁻¹, with L the graph Laplacian.

    `regularization` is ω₀ and `noise_variance` the variance of one label; the poster's model sets both to 0.
    Without a `prior_mean`, μ₀ is 0.05 for a search, 1/K for K classes and 0 for numbers. `normalized`
    takes L = I − D^(-1/2) A D^(-1/2). Items with vectors and no links are linked to their 10 nearest.
    """

    regularization: float = 0.01
    noise_variance: float = 0.25
    prior_mean: float | None = None
    normalized: bool = False

    def __post_init__(self) -> None:
        check_number("regularization", self.regularization, least=0)
        check_number("noise_variance", self.noise_variance, least=0)
        if self.prior_mean is not None:
            check_number("prior_mean", self.prior_mean)
        if self.normalized and self.regularization == 0:
            raise InputError("The normalised field needs a regularization above 0.")

    def prior(self, items: Collection, solver: SolverName = "auto") -> FieldPrior:
        return FieldPrior(items, self, solver)


class FieldPrior(Prior):
    """A field on a collection. Fields that differ only in noise or mean share their set-up."""

    is_kernel = False

    def __init__(self, items: Collection, settings: GaussianField, solver: SolverName) -> None:
        super().__init__(items, float(settings.noise_variance), settings.prior_mean)
        self.settings = settings
        self.requested_solver = solver
        if items.links is None and items.vectors is None:
            raise InputError(
                "A Gaussian field needs links or vectors, and these items have neither. "
                "Add links, or leave the model out to rank by text and columns."
            )

    @property
    def links(self) -> sparse.csr_array:
        items = self.items
        if items.links is not None:
            return items.links
        from sigmasearch.collection.neighbours import neighbour_links

        return items.derived(
            "neighbours", lambda: neighbour_links(items.vectors, min(NEIGHBOURS, len(items) - 1))
        )

    @cached_property
    def degrees(self) -> Vector:
        """Weighted degrees, with 1 for an isolated item."""
        degrees = self.links.sum(axis=1)
        return np.where(degrees > 0, degrees, 1.0)

    @cached_property
    def omega(self) -> float:
        """ω₀, which is never exactly 0."""
        return float(self.settings.regularization or VANISHING * self.links.data.min(initial=1.0))

    @property
    def _set_up_key(self) -> Hashable:
        return type(self), self.settings.regularization, self.settings.normalized, self.requested_solver

    def _ground_and_scale(self) -> tuple[Vector, Vector | None]:
        omega = self.omega
        if self.settings.normalized:
            # The normalised precision is D^(-1/2) (L + ω₀D) D^(-1/2); an isolated item keeps the I in it.
            isolated = np.diff(self.links.indptr) == 0
            return omega * self.degrees + isolated, np.sqrt(self.degrees)
        return np.full(len(self.items), omega), None

    @cached_property
    def _field(self) -> Field:
        return self.items.derived(
            self._set_up_key,
            lambda: build_field(self.items, self.links, *self._ground_and_scale(), self.requested_solver),
        )

    @cached_property
    def _unconditioned(self) -> Conditional:
        return self.condition({}, (0.0,))

    @property
    def solver(self) -> str:
        return self._field.solver

    @property
    def cheap_columns(self) -> bool:
        return self.solver == "direct"

    @property
    def non_negative(self) -> bool:
        return True

    @property
    def dominant(self) -> bool:
        return not self.settings.normalized

    @property
    def diagonal(self) -> Vector:
        return self._unconditioned.variance

    def apply(self, vector: Vector) -> Vector:
        return self._unconditioned.apply(vector)

    def precision(self) -> sparse.csr_array:
        ground, scale = self._ground_and_scale()
        precision = sparse.diags_array(self.links.sum(axis=1) + ground) - self.links
        if scale is not None:
            precision = sparse.diags_array(1 / scale) @ precision @ sparse.diags_array(1 / scale)
        return sparse.csr_array(precision)

    @cached_property
    def components(self) -> Components | None:
        if self.settings.regularization > 0:
            return None
        from scipy.sparse.csgraph import connected_components

        _, labels = connected_components(self.links, directed=False)
        _, roots, sizes = np.unique(labels, return_index=True, return_counts=True)
        # Clamping one root per component gives a generalised inverse of L; centring it gives L⁺.
        clamped = self.condition(dict.fromkeys(roots.tolist(), Observation((0.0,), 0.0)), (0.0,))
        size = sizes[labels].astype(np.float64)
        total = np.bincount(labels, clamped.row_sums)[labels]
        spread = clamped.variance - 2 * clamped.row_sums / size + total / size**2
        infinite = math.sqrt(VANISHING) / self.omega
        return Components(size, np.where(size > 1, spread, 0.0), infinite)

    def condition(self, observations: Mapping[int, Observation], baseline: tuple[float, ...]) -> Conditional:
        return self._field.condition(observations, baseline)

    def updates_per_rebuild(self, observed: int) -> float:
        return self._field.updates_per_rebuild(observed)

    def restore(
        self, saved: Arrays, observations: Mapping[int, Observation], baseline: tuple[float, ...]
    ) -> Conditional:
        return self._field.restore(saved, observations, baseline)


@dataclass(frozen=True, slots=True)
class ScaleFreeField(GaussianField):
    """The default prior for links: a field whose weights are in units of the typical link."""

    def prior(self, items: Collection, solver: SolverName = "auto") -> FieldPrior:
        return _ScaleFreePrior(items, self, solver)


class _ScaleFreePrior(FieldPrior):
    @cached_property
    def links(self) -> sparse.csr_array:
        return scale_free(super().links)


def scale_free(links: sparse.csr_array) -> sparse.csr_array:
    """The links in units of their median weight."""
    if links.nnz == 0 or (links.data == 1).all():
        return links
    relative = links.data / np.median(links.data)
    # Beyond the median a weight counts by its logarithm, so that a few huge ones do not fuse their ends.
    tempered = np.minimum(relative, 1) + np.log(np.maximum(relative, 1))
    return sparse.csr_array((tempered, links.indices, links.indptr), shape=links.shape)


def log_degrees(links: sparse.csr_array) -> Matrix:
    """Each item's log degree, and in a second row its neighbours' average."""
    degrees = links.sum(axis=1)
    own = np.log1p(degrees)
    return np.array([own, links @ own / np.where(degrees > 0, degrees, 1.0)])


def standard_log_degrees(items: Collection) -> np.ndarray:
    """`log_degrees` of the default field's links, each row with mean 0 and standard deviation about 1."""

    def compute() -> np.ndarray:
        rows = log_degrees(ScaleFreeField().prior(items).links)
        rows -= rows.mean(axis=1, keepdims=True)
        return (rows / np.maximum(rows.std(axis=1, keepdims=True), 0.1)).astype(np.float32)

    return items.derived("log degrees", compute)


def link_prior(items: Collection, solver: SolverName, constants: Constants, for_search: bool) -> FieldPrior:
    """The default model's field."""
    mean = SEARCH_MEAN if for_search else None
    prior = ScaleFreeField(constants.regularization, constants.field_noise, mean).prior(items, solver)
    prior.constants = constants
    return prior
