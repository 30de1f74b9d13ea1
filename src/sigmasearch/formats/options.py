"""Settings that override what the readers recognise by themselves."""

import codecs
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args

from sigmasearch.errors import InputError
from sigmasearch.formats.columns.names import called

Weighting = Literal["auto", "count", "amount", "log"]
Refunds = Literal["refuse", "size", "drop"]
UnknownEnds = Literal["keep", "drop"]

_ONE_COLUMN = ("id_column", "title_column", "image_column")
_SEVERAL_COLUMNS = ("text_column", "vector_columns", "hint_column", "shared_columns", "participant_columns")
RECORD_COLUMN_OPTIONS = (*_ONE_COLUMN, *_SEVERAL_COLUMNS, "feature_columns")

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read files. Column names are matched whatever their case, spaces and punctuation."""

    id_column: str | None = None
    """The column that holds each record's id."""
    title_column: str | None = None
    """The column that holds titles."""
    text_column: Sequence[str] = ()
    """The column that holds abstracts or bodies. Several are joined."""
    image_column: str | None = None
    """The column that holds paths of images."""
    label_column: str | None = None
    """The column that holds decisions. The model never sees it as text or as a feature."""
    feature_columns: Sequence[str] | None = None
    """The columns that the model may learn from, in place of those it would choose."""
    vector_columns: Sequence[str] = ()
    """Numeric columns that together form each record's vector. A * matches anything, as in "dim_*"."""
    hint_column: Sequence[str] = ()
    """A column of outside scores, higher where an item is likelier. The model learns how far to trust it."""
    shared_columns: Sequence[str] = ()
    """Columns of identifiers, such as a device or a phone number. Items that share a value are related."""
    as_records: bool = False
    """Take each row of a file of records as an item, even if the file looks like a list of links."""
    source_column: str | None = None
    """The column that holds one end of each link."""
    target_column: str | None = None
    """The column that holds the other end of each link."""
    weight_column: str | None = None
    """The column that holds each link's weight or amount."""
    weighting: Weighting = "auto"
    """Weigh links by the count of rows, by the amount, or by its logarithm.
    "auto" keeps weights as given and takes the logarithm of money."""
    refunds: Refunds = "refuse"
    """Refuse negative amounts, take them by their size, or drop them."""
    unknown_ends: UnknownEnds = "keep"
    """Keep link ends that have no record as items, or drop their links."""
    directed: bool | None = None
    """Whether links run from source to target. Unset, payments, citations, timed and declared ones do."""
    participant_columns: Sequence[str] = ()
    """Link records as events that share participants, who are listed in these columns."""
    time_column: str | None = None
    """The column that holds the time of each event or link."""
    time_scale: float = 84.0
    """Days over which the link between two events fades to 1/e."""
    strongest: int | None = None
    """Keep only this many of each event's strongest links. Unset, a table keeps all and a mailbox 30."""
    sheet: str | None = None
    """The sheet of a workbook, or the variable of a .mat file."""
    separator: str | None = None
    """The character between columns, or "tab" or "space"."""
    encoding: str | None = None
    """The text encoding, such as utf-8 or cp1252."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    header: bool | None = None
    """Whether the first row of an edge list or a labels file names its columns."""
    skip_bad_rows: bool = False
    """List rows that cannot be read and go on, where the default is to refuse the file."""

    def __post_init__(self) -> None:
        for name in (*_SEVERAL_COLUMNS, "feature_columns"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        for name, allowed in {
            "weighting": get_args(Weighting),
            "refunds": get_args(Refunds),
            "unknown_ends": get_args(UnknownEnds),
            "decimal": (".", ","),
        }.items():
            if (value := getattr(self, name)) is not None and value not in allowed:
                raise InputError(f"{flag(name)} must be one of {listed(allowed)}, not {value!r}.")
        if self.separator is not None:
            separator = _SEPARATOR_WORDS.get(self.separator, self.separator)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                raise InputError(f'{flag("separator")} must be one character or "tab", not {separator!r}.')
            object.__setattr__(self, "separator", separator)
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
            except LookupError:
                raise InputError(f"There is no encoding called {self.encoding!r}. Try utf-8.") from None
        if math.isnan(self.time_scale) or self.time_scale <= 0:
            raise InputError(f"{flag('time_scale')} must be a positive number of days.")
        if self.strongest is not None and self.strongest < 1:
            raise InputError(f"{flag('strongest')} must be at least 1.")

    def with_keywords(self, keywords: Mapping[str, Any]) -> Self:
        """A copy with these options changed. A misspelt one is an error."""
        known = [field.name for field in fields(self)]
        for keyword in keywords.keys() - known:
            close = get_close_matches(keyword, known, n=1, cutoff=0.5)
            hint = f"Did you mean {close[0]}?" if close else f"The options are {', '.join(known)}."
            raise InputError(f"There is no option {keyword!r}. {hint}")
        return replace(self, **keywords)

    def column_names(self, option: str) -> Sequence[str]:
        """The names that one of `RECORD_COLUMN_OPTIONS` gives."""
        value = getattr(self, option)
        return (value,) if isinstance(value, str) else value or ()

    @property
    def asks_for_records(self) -> bool:
        """Whether a table must be read as records, even if it looks like a list of links."""
        names_columns = any(map(self.column_names, RECORD_COLUMN_OPTIONS))
        return self.as_records or names_columns or self.feature_columns is not None

    def within(self, columns: Sequence[str]) -> Self:
        """Without the names of record columns that are not among these, and so speak of another file."""
        changes: dict[str, Any] = {}
        for option in RECORD_COLUMN_OPTIONS:
            if names := self.column_names(option):
                present = [name for name in names if called(columns, name)]
                changes[option] = next(iter(present), None) if option in _ONE_COLUMN else present
        return replace(self, **changes)


class ColumnChoiceError(InputError):
    """The user must name a column. The attributes let a front end offer the choice."""

    def __init__(self, message: str, file: str = "", option: str = "", candidates: Iterable[str] = ()):
        super().__init__(message)
        self.file, self.option, self.candidates = file, option, list(candidates)


def choice_error(file: str, option: str, problem: str, choices: Sequence[str]) -> ColumnChoiceError:
    message = f"{file}: {problem}. Choose from {listed(choices, 30)} with {flag(option, 'NAME')}."
    return ColumnChoiceError(message, file, option, choices)


def flag(option: str, value: str = "") -> str:
    """An option as the command line spells it. In Python it is the keyword of the same name."""
    return f"--{option.replace('_', '-')} {value}".strip()


def shown(value: object) -> str:
    """A user's value, short and free of control characters, for a message."""
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + '"'


def listed(values: Iterable[object], most: int = 12) -> str:
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(shown, values[:most])) + more
