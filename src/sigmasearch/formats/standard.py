"""One name for each field, whatever the source called it.

These are functions of a source's `fields` and of the `roles` of its columns, as `Records` has them and
as a project stores them.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import compress

from sigmasearch.collection.duplicates.reference import Kind, Reference
from sigmasearch.formats.columns import names

Fields = Mapping[str, Sequence[str]]

STANDARD_FIELDS = ("title", "abstract", "authors", "year", "doi", "pmid", *names.REFERENCE_FIELDS)

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:$|\D|\d{4}$)")
_DOI_ADDRESS = re.compile(r"(?i)^(?:https?://(?:dx\.)?doi\.org/|doi: *)")
_PMID = re.compile(r"(?i)(?:pubmed|pmid|https?://\S*pubmed\S*/)?:? *0*([1-9]\d*)(?:\.0)?/?(?:$|[,; ])")


def row_count(fields: Fields) -> int:
    return max(map(len, fields.values()), default=0)


def kind_of(fields: Fields, roles: Mapping[str, str]) -> Kind:
    if names.fold(roles.get("id", "")) == "messageid":
        return "mail"
    return "reference" if names.lists_references(list(fields), roles) else "row"


def standard_columns(
    fields: Fields, roles: Mapping[str, str], as_references: bool = False
) -> dict[str, list[str]]:
    """The standard fields that a source has, and then its other columns under their own names.

    Rows that are not references have only a `title` and a `text`.

    >>> fields = {"TI": ["Moss"], "Source title": ["J Roofs"], "Page start": ["5"], "Page end": ["9"]}
    >>> standard_columns(fields, {"title": "TI"})
    {'title': ['Moss'], 'journal': ['J Roofs'], 'pages': ['5-9']}
    """
    if as_references or kind_of(fields, roles) == "reference":
        columns, used = _reference_columns(fields, roles)
    else:
        columns = {role: list(fields[roles[role]]) for role in ("title", "text") if role in roles}
        used = {roles[role] for role in columns}
    for name, cells in fields.items():
        if name not in used:
            columns[f"original_{name}" if name in columns else name] = list(cells)
    return columns


def references(fields: Fields, roles: Mapping[str, str]) -> list[Reference]:
    """What the matcher needs to know of each row, whether it is a reference, a message or anything else."""
    kind, keys = kind_of(fields, roles), _row_keys(fields, roles)
    if kind == "mail":  # A chat's messages may be numbered in a column of that name.
        keys = [item if "@" in item else key for item, key in zip(fields[roles["id"]], keys, strict=True)]
    columns, _ = _reference_columns(fields, roles)
    described = [columns.get(name) or [""] * len(keys) for name in Reference._fields[:-2]]
    return list(map(Reference._make, zip(*described, [kind] * len(keys), keys, strict=True)))


def cited_works(fields: Fields, roles: Mapping[str, str]) -> Sequence[str]:
    """Each row's list of references, as typed."""
    found = [
        name for name in names.matching(fields, names.REFERENCE_FIELDS["references"]) if any(fields[name])
    ]
    if found and kind_of(fields, roles) == "reference":
        return fields[found[0]]
    return [""] * row_count(fields)


def _reference_columns(fields: Fields, roles: Mapping[str, str]) -> tuple[dict[str, list[str]], set[str]]:
    """The standard columns, and the names of the source's columns that they replace."""
    chosen = {
        "abstract" if role == "text" else role: roles[role]
        for role in ("title", "text", "authors", "year", "doi", "pmid")
        if role in roles
    }
    free = [name for name in fields if name not in chosen.values()]

    def filled(usual: Sequence[str]) -> list[str]:
        return [name for name in names.matching(free, usual) if any(fields[name])]

    used = set(chosen.values())
    columns = {field: list(fields[name]) for field, name in chosen.items()}
    for field, usual in names.REFERENCE_FIELDS.items():
        # An article has a journal and a chapter a book, so later columns fill the gaps of the first.
        for name in filled(usual):
            if field in columns and names.fold(name) == "source":  # Beside a journal, it names the database.
                break
            earlier = columns.get(field, [""] * len(fields[name]))
            columns[field] = [first or later for first, later in zip(earlier, fields[name], strict=True)]
            if all(cell in ("", kept) for cell, kept in zip(fields[name], columns[field], strict=True)):
                used.add(name)
    if starts := filled(names.FIRST_PAGES):
        ends = filled(names.LAST_PAGES)[:1]
        lasts = fields[ends[0]] if ends else [""] * len(fields[starts[0]])
        columns["pages"] = list(
            map(_page_range, fields[starts[0]], lasts, columns.get("pages") or lasts, strict=True)
        )
        used.update(starts[:1] + ends)
    if "year" in columns:
        columns["year"] = [found[1] if (found := _YEAR.search(cell)) else cell for cell in columns["year"]]
        if "date" in chosen["year"].casefold() or chosen["year"] == "DA":
            used.remove(chosen["year"])
    if "doi" in columns:
        columns["doi"] = [_DOI_ADDRESS.sub("", cell) for cell in columns["doi"]]
    if "pmid" in columns:
        columns["pmid"] = list(map(bare_pmid, columns["pmid"]))
    return {field: columns[field] for field in STANDARD_FIELDS if field in columns}, used


def bare_pmid(cell: str) -> str:
    """The number alone. Some tools write 0 for none."""
    found = _PMID.match(cell)
    return found[1] if found else ""


def _page_range(first: str, last: str, otherwise: str) -> str:
    if not first:
        return otherwise
    return f"{first}-{last}" if last and last != first and "-" not in first else first


def _row_keys(fields: Fields, roles: Mapping[str, str]) -> list[str]:
    """Equal when one row comes twice, whatever the order of the columns. They hold only in this process.

    They are "" for rows without an id, text or picture: equal numbers do not make two items the same.
    """
    count = row_count(fields)
    naming = [fields[roles[role]] for role in ("id", "title", "text", "image") if role in roles]
    if not naming:
        return [""] * count
    columns = sorted(fields, key=names.fold)
    labels = [names.fold(column) for column in columns]
    rows = zip(*map(fields.__getitem__, columns), strict=True)
    return [
        str(hash(tuple(compress(zip(labels, row, strict=True), row)))) if named else ""
        for named, row in zip(map(any, zip(*naming, strict=True)), rows, strict=True)
    ]
