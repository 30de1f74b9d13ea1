"""The one shape that every tabular source is brought to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from sigmasearch.arrays import Indices, Mask
from sigmasearch.errors import InputError
from sigmasearch.formats import limits
from sigmasearch.formats.columns.names import fold
from sigmasearch.formats.conventions import cell_text
from sigmasearch.formats.options import ColumnChoiceError, Options, choice_error, flag, shown
from sigmasearch.formats.parts import Refused


@dataclass(eq=False)
class Table:
    """Rows that remember where they came from. Text columns are trimmed and hold no nulls."""

    name: str
    format: str
    frame: pl.DataFrame
    lines: Indices
    options: Options
    unit: str = "line"
    has_header: bool = True
    decimal: str | None = None
    """The decimal mark that goes with the format. The cells may show otherwise."""
    roles: dict[str, str] = field(default_factory=dict)
    """Columns whose meaning the format settles."""
    folder: Path = field(default_factory=Path)
    """What relative paths in the cells start from."""
    refused: list[Refused] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    row_names: list[str] | None = None
    """A data frame's index, which gives the ids if no column does."""
    is_trimmed: InitVar[bool] = False
    """Whether the reader knows that the text is trimmed already, which spares a copy of it."""

    def __post_init__(self, is_trimmed: bool) -> None:
        text = pl.col(pl.String).fill_null("")
        self.frame = self.frame.with_columns(text if is_trimmed else text.str.strip_chars())
        for column in self.frame.select(pl.col(pl.String)):
            if (column.str.len_bytes() > limits.CELL_CHARACTERS).any():
                too_long = column.str.len_chars() > limits.CELL_CHARACTERS
                if too_long.any():
                    raise cell_too_long(self.where(too_long.arg_true()[0]))

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    @property
    def is_mail(self) -> bool:
        return self.roles.get("id") == "message-id"

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def text(self, column: str) -> pl.Series:
        return as_text(self.frame.get_column(column))

    def named(self, option: str, wanted: str) -> str:
        """The column that the user means by a name."""
        if wanted in self.columns:
            return wanted
        close = [column for column in self.columns if fold(column) == fold(wanted)]
        if len(close) != 1:
            raise self.choice_error(option, f"there is no column {shown(wanted)}")
        return close[0]

    def choice_error(self, option: str, problem: str, among: Sequence[str] = ()) -> ColumnChoiceError:
        return choice_error(self.name, option, problem, among or self.columns)

    def keep(self, rows: Mask) -> None:
        if not rows.all():
            self.frame, self.lines = self.frame.filter(pl.Series(rows)), self.lines[rows]

    def refuse(self, rows: Mask, cause: Callable[[int], str], fix: str) -> None:
        """Stop at the first of these rows or, if the user allows it, list them and go on without them."""
        bad = np.flatnonzero(rows).tolist()
        if bad and not self.options.skip_bad_rows:
            raise refusal(self.where(bad[0]), cause(bad[0]), fix, others=len(bad) - 1)
        self.refused = sorted([*self.refused, *(Refused(int(self.lines[row]), cause(row)) for row in bad)])
        self.keep(~rows)


def refusal(where: str, cause: str, fix: str, others: int = 0) -> InputError:
    more = f" The same goes for {others:,} more." if others else ""
    return InputError(f"{where}: {cause}.{more} {fix}, or pass {flag('skip_bad_rows')} to go on without it.")


def cell_too_long(where: str) -> InputError:
    return limits.past_limit(where, "a cell's length", limits.CELL_CHARACTERS, "characters")


def as_text(column: pl.Series) -> pl.Series:
    """Cells as a person would type them: 12 and not 12.0, and "" for a missing value."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_float():
        whole = column.cast(pl.Int64, strict=False)
        text = whole.cast(pl.String).zip_with(
            (whole == column).fill_null(False), column.fill_nan(None).cast(pl.String)
        )
    elif column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        text = pl.Series(column.name, [cell_text(value) for value in column.to_list()], dtype=pl.String)
    else:
        text = column.cast(pl.String)
        if column.dtype.is_temporal():
            text = text.str.replace(r"\.0+($|[+-])", "$1")
    return text.fill_null("").str.strip_chars()


def distinct_names(header: Iterable[str]) -> list[str]:
    """Column names with the empty and the repeated ones numbered."""
    names: dict[str, None] = {}
    for position, typed in enumerate(header, 1):
        name = " ".join(typed.split()) or f"unnamed {position}"
        # Polars would take these two for patterns that select columns.
        while name in names or name == "*" or (name[0], name[-1]) == ("^", "$"):
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def text_frame(name: str, rows: Sequence[Mapping[str, str]]) -> pl.DataFrame:
    """Rows that may each have different fields, as columns in order of first appearance."""
    names = list({column: None for row in rows for column in row})
    limits.check_shape(name, len(rows), len(names))
    return pl.DataFrame(
        [
            text_series(label, [row.get(column) for row in rows])
            for column, label in zip(names, distinct_names(names), strict=True)
        ]
    )


def text_series(name: str, cells: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(name, cells, dtype=pl.String)
    except UnicodeEncodeError, TypeError:  # Half of a surrogate pair, where a tool cut an emoji in two.
        return pl.Series(name, [cell and cell.encode(errors="replace").decode() for cell in cells], pl.String)
