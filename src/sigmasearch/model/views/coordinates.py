"""Place the items in a few dozen dimensions, by their content or by their links.

Every function gives an array of items × dimensions in single precision, whose rows have about length 1.
"""

from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Vector
from sigmasearch.linalg.kernel_terms import squared_lengths
from sigmasearch.linalg.leading import Rows, leading_components

KNOTS = 7
SHARED_ENTRIES = 500_000  # From here on, a walk is worth sharing among threads.


def latent(rows: Any, width: float) -> Rows:
    """The rows' directions among their leading components, which fade out after the first `width`."""
    return directions(faded(components(rows, round(2 * width)), width))


def faded(columns: Rows, width: float) -> Rows:
    """In place. Any sharp cut-off would be arbitrary."""
    columns *= np.exp(-((np.arange(columns.shape[1], dtype=np.float32) / width) ** 2) / 2)
    return columns


def components(rows: Any, count: int) -> Rows:
    """Up to `count` leading components of sparse or dense rows, on no particular scale."""
    if not sparse.issparse(rows):
        rows = rows - rows.mean(axis=0)
        rows /= np.abs(rows).max() or 1.0  # Keeps squares within single precision.
    return leading_components(rows, count)


def directions(rows: Rows, evenness: float = 1.0) -> Rows:
    """The rows as seen from their average, each divided by this power of its length. They are overwritten."""
    least = 1e-4 * np.sqrt(squared_lengths(rows).mean())  # A shorter difference is rounding error.
    rows -= rows.mean(axis=0, dtype=np.float64).astype(rows.dtype)
    lengths = np.sqrt(squared_lengths(rows))
    rows /= np.where(lengths > least, lengths, np.inf)[:, None] ** evenness
    rows /= np.sqrt(squared_lengths(rows).mean()) or 1.0
    return rows


def random_walk(links: sparse.csr_array) -> sparse.csr_array:
    """One step along a link, or staying put as if the item were its own neighbour."""
    steps = links + sparse.eye_array(links.shape[0], format="csr")
    return sparse.csr_array(sparse.diags_array(1 / steps.sum(axis=1)) @ steps, dtype=np.float32)


def diffused(walk: sparse.csr_array, rows: Rows, reach: float) -> Rows:
    """The average of the rows at which a walk ends, after at least one step and `reach` more on average.

    This is personalised PageRank, or a field's covariance applied to the rows.
    """
    onward = np.float32(reach / (1 + reach))
    start = _stepped(walk, rows)
    averages, steps = start.copy(), round(2 * reach)
    start *= 1 - onward
    with progress.task("Following the links", steps) as advance:
        for _ in range(steps):
            averages = _stepped(walk, averages)
            averages *= onward
            averages += start
            advance(1)
    # A row that ends near the average had mixed neighbours, and should stay less sure than the others.
    return directions(averages, evenness=0.5)


def _stepped(walk: sparse.csr_array, rows: Rows) -> Rows:
    if walk.nnz < SHARED_ENTRIES:
        return walk @ rows
    from sigmasearch.linalg.threads import in_parallel  # Loads Numba.

    return np.concatenate(in_parallel(lambda start, stop: walk[start:stop] @ rows, len(rows)))


def smooth_curves(*quantities: Vector) -> Rows:
    """Overlapping bumps along each quantity, whose sums make any smooth curve in it."""
    knots = np.linspace(-2.5, 2.5, KNOTS, dtype=np.float32)
    bumps = []
    for quantity in quantities:
        standard = np.clip((quantity - quantity.mean()) / max(quantity.std(), 0.1), -3, 3)
        bumps.append(np.exp(-((standard.astype(np.float32)[:, None] - knots) ** 2) / 2))
    rows = np.hstack(bumps) / np.float32(np.sqrt(len(bumps)))
    return rows - rows.mean(axis=0, dtype=np.float64).astype(np.float32)
