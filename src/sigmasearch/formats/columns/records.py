"""Work out what the columns of a table of records mean."""

import re
from collections.abc import Sequence

import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats.columns import names
from sigmasearch.formats.columns.events import events_from
from sigmasearch.formats.columns.extras import likely_shared, read_hints
from sigmasearch.formats.columns.features import choose_features, is_prose
from sigmasearch.formats.columns.vectors import take_vectors, vector_columns
from sigmasearch.formats.identity.spelling import composed
from sigmasearch.formats.options import ColumnChoiceError, flag, listed, shown
from sigmasearch.formats.parts import Records
from sigmasearch.formats.readers.folders import IMAGE_SUFFIXES
from sigmasearch.formats.table import Table, distinct_names

_IMAGE_PATH = f"(?i)({'|'.join(map(re.escape, IMAGE_SUFFIXES))})$"


def records_from(table: Table) -> Records:
    if not len(table):
        cause = (
            f" {table.unit.capitalize()} {table.refused[0].line}: {table.refused[0].cause}."
            if table.refused
            else ""
        )
        raise InputError(f"{table.name} holds no records.{cause}")
    table.roles = names.settled_roles(table.columns) | table.roles
    numeric = vector_columns(table)
    vectors = take_vectors(table, numeric) if numeric else None
    hints = read_hints(table)
    shared = {name: table.named("shared_columns", name) for name in table.options.shared_columns}
    set_apart = [*numeric, *shared.values(), *(table.named("hint_column", name) for name in hints)]
    roles, text_columns = _roles(table, ignored=set_apart)
    if "id" not in roles and table.row_names is not None:
        roles["id"] = distinct_names([*table.columns, "id"])[-1]
        names_left = pl.Series(roles["id"], table.row_names).gather(table.lines - 1)
        table.frame = pl.DataFrame([names_left, *table.frame])
    has_events = table.is_mail or bool(table.options.participant_columns)
    events = events_from(table) if has_events else None
    is_data = not (has_events or names.lists_references(table.columns, roles))
    unused = [column for column in table.columns if column not in (*roles.values(), *set_apart)]
    fields = {column: table.text(column).to_list() for column in table.columns}
    blank = [""] * len(table)

    def as_typed(role: str) -> list[str]:
        return fields[roles[role]] if role in roles else blank

    texts = as_typed("text")
    if len(text_columns) > 1:
        texts = [
            "\n\n".join(filter(None, row)) for row in zip(*map(fields.__getitem__, text_columns), strict=True)
        ]
    return Records(
        name=table.name,
        format=table.format,
        ids=composed(table.text(roles["id"])).to_list() if "id" in roles else blank,
        titles=as_typed("title"),
        texts=texts,
        images=[path and str((table.folder / path).absolute()) for path in as_typed("image")],
        fields=fields,
        columns=roles,
        feature_columns=choose_features(table, roles, taken={*text_columns, *set_apart}),
        lines=table.lines.tolist(),
        unit=table.unit,
        refused=table.refused,
        notes=table.notes,
        vectors=vectors,
        events=events,
        hints=hints,
        shared_columns=shared,
        likely_shared=likely_shared(table, unused) if is_data else (),
    )


def require_content(sources: Sequence[Records]) -> None:
    """For records that come without links or vectors: refuse those whose text was not recognised."""
    for source in sources:
        has_content = any(source.titles) or any(source.texts) or any(source.images) or source.feature_columns
        unused = [name for name in source.fields if name not in source.columns.values()]
        has_other = source.vectors is not None or source.links is not None or source.events
        if unused and not (has_content or has_other or source.hints or source.shared_columns):
            if not any(cell.strip() for name in unused for cell in source.fields[name]):
                raise InputError(
                    f"{source.name} has nothing to learn from: every cell of {listed(unused, 30)} is empty. "
                    "If it is an export, run it again with titles and abstracts."
                )
            message = (
                f"{source.name}: found no title, text or features to learn from among {listed(unused, 30)}. "
                f"Name a column with {flag('text_column', 'NAME')} or {flag('feature_columns', 'NAME')}, "
                f"or add {flag('vectors', 'FILE')} or {flag('edges', 'FILE')}."
            )
            raise ColumnChoiceError(message, source.name, "text_column", unused)


