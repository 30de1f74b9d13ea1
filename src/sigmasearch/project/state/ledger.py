"""The state that replaying the log gives."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

from sigmasearch.project.answers import (
    FULL_TEXT,
    NO,
    NOT_RETRIEVED,
    SCREENING,
    SECOND_LOOK,
    SECOND_LOOK_ORIGIN,
    SKIP,
    tidy,
)
from sigmasearch.project.settings import Settings
from sigmasearch.project.state.grouping import Grouping, replay_grouping
from sigmasearch.project.state.hindsight import claims, void_lines
from sigmasearch.project.state.opinions import NO_CASE, Case, Lines, decide
from sigmasearch.project.storage.log import Line
from sigmasearch.project.storage.tables import Duplicate

JUDGEMENTS = ("answer", "skip", "resolve")
_ADDING_ONLY = (*JUDGEMENTS, "undo", "note", "sheet", "attach", "detach", "audit", "pause")
"""Any other kind of line may change the items, the settings, or the meaning of earlier lines."""


class Change(NamedTuple):
    """A judgement or undo at screening, its item, and that item's case afterwards."""

    line: Line
    item: int
    case: Case


@dataclass(frozen=True)
class Snapshot:
    """All that the model depends on, safe to use while the log grows."""

    length: int
    grouping: Grouping
    settings: Settings
    classes: tuple[str, ...]
    answers: dict[int, str]
    """By item, in the order in which they were first answered. A first opinion is among them at once."""
    skipped: frozenset[int]
    first_screeners: frozenset[str]
    """Those whose answers still wait for a second opinion."""

    def is_open_to(self, viewer: str) -> bool:
        """Whether the viewer may see all these answers, and so the model that has learned from them."""
        return all(name and name.casefold() == tidy(viewer).casefold() for name in self.first_screeners)


