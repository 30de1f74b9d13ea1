"""Find a good label for every item."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

import numpy as np

from sigmasearch.arrays import Matrix
from sigmasearch.errors import InputError
from sigmasearch.goals.base import Goal
from sigmasearch.model.answers import Answer
from sigmasearch.rules import Rule, SigmaOptimal


class Classification(Goal):
    """Ask for the item whose class teaches most, and predict the classes of the rest."""

    supplies = ("classes",)

    def __init__(
        self,
        items: Any,
        classes: Iterable[Hashable],
        *,
        readout: Literal["best", "harmonic"] = "best",
        **settings: Any,
    ) -> None:
        self.classes = classes.tolist() if isinstance(classes, np.ndarray) else list(classes)
        if isinstance(classes, str) or len(set(self.classes)) != len(self.classes) or len(self.classes) < 2:
            raise InputError(f"classes must list at least two different classes, but it is {classes!r}.")
        if readout not in ("best", "harmonic"):
            raise InputError(f'readout must be "best" or "harmonic", but it is {readout!r}.')
        self.readout = readout
        rows = np.eye(len(self.classes)).tolist()
        self._one_hot = {name: Answer(tuple(row)) for name, row in zip(self.classes, rows, strict=True)}
        super().__init__(items, **settings)

    def _outputs(self) -> tuple[tuple[float, ...], bool]:
        return (1 / len(self.classes),) * len(self.classes), True

    def _default_rule(self) -> Rule:
        return SigmaOptimal()

    def _encode(self, answer: Any, earlier: Answer | None) -> Answer:
        try:
            return self._one_hot[answer]
        except (KeyError, TypeError):
            raise InputError(f"{answer!r} is not one of the classes {self.classes}.") from None

    def predict_proba(self) -> Matrix:
        """Items × classes. A judged item has its given class."""
        means = self.posterior.means
        chances = (
            np.maximum(means, 1e-300) if self.readout == "harmonic" else np.exp(means - means.mean(axis=0))
        )
        chances /= chances.sum(axis=1, keepdims=True)
        chances[self._answers.positions] = self._answers.values
        return chances

    def predict(self) -> np.ndarray:
        """The likeliest class of each item, in item order."""
        alike = len({type(name) for name in self.classes}) == 1 and np.isscalar(self.classes[0])
        names = np.array(self.classes) if alike else np.fromiter(self.classes, dtype=object)
        return names[self.predict_proba().argmax(axis=1)]

    def proportions(self) -> dict[Hashable, float]:
        """The estimated share of each class among all the items."""
        shares = self.posterior.means.mean(axis=0)
        return dict(zip(self.classes, (shares / shares.sum()).tolist(), strict=True))
