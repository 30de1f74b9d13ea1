"""One file of an import, and what is asked of it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from sigmasearch import formats
from sigmasearch.errors import InputError
from sigmasearch.project.answers import FULL_TEXT, SCREENING, Stage

Role = Literal["records", "edges", "vectors", "labels", "hints"]


@dataclass(frozen=True)
class FileToImport:
    """Stands in place of a path in `Project.create`, `add` and `preview`, to say more about that file."""

    path: Any
    role: Role | None = None
    """What the file holds. By default its content tells. Labels and hints never add a record."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `sigmasearch.formats.Options`, for this file alone."""
    decisions: str | None = None
    """The column or the tool whose decisions to take, as a preview's offers name it."""
    all_decided: str | None = None
    """One answer for every record in the file, as for Covidence's lists of included and excluded studies."""
    stage: Stage = SCREENING
    """The stage that the decisions belong to. One about a full text implies that screening kept the item."""
    reviewer: str = ""
    """Whose opinions the decisions are, where the file does not say."""
    chased: bool = False
    """The records were found by following citations, which PRISMA counts under other methods."""

    def __post_init__(self) -> None:
        if self.role not in (None, *get_args(Role)):
            raise InputError(f'"{self.role}" is not a role for a file. Choose {", ".join(get_args(Role))}.')
        if self.stage not in (SCREENING, FULL_TEXT):
            raise InputError(
                f'Decisions in a file are for "{SCREENING}" or "{FULL_TEXT}", not "{self.stage}".'
            )
        if self.decisions and self.all_decided:
            raise InputError(f"{self.name}: take its own decisions, or give one for all of it, but not both.")
        if (self.decisions or self.all_decided) and self.likely_role in ("edges", "vectors", "hints"):
            raise InputError(f"{self.name} holds {self.likely_role}, so it cannot bring decisions.")

    @property
    def name(self) -> str:
        return Path(self.path).name if isinstance(self.path, str | os.PathLike) else ""

    @cached_property
    def likely_role(self) -> Role:
        """What is taken for records may yet turn out to list links."""
        return self.role or ("vectors" if self._holds_vectors() else "records")

    def _holds_vectors(self) -> bool:
        """An .npz file may hold links instead, as a square matrix or beside other arrays."""
        if not self.name.lower().endswith(".npz"):
            return self.name.lower().endswith(".npy")
        try:
            rows, width = formats.read_vectors(self.path).shape
        except InputError:
            return False
        return bool(rows != width)

    @property
    def all_options(self) -> dict[str, Any]:
        implied = {"label_column": self.decisions, "as_records": self.role == "records"}
        return dict(self.options) | {name: value for name, value in implied.items() if value}


def as_requests(records: tuple[Any, ...], options: dict[str, Any]) -> list[FileToImport]:
    """Every source of an import, however it was given. The keywords that name sources leave `options`."""
    from sigmasearch.formats.inputs import several

    given = [source for each in records for source in several(each)]
    requests = [source if isinstance(source, FileToImport) else FileToImport(source) for source in given]
    for role in get_args(Role)[1:]:
        sources = options.pop(role, None)
        if role == "vectors" and sources is not None:  # A list of them is one table.
            sources = [sources]
        requests += [FileToImport(source, role) for source in several(sources)]
    per_file = options.pop("per_file", None) or {}
    for stranger in per_file.keys() - {request.name for request in requests}:
        raise InputError(f'There are options for "{stranger}", which is not among the files.')
    return [replace(each, options={**per_file.get(each.name, {}), **each.options}) for each in requests]