class Ledger:
    """Only `replay` and `extend` change it."""

    def __init__(self, lines: Sequence[Line] = (), duplicates: Sequence[Duplicate] = ()) -> None:
        self.replay(lines, duplicates)

    def replay(self, lines: Sequence[Line], duplicates: Sequence[Duplicate]) -> None:
        """Start over from the whole log."""
        self.stored = list(lines)
        """The lines as they were written."""
        self.lines: list[Line] = []
        """The same, with each reviewer under one name."""
        self.void = void_lines(lines)
        """The numbers of the lines that went with an undone import."""
        self._duplicates = duplicates
        self._claims = claims(lines)
        self.grouping = replay_grouping((line for line in lines if line.number not in self.void), duplicates)
        self.settings = _last_settings(lines) or Settings()
        self.derived: dict[str, Any] = {}
        """For others to keep what they have worked out from the `changes` so far. A replay empties it."""

        self.cases: dict[str, dict[int, Case]] = {SCREENING: {}, FULL_TEXT: {}}
        self.started: dict[str, dict[int, None]] = {SCREENING: {}, FULL_TEXT: {}}
        """By stage, the items that were answered or skipped but have no decision, oldest first."""
        self.notes: dict[int, list[Line]] = defaultdict(list)
        """By item, every line with a note, also those replaced or undone."""
        self.changes: list[Change] = []
        self.actions: dict[str, list[Line]] = defaultdict(list)
        """By reviewer, their judgements and undos, without those that came with an import."""
        self.undone: set[int] = set()
        self.requests: dict[str, Line] = {}
        self.sheet_rows: dict[tuple[str, str, str, int], str] = {}
        """What was last read from a sheet, by the sheet's stamp, the reviewer, the stage and the record."""
        self.audits: list[Line] = []
        self.auditing = False
        self.added_at = 0
        """How many changes there had been when items were last added."""
        self.class_added_at: dict[str, int] = {}
        """How many changes there had been when a class was added to a closed list."""
        self._named_classes: list[str] = []
        self._names: dict[str, str] = {}
        self._redoable: dict[str, list[Line]] = defaultdict(list)
        self._class_order: dict[str, None] = {}
        self._class_uses: Counter[str] = Counter()
        self._snapshot: Snapshot | None = None
        self._answers: dict[int, str] | None = None
        """The next snapshot's `answers`, or None if they must be put in order afresh."""
        for line in lines:
            self._apply(line)

    def extend(self, fresh: Sequence[Line]) -> None:
        """Take in new lines, which must be such that `only_add` holds."""
        self.stored += fresh
        for line in fresh:
            self._apply(line)

    def rearrange(self, fresh: Sequence[Line], duplicates: Sequence[Duplicate]) -> None:
        """Take in any new lines. The log is replayed only if they change what earlier lines mean."""
        lines = [*self.stored, *fresh]
        settings = _last_settings(fresh) or self.settings
        if settings.screeners != self.settings.screeners or any(
            line.kind in ("withdraw", "name") for line in fresh
        ):
            self.replay(lines, duplicates)
            return
        old, new = (
            self.grouping,
            replay_grouping((line for line in lines if line.number not in self.void), duplicates),
        )
        moved = {old.item_of(position) for position, _ in old.merges.items() ^ new.merges.items()}
        if moved and any(old.item_of(line.position) in moved for line in self.stored if line.stage):
            self.replay(lines, duplicates)
            return
        self.grouping, self.settings, self._duplicates = new, settings, duplicates
        self.extend(fresh)

    def as_of(self, length: int) -> Ledger:
        """The state when the log was that long, but without the imports that were undone since.

        It is a ledger of its own, which later lines do not change.
        """
        if length == len(self.stored):
            twin = copy(self)
            vars(twin).update({name: _copied(value) for name, value in vars(self).items()}, derived={})
            return twin
        later_undos = [line for line in self.stored[length:] if line.kind == "withdraw"]
        return Ledger([*self.stored[:length], *later_undos], self._duplicates)

    # Questions

    def line(self, number: int) -> Line:
        return self.lines[number - 1]

    def name(self, given: str) -> str:
        """A reviewer's name as it was first spelled."""
        name = tidy(given)
        return self._names.get(name.casefold(), name)

    def case(self, item: int, stage: str = SCREENING) -> Case:
        return self.cases[stage].get(item, NO_CASE)

    def is_kept(self, item: int) -> bool:
        """Whether the item passed screening."""
        return self.settings.answers.keeps(self.case(item).decision)

    def kept(self) -> list[int]:
        """The items that passed screening, in the order in which they were found."""
        keeps = self.settings.answers.keeps
        return [
            item for item, answer in self.snapshot().answers.items() if keeps(answer) and self.is_kept(item)
        ]

    def included(self) -> list[int]:
        """The relevant items: those kept at screening, unless their full text was excluded or not found."""
        return [
            item for item in self.kept() if self.case(item, FULL_TEXT).decision not in (NO, NOT_RETRIEVED)
        ]

    def conflicts(self, stage: str) -> list[int]:
        disputed = [item for item, case in self.cases[stage].items() if case.state == "conflict"]
        return disputed if stage == SCREENING else list(filter(self.is_kept, disputed))

    @property
    def has_full_text(self) -> bool:
        return self.settings.full_text or bool(self.cases[FULL_TEXT])

    @property
    def class_slots(self) -> tuple[str, ...]:
        """Every class there has been, in order of first use, with "" for those that have gone."""
        named = self.settings.classes
        return tuple(name if name in named or self._class_uses[name] else "" for name in self._class_order)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(filter(None, self.class_slots))

    @property
    def links(self) -> int:
        return int(self.line(self.grouping.last_import).detail["links"]) if self.grouping.last_import else 0

    @property
    def audit_plans(self) -> list[dict[str, Any]]:
        # An undone import takes rows out of the audit's log, so the stored start may be out of date.
        return [line.detail | {"start": self.changes_before(line.number)} for line in self.audits]

    def changes_before(self, number: int) -> int:
        return bisect_left(self.changes, number, key=lambda change: change.line.number)

    def undoable(self, reviewer: str, stage: str | None = None) -> Line | None:
        own = (line for line in reversed(self.actions.get(reviewer, ())) if line.kind != "undo")
        return _first_of_stage((line for line in own if line.number not in self.undone), stage)

    def redoable(self, reviewer: str, stage: str | None = None) -> Line | None:
        return _first_of_stage(self._redoable.get(reviewer, ())[::-1], stage)

    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            if self._answers is None:
                cases = self.cases[SCREENING].items()
                led = sorted((case.first.number, item, case.leading) for item, case in cases if case.leading)
                self._answers = {item: leading.answer for _, item, leading in led}
            answers = self._answers.copy()
            skipped = frozenset(item for item in self.started[SCREENING] if item not in answers)
            waiting = frozenset(
                line.reviewer for item in self.started[SCREENING] for line in self.case(item).voices
            )
            self._snapshot = Snapshot(
                len(self.lines), self.grouping, self.settings, self.classes, answers, skipped, waiting
            )
        return self._snapshot

    # Replaying

    def _apply(self, line: Line) -> None:
        self._snapshot = None
        reviewer = self._author(line)
        if reviewer != line.reviewer:
            line = line._replace(reviewer=reviewer)
        self.lines.append(line)
        if line.request is not None:
            self.requests[line.request] = line
        if line.number in self.void:
            return
        item = self.grouping.item_of(line.position)
        if line.note and line.stage:
            self.notes[item].append(line)
        if line.kind in JUDGEMENTS:
            self._judge(item, line)
        elif line.kind == "undo":
            self._undo(item, line)
        elif line.kind == "sheet":
            for stamp, author, stage, position, answer in line.detail["rows"]:
                self.sheet_rows[stamp, self.name(author), stage, position] = answer
        elif line.kind == "withdraw":
            left = line.detail["records"]
            self.sheet_rows = {key: answer for key, answer in self.sheet_rows.items() if key[-1] < left}
        elif line.kind == "import" and line.detail["new_items"] > 0:
            self.added_at = len(self.changes)
        elif line.kind == "settings":
            self._name_classes(line.detail["classes"])
        elif line.kind == "audit":
            self.audits.append(line)
            self.auditing = True
        elif line.kind == "pause":
            self.auditing = False

    def _name_classes(self, classes: list[str]) -> None:
        if self._named_classes:
            added = set(classes) - set(self._named_classes)
            self.class_added_at |= dict.fromkeys(added, len(self.changes))
        self._named_classes = classes
        self._class_order |= dict.fromkeys(classes)

    def _author(self, line: Line) -> str:
        name = line.reviewer
        if not name and line.stage:
            name = next((claimant for number, claimant in self._claims if number > line.number), "")
        return self._names.setdefault(name.casefold(), name)

    def _judge(self, item: int, line: Line) -> None:
        if self.settings.answers.has_classes and line.answer != SKIP:
            self._class_order.setdefault(line.answer)
        if "import" not in line.detail:
            self.actions[line.reviewer].append(line)
            if earlier := self._redoable.get(line.reviewer):
                redone = line.detail.get("redoes")
                self._redoable[line.reviewer] = [each for each in earlier if redone and each.number != redone]
        self._decide(item, line, (*self.case(item, line.stage).lines, line))

    def _undo(self, item: int, line: Line) -> None:
        undone = line.detail["undoes"]
        lines = self.case(item, line.stage).lines
        self.undone.add(undone)
        self.actions[line.reviewer].append(line)
        self._redoable[line.reviewer] += [each for each in lines if each.number == undone]
        self._decide(item, line, tuple(each for each in lines if each.number != undone))

    def _decide(self, item: int, cause: Line, lines: Lines) -> None:
        answers, cases = self.settings.answers, self.cases[cause.stage]
        case = decide(lines, self.settings.screeners, self.grouping, by_inclusion=answers.kind == "relevance")
        if answers.has_classes:
            self._class_uses.subtract(line.answer for line in cases.get(item, NO_CASE).voices)
            self._class_uses.update(line.answer for line in case.voices)
        if cause.stage == SCREENING:
            self._keep_answers_in_order(item, cause, case)
        cases[item] = case
        if not lines:
            del cases[item]
        if case.state in ("awaiting", "skipped"):
            self.started[cause.stage].setdefault(item)
        else:
            self.started[cause.stage].pop(item, None)
        if cause.stage == SCREENING:
            self.changes.append(Change(cause, item, case))

    def _keep_answers_in_order(self, item: int, cause: Line, case: Case) -> None:
        if self._answers is None:
            return
        if case.leading is None:
            self._answers.pop(item, None)
        elif case.first is (self.case(item).first if item in self._answers else cause):
            self._answers[item] = case.leading.answer
        else:
            self._answers = None


def only_add(lines: Iterable[Line]) -> bool:
    """Whether the lines leave the items, the settings and the meaning of all earlier lines as they are."""
    return all(line.kind in _ADDING_ONLY for line in lines)


def asked_stage(line: Line) -> str:
    """The stage as callers name it. A second look is stored as an opinion at screening."""
    return SECOND_LOOK if line.origin == SECOND_LOOK_ORIGIN else line.stage


def _last_settings(lines: Sequence[Line]) -> Settings | None:
    return next((Settings(**line.detail) for line in reversed(lines) if line.kind == "settings"), None)


def _copied(value: Any) -> Any:
    """Containers are copied, and so are those in a dictionary. All that they hold never changes."""
    if not isinstance(value, dict | list | set):
        return value
    twin = value.copy()
    if isinstance(twin, dict):
        for key, each in twin.items():
            if isinstance(each, dict | list):
                twin[key] = each.copy()
    return twin


def _first_of_stage(lines: Iterable[Line], stage: str | None) -> Line | None:
    return next((line for line in lines if stage in (None, asked_stage(line))), None)
