"""What a project hands out: plain frozen values that `dataclasses.asdict` turns into JSON."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entry:
    """One line of the log."""

    number: int
    time: str
    """ISO 8601, in UTC."""
    kind: str
    """"answer", "skip", "undo", "note", "import", "merge", "unmerge", "settings", "audit" or "pause"."""
    reviewer: str
    id: str
    title: str
    answer: str
    note: str
    origin: str
    """How the item came up: "picked", "audited", "searched", "imported" or "revisited"."""


@dataclass(frozen=True)
class Item:
    id: str
    title: str
    text: str
    fields: dict[str, str]
    """The record's other columns that are not empty."""
    source: str
    has_image: bool
    decision: str
    origin: str
    """How the item was handed out if it is open, else how it first came up, else ""."""
    entries: tuple[Entry, ...]
    """Each reviewer's standing judgement, and all notes."""
    copies: tuple[str, ...]
    """The ids of its duplicates."""


@dataclass(frozen=True)
class Image:
    data: bytes
    media_type: str


@dataclass(frozen=True)
class Matches:
    total: int
    items: list[Item]


@dataclass(frozen=True)
class NearMatch:
    first: Item
    second: Item
    merged: bool


@dataclass(frozen=True)
class ImportSummary:
    time: str
    text: str
    """The report in short, for people."""
    report: dict[str, Any]
    """The report in full; docs/project-file.md lists the keys."""


@dataclass(frozen=True)
class Recorded:
    """The outcome of recording many judgements at once."""

    entries: list[Entry]
    unchanged: int
    """Judgements that already stood."""
    unmatched: list[str]
    """Ids that name no item."""
    notes: int = 0
    """New notes that came without a decision."""


@dataclass(frozen=True)
class Neighbour:
    id: str
    title: str
    answer: str
    weight: float
    linked: bool
    has_image: bool


@dataclass(frozen=True)
class Reason:
    """What the model thinks of an item, and which judged items, words and sources make it think so."""

    origin: str
    probability: float | None
    """Of being relevant in a search, and of the predicted class otherwise. An estimate."""
    prediction: str
    neighbours: list[Neighbour]
    words: list[tuple[str, float]]
    trust: dict[str, float]


@dataclass(frozen=True)
class Progress:
    """Reading so far, in order. Imported answers were not read here, and are left out."""

    items: int
    read: int
    hit_positions: list[int]
    recent_read: int
    recent_hits: int


@dataclass(frozen=True)
class Source:
    name: str
    records: int
    duplicates: int


@dataclass(frozen=True)
class Status:
    """records = duplicates + items, and items = judged + unjudged. Skipped items are among the unjudged."""

    goal: str
    records: int
    duplicates: int
    items: int
    judged: int
    relevant: int
    skipped: int
    unjudged: int
    links: int
    conflicts: int
    """Items on which reviewers disagree."""
    counts: dict[str, int]
    reviewers: dict[str, int]
    origins: dict[str, int]
    sources: list[Source]
    shares: dict[str, float] | None
    """The model's estimate of each class's share."""
    stopping: dict[str, Any] | None
    """`as_dict()` of `Project.stopping()`."""
