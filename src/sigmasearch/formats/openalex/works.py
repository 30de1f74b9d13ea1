"""Find works in OpenAlex by their ids.

The service takes up to 100 values in one filter, and gives up to 100 works on a page, which a cursor follows.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

import polars as pl

from sigmasearch.collection.duplicates import Reference, compare
from sigmasearch.collection.duplicates.plain import plain_frame
from sigmasearch.errors import InputError
from sigmasearch.formats.columns.records import records_from
from sigmasearch.formats.openalex.connection import Connection, OpenAlexError
from sigmasearch.formats.options import Options
from sigmasearch.formats.parts import Records
from sigmasearch.formats.readers.openalex import work_row
from sigmasearch.formats.readers.references import reference_table

Row = dict[str, str]
"""A work under the standard names. Its "id" is like W123, and "references" lists such ids."""

_BATCH = 100
_LONGEST_FILTER = 3500  # Characters. Servers refuse long addresses.
_FIELDS = (
    "id,doi,ids,title,publication_year,type,language,biblio,primary_location,authorships,"
    "abstract_inverted_index,referenced_works"
)


class Lookup(NamedTuple):
    """What one round of requests found."""

    asked: list[int]
    """The positions of the records that it covered, found or not."""
    found: dict[int, Row]


class OpenAlex:
    """A connection to the service.

    Args:
        key: An API key; by default OPENALEX_API_KEY from the environment. It appears in no message.
        address: By default SIGMASEARCH_OPENALEX_URL from the environment, or else the public service.
        timeout: Seconds to wait for an answer.
        sleep: Waits before a request is repeated.
    """

    def __init__(
        self,
        key: str | None = None,
        address: str | None = None,
        timeout: float = 30,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._get = Connection(key, address, timeout, sleep).get

    def look_up(self, records: Sequence[Reference]) -> Iterator[Lookup]:
        """Find each record's work by its DOI or else its PubMed id, a hundred records at a time.

        A caller that keeps each round can resume after a failure. Records with neither id are in no round.
        """
        ids = plain_frame(records).select("doi", "pmid").with_row_index("position")
        for batch in ids.filter((pl.col("doi") != "") | (pl.col("pmid") != "")).iter_slices(_BATCH):
            found: dict[int, Row] = {}
            for field in ("doi", "pmid"):
                wanted = {
                    row: value
                    for row, value in batch.select("position", field).rows()
                    if value and row not in found
                }
                works: dict[str, list[Row]] = {}
                for work in self._works_with(field, wanted.values()):
                    works.setdefault(work[field].lower(), []).append(work)
                pairs = [(row, work) for row, value in wanted.items() for work in works.get(value, ())]
                found |= _same_works(records, pairs, field)
            yield Lookup(batch["position"].to_list(), found)

    def works(self, ids: Iterable[str]) -> dict[str, Row]:
        """By OpenAlex id, the works that exist. One that was merged comes as the work that it became."""
        wanted = list(dict.fromkeys(map(short_id, ids)))
        found = {work["id"]: work for work in self._works_with("openalex", wanted)}
        for missing in (each for each in wanted if each not in found):
            if work := self._get(f"/works/{missing}", {"select": _FIELDS}):
                found[missing] = _row(work)
        return {each: found[each] for each in wanted if each in found}

    def citing(self, ids: Iterable[str]) -> Iterator[Row]:
        """The works that cite any of these, each once. Only their "id" and "references" are fetched."""
        seen = set()
        for work in self._works_with("cites", map(short_id, ids), "id,referenced_works"):
            if work["id"] not in seen:
                seen.add(work["id"])
                yield work

    def _works_with(self, field: str, values: Iterable[str], select: str = _FIELDS) -> Iterator[Row]:
        batch: list[str] = []
        for value in dict.fromkeys(values):
            if re.search(r"[,|+:<>!*]", value):  # These have a meaning in a filter, and some DOIs hold them.
                work = self._get(f"/works/{field}:{quote(value)}", {"select": _FIELDS})
                yield from [_row(work)] if work else []
                continue
            if len(batch) == _BATCH or len(quote("|".join([*batch, value]), safe="/|")) > _LONGEST_FILTER:
                yield from self._pages(field, batch, select)
                batch = []
            batch.append(value)
        yield from self._pages(field, batch, select)

    def _pages(self, field: str, values: list[str], select: str) -> Iterator[Row]:
        query = {"filter": f"{field}:{'|'.join(values)}", "per_page": str(_BATCH), "select": select}
        cursor, count = "*" if values else None, 0
        while cursor:
            page = self._get("/works", query | {"cursor": cursor}) or {}
            if not isinstance(page.get("results"), list) or not isinstance(page.get("meta"), dict):
                raise OpenAlexError("OpenAlex sent something other than a list of works.")
            yield from map(_row, page["results"])
            count += len(page["results"])
            has_more = page["results"] and count < (page["meta"].get("count") or 0)
            cursor = page["meta"].get("next_cursor") if has_more else None


def _row(work: Any) -> Row:
    try:
        row = work_row(work)
        return row | {"id": short_id(row["id"])}
    except AttributeError, TypeError, InputError:
        raise OpenAlexError("OpenAlex sent a work in a form that is not known.") from None


def short_id(work: str) -> str:
    """W123 for https://openalex.org/W123."""
    found = re.fullmatch(r"(?:https://openalex\.org/)?(W\d+)", work)
    if found is None:
        raise InputError(f"{work!r} is not the id of a work in OpenAlex.")
    return found[1]


def as_reference(work: Row) -> Reference:
    return Reference._make([*(work[name] for name in Reference._fields[:-2]), "reference", ""])


def works_as_records(works: Sequence[Row], name: str = "OpenAlex") -> Records:
    """The works as a source of their own, such as those that citation chasing found."""
    return records_from(reference_table(name, "OpenAlex JSON", works, Options()))


def _same_works(records: Sequence[Reference], pairs: list[tuple[int, Row]], field: str) -> dict[int, Row]:
    """Of the works with a record's id, the one that is the record: a supplement's abstracts share a DOI."""
    works = [as_reference(work) for _, work in pairs]
    if field == "pmid":  # The record's DOI, if any, found nothing, so it is no evidence against.
        works = [work._replace(doi="") for work in works]
    described = [*(records[row] for row, _ in pairs), *works]
    verdicts = compare(described, [(number, len(pairs) + number) for number in range(len(pairs))])
    fitting = [
        pair for pair, (verdict, _) in zip(pairs, verdicts, strict=True) if verdict in ("sure", "likely")
    ]
    return dict(sorted(fitting, key=lambda pair: len(pair[1]["references"])))
