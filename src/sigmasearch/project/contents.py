"""Records as a project keeps them: each source's columns, and each record's cells."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sigmasearch.collection.duplicates.fields import best_fields
from sigmasearch.collection.duplicates.reference import Reference
from sigmasearch.formats import standard

# Among a record's stored cells, these stand for values that would only repeat its title or text.
_SAME_AS_TITLE, _SAME_AS_TEXT = 0, 1
OPENALEX = "OpenAlex"
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class SourceFile(NamedTuple):
    name: str
    records: int
    columns: list[str]
    roles: dict[str, str]
    """The column that holds the "id", "title", "doi" and so on."""
    features: list[str]
    shared: dict[str, str]
    """By name, the columns of identifiers, such as a device, that connect the records which share a value."""
    opinions: list[str]
    """The columns that hold people's decisions and notes, which two screeners must not see."""
    chased: bool
    """Whether the records were found by following citations, which PRISMA counts apart."""

    @property
    def has_text(self) -> bool:
        return "title" in self.roles or "text" in self.roles

    @property
    def name_column(self) -> str:
        """The column called "name", unless it holds the ids; or "". It is only for showing."""
        found = (column for column in self.columns if column.casefold() == "name")
        return next((column for column in found if column != self.roles.get("id")), "")


class Content(NamedTuple):
    """What one record holds. An item that is only the end of a link has none."""

    position: int
    source: int
    title: str
    text: str
    cells: str
    """A JSON list, in the order of the source's columns."""
    is_filled_in: bool = False
    """Whether the text is an abstract from OpenAlex, which the source did not have."""

    def values(self) -> list[str]:
        """The cells as the source had them."""
        return list(map(self.restored, json.loads(self.cells)))

    def restored(self, cell: str | int) -> str:
        """One stored cell as the source had it."""
        if isinstance(cell, str):
            return cell
        return self.title if cell == _SAME_AS_TITLE else "" if self.is_filled_in else self.text

    def other_fields(self, source: SourceFile, *, blind: bool) -> dict[str, str]:
        """The cells that are not empty, but for the title and the text and, if `blind`, people's opinions."""
        cells = zip(source.columns, json.loads(self.cells), strict=True)
        hidden = source.opinions if blind else ()
        return {name: cell for name, cell in cells if cell and isinstance(cell, str) and name not in hidden}


def encoded_cells(
    fields: dict[str, list[str]], roles: dict[str, str], titles: list[str], texts: list[str]
) -> Iterator[str]:
    """`Content.cells` for each row of a source."""
    columns: dict[str, list[Any]] = dict(fields)
    for code, role, values in ((_SAME_AS_TITLE, "title", titles), (_SAME_AS_TEXT, "text", texts)):
        if role in roles and columns[roles[role]] == values:
            columns[roles[role]] = [code] * len(values)
    return map(_encode, zip(*columns.values(), strict=True))


def fields_of(source: SourceFile, contents: Sequence[Content]) -> dict[str, list[str]]:
    """The original columns of some of a source's records."""
    rows = json.loads(f"[{','.join([content.cells for content in contents])}]")  # One call is much quicker.
    columns = (_restored(cells, contents) for cells in zip(*rows, strict=True))
    return dict(zip(source.columns, columns, strict=True))


def _restored(cells: Sequence[Any], contents: Sequence[Content]) -> list[str]:
    if _SAME_AS_TITLE in cells or _SAME_AS_TEXT in cells:
        return list(map(Content.restored, contents, cells, strict=True))
    return list(cells)


def by_source(contents: Sequence[Content]) -> Iterator[tuple[int, list[Content]]]:
    """Each run of records that come from one source, with its number."""
    return ((number, list(run)) for number, run in groupby(contents, key=lambda content: content.source))


def references_of(sources: Sequence[SourceFile], contents: Sequence[Content]) -> list[Reference]:
    """What the matcher needs to know of each record."""
    references = []
    for number, run in by_source(contents):
        references += standard.references(fields_of(sources[number], run), sources[number].roles)
    return references


def standard_rows(sources: Sequence[SourceFile], contents: Sequence[Content]) -> list[dict[str, str]]:
    """Each record's fields, under names that do not depend on its source."""
    rows: list[dict[str, str]] = []
    for number, run in by_source(contents):
        columns = standard.standard_columns(fields_of(sources[number], run), sources[number].roles)
        rows += (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    for row, content in zip(rows, contents, strict=True):
        if content.is_filled_in:
            row |= {"abstract": content.text, "abstract_from": OPENALEX}
    return rows


def fullness(content: Content) -> int:
    return len(content.title) + len(content.text)


def best_content(copies: Sequence[Content]) -> Content:
    """The fullest of an item's copies, with the best title and text that any of them has."""
    if len(copies) == 1:
        return copies[0]
    best = best_fields([{"title": copy.title, "text": copy.text} for copy in copies])
    return max(copies, key=fullness)._replace(title=best["title"], text=best["text"])


def copies_of_items(
    contents: Iterable[Content], items: Sequence[int], item_of: Callable[[int], int]
) -> list[list[Content]]:
    """For each item, the contents of its records. The list is empty if no item has any."""
    copies = defaultdict(list)
    for content in contents:
        copies[item_of(content.position)].append(content)
    return [copies.get(item, []) for item in items] if copies else []


def columns_of(
    sources: Sequence[SourceFile], copies: list[list[Content]], wanted: list[dict[str, str]]
) -> dict[str, list[str]]:
    """By name, the cell of each item's fullest copy. `wanted` has each source's column for each name."""
    columns = {name: [""] * len(copies) for names in wanted for name in names}
    places = [
        [(columns[name], source.columns.index(column)) for name, column in names.items()]
        for source, names in zip(sources, wanted, strict=True)
    ]
    for index, own in enumerate(copies if columns else ()):
        content = max(own, key=fullness, default=None)
        if content is not None and places[content.source]:
            values = content.values()
            for cells, place in places[content.source]:
                cells[index] = values[place]
    return columns
