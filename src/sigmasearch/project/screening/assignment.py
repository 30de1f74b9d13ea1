"""Decide who gets which item, and prepare those decisions ahead of the answers.

There are two locks. The model's is taken first and may be held for long; the file's is only held briefly.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from sigmasearch.errors import InputError
from sigmasearch.project.answers import ANY_ANSWER, FULL_TEXT, SCREENING, SECOND_LOOK, SECOND_LOOK_ORIGIN
from sigmasearch.project.screening import ballots, seats
from sigmasearch.project.state.ledger import Ledger, Snapshot
from sigmasearch.project.state.store import Store
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.views import Item

if TYPE_CHECKING:
    from sigmasearch.project.ranking.learner import Learner

_CLOSING_SECONDS = 2.0


class _Request(NamedTuple):
    size: int
    reviewer: str
    stage: str
    seconds: float


class _Basis(NamedTuple):
    """What must not change between choosing an item for a reviewer and handing it over."""

    revision: str
    settings: object
    own_actions: int


@dataclass
class _Plan:
    """A reviewer's next item for each answer to their open one."""

    item: int
    basis: _Basis
    answers: list[str]
    picks: dict[str, int | None] = field(default_factory=dict)
    made_at: dict[str, int] = field(default_factory=dict)
    """The length of the log that each pick knew."""


class _Shortfall(NamedTuple):
    """What the model must find: `missing` items, of which none is `out`."""

    missing: int
    out: list[int]
    basis: _Basis
    state: Snapshot


class _Offer(NamedTuple):
    need: _Shortfall
    picks: list[int]


