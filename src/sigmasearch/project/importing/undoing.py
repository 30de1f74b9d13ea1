"""List the imports, and take one back."""

import uuid

from sigmasearch.errors import InputError
from sigmasearch.phrases import counted
from sigmasearch.project.base import OpenProject
from sigmasearch.project.errors import ConfirmationNeeded
from sigmasearch.project.state.ledger import Ledger
from sigmasearch.project.storage.log import Line
from sigmasearch.project.views import ImportSummary


class UndoingImports(OpenProject):
    def imports(self) -> list[ImportSummary]:
        """Every import, oldest first, also those that were undone."""
        with self._store.reading() as log:
            summaries = []
            for number, (text, report) in self._store.tables.reports().items():
                line, undone = log.line(number), number in log.void
                can_undo = not (undone or _obstacle(log, line))
                summaries.append(
                    ImportSummary(line.time, text, report, number, line.request, undone, can_undo)
                )
            return summaries

    def undo_import(
        self, number: int | None = None, reviewer: str = "", *, force: bool = False
    ) -> ImportSummary:
        """Take out all that an import brought: its records, links, vectors, hints, decisions and notes.

        Imports are undone newest first, but one of decisions alone can go at any time.

        Args:
            number: Its `ImportSummary.number`. By default, the last one that stands.
            reviewer: Who undid it, for the log.
            force: Go ahead although work on its records goes with them. Else `ConfirmationNeeded` is raised.
        """
        store = self._store
        with store.writing() as log:
            standing = _standing_imports(log)
            line = (
                standing[-1]
                if number is None
                else next((each for each in standing if each.number == number), None)
            )
            if line is None:
                raise InputError(
                    f"There is no import {number} to undo. `sigmasearch history --imports` lists them."
                )
            if obstacle := _obstacle(log, line):
                raise InputError(obstacle)
            earlier = [each for each in standing if each.number < line.number and _changes_items(each)]
            left = earlier[-1].detail["records"] if _changes_items(line) else log.grouping.records
            later = [each for each in log.lines[line.number :] if each.number not in log.void]
            about_its_records = [each for each in later if each.is_about_records_from(left)]
            if not force:
                _check_no_work_is_lost(log, line, about_its_records)
            ids = {each.position: store.tables.id(each.position) for each in about_its_records}
            detail = {"undoes": line.number, "records": left, "ids": ids, "revision": uuid.uuid4().hex}
            with self._guarding_audit(log, force):
                store.append("withdraw", log.name(reviewer), note=line.note, detail=detail)
                store.tables.remove_import(line.number, left)
                store.leases.outdate("picked")
            return next(each for each in self.imports() if each.number == line.number)


def _standing_imports(log: Ledger) -> list[Line]:
    return [line for line in log.lines if line.kind == "import" and line.number not in log.void]


def _changes_items(line: Line) -> bool:
    return "revision" in line.detail


def _obstacle(log: Ledger, line: Line) -> str:
    """Why an import cannot be undone now, or ""."""
    if line == _standing_imports(log)[0]:
        return "The first import made the project, so it cannot be undone. Create the project afresh instead."
    if _changes_items(line) and line.number != log.grouping.last_import:
        return f"Import {log.grouping.last_import} came later and builds on this one. Undo that first."
    return ""


def _check_no_work_is_lost(log: Ledger, imported: Line, about_its_records: list[Line]) -> None:
    work = [
        line
        for line in about_its_records
        if line.detail.get("import") != imported.number
        and line.kind != "undo"
        and (line.note or line.number not in log.undone)
    ]
    if work:
        records = counted(len({line.position for line in work}), "record")
        raise ConfirmationNeeded(
            f"People have since judged, noted, merged or parted {records} of this import. "
            "That work would go with them, and stay only in the log."
        )
