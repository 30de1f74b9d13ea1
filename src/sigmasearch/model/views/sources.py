"""What a collection has to learn from, and each source's own kernel and coordinates."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from sigmasearch.collection.columns import ColumnFeatures, column_features, normal_scores
from sigmasearch.collection.items import Collection
from sigmasearch.collection.text import text_features
from sigmasearch.linalg.kernel_terms import Features, Kernel, Sum, topped_up
from sigmasearch.linalg.leading import Rows
from sigmasearch.model.constants import Constants
from sigmasearch.model.kernel.points import linear_kernel, point_kernel
from sigmasearch.model.views.coordinates import components, directions, latent, smooth_curves
from sigmasearch.model.views.sparse_rows import by_rarity, counts_of

Kind = Literal[
    "text", "links", "vectors", "columns", "shared", "hint",
    "topics", "linked content", "common neighbours", "number of links", "link direction",
]  # fmt: skip
CONTENT = ("text", "vectors", "columns")


class View(NamedTuple):
    """One way of seeing which items are alike: a source as it was given, or something made from sources."""

    kind: Kind
    key: str = ""
    """Which hint, or which shared values."""

    @property
    def name(self) -> str:
        """In words for people: "text", "shared references", "hint judge"."""
        return f"{self.kind} {self.key}".strip()


LINKS = View("links")


def sources_of(items: Collection) -> list[View]:
    """What the items were given, in the order in which each is trusted before any answer."""
    present: dict[Kind, bool] = {
        "text": items.has_text,
        "links": items.has_links,
        "vectors": items.vectors is not None,
        "columns": bool(items.feature_columns),
    }
    return [
        *(View(kind) for kind, there in present.items() if there),
        *(View("shared", name) for name in items.shared_values),
        *(View("hint", name) for name in items.hints),
    ]


def source_kernel(items: Collection, source: View, constants: Constants) -> Kernel:
    """The kernel of any source but links. An item's variance is about 1."""
    match source.kind:
        case "text":
            text = text_features(items)
            return _with_topics(items, source, text.weights, text.topics, constants)
        case "vectors" if (counts := counts_of(items)) is not None:
            topics = coordinates_of(items, source, constants)
            return _with_topics(items, source, counts, topics, constants)
        case "vectors":
            return point_kernel(items.vectors, items.cache, alone=not items.has_links)
        case "columns":
            # Half for each column's own effect, which survives useless columns, and half for their interplay.
            bins, points = _columns(items)
            together = point_kernel(points, items.cache, alone=not items.has_links)
            return Sum([(0.5, Features(bins)), (0.5, together)])
        case "shared":
            return topped_up([(1.0, Features(by_rarity(items.shared_values[source.key])))])
        case _:
            scores = normal_scores(items.hints[source.key])
            return linear_kernel(np.column_stack([scores / 2, smooth_curves(scores)]))


def coordinates_of(items: Collection, source: View, constants: Constants) -> Rows:
    """Any source but links in a few dozen dimensions, to be compared with others or passed over links."""

    def compute() -> Rows:
        if source.kind == "hint":
            return normal_scores(items.hints[source.key]).astype(np.float32)[:, None]
        if source.kind == "text":
            return dimensions_of(items, source, round(2 * width))
        return latent(rows_of(items, source), width)

    width = constants.content_width
    return remembered(items, f"coordinates {source.name} {width}", compute)


def dimensions_of(items: Collection, source: View, count: int) -> Rows:
    """Text, vectors or columns in up to `count` dimensions, of which none is faded out."""
    if source.kind == "text":  # Topics are latent already.
        return directions(text_features(items).topics[:, :count].astype(np.float32))
    return directions(components(rows_of(items, source), count))


def rows_of(items: Collection, source: View) -> Any:
    """Vectors, columns or shared values as a matrix, sparse or dense."""
    if source.kind == "shared":
        return by_rarity(items.shared_values[source.key])
    if source.kind == "columns":
        return _columns(items).points
    counts = counts_of(items)
    return items.vectors if counts is None else counts


def remembered(items: Collection, key: str, compute: Callable[[], Rows]) -> Rows:
    """An array that is computed once for all goals on these items, and kept in their cache on disk."""
    return items.derived(key, lambda: items.cache.fetch(key, lambda: {"array": compute()})["array"])


def topic_kernel(items: Collection, source: View, topics: Rows) -> Kernel:
    """Nearness in topic, which finds items that say the same in other words."""

    def compute() -> Kernel:
        # An item without a topic would lie in the middle, near to everything. Move it as far off as the rest.
        has_none = ~topics.any(axis=1)
        return point_kernel(np.column_stack([topics, has_none]), items.cache, alone=False)

    return items.derived(("topic kernel", source, topics.shape), compute)


def _with_topics(items: Collection, source: View, terms: Any, topics: Rows, constants: Constants) -> Kernel:
    shared_terms = topped_up([(1.0, linear_kernel(terms))])
    return Sum([(1.0, shared_terms), (constants.topic_share, topic_kernel(items, source, topics))])


def _columns(items: Collection) -> ColumnFeatures:
    from sigmasearch.formats.columns.numbers import column_numbers  # Loads Polars.

    return items.derived("columns", lambda: column_features(items, column_numbers))
