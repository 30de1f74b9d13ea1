"""What a project holds before an import, read when it is first needed."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from sigmasearch.formats import Events, LinkRows, Records
from sigmasearch.project.contents import Content, SourceFile, by_source, fields_of
from sigmasearch.project.importing.locating import (
    Candidate,
    Located,
    candidates_of,
    describes_its_rows,
    is_ours,
    locate,
)
from sigmasearch.project.state.ledger import Snapshot
from sigmasearch.project.state.store import Store
from sigmasearch.project.storage.arrays import Arrays, arrays_with, citation_links, image_model, listed_links
from sigmasearch.project.storage.tables import FetchedWork


class SourceTable(NamedTuple):
    source: SourceFile
    fields: dict[str, list[str]]
    positions: list[int]


class Holdings:
    def __init__(self, store: Store, state: Snapshot) -> None:
        self._store, self._state = store, state
        self.grouping, self.settings = state.grouping, state.settings
        self.ids = store.tables.ids(self.grouping.records)
        self.sources = store.tables.sources()
        self.unsaved_embeddings = store.cache_folder / "embeddings"
        """Where an import keeps them until they are in the file, so that an interrupted one resumes."""

    @cached_property
    def contents(self) -> list[Content]:
        """Source by source."""
        return sorted(self._store.tables.contents(len(self.ids)), key=lambda content: content.source)

    @cached_property
    def tables(self) -> list[SourceTable]:
        return [
            SourceTable(
                self.sources[number], fields_of(self.sources[number], run), [each.position for each in run]
            )
            for number, run in by_source(self.contents)
        ]

    @cached_property
    def candidates(self) -> list[Candidate]:
        """One for each of `contents`."""
        return [
            candidate
            for source, fields, positions in self.tables
            for candidate in candidates_of(fields, source.roles, positions, self.ids)
        ]

    @cached_property
    def links(self) -> list[LinkRows]:
        return listed_links(self._store.database, self.grouping.last_import, len(self.ids))

    @cached_property
    def citations(self) -> list[LinkRows]:
        return citation_links(self._store.database, self.grouping.last_import, len(self.ids))

    @cached_property
    def events(self) -> list[Events]:
        return [Events(*each) for arrays in self._with("events") for each in arrays.load_json("events")]

    @cached_property
    def vector_width(self) -> int | None:
        imports = self._with("vectors")
        return int(imports[-1].load("vectors").shape[1]) if imports else None

    @cached_property
    def image_model(self) -> str:
        """The model that made the pictures' vectors, or ""."""
        return image_model(self._store.database, self.grouping.last_import)

    @cached_property
    def fetched(self) -> list[FetchedWork]:
        return self._store.tables.fetched()

    def narrowed(self, positions: Iterable[int]) -> Holdings:
        """The same project, with the contents of these records alone."""
        few = Holdings(self._store, self._state)
        few.contents = sorted(
            self._store.tables.contents_at(sorted(positions)), key=lambda content: content.source
        )
        return few

    def locate(self, sheet: Records) -> Located:
        """Find the records of a sheet's rows, without reading all records if the ids will do."""
        item_of = self.grouping.item_of
        if not describes_its_rows(sheet):
            return locate(sheet, [], self.ids, item_of)
        if is_ours(sheet):
            wanted = set(sheet.ids)
            named = [position for position, id in enumerate(self.ids) if id in wanted]
            members = {member for position in named for member in self.grouping.members(item_of(position))}
            few = self.narrowed(members).candidates
            located = locate(sheet, few, self.ids, item_of)
            if not located.failures:
                return located
        return locate(sheet, self.candidates, self.ids, item_of)

    def _with(self, name: str) -> list[Arrays]:
        return arrays_with(self._store.database, name, self.grouping.last_import)
