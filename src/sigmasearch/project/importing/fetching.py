"""Ask OpenAlex for references, missing abstracts, and the works that relevant ones cite or are cited by."""

import json
import os
import zlib
from collections.abc import Callable, Iterable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sigmasearch import progress
from sigmasearch.errors import InputError
from sigmasearch.phrases import counted
from sigmasearch.project.importing.adding import Importing
from sigmasearch.project.importing.request import FileToImport
from sigmasearch.project.views import ImportSummary, Lead, Notice

if TYPE_CHECKING:
    from sigmasearch.collection.duplicates import Reference
    from sigmasearch.formats.openalex import Row
    from sigmasearch.project.importing.holdings import Holdings

CHASED_SOURCE = "Citation chasing"
_NOTHING_ELSE = "Nothing else is sent, but for your API key if you give one."


class Fetching(Importing):
    def fetch_notice(self) -> Notice:
        """What `fetch_references` would send, to show before asking for it. This sends nothing."""
        from sigmasearch.project.importing.lookups import unasked

        held = self._holdings()
        count = len(unasked(held))
        if count:
            text = f"This sends the DOI or PubMed id of {counted(count, 'record')} to {{}}. {_NOTHING_ELSE}"
        elif held.fetched:
            text = "OpenAlex has been asked about every record that has a DOI or a PubMed id."
        else:
            text = "There is nothing to fetch: no record without references has a DOI or a PubMed id."
        return _notice(text, count)

    def fetch_references(
        self,
        reviewer: str = "",
        *,
        api_key: str | None = None,
        key: str | None = None,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> ImportSummary:
        """Get the records' references from OpenAlex, which become links, and fill in missing abstracts.

        It sends what `fetch_notice` says. It is an import, so `undo_import` takes it back.

        Args:
            reviewer: Who asked for it, for the log.
            api_key: By default OPENALEX_API_KEY from the environment. It is never stored or shown.
            key: As in `add`.
            on_progress: Called with the records done and their total. It may raise to stop the work.

        Raises:
            OpenAlexError: The service refused or failed. Nothing has changed, and the next call resumes.
        """
        from sigmasearch.formats import Inputs, Options
        from sigmasearch.formats.openalex import OpenAlex
        from sigmasearch.project.importing.incoming import Incoming
        from sigmasearch.project.importing.lookups import Rounds, question, unasked

        def fetched() -> Incoming:
            wanted = {question(each): each for each in unasked(self._holdings()).values()}
            if not wanted:
                raise InputError(self.fetch_notice().text)
            answers = {asked: work for asked, work in rounds.load().items() if asked in wanted}
            left = [asked for asked in wanted if asked not in answers]
            with progress.task("Asking OpenAlex", len(wanted)) as advance:
                advance(len(answers))
                for rows, found in OpenAlex(api_key).look_up([wanted[asked] for asked in left]):
                    fresh = {left[row]: found.get(row, {}) for row in rows}
                    rounds.keep(fresh)
                    answers |= fresh
                    advance(len(fresh))
                    if on_progress is not None:
                        on_progress(len(answers), len(wanted))
            return Incoming(Inputs([], [], Options()), [], fetched=answers)

        rounds = Rounds(self.cache_folder)
        summary = self._import_once(fetched, reviewer, key)
        rounds.forget()
        return summary

    def chase_notice(self) -> Notice:
        """What `chase_citations` would send, to show before asking for it. This sends nothing."""
        known, to_look_up = self._seeds(self._holdings())
        count = len(known) + len(to_look_up)
        if not count:
            return _notice("Citation chasing starts from relevant items with a DOI or a PubMed id.", 0)
        return _notice(
            f"This sends the ids of {counted(count, 'relevant item')}, and of the works that they cite, "
            f"to {{}}. {_NOTHING_ELSE}",
            count,
        )

    def chase_citations(self, most: int = 200, *, api_key: str | None = None) -> list[Lead]:
        """The works outside the project that its relevant items cite or are cited by, best first.

        It sends what `chase_notice` says, and changes nothing. `add_leads` adds the chosen works.

        Args:
            most: How many to give.
            api_key: As in `fetch_references`.
        """
        from sigmasearch.formats.openalex import OpenAlex, chase

        if most < 1:
            raise InputError(f"Ask for at least 1 work, not {most}.")
        held, service = self._holdings(), OpenAlex(api_key)
        seeds, to_look_up = self._seeds(held)
        if not (seeds or to_look_up):
            raise InputError(self.chase_notice().text)
        with progress.task("Chasing citations", 2) as advance:
            seeds += [work for each in service.look_up(to_look_up) for work in each.found.values()]
            advance(1)
            found = chase(service, seeds, [each.reference for each in held.candidates], most)
        rows = [lead.work | {"cited_by": lead.cited_by, "cites": lead.cites} for lead in found]
        self.cache_folder.mkdir(exist_ok=True)
        self._leads_file().write_text(json.dumps(rows), encoding="utf-8")
        return self.leads()

    def leads(self) -> list[Lead]:
        """What the last `chase_citations` gave, less the works added since. This sends nothing."""
        return [Lead(**{each.name: row[each.name] for each in fields(Lead)}) for row in self._open_leads()]

    def add_leads(self, ids: Iterable[str], reviewer: str = "", *, key: str | None = None) -> ImportSummary:
        """Add some of the `leads` as a source of their own, which PRISMA counts under other methods.

        Args:
            ids: Their `Lead.id`s.
            reviewer: Who added them, for the log.
            key: As in `add`.
        """
        from sigmasearch.formats import Inputs, Options
        from sigmasearch.formats.openalex import works_as_records
        from sigmasearch.project.importing.incoming import Incoming, Sheet
        from sigmasearch.project.importing.lookups import WORK_PREFIX

        def chosen() -> Incoming:
            rows, works = {row["id"]: row for row in self._open_leads()}, []
            for id in dict.fromkeys([ids] if isinstance(ids, str) else ids):
                if id not in rows:
                    raise InputError(f'"{id}" is not among the works that citation chasing last listed.')
                work = {name: cell for name, cell in rows[id].items() if isinstance(cell, str)}
                works.append(work | {"id": WORK_PREFIX + id})
            if not works:
                raise InputError("Choose at least one work to add.")
            records = works_as_records(works, CHASED_SOURCE)
            return Incoming(
                Inputs([records], [], Options()), [Sheet(records, FileToImport(None, chased=True))]
            )

        return self._import_once(chosen, reviewer, key)

    def _seeds(self, held: Holdings) -> tuple[list[Row], list[Reference]]:
        """For each relevant item, its work in OpenAlex, or else a record by which to look that up."""
        from sigmasearch.project.importing.lookups import known_works, unasked

        held.settings.check_is_search("relevant items to chase citations from")
        with self._store.reading() as log:
            relevant = list(map(held.grouping.members, log.included()))
        held = held.narrowed(member for members in relevant for member in members)
        works, references = known_works(held), unasked(held)
        seeds, to_look_up = [], []
        for members in relevant:
            if known := [works[each] for each in members if each in works]:
                seeds.append(known[0])
            else:
                to_look_up += [references[each] for each in members if each in references][:1]
        return seeds, to_look_up

    def _leads_file(self) -> Path:
        """Named after the project's first import, since a project that it replaced may have left a list."""
        with self._store.reading() as log:
            first = next(line for line in log.lines if line.kind == "import")
        return self.cache_folder / f"leads-{zlib.crc32(str(first.detail).encode())}.json"

    def _open_leads(self) -> list[dict[str, Any]]:
        from sigmasearch.project.importing.lookups import WORK_PREFIX

        try:
            rows = json.loads(self._leads_file().read_bytes())
        except OSError, ValueError:
            return []
        return [row for row in rows if self._store.tables.find(WORK_PREFIX + row["id"]) is None]


def _notice(text: str, records: int) -> Notice:
    """`text` may have {} in place of the service."""
    from sigmasearch.formats.openalex.connection import ADDRESS, ADDRESS_VARIABLE, KEY_VARIABLE

    address = os.environ.get(ADDRESS_VARIABLE) or ADDRESS
    has_key = bool(os.environ.get(KEY_VARIABLE, "").strip())
    return Notice(text.format(f"OpenAlex ({address})"), records, address, has_key)
