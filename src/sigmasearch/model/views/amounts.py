"""Sparse vectors as amounts, for goals whose answers are numbers.

A class goes by what an item is about, whatever its length. A number tends to add up over an item's parts,
as a molecule's properties do over its fingerprint, so here rows keep their sizes.
"""

import numpy as np
from scipy import sparse

from sigmasearch.collection.items import Collection
from sigmasearch.linalg.gaussian_kernel import Gaussian
from sigmasearch.linalg.kernel_terms import Kernel, Sum, in_double
from sigmasearch.linalg.leading import Rows, leading_components
from sigmasearch.model.constants import Constants
from sigmasearch.model.kernel.points import linear_kernel
from sigmasearch.model.views.coordinates import directions, faded
from sigmasearch.model.views.sources import remembered
from sigmasearch.model.views.sparse_rows import sparse_vectors

EVENING = 0.25  # A dimension is divided by this power of its variance; 0.5 would make all alike.
LEAST_VARIANCE = 0.2  # Of the average, so that a rare dimension is not blown up.
LEADING_SHARE = 0.6  # Of the variance, for the leading components. The rest is each dimension's own.
MOST_ROWS = 4000  # Enough to find those components.
WIDTH = 4.0  # Twice the mean squared distance, so that functions are planes that bend a little.
CURVED_SCALE = 2.5  # Makes the variance about a common level 1 again.
MOST_CURVED_ENTRIES, SPARE_COLUMNS = 13_000_000, 600


def amount_kernel(items: Collection, constants: Constants, answers: int) -> Kernel:
    """Linear in the amounts. For bits it curves gently, while a column for each answer can be kept.

    A curve levels off far from the answers, which suits bits but not counts, for those have no limit.
    """

    def compute() -> Kernel:
        rows, width = _scaled(items), 2 * constants.content_width
        leading = remembered(items, f"leading amounts {width}", lambda: _leading(rows, width))
        return Sum([(1 - LEADING_SHARE, linear_kernel(rows)), (LEADING_SHARE, linear_kernel(leading))])

    linear = items.derived(("amounts", constants.content_width), compute)
    are_bits = items.derived("are bits", lambda: bool((in_double(sparse_vectors(items)).data == 1).all()))
    has_room = len(items) * max(answers, SPARE_COLUMNS) <= MOST_CURVED_ENTRIES
    # Weighing the views against a field would take a product with all the columns.
    if items.has_links or not (are_bits and has_room):
        return linear
    return items.derived(("curved", linear), lambda: Sum([(CURVED_SCALE, Gaussian(linear, WIDTH))]))


def _scaled(items: Collection) -> sparse.csr_array:
    """Rows whose mean squared distance from their average is 1."""
    rows = in_double(sparse_vectors(items))
    rows = rows / (np.abs(rows.data).max(initial=0) or 1.0)
    variances = np.maximum(rows.power(2).mean(axis=0) - rows.mean(axis=0) ** 2, 0)
    if not variances.any():
        return rows
    scales = (variances + LEAST_VARIANCE * variances[variances > 0].mean()) ** -EVENING
    rows.data *= (scales / np.sqrt(variances @ scales**2))[rows.indices]
    return rows


def _leading(rows: sparse.csr_array, width: float) -> Rows:
    return directions(faded(leading_components(rows, round(2 * width), MOST_ROWS), width), evenness=0)
