"""An open project file, with a ledger that is kept in step with what any process writes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from sigmasearch.project.contents import SourceFile
from sigmasearch.project.plain_text import plain_title
from sigmasearch.project.state.ledger import Ledger, only_add
from sigmasearch.project.storage.database import FORMAT_VERSION, Database
from sigmasearch.project.storage.leases import Leases
from sigmasearch.project.storage.log import append_line, read_lines
from sigmasearch.project.storage.tables import Proposal, Tables


class _RollBackError(Exception):
    """Ends a rehearsal."""


class Store:
    def __init__(self, database: Database, cache_folder: Path) -> None:
        self.database = database
        self.cache_folder = cache_folder
        """For whatever is derived from the records and kept outside the file."""
        self.tables = Tables(database)
        self.leases = Leases(database)
        self.append = partial(append_line, database)
        """Write a line of the log, and return its number. The ledger follows at the next `refresh`."""
        self.sources: list[SourceFile] = []
        self.proposals: list[Proposal] = []
        self._copies_by_source: Counter[int] | None = None
        self._ledger = Ledger()
        self._is_current = False
        if database.version < FORMAT_VERSION:
            from sigmasearch.project.storage.migration import upgrade

            upgrade(database)

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """The present state. Other threads and writers wait, so do no slow work inside."""
        with self.database.transaction(write=False):
            self.refresh()
            yield self._ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """Like `reading`. All that is written inside reaches the disk, or none of it."""
        with self.database.lock:
            known = None
            try:
                with self.database.transaction(write=True):
                    self.refresh()
                    known = len(self._ledger.lines)
                    yield self._ledger
            except BaseException:
                if known is not None and known != len(self._ledger.lines):
                    self._is_current = False
                raise

    @contextmanager
    def rehearsing(self) -> Iterator[Ledger]:
        """Like `writing`, but nothing is kept. It works on a copy of the ledger, which saves a replay."""
        with self.database.lock:
            with self.reading() as log:
                kept = log, self.sources, self.proposals, self._copies_by_source
            self._ledger = log.as_of(len(log.stored))
            try:
                with suppress(_RollBackError), self.writing() as twin:
                    yield twin
                    raise _RollBackError
            finally:
                self._ledger, self.sources, self.proposals, self._copies_by_source = kept
                self._is_current = True

    def refresh(self) -> None:
        """Take in the lines that this or any other process has added."""
        ledger, was_current = self._ledger, self._is_current and bool(self._ledger.stored)
        self._is_current = False  # Stays so if this is interrupted.
        lines = read_lines(self.database, len(ledger.stored) if was_current else 1)
        # The last known line is read again: if it has changed, a backup was copied over the file.
        follows_on = was_current and lines[:1] == ledger.stored[-1:]
        if follows_on and only_add(lines[1:]):
            ledger.extend(lines[1:])
        else:
            if follows_on:
                ledger.rearrange(lines[1:], self.tables.duplicates())
            else:
                ledger.replay(
                    read_lines(self.database, 1) if was_current else lines, self.tables.duplicates()
                )
            self.sources, self.proposals = self.tables.sources(), self.tables.proposals()
            self._copies_by_source = None
        self._is_current = True

    def heading(self, position: int) -> tuple[str, str]:
        """A record's id, and what to call it in a list: its title, the start of its text, or its name."""
        id, title = self.tables.heading(position)
        if not title and any(source.name_column for source in self.sources):
            for content in self.tables.contents_at([position]):
                source = self.sources[content.source]
                title = content.other_fields(source, blind=True).get(source.name_column, "")
        return id, plain_title(title)

    def copies_by_source(self) -> Counter[int]:
        """How many of each source's records are copies of another record."""
        if self._copies_by_source is None:
            self._copies_by_source = Counter(self.tables.sources_at(self._ledger.grouping.merges).values())
        return self._copies_by_source
