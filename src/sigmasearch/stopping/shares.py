"""Where an audit of class shares stands, in numbers and in words."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, Literal

import numpy as np

from sigmasearch.phrases import counted, percent
from sigmasearch.stopping.evidence import RISK
from sigmasearch.stopping.intervals import Share, share_of
from sigmasearch.stopping.log import Audit, Log
from sigmasearch.stopping.trail import Trail
from sigmasearch.stopping.wording import open_conflicts


def sample(
    log: Log,
    *,
    items: int,
    classes: int,
    audits: Sequence[Audit] = (),
    paused: bool = False,
    edition: int = 0,
) -> Sample:
    """What an audit says about the shares of classes, for a program that keeps its own log.

    Args:
        log: Every judgement so far. Its answers are the classes 0 to `classes` − 1.
        items: The size of the collection.
        classes: The number of classes.
        audits: Every audit that was ever started or resumed.
        paused: Whether the last of them is paused.
        edition: Tells apart different sets of items of the same size, as in `Audit`.
    """
    return Sample(Trail(log, items, classes, audits, edition), paused)


class Sample:
    """The state of an audit of class shares."""

    confidence = 1 - RISK

    def __init__(self, trail: Trail, paused: bool, conflicts: int = 0, since: Sequence[int] = ()) -> None:
        self._trail, self._since, self.conflicts = trail, since or [0] * len(trail.counts), conflicts
        self.items, self.judged = trail.distinct_items, int(trail.distinct_counts.sum())
        self.draws_unanswered = int(trail.unanswered.sum())
        self.draws_answered = len(trail.drawn) - self.draws_unanswered
        self.drawing = bool(trail.audits) and not paused and self.judged < self.items

    def __repr__(self) -> str:
        return f"<Sample: {self.headline}>"

    @property
    def phase(self) -> Literal["searching", "auditing", "confirmed", "out_of_date"]:
        if self.judged == self.items:
            return "confirmed"
        return "auditing" if self.drawing else "out_of_date" if self._trail.out_of_date else "searching"

    def draws(self, n: int = 1, exclude: Iterable[int] = ()) -> list[int]:
        """The positions to hand out next as draws, leaving out those that are with someone else."""
        return self._trail.next_draws(n, exclude)

    @cached_property
    def shares(self) -> list[Share] | None:
        """One per class, or None until a draw has been answered or every item has been judged."""
        if not self.draws_answered and self.judged < self.items:
            return None
        classes = range(len(self._trail.counts))
        return [
            share_of(self._trail, answer, since) for answer, since in zip(classes, self._since, strict=False)
        ]

    @cached_property
    def _predating(self) -> int:
        return self._trail.answered_before(max(self._since))

    @property
    def headline(self) -> str:
        """One short sentence for the reader."""
        if self.judged == self.items:
            return "Every item has been judged" + ("." if self._predating else ", so the shares are exact.")
        if self.phase == "out_of_date":
            return "The items have changed, so the earlier audit is out of date."
        if self.shares is not None and self._predating:
            return "A class was added during the audit, so its share is less certain than the others."
        if self.shares is not None:
            margin = max(
                max(share.high - share.estimate, share.estimate - share.low) for share in self.shares
            )
            return f"The audit has each share to within {np.ceil(1000 * margin) / 10:g} percentage points."
        return "The random audit is under way." if self.drawing else "The shares are the model's estimates."

    @property
    def explanation(self) -> list[str]:
        """Plain sentences that say what is known and what to do."""
        late = [
            f"{counted(self._predating, 'answer was', 'answers were')} given before a class was added. "
            "Its interval rests on the later draws, and allows for any of those items to belong to it. "
            "The other intervals take those answers as they stand, so correct any that should change."
        ] * bool(self._predating)
        if self.judged == self.items:
            return late
        if self.shares is None:
            return [
                "Judging items drawn at random gives each share an interval that does not rely on the model."
            ]
        sentences = [
            f"The intervals rest on {counted(self.draws_answered, 'item')} drawn at random, and each holds "
            f"with {percent(self.confidence)} confidence.",
            f"You can stop whenever they are narrow enough.{open_conflicts(self.conflicts)} "
            "Four times the draws roughly halves their width.",
            *late,
        ]
        if self.draws_unanswered:
            sentences.append(
                f"{counted(self.draws_unanswered, 'drawn item is', 'drawn items are')} skipped or still "
                "open. Such an item could be in any class, which widens the intervals."
            )
        return sentences

    def as_dict(self) -> dict[str, Any]:
        """Everything above that JSON can hold."""
        names = "phase headline explanation confidence items judged drawing draws_unanswered conflicts"
        return {name: getattr(self, name) for name in names.split()} | {
            "draws": self.draws_answered,
            "shares": None if self.shares is None else [asdict(share) for share in self.shares],
        }
