"""A goal together with the log that stopping needs."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sigmasearch.errors import InputError
from sigmasearch.outlook import ranked_by
from sigmasearch.settings import check_target
from sigmasearch.stopping.assessment import Assessment
from sigmasearch.stopping.auditor import Auditor
from sigmasearch.stopping.intervals import Share
from sigmasearch.stopping.log import DRAWN, GIVEN, PICKED, SKIPPED, WITHDRAWN, Log
from sigmasearch.stopping.shares import Sample

if TYPE_CHECKING:
    from sigmasearch.goals.base import Goal


class Review:
    """Ask and tell for a `Search`, `Survey` or `Classification`, with a random audit.

    A search moves to the audit when that is advised, and `ask` returns None once it confirms the stop.
    The goal can still be told directly. Answers for items that the review did not hand out are not draws.

    Args:
        goal: The goal to lead. If it has `candidates`, recall and shares are those among the candidates.
        target: The recall that a search is to confirm.

    Example:
        >>> import networkx as nx
        >>> review = ss.stopping.Review(ss.Search(nx.connected_caveman_graph(10, 30)), target=0.9)
        >>> review.tell(0, True)
        >>> while (item := review.ask()) is not None:
        ...     review.tell(item, item < 60)
        >>> review.state.headline
        'You can stop: at least 90% of the relevant items have been found.'
    """

    def __init__(self, goal: Goal, *, target: float = 0.95) -> None:
        is_search = hasattr(goal, "hits")
        self._classes = [False, True] if is_search else list(getattr(goal, "classes", ()))
        if not self._classes:
            raise InputError(
                f"An audit needs a Search, Survey or Classification, not a {type(goal).__name__}."
            )
        check_target(target)
        self.goal = goal
        covered, classes = np.flatnonzero(goal._eligible), None if is_search else len(self._classes)
        self._auditor = Auditor(log=Log(), covered=covered, classes=classes, target=target, seed=goal.seed)
        if is_search:
            items = goal.items
            default_rule = getattr(goal, "uses_defaults", False)
            self._update(ranked_by=ranked_by(items.has_text, items.has_links), default_rule=default_rule)
        self._logged: dict[Hashable, Any] = {}
        self._handed_out: dict[Hashable, int] = {}

    @property
    def target(self) -> float:
        """The recall to confirm. It can be changed at any time, and the draws so far still count."""
        return self._auditor.target

    @target.setter
    def target(self, target: float) -> None:
        check_target(target)
        self._update(target=target)
        if self._auditor.running:
            self.start_audit()

    @property
    def state(self) -> Assessment | Sample:
        """An `Assessment` of a search, or the `Sample` of a survey or classification."""
        self._catch_up()
        return self._auditor.state

    def shares(self) -> dict[Any, Share]:
        """Each class's share with its 95% interval. Empty until a draw has been answered."""
        self._catch_up()
        shares = Sample(self._auditor.trail, self._auditor.paused).shares
        return dict(zip(self._classes, shares or (), strict=False))

    def start_audit(self) -> None:
        """Start or resume drawing at random. Earlier draws keep counting, for better or worse."""
        self._catch_up()
        if audit := self._auditor.start():
            self._update(audits=[*self._auditor.audits, audit], paused=False)

    def pause_audit(self) -> None:
        """Keep to the model's picks until `start_audit` is called."""
        self._update(paused=True)

    def ask(self, exclude: Iterable[Hashable] = ()) -> Any:
        """The id to judge next, or None if the stop is confirmed or nothing is left."""
        return next(iter(self.ask_batch(1, exclude)), None)

    def ask_batch(self, size: int, exclude: Iterable[Hashable] = ()) -> list[Any]:
        """Up to `size` ids to judge next, leaving out those that are with someone else."""
        if self.state.phase == "advised" and not self._auditor.paused:
            self.start_audit()
        state = self.state
        if state.phase == "confirmed":
            return []
        if state.drawing:
            positions = self._auditor.draws(size, self.goal._positions(exclude))
            batch = [self.goal.items.ids[position] for position in positions]
            self._handed_out.update(dict.fromkeys(batch, DRAWN))
        else:
            batch = self.goal.ask_batch(size, exclude=exclude)
            self._handed_out = dict.fromkeys(batch, PICKED) | self._handed_out
        return batch

    def tell(self, item: Hashable, answer: Any) -> None:
        """Record an answer, or correct one."""
        self._catch_up()
        self.goal.tell(item, answer)
        self._logged[item] = answer
        self._record({item: self._classes.index(answer)})

    def retract(self, item: Hashable) -> None:
        """Take an answer back. If the item was a draw, it is asked again."""
        self.goal.retract(item)
        self._catch_up()

    def skip(self, item: Hashable) -> None:
        """Leave an item unjudged. The model does not pick it again, but the audit may draw it."""
        if item in self.goal.answers:
            self.goal.retract(item)
        self._catch_up()
        self.goal.set_aside(item)
        self._record({item: SKIPPED})

    def _update(self, **changes: Any) -> None:
        self._auditor = replace(self._auditor, **changes)

    def _catch_up(self) -> None:
        """Log whatever the goal was told directly."""
        answers, logged = self.goal.answers, self._logged
        if answers != logged:
            changed = (item for item in answers if item not in logged or logged[item] != answers[item])
            self._record({item: WITHDRAWN for item in logged if item not in answers})
            self._record({item: self._classes.index(answers[item]) for item in changed})
            self._logged = dict(answers)

    def _record(self, codes: Mapping[Hashable, int]) -> None:
        how = [self._handed_out.pop(item, GIVEN) for item in codes]
        places = self._auditor.places(self.goal._positions(codes))
        rows = np.array([places, list(codes.values()), how], dtype=np.int64)
        self._update(log=self._auditor.log.extended(*rows[:, places >= 0]))
