"""Data frames of pandas and Polars."""

import sys
from typing import Any

import numpy as np
import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats import limits
from sigmasearch.formats.columns import names
from sigmasearch.formats.conventions import cell_text
from sigmasearch.formats.options import Options
from sigmasearch.formats.table import Table, distinct_names

_NAME, _FORMAT = "the data frame", "data frame"


def read_frame(source: Any, options: Options) -> Table:
    if isinstance(source, pl.LazyFrame | pl.DataFrame):
        return typed_table(_NAME, _FORMAT, source.lazy().collect(), options)
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(source, pandas.DataFrame):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Pass the path of a file, or a pandas or Polars frame."
        )
    # An index with a name or with words was chosen as the ids. Bare numbers give way to a column of ids.
    index, has_ids = source.index, bool(names.called(map(str, source.columns), "id"))
    is_named = any(index.names) and not set(index.names) & set(source.columns)
    is_worded = index.nlevels == 1 and index.dtype.kind not in "iuM" and not has_ids
    if is_named or is_worded:
        source = source.reset_index(names=None if is_named else "id", allow_duplicates=True)
    table = typed_table(_NAME, _FORMAT, _as_polars(source), options)
    if index.nlevels == 1 and index.is_unique:
        if not (is_named or is_worded):
            table.row_names = list(map(cell_text, index))
        elif not has_ids and index.dtype.kind != "M":
            table.roles["id"] = table.columns[0]
    return table


def typed_table(name: str, kind: str, frame: pl.DataFrame, options: Options) -> Table:
    limits.check_shape(name, *frame.shape)
    frame = pl.DataFrame(map(pl.Series.alias, frame, distinct_names(frame.columns), strict=True))
    return Table(name, kind, frame, np.arange(1, len(frame) + 1), options, unit="row")


def _as_polars(source: Any) -> pl.DataFrame:
    """Converted by hand, since Polars would need PyArrow for it."""
    columns = []
    for name, (_, values) in zip(distinct_names(map(str, source.columns)), source.items(), strict=True):
        if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
            columns.append(pl.Series(name, values.to_numpy()))
        else:
            cells = values.astype(object).where(values.notna(), None)
            columns.append(pl.Series(name, list(map(cell_text, cells)), dtype=pl.String))
    return pl.DataFrame(columns)
