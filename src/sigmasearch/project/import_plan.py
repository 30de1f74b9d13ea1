"""Work out what an import changes: ids, duplicates, links, vectors and decisions. Nothing is written here."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from sigmasearch import formats
from sigmasearch.collection.duplicates import find_duplicates, near_matches
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.formats import Links, Records
from sigmasearch.formats.options import listed
from sigmasearch.formats.reading import _vectors as joined_vectors
from sigmasearch.project.assembly import folded
from sigmasearch.project.blobs import entries_with, load_array, load_links
from sigmasearch.project.incoming import Incoming, label_cells
from sigmasearch.project.log import Snapshot
from sigmasearch.project.settings import Settings
from sigmasearch.project.store import SAME_AS_TEXT, SAME_AS_TITLE, Content, Store

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class ImportPlan:
    """Valid as long as the project's records stay as they were in `state`."""

    def __init__(self, store: Store, state: Snapshot, incoming: Incoming, link_digests: set[str]) -> None:
        self.state, self.incoming = state, incoming
        self.notes: list[str] = []
        self._store = store
        self._old_ids = store.ids(state.grouping.records)
        self._old = list(store.contents(state.grouping.records))
        self._assign_ids()
        self._place_records()
        self._find_duplicates()
        self._join_links(link_digests)
        self._gather_vectors()
        self._gather_labels()

    @property
    def new_ids(self) -> list[str]:
        return self.ids[len(self._old_ids) :]

    @property
    def items(self) -> int:
        return len(self.ids) - len(self.state.grouping.originals) - len(self.duplicates)

    def _assign_ids(self) -> None:
        taken = {self._old_ids[content.position] for content in self._old}
        edge_lists = []
        for links in self.incoming.edge_lists:
            if links.nodes is not None and not taken.isdisjoint(links.ids):
                self.notes.append(
                    f"Took only the links of {links.name}, as the project has records for its nodes."
                )
                links = replace(links, nodes=None)
            edge_lists.append(links)
        self.sources: list[Records] = formats.with_node_records(self.incoming.sources, edge_lists)
        self.assigned = formats.assign_ids(self.sources, taken)
        self.links: list[Links] = [*self.assigned.links, *map(self.assigned.translate, edge_lists)]

    def _place_records(self) -> None:
        """A record whose id was so far only the end of a link takes that item's place."""
        incoming = self.incoming
        bare = incoming.bare_ids
        if not (self._old_ids or self.sources or self.links or bare) and incoming.vectors is not None:
            incoming.vectors = formats.read_vectors(incoming.vectors, None, incoming.options)
            bare = [str(row) for row in range(len(incoming.vectors))]
        self._bare = bare
        self.ids = list(dict.fromkeys([*self._old_ids, *self.assigned.ids, *bare]))
        self.contents: list[Content] = []
        if self.sources:
            position = {id: place for place, id in enumerate(self.ids)}
            positions = map(position.__getitem__, self.assigned.ids)
            for number, source in enumerate(self.sources, len(self._store.sources())):
                self.contents += _contents(source, number, [next(positions) for _ in range(len(source))])

    def _find_duplicates(self) -> None:
        self.duplicates: dict[int, tuple[int, str]] = {}
        """For each new copy, its original and the reason."""
        self.near_matches: list[tuple[int, int]] = []
        if not self.contents:
            return
        everything, state = [*self._old, *self.contents], self.state
        places, _, dois, pmids, years, authors, keys, titles, texts, _ = map(
            list, zip(*everything, strict=True)
        )
        groups = find_duplicates(titles, texts, dois, pmids, years, authors, keys=keys)
        grouping = state.grouping
        # A link end that was judged or merged before its record came stays the item that it was.
        settled = {*state.answers, *state.skipped, *grouping.originals, *grouping.copies}
        pairs = list(near_matches(titles, years, authors, groups))
        for group in groups:
            fixed = [row for row in group.members if row < len(self._old) or places[row] in settled]
            keeper = group.fullest if group.fullest in fixed or not fixed else fixed[0]
            for row in group.members:
                if row not in fixed and row != keeper:
                    self.duplicates[places[row]] = (places[keeper], group.reason)
            # Items that were apart are never merged unasked, even if a new record matches both.
            pairs += [(keeper, row) for row in fixed]
        known = {
            frozenset(pair) for pair in self._store.database.rows("SELECT first, second FROM near_matches")
        }
        known = {frozenset(map(grouping.item_of, pair)) for pair in known}
        for pair in pairs:
            first, second = (self._item_of(places[row]) for row in pair)
            if first != second and frozenset((first, second)) not in known:
                known.add(frozenset((first, second)))
                self.near_matches.append((first, second))

    def _item_of(self, position: int) -> int:
        return self.state.grouping.item_of(
            self.duplicates[position][0] if position in self.duplicates else position
        )

    def _join_links(self, earlier_digests: set[str]) -> None:
        self.link_digests: list[str] = []
        self.repeated_links: list[Links] = []
        copies = {self.ids[copy]: self.ids[original] for copy, (original, _) in self.duplicates.items()}
        for links in self.links:
            digest = hashlib.sha256(
                json.dumps([copies.get(id, id) for id in links.ids] if copies else links.ids).encode()
            )
            for array in (links.sources, links.targets, links.weights):
                digest.update(np.ascontiguousarray(array).data)
            if digest.hexdigest() in {*earlier_digests, *self.link_digests}:
                self.repeated_links.append(links)
            else:
                self.link_digests.append(digest.hexdigest())
        fresh = [links for links in self.links if links not in self.repeated_links]
        has_records = bool(self._old or self.contents)
        keep = self.incoming.options.unknown_ends == "keep"
        joined = formats.join_links(fresh, self.ids, keep_unknown=keep)
        self.ids, self.matrix = joined.ids, joined.matrix
        self.ends_without_record = joined.ends_without_record if has_records else []
        if not self.ids:
            raise InputError("There are no items. Give a file of records, or of links with --edges, or both.")

        grouping = self.state.grouping
        parts = [self.matrix, load_links(self._store.database, grouping.last_import, len(self.ids))]
        present = [part for part in parts if part is not None]
        originals = grouping.originals | {copy: self._item_of(copy) for copy in self.duplicates}
        whole: sparse.csr_array | None = folded(
            sum(present[1:], present[0]) if present else None,
            replace(grouping, records=len(self.ids), originals=originals),
        )
        self.link_count = 0 if whole is None else whole.nnz // 2
        self.items_without_links = None if whole is None else int((np.diff(whole.indptr) == 0).sum())

    def _gather_vectors(self) -> None:
        """Vectors go to the new records in order, or to all the items."""
        incoming, settings, database = self.incoming, self.state.settings, self._store.database
        owners = [content.position for content in self.contents]
        if not owners and self._bare and self._old_ids:
            position = {id: place for place, id in enumerate(self.ids)}
            owners = [position[id] for id in self._bare]
        self.vectors = None
        if incoming.vectors is not None:
            self.vectors = formats.read_vectors(incoming.vectors, None, incoming.options)
            if len(self.vectors) != len(owners):
                if owners and len(self.vectors) != len(self.ids):
                    formats.read_vectors(self.vectors, len(owners), incoming.options)
                self.vectors = formats.read_vectors(self.vectors, len(self.ids), incoming.options)
                owners = list(range(len(self.ids)))
        elif self.sources:
            self.vectors = joined_vectors(None, self.sources, len(owners), incoming.options)
        if settings.embeddings and self.vectors is not None:
            raise InputError(
                "The project makes its vectors with --embeddings, so it cannot take others as well."
            )
        if settings.embeddings and (self.contents or not self._old_ids):
            self.vectors = _embeddings(self.contents, settings)
        self.vector_positions = np.array(owners, dtype=np.int64)

        earlier = entries_with(database, "vectors", self.state.grouping.last_import)
        width = load_array(database, earlier[-1], "vectors").shape[1] if earlier else None
        if self.vectors is None:
            if width is not None and self.contents:
                raise InputError(
                    "The project's items have vectors, so the new ones need them too. Pass --vectors."
                )
        elif width is not None and self.vectors.shape[1] != width:
            raise InputError(
                f"The new vectors have {self.vectors.shape[1]} numbers each, but the project's have {width}."
            )
        elif width is None and self._old and len(owners) < len(self.ids):
            raise InputError(
                f"The project's earlier records have no vectors. Pass --vectors with a row for each of its "
                f"{len(self.ids):,} records, old and new, or leave vectors out."
            )
        has_words = any(content.title or content.text for content in self.contents)
        has_columns = any(source.feature_columns for source in self.sources)
        if not (self._old_ids or self.link_count or has_words or has_columns or self.vectors is not None):
            raise InputError(
                "The items have no text, links, vectors or usable columns to learn from. "
                "Name a column with --text-column or --feature-columns, or pass --edges or --vectors."
            )

    def _gather_labels(self) -> None:
        options = self.incoming.options
        self.labels: dict[str, Any] = {}
        self.comments: dict[str, str] = {}
        self.unmatched_labels: list[str] = []
        if self.incoming.labels is not None:
            typed_ids = [*self.ids, *self.assigned.renamed.values()]
            labels = formats.read_labels(self.incoming.labels, ids=typed_ids, options=options)
            self.notes += labels.notes + [
                f"{labels.name}, {labels.unit} {line}: {cause}." for line, cause in labels.refused
            ]
            # Like links, labels speak of ids as typed, and are ambiguous where two records share one.
            as_ends = Links(labels.name, list(labels), *np.empty((3, 0), dtype=np.int32))
            meant = dict(zip(labels, self.assigned.translate(as_ends).ids, strict=True))
            self.labels = {
                meant[id]: answer for id, answer in read_answers(labels, self.state.settings).items()
            }
            self.comments = {meant[id]: note for id, note in labels.comments.items()}
            self.unmatched_labels = labels.unmatched
        elif options.label_column is not None:
            columns = [label_cells(source, options) for source in self.sources]
            if not any(columns):
                offered = dict.fromkeys(name for source in self.sources for name in source.fields)
                raise InputError(
                    f'The records have no column "{options.label_column}". Found: {listed(offered)}.'
                )
            cells = chain.from_iterable(
                column or [""] * len(source) for column, source in zip(columns, self.sources, strict=True)
            )
            table = pl.DataFrame({"id": self.assigned.ids, "decision": list(cells)})
            typed = dict(formats.read_labels(table, "decision"))
            self.labels = dict(read_answers(typed, self.state.settings))


