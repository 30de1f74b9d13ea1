"""Find as many relevant items as possible."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sigmasearch.arrays import Mask, Matrix, Vector
from sigmasearch.errors import InputError
from sigmasearch.goals.base import Goal
from sigmasearch.goals.explanation import Explanation, explain_search
from sigmasearch.model.answers import Answer
from sigmasearch.outlook import Outlook, outlook, ranked_by
from sigmasearch.outlook.level import level_shift
from sigmasearch.relevance.trust import Trust
from sigmasearch.rules import Adaptive, Rule

_ENCODED = {True: Answer((1.0,)), False: Answer((0.0,))}


class Search(Goal):
    """Ask for the item most worth judging, and tell whether it was relevant.

    With text, a `query` sentence says what is wanted before any item is known. `Goal` has the other settings.
    """

    supplies = ("one value", "classes", "relevance")
    for_search = True

    def __init__(self, items: Any, *, query: str | None = None, **settings: Any) -> None:
        self.query = query or getattr(settings.get("rule"), "query", None)
        super().__init__(items, **settings)
        self.uses_defaults = settings.get("model") is None and isinstance(self.rule, Adaptive)
        """Whether the rule and the model are those that the outlook was calibrated with."""
        self._asked: set[Hashable] = set()
        if self.query and not (isinstance(self.query, str) and "text" in self.posterior.prior.sources):
            raise InputError(
                "A query must be a sentence, and needs items with text and a model that reads it."
            )
        if query and getattr(self.rule, "query", None) != query:
            raise InputError(
                f"{self.rule!r} would ignore the query. Leave the rule out, or use Adaptive(query)."
            )

    def _outputs(self) -> tuple[tuple[float, ...], bool]:
        return (0.05,), False

    def _default_rule(self) -> Rule:
        return Adaptive(self.query)

    def _encode(self, answer: Any, earlier: Answer | None) -> Answer:
        try:
            return _ENCODED[answer]
        except KeyError, TypeError:
            raise InputError(f"An answer to a search is True or False (or 1 or 0), not {answer!r}.") from None

    @property
    def hits(self) -> list[Hashable]:
        """The relevant ids found so far, in the order told."""
        return [item for item, relevant in self._told.items() if relevant]

    def ask(self, exclude: Iterable[Hashable] = (), assuming: Mapping[Hashable, Any] | None = None) -> Any:
        item = super().ask(exclude, assuming)
        self._asked.add(item)
        return item

    def ask_batch(
        self, size: int, exclude: Iterable[Hashable] = (), assuming: Mapping[Hashable, Any] | None = None
    ) -> list[Any]:
        batch = super().ask_batch(size, exclude, assuming)
        self._asked.update(batch)
        return batch

    def outlook(self, target: float = 0.95) -> Outlook:
        """Whether the search is probably done, and how many relevant items are left, going by past searches.

        This is no guarantee: `stopping.Review` gives one. Where past searches say nothing about this one,
        `likely_done` is False and `unavailable` says why.

        Args:
            target: The share of the relevant items that is to be found.
        """
        return outlook(
            list(self._told.values()),
            [item in self._asked for item in self._told],
            unjudged=int(self._unjudged().sum()),
            ranked_by=ranked_by(self.items.has_text, self.items.has_links),
            default_rule=self.uses_defaults,
            target=target,
        )

    def _unjudged(self) -> Mask:
        unjudged = self._eligible.copy()
        unjudged[self._answers.positions] = False
        return unjudged

    def relevance(self, left: float | None = None) -> Vector:
        """The estimated probability that each item is relevant; 0 or 1 where it has been judged.

        Args:
            left: Another estimate of the relevant items not yet found; by default the outlook's, if there is
                one. The unjudged items' probabilities sum to the geometric mean of it and the model's own.
        """
        log_odds = Trust(self.posterior, self.query).log_odds()
        left = self.outlook().likely_left if left is None else left
        shift = 0 if left is None else level_shift(log_odds[self._unjudged()], left)
        chances = scipy.special.expit(log_odds + shift)
        chances[self._answers.positions] = self._answers.values[:, 0]
        return chances

    def left_out_relevance(self) -> dict[Hashable, float]:
        """For each judged id, the probability that it is relevant going by all the other answers.

        The irrelevant items with the highest values are those most worth a second look.
        """
        chances = scipy.special.expit(Trust(self.posterior, self.query).left_out_log_odds())
        return dict(zip(self._told, chances.tolist(), strict=True))

    def trust(self) -> dict[str, float]:
        return Trust(self.posterior, self.query).shares()

    def predict_proba(self) -> Matrix:
        """Items × (irrelevant, relevant)."""
        chances = self.relevance()
        return np.column_stack([1 - chances, chances])

    def predict(self) -> np.ndarray:
        return self.relevance() > 0.5

    def explain(self, item: Hashable, limit: int = 8) -> Explanation:
        """The judged items and the words that put this item where it is, and the trust in each source."""
        return explain_search(self.posterior, self._told, self.items.position(item), limit, self.query)

    def regret(self, true_values: ArrayLike) -> Vector:
        """After each answer, how many more relevant items the best possible order would have found."""
        from sigmasearch.theory import cumulative_regret

        return cumulative_regret(true_values, self._answers.positions, repeats=False)
