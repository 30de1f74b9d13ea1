"""Files and data frames, to and from a collection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sigmasearch.formats.answers import parse_answer as parse_answer
    from sigmasearch.formats.answers import parse_answers as parse_answers
    from sigmasearch.formats.edges import read_links as read_links
    from sigmasearch.formats.ids import Assignment as Assignment
    from sigmasearch.formats.ids import assign_ids as assign_ids
    from sigmasearch.formats.joining import Joined as Joined
    from sigmasearch.formats.joining import join_links as join_links
    from sigmasearch.formats.joining import with_node_records as with_node_records
    from sigmasearch.formats.labels import Labels as Labels
    from sigmasearch.formats.labels import parse_values as parse_values
    from sigmasearch.formats.labels import read_labels as read_labels
    from sigmasearch.formats.numbers import column_numbers as column_numbers
    from sigmasearch.formats.options import ColumnChoiceError as ColumnChoiceError
    from sigmasearch.formats.options import Options as Options
    from sigmasearch.formats.parts import Links as Links
    from sigmasearch.formats.parts import Records as Records
    from sigmasearch.formats.parts import Refused as Refused
    from sigmasearch.formats.reading import read as read
    from sigmasearch.formats.records import read_records as read_records
    from sigmasearch.formats.records import require_content as require_content
    from sigmasearch.formats.vectors import read_vectors as read_vectors
    from sigmasearch.formats.writers import write_table as write_table

# Names load on first use, so that commands which read no file start without Polars.
_MODULES = {
    "answers": ("parse_answer", "parse_answers"),
    "edges": ("read_links",),
    "ids": ("Assignment", "assign_ids"),
    "joining": ("Joined", "join_links", "with_node_records"),
    "labels": ("Labels", "parse_values", "read_labels"),
    "numbers": ("column_numbers",),
    "options": ("ColumnChoiceError", "Options"),
    "parts": ("Links", "Records", "Refused"),
    "reading": ("read",),
    "records": ("read_records", "require_content"),
    "vectors": ("read_vectors",),
    "writers": ("write_table",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
