"""Read a simulation's items and their right answers.

Labels in a column, or by id, go with the rows as they are. Any others must be matched to the records by
their content, which a project's importer does. Those files go through a temporary project, so their
duplicates are merged as in a real review.
"""

import os
import tempfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sigmasearch import formats
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.project import FileToImport, Project
from sigmasearch.project.answers import NO, YES, GoalName
from sigmasearch.project.files import is_project


class Labelled(NamedTuple):
    items: Collection
    labels: Any
    """By id, or the name of their column."""
    notes: list[str]
    decimal: str | None = None
    """The decimal mark of labels that are still as typed, if it was given."""


@dataclass(frozen=True, kw_only=True)
class LabelledFiles:
    """The arguments of `Dataset.read` that say what to read."""

    records: Sequence[Any]
    edges: Any
    vectors: Any
    labels: Any
    hints: Any
    included: Any
    excluded: Any
    image_model: Any
    per_file: Any
    options: formats.Options

    def read(self) -> Labelled:
        if any(_is_path(each) and is_project(Path(each).expanduser()) for each in self.records):
            return self._from_project_file()
        if self.included or self.excluded:
            return self._through_a_project("search")
        self._check_is_complete()
        goal = self._goal_for_matching() if self.records else None
        return self._through_a_project(goal) if goal else self._by_id()

    def _check_is_complete(self) -> None:
        if not self.records and not self.edges:
            raise InputError("There is nothing to simulate on. Give files of records, or --edges, or both.")
        if self.labels is None and self.options.label_column is None:
            raise InputError(
                "A simulation needs the right answers. Give --labels FILE (an id and a label on each line) "
                "or --included FILE, or name a column of the records with --label-column."
            )
        if self.records and _is_path(self.labels) and not Path(self.labels).expanduser().exists():
            raise InputError(
                f"There is no file {self.labels}. For a column of the records, use --label-column."
            )

    def _goal_for_matching(self) -> GoalName | None:
        """The goal of a project that could hold these labels, or None if ids and columns will do."""
        from sigmasearch.formats.decisions.tools import TOOLS

        hints_lack_ids = self.hints is not None and "id" not in self._hint_sheet.columns
        column = self.options.label_column or ""
        if column.casefold() in map(str.casefold, TOOLS):
            return "search"
        if self.labels is None and not hints_lack_ids:
            return None
        source = self.records[0] if self.labels is None else self.labels
        try:
            sheet, offer = formats.read_decisions(source, options=self.options)
        except InputError:  # Rows with no id, title or DOI may still be the very rows of the records.
            return None
        if offer.name in TOOLS:
            return "search"
        if "id" in sheet.columns and not hints_lack_ids:
            return None
        are_numbers = formats.column_numbers([vote.answer for vote in offer.votes]) is not None
        return "regress" if are_numbers else "classify"

    def _by_id(self) -> Labelled:
        # With a file of hints, the option names a column of that file, and not of the records.
        options = self.options if self.hints is None else replace(self.options, hint_column=())
        read = partial(
            formats.read,
            *self.records,
            edges=self.edges,
            vectors=self.vectors,
            image_model=self.image_model,
            per_file=self.per_file,
            **asdict(options),
        )
        known: Any
        notes: list[str]
        if self.labels is None:
            items, known, notes = read(), options.label_column, []
        else:
            items, known, notes = _with_labels_file(read, self.labels, options, bool(self.records))
        if self.hints is not None:
            items, more = _with_hints(items, self._hint_sheet)
            notes = [*notes, *more]
        return Labelled(items, known, notes, options.decimal)

    @cached_property
    def _hint_sheet(self) -> formats.Records:
        from sigmasearch.project.importing.incoming import read_hints

        return read_hints(self.hints, self.options)

    def _from_project_file(self) -> Labelled:
        others = (self.edges, self.labels, self.hints, self.included, self.excluded, self.image_model)
        has_others = len(self.records) > 1 or self.vectors is not None or any(others)
        if has_others or self.options != formats.Options():
            raise InputError(
                "A project holds its items and their labels, so give no other files or reading options. "
                "`sigmasearch add` adds them to it."
            )
        with Project(self.records[0]) as project:
            return Labelled(project.collection(), _labels_of(project), [])

    def _through_a_project(self, goal: GoalName) -> Labelled:
        from sigmasearch.formats.inputs import several

        decided = [FileToImport(path, all_decided=YES) for path in several(self.included)]
        decided += [FileToImport(path, all_decided=NO) for path in several(self.excluded)]
        with (
            tempfile.TemporaryDirectory() as folder,
            Project.create(
                Path(folder, "simulation.sigma"),
                *self.records,
                *decided,
                goal=goal,
                edges=self.edges,
                vectors=self.vectors,
                labels=self.labels,
                hints=self.hints,
                image_model=os.fspath(self.image_model or ""),
                per_file=self.per_file,
                **asdict(self.options),
            ) as project,
        ):
            items, labels, report = project.collection(), _labels_of(project), project.imports()[0].text
        *notes, _size = [line for line in report.splitlines() if not line.startswith(" ")]
        if not self.excluded and self.labels is None and self.options.label_column is None:
            notes.append(f"Took the other {len(items) - len(labels):,} items as excluded.")
            labels = {id: labels.get(str(id), NO) for id in items.ids}
        return Labelled(items, labels, notes)