class Assigner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._learner: Learner | None = None
        self._model_lock = threading.RLock()
        self._waiting: list[None] = []  # One entry per caller that needs the model now.
        self._plans: dict[str, _Plan] = {}
        self.stirred = threading.Event()
        """Set when there may be something new to prepare."""

    @contextmanager
    def model(self) -> Iterator[Learner]:
        """The model, up to date with the log. Work ahead makes way after its present step."""
        with self._turn():
            with self._store.reading() as log:
                state = log.snapshot()
            yield self._caught_up(state)

    def deal(self, count: int, reviewer: str, stage: str, seconds: float) -> list[Item]:
        if count < 1:
            raise InputError(f"Ask for at least 1 item, not {count}.")
        request = _Request(count, reviewer, stage, seconds)
        outcome = self._hand_out(request)
        if isinstance(outcome, _Shortfall):
            with self._turn():
                # The step that was running may have prepared exactly this.
                outcome = self._hand_out(request)
                while isinstance(outcome, _Shortfall):  # Repeats only if another process got in between.
                    learner = self._caught_up(outcome.state)
                    pick = learner.most_doubted if stage == SECOND_LOOK else learner.pick
                    outcome = self._hand_out(request, _Offer(outcome, pick(outcome.missing, outcome.out)))
        self.stirred.set()
        return outcome

    def deal_if_ready(self, reviewer: str, stage: str, seconds: float) -> list[Item] | None:
        """One item, or None if choosing it would need the model."""
        outcome = self._hand_out(_Request(1, reviewer, stage, seconds))
        return None if isinstance(outcome, _Shortfall) else outcome

    def prepare(self, renew: bool = True) -> bool:
        """Work out one pick that may soon be needed. False if there is none, or someone needs the model.

        Args:
            renew: If no pick is missing, make one again that colleagues' answers have overtaken.
        """
        if self._waiting:
            return False
        with self._model_lock:
            with self._store.reading() as log:
                state = log.snapshot()
                leases = [lease for lease in self._store.leases.current(SCREENING) if lease.running]
                open_items = {
                    lease.person: (lease.item, _basis(log, log.name(lease.person)))
                    for lease in reversed(leases)
                    if not lease.outdated and seats.needs(log, lease.item, SCREENING, log.name(lease.person))
                }
            learner = self._caught_up(state)
            for person, (item, basis) in open_items.items():
                plan = self._plans.get(person)
                if plan is None or (plan.item, plan.basis) != (item, basis):
                    self._plans[person] = _Plan(item, basis, learner.likely_answers(item))
            plans = {person: self._plans[person] for person in reversed(open_items)}
            # Missing picks come first, by how likely their answer is; then those that know the least.
            wanted = [
                (plan.made_at.get(answer, 0), rank, turn, person, answer)
                for turn, (person, plan) in enumerate(plans.items())
                for rank, answer in enumerate(plan.answers)
                if answer not in plan.made_at or (renew and plan.made_at[answer] < state.length)
            ]
            if not wanted:
                return False
            *_, person, answer = min(wanted)
            plan = plans.pop(person)
            promised = [pick for other in plans.values() for pick in other.picks.values() if pick is not None]
            out = [lease.item for lease in leases if lease.person != person and lease.item != plan.item]
            plan.picks[answer] = learner.pick_after(plan.item, answer, out, promised)
            plan.made_at[answer] = state.length
            return True

    def close(self) -> None:
        """Save the model's cache, unless another thread is deep in a long step."""
        if not self._model_lock.acquire(timeout=_CLOSING_SECONDS):
            return
        try:
            learner, self._learner = self._learner, None
            if learner is not None:
                learner.save()
        finally:
            self._model_lock.release()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._waiting.append(None)
        try:
            with self._model_lock:
                yield
        finally:
            self._waiting.pop()
            self.stirred.set()

    def _caught_up(self, state: Snapshot) -> Learner:
        if self._learner is None:
            from sigmasearch.project.ranking.learner import Learner

            self._learner = Learner(self._store)
        self._learner.catch_up(state)
        return self._learner

    def _hand_out(self, request: _Request, offer: _Offer | None = None) -> list[Item] | _Shortfall:
        """Lease the items if they are known without the model; otherwise say what the model must find."""
        count, stage = request.size, request.stage
        with self._store.writing() as log:
            reviewer = log.name(request.reviewer)
            person = reviewer.casefold()
            ballots.check_stage(log, stage)
            ballots.check_named(log, reviewer)
            leases = [
                lease
                for lease in self._store.leases.current(stage)
                if seats.needs(log, lease.item, stage, log.name(lease.person))
            ]
            others = [lease for lease in leases if lease.person != person and lease.running]

            # 1. What the reviewer holds already, and then what waits for a further person.
            own = [lease for lease in leases if lease.person == person and not lease.outdated]
            hand = {lease.item: lease.origin for lease in own[:count]}
            waiting = (seat for seat in seats.free_seats(log, stage, reviewer, others) if seat[0] not in hand)
            hand |= dict(islice(waiting, count - len(hand)))

            # 2. The audit's draws.
            out = [lease.item for lease in leases if lease.item in hand or lease in others]
            if len(hand) < count and stage == SCREENING and log.auditing:
                drawn = self._draws(log, count - len(hand), [*out, *hand])
                hand |= dict.fromkeys(drawn, "audited")
                out += drawn

            # 3. The model's picks.
            if len(hand) < count and stage != FULL_TEXT:
                if stage == SECOND_LOOK:
                    out += [
                        item for item in log.cases[SCREENING] if not seats.needs(log, item, stage, reviewer)
                    ]
                need = _Shortfall(count - len(hand), out, _basis(log, reviewer), log.snapshot())
                picks = offer.picks if offer and _meets(offer, need) else None
                if picks is None and stage == SCREENING:
                    picks = self._prepared(log, reviewer, need)
                taken = set(out) | (log.cases[SCREENING].keys() if stage == SCREENING else set())
                if picks is None or not taken.isdisjoint(picks):
                    return need
                hand |= dict.fromkeys(picks, "picked" if stage == SCREENING else SECOND_LOOK_ORIGIN)

            self._store.leases.grant(reviewer, stage, hand.items(), request.seconds)
            viewer = Viewer(self._store, log, reviewer)
            return [viewer.item(item, stage) for item in hand]

    def _draws(self, log: Ledger, count: int, out: list[int]) -> list[int]:
        from sigmasearch.project.screening.audit_log import auditor

        # To the audit these look unjudged, but they wait for a colleague or for a resolution.
        unsettled = [
            item for item, case in log.cases[SCREENING].items() if case.state in ("awaiting", "conflict")
        ]
        excluded = [member for item in (*out, *unsettled) for member in log.grouping.members(item)]
        return list(map(log.grouping.item_of, auditor(self._store, log).draws(count, excluded)))

    def _prepared(self, log: Ledger, reviewer: str, need: _Shortfall) -> list[int] | None:
        plan = self._plans.get(reviewer.casefold())
        if plan is None or need.missing != 1:
            return None
        if need.basis != plan.basis._replace(own_actions=plan.basis.own_actions + 1):
            return None
        line = log.actions[reviewer][-1]
        if line.stage != SCREENING or log.grouping.item_of(line.position) != plan.item:
            return None
        # Colleagues' answers since the pick was made can wait for the next one.
        pick = plan.picks.get(log.settings.answers.as_told(line.answer))
        if pick is None and line.kind == "answer":
            pick = plan.picks.get(ANY_ANSWER)
        return None if pick is None else [pick]


def _basis(log: Ledger, reviewer: str) -> _Basis:
    return _Basis(log.grouping.revision, log.settings, len(log.actions.get(reviewer, ())))


def _meets(offer: _Offer, need: _Shortfall) -> bool:
    return (offer.need.missing, offer.need.basis) == (need.missing, need.basis)
