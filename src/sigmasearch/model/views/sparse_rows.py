"""Sparse vectors and shared values, weighted so that the products of their rows measure likeness."""

from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch.collection.items import Collection
from sigmasearch.collection.text import weighted_counts
from sigmasearch.linalg.kernel_terms import squared_lengths

DENSEST_COUNTS = 0.25  # Whole numbers that are mostly not 0, such as pixels, are measurements.


def sparse_vectors(items: Collection) -> sparse.csr_array | None:
    """The vectors, if they were given as sparse, or are counts that are mostly 0."""

    def compute() -> sparse.csr_array | None:
        vectors: Any = items.vectors
        if vectors is None or sparse.issparse(vectors):
            return None if vectors is None else sparse.csr_array(vectors)
        if np.count_nonzero(vectors) > DENSEST_COUNTS * vectors.size:
            return None
        rows = sparse.csr_array(vectors)
        return rows if _are_counts(rows) else None

    return items.derived("sparse vectors", compute)


def counts_of(items: Collection) -> sparse.csr_array | None:
    """Sparse vectors as rows of length 1; counts are weighted as a text's terms are."""
    if (rows := sparse_vectors(items)) is None:
        return None
    return items.derived(
        "counts", lambda: weighted_counts(rows) if _are_counts(rows) else _shortened(rows, to_at_most=False)
    )


def _are_counts(rows: sparse.csr_array) -> bool:
    return bool((rows.data == np.abs(rows.data).round()).all())


def by_rarity(holders: sparse.csr_array) -> sparse.csr_array:
    """Rows whose products sum 1 / √(others who hold it) over the values that two items share.

    A long row is shortened to 1. A short one is left, so that a common value alone never counts for much.
    """
    others = np.bincount(holders.indices, minlength=holders.shape[1]) - 1
    shared = np.flatnonzero(others > 0)
    weighted = (holders[:, shared] > 0) @ sparse.diags_array(others[shared] ** -0.25)
    return _shortened(sparse.csr_array(weighted), to_at_most=True)


def _shortened(rows: sparse.csr_array, to_at_most: bool) -> sparse.csr_array:
    lengths = np.maximum(np.sqrt(squared_lengths(rows.astype(np.float64))), 1.0 if to_at_most else 1e-300)
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ rows)
