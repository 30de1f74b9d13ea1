"""Check links once and bring them to one form: symmetric CSR with positive weights and no self-loops."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sigmasearch.errors import InputError


def links_from_pairs(
    sources: ArrayLike, targets: ArrayLike, weights: ArrayLike | None, ids: Sequence[Hashable]
) -> sparse.csr_array:
    """Links between positions in `ids`. Repeats and the two directions of a pair are summed."""
    one_way = directed_from_pairs(sources, targets, weights, ids)
    return one_way + one_way.T


def directed_from_pairs(
    sources: ArrayLike, targets: ArrayLike, weights: ArrayLike | None, ids: Sequence[Hashable]
) -> sparse.csr_array:
    """The checked weights from each source to each target, with repeats summed and without self-loops."""
    index_type = np.int32 if len(ids) < 2**31 else np.int64
    rows, columns = np.asarray(sources, dtype=index_type), np.asarray(targets, dtype=index_type)
    values = np.ones(len(rows)) if weights is None else _as_weights(weights)
    if (bad := _first_bad(values)) is not None:
        raise _bad_weight(ids[rows[bad]], ids[columns[bad]], values[bad])
    return _without_loops(sparse.csr_array((values, (rows, columns)), shape=(len(ids), len(ids))))


def directed_from_matrix(matrix: Any, ids: Sequence[Hashable]) -> sparse.csr_array:
    """The checked weights from each row to each column, without self-loops."""
    if matrix.shape != (len(ids), len(ids)):
        raise InputError(
            f"An adjacency matrix of {len(ids)} items must have shape {(len(ids), len(ids))}, "
            f"but this one has shape {matrix.shape}."
        )
    links = sparse.csr_array(matrix, copy=True)
    links.data = _as_weights(links.data)
    if (bad := _first_bad(links.data)) is not None:
        row = int(np.searchsorted(links.indptr, bad, side="right")) - 1
        raise _bad_weight(ids[row], ids[links.indices[bad]], links.data[bad])
    return _without_loops(links)


def links_from_matrix(matrix: Any, ids: Sequence[Hashable]) -> sparse.csr_array:
    """Links from an adjacency matrix. An asymmetric one is directed, and is added to its transpose."""
    links = directed_from_matrix(matrix, ids)
    mirror = links.T.tocsr()
    same_pattern = np.array_equal(links.indptr, mirror.indptr) and np.array_equal(
        links.indices, mirror.indices
    )
    if same_pattern and np.array_equal(links.data, mirror.data):
        return links
    # A matrix that is symmetric but for rounding must not have its weights doubled.
    if same_pattern and np.allclose(links.data, mirror.data, rtol=1e-6, atol=0):
        links.data += (mirror.data - links.data) / 2
        return links
    return links + mirror


def _as_weights(weights: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(weights).astype(np.float64, casting="same_kind", copy=False)
    except TypeError:
        raise InputError("Link weights must be real numbers.") from None


def _first_bad(weights: np.ndarray) -> int | None:
    good = np.isfinite(weights) & (weights >= 0)
    return None if good.all() else int(good.argmin())


def _bad_weight(source: Hashable, target: Hashable, weight: float) -> InputError:
    kind = "negative" if weight < 0 else "NaN" if np.isnan(weight) else "infinite"
    return InputError(
        f"The weight between {source!r} and {target!r} is {kind} ({weight}), "
        "but weights must be finite and not negative."
    )


def _without_loops(links: sparse.csr_array) -> sparse.csr_array:
    links.sum_duplicates()
    if len(looped := np.flatnonzero(links.diagonal())):
        links[looped, looped] = 0
    links.eliminate_zeros()
    # One index type means one compiled version of each kernel.
    if max(links.nnz, links.shape[0]) < 2**31:
        links.indices, links.indptr = sparse.safely_cast_index_arrays(links, np.int32)
    return links
