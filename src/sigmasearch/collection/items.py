"""The collection: everything known about the items before anyone judges them."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sigmasearch.arrays import Vector
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.checks import Vectors, checked_hint, checked_shared_values, checked_vectors
from sigmasearch.collection.links import directed_from_matrix, links_from_matrix, links_from_pairs
from sigmasearch.errors import InputError, UnknownIdError


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """Items with any mix of links, text, vectors, table columns and hints, all in the order of `ids`.

    Build one with `sigmasearch.read` or a `from_` constructor. It never changes: each `with_` method
    gives a copy with one more source.

    >>> Collection.from_edges([("a", "b"), ("b", "c")]).with_hint("risk", [0.9, None, 0.1])
    <Collection of 3 items, 2 links, the hint 'risk'>
    """

    ids: Sequence[Hashable]
    links: sparse.csr_array | None = None
    """Symmetric, positive and without self-loops, as `collection.links` makes them."""
    titles: Sequence[str] | None = None
    texts: Sequence[str] | None = None
    """Abstracts or bodies; "" where an item has none."""
    vectors: Vectors | None = None
    """A row per item: a dense array, or a CSR array such as word counts or fingerprints."""
    fields: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Every original column, as typed."""
    feature_columns: tuple[str, ...] = ()
    """The fields that the model may learn from: never ids or labels."""
    cache: ArrayCache = field(default_factory=ArrayCache)
    hints: Mapping[str, Vector] = field(default_factory=dict)
    """Outside scores by name: a number per item, higher where it is likelier, and NaN where there is none."""
    shared_values: Mapping[str, sparse.csr_array] = field(default_factory=dict)
    """By name, such as "references" or "device": items × values, with 1 where the item has the value."""
    directed_links: sparse.csr_array | None = None
    """Where direction has a meaning, the weight from each row to each column. `links` sums both ways."""
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if len(self.ids) == 0:
            raise InputError("The collection has no items.")
        if not isinstance(self.ids, range) and _has_repeats(self.ids):
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise InputError(f"The id {repeated!r} is given to more than one item.")
        parts: dict[str, Any] = {"titles": self.titles, "texts": self.texts, "vectors": self.vectors}
        parts |= {f"values of {name!r}": values for name, values in self.fields.items()}
        parts |= {f"scores in the hint {name!r}": scores for name, scores in self.hints.items()}
        parts |= {f"rows of {name!r}": matrix for name, matrix in self.shared_values.items()}
        for name, part in parts.items():
            if part is not None and (count := _row_count(part)) != len(self.ids):
                raise InputError(f"There are {len(self.ids)} items but {count} {name}.")

    @classmethod
    def from_adjacency(cls, adjacency: Any, ids: Iterable[Hashable] | None = None) -> Self:
        """Items linked by a square matrix.

        Args:
            adjacency: Link weights, sparse or dense. An asymmetric matrix is added to its transpose.
            ids: One per row; 0 to n − 1 by default.
        """
        matrix = adjacency if sparse.issparse(adjacency) else np.atleast_1d(adjacency)
        names = _ids(ids, matrix.shape[0])
        return cls(names, links_from_matrix(matrix, names))

    @classmethod
    def from_edges(cls, edges: Iterable[Sequence[Any]], ids: Iterable[Hashable] = ()) -> Self:
        """Items from a list of links.

        Args:
            edges: (source, target) or (source, target, weight) rows. Repeats are summed.
            ids: Items that come first, whether or not they are linked.
        """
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
        """A NetworkX graph's nodes, with their keys as ids.

        Args:
            graph: Any kind of graph. Parallel and directed edges are summed.
            weight: The edge attribute that holds the weight, or None to count each edge as 1.
        """
        return cls.from_edges(graph.edges(data=weight, default=1.0) if weight else graph.edges(), graph.nodes)

    @classmethod
    def from_vectors(
        cls, vectors: Any, ids: Iterable[Hashable] | None = None, *, neighbours: int | None = None
    ) -> Self:
        """One item per row of numbers.

        Args:
            vectors: A dense table or a SciPy sparse matrix. Counts are weighted as words are.
            ids: One per row; 0 to n − 1 by default.
            neighbours: Also link each item to this many nearest rows.
        """
        rows = checked_vectors(vectors)
        items = cls(_ids(ids, rows.shape[0]), vectors=rows)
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
        """One item per text.

        Args:
            texts: Abstracts or bodies. Missing ones (None or NaN) are allowed.
            ids: One per text; 0 to n − 1 by default.
            titles: One per text, and read with it.
        """
        bodies = _strings(texts)
        return cls(_ids(ids, len(bodies)), texts=bodies, titles=None if titles is None else _strings(titles))

    def with_links(self, adjacency: Any, *, directed: bool = False) -> Self:
        """The same items with these links, in place of any others.

        Args:
            adjacency: A square matrix of weights in item order, sparse or dense.
            directed: Whether a link runs from its row to its column, as a payment or a citation does.
                The model then also learns from what each item sends and receives.
        """
        one_way = directed_from_matrix(adjacency, self.ids) if directed else None
        links = links_from_matrix(adjacency, self.ids) if one_way is None else one_way + one_way.T
        return replace(self, links=links, directed_links=one_way, cache=ArrayCache())

    def with_vectors(self, vectors: Any) -> Self:
        """The same items with one vector each.

        Args:
            vectors: A row per item, as a dense table or a SciPy sparse matrix.
        """
        return replace(self, vectors=checked_vectors(vectors), cache=ArrayCache())

    def with_hint(self, name: str, scores: ArrayLike) -> Self:
        """The same items with an outside score, which the model trusts as far as the answers bear it out.

        A hint only changes the order of reading. It is never an answer, and never evidence for a stop.

        Args:
            name: What explanations call it. A hint of the same name is replaced.
            scores: A number per item on any scale, higher where the item is likelier to be relevant.
                NaN or None where there is none.
        """
        return replace(self, hints={**self.hints, name: checked_hint(name, scores)}, cache=ArrayCache())

    def with_shared_values(self, name: str, values: Any) -> Self:
        """The same items, related by the values that they share. A value that many have counts for little.

        Args:
            name: What the values are, such as "references" or "device".
            values: For each item a value, a list of values or None; or a sparse items × values matrix.
        """
        shared = {**self.shared_values, name: checked_shared_values(values)}
        return replace(self, shared_values=shared, cache=ArrayCache())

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
        parts += [f"shared {name}" for name in self.shared_values]
        parts += [f"the hint {name!r}" for name in self.hints]
        return f"<Collection of {', '.join(parts)}>"

    def __getstate__(self) -> dict[str, Any]:
        # Workers derive their own, which is cheaper than sending it.
        return {**self.__dict__, "_derived": {}}

    @cached_property
    def has_text(self) -> bool:
        return any(self.titles or ()) or any(self.texts or ())

    @property
    def has_links(self) -> bool:
        return self.links is not None and self.links.nnz > 0

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def position(self, item: Hashable) -> int:
        """Where an id stands in item order."""
        try:
            if not isinstance(self.ids, range):
                return self._positions[item]
            if isinstance(item, int | np.integer):
                return self.ids.index(int(item))
        except KeyError, ValueError, TypeError:
            pass
        raise UnknownIdError(f"Unknown id {item!r}: ids in this collection look like {self.ids[0]!r}.")

    def derived[Derived](self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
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


def _has_repeats(ids: Sequence[Hashable]) -> bool:
    """Sorting the hashes takes a fraction of the time that a set of a million ids needs."""
    hashes = np.sort(np.fromiter(map(hash, ids), np.int64, len(ids)))
    return bool((hashes[1:] == hashes[:-1]).any()) and len(set(ids)) < len(ids)


def _strings(texts: Iterable[Any]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("Pass a list of texts, not one string.")
    return [text if isinstance(text, str) else "" for text in texts]


def _row_count(part: Any) -> int:
    return int(part.shape[0]) if sparse.issparse(part) else len(part)
