"""Number millions of ids without a Python dictionary."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from sigmasearch.arrays import Indices
from sigmasearch.formats.identity.hash_table import HashTable

_BLOCK_ROWS = 2**15


def numbered(cells: pl.Series) -> tuple[pl.Series, Indices]:
    """The distinct texts in order of appearance, and each cell's position among them."""
    distinct, (positions,) = _by_appearance([cells])
    return distinct, positions


def numbered_ends(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Indices]]:
    """The distinct ids of several columns, and for each column its cells' positions among them.

    Plain whole numbers stay numbers and go by value. Other ids are text, in order of appearance, row by row.
    """
    numbers = [_plain_numbers(column) for column in columns]
    values = [each for each in numbers if each is not None]
    if len(values) < len(columns):
        return _by_appearance([column.cast(pl.String) for column in columns])
    largest = max(int(each.max(initial=0)) for each in values)
    if largest > 8 * len(values[0]):  # Too sparse to index an array.
        distinct, positions = _by_appearance([pl.Series(each, dtype=pl.UInt64) for each in values])
        rank = distinct.rank("ordinal").to_numpy().astype(np.int32) - 1
        return distinct.sort(), [rank[each] for each in positions]
    is_used = np.zeros(largest + 1, dtype=bool)
    for each in values:
        is_used[each] = True
    rank = np.cumsum(is_used, dtype=np.int32) - 1
    return pl.Series(np.flatnonzero(is_used)), [rank[each] for each in values]


def _by_appearance(columns: Sequence[pl.Series]) -> tuple[pl.Series, list[Indices]]:
    count, width = len(columns[0]), len(columns)
    hashes = [column.hash(seed).to_numpy() for column in columns for seed in (0, 1)]
    table = HashTable(count * width)
    positions = np.empty((width, count), dtype=np.int32)
    firsts: list[Indices] = [np.empty(0, dtype=np.int64)]
    for start in range(0, count, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        numbers, new = table.number(np.column_stack([each[block] for each in hashes]).reshape(-1, 2))
        positions[:, block] = numbers.reshape(-1, width).T
        firsts.append(start * width + new)
    rows, column_of = np.divmod(np.concatenate(firsts), width)
    cells = pl.concat([column.alias(columns[0].name) for column in columns], rechunk=False)
    return cells.gather(column_of * count + rows), list(positions)


def _plain_numbers(cells: pl.Series) -> np.ndarray | None:
    """The ids as whole numbers from 0 up, if that loses nothing, as it would of 007 or +7."""
    numbers = whole_numbers(cells, pl.UInt32 if cells.dtype == pl.UInt32 else pl.UInt64)
    if numbers is None or (cells.dtype == pl.String and typed_length(cells) != typed_length(numbers)):
        return None
    return numbers.to_numpy()


def typed_length(cells: pl.Series) -> int:
    """The bytes that texts, or whole numbers from 0 up, take in all when they are written plainly."""
    if cells.dtype == pl.String:
        return int(cells.str.len_bytes().to_numpy().sum(dtype=np.int64))
    values = cells.to_numpy()
    powers = range(1, len(str(values.max(initial=0))))
    return len(values) + sum(int(np.count_nonzero(values >= 10**power)) for power in powers)


def natural_order(ids: pl.Series) -> Indices:
    """Whole numbers go by value, so that ids 0 to n − 1 are also positions. Other ids stay as they came."""
    numbers = whole_numbers(ids)
    return np.arange(len(ids)) if numbers is None or numbers.is_sorted() else numbers.arg_sort().to_numpy()


def whole_numbers(ids: pl.Series, dtype: type[pl.DataType] = pl.Int128) -> pl.Series | None:
    """The ids as numbers, if all are whole and fit the type."""
    for cells in (ids.head(100), ids):  # Most columns of words show it at once.
        numbers = cells.cast(dtype, strict=False)
        if numbers.null_count():
            return None
    return numbers
