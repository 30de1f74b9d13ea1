"""Where a search stands on the way to a confirmed stop, in numbers and in words."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from sigmasearch.outlook import Outlook, no_outlook, outlook
from sigmasearch.phrases import counted
from sigmasearch.settings import check_target
from sigmasearch.stopping import wording
from sigmasearch.stopping.figures import Figures
from sigmasearch.stopping.forecast import FEWEST_PICKS
from sigmasearch.stopping.log import Audit, Log
from sigmasearch.stopping.trail import Trail

# The best of any new items are picked first, so soon their hits would show: within this share more picks.
PICKS_AFTER_ADDING = 0.1


def assess(
    log: Log,
    *,
    items: int,
    target: float = 0.95,
    audits: Sequence[Audit] = (),
    paused: bool = False,
    edition: int = 0,
    added_at: int = 0,
    ranked_by: str = "",
) -> Assessment:
    """Assess a search, for a program that keeps its own log.

    Args:
        log: Every judgement so far. Answer 1 means relevant, and 0 not.
        items: The size of the collection.
        target: The recall to confirm.
        audits: Every audit that was ever started or resumed.
        paused: Whether the last of them is paused.
        edition: Tells apart different sets of items of the same size, as in `Audit`.
        added_at: The length of the log when items were last added. Earlier picks say nothing about those.
        ranked_by: For an outlook, "text" or "links": what the default search had to go by.

    Example:
        >>> log = ss.stopping.Log(item=[4, 7], answer=[1, 0], how=[ss.stopping.PICKED] * 2)
        >>> ss.stopping.assess(log, items=100).phase
        'searching'
    """
    check_target(target)
    return Assessment(Trail(log, items, 2, audits, edition), target, paused, added_at, ranked_by=ranked_by)


class Assessment(Figures):
    """The state of a search: its `phase`, the audit's `Figures`, the `outlook`, and sentences about them."""

    def __init__(
        self,
        trail: Trail,
        target: float,
        paused: bool,
        added_at: int,
        *,
        conflicts: int = 0,
        ranked_by: str = "",
        default_rule: bool = True,
    ) -> None:
        super().__init__(trail, target, paused, added_at, conflicts)
        self._ranked_by, self._default_rule = ranked_by, default_rule

    def __repr__(self) -> str:
        return f"<Assessment: {self.headline}>"

    @property
    def headline(self) -> str:
        """One short sentence for the reader."""
        return wording.headline(self)

    @property
    def explanation(self) -> list[str]:
        """Plain sentences that say what is known and what to do."""
        return wording.explanation(self)

    @cached_property
    def outlook(self) -> Outlook:
        """Whether the search is probably done. Unlike the audit, this guarantees nothing."""
        unjudged = self.items - self.judged
        picks, since_added = len(self._trail.picks(0)), len(self._trail.picks(self._added_at))
        needed = max(FEWEST_PICKS, round(PICKS_AFTER_ADDING * (picks - since_added)))
        if unjudged and since_added < min(picks, needed):
            reason = f"Items were added, so an outlook needs {counted(needed - since_added, 'more pick')}."
            return no_outlook(reason, self.target, unjudged)
        return outlook(
            *self._trail.answers_in_order(),
            unjudged=unjudged,
            ranked_by=self._ranked_by,
            default_rule=self._default_rule,
            target=self.target,
        )

    @property
    def ways(self) -> list[dict[str, Any]]:
        """The ways to end the search, each with a "name", "title", "text" and "reading_left"."""
        return wording.ways(self, self.outlook)

    @property
    def ended_on(self) -> Literal["census", "audit", "outlook", "neither"]:
        """What a search that ends now rests on."""
        if self.judged == self.items:
            return "census"
        if self.confirmed:
            return "audit"
        return "outlook" if self.outlook.likely_done else "neither"

    @property
    def ending(self) -> str:
        """That, for the methods section of a report."""
        return wording.ending(self, self.outlook)

    def as_dict(self) -> dict[str, Any]:
        """Everything above that JSON can hold."""
        names = (
            "phase headline explanation target confidence items judged found reading_left progress drawing "
            "audit_is_due drawn_relevant draws_unanswered p_value recall_at_least recall_test_p conflicts "
            "ways ended_on"
        )
        others = {"draws": self.draws_answered, "outlook": self.outlook.as_dict()}
        return {name: getattr(self, name) for name in names.split()} | others
