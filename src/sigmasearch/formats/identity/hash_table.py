"""Number distinct values by their hashes, in whole-array steps that need no compiled code."""

import numpy as np
from numpy.typing import NDArray

from sigmasearch.arrays import Indices

Hashes = NDArray[np.uint64]


class HashTable:
    """Numbers values from 0 as they come. Two values are equal if two independent hashes of them are.

    Args:
        most: An upper bound on the number of distinct values.
    """

    def __init__(self, most: int) -> None:
        self._bits = (most + most // 4 + 1).bit_length()
        self._slots = np.full(2**self._bits, -1, dtype=np.int32)  # Each holds a number, or −1 if it is free.
        self._hashes = np.zeros((most + 1, 2), dtype=np.uint64)  # By number. The last row is never used.
        self._count = 0

    def number(self, hashes: Hashes) -> tuple[Indices, Indices]:
        """The number of each value, given as a row of two hashes, and the rows at which new ones first stand.

        It is fastest for some ten thousand rows at a time, whose intermediate arrays stay in the cache.
        """
        slots = (hashes[:, 0] >> (64 - self._bits)).view(np.int64)
        numbers = self._slots.take(slots)
        waiting = np.flatnonzero(self._differ(numbers, hashes))
        if not len(waiting):
            return numbers, waiting
        count_before, unsettled = self._count, waiting
        claims = []
        while len(waiting):
            # 1. Of the values that are at a free slot, the earliest takes it.
            at_free = waiting[self._slots[slots[waiting]] < 0]
            self._slots[slots[at_free]] = len(hashes)
            np.minimum.at(self._slots, slots[at_free], at_free.astype(np.int32))
            claims.append(at_free[self._slots[slots[at_free]] == at_free])
            self._store(self._count, claims[-1], slots, hashes)
            # 2. Those whose slot holds another value go on to the next slot.
            waiting = waiting[self._differ(self._slots[slots[waiting]], hashes.take(waiting, axis=0))]
            slots[waiting] = (slots[waiting] + 1) % len(self._slots)
        # 3. The new values are numbered again, now in the order in which they came.
        firsts = np.sort(np.concatenate(claims))
        self._store(count_before, firsts, slots, hashes)
        numbers[unsettled] = self._slots[slots[unsettled]]
        return numbers, firsts

    def _differ(self, numbers: Indices, hashes: Hashes) -> NDArray[np.bool_]:
        held = self._hashes.take(numbers, axis=0)
        return (held[:, 0] != hashes[:, 0]) | (held[:, 1] != hashes[:, 1]) | (numbers < 0)

    def _store(self, start: int, rows: Indices, slots: Indices, hashes: Hashes) -> None:
        self._count = start + len(rows)
        self._slots[slots[rows]] = np.arange(start, self._count)
        self._hashes[start : self._count] = hashes.take(rows, axis=0)
