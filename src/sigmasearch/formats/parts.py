"""What reading one source gives: its records or its links, and an account of every row."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sigmasearch.arrays import Vector
from sigmasearch.formats.link_rows import LinkRows


class Refused(NamedTuple):
    line: int
    cause: str


class Events(NamedTuple):
    """Who took part in each row, and when. It holds only what JSON can."""

    positions: list[int]
    """Rows of the source or, once combined, positions among the items."""
    times: list[float]
    people: list[list[str]]
    time_scale: float
    strongest: int | None

    @property
    def weighting(self) -> str:
        kept = f"; the {self.strongest} strongest links of each event" if self.strongest else ""
        return f"shared participants, fading over {self.time_scale:g} days{kept}"


@dataclass(frozen=True, eq=False, repr=False)
class Links:
    """The links of one source."""

    ids: list[str]
    rows: LinkRows
    """Their ends are positions in `ids`."""
    format: str = ""
    weighting: str = "weights as given"
    columns: dict[str, str] = field(default_factory=dict)
    """The columns that gave the source, target, amount and time."""
    refused: list[Refused] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    nodes: Records | None = None
    """A graph file's node attributes, in the order of `ids`."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def name(self) -> str:
        return self.rows.name

    def __repr__(self) -> str:
        return f"<{len(self):,} links among {len(self.ids):,} ids from {self.name}>"

    @property
    def self_links(self) -> int:
        return int(np.count_nonzero(self.rows.sources == self.rows.targets))

    @property
    def zero_weights(self) -> int:
        return int(np.count_nonzero(self.rows.amounts == 0))


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """The rows of one source. Each list has one string per row, and "" where a row has no value."""

    name: str
    format: str
    ids: list[str]
    """As typed: they may be missing or repeated until `assign_ids` has seen them."""
    titles: list[str]
    texts: list[str]
    images: list[str]
    fields: dict[str, list[str]]
    columns: dict[str, str]
    """The field that each role (id, title, text, doi, ...) was taken from."""
    feature_columns: tuple[str, ...]
    lines: list[int]
    unit: str
    """What `lines` counts: lines, rows, messages, files or nodes."""
    refused: list[Refused]
    notes: list[str]
    vectors: NDArray[np.floating[Any]] | None = None
    links: Links | None = None
    """A graph file's links. Their positions are row numbers."""
    events: Events | None = None
    hints: dict[str, Vector] = field(default_factory=dict)
    shared_columns: dict[str, str] = field(default_factory=dict)
    """By the name that the user gave, the columns of identifiers that relate the items."""
    likely_shared: tuple[str, ...] = ()
    """Further columns that look like such identifiers, to offer to the user."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<{len(self):,} records from {self.name}>"

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def only(self, rows: list[int]) -> Records:
        """These rows alone, without any links or events."""
        per_row = ("ids", "titles", "texts", "images", "lines")
        lists: dict[str, Any] = {name: [getattr(self, name)[row] for row in rows] for name in per_row}
        return replace(
            self,
            **lists,
            fields={name: [cells[row] for row in rows] for name, cells in self.fields.items()},
            hints={name: scores[rows] for name, scores in self.hints.items()},
            vectors=None if self.vectors is None else self.vectors[rows],
            links=None,
            events=None,
        )
