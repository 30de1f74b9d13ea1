"""Choose the exact or the iterative path from predicted time and memory, before either allocates.

The choice depends on the links alone, so every machine makes the same picks. Free memory can only refuse it.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Arrays, Vector
from sigmasearch.collection.items import Collection
from sigmasearch.linalg.direct.ordering import Elimination, plan_elimination
from sigmasearch.linalg.memory import available_bytes, require_memory
from sigmasearch.model.field.direct import DirectField
from sigmasearch.model.prior import SolverName

if TYPE_CHECKING:
    from sigmasearch.model.field.iterative.field import IterativeField

type Field = DirectField | IterativeField

ALWAYS_EXACT_SECONDS = 1.0
TYPICAL_LABELS = 100
LARGEST_EXACT_BYTES = 4e9
MOST_SLOWNESS = 2.0
QUICKLY_ORDERED = 3e6  # With more entries, an ordering that leads nowhere wastes many seconds.
WIDEST_FRONT = 20_000


def build_field(
    items: Collection, links: sparse.csr_array, ground: Vector, scale: Vector | None, solver: SolverName
) -> Field:
    """The field with these links, which have the same pattern for every field on `items`."""
    plan = (
        None
        if solver == "iterative"
        else items.derived(("plan", solver), lambda: _plan(items, links, solver))
    )
    if plan is not None:
        return DirectField(links, ground, scale, plan)
    from sigmasearch.model.field.iterative.field import IterativeField  # Loads Numba.
    from sigmasearch.model.field.iterative.set_up import predicted_bytes

    require_memory(predicted_bytes(len(items), links.nnz), _describe(links))
    return IterativeField(links, ground, scale, items.cache)


def _plan(items: Collection, links: sparse.csr_array, solver: SolverName) -> Elimination | None:
    if solver == "direct":
        free = available_bytes()  # These limits only cut short an ordering that cannot fit.
        plan = plan_elimination(links, free**1.5 * 1e-12, free)
    elif arrays := items.cache.fetch("elimination plan", lambda: _plan_if_quicker(links)):
        plan = Elimination(**arrays)
    else:
        return None
    require_memory(plan.bytes, f"{_describe(links)} on the exact path", 'Try solver="iterative".')
    return plan


def _plan_if_quicker(links: sparse.csr_array) -> Arrays:
    """The arrays of an `Elimination`, or none if the iterative path should be taken."""
    from sigmasearch.model.field.iterative.set_up import predicted_bytes, predicted_seconds

    size = links.shape[0]
    require_memory(predicted_bytes(size, links.nnz), _describe(links))
    if links.nnz > QUICKLY_ORDERED and not _may_stay_sparse(links):
        return {}
    set_up, step = predicted_seconds(size, links.nnz)
    iterative = set_up + TYPICAL_LABELS * step
    plan = plan_elimination(links, max(MOST_SLOWNESS * iterative, ALWAYS_EXACT_SECONDS), LARGEST_EXACT_BYTES)
    # A small core means a graph of long, thin paths, along which iterations converge slowly.
    slowness = min(0.55 * (size / max(plan.core, 1)) ** (1 / 3), MOST_SLOWNESS)
    exact = plan.set_up_seconds + TYPICAL_LABELS * plan.step_seconds
    is_quicker = exact <= max(slowness * iterative, ALWAYS_EXACT_SECONDS)
    return vars(plan) if is_quicker and plan.bytes <= LARGEST_EXACT_BYTES else {}


def _may_stay_sparse(links: sparse.csr_array) -> bool:
    """Whether the graph is small, nearly a forest, or as narrow as a mesh to a breadth-first search."""
    from scipy.sparse.csgraph import breadth_first_order

    if links.nnz <= 2.5 * links.shape[0] or links.shape[0] <= 2 * WIDEST_FRONT:
        return True
    order, parents = breadth_first_order(links, int(np.diff(links.indptr).argmax()))
    place = np.empty(links.shape[0], dtype=np.int64)
    place[order] = np.arange(len(order))
    return bool(np.max(place[order[1:]] - place[parents[order[1:]]]) <= WIDEST_FRONT)


def _describe(links: sparse.csr_array) -> str:
    return f"A graph of {links.shape[0]:,} nodes and {links.nnz // 2:,} links"
