"""Find the record that each row of a sheet speaks of."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sigmasearch.collection.duplicates import Reference, match_rows
from sigmasearch.formats import Records, standard
from sigmasearch.formats.columns import names
from sigmasearch.formats.identity.spelling import repaired
from sigmasearch.formats.options import shown


class Candidate(NamedTuple):
    position: int
    id: str
    typed_id: str
    """As in its file. It differs from `id` if another record had that already."""
    reference: Reference


class Located(NamedTuple):
    positions: dict[int, int]
    """By row."""
    failures: dict[int, str]
    """By row, why it matches no record."""
    ambiguous: set[int]
    """Those of the failures that fit several items."""
    notes: list[str]


def candidates_of(
    fields: standard.Fields, roles: Mapping[str, str], positions: Sequence[int], ids: Sequence[str]
) -> list[Candidate]:
    """One for each row of a source. `ids` are those of all records, by position."""
    typed_ids = fields[roles["id"]] if "id" in roles else [""] * len(positions)
    rows = zip(
        positions, map(ids.__getitem__, positions), typed_ids, standard.references(fields, roles), strict=True
    )
    return list(map(Candidate._make, rows))


def is_ours(sheet: Records) -> bool:
    """Whether a project wrote it, as an export or a batch. Then its ids are a project's, and not as typed."""
    return names.is_ours(sheet.fields)


def describes_its_rows(sheet: Records) -> bool:
    return not sheet.columns.keys().isdisjoint(("title", "text", "doi", "pmid"))


def locate(
    sheet: Records, candidates: Sequence[Candidate], ids: Sequence[str], item_of: Callable[[int], int]
) -> Located:
    """Match rows by their ids where their content does not contradict that, and else by their content.

    Args:
        sheet: The rows.
        candidates: The records with content that they may mean.
        ids: Every record's id, by position. One without a candidate, such as a link end, matches by id alone.
        item_of: Gives the item of a position. A row that fits several items equally well matches none.
    """
    notes: list[str] = []
    # Two files may number their rows alike. Only a row that says more than its id can tell which is meant.
    as_typed = describes_its_rows(sheet) and not is_ours(sheet)
    answers_to = [(each.id, each.typed_id) if as_typed else (each.id,) for each in candidates]
    row_ids = repaired(sheet.ids, {*ids, *(each.typed_id for each in candidates if as_typed)} - {""}, notes)
    positions, references = [each.position for each in candidates], [each.reference for each in candidates]
    bare = set(row_ids) - {each.id for each in candidates}
    for position, id in enumerate(ids):
        if id in bare:
            positions.append(position)
            references.append(Reference(kind="row"))
            answers_to.append((id,))

    located = Located({}, {}, set(), notes)
    rows = standard.references(sheet.fields, sheet.columns)
    if is_ours(sheet):  # A row with its record's id, title and text needs no weighing of evidence.
        intact = {
            (each.id, each.reference.title, each.reference.abstract): each.position for each in candidates
        }
        for row, (id, reference) in enumerate(zip(row_ids, rows, strict=True)):
            if (key := (id, reference.title, reference.abstract)) in intact and any(key[1:]):
                located.positions[row] = intact[key]
    left = [row for row in range(len(rows)) if row not in located.positions]
    if not left:
        return located
    matches = match_rows([rows[row] for row in left], references, [row_ids[row] for row in left], answers_to)
    for row, match in zip(left, matches, strict=True):
        fitting = [positions[record] for record in match.records]
        if len(set(map(item_of, fitting))) > 1:
            located.ambiguous.add(row)
            examples = " and ".join(shown(ids[position]) for position in fitting[:2])
            located.failures[row] = f"it fits more than one record, such as {examples}"
        elif fitting:
            named = (position for position in fitting if ids[position] == row_ids[row])
            located.positions[row] = next(named, fitting[0])
        else:
            located.failures[row] = match.reason
    return located


def row_name(sheet: Records, row: int) -> str:
    """The least that names a row: its id, or else its title, or else its place."""
    return sheet.ids[row] or sheet.titles[row] or sheet.where(row)


def place_of(sheet: Records, row: int) -> str:
    """A row's file, line and title, for a message."""
    doi = sheet.fields[sheet.columns["doi"]][row] if "doi" in sheet.columns else ""
    name = sheet.titles[row] or sheet.ids[row] or doi
    return f"{sheet.where(row)} ({shown(name)})" if name else sheet.where(row)