def read_answers(labels: Mapping[str, str], settings: Settings) -> Mapping[str, Any]:
    """A column of answers, whose blanks and decimal mark are settled by looking at all of it."""
    if settings.goal == "search":
        return formats.parse_answers(labels)
    if settings.has_classes:
        return labels
    skips = {id: text for id, text in labels.items() if text.strip().casefold() == "skip"}
    numbers: Any = labels if not skips else {id: text for id, text in labels.items() if id not in skips}
    values = {**formats.parse_values(numbers), **skips}
    return {id: values[id] for id in labels if id in values}


def _contents(source: Records, number: int, positions: list[int]) -> list[Content]:
    stand_ins = {SAME_AS_TITLE: ("title", source.titles), SAME_AS_TEXT: ("text", source.texts)}
    columns: dict[str, list[Any]] = dict(source.fields)
    for code, (role, values) in stand_ins.items():
        if role in source.columns and columns[source.columns[role]] == values:
            columns[source.columns[role]] = [code] * len(source)
    cells = map(_encode, zip(*columns.values(), strict=True))
    parts = (
        source.dois,
        source.pmids,
        source.years,
        source.authors,
        source.row_keys(),
        source.titles,
        source.texts,
    )
    return list(map(Content._make, zip(positions, [number] * len(source), *parts, cells, strict=True)))


def _embeddings(contents: list[Content], settings: Settings) -> Any:
    from sigmasearch.collection.embeddings import with_embeddings

    if not contents:
        raise InputError("Embeddings need records with titles or texts.")
    texts = Collection.from_texts([each.text for each in contents], titles=[each.title for each in contents])
    return with_embeddings(texts, settings.embeddings).vectors
