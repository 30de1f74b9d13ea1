"""A goal together with the log that stopping needs."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from sigmasearch.errors import InputError
from sigmasearch.goals.stopping.assessment import Assessment, assess
from sigmasearch.goals.stopping.log import DRAWN, GIVEN, PICKED, SKIPPED, WITHDRAWN, Audit, Log, check_target
from sigmasearch.goals.stopping.shares import Sample, Share, sample

if TYPE_CHECKING:
    from sigmasearch.goals.base import Goal


class Review:
    """Ask and tell for a `Search`, `Survey` or `Classification`, with a random audit.

    A search moves to the audit when that is advised, and `ask` returns None once it confirms the stop:

        review = Review(search, target=0.95)
        while (item := review.ask()) is not None:
            review.tell(item, judge(item))
        print(review.state.headline)

    The goal can still be told directly. Answers for items that the review did not hand out are not draws.
    """

    def __init__(self, goal: "Goal", *, target: float = 0.95) -> None:
        self._is_search = hasattr(goal, "hits")
        if not self._is_search and not hasattr(goal, "classes"):
            raise InputError(
                f"An audit needs a Search, Survey or Classification, not a {type(goal).__name__}."
            )
        check_target(target)
        self.goal = goal
        self._target = target
        self._classes: list[Any] = [False, True] if self._is_search else list(goal.classes)  # type: ignore[attr-defined]
        self._log = Log()
        self._audits: list[Audit] = []
        self._paused = False
        self._logged: dict[Hashable, Any] = {}
        self._handed_out: dict[Hashable, int] = {}

    @property
    def target(self) -> float:
        """The recall to confirm. It can be changed at any time, and the draws so far still count."""
        return self._target

    @target.setter
    def target(self, target: float) -> None:
        check_target(target)
        self._target = target
        if self._audits and not self._paused:
            self.start_audit()

    @property
    def state(self) -> Assessment | Sample:
        """An `Assessment` of a search, or the `Sample` of a survey or classification."""
        self._catch_up()
        items, audits, paused = len(self.goal.items), self._audits, self._paused
        if self._is_search:
            return assess(self._log, items=items, target=self._target, audits=audits, paused=paused)
        return sample(self._log, items=items, classes=len(self._classes), audits=audits, paused=paused)

    def shares(self) -> dict[Any, Share]:
        """Each class's share with its 95% interval. Empty until a draw has been answered."""
        self._catch_up()
        drawn = sample(self._log, items=len(self.goal.items), classes=len(self._classes), audits=self._audits)
        return dict(zip(self._classes, drawn.shares or (), strict=False))

    def start_audit(self) -> None:
        """Start or resume drawing at random. Earlier draws keep counting, for better or worse."""
        self._catch_up()
        self._audits.append(Audit(len(self._log), len(self.goal.items), self._target, self.goal.seed))
        self._paused = False

    def pause_audit(self) -> None:
        """Go back to the model's picks until `start_audit` is called."""
        self._paused = True

    def ask(self, exclude: Iterable[Hashable] = ()) -> Hashable | None:
        """The id to judge next, or None if the stop is confirmed or nothing is left."""
        return next(iter(self.ask_batch(1, exclude)), None)

    def ask_batch(self, n: int, exclude: Iterable[Hashable] = ()) -> list[Hashable]:
        """Up to n ids to judge next, leaving out those that are with someone else."""
        state, items = self.state, self.goal.items
        if state.phase == "advised" and not self._paused:
            self.start_audit()
            state = self.state
        if state.phase == "confirmed":
            return []
        if state.drawing:
            batch = [items.ids[position] for position in state.draws(n, map(items.position, exclude))]
            self._handed_out.update(dict.fromkeys(batch, DRAWN))
        else:
            batch = list(self.goal.ask_batch(n, exclude=exclude))
            self._handed_out = dict.fromkeys(batch, PICKED) | self._handed_out
        return batch

    def tell(self, item: Hashable, answer: Any) -> None:
        """Record an answer, or correct one."""
        self._catch_up()
        self.goal.tell(item, answer)
        self._record({item: self.goal.answers[item]})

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
        how = self._handed_out.get(item, GIVEN)
        self._log = self._log.extended(self.goal.items.position(item), SKIPPED, how)

    def _catch_up(self) -> None:
        answers = self.goal.answers
        if answers == self._logged:
            return
        for item in [item for item in self._logged if item not in answers]:
            del self._logged[item]
            self._log = self._log.extended(self.goal.items.position(item), WITHDRAWN, GIVEN)
        logged = self._logged
        self._record(
            {item: new for item, new in answers.items() if item not in logged or logged[item] != new}
        )

    def _record(self, answers: dict[Hashable, Any]) -> None:
        self._log = self._log.extended(
            [self.goal.items.position(item) for item in answers],
            [self._classes.index(answer) for answer in answers.values()],
            [self._handed_out.pop(item, GIVEN) for item in answers],
        )
        self._logged.update(answers)
