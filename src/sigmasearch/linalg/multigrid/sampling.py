"""Estimate the diagonal of Q⁻¹ from random draws, leaving as little as possible to chance.

For x with covariance Q⁻¹, var(xᵥ) is 1/Qᵥᵥ plus the variance of hᵥ, the mean of xᵥ given the other nodes.
x splits into two independent parts, of which one is constant on each of a few hundred regions. Its share
of var(hᵥ) is computed, and holds the large variances of loosely tied clusters. Only the rest is sampled.
"""

from functools import partial

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid import simd, sweeps
from sigmasearch.linalg.multigrid.hierarchy import build_hierarchy
from sigmasearch.linalg.multigrid.matrices import Rows, as_rows, membership, summed_by_group, without_diagonal
from sigmasearch.linalg.multigrid.simd import get, put, row_times
from sigmasearch.linalg.multigrid.solver import IterativeSolver
from sigmasearch.linalg.threads import in_parallel

SAMPLE_TOLERANCE = 1e-3  # A lattice's variances come out up to 2% low, and in proportion to this.
WANTED_ERROR, AMPLE_SAMPLES = 0.02, 256
REGION_TOLERANCE = 1e-6
_SIGNS = 1 - 2.0 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)  # Eight for each byte.


def estimate_diagonal(solver: IterativeSolver, samples: int) -> tuple[Vector, Vector]:
    """The diagonal of the local part of Q⁻¹, and its standard error. The draws are always the same.

    After `samples` draws it goes on, up to `AMPLE_SAMPLES`, while the mean error is above `WANTED_ERROR`.
    """
    multigrid, order, rank = solver.multigrid, solver.hierarchy.order, solver.hierarchy.rank
    finest, inverse, ground = multigrid.levels[0], multigrid.inverse_diagonal, multigrid.ground
    deviations = np.sqrt(ground + np.where(inverse > 0, multigrid.precisions, 0))
    drawn = 0
    with progress.task("Estimating variances", max(samples, AMPLE_SAMPLES)) as advance:
        totals, covariance, reach = _regional_part(solver)
        level = solver.levels()[order]
        # The other nodes reveal all of a floating component's level but this much.
        unrevealed = level * ground * (2 * finest.degrees + ground) * inverse**2
        computed = inverse - unrevealed + _quadratic_forms(*reach, covariance)
        computed[(level > 0) & (finest.degrees == 0)] = 0
        rhs, squares = simd.wide_zeros(len(inverse), solver.lane_type), np.zeros(len(inverse))
        pushes, levels = (simd.wide_zeros(len(covariance)) for _ in range(2))
        spread = as_rows(sparse.csr_array(covariance))
        while drawn < samples or (
            drawn < AMPLE_SAMPLES and _mean_error(computed, squares, drawn) > WANTED_ERROR
        ):
            in_parallel(
                partial(_perturb, finest.lower, finest.upper, deviations, drawn, _SIGNS, rhs), len(rhs)
            )
            x = solver.local_in_order(rhs, SAMPLE_TOLERANCE)
            sweeps.product(totals, rhs, pushes)
            sweeps.product(spread, pushes, levels)
            in_parallel(partial(_add_squares, *reach, levels, inverse, x, rhs, squares), len(rhs))
            del x
            drawn += simd.WIDTH
            advance(simd.WIDTH)
    sampled = squares / drawn
    return (computed + sampled)[rank], sampled[rank] * np.sqrt(2 / drawn)


def _mean_error(computed: Vector, squares: Vector, drawn: int) -> float:
    """Each node's standard error as a share of its variance, on average."""
    shares = np.divide(
        squares, squares + drawn * np.abs(computed), where=squares > 0, out=np.zeros_like(squares)
    )
    return float(shares.mean() * np.sqrt(2 / drawn))


def _regional_part(solver: IterativeSolver) -> tuple[Rows, Matrix, Rows]:
    """With Z the unclamped nodes' regions and A the links: Zᵀ, (ZᵀQZ)⁻¹ without levels, and diag(Q)⁻¹AZ."""
    multigrid = solver.multigrid
    finest, inverse = multigrid.levels[0], multigrid.inverse_diagonal
    _, count, regions, _ = solver.hierarchy.regions
    clamped = inverse == 0
    regions = np.where(clamped, count, regions)
    lower, upper = (half.as_matrix(len(inverse)) for half in (finest.lower, finest.upper))
    reach = summed_by_group(lower, regions, count) + summed_by_group(upper, regions, count)
    totals = membership(regions, count).T.tocsr()
    covariance = np.zeros((count, count))
    if count:
        ground = totals @ multigrid.ground
        precisions = totals @ (np.where(clamped, 0, multigrid.precisions) + lower @ clamped + upper @ clamped)
        links = without_diagonal(totals @ reach)
        coarse = IterativeSolver(build_hierarchy(links), np.where(ground > 0, ground, 1), precisions)
        for start in range(0, count, simd.WIDTH):
            block = list(range(count)[start : start + simd.WIDTH])
            covariance[block] = coarse.columns(block, REGION_TOLERANCE)
    reach.data *= np.repeat(inverse, np.diff(reach.indptr))
    return as_rows(totals), covariance, as_rows(reach)


@kernel
def _perturb(
    lower: Rows, upper: Rows, deviations: Vector, draw: int, signs: Matrix, rhs: Matrix, first: int, last: int
) -> None:
    """Right-hand sides with covariance Q: a random sign for each node, and opposite ones along links."""
    for node in range(first, last):
        total = deviations[node] * get(signs, _random_byte(draw, node, node))
        for at in range(lower.starts[node], lower.starts[node + 1]):
            total += np.sqrt(lower.weights[at]) * get(signs, _random_byte(draw, node, lower.columns[at]))
        for at in range(upper.starts[node], upper.starts[node + 1]):
            total += -np.sqrt(upper.weights[at]) * get(signs, _random_byte(draw, upper.columns[at], node))
        put(rhs, node, total)


@kernel
def _random_byte(draw: int, row: int, column: int) -> np.uint64:
    """A hash (SplitMix64), so that both ends of a link get its signs without looking them up."""
    bits = (np.uint64(row) << np.uint64(32) | np.uint64(column)) + np.uint64(draw) * np.uint64(
        0x9E3779B97F4A7C15
    )
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits >> np.uint64(56)


@kernel
def _add_squares(
    starts: Indices, columns: Indices, weights: Vector, levels: Matrix,
    inverse: Vector, x: Matrix, rhs: Matrix, squares: Vector, first: int, last: int,
) -> None:  # fmt: skip
    """Add the squares of h without its regional part. Overwrites x."""
    for node in range(first, last):
        regional = row_times(starts, columns, weights, node, levels)
        put(x, node, get(x, node) - inverse[node] * get(rhs, node) - regional)
        for lane in range(simd.WIDTH):
            squares[node] += x[node, lane] ** 2


@kernel
def _quadratic_forms(starts: Indices, columns: Indices, weights: Vector, matrix: Matrix) -> Vector:
    """w·matrix w for each sparse row w."""
    forms = np.zeros(len(starts) - 1)
    for node in range(len(forms)):
        for at in range(starts[node], starts[node + 1]):
            forms[node] += weights[at] * row_times(starts, columns, weights, node, matrix[columns[at]])
    return forms
