"""The answers given so far, shared by every posterior that conditions on them."""

import copy
from typing import NamedTuple, Self

import numpy as np

from sigmasearch.arrays import Indices, Matrix


class Answer(NamedTuple):
    """What a person said about an item, as one number per output."""

    values: tuple[float, ...]
    noise: float | None = None
    """The variance of one such answer, if it is not the model's."""
    repeats: int = 1
    """How many answers `values` is the average of."""


class Answers:
    """Current answers by item position, with a journal that lets a posterior catch up on changes."""

    def __init__(self, baseline: tuple[float, ...], *, per_class: bool | None = None, seed: int = 0) -> None:
        self.per_class = len(baseline) > 1 if per_class is None else per_class
        """Whether outputs are classes. Otherwise the first is the value and any others are auxiliary."""
        self.seed = seed
        self.total = 0
        """The number of answers, counting repeats."""
        self.baseline = baseline
        """The prior mean of each output, for models that do not set their own."""
        self.current: dict[int, Answer] = {}
        self.pending: dict[int, None] = {}
        """Items out for judgement, in order: each counts as observed at its own posterior mean.

        Only a what-if has any, and it is given them after all of its answers.
        """
        self.journal: list[int] = []
        self._slots: dict[int, int] = {}
        self._positions = np.empty(64, dtype=np.int64)
        self._values, self._first_values = np.empty((2, 64, len(baseline)))

    def __len__(self) -> int:
        return len(self.current)

    @property
    def round(self) -> int:
        """The number of the next pick, from 1."""
        return self.total + len(self.pending) + 1

    @property
    def positions(self) -> Indices:
        """The answered items, in the order of their first answers."""
        return self._positions[: len(self.current)]

    @property
    def values(self) -> Matrix:
        """One row per answered item, in the order of `positions`."""
        return self._values[: len(self.current)]

    @property
    def first_values(self) -> Matrix:
        """As `values`, but a bandit's later pulls of an item leave its row alone."""
        return self._first_values[: len(self.current)]

    def put(self, position: int, answer: Answer) -> None:
        slot = self._slots.setdefault(position, len(self.current))
        if slot == len(self._positions):
            self._positions = np.concatenate([self._positions, self._positions])
            self._values = np.concatenate([self._values, self._values])
            self._first_values = np.concatenate([self._first_values, self._first_values])
        self._positions[slot] = position
        self._values[slot] = answer.values
        if answer.repeats == 1:
            self._first_values[slot] = self._values[slot]
        self.total += answer.repeats - (self.current[position].repeats if position in self.current else 0)
        self.current[position] = answer
        self.journal.append(position)

    def remove(self, position: int) -> None:
        slot, count = self._slots[position], len(self.current)
        for rows in (self._positions, self._values, self._first_values):
            rows[slot : count - 1] = rows[slot + 1 : count]
        self.total -= self.current.pop(position).repeats
        self._slots = {answered: slot for slot, answered in enumerate(self.current)}
        self.journal.append(position)

    def put_pending(self, position: int) -> None:
        self.pending[position] = None
        self.journal.append(position)

    def without_pending(self) -> Self:
        """A copy from before anything was put out for judgement."""
        twin = self.copy()
        twin.pending, twin.journal = {}, self.journal[: len(self.journal) - len(self.pending)]
        return twin

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.current, twin.pending, twin._slots = dict(self.current), dict(self.pending), dict(self._slots)
        twin.journal = list(self.journal)
        twin._positions, twin._values = self._positions.copy(), self._values.copy()
        twin._first_values = self._first_values.copy()
        return twin
