"""Gather the verdicts on pairs into groups, of which none holds two records that conflict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from sigmasearch.collection.duplicates.candidates import candidate_pairs, plain_rows
from sigmasearch.collection.duplicates.evidence import Comparison, Verdict, verdict_on, weigh
from sigmasearch.collection.duplicates.plain import Plain, plain_frame
from sigmasearch.collection.duplicates.reference import Reference
from sigmasearch.collection.duplicates.titles import Titles, compare_titles

Pair = tuple[int, int]

_SAME_KEY = {"mail": "same Message-ID", "row": "same id and cells", "reference": "same row"}
_MOST_CHECKED = 20  # Members of each group, before two groups are joined.


class Match(NamedTuple):
    first: int
    second: int
    verdict: Verdict
    reason: str


def find_matches(references: Sequence[Reference], apart: Iterable[Pair] = ()) -> list[Match]:
    """Find the records that are, or may be, the same.

    Args:
        references: One for each record.
        apart: Pairs of positions that are known to differ. They are never joined, even through a third.

    Returns:
        The sure matches, which form a forest, and then one proposal for each pair of its trees that may
        be one work. A proposal is "likely" if the evidence is thin, and "conflicting" if some is against.

    >>> paper = Reference("Moss on slate roofs", authors="Alder, A.", volume="284", pages="150-158")
    >>> copy = Reference("MOSS ON SLATE ROOFS.", authors="Ann Alder", volume="284", pages="150-8")
    >>> find_matches([paper, copy])
    [Match(first=0, second=1, verdict='sure', reason='same title, authors, volume and pages')]
    """
    groups = _Groups(apart)
    matches = list(_by_key(references, groups))
    repeats = {match.second for match in matches if match.verdict == "sure"}
    places = [n for n, each in enumerate(references) if each.kind == "reference" and n not in repeats]
    frame = plain_frame([references[place] for place in places])
    pairs = candidate_pairs(frame)
    records = {places[row]: record for row, record in plain_rows(frame, pairs).items()}
    matches += _by_evidence(records, [(places[first], places[second]) for first, second in pairs], groups)

    proposals: dict[frozenset[int], Match] = {}
    for match in matches:
        trees = frozenset((groups.root(match.first), groups.root(match.second)))
        if match.verdict != "sure" and len(trees) == 2 and not groups.are_apart(match.first, match.second):
            proposals.setdefault(trees, match)
    return sorted(match for match in matches if match.verdict == "sure") + sorted(proposals.values())


def compare(references: Sequence[Reference], pairs: Sequence[Pair]) -> list[tuple[Verdict | None, str]]:
    """The verdict on each pair of positions, taken alone, and its reason. None means different works."""
    records = plain_rows(plain_frame(references), list(pairs))

    def judged(a: Plain, b: Plain) -> tuple[Verdict | None, str]:
        if a.key and (a.kind, a.key) == (b.kind, b.key):
            return "sure", _SAME_KEY[a.kind]
        if a.kind == b.kind == "reference":
            evidence = weigh(a, b)
            return verdict_on(evidence), evidence.reason
        return None, "different Message-ID" if a.kind == b.kind == "mail" else "different id or cells"

    return [judged(records[first], records[second]) for first, second in pairs]


def _by_key(references: Sequence[Reference], groups: _Groups) -> Iterator[Match]:
    first_with: dict[tuple[str, str], int] = {}
    for second, each in enumerate(references):
        first = first_with.setdefault((each.kind, each.key), second) if each.key else second
        if first == second or groups.are_apart(first, second):
            continue
        subjects = references[first].title, each.title
        # A mailing list adds its name to the subject. Faulty programs give one id to all their messages.
        if each.kind == "mail" and not (subjects[0] in subjects[1] or subjects[1] in subjects[0]):
            yield Match(first, second, "conflicting", "same Message-ID, but different subjects")
        else:
            groups.join(first, second)
            yield Match(first, second, "sure", _SAME_KEY[each.kind])


def _by_evidence(records: dict[int, Plain], pairs: list[Pair], groups: _Groups) -> Iterator[Match]:
    """Join the best supported pairs first. Then give the proposals, also best first."""

    @cache
    def evidence_on(first: int, second: int) -> Comparison:
        return weigh(records[first], records[second])

    def conflict(one: int, other: int) -> bool:
        if one not in records or other not in records:
            return False
        evidence = evidence_on(min(one, other), max(one, other))
        is_against = bool(evidence.unexplained) or evidence.titles <= Titles.SEQUEL
        return is_against and verdict_on(evidence) not in ("sure", "likely")

    def groups_conflict(first: int, second: int) -> bool:
        sides = (groups.members(each)[:_MOST_CHECKED] for each in (first, second))
        return any(conflict(one, other) for one, other in product(*sides))

    verdicts = {
        pair: verdict
        for pair in pairs
        if _may_match(*map(records.__getitem__, pair)) and (verdict := verdict_on(evidence_on(*pair)))
    }
    ranked = sorted(verdicts, key=lambda pair: -evidence_on(*pair).strength)
    sure = [pair for pair in ranked if verdicts[pair] == "sure"]

    # A record with few details may fit two different works equally well. Then it is sure of neither.
    partners: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for first, second in sure:
        partners[first].append((evidence_on(first, second).strength, second))
        partners[second].append((evidence_on(first, second).strength, first))
    torn = {
        record
        for record, ((best, favourite), *others) in partners.items()
        if any(strength == best and conflict(favourite, other) for strength, other in others)
    }

    for pair in sure:
        is_open = groups.root(pair[0]) != groups.root(pair[1]) and not groups.are_apart(*pair)
        if is_open and len(torn.intersection(pair)) != 1 and not groups_conflict(*pair):
            groups.join(*pair)
            yield Match(*pair, "sure", evidence_on(*pair).reason)
    for pair in ranked:
        if groups.root(pair[0]) == groups.root(pair[1]):
            continue
        verdict, reason = verdicts[pair], evidence_on(*pair).reason
        if verdict == "sure" or (verdict == "likely" and groups_conflict(*pair)):
            verdict, reason = "conflicting", f"{reason}; but one of them also matches a different work"
        yield Match(*pair, verdict, reason)


def _may_match(a: Plain, b: Plain) -> bool:
    """A quick test that spares most candidates the full weighing."""
    pins = (
        (a.doi, b.doi),
        (a.pmid, b.pmid),
        (a.first_page, b.first_page),
        (a.abstract[:100], b.abstract[:100]),
    )
    return any(one and one == other for one, other in pins) or compare_titles(a, b) > Titles.SEQUEL


class _Groups:
    """Disjoint sets of records, and which of them must stay apart."""

    def __init__(self, apart: Iterable[Pair]) -> None:
        self._roots: dict[int, int] = {}
        self._members: dict[int, list[int]] = {}
        self._strangers: dict[int, set[int]] = defaultdict(set)
        for one, other in apart:
            self._strangers[one].add(other)
            self._strangers[other].add(one)

    def root(self, record: int) -> int:
        return self._roots.get(record, record)

    def members(self, record: int) -> list[int]:
        return self._members.get(self.root(record), [record])

    def are_apart(self, one: int, other: int) -> bool:
        return self.root(other) in map(self.root, self._strangers.get(self.root(one), ()))

    def join(self, one: int, other: int) -> None:
        smaller, larger = sorted((self.members(one), self.members(other)), key=len)
        root, absorbed = self.root(larger[0]), self.root(smaller[0])
        self._roots.update(dict.fromkeys(smaller, root))
        self._members.pop(absorbed, None)
        self._members.setdefault(root, larger).extend(smaller)
        if absorbed in self._strangers:
            self._strangers[root] |= self._strangers.pop(absorbed)
