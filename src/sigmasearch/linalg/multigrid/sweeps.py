"""The multigrid solver's kernels, for one vector or for eight (see `simd`), and how threads share them.

A level's matrix is D − L − U, with U = Lᵀ. A sweep solves with M = D − L, or backwards with Mᵀ.
`inverse` is the diagonal of D⁻¹, and 0 at a clamped node.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.multigrid.hierarchy import CHUNK_WORK, Level, Stages
from sigmasearch.linalg.multigrid.matrices import Rows
from sigmasearch.linalg.multigrid.simd import get, put, row_times, zero, zeros
from sigmasearch.linalg.threads import in_parallel

SHARED_WORK = 2**17  # Below this, waking a thread costs more than it saves.
WIDE_COST = 3  # The cost of eight vectors, relative to one.


class Sweeper:
    """Runs sweep kernels over some stages of a level, for arrays as wide as `like`."""

    def __init__(self, level: Level, stages: Stages, like: Matrix) -> None:
        self._chunks = level.chunks
        self._sums = zeros(len(level.chunks) - 1, like)
        self._runs: list[tuple[int, int, bool]] = []
        for first, last, independent in stages:
            shared = independent and _worth_sharing((last - first) * CHUNK_WORK, like)
            joins = not shared and self._runs and not self._runs[-1][2]
            self._runs.append((self._runs.pop()[0] if joins else first, last, shared))

    def run(self, step: Callable[..., None], *arguments: Any) -> None:
        for run in reversed(self._runs) if step in (backward, turn) else self._runs:
            _run(step, (*arguments, self._chunks, self._sums), *run)

    def total(self, step: Callable[..., None], *arguments: Any) -> Matrix:
        """Run a kernel and return its sum."""
        self.run(step, *arguments)
        return np.add.reduce(self._sums, keepdims=True)


def product(matrix: Rows, x: Matrix, result: Matrix) -> None:
    _run(_product, (*matrix, x, result), 0, len(result), _worth_sharing(len(matrix.columns), x))


def _worth_sharing(work: int, like: Matrix) -> bool:
    return work * (1 if like.ndim == 1 else WIDE_COST) >= SHARED_WORK


def _run(step: Callable[..., None], arguments: tuple[Any, ...], first: int, last: int, shared: bool) -> None:
    if shared:
        in_parallel(lambda start, stop: step(*arguments, first + start, first + stop), last - first)
    else:
        step(*arguments, first, last)


@kernel
def _product(
    starts: Indices, columns: Indices, weights: Vector, x: Matrix, result: Matrix, first: int, last: int
) -> None:
    for node in range(np.uint64(first), np.uint64(last)):
        put(result, node, row_times(starts, columns, weights, node, x))


@kernel
def forward(
    starts: Indices, columns: Indices, weights: Vector, diagonal: Vector, inverse: Vector,
    rhs: Matrix, x: Matrix,
    chunks: Indices, sums: Matrix, first: int, last: int,
) -> None:  # fmt: skip
    """x = M⁻¹ rhs. Sums x·Dx."""
    for chunk in range(first, last):
        total = zero(x)
        for node in range(chunks[chunk], chunks[chunk + 1]):
            value = inverse[node] * (get(rhs, node) + row_times(starts, columns, weights, node, x))
            put(x, node, value)
            total += diagonal[node] * value * value
        put(sums, chunk, total)


@kernel
def backward(
    starts: Indices, columns: Indices, weights: Vector,
    coarse_starts: Indices, coarse_columns: Indices, coarse_weights: Vector, inverse: Vector,
    coarse: Matrix, x: Matrix,
    chunks: Indices, sums: Matrix, first: int, last: int,
) -> None:  # fmt: skip
    """x = M⁻ᵀ (D x + L P coarse)."""
    for chunk in range(last - 1, first - 1, -1):
        for node in range(chunks[chunk], chunks[chunk + 1]):
            pull = row_times(coarse_starts, coarse_columns, coarse_weights, node, coarse)
            put(x, node, get(x, node) + inverse[node] * (pull + row_times(starts, columns, weights, node, x)))


@kernel
def turn(
    starts: Indices, columns: Indices, weights: Vector,
    coarse_starts: Indices, coarse_columns: Indices, coarse_weights: Vector,
    diagonal: Vector, inverse: Vector,
    coarse: Matrix, beta: Matrix, swept: Matrix, direction: Matrix, residual: Matrix,
    chunks: Indices, sums: Matrix, first: int, last: int,
) -> None:  # fmt: skip
    """The next search direction p, and `swept` = D⁻¹Mᵀp. `residual` is M⁻¹r. Sums p·Qp."""
    keep = get(beta, 0)
    for chunk in range(last - 1, first - 1, -1):
        total = zero(swept)
        for node in range(chunks[chunk], chunks[chunk + 1]):
            pull = row_times(coarse_starts, coarse_columns, coarse_weights, node, coarse)
            own = get(residual, node) + inverse[node] * pull + keep * get(swept, node)
            rest = inverse[node] * row_times(starts, columns, weights, node, direction)
            put(swept, node, own)
            put(direction, node, own + rest)
            total += diagonal[node] * (own + rest) * (own - rest)
        put(sums, chunk, total)


@kernel
def advance(
    starts: Indices, columns: Indices, weights: Vector, diagonal: Vector, inverse: Vector,
    alpha: Matrix, swept: Matrix, direction: Matrix, residual: Matrix, x: Matrix,
    chunks: Indices, sums: Matrix, first: int, last: int,
) -> None:  # fmt: skip
    """Step along p, using M⁻¹Qp = p − M⁻¹Up. `direction` becomes M⁻¹Up. Sums residual·D residual."""
    length = get(alpha, 0)
    for chunk in range(first, last):
        total = zero(x)
        for node in range(chunks[chunk], chunks[chunk + 1]):
            along = get(direction, node)
            change = get(swept, node) - inverse[node] * row_times(starts, columns, weights, node, direction)
            put(direction, node, along - change)
            put(x, node, get(x, node) + length * along)
            value = get(residual, node) - length * change
            put(residual, node, value)
            total += diagonal[node] * value * value
        put(sums, chunk, total)


@kernel
def dot(left: Matrix, right: Matrix, result: Matrix) -> None:
    """Not BLAS, whose sums depend on its number of threads."""
    total = zero(left)
    for node in range(len(left)):
        total += get(left, node) * get(right, node)
    put(result, 0, total)
