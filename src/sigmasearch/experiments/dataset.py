"""A collection together with the right answers, which are kept where no model can read them."""

import os
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from sigmasearch import formats
from sigmasearch.collection.items import Collection, as_collection
from sigmasearch.errors import InputError
from sigmasearch.experiments.labelled_files import LabelledFiles, no_match
from sigmasearch.experiments.leaks import loosely, without_labels
from sigmasearch.experiments.variants import listed


class Dataset:
    """Items and their known labels.

    Args:
        items: Anything a goal takes.
        labels: A sequence in item order, a mapping from id to label, or the name of a column (of a NetworkX
            graph: a node attribute). An item whose label is None, NaN or blank stays in the model but is
            never asked about or scored.
        relevant: The label, or labels, that a search looks for.
        name: What tables and plots call the data set.
        trusted: Columns to learn from even if they settle every label. A plain copy is withheld all the same.
    """

    def __init__(
        self, items: Any, labels: Any, *, relevant: Any = None, name: str = "", trusted: Sequence[str] = ()
    ) -> None:
        collection = as_collection(items)
        column = labels if isinstance(labels, str) else None
        if column is not None:
            labels = _as_in_a_labels_file(_column(items, collection, column))
        elif _is_indexed_by_id(labels, collection):
            labels = labels.to_dict()
        if isinstance(labels, Mapping):
            collection = _with_isolated(collection, labels)
            labels = [labels.get(item) for item in collection.ids]
        self.labels = _checked_labels(labels, len(collection))
        """One per item; None where it is unknown."""
        self.items, self.withheld = without_labels(collection, self.labels, column, trusted)
        """What a model may see, and the names of the parts that gave the labels away."""
        if relevant is not None:
            wanted = set(map(loosely, listed(relevant)))
            sought = [None if label is None else loosely(label) in wanted for label in self.labels]
            self.items, more = without_labels(self.items, sought, column, trusted)
            self.withheld += more
        self.relevant = relevant
        self.name = name
        self.decimal: str | None = None
        """The decimal mark of labels that are numbers as typed, if it was given."""
        self.notes: list[str] = []
        """What a person should know about how the labels were matched to the items."""
        if unknown := self.labels.count(None):
            self.notes.append(
                f"{unknown:,} of {len(collection):,} items have no label, and are not asked or scored."
            )

    @classmethod
    def read(
        cls,
        *records: Any,
        edges: Any = None,
        labels: Any = None,
        label_column: str | None = None,
        relevant: Any = None,
        name: str = "",
        hints: Any = None,
        included: Any = None,
        excluded: Any = None,
        embeddings: str = "",
        **options: Any,
    ) -> Self:
        """Read files and their labels: all that a project can import, or a project itself.

        Args:
            *records: Files of records, or one project file, whose decisions at screening are the labels.
            edges: A file of links, or several.
            labels: A file of labels by id, title or DOI. Ids that only it holds become items without links.
            label_column: The column that holds the labels: of `labels` if given, or else of the records.
                It may also name a screening tool whose votes they hold.
            relevant: The label, or labels, that a search looks for.
            name: What tables and plots call the data set. By default, the first file's name.
            hints: A table of outside scores. If it has several columns of them, `hint_column` names some.
            included: A file of records that are all relevant, or several. If no other labels are given,
                every other item is irrelevant.
            excluded: The same for irrelevant records.
            embeddings: The folder or hub name of a language model that is to give each text a vector.
            **options: The other options of `sigmasearch.read`.
        """
        files = LabelledFiles(
            records=records,
            edges=edges,
            vectors=options.pop("vectors", None),
            labels=labels,
            hints=hints,
            included=included,
            excluded=excluded,
            image_model=options.pop("image_model", None) or None,
            per_file=options.pop("per_file", None),
            options=formats.Options(label_column=label_column).with_keywords(options),
        )
        items, known, notes, decimal = files.read()
        if embeddings:
            from sigmasearch.collection.embeddings import with_embeddings

            items = with_embeddings(items, embeddings)
        name = name or _name_of(records or edges or included or excluded)
        dataset = cls(items, known, relevant=relevant, name=name, trusted=files.options.feature_columns or ())
        dataset.decimal = decimal
        dataset.notes += notes
        return dataset

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r} on {self.items!r}>"


