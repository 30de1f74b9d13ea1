"""Link events, such as e-mails or meetings, that are near in time and share participants.

    weight(i, j) = exp(−(tᵢ − tⱼ)² / τ²) · |Uᵢ ∩ Uⱼ| / √(|Uᵢ| |Uⱼ|)

with t the times and U the sets of participants. Ma, Huang and Schneider (2015), section 5.2.
"""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from sigmasearch.arrays import Indices, Vector
from sigmasearch.errors import InputError, TooLargeError
from sigmasearch.linalg.compiled import kernel
from sigmasearch.linalg.memory import require_memory

TWELVE_WEEKS = 12 * 7 * 24 * 3600.0

_ADVICE = "Keep only each event's strongest links, with --strongest 30 (strongest=30 in Python)."
_MOST_LINKS = 2**31 - 1
_UNDERFLOW = 26.0  # Time scales apart, past which a weight would round to 0.


def event_links(
    times: ArrayLike,
    participants: Iterable[Iterable[Hashable]],
    *,
    time_scale: float = TWELVE_WEEKS,
    strongest: int | None = None,
) -> sparse.csr_array:
    """The symmetric matrix of weights. `times` and `time_scale` share a unit, seconds for datetime64.

    An event whose time is NaN gets no links. With all links kept, the cost is the number of pairs that
    share someone, which is quadratic if one person is in every event. With `strongest`, it is linear:
    each event keeps that many links, the strongest among its 2 × `strongest` nearest events on either
    side in time, for each of its participants and for its exact set of them.
    """
    when = _seconds(times)
    numbers: dict[Hashable, int] = {}
    sets = [
        sorted({numbers.setdefault(person, len(numbers)) for person in _people(event)})
        for event in participants
    ]
    if len(sets) != len(when):
        raise InputError(f"There are {len(when)} times but {len(sets)} sets of participants.")
    if not time_scale > 0:
        raise InputError(f"The time scale must be positive, not {time_scale}.")
    if strongest is not None and strongest < 1:
        raise InputError(f"At least 1 link must be kept for each event, not {strongest}.")
    sets = [people if known else [] for people, known in zip(sets, np.isfinite(when), strict=True)]
    when = np.nan_to_num(when, posinf=0.0, neginf=0.0)
    when = (when - when.min(initial=np.inf)) / time_scale
    if strongest is None:
        return _all_links(when, _incidence(sets))
    return _strongest_links(when, sets, len(numbers), min(strongest, len(when)))