def _labels_of(project: Project) -> dict[Any, str]:
    """The decisions as the project's own model takes them, to which a maybe is a yes."""
    as_told = project.settings.answers.as_told
    return {id: as_told(decision) for id, decision in project.decisions().items()}


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _with_labels_file(
    read: Callable[..., Collection], file: Any, options: formats.Options, has_records: bool
) -> tuple[Collection, Mapping[str, str], list[str]]:
    """The items, including those that only the file names; their labels; and notes on the matching."""
    read_labels = partial(formats.read_labels, file, options.label_column, options=options)
    if not has_records:
        known = read_labels()
        items = read(ids=known.listed)
        if items.links is not None and items.has_links:
            linked = list(compress(items.ids, np.diff(items.links.indptr)))
            if not any(each in known for each in linked):
                raise no_match(linked, list(known))
        return items, known, known.notes
    items = read()
    known = read_labels(ids=map(str, items.ids))
    extra = known.unmatched
    if not known:
        raise no_match(items.ids, extra)
    if not extra:
        return items, known, known.notes
    items = read(ids=extra)
    known = read_labels(ids=map(str, items.ids))
    return items, known, [*known.notes, f"{len(extra):,} labelled ids, such as {extra[0]!r}, have no record."]


def _with_hints(items: Collection, sheet: formats.Records) -> tuple[Collection, list[str]]:
    """The items with the sheet's hints, which are matched by id, and notes on the matching."""
    rows = {item: row for row, item in enumerate(sheet.ids)}
    if len(rows) < len(sheet):
        raise InputError(f"{sheet.name}: each row of hints needs an id of its own.")
    strays = [*rows.keys() - set(items.ids)]
    if len(strays) == len(rows):
        raise InputError(f"{sheet.name}: no hint belongs to an item, whose ids look like {items.ids[0]!r}.")
    places = [rows.get(str(item), -1) for item in items.ids]
    for name, scores in sheet.hints.items():
        items = items.with_hint(name, np.append(scores, np.nan)[places])
    if not strays:
        return items, []
    return items, [f"Left out the hints of {len(strays):,} ids, such as {min(strays)!r}, that name no item."]


def no_match(ids: Sequence[Hashable], labelled: Sequence[Hashable]) -> InputError:
    example = f"look like {labelled[0]!r}" if labelled else "are missing"
    return InputError(
        f"No label belongs to an item: ids look like {ids[0]!r}, but those of the labels {example}."
    )
