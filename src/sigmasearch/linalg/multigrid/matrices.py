"""Operations on the large sparse matrices that multigrid is built from."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Mask, Vector
from sigmasearch.linalg.threads import in_parallel

NODE_WORK = 6  # A row costs about as much as this many entries.


class Rows(NamedTuple):
    """A CSR matrix for kernels. Unsigned indices spare them a test for negative ones."""

    starts: Indices
    columns: Indices
    weights: Vector

    def as_matrix(self, width: int) -> sparse.csr_array:
        parts = self.weights, self.columns.view(np.int32), self.starts.view(np.int32)
        return sparse.csr_array(parts, shape=(len(self.starts) - 1, width))


def as_rows(matrix: sparse.csr_array) -> Rows:
    columns, starts = (part.view(np.uint32) for part in sparse.safely_cast_index_arrays(matrix, np.int32))
    return Rows(starts, columns, matrix.data)


def work_of(links: sparse.csr_array) -> int:
    return links.nnz + NODE_WORK * links.shape[0]


def by_degree(links: sparse.csr_array, chosen: Mask) -> Indices:
    nodes = np.flatnonzero(chosen)
    counts = np.minimum(np.diff(links.indptr)[nodes], 2**16 - 1).astype(np.uint16)  # Sorted by radix.
    return nodes[np.argsort(counts, kind="stable")]


def sums_by(groups: Indices, values: Vector, count: int = 0) -> Vector:
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def membership(parents: Indices, count: int) -> sparse.csr_array:
    has_parent = parents < count
    starts = np.r_[0, np.cumsum(has_parent)].astype(np.int32)
    entries = np.ones(starts[-1]), parents[has_parent].astype(np.int32), starts
    return sparse.csr_array(entries, shape=(len(parents), count))


def summed_by_group(matrix: sparse.csr_array, groups: Indices, count: int) -> sparse.csr_array:
    """`matrix @ membership(groups, count)`, with far fewer reads from random places."""
    entries = matrix.data, looked_up(groups, matrix.indices), matrix.indptr
    renamed = sparse.csr_array(entries, shape=(matrix.shape[0], count + 1))
    return product(renamed, sparse.eye_array(count + 1, count, format="csr"))


def product(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """SciPy's product, with the rows shared among threads."""
    parts = in_parallel(lambda start, stop: left[start:stop] @ right, left.shape[0])
    return sparse.vstack(parts, format="csr")


def without_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    """In place."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    matrix.data[matrix.indices == rows] = 0
    matrix.eliminate_zeros()
    return matrix


def looked_up(table: np.ndarray, places: Indices) -> np.ndarray:
    """`table[places]`, shared among threads."""
    values = np.empty(len(places), table.dtype)
    in_parallel(
        lambda start, stop: table.take(places[start:stop], out=values[start:stop], mode="clip"), len(places)
    )
    return values
