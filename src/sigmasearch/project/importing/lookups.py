"""What OpenAlex has said of a project's records, and what there is still to ask."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sigmasearch.collection.duplicates import Reference
from sigmasearch.collection.duplicates.plain import plain_frame
from sigmasearch.formats import standard
from sigmasearch.formats.openalex import Row, short_id
from sigmasearch.project.importing.holdings import Holdings
from sigmasearch.project.storage.tables import FetchedWork

WORK_PREFIX = "https://openalex.org/"

type Answers = dict[str, Row]
"""By `question`, the work that OpenAlex gave, or an empty row if it knew none."""


def question(reference: Reference) -> str:
    """A key by content, so that an answer stays with its record whatever is imported meanwhile."""
    return json.dumps([reference.doi, reference.pmid, reference.title])


def known_works(held: Holdings) -> dict[int, Row]:
    """By position, the "id" and "references" of the records that were fetched, or came from OpenAlex."""
    works = {each.position: {"id": each.work, "references": each.cited} for each in held.fetched if each.work}
    for source, fields, positions in held.tables:
        ids = fields.get(source.roles.get("id", ""), ())
        lists = standard.cited_works(fields, source.roles)
        if ids and any(lists):  # OpenAlex's exports as tables may leave the references out.
            for position, id, cited in zip(positions, ids, lists, strict=True):
                if re.fullmatch(rf"{WORK_PREFIX}W\d+", id):
                    works.setdefault(position, {"id": short_id(id), "references": cited})
    return works


def unasked(held: Holdings) -> dict[int, Reference]:
    """By position, the records with a DOI or a PubMed id that OpenAlex has not been asked about."""
    settled = {*known_works(held), *(each.position for each in held.fetched)}
    waiting = [
        each
        for each in held.candidates
        if each.position not in settled and each.reference.kind == "reference"
    ]
    ids = plain_frame([each.reference for each in waiting]).select("doi", "pmid").rows() if waiting else []
    return {each.position: each.reference for each, own in zip(waiting, ids, strict=True) if any(own)}


def fetched_works(answers: Answers, held: Holdings) -> Iterator[FetchedWork]:
    """The rows to store. An abstract is taken only for a record without one."""
    without_text = {content.position for content in held.contents if not content.text}
    for position, reference in unasked(held).items():
        work = answers.get(question(reference))
        if work is not None:
            abstract = work.get("abstract", "") if position in without_text else ""
            yield FetchedWork(position, work.get("id", ""), work.get("references", ""), abstract)


class Rounds:
    """The answers of a fetch that has not ended, kept beside the project so that it can resume.

    A missing, damaged or unwritable file only means asking again.
    """

    def __init__(self, cache_folder: Path) -> None:
        self._path = cache_folder / "openalex-rounds.jsonl"

    def load(self) -> Answers:
        answers: Answers = {}
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):
                    answers |= json.loads(line)
        return answers

    def keep(self, answers: Mapping[str, Row]) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"\n{json.dumps(answers)}")  # The line before may have been cut short.

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()
