"""Link each vector to its nearest neighbours.

A quick search in rounded arithmetic makes a shortlist, and exact distances choose from it.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.collection.links import links_from_pairs
from sigmasearch.errors import InputError
from sigmasearch.linalg.compiled import kernel, vector_kernel
from sigmasearch.linalg.memory import require_memory
from sigmasearch.linalg.threads import in_parallel, thread_count

SPARE = 6  # Extra places on the shortlist, for neighbours that rounding put out of order.
TILE = 1024
TREE_DIMENSIONS = 6  # Up to here a k-d tree beats comparing all pairs.
DOUBLE_PRECISION_WORK = 1e11  # Work is counted as vectors² × (dimensions + 50).
EXACT_WORK = 1e13
EXACT_SPARSE_WORK = 1e10  # Products of entries that share a column.
REDUCED_DIMENSIONS = 256
HALF_PRECISION_DIMENSIONS = 100  # With more, neighbours are far apart compared with the rounding.
_DESCRIPTION = "Finding neighbours"


def neighbour_links(vectors: Any, k: int) -> sparse.csr_array:
    """Links of weight 1 between rows where either is among the other's k nearest, by Euclidean distance.

    Exact up to about 300,000 vectors of 50 dimensions or 110,000 of 768, and approximate beyond.
    The same vectors always give the same links.
    """
    size = vectors.shape[0]
    if isinstance(k, bool) or not isinstance(k, Integral) or not 1 <= k < size:
        raise InputError(
            f"The number of neighbours must be a whole number from 1 to {size - 1}, "
            f"one less than the number of items, but it is {k!r}."
            if size > 1
            else f"Finding neighbours takes at least two items, but there are {size}."
        )
    require_memory(
        80 * size * (k + SPARE), f"Linking {size:,} items to {k:,} neighbours", "Use fewer neighbours."
    )
    nearest = _sparse_nearest(vectors, k) if sparse.issparse(vectors) else _dense_nearest(vectors, k)
    links = links_from_pairs(np.repeat(np.arange(size), k), nearest.ravel(), None, range(size))
    links.data[:] = 1
    return links


def _dense_nearest(vectors: Any, k: int) -> Indices:
    vectors = np.ascontiguousarray(vectors, dtype=np.float32 if vectors.dtype == np.float32 else np.float64)
    _require_finite(vectors)
    shortlist = _shortlist(vectors, min(k + SPARE, len(vectors) - 1))
    distances = np.empty(shortlist.shape)
    in_parallel(lambda start, stop: _distances(vectors, shortlist, distances, start, stop), len(vectors))
    return _closest(shortlist, distances, k)


def _sparse_nearest(vectors: Any, k: int) -> Indices:
    rows = sparse.csr_array(vectors, dtype=np.float64)
    _require_finite(rows.data)
    size = rows.shape[0]
    if rows.shape[1] <= REDUCED_DIMENSIONS:
        return _dense_nearest(rows.toarray(), k)
    lengths = rows.multiply(rows).sum(axis=1)
    if np.square(np.bincount(rows.indices), dtype=float).sum() + 2.0 * size**2 <= EXACT_SPARSE_WORK:
        tiles = {start: rows[start : start + TILE] for start in range(0, size, TILE)}

        def against(second: int) -> Callable[[int], Matrix]:
            columns = tiles[second].T.tocsr()
            return lambda first: (tiles[first] @ columns).toarray()

        return _compare_all(against, lengths, k)

    from sklearn.decomposition import TruncatedSVD

    reduced = TruncatedSVD(REDUCED_DIMENSIONS, n_iter=2, random_state=0).fit_transform(
        rows.astype(np.float32)
    )
    shortlist = _shortlist(reduced, min(4 * k + SPARE, size - 1))
    products = np.column_stack([rows.multiply(rows[others]).sum(axis=1) for others in shortlist.T])
    return _closest(shortlist, lengths[shortlist] - 2 * products, k)


def _require_finite(values: np.ndarray) -> None:
    if values.size and not np.isfinite([values.min(), values.max()]).all():
        raise InputError("The vectors hold NaN or infinite values. Fill in or remove those rows.")


def _closest(shortlist: Indices, distances: Matrix, k: int) -> Indices:
    return np.take_along_axis(shortlist, np.lexsort((shortlist, distances))[:, :k], axis=1)


def _shortlist(vectors: np.ndarray, count: int) -> Indices:
    size, dimensions = vectors.shape
    work = size**2 * (dimensions + 50)
    if work > DOUBLE_PRECISION_WORK and dimensions <= TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        return _without_self(KDTree(vectors).query(vectors, count + 1, workers=thread_count())[1])

    # Distances come from differences of products, which lose digits far from the origin.
    centre = vectors.mean(axis=0, dtype=np.float64)
    reach = max(np.max(vectors.max(axis=0) - centre), np.max(centre - vectors.min(axis=0))) or 1.0
    require_memory(4 * vectors.size + 400 * size, f"Finding the neighbours of {size:,} vectors")
    if work > EXACT_WORK:
        return _approximate(lambda which: (vectors[which] - centre) / reach, size, count)
    centred = np.empty(vectors.shape, np.float32 if work > DOUBLE_PRECISION_WORK else np.float64)
    for start in range(0, size, TILE):
        centred[start : start + TILE] = (vectors[start : start + TILE] - centre) / reach

    def against(second: int) -> Callable[[int], Matrix]:
        return lambda first: centred[first : first + TILE] @ centred[second : second + TILE].T

    return _compare_all(against, np.einsum("ij,ij->i", centred, centred), count)


def _compare_all(against: Callable[[int], Callable[[int], Matrix]], lengths: Vector, count: int) -> Indices:
    """Each row's nearest others. against(b)(a) is the tile of products of rows from a with rows from b."""
    size = len(lengths)
    nearest = np.zeros((size, count), dtype=np.int32)
    distances = np.full((size, count), np.inf, dtype=lengths.dtype)
    limits = distances[:, -1].copy()
    starts = range(0, size, TILE)
    with progress.task(_DESCRIPTION, len(starts) * (len(starts) + 1) / 2) as advance:
        for second in starts:
            products = against(second)
            for first in range(0, second + 1, TILE):
                _offer_tile(products(first), first, second, lengths, nearest, distances, limits)
                advance(1)
    return nearest


