"""Find a good label for every item."""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

import numpy as np

from sigmasearch.arrays import Matrix
from sigmasearch.errors import InputError
from sigmasearch.goals.base import Goal
from sigmasearch.model.answers import Answer
from sigmasearch.model.constants import DEFAULTS
from sigmasearch.model.field.prior import ScaleFreeField
from sigmasearch.model.prior import Model
from sigmasearch.model.readout import class_probabilities, class_scores, class_shares, plain_shares
from sigmasearch.model.views.prior import Views
from sigmasearch.model.views.sources import LINKS, sources_of
from sigmasearch.rules import Decisive, Rule


class Classification(Goal):
    """Ask for the item whose class teaches most, and predict the classes of the rest.

    `readout="harmonic"` reads classes and shares straight from the posterior mean, as the poster does.
    `Goal` has the other settings.
    """

    supplies = ("classes", "an output per class")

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
        return Decisive()

    def _default_model(self, rule: Rule | None) -> Model:
        model = super()._default_model(rule)
        # A harmonic function belongs to a field.
        if self.readout == "harmonic" and isinstance(model, Views) and sources_of(self.items) == [LINKS]:
            return ScaleFreeField(DEFAULTS.regularization, DEFAULTS.field_noise)
        return model

    def _field_share(self) -> float:
        return class_scores(self.posterior).field_share

    def _encode(self, answer: Any, earlier: Answer | None) -> Answer:
        try:
            return self._one_hot[answer]
        except KeyError, TypeError:
            raise InputError(f"{answer!r} is not one of the classes {self.classes}.") from None

    def predict_proba(self) -> Matrix:
        """Items × classes. A judged item has its given class."""
        if self.readout == "harmonic":
            chances = np.maximum(self.posterior.means, 1e-300)
            chances /= chances.sum(axis=1, keepdims=True)
        else:
            chances = class_probabilities(self.posterior)
        chances[self._answers.positions] = self._answers.values
        return chances

    def predict(self) -> np.ndarray:
        """The likeliest class of each item, in item order."""
        alike = len({type(name) for name in self.classes}) == 1 and np.isscalar(self.classes[0])
        names = np.array(self.classes) if alike else np.fromiter(self.classes, dtype=object)
        return names[self.predict_proba().argmax(axis=1)]

    def proportions(self) -> dict[Hashable, float]:
        """The estimated share of each class among all the items."""
        shares = (plain_shares if self.readout == "harmonic" else class_shares)(self.posterior)
        return dict(zip(self.classes, shares.tolist(), strict=True))
