"""Flags that several commands share."""

import csv
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any

from cyclopts import Group, Parameter

from sigmasearch.formats.options import Options


def _split_at_commas(values: Iterable[str]) -> tuple[str, ...]:
    """The values of a repeated flag, each read as a line of CSV, so that quotes protect a comma."""
    lines = (" ".join(value.splitlines()) for value in values)
    return tuple(cell for row in csv.reader(lines, skipinitialspace=True) for cell in row)


FreeText = Annotated[str, Parameter(allow_leading_hyphen=True, metavar="TEXT")]
Reviewer = Annotated[
    str | None,
    Parameter(
        help="Your own name, if several people judge. It is no filter: you act and see as that person. "
        "SIGMASEARCH_REVIEWER sets it for every command."
    ),
]
CommaSeparated = Annotated[
    Sequence[str],
    Parameter(converter=lambda _, tokens: _split_at_commas(token.value for token in tokens), metavar="A,B"),
]


@Parameter(name="*", group=Group("How to read files, where the usual names do not settle it", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The readers' options as flags."""

    directed: Annotated[bool | None, Parameter(negative="--no-directed")] = None
    """Whether links run from source to target. Unset, payments, citations, timed and declared ones do."""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    """Whether the first row of an edge list or a labels file names its columns."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, list | tuple):
                object.__setattr__(self, field.name, _split_at_commas(value))
        super().__post_init__()

    def keywords(self) -> dict[str, Any]:
        """The same as keywords of `sigmasearch.read`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def who(reviewer: str | None) -> str:
    """The reviewer named by --reviewer, or else by the environment."""
    return os.environ.get("SIGMASEARCH_REVIEWER", "") if reviewer is None else reviewer
