"""Links as they were listed, and the weights that all of them give together.

Weights are worked out from every row at once, so it cannot matter how the rows were split among files.
"""

from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from scipy import sparse

from sigmasearch.arrays import Indices, Mask, Vector
from sigmasearch.collection.links import directed_from_pairs, links_from_pairs
from sigmasearch.errors import InputError
from sigmasearch.formats.options import flag

if TYPE_CHECKING:  # Opening a project seldom needs Polars, which is slow to load.
    import polars as pl

Pooling = Literal["count", "amount", "log", "auto", "largest"]
"""How a pair's rows make its weight: by their number, their sum, its logarithm, or their largest amount.
"auto" is "log" for amounts with a heavy tail, and otherwise "amount"."""

HEAVY_TAIL = 1000  # The largest amount, in medians.
_FEWEST_REPEATED = 5  # A shorter list without times may be part of an earlier one by chance.


@dataclass(frozen=True, eq=False)
class LinkRows:
    """The rows of one list of links. `sources` and `targets` are positions among the items."""

    name: str
    sources: Indices
    targets: Indices
    amounts: Vector
    times: Vector | None = None
    """Seconds since 1970, with NaN where a row has none."""
    weighting: Pooling = "amount"
    directed: bool = False

    def __len__(self) -> int:
        return len(self.sources)

    def only(self, rows: Mask) -> Self:
        if rows.all():
            return self
        times = None if self.times is None else self.times[rows]
        return replace(
            self,
            sources=self.sources[rows],
            targets=self.targets[rows],
            amounts=self.amounts[rows],
            times=times,
        )


class LinkMatrices(NamedTuple):
    """The fields `links` and `directed_links` of a collection."""

    links: sparse.csr_array | None
    directed: sparse.csr_array | None


def link_matrices(parts: Sequence[LinkRows], ids: Sequence[Hashable]) -> LinkMatrices:
    """Weigh all rows. Where some have a direction, each of the others counts half in either direction."""
    if not parts:
        return LinkMatrices(None, None)
    vague = [part for part in parts if part.weighting == "auto"]
    is_tamed = bool(vague) and has_heavy_tail(_joined(vague, "amounts"))
    logged = [part for part in parts if part.weighting == "log" or (part.weighting == "auto" and is_tamed)]
    capped = [part for part in parts if part.weighting == "largest"]
    summed = [part for part in parts if part not in logged + capped] + _as_shares_of_largest(capped)

    directed = any(part.directed for part in parts)
    groups = [_totals(summed, ids, directed)] if summed else []
    groups += [_log_weighted(_totals(logged, ids, directed))] if logged else []
    links = reduce(add, (group.links for group in groups))
    assert links is not None
    if not np.isfinite(links.data).all():
        raise InputError(
            f"Weights add up to infinity. Scale them down, or pass {flag('weighting', 'count')}."
        )
    return LinkMatrices(links, reduce(add, (group.directed for group in groups)) if directed else None)


def has_heavy_tail(amounts: Vector) -> bool:
    positive = amounts[amounts > 0]
    return len(positive) > 0 and bool(positive.max() > HEAVY_TAIL * np.median(positive))


def _joined(parts: Sequence[LinkRows], field: str) -> np.ndarray:
    arrays = [getattr(part, field) for part in parts]
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _totals(parts: Sequence[LinkRows], ids: Sequence[Hashable], directed: bool) -> LinkMatrices:
    if not directed:
        sources, targets, amounts = (_joined(parts, field) for field in ("sources", "targets", "amounts"))
        return LinkMatrices(links_from_pairs(sources, targets, amounts, ids), None)

    def one_way(part: LinkRows) -> sparse.csr_array:
        matrix = directed_from_pairs(part.sources, part.targets, part.amounts, ids)
        return matrix if part.directed else (matrix + matrix.T) / 2

    sent = reduce(add, map(one_way, parts))
    return LinkMatrices(sent + sent.T, sent)


