"""Write exports and batches, and read them back."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sigmasearch import formats
from sigmasearch.cautions import warn
from sigmasearch.project import files
from sigmasearch.project.answers import FULL_TEXT, FULL_TEXT_ANSWERS, SCREENING, SKIP, Stage
from sigmasearch.project.base import OpenProject
from sigmasearch.project.files import PathLike
from sigmasearch.project.importing.request import FileToImport
from sigmasearch.project.output import counts
from sigmasearch.project.screening import bulk
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.storage import leases
from sigmasearch.project.views import Item, Recorded


class Exchanging(OpenProject):
    def export(
        self, path: PathLike, relevant_only: bool = False, overwrite: bool = False, *, viewer: str = ""
    ) -> int:
        """Write every record with its decision and notes, and return the number of rows.

        Args:
            path: Its ending sets the format, which is one of `EXPORT_FORMATS`.
            relevant_only: Write one row for each item that screening kept and its full text did not lose.
            overwrite: Replace an existing file. A project is never replaced.
            viewer: Who will read it. Opinions that are hidden from them stay out, and so do the estimates.
        """
        from sigmasearch.formats.writers import check_suffix
        from sigmasearch.project.output.export import export_table

        path = Path(path).expanduser()
        files.check_output(path, overwrite, project=self.path)
        check_suffix(path)
        if relevant_only:
            self.settings.check_is_search("relevant items")
        length, estimates = self._estimates(viewer)
        with self._seen_by(viewer) as seen:
            caveats = counts.count(seen).caveats
            then = Viewer(self._store, seen.log.as_of(length), viewer)  # A copy, so that others can go on.
        table = export_table(then, estimates, relevant_only)
        size = len(table["id"])
        if path.suffix.lower() in (".csv", ".tsv"):
            # Excel needs a byte-order mark, which many programs read as part of the first column's name.
            # So that column is one that no program depends on.
            table = {"row": list(range(1, size + 1))} | table
        for warning in (*(caveats if relevant_only else ()), *formats.write_table(path, table)):
            warn(warning)
        return size

    def save_batch(
        self,
        path: PathLike,
        count: int,
        reviewer: str = "",
        overwrite: bool = False,
        *,
        stage: Stage = SCREENING,
    ) -> list[Item]:
        """Write the next items as a .csv, .tsv or .xlsx file to fill in. They are held for 14 days.

        The arguments are those of `next` and `export`.
        """
        from sigmasearch.formats.writers import check_suffix
        from sigmasearch.project.importing.sheet_rows import stamp
        from sigmasearch.project.output.export import batch_table

        path = Path(path).expanduser()
        check_suffix(path, (".csv", ".tsv", ".xlsx"))
        files.check_output(path, overwrite, project=self.path)
        with self._store.reading() as log:
            as_of, answers = stamp(log, stage), log.settings.answers.choices(log.settings.classes)
        items = self.assigner.deal(count, reviewer, stage, leases.BATCH_SECONDS)
        if items:
            answers = FULL_TEXT_ANSWERS if stage == FULL_TEXT else answers
            choices = {"decision": [*answers, SKIP]} if answers else {}
            for warning in formats.write_table(path, batch_table(items, as_of), choices=choices):
                warn(warning)
        return items

    def read_batch(
        self, source: Any, reviewer: str = "", column: str | None = None, *, stage: Stage = SCREENING
    ) -> Recorded:
        """Record a filled-in batch, an edited export, or any table of decisions. All is recorded, or none.

        Rows find their records by id, title or DOI. A row that is blank, or was not edited, records nothing.

        Args:
            source: A path or a data frame.
            reviewer: Whose opinions they are, where the table has no column that says so.
            column: The column of decisions, if there could be doubt.
            stage: What they are about. Our own batches and exports say that themselves.
        """
        from sigmasearch.project.importing.incoming import read_sheet
        from sigmasearch.project.importing.sheet_rows import reading_remarks, sheet_rows

        request = FileToImport(source, "labels", decisions=column, stage=stage, reviewer=reviewer)
        sheet = read_sheet(request, formats.Options())
        while True:  # Matching is slow, so it is done outside, and again if the records change meanwhile.
            held = self._holdings()
            located = held.locate(sheet.records)
            with self._written_by(reviewer) as viewer:
                if viewer.log.grouping.revision == held.grouping.revision:
                    rows = sheet_rows(viewer, sheet, located)
                    recorded = bulk.record(viewer, rows.edited, rows.unmatched)
                    if rows.memory:
                        self._store.append(
                            "sheet", viewer.name, note=sheet.records.name, detail={"rows": rows.memory}
                        )
                    break
        for remark in (*reading_remarks(sheet.records), *located.notes):
            warn(remark)
        unchanged = recorded.unchanged + rows.unchanged
        return replace(recorded, unchanged=unchanged, stale=rows.stale, problems=rows.problems)

    def _estimates(self, viewer: str) -> tuple[int, dict[str, list[Any]]]:
        """The length of the log, and the model's columns at that moment."""
        with self._store.reading() as log:
            state = log.snapshot()
        if state.is_open_to(viewer):
            left = self._likely_left()
            try:
                with self.assigner.model() as learner:
                    state = learner.state
                    return state.length, learner.estimator.columns(left) if state.is_open_to(viewer) else {}
            except Exception as error:  # The decisions must get out even so.
                warn(f"The export has no estimates, because the model failed: {error}", stacklevel=3)
        return state.length, {}
