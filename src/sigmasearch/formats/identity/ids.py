"""Give every record an id that is its own, and that stays the same whenever it is read."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace

from sigmasearch.errors import InputError
from sigmasearch.formats.identity.spelling import repaired
from sigmasearch.formats.options import shown
from sigmasearch.formats.parts import Links, Records
from sigmasearch.formats.standard import bare_pmid

_DOI = re.compile(r"10\.\d[\d.]*(?:/|%2f)\S+")
_DIGEST_BYTES, _DIGEST_LETTERS = 5, 8  # Base 32 spells five bytes as eight letters.


@dataclass(eq=False)
class Assignment:
    ids: list[str] = field(default_factory=list)
    """One for each row of each source, in order."""
    generated: int = 0
    renamed: dict[str, str] = field(default_factory=dict)
    """New ids, each with the id as typed, which another record already had."""
    links: list[Links] = field(default_factory=list)
    """The links that came with the sources, between their final ids."""
    _known: set[str] = field(default_factory=set)
    _meant: dict[str, str] = field(default_factory=dict)
    _shared: dict[str, str] = field(default_factory=dict)

    def translate(self, links: Links) -> Links:
        """Links that were imported along with these records, between their final ids."""
        notes = list(links.notes)
        return replace(links, ids=self.final_ids(links.ids, links.name, notes), notes=notes)

    def final_ids(self, typed: list[str], file: str, notes: list[str]) -> list[str]:
        """The records that a file of this import means by these ids."""
        if self._shared and (doubtful := next((end for end in typed if end in self._shared), None)):
            raise InputError(
                f"{file} links {shown(doubtful)}, but different records have that id "
                f"({self._shared[doubtful]}). Give them different ids, or add each file with its own links."
            )
        if not self._known:
            return typed
        return [self._meant.get(end, end) for end in repaired(typed, self._known, notes)]


def assign_ids(sources: Sequence[Records], taken: Iterable[str] = ()) -> Assignment:
    """Keep ids as typed. Derive a missing one from the record's content, and number a repeat: 17, 17~2."""
    result = Assignment()
    used = result._known = set(taken)
    typed = {item for source in sources for item in source.ids}
    first_holder: dict[str, tuple[Records, int]] = {}
    copies: dict[str, int] = {}
    for source in sources:
        start = len(result.ids)
        derived = iter(_content_ids(source, [row for row, wanted in enumerate(source.ids) if not wanted]))
        for row, wanted in enumerate(source.ids):
            item = wanted or next(derived)
            if item in used or (not wanted and item in typed):
                item = _numbered(item, copies, used, typed)
            used.add(item)
            result.ids.append(item)
            if not wanted:
                result.generated += 1
                continue
            holder, holder_row = first_holder.setdefault(wanted, (source, row))
            if item != wanted:
                result.renamed[item] = wanted
                if holder is source and holder_row == row:
                    result._meant[wanted] = item
                elif _content(holder, holder_row) != _content(source, row):
                    result._shared[wanted] = f"{holder.where(holder_row)} and {source.where(row)}"
        if source.links is not None:
            result.links.append(replace(source.links, ids=result.ids[start:]))
    return result


def _numbered(item: str, copies: dict[str, int], used: Container[str], typed: Container[str]) -> str:
    while True:
        copies[item] = copies.get(item, 1) + 1
        candidate = f"{item}~{copies[item]}"
        if candidate not in used and candidate not in typed:
            return candidate


def _content(source: Records, row: int) -> list[str]:
    """What tells a record from others. Decisions typed beside it later are no part of that."""
    roles = source.columns
    doi = _DOI.search(source.fields[roles["doi"]][row].lower()) if "doi" in roles else None
    pmid = bare_pmid(source.fields[roles["pmid"]][row]) if "pmid" in roles else ""
    parts = [source.titles[row], source.texts[row], doi[0] if doi else "", pmid]
    if any(parts):
        return [unicodedata.normalize("NFC", part) for part in parts]
    columns = [roles["image"]] if "image" in roles else source.feature_columns
    values = sorted(source.fields[column][row] for column in columns)
    if source.vectors is not None:
        values.append(source.vectors[row].tobytes().hex())
    return values or [str(row)]


def _content_ids(source: Records, rows: list[int]) -> list[str]:
    contents = ("\x1f".join(filter(None, _content(source, row))).encode(errors="replace") for row in rows)
    digests = b"".join(hashlib.sha256(content).digest()[:_DIGEST_BYTES] for content in contents)
    letters = base64.b32encode(digests).decode().lower()
    # The letter in front keeps a spreadsheet from reading an id as a number or a date.
    return [
        "r" + letters[start : start + _DIGEST_LETTERS] for start in range(0, len(letters), _DIGEST_LETTERS)
    ]
