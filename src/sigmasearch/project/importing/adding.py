"""Create a project, add to it, and look before doing so."""

import tempfile
import uuid
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sigmasearch.errors import InputError, SigmaSearchError
from sigmasearch.project import files
from sigmasearch.project.files import PathLike
from sigmasearch.project.importing.request import as_requests
from sigmasearch.project.importing.undoing import UndoingImports
from sigmasearch.project.settings import Settings
from sigmasearch.project.state.store import Store
from sigmasearch.project.storage.database import Database
from sigmasearch.project.views import ImportSummary, Preview

if TYPE_CHECKING:
    from sigmasearch.project.importing.incoming import Incoming


class Importing(UndoingImports):
    @classmethod
    def create(
        cls,
        path: PathLike,
        *records: Any,
        settings: Settings | None = None,
        overwrite: bool = False,
        **options: Any,
    ) -> Self:
        """Create a project, and open it. The file appears only when it is complete.

        Args:
            path: The file to make.
            *records: As in `add`.
            settings: What the project is for. Its fields may also be keywords, as in `goal="classify"`.
            overwrite: Replace an existing project, with all its judgements. No other file is ever replaced.
            **options: As in `add`.
        """
        path = Path(path).expanduser()
        settings = _with_keywords(settings, options)
        files.check_new_project(path, overwrite)
        draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.draft")
        try:
            with closing(Database.create(draft, str(path))) as database:
                _import(_started(database, path, settings), records, options)
            files.check_new_project(path, overwrite)
            # SQLite would replay an earlier project's journal into this one.
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return cls(path)

    def add(self, *records: Any, key: str | None = None, **options: Any) -> ImportSummary:
        """Import records, links, vectors, hints or decisions. A failed import changes nothing.

        Args:
            *records: Paths, data frames, `FileToImport`s, or one `Collection`.
            key: Repeating a call with the same key imports nothing, and gives the first summary.
            **options: The keywords of `sigmasearch.read`, such as `edges` and `vectors`, and these:
                `labels`, a file of decisions, and `label_column`, their column or tool there or else in the
                records; `hints`, a file of scores, with `hint_column`; `reviewer`, who imports; `images`, a
                collection's pictures as bytes; and `images_within`, a folder outside which no picture is
                opened.
        """
        reviewer = options.pop("reviewer", "")
        return self._import_once(lambda: _incoming(records, options), reviewer, key)

    def add_hint(self, name: str, scores: Mapping[str, float | None]) -> ImportSummary:
        """Give the model an outside score for some or all items. It learns how far to trust it.

        A hint is never a decision, and never evidence for a stop.

        Args:
            name: What to call it. New scores under a known name replace the earlier ones.
            scores: By id. Higher means likelier.
        """
        import polars as pl

        if name.strip().casefold() in ("", "id"):
            raise InputError(f'A hint needs a name of its own, such as "judge", and not "{name}".')
        rows = [(str(id), "" if score is None else str(score)) for id, score in scores.items()]
        table = pl.DataFrame(rows, {"id": pl.String, name: pl.String}, orient="row")
        return self.add(hints=table, hint_column=name)

    def preview(self, *records: Any, **options: Any) -> Preview:
        """What `add` would do with the same arguments. Nothing is written, and bad input raises nothing."""
        return _preview(self._store, records, options)

    @staticmethod
    def preview_new(*records: Any, settings: Settings | None = None, **options: Any) -> Preview:
        """What `create` would do with the same arguments, but for the path."""
        settings = _with_keywords(settings, options)
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(Database.create(Path(folder, "preview"), "The preview")) as database,
        ):
            return _preview(_started(database, Path(folder, "preview"), settings), records, options)

    def _import_once(self, read: Callable[[], Incoming], reviewer: str, key: str | None) -> ImportSummary:
        """Import what `read` gives, unless a request with this key has been met already."""
        from sigmasearch.project.importing.run import run_import

        with self._store.reading() as log:
            is_repeat = key in log.requests
        summary = None if is_repeat else run_import(self._store, read(), reviewer, key)
        summary = summary or next((each for each in self.imports() if each.key == key), None)
        if summary is None:
            raise InputError(f'The request key "{key}" was already used for something else.')
        return summary


def _with_keywords(settings: Settings | None, options: dict[str, Any]) -> Settings:
    """Move the fields of `Settings` out of the options."""
    keywords = {field.name: options.pop(field.name) for field in fields(Settings) if field.name in options}
    settings = replace(settings or Settings(), **keywords)
    if settings.recall_target != Settings.recall_target:
        settings.check_is_search("a recall target")
    return settings


def _started(database: Database, path: Path, settings: Settings) -> Store:
    store = Store(database, files.cache_folder_of(path))
    with store.writing():
        store.append("settings", detail=asdict(settings))
    return store


def _incoming(records: tuple[Any, ...], options: dict[str, Any]) -> Incoming:
    from sigmasearch.project.importing.incoming import read_incoming

    requests = as_requests(records, options)
    return read_incoming(requests, **options)


def _import(
    store: Store, records: tuple[Any, ...], options: dict[str, Any], *, dry_run: bool = False
) -> ImportSummary | None:
    from sigmasearch.project.importing.run import run_import

    reviewer, key = options.pop("reviewer", ""), options.pop("key", None)
    return run_import(store, _incoming(records, options), reviewer, key, dry_run=dry_run)


def _preview(store: Store, records: tuple[Any, ...], options: dict[str, Any]) -> Preview:
    from sigmasearch.formats import Options
    from sigmasearch.project.importing.preview import preview_file

    options.pop("key", None)
    requests = as_requests(records, options)
    shared = Options(
        **{field.name: options[field.name] for field in fields(Options) if field.name in options}
    )
    among_others = sum(request.likely_role == "records" for request in requests) > 1
    previews = [preview_file(request, shared, among_others) for request in requests]
    problem = next((each.problem for each in previews if each.problem), "")
    if problem:
        return Preview(previews, None, problem)
    try:
        return Preview(previews, _import(store, tuple(requests), options, dry_run=True))
    except SigmaSearchError as error:
        return Preview(previews, None, str(error))