def _log_weighted(totals: LinkMatrices) -> LinkMatrices:
    """A thousand small payments count as one large one, and a typical link weighs 1 in any currency.

    The two directions share a pair's weight as they shared its total.
    """
    links, sent = totals
    if links is None or not links.nnz:
        return totals
    median = _median_weight(links)

    if sent is None:
        return LinkMatrices(_with_weights(links, _logarithm(links.data, median)), None)
    with ThreadPoolExecutor(1) as pool:
        weights = pool.submit(_logarithm, links.data, median)
        both_ways = links[sent.tocoo(copy=False).coords]
        with np.errstate(invalid="ignore"):
            shares = sent.data / both_ways * _logarithm(both_ways, median)
    return LinkMatrices(_with_weights(links, weights.result()), _with_weights(sent, shares))


@np.errstate(over="ignore", invalid="ignore")  # `link_matrices` refuses weights that are not finite.
def _logarithm(totals: Vector, median: float) -> Vector:
    weights = totals / median
    np.log1p(weights, out=weights)
    weights /= np.log(2)
    return weights


def _with_weights(matrix: sparse.csr_array, weights: Vector) -> sparse.csr_array:
    return sparse.csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape)


def _median_weight(links: sparse.csr_array) -> float:
    """As `np.median`, in half the time. Each pair stands twice, so it lies between two entries."""
    half = links.nnz // 2
    ordered = np.partition(links.data, half)
    return float(ordered[:half].max() / 2 + ordered[half] / 2)


def _as_shares_of_largest(parts: Sequence[LinkRows]) -> list[LinkRows]:
    """The same rows, with amounts that add up to the largest of each pair."""
    if not parts:
        return []
    sources, targets, amounts = (_joined(parts, field) for field in ("sources", "targets", "amounts"))
    low, high = np.minimum(sources, targets).astype(np.int64), np.maximum(sources, targets)
    pairs, pair = np.unique(low << 32 | high, return_inverse=True)
    largest, totals = np.zeros(len(pairs)), np.bincount(pair, amounts)
    np.maximum.at(largest, pair, amounts)
    per_unit = np.divide(largest, totals, where=totals > 0, out=largest)
    shares = np.split(amounts * per_unit[pair], np.cumsum([len(part) for part in parts[:-1]], dtype=int))
    return [replace(part, amounts=share) for part, share in zip(parts, shares, strict=True)]


def without_repeats(rows: LinkRows, earlier: Sequence[LinkRows]) -> LinkRows:
    """The rows that earlier lists did not already bring, as a cumulative or overlapping export does.

    One equal row proves nothing: two people may well deal with each other twice. So rows count as repeats
    only if, over the period that two lists both cover, one list holds every row of the other.
    """
    import polars as pl

    for old in earlier:
        if not (len(old) and len(rows)):
            continue
        with_times = _has_times(old) and _has_times(rows)
        new_frame, old_frame = _numbered_rows(rows, with_times), _numbered_rows(old, with_times)
        if with_times:
            times = new_frame["time"], old_frame["time"]
            start, end = (
                max(each.to_numpy().min() for each in times),
                min(each.to_numpy().max() for each in times),
            )
            new_frame, old_frame = (
                each.filter(pl.col("time").is_between(start, end)) for each in (new_frame, old_frame)
            )
        repeats = new_frame.join(old_frame, on=new_frame.columns[1:], how="semi")["row"].to_numpy()
        is_part_of_old = len(repeats) == len(new_frame) and (with_times or len(repeats) >= _FEWEST_REPEATED)
        if len(repeats) == len(old_frame) or is_part_of_old:
            is_new = np.ones(len(rows), dtype=bool)
            is_new[repeats] = False
            rows = rows.only(is_new)
    return rows


def _has_times(rows: LinkRows) -> bool:
    return rows.times is not None and not np.isnan(rows.times).any()


def _numbered_rows(rows: LinkRows, with_times: bool) -> pl.DataFrame:
    """Equal rows are numbered, so that each can repeat only one row of another list."""
    import polars as pl

    cells = {"pair": rows.sources.astype(np.int64) << 32 | rows.targets, "amount": rows.amounts.astype(float)}
    frame = pl.DataFrame(cells | ({"time": rows.times} if with_times else {}))
    return frame.with_columns(copy=pl.int_range(pl.len()).over(frame.columns)).with_row_index("row")
