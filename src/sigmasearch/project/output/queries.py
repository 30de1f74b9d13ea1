"""Look at a project. Whatever may hold an opinion takes a `viewer`, from whom colleagues' may be hidden."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from sigmasearch.project.answers import FULL_TEXT, SCREENING, Stage
from sigmasearch.project.base import OpenProject, page
from sigmasearch.project.output import counts, flow
from sigmasearch.project.screening.ballots import check_stage
from sigmasearch.project.settings import Settings
from sigmasearch.project.state.ledger import asked_stage
from sigmasearch.project.storage.log import Line
from sigmasearch.project.views import (
    Conflict,
    Entry,
    Flow,
    Image,
    Item,
    Matches,
    Materials,
    Prediction,
    Progress,
    Reason,
    Status,
)

if TYPE_CHECKING:
    from sigmasearch.collection.items import Collection
    from sigmasearch.stopping import Assessment, Sample

_WITHHELD = "What the model relies on is not shown while any item waits for its second opinion."


@dataclass(frozen=True)
class Overview:
    """What a report says, read at one moment so that its counts add up while people are at work."""

    settings: Settings
    status: Status
    flow: Flow
    classes: tuple[str, ...]
    verdict: Assessment | Sample | None
    answers: list[str]
    """The decisions at screening, in the order in which the items were first judged."""
    first_lines: list[Line]
    """For each of those, the judgement that says when and how it came up."""
    events: list[Line]
    """The lines of the log that are neither judgements nor notes."""


class Queries(OpenProject):
    def item(self, id: str, *, viewer: str = "") -> Item:
        """The item that a record belongs to, with the best of each field among its copies."""
        with self._seen_by(viewer) as seen:
            return seen.item(seen.log.grouping.item_of(self._store.tables.position(id)))

    def image(self, id: str) -> Image | None:
        return self._store.tables.image(self._store.tables.position(id))

    def search(self, words: str, limit: int = 20, *, viewer: str = "") -> Matches:
        """Items that hold all the words and "quoted phrases", whatever the case, accents and punctuation."""
        with self._store.reading() as log:
            grouping, settings = log.grouping, log.settings
        found = self._keywords.search(grouping, settings, words)
        with self._seen_by(viewer) as seen:
            return Matches(len(found), [seen.item(item) for item in found[: max(limit, 0)]])

    def history(
        self,
        reviewer: str | None = None,
        decision: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
        *,
        whole_log: bool = False,
        stage: Stage | None = None,
        viewer: str = "",
    ) -> list[Entry]:
        """The standing opinions, the resolutions and the notes that came alone, newest first.

        A corrected opinion keeps the place of the first one.

        Args:
            reviewer: Only this person's.
            decision: Only those with this answer.
            limit: The most entries to give, or None for all.
            offset: How many to pass over first.
            whole_log: Give every line of the log instead.
            stage: Only those of this stage.
            viewer: Who is looking.
        """
        with self._seen_by(viewer) as seen:
            log = seen.log
            if stage is not None:
                check_stage(log, stage)
            name = None if reviewer is None else log.name(reviewer)

            def is_wanted(line: Line) -> bool:
                return (
                    name in (None, line.reviewer)
                    and decision in (None, line.answer)
                    and stage in (None, line.stage, asked_stage(line))
                    and seen.sees(line)
                )

            lines = reversed(log.lines) if whole_log else seen.standing_lines()
            part = page(limit, offset)
            return seen.entries(islice(filter(is_wanted, lines), part.start, part.stop))

    def log(self, *, viewer: str = "") -> list[Entry]:
        """Everything that has happened, oldest first."""
        return self.history(limit=None, whole_log=True, viewer=viewer)[::-1]

    def decisions(self) -> dict[str, str]:
        """By id, each judged item's decision at screening. They are the same for every viewer."""
        with self._store.reading() as log:
            ids = self._store.tables.ids(log.grouping.records)
            return {
                ids[item]: case.decision for item, case in log.cases[SCREENING].items() if case.is_decided
            }

    def conflicts(self, *, viewer: str = "") -> list[Conflict]:
        """The items on which opinions differ, at screening and then at full text. `resolve` ends one."""
        with self._seen_by(viewer) as seen:
            conflicts = []
            for stage in (SCREENING, FULL_TEXT):
                for position in seen.log.conflicts(stage):
                    item = seen.item(position)
                    voices = {line.number for line in seen.log.case(position, stage).voices}
                    opinions = [entry for entry in item.entries if entry.number in voices]
                    conflicts.append(Conflict(item.id, stage, item, opinions))
            return conflicts

    def progress(self, *, viewer: str = "") -> Progress:
        """The decisions in the order of reading. They are the same for every viewer."""
        with self._seen_by(viewer) as seen:
            return counts.progress(seen)

    def flow(self, *, viewer: str = "") -> Flow:
        """The counts of the PRISMA 2020 flow diagram. They are the same for every viewer."""
        with self._seen_by(viewer) as seen:
            return flow.flow(self._store, seen.log)

    def status(self, estimates: bool = True, *, viewer: str = "") -> Status:
        """Counts, and whether the work can stop.

        Args:
            estimates: Also give the model's class shares, which may have to wait for the model.
            viewer: Who is looking. The fields that begin with `own` are theirs.
        """
        from sigmasearch.project.screening import audit_log

        with self._seen_by(viewer) as seen:
            status, verdict = counts.count(seen), audit_log.verdict(self._store, seen.log)
            has_shares = estimates and seen.log.settings.answers.has_classes and status.judged
        if verdict is not None:
            status = replace(status, stopping=verdict.as_dict())
        if not has_shares:
            return status
        with self.assigner.model() as learner:
            return replace(status, shares=learner.shares()) if learner.state.is_open_to(viewer) else status

    def overview(self, *, viewer: str = "") -> Overview:
        """All that a report says, but for the model's estimates."""
        from sigmasearch.project.screening import audit_log

        with self._seen_by(viewer) as seen:
            log, status = seen.log, counts.count(seen)
            judged = counts.decided(log)
            return Overview(
                settings=log.settings,
                status=status,
                flow=flow.flow(self._store, log),
                classes=log.classes,
                verdict=audit_log.verdict(self._store, log),
                answers=[case.decision for case in judged],
                first_lines=[case.first for case in judged],
                events=[line for line in log.lines if not line.stage and line.kind != "sheet"],
            )

    def explain(self, id: str, *, viewer: str = "") -> Reason:
        """What the model thinks of an item, and why. It is withheld while any opinion is hidden."""
        position = self._store.tables.position(id)
        with self._seen_by(viewer) as seen:
            origin = seen.origin(seen.log.grouping.item_of(position))
            withheld = Reason(origin, None, "", [], [], {}, withheld=True)
            if not seen.log.snapshot().is_open_to(viewer):
                return withheld
        left = self._likely_left()
        with self.assigner.model() as learner:
            return learner.reason(position, origin, left) if learner.state.is_open_to(viewer) else withheld

    def predictions(self, ids: Iterable[str], *, viewer: str = "") -> dict[str, Prediction]:
        """By id, the answer that the model expects. There are none while any opinion is hidden."""
        positions = {id: self._store.tables.position(id) for id in ids}
        left = self._likely_left()
        with self.assigner.model() as learner:
            if not learner.state.is_open_to(viewer):
                return {}
            return dict(zip(positions, learner.predictions(positions.values(), left), strict=True))

    def materials(self) -> Materials:
        """What the items come with, apart from their text, so that a front end knows what to offer."""
        from sigmasearch.project.storage import arrays

        with self._store.reading() as log:
            stored = self._store.database, log.grouping.last_import
            return Materials(
                has_ids=any({"doi", "pmid"} & source.roles.keys() for source in self._store.sources),
                has_vectors=bool(arrays.arrays_with(stored[0], "vectors", stored[1])),
                hints=list(dict.fromkeys(name for name, *_ in arrays.stored_hints(*stored))),
                image_model=arrays.image_model(*stored),
            )

    def model_description(self, *, viewer: str = "") -> dict[str, Any]:
        """The "rule", "model", "solver" and "seed" in use, and a "description" in plain words."""
        with self.assigner.model() as learner:
            goal = learner.goal
            return {
                "rule": repr(goal.rule),
                "model": repr(goal.model),
                "solver": goal.solver,
                "seed": goal.seed,
                "description": goal.describe() if learner.state.is_open_to(viewer) else _WITHHELD,
            }

    def collection(self) -> Collection:
        """The items as the model sees them, for use with the rest of the library."""
        from sigmasearch.project.ranking.assembly import assemble

        with self._store.reading() as log:
            grouping = log.grouping
        return assemble(self._store, grouping, with_ids=True)
