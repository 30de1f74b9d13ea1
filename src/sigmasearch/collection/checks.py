"""Check vectors, hints and shared values once, and bring each to the one form that a collection holds."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sigmasearch.arrays import Vector
from sigmasearch.errors import InputError

type Vectors = NDArray[np.floating[Any]] | sparse.csr_array


def checked_vectors(vectors: Any) -> Vectors:
    """Finite floats: a contiguous array or, for sparse input, a CSR array without stored zeros."""
    rows = vectors if sparse.issparse(vectors) else np.asarray(vectors)
    if rows.ndim != 2 or rows.shape[1] == 0 or rows.dtype.kind not in "biuf":
        raise InputError(
            f"Vectors must be a table of numbers with one row per item, not {rows.dtype} "
            f"with shape {rows.shape}."
        )
    dtype = np.float64 if rows.dtype == np.float64 else np.float32
    rows = _tidy(rows, dtype) if sparse.issparse(rows) else np.ascontiguousarray(rows, dtype=dtype)
    finite = np.isfinite(rows.sum(axis=1, dtype=np.float64))
    if not finite.all():
        raise InputError(f"The vector in row {finite.argmin()} holds NaN or infinity.")
    return rows


def checked_hint(name: str, scores: ArrayLike) -> Vector:
    """A float per item, with NaN where there is none."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"A hint needs a name, such as 'judge', but got {name!r}.")
    try:
        numbers = np.array(scores, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The hint {name!r} must hold a number or NaN for each item: {error}.") from None
    if numbers.ndim != 1:
        raise InputError(f"The hint {name!r} must hold one number per item, not shape {numbers.shape}.")
    if np.isnan(numbers).all():
        raise InputError(f"The hint {name!r} has no score for any item.")
    return numbers


def checked_shared_values(values: Any) -> sparse.csr_array:
    """Items × values, with 1 where the item has the value."""
    if isinstance(values, str):
        raise InputError("Pass a value or a list of values for each item, not one string.")
    matrix = _tidy(values if sparse.issparse(values) else _numbered(values), np.float32)
    matrix.data[:] = 1
    return matrix


def _numbered(rows: Iterable[Any]) -> sparse.csr_array:
    numbers: dict[Hashable, int] = {}
    columns: list[int] = []
    starts = [0]
    for row in rows:
        held = row if isinstance(row, Iterable) and not isinstance(row, str | bytes) else [row]
        present = (value for value in held if value not in (None, "") and value == value)  # NaN is missing.
        columns += [numbers.setdefault(value, len(numbers)) for value in present]
        starts.append(len(columns))
    shape = len(starts) - 1, max(len(numbers), 1)
    return sparse.csr_array((np.ones(len(columns)), np.array(columns, dtype=np.int64), starts), shape=shape)


def _tidy(matrix: Any, dtype: type) -> sparse.csr_array:
    tidy = sparse.csr_array(matrix, dtype=dtype, copy=True)
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    return tidy