def _seconds(times: ArrayLike) -> Vector:
    values = np.asarray(times)
    try:
        if values.dtype.kind in "MO":
            return (values.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return values.astype(np.float64).reshape(len(values))
    except TypeError, ValueError:
        raise InputError("Times must be a list of numbers or of datetimes.") from None


def _people(event: Iterable[Hashable]) -> Iterable[Hashable]:
    if isinstance(event, str):
        raise InputError(f"An event's participants are a list of names, not the one string {event!r}.")
    return event


def _incidence(sets: list[list[int]]) -> sparse.csr_array:
    """Events by participants."""
    starts = np.cumsum([0, *map(len, sets)])
    people = np.fromiter((person for event in sets for person in event), np.int64, starts[-1])
    shape = (len(sets), people.max(initial=0) + 1)
    return sparse.csr_array((np.ones(len(people), dtype=np.int8), people, starts), shape=shape)


def _arrays(matrix: sparse.csr_array) -> tuple[Indices, Indices]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


def _all_links(when: Vector, incidence: sparse.csr_array) -> sparse.csr_array:
    count = len(when)
    structure = (*_arrays(incidence), *_arrays(incidence.T.tocsr()))
    # The busiest participant alone gives this many, so a hopeless case is refused before any counting.
    _require_room(int(np.diff(structure[2]).max()) ** 2)
    starts = np.zeros(count + 1, dtype=np.int64)
    _visit_pairs(when, *structure, starts[1:], np.empty(0, np.int32), np.empty(0), False)
    np.cumsum(starts, out=starts)
    _require_room(int(starts[-1]))
    indices, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    _visit_pairs(when, *structure, starts[:-1].copy(), indices, weights, True)
    return sparse.csr_array((weights, indices, starts.astype(np.int32)), shape=(count, count))


def _require_room(entries: int) -> None:
    purpose = f"Linking every pair of events that share someone ({entries // 2:,} pairs or more)"
    if entries > _MOST_LINKS:
        raise TooLargeError(f"{purpose} gives too many links. {_ADVICE}")
    require_memory(12 * entries, purpose, _ADVICE)


@kernel
def _visit_pairs(
    when: Vector,
    event_starts: Indices,
    people: Indices,
    person_starts: Indices,
    events: Indices,
    cursor: Indices,
    indices: Indices,
    weights: Vector,
    fill: bool,
) -> None:
    """Count each row's links in `cursor`, or with `fill` write them from there on, in column order."""
    count = len(when)
    shared = np.zeros(count, np.int32)
    touched = np.empty(count + 1, np.int64)
    for i in range(count):
        found = 0
        for person in people[event_starts[i] : event_starts[i + 1]]:
            for j in events[person_starts[person] : person_starts[person + 1]]:
                touched[found] = j
                found += shared[j] == 0
                shared[j] += 1
        size = event_starts[i + 1] - event_starts[i]
        for j in touched[:found]:
            gap = when[i] - when[j]
            if j != i and abs(gap) < _UNDERFLOW:
                if fill:  # Appending i to row j, by symmetry, leaves every row sorted.
                    sizes = size * (event_starts[j + 1] - event_starts[j])
                    indices[cursor[j]] = i
                    weights[cursor[j]] = np.exp(-gap * gap) * shared[j] / np.sqrt(sizes)
                cursor[j] += 1
            shared[j] = 0


def _strongest_links(when: Vector, sets: list[list[int]], people: int, keep: int) -> sparse.csr_array:
    count = len(when)
    order = np.argsort(when, kind="stable")
    in_time = [sets[event] for event in order.tolist()]
    # Events with exactly the same participants are the strongest links, however many others lie between.
    circles: dict[tuple[int, ...], int] = {}
    lists = _incidence([s and [*s, people + circles.setdefault(tuple(s), len(circles))] for s in in_time])
    require_memory(40 * count * keep, f"Keeping {keep:,} links for each of {count:,} events")
    chosen, weights = np.zeros((count, keep), np.int64), np.zeros((count, keep))
    _choose_strongest(when[order], *_arrays(lists), *_arrays(lists.T.tocsr()), chosen, weights)
    rows, columns = np.repeat(order, keep).astype(np.int32), order[chosen.ravel()].astype(np.int32)
    picks = sparse.csr_array((weights.ravel(), (rows, columns)), shape=(count, count))
    links = picks.maximum(picks.T).tocsr()
    links.eliminate_zeros()
    return links


@kernel
def _choose_strongest(
    when: Vector,
    event_starts: Indices,
    groups: Indices,
    group_starts: Indices,
    events: Indices,
    chosen: Indices,
    weights: np.ndarray,
) -> None:
    """Fill each row, strongest first. Events are in time order, and each one's last group is its circle."""
    count, keep = chosen.shape
    seen_by = np.full(count, -1)
    member_of = np.full(len(group_starts), -1)
    place = group_starts[:-1].copy()  # Where the current event stands in each group's list.
    for i in range(count):
        own = groups[event_starts[i] : event_starts[i + 1]]
        for group in own[:-1]:
            member_of[group] = i
        seen_by[i] = i
        for group in own[::-1]:
            here = place[group]
            place[group] += 1
            for step in range(2, 4 * keep + 2):
                slot = here + (step // 2 if step % 2 else -(step // 2))
                if slot < group_starts[group] or slot >= group_starts[group + 1]:
                    continue
                j = events[slot]
                if seen_by[j] == i:
                    continue
                seen_by[j] = i
                gap = when[i] - when[j]
                nearness = np.exp(-gap * gap)
                if abs(gap) >= _UNDERFLOW or nearness <= weights[i, keep - 1]:
                    continue
                others = groups[event_starts[j] : event_starts[j + 1] - 1]
                shared = 0
                for person in others:
                    shared += member_of[person] == i
                weight = nearness * shared / np.sqrt((len(own) - 1) * len(others))
                rank = keep
                while rank > 0 and weights[i, rank - 1] < weight:
                    rank -= 1
                    if rank < keep - 1:
                        weights[i, rank + 1], chosen[i, rank + 1] = weights[i, rank], chosen[i, rank]
                if rank < keep:
                    weights[i, rank], chosen[i, rank] = weight, j
