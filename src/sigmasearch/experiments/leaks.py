"""Keep the right answers from the model, however a column spells them.

A simulation on a table that holds `Attrition` (yes/no) beside `label` (1/0) would otherwise look perfect.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Vector
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.items import Collection

NEARLY_ALL = 0.99  # A copy with a few slips is still a copy.
SAME_ORDER = 0.99999  # The rank correlation of a number with itself in other units, rounded.
MOST_EXTRA_VALUES = 20  # Of a finer coding, such as the reasons for exclusion.
FEWEST_FLAGGED = 3  # Among many sparse columns, some mark a class of one or two items by chance.
SAMPLED_ROWS = 200


def loosely(label: Any) -> float | str:
    """Equal for "1", 1 and "1.0", and for "Cat" and "cat"."""
    try:
        number = float(label)
    except TypeError, ValueError:
        return "" if label is None else str(label).strip().casefold()
    return number if number == number else ""


def without_labels(
    items: Collection, labels: Sequence[Any], column: str | None, trusted: Sequence[str]
) -> tuple[Collection, list[str]]:
    """The items without anything that gives the labels away, and the names of what was withheld.

    Args:
        items: The items, with all that was read.
        labels: One per item; None where it is unknown.
        column: The labels' own column, which is withheld without a mention.
        trusted: Columns that the user chose to learn from. These are withheld only if they are plain copies.
    """
    truth = _Truth(labels)
    changes: dict[str, Any] = {}
    withheld = []
    for part in ("titles", "texts"):
        if (values := getattr(items, part)) is not None and truth.is_recoded_in(values):
            changes[part] = None
            withheld.append(f"the {part}")

    chosen = set(map(loosely, trusted))
    others = [name for name in items.feature_columns if name != column]
    leaking = [
        name
        for name in others
        if truth.is_recoded_in(items.fields[name], only_copies=loosely(name) in chosen)
    ]
    withheld += [f'the column "{name}"' for name in leaking]
    if leaking or len(others) < len(items.feature_columns):
        changes["feature_columns"] = tuple(name for name in others if name not in leaking)
    if column in items.hints:
        changes["hints"] = {name: scores for name, scores in items.hints.items() if name != column}

    if items.vectors is not None and (places := truth.dimensions_that_recode(items.vectors)):
        kept = np.setdiff1d(np.arange(items.vectors.shape[1]), places)
        changes["vectors"] = items.vectors[:, kept] if len(kept) else None
        withheld += [f"dimension {place + 1} of the vectors" for place in places]
    return replace(items, **changes, cache=ArrayCache()) if changes else items, withheld


class _Truth:
    """The known labels, to compare columns with."""

    def __init__(self, labels: Sequence[Any]) -> None:
        self._rows = [row for row, label in enumerate(labels) if label is not None]
        values = [loosely(labels[row]) for row in self._rows]
        self._numbers = _numbers(values)
        self._codes = _codes(values)
        self._classes = int(self._codes.max()) + 1
        self._are_classes = 1 < self._classes <= max(2, len(values) // 2)

    def is_recoded_in(self, column: Sequence[Any], only_copies: bool = False) -> bool:
        """Whether the column holds the labels in other words or units, one class's flag, or finer classes."""
        # Most texts are ruled out by their first cells, which spares a pass over them all.
        first = {loosely(column[row]) for row in self._rows[: 4 * (self._classes + MOST_EXTRA_VALUES)]}
        if len(first) > self._classes + MOST_EXTRA_VALUES and (self._are_classes or self._numbers is None):
            return False
        values = [loosely(column[row]) for row in self._rows]
        if self._classes > MOST_EXTRA_VALUES and _same_order(self._numbers, _numbers(values)):
            return True
        if not self._are_classes:
            return False
        codes, filled = _codes(values), np.array([value != "" for value in values])
        most = self._classes + (0 if only_copies else min(MOST_EXTRA_VALUES, len(values) // 10))
        # A blank may stand for a class, or only be missing.
        if _tells(codes, self._codes, most):
            return True
        if filled.mean() > 0.5 and _tells(codes[filled], self._codes[filled], most):
            return True
        if only_copies or codes.max() != 1:
            return False
        classes = (self._codes == np.bincount(self._codes[codes == value]).argmax() for value in (0, 1))
        return any(members.sum() >= FEWEST_FLAGGED and _tells(codes, members, 2) for members in classes)

    def dimensions_that_recode(self, vectors: Any) -> list[int]:
        """The columns of a dense or sparse matrix that are copies. Only a few need a full comparison."""
        # 1. Sample rows in the order of their labels, with some of every class.
        keys = self._codes if self._numbers is None else self._numbers
        order = np.argsort(keys, kind="stable")
        class_starts = np.flatnonzero(np.diff(keys[order], prepend=np.nan) != 0)[:SAMPLED_ROWS]
        spread = np.linspace(0, len(order) - 1, SAMPLED_ROWS).astype(np.int64)
        sampled = order[np.union1d(class_starts, spread)]
        # 2. A copy changes only where the label does, and a copy of numbers changes in one direction.
        rows = sparse.csr_array(vectors[np.array(self._rows)[sampled]])
        steps = rows[1:] - rows[:-1]
        rises, falls = (steps > 0).sum(axis=0) > 0, (steps < 0).sum(axis=0) > 0
        splits_a_label = abs(steps[np.flatnonzero(np.diff(keys[sampled]) == 0)]).sum(axis=0) > 0
        possible = ~splits_a_label & (rises | falls if self._classes <= SAMPLED_ROWS // 2 else rises ^ falls)
        # 3. Compare those in full.
        return [
            place
            for place in np.flatnonzero(possible).tolist()
            if self.is_recoded_in(sparse.csr_array(vectors[:, [place]]).toarray().ravel().tolist())
        ]


def _codes(values: Sequence[Any]) -> Indices:
    numbering: dict[Any, int] = {}
    return np.array([numbering.setdefault(value, len(numbering)) for value in values], dtype=np.int64)


def _numbers(values: Sequence[float | str]) -> Vector | None:
    """The values with NaN for blanks, or None if any is a word."""
    if any(isinstance(value, str) and value for value in values):
        return None
    return np.array([np.nan if value == "" else value for value in values])


def _tells(column: Indices, labels: np.ndarray, most_values: int) -> bool:
    """Whether a column of few values removes nearly all the errors of guessing the commonest label."""
    if len(np.unique(column)) > most_values:
        return False
    pairs = Counter(zip(column.tolist(), labels.tolist(), strict=True))
    commonest_for_value = {value: count for (value, _), count in reversed(pairs.most_common())}
    errors, errors_without = (
        len(labels) - sum(commonest_for_value.values()),
        len(labels) - np.bincount(labels).max(),
    )
    return bool(errors_without and errors <= (1 - NEARLY_ALL) * errors_without)


def _same_order(labels: Vector | None, column: Vector | None) -> bool:
    if labels is None or column is None:
        return False
    both = ~np.isnan(labels + column)
    if both.mean() <= 0.5:
        return False
    ranks = [np.searchsorted(np.sort(values[both]), values[both]) for values in (labels, column)]
    mirrored = np.searchsorted(np.sort(-column[both]), -column[both])
    return all(map(np.ptp, ranks)) and max(np.corrcoef([*ranks, mirrored])[0, 1:]) >= SAME_ORDER
