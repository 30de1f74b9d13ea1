"""The collection: everything known about the items before anyone judges them."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.links import links_from_matrix, links_from_pairs
from sigmasearch.errors import InputError, UnknownIdError

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """Items with any mix of links, text, vectors and table columns, all in the order of `ids`.

    Build one with `sigmasearch.read` or a `from_` constructor, and add to it with the `with_` methods.
    """

    ids: Sequence[Hashable]
    links: sparse.csr_array | None = None
    """Symmetric, positive and without self-loops, as `collection.links` makes them."""
    titles: Sequence[str] | None = None
    texts: Sequence[str] | None = None
    """Abstracts or bodies; "" where an item has none."""
    vectors: NDArray[np.floating[Any]] | None = None
    fields: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Every original column, as typed."""
    feature_columns: tuple[str, ...] = ()
    """The fields that the model may learn from: never ids or labels."""
    cache: ArrayCache = field(default_factory=ArrayCache)
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if len(self.ids) == 0:
            raise InputError("The collection has no items.")
        if not isinstance(self.ids, range) and len(self._positions) < len(self.ids):
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise InputError(f"The id {repeated!r} is given to more than one item.")
        columns = {f"values of {name!r}": values for name, values in self.fields.items()}
        for name, part in {
            "titles": self.titles,
            "texts": self.texts,
            "vectors": self.vectors,
            **columns,
        }.items():
            if part is not None and len(part) != len(self.ids):
                raise InputError(f"There are {len(self.ids)} items but {len(part)} {name}.")

    @classmethod
    def from_adjacency(cls, adjacency: Any, ids: Iterable[Hashable] | None = None) -> Self:
        """Items linked by a square matrix, sparse or dense. An asymmetric one is added to its transpose."""
        matrix = adjacency if sparse.issparse(adjacency) else np.atleast_1d(adjacency)
        names = _ids(ids, matrix.shape[0])
        return cls(names, links_from_matrix(matrix, names))

    @classmethod
    def from_edges(cls, edges: Iterable[Sequence[Any]], ids: Iterable[Hashable] = ()) -> Self:
        """Items from (source, target) or (source, target, weight) rows. `ids` come first, linked or not."""
        positions = {name: position for position, name in enumerate(dict.fromkeys(ids))}
        sources, targets, weights = [], [], []
        for edge in edges:
            if len(edge) not in (2, 3):
                raise InputError(f"An edge is (source, target) or (source, target, weight), not {edge!r}.")
            sources.append(positions.setdefault(edge[0], len(positions)))
            targets.append(positions.setdefault(edge[1], len(positions)))
            weights.append(edge[2] if len(edge) == 3 else 1.0)
        names = list(positions)
        return cls(names, links_from_pairs(sources, targets, weights, names))

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Self:
        """A NetworkX graph's nodes. Parallel and directed edges are summed."""
        return cls.from_edges(graph.edges(data=weight, default=1.0) if weight else graph.edges(), graph.nodes)

    @classmethod
    def from_vectors(
        cls, vectors: ArrayLike, ids: Iterable[Hashable] | None = None, *, neighbours: int | None = None
    ) -> Self:
        """One item per row. With `neighbours`, each is also linked to that many nearest rows."""
        rows = _checked_vectors(vectors)
        items = cls(_ids(ids, len(rows)), vectors=rows)
        if neighbours is None:
            return items
        from sigmasearch.collection.neighbours import neighbour_links

        return replace(items, links=neighbour_links(rows, neighbours))

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        ids: Iterable[Hashable] | None = None,
        *,
        titles: Iterable[str | None] | None = None,
    ) -> Self:
        """One item per text. Missing texts (None or NaN) are allowed."""
        bodies = _strings(texts)
        return cls(_ids(ids, len(bodies)), texts=bodies, titles=None if titles is None else _strings(titles))

    def with_links(self, adjacency: Any) -> Self:
        """The same items, linked by an adjacency matrix in item order."""
        return replace(self, links=links_from_matrix(adjacency, self.ids), cache=ArrayCache())

    def with_vectors(self, vectors: ArrayLike) -> Self:
        """The same items, with one vector each."""
        return replace(self, vectors=_checked_vectors(vectors), cache=ArrayCache())

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        parts = [f"{len(self):,} items"]
        if self.links is not None:
            parts.append(f"{self.links.nnz // 2:,} links")
        if self.has_text:
            parts.append("text")
        if self.vectors is not None:
            parts.append(f"{self.vectors.shape[1]}-dimensional vectors")
        if self.feature_columns:
            parts.append(f"{len(self.feature_columns)} feature columns")
        return f"<Collection of {', '.join(parts)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            **self.__dict__,
            "_derived": {},
        }  # Workers derive their own, which is cheaper than sending it.

    @cached_property
    def has_text(self) -> bool:
        return any(self.titles or ()) or any(self.texts or ())

    @property
    def has_links(self) -> bool:
        return self.links is not None and self.links.nnz > 0

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.ids)}

    def position(self, item: Hashable) -> int:
        """Where an id stands in item order."""
        try:
            if not isinstance(self.ids, range):
                return self._positions[item]
            if isinstance(item, int | np.integer):
                return self.ids.index(int(item))
        except (KeyError, ValueError, TypeError):
            pass
        raise UnknownIdError(f"Unknown id {item!r}: ids in this collection look like {self.ids[0]!r}.")

    def derived(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Compute something immutable once, and share it among all goals on this collection."""
        if key not in self._derived:
            self._derived[key] = compute()
        return cast(Derived, self._derived[key])

    def forget_derived(self) -> None:
        """Free what `derived` holds. Goals that still use it keep their share."""
        self._derived.clear()


def as_collection(items: Any) -> Collection:
    """Accept the inputs whose meaning is certain."""
    if isinstance(items, Collection):
        return items
    if sparse.issparse(items):
        return Collection.from_adjacency(items)
    if (networkx := sys.modules.get("networkx")) and isinstance(items, networkx.Graph):
        return Collection.from_networkx(items)
    if isinstance(items, np.ndarray):
        raise InputError(
            "A dense array could hold vectors or an adjacency matrix. "
            "Say which with Collection.from_vectors or Collection.from_adjacency."
        )
    raise InputError(
        f"Cannot use a {type(items).__name__} as the items. Pass a SciPy sparse matrix, a NetworkX graph, "
        "or a Collection from sigmasearch.read (files and data frames) or Collection.from_texts."
    )


def _ids(ids: Iterable[Hashable] | None, count: int) -> Sequence[Hashable]:
    if ids is None:
        return range(count)
    return ids.tolist() if isinstance(ids, np.ndarray) else list(ids)


def _strings(texts: Iterable[Any]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("Pass a list of texts, not one string.")
    return [text if isinstance(text, str) else "" for text in texts]


def _checked_vectors(vectors: ArrayLike) -> NDArray[np.floating[Any]]:
    rows = np.asarray(vectors)
    if rows.ndim != 2 or rows.shape[1] == 0 or rows.dtype.kind not in "biuf":
        raise InputError(
            f"Vectors must be a dense table of numbers with one row per item, not {rows.dtype} "
            f"with shape {rows.shape}."
        )
    rows = np.ascontiguousarray(rows, dtype=np.float64 if rows.dtype == np.float64 else np.float32)
    finite = np.isfinite(rows.sum(axis=1, dtype=np.float64))
    if not finite.all():
        raise InputError(f"The vector in row {finite.argmin()} holds NaN or infinity.")
    return rows
