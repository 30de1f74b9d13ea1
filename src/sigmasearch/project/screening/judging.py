"""Hand out items, and record what people say about them. No recording waits for the model."""

from collections.abc import Iterable, Mapping

from sigmasearch.errors import InputError
from sigmasearch.project.answers import FULL_TEXT, SCREENING, SKIP, Stage, stored_stage
from sigmasearch.project.base import OpenProject
from sigmasearch.project.errors import ConfirmationNeeded, StaleError
from sigmasearch.project.screening import ballots, bulk
from sigmasearch.project.screening.audit_scope import is_current_draw
from sigmasearch.project.screening.ballots import Ballot
from sigmasearch.project.state.ledger import Ledger, asked_stage
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.storage import leases
from sigmasearch.project.storage.log import Line
from sigmasearch.project.views import Entry, Item, Recorded


class Judging(OpenProject):
    def next(self, count: int = 1, reviewer: str = "", *, stage: Stage = SCREENING) -> list[Item]:
        """What to judge next: the same until it is answered, and held for the reviewer for 30 minutes.

        Args:
            count: The most items to give.
            reviewer: Who will judge them. With two screeners, items that a colleague has begun come first.
            stage: "screening"; "full-text" for the items that passed it; or "second-look" for the
                exclusions that the model doubts most.
        """
        return self.assigner.deal(count, reviewer, stage, leases.SHORT_SECONDS)

    def release(self, reviewer: str = "") -> None:
        """Give the reviewer's open items back."""
        with self._written_by(reviewer) as viewer:
            self._store.leases.release(viewer.name)

    def label(
        self,
        id: str,
        answer: object,
        reviewer: str = "",
        note: str = "",
        key: str | None = None,
        *,
        reason: str = "",
        stage: Stage = SCREENING,
    ) -> Entry:
        """Record an opinion on any item. It is on disk when this returns.

        It replaces the reviewer's own earlier one. If a colleague's differs, the item is in conflict.

        Args:
            id: The id of the item, or of any of its copies.
            answer: "yes", "no" or "maybe", a class or a number; or "skip". For a full text, "yes", "no" or
                "not-retrieved".
            reviewer: Whose opinion it is.
            note: Any text. Earlier notes stay.
            key: Repeating a call with the same key records nothing new.
            reason: Why the item is excluded: one of `settings.reasons`, or other words.
            stage: As in `next`.
        """
        store = self._store
        with self._written_by(reviewer) as viewer:
            log, position = viewer.log, store.tables.position(id)
            ballot = ballots.parsed(log, Ballot(position, viewer.name, "", stage, note, reason), answer)
            expected = {"reviewer": viewer.name, "position": position, "answer": ballot.answer}
            if earlier := ballots.repeated(log, key, ("answer", "skip"), **expected):
                return viewer.entry(earlier)
            ballots.check_named(log, viewer.name)
            ballots.check_reached(store, log, ballot)
            detail = None
            if _corrects_own_unnamed_answer(log, ballot):
                self.introduce(viewer.name, was_unnamed=True)
                detail = {"took_unnamed": True}
            return self._judged(viewer, ballots.cast(store, log, ballot, "searched", detail, key))

    def label_and_next(
        self,
        id: str,
        answer: object,
        reviewer: str = "",
        note: str = "",
        key: str | None = None,
        *,
        reason: str = "",
        stage: Stage = SCREENING,
    ) -> tuple[Entry, list[Item] | None]:
        """`label` and `next` with one sync to disk. The items are None if `next` must wait for the model."""
        with self._store.writing():
            entry = self.label(id, answer, reviewer, note, key, reason=reason, stage=stage)
            items = self.assigner.deal_if_ready(reviewer, stage, leases.SHORT_SECONDS)
        self.assigner.stirred.set()
        return entry, items

    def label_many(
        self, answers: Mapping[str, object], reviewer: str = "", *, stage: Stage = SCREENING
    ) -> Recorded:
        """Record answers by id, all or none. One that the reviewer has already given is not written again."""
        with self._written_by(reviewer) as viewer:
            positions = {id: self._store.tables.find(id) for id in answers}
            rows = [
                bulk.Row(Ballot(position, viewer.name, "", stage), answers[id], f'The decision for "{id}"')
                for id, position in positions.items()
                if position is not None
            ]
            unmatched = [id for id, position in positions.items() if position is None]
            return bulk.record(viewer, bulk.parsed(viewer.log, rows), unmatched)

    def note(self, id: str, text: str, reviewer: str = "", key: str | None = None) -> Entry:
        """Add a note to an item without judging it."""
        if not text.strip():
            raise InputError("The note is empty.")
        with self._written_by(reviewer) as viewer:
            log, position = viewer.log, self._store.tables.position(id)
            if earlier := ballots.repeated(log, key, ("note",), reviewer=viewer.name, position=position):
                return viewer.entry(earlier)
            ballots.check_named(log, viewer.name)
            ballot = Ballot(position, viewer.name, "", ballots.note_stage(log, position), text)
            number = ballots.append(self._store, "note", ballot, key=key)
            self._store.refresh()
            return viewer.entry(log.line(number))

    def resolve(
        self,
        id: str,
        answer: object,
        reviewer: str = "",
        note: str = "",
        key: str | None = None,
        *,
        reason: str = "",
        stage: Stage | None = None,
        force: bool = False,
    ) -> Entry:
        """End a conflict with a decision. The opinions stay on record.

        The arguments are those of `label`. `stage` is needed only where both stages are in conflict.

        Raises:
            ConfirmationNeeded: Someone else has resolved it otherwise, and `force` is not set.
        """
        with self._written_by(reviewer) as viewer:
            log, position = viewer.log, self._store.tables.position(id)
            if earlier := ballots.repeated(log, key, ("resolve",), reviewer=viewer.name, position=position):
                return viewer.entry(earlier)
            item = log.grouping.item_of(position)
            disputed = _disputed_stage(log, id, item, stage)
            ballot = ballots.parsed(log, Ballot(position, viewer.name, "", disputed, note, reason), answer)
            if ballot.answer == SKIP:
                raise InputError("A conflict cannot be resolved by a skip. Give a decision.")
            case = log.case(item, disputed)
            if case.state == "settled" and case.decision != ballot.answer and not force:
                resolver = next(line.reviewer for line in case.voices if line.kind == "resolve")
                if resolver != viewer.name:
                    raise ConfirmationNeeded(
                        f'{resolver or "Someone"} has already resolved "{id}" as {case.decision}.'
                    )
            return self._judged(viewer, ballots.append(self._store, "resolve", ballot, key=key))

    def undo(
        self,
        reviewer: str = "",
        key: str | None = None,
        *,
        stage: Stage | None = None,
        expected: int | None = None,
    ) -> Entry:
        """Take back the reviewer's last opinion or resolution, and return it. Its note stays.

        Args:
            reviewer: Whose it is. Nobody can undo another person's.
            key: As in `label`.
            stage: Look only at this stage.
            expected: The `number` of the entry that is meant. If another is the last, `StaleError` is raised.
        """
        store = self._store
        with self._written_by(reviewer) as viewer:
            log, name = viewer.log, viewer.name
            if earlier := ballots.repeated(log, key, ("undo",), reviewer=name):
                return viewer.entry(log.line(earlier.detail["undoes"]))
            line = log.undoable(name, stage)
            if line is None or line.kind != "resolve":  # Only a resolution needs no name.
                ballots.check_named(log, name)
            if line is None:
                who = f'"{name}" has' if name else "you have"
                raise InputError(f"There is nothing to undo: {who} no judgement left to take back.")
            if expected not in (None, line.number):
                raise StaleError("That is no longer your last judgement, so nothing was undone.")
            undoing = Ballot(line.position, name, "", line.stage)
            ballots.append(store, "undo", undoing, detail={"undoes": line.number}, key=key)
            store.refresh()
            store.leases.outdate("picked", name)
            if _was_handed_out(log, line):  # `next` gives it again, unless it no longer needs this person.
                store.leases.reopen(name, asked_stage(line), log.grouping.item_of(line.position), line.origin)
            return viewer.entry(line)

    def undo_many(self, numbers: Iterable[int], reviewer: str = "", key: str | None = None) -> list[Entry]:
        """Take back the reviewer's last few judgements, such as those of one `label_many`: all, or none.

        Args:
            numbers: Their `Entry.number`s. If they are not the last ones, `StaleError` is raised.
            reviewer: Whose they are.
            key: As in `label`.
        """
        with self._store.writing():
            return [
                self.undo(reviewer, key and f"{key}/{number}", expected=number)
                for number in sorted(set(numbers), reverse=True)
            ]

    def redo(self, reviewer: str = "", key: str | None = None, *, stage: Stage | None = None) -> Entry:
        """Give again, with its note and reason, what `undo` took back last. A new answer ends this chance."""
        store = self._store
        with self._written_by(reviewer) as viewer:
            log = viewer.log
            if earlier := ballots.repeated(log, key, ("answer", "skip", "resolve"), reviewer=viewer.name):
                return viewer.entry(earlier)
            line = log.redoable(viewer.name, stage)
            if line is None:
                raise InputError("There is nothing to redo.")
            ballot = Ballot(
                line.position, viewer.name, line.answer, asked_stage(line), line.note, line.reason
            )
            detail = {"redoes": line.number}
            ballots.check_reached(store, log, ballot)
            if line.kind != "resolve":
                ballots.check_named(log, viewer.name)
                unasked_origin = "imported" if line.origin == "imported" else "searched"
                return self._judged(viewer, ballots.cast(store, log, ballot, unasked_origin, detail, key))
            since = log.case(log.grouping.item_of(line.position), line.stage).lines[-1:]
            if not since or since[0].number > line.number:
                raise StaleError("The opinions on that item have changed since. Resolve it afresh.")
            return self._judged(viewer, ballots.append(store, "resolve", ballot, detail=detail, key=key))

    def introduce(self, reviewer: str, was_unnamed: bool) -> None:
        """Say whether the answers that were given without a name so far are this reviewer's.

        If so, they count under that name from now on. Calling this again with False takes that back.
        """
        with self._written_by(reviewer) as viewer:
            if not viewer.name:
                raise InputError("The name is empty.")
            if was_unnamed:
                self._store.leases.hand_over("", viewer.name)
            self._store.append("name", viewer.name, detail={"was_unnamed": was_unnamed})
            self._store.refresh()

    def _judged(self, viewer: Viewer, number: int) -> Entry:
        self._store.leases.outdate("picked", viewer.name)
        self._store.refresh()
        return viewer.entry(viewer.log.line(number))