def _column(source: Any, items: Collection, name: str) -> Sequence[Any]:
    if name in items.fields:
        return items.fields[name]
    if matches := [field for field in items.fields if field.strip().casefold() == name.strip().casefold()]:
        return items.fields[matches[0]]
    if hasattr(source, "nodes") and any(name in values for _, values in source.nodes(data=True)):
        return [value for _, value in source.nodes(data=name)]
    columns = f"The columns are {', '.join(map(repr, items.fields))}." if items.fields else "There are none."
    raise InputError(f"The items have no column called {name!r} to take labels from. {columns}")


def _as_in_a_labels_file(cells: Sequence[Any]) -> Sequence[Any]:
    """Typed cells with one spelling for each label, and None for the likes of "N/A"."""
    if not all(isinstance(cell, str) for cell in cells):
        return cells
    import polars as pl

    rows = list(map(str, range(len(cells))))
    return list(map(formats.read_labels(pl.DataFrame({"id": rows, "label": cells}), "label").get, rows))


def _is_indexed_by_id(labels: Any, items: Collection) -> bool:
    """Whether this is a pandas Series whose index names items, perhaps in another order."""
    return hasattr(labels, "iloc") and labels.ndim == 1 and set(labels.index) <= set(items.ids)


def _with_isolated(items: Collection, labels: Mapping[Hashable, Any]) -> Collection:
    """An edge list cannot name a node without links, so the labels may."""
    known = set(items.ids)
    extra = [item for item in labels if item not in known]
    if not extra:
        return items
    if len(extra) == len(labels):
        raise no_match(items.ids, extra)
    if items.links is None or features(items) not in ([], ["links"]):
        raise InputError(f"{len(extra):,} of the labelled ids, such as {extra[0]!r}, name no item.")
    links = sparse.csr_array(items.links, copy=True)
    links.resize(len(items) + len(extra), len(items) + len(extra))
    return Collection([*items.ids, *extra], links)


def features(items: Collection) -> list[str]:
    """The names of all that a model can learn from."""
    names = ["links"] * items.has_links + ["text"] * items.has_text
    if items.vectors is not None:
        names.append(f"vectors of {items.vectors.shape[1]:,} numbers")
    names += [f'"{name}"' for name in items.feature_columns]
    names += [f'shared "{name}"' for name in items.shared_values]
    return names + [f'the hint "{name}"' for name in items.hints]


def _checked_labels(labels: Any, count: int) -> list[Any]:
    if (
        not hasattr(labels, "__len__")
        or isinstance(labels, set | frozenset)
        or getattr(labels, "ndim", 1) != 1
    ):
        raise InputError("Give the labels as a list in item order, a dict by id, or the name of a column.")
    if len(labels) != count:
        raise InputError(f"There are {count:,} items but {len(labels):,} labels.")
    if hasattr(labels, "isna"):
        labels = labels.astype(object).where(~labels.isna(), None)
    cleaned = [_cleaned(label) for label in (labels.tolist() if hasattr(labels, "tolist") else labels)]
    if cleaned.count(None) == count:
        raise InputError("No item has a label.")
    return cleaned


def _cleaned(label: Any) -> Any:
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, str):
        return label.strip() or None
    if not isinstance(label, Hashable):
        raise InputError(f"Each item needs one label, not {label!r}.")
    return None if label != label else label


def _name_of(source: Any) -> str:
    if isinstance(source, list | tuple):
        source = source[0]
    if not isinstance(source, str | os.PathLike):
        return ""
    path = Path(source).resolve()
    stem = path.name.split(".")[0]
    return path.parent.name if stem in ("edges", "links", "records") else stem