def id_column(table: Table, ignored: list[str]) -> str | None:
    """The column that names the rows: one called "id" or the like, or else one that plainly works as such."""
    if table.options.id_column is not None:
        return table.named("id_column", table.options.id_column)
    if "id" in table.roles:
        return table.roles["id"] or None
    if settled := names.settled_roles(table.columns).get("id"):
        return settled
    columns = [column for column in table.columns if column not in ignored]

    def is_key(column: str) -> bool:
        cells = table.text(column)
        return bool((cells != "").all()) and cells.n_unique() == len(cells)

    for column in names.matching(columns, names.RECORD_ROLES["id"]):
        is_certain = names.fold(column) in ("id", "recordid")
        if (table.text(column) != "").any() and (is_certain or is_key(column)):
            return column
    likely = [column for column in columns if names.is_id_name(column) and "author" not in column.casefold()]
    others = names.matching(columns, ("eid", "ut", "pmid", "account", "user", "username", "name"))
    return next(filter(is_key, likely + others), None)


def _roles(table: Table, ignored: list[str]) -> tuple[dict[str, str], list[str]]:
    """The column that plays each role, and all the columns that make up the text."""
    options = table.options
    chosen = {"title": options.title_column, "image": options.image_column}
    roles = {role: table.named(f"{role}_column", name) for role, name in chosen.items() if name is not None}
    text_columns = [table.named("text_column", name) for name in options.text_column]
    if text_columns:
        roles["text"] = text_columns[0]
    labels = names.called(table.columns, options.label_column)
    if (ids := id_column(table, ignored + labels)) is not None:
        roles["id"] = ids

    # One column may be both the id and the DOI, PubMed id or image.
    spoken_for = {*names.exported(table.columns), *ignored, *labels, *text_columns, roles.get("title")}
    free = [column for column in table.columns if column not in spoken_for]
    for role, usual in names.RECORD_ROLES.items():
        if role in roles or role == "id":
            continue
        if role in table.roles:
            found = [table.roles[role]] if table.roles[role] in free else []
        else:
            found = [column for column in names.matching(free, usual) if _suits(table, role, column)]
            twins = [c for c in found if names.fold(re.sub(r" \(\d+\)$", "", c)) == names.fold(found[0])]
            if len(twins) > 1 and role in ("title", "text"):
                raise table.choice_error(f"{role}_column", f"several columns could be the {role}", twins)
            if role == "text" and len(found) > 1 and not _is_abstract(found[0]):
                text_columns = [column for column in table.columns if column in found]
                table.notes.append(
                    f"Joined {listed(text_columns)} as the text. {flag('text_column')} chooses."
                )
        if found:
            roles[role] = found[0]

    if "text" not in roles and "text" not in table.roles:
        _find_unnamed_text(table, roles, [column for column in free if column not in roles.values()])
    return roles, text_columns or ([roles["text"]] if "text" in roles else [])


def _is_abstract(column: str) -> bool:
    return "abstract" in column.casefold() or len(column) == 2


def _suits(table: Table, role: str, column: str) -> bool:
    """Whether a column with a fitting name also has fitting content."""
    cells = table.text(column)
    cells = cells.filter(cells != "").head(1000)
    if cells.is_empty():
        return False
    if role == "image":
        return bool(cells.str.contains(_IMAGE_PATH).all())
    if role in ("title", "text") and names.fold(column) not in ("title", "abstract", "text"):
        # "Subject" may number the patients, and "content" may be a percentage.
        return bool(cells.str.contains(r"\p{L}{2}").mean() > 0.5)  # type: ignore[operator]
    if role == "pmid" and names.fold(column) == "pm":  # Also particulate matter.
        return {"ti", "ut"} <= set(map(names.fold, table.columns))
    return True


def _find_unnamed_text(table: Table, roles: dict[str, str], free: list[str]) -> None:
    """Take the one column of sentences, whatever its name. A list of references has many, and none is it."""
    if "title" in roles and not names.BIBLIOGRAPHIC.isdisjoint(map(names.fold, table.columns)):
        return
    free = [column for column in free if table.frame.schema[column] == pl.String]
    prose = [c for c in free if not names.is_decision_name(c) and is_prose(table.text(c))]
    if len(prose) > 1 and "title" not in roles and table.options.feature_columns is None:
        raise table.choice_error("text_column", "several columns hold text, and none has a usual name", prose)
    if len(prose) == 1:
        roles["text"] = prose[0]
        table.notes.append(f"Took the column {shown(prose[0])} as the text.")
    elif prose:
        table.notes.append(f"Did not take {listed(prose)} as text. {flag('text_column')} would.")