def _was_handed_out(log: Ledger, line: Line) -> bool:
    if line.origin == "audited":
        return is_current_draw(log, line)
    return line.origin not in ("", "searched", "imported", "revisited")


def _disputed_stage(log: Ledger, id: str, item: int, asked: str | None) -> str:
    """The stage at which an item is in conflict, or else the one at which it was resolved."""
    stages = [asked] if asked else [SCREENING, FULL_TEXT]
    cases = {stage: log.case(item, stage) for stage in stages if stage in log.cases}
    in_conflict = [stage for stage, case in cases.items() if case.state == "conflict"]
    resolved = [stage for stage, case in cases.items() if any(line.kind == "resolve" for line in case.voices)]
    if not (in_conflict or resolved):
        raise InputError(f'"{id}" is not in conflict. `sigmasearch label` gives or changes your own answer.')
    return in_conflict[0] if in_conflict else resolved[-1]


def _corrects_own_unnamed_answer(log: Ledger, ballot: Ballot) -> bool:
    """Whether an answer that contradicts one without a name is likely to come from the same person.

    It is, if nobody has said either way, no other name has been used, and the work without a name ended
    before the work under this one began.
    """
    name = ballot.reviewer
    voices = log.case(log.grouping.item_of(ballot.position), stored_stage(ballot.stage)).voices
    contradicted = any(not line.reviewer and line.answer != ballot.answer for line in voices)
    if not (name and contradicted) or ballot.answer == SKIP or log.settings.screeners > 1:
        return False
    if any(line.kind == "name" or (line.stage and line.reviewer not in ("", name)) for line in log.lines):
        return False
    own, unnamed = log.actions.get(name), log.actions.get("")
    return not (own and unnamed) or unnamed[-1].number < own[0].number
