"""A Gaussian kernel, exact however many features there are, whose columns are computed when first needed."""

import threading
from functools import cached_property

import numpy as np

from sigmasearch.arrays import Indices, Matrix, Vector
from sigmasearch.linalg.kernel_terms import Kernel, weighted_rows

KEPT_ENTRIES = 2**25
AT_ONCE = 64


class Gaussian(Kernel):
    """exp(−d² / width), where d is the distance between two items' features under another kernel.

    A column costs a pass over those features, so columns are kept until their room is full. `apply` needs
    all of them, and is slow.
    """

    def __init__(self, inner: Kernel, width: float) -> None:
        self._inner, self._width = inner, width
        size = len(inner.diagonal)
        self._kept = np.empty((min(size, max(KEPT_ENTRIES // size, 1)), size))
        self._slots: dict[int, int] = {}
        self._lock = threading.Lock()  # Goals on different threads may share a collection.

    @cached_property
    def diagonal(self) -> Vector:
        return np.ones(self._kept.shape[1])

    def apply(self, vectors: Matrix) -> Matrix:
        return self.combine(np.arange(len(vectors)), vectors)

    def block(self, rows: Indices, columns: Indices) -> Matrix:
        block = np.empty((len(columns), len(rows)))
        with self._lock:
            for part in self._parts(columns):
                block[part] = self._kept[np.ix_(self._slots_of(columns[part]), rows)]
        return block.T

    def add_combined(self, total: Matrix, positions: Indices, weights: Matrix) -> None:
        with self._lock:
            for part in self._parts(positions):
                total += weighted_rows(self._kept, self._slots_of(positions[part]), weights[part])

    def _parts(self, positions: Indices) -> list[slice]:
        """Stretches whose columns fit in the room together."""
        room = len(self._kept)
        return [slice(start, start + room) for start in range(0, len(positions), room)]

    def _slots_of(self, positions: Indices) -> Indices:
        wanted = positions.tolist()
        if len(self._slots.keys() | wanted) > len(self._kept):
            self._slots.clear()
        missing = [position for position in dict.fromkeys(wanted) if position not in self._slots]
        for start in range(0, len(missing), AT_ONCE):
            some, used = missing[start : start + AT_ONCE], len(self._slots)
            self._kept[used : used + len(some)] = self._columns(np.array(some))
            self._slots.update(zip(some, range(used, used + len(some)), strict=True))
        return np.array([self._slots[position] for position in wanted], dtype=np.int64)

    def _columns(self, positions: Indices) -> Matrix:
        lengths, each = self._inner.diagonal, np.eye(len(positions))
        products = self._inner.combine(positions, each[0] if len(each) == 1 else each).T
        return np.exp((2 * products - lengths - lengths[positions, None]) / self._width)