def _approximate(rows: Callable[[Any], Matrix], size: int, count: int) -> Indices:
    """Index each distinct vector once, since a crowd of equal ones traps the searches that meet it."""
    from usearch.index import Index

    dimensions = len(rows(0))
    tiles = (rows(slice(start, start + TILE)).astype(np.float32) for start in range(0, size, TILE))
    hashes = np.fromiter((hash(row.tobytes()) for tile in tiles for row in tile), np.int64, size)
    _, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    distinct, kinds = np.unique(firsts[inverse], return_inverse=True)

    width = max(96, 2 * count)
    stored = "bf16" if dimensions > HALF_PRECISION_DIMENSIONS else "f32"
    index = Index(ndim=dimensions, metric="l2sq", dtype=stored, expansion_add=96, expansion_search=width)
    found = np.empty((len(distinct), min(count + 1, len(distinct))), dtype=np.int32)
    parts = np.array_split(np.arange(len(distinct)), 1 + len(distinct) // TILE)
    with progress.task(_DESCRIPTION, 3 * len(parts)) as advance:
        for part in parts:
            # Several threads would build a different index each time.
            index.add(part, rows(distinct[part]).astype(np.float32), threads=1)
            advance(2)
        for part in parts:
            query = rows(distinct[part]).astype(np.float32), found.shape[1]
            matches = index.search(*query, threads=thread_count())
            if np.min(getattr(matches, "counts", len(matches))) < found.shape[1]:
                matches = index.search(*query, threads=thread_count(), exact=True)
            found[part] = matches.keys
            advance(1)
    return _without_self(_first_members(found, kinds, count + 1)[kinds])


def _first_members(found: Indices, kinds: Indices, count: int) -> Indices:
    """For each row of kinds, the first `count` items when those kinds' members are listed in turn."""
    sizes = np.bincount(kinds)
    if len(sizes) == len(kinds):
        return found
    taken = np.diff(np.minimum(np.cumsum(sizes[found], axis=1), count), prepend=0).ravel()
    offsets = (np.cumsum(sizes) - sizes)[found].ravel() - (np.cumsum(taken) - taken)
    return np.argsort(kinds, kind="stable")[np.repeat(offsets, taken) + np.arange(taken.sum())].reshape(
        -1, count
    )


def _without_self(found: Indices) -> Indices:
    """Drop each row's own index or, where equal vectors crowded it out, the farthest."""
    own = found == np.arange(len(found))[:, None]
    own[:, -1] |= ~own.any(axis=1)
    return found[~own].reshape(len(found), -1).astype(np.int32)


@kernel
def _offer_tile(
    products: Matrix,
    first: int,
    second: int,
    lengths: Vector,
    nearest: Indices,
    distances: Matrix,
    limits: Vector,
) -> None:
    """Offer each pair to both of its rows. Rows meet the others in rising order, so the lowest wins a tie."""
    width = products.shape[1]
    other_lengths, other_limits = lengths[second : second + width], limits[second : second + width]
    for offset in range(products.shape[0]):
        row, line = first + offset, products[offset]
        length = lengths[row]
        for start in range(0, width, 64):
            stop, limit, wanted = min(start + 64, width), limits[row], False
            for column in range(np.uint64(start), np.uint64(stop)):  # Branch-free, so it runs in SIMD.
                distance = length + other_lengths[column] - line[column] - line[column]
                wanted |= (distance < limit) | (distance < other_limits[column])
            if wanted:
                for column in range(max(start, row + 1 - second), stop):
                    distance = length + other_lengths[column] - line[column] - line[column]
                    if distance < limits[row]:
                        _insert(row, second + column, distance, nearest, distances, limits)
                    if distance < other_limits[column]:
                        _insert(second + column, row, distance, nearest, distances, limits)


@kernel
def _insert(
    row: int, other: int, distance: float, nearest: Indices, distances: Matrix, limits: Vector
) -> None:
    place = nearest.shape[1] - 1
    while place > 0 and distances[row, place - 1] > distance:
        nearest[row, place], distances[row, place] = nearest[row, place - 1], distances[row, place - 1]
        place -= 1
    nearest[row, place], distances[row, place] = other, distance
    limits[row] = distances[row, -1]


@vector_kernel
def _distances(vectors: Matrix, shortlist: Indices, distances: Matrix, start: int, stop: int) -> None:
    for row in range(start, stop):
        for place in range(shortlist.shape[1]):
            other, total = shortlist[row, place], 0.0
            for axis in range(vectors.shape[1]):
                total += (np.float64(vectors[row, axis]) - np.float64(vectors[other, axis])) ** 2
            distances[row, place] = total
