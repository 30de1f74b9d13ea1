"""What all the parts of `Project` share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from sigmasearch.errors import InputError
from sigmasearch.project.files import PathLike, cache_folder_of
from sigmasearch.project.output.keywords import KeywordIndex
from sigmasearch.project.screening.assignment import Assigner
from sigmasearch.project.settings import Settings
from sigmasearch.project.state.ledger import Ledger
from sigmasearch.project.state.store import Store
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.storage.database import Database

if TYPE_CHECKING:
    from sigmasearch.project.importing.holdings import Holdings


def page(limit: int | None, offset: int) -> slice:
    """The part of a list that a caller asks for. Without a limit, it is all from the offset on."""
    if min(limit or 0, offset) < 0:
        raise InputError("A limit or an offset cannot be negative.")
    return slice(offset, None if limit is None else offset + limit)


class OpenProject:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.cache_folder = cache_folder_of(self.path)
        self._store = Store(Database.open(self.path), self.cache_folder)
        self._keywords = KeywordIndex(self._store)
        self.assigner = Assigner(self._store)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def settings(self) -> Settings:
        with self._store.reading() as log:
            return log.settings

    @property
    def classes(self) -> tuple[str, ...]:
        """Those in the settings and those that answers use, in the order in which they first appeared."""
        with self._store.reading() as log:
            return log.classes

    @property
    def class_slots(self) -> tuple[str, ...]:
        """`classes`, with "" where one has gone, so that a key bound to a place never changes its class."""
        with self._store.reading() as log:
            return log.class_slots

    @contextmanager
    def _seen_by(self, viewer: str) -> Iterator[Viewer]:
        with self._store.reading() as log:
            yield Viewer(self._store, log, viewer)

    @contextmanager
    def _written_by(self, reviewer: str) -> Iterator[Viewer]:
        with self._store.writing() as log:
            yield Viewer(self._store, log, reviewer)

    def _holdings(self) -> Holdings:
        from sigmasearch.project.importing.holdings import Holdings

        with self._store.reading() as log:
            state = log.snapshot()
        return Holdings(self._store, state)

    def _guarding_audit(self, log: Ledger, force: bool) -> AbstractContextManager[None]:
        if not log.audits:
            return nullcontext()
        from sigmasearch.project.screening.audit_log import guarding_evidence

        return guarding_evidence(self._store, log, force)

    def _likely_left(self) -> float | None:
        """The outlook's estimate of the relevant items not yet found, to which probabilities should sum."""
        from sigmasearch.project.screening.audit_log import verdict
        from sigmasearch.stopping import Assessment

        with self._store.reading() as log:
            found = verdict(self._store, log)
            return found.outlook.likely_left if isinstance(found, Assessment) else None
