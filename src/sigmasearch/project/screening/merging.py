"""List, merge and part records that are, or may be, one work."""

import uuid
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from sigmasearch.errors import InputError
from sigmasearch.project.answers import FULL_TEXT, SCREENING
from sigmasearch.project.base import OpenProject, page
from sigmasearch.project.contents import standard_rows
from sigmasearch.project.plain_text import plain_title, without_markup
from sigmasearch.project.screening.joining import Joining
from sigmasearch.project.state.grouping import Grouping
from sigmasearch.project.state.ledger import Ledger
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.views import DuplicateGroup, DuplicateList, MergeOutcome, NearMatch, RecordSummary

DuplicateKind = Literal["proposed", "merged", "doubtful", "apart"]


class _Listed(NamedTuple):
    positions: Sequence[int]
    reason: str = ""
    conflicting: bool = False
    automatic: bool = False


class Merging(OpenProject):
    def duplicates(
        self, kind: DuplicateKind = "proposed", limit: int | None = 50, offset: int = 0, *, viewer: str = ""
    ) -> DuplicateList:
        """Records side by side, with why they were matched.

        Args:
            kind: "proposed" for pairs that may be one work; "merged" for every item with several records;
                "doubtful" for pairs that an earlier version merged and this one would not; or "apart" for
                pairs that someone has called different works.
            limit: The most groups to give, or None for all.
            offset: How many to pass over first.
            viewer: Who is looking.
        """
        if kind not in get_args(DuplicateKind):
            raise InputError(f'"{kind}" is not a kind of match. Choose {", ".join(get_args(DuplicateKind))}.')
        with self._seen_by(viewer) as seen:
            listed = self._listed(seen.log, kind)
            groups = [
                DuplicateGroup([_summary(seen, position) for position in each.positions], *each[1:])
                for each in listed[page(limit, offset)]
            ]
            return DuplicateList(len(listed), groups)

    def near_matches(self, *, viewer: str = "") -> list[NearMatch]:
        """Every pair that imports proposed, merged or not, and then those that people merged unprompted."""
        with self._seen_by(viewer) as seen:
            grouping = seen.log.grouping
            pairs = [(each.first, each.second) for each in self._store.proposals]
            proposed = set(map(frozenset, pairs))
            pairs += [
                (merge.into, copy)
                for copy, merge in grouping.merges.items()
                if not merge.automatic and {merge.into, copy} not in proposed
            ]
            return [
                NearMatch(
                    seen.record(first),
                    seen.record(second),
                    grouping.item_of(first) == grouping.item_of(second),
                )
                for first, second in pairs
            ]

    def merge(self, keep_id: str, copy_id: str, reviewer: str = "", *, force: bool = False) -> None:
        """Show and count two records as one item, or confirm a doubtful merge of them.

        Args:
            keep_id: The record whose id the item will go by.
            copy_id: The other one. Their decisions must not differ.
            reviewer: Who merged them, for the log.
            force: Go ahead although a confirmed stop would be lost. Else `ConfirmationNeeded` is raised.
        """
        with self._store.writing() as log:
            positions, name = self._two_records(keep_id, copy_id), log.name(reviewer)
            kept, copy = map(log.grouping.item_of, positions)
            if kept == copy:
                for doubted in _doubts_between(log.grouping, *positions):
                    self._store.append("confirm", name, doubted)
                return
            for stage in (SCREENING, FULL_TEXT):
                first, second = log.case(kept, stage), log.case(copy, stage)
                if first.is_decided and second.is_decided and first.decision != second.decision:
                    raise InputError(
                        f'"{keep_id}" is judged {first.decision} and "{copy_id}" {second.decision}. '
                        "Give them the same decision first, so that neither is lost."
                    )
            with self._guarding_audit(log, force):
                self._regroup("merge", name, copy, kept)

    def merge_all(self, reviewer: str = "", *, force: bool = False) -> MergeOutcome:
        """Merge every proposed pair that nothing speaks against: no field, no decision and no person."""
        with self._store.writing() as log:
            grouping = log.grouping
            proposed = self._listed(log, "proposed")
            joining = Joining(log, [each.positions for each in proposed if each.conflicting])
            merged = 0
            with self._guarding_audit(log, force):
                for positions, reason, conflicting, _ in proposed:
                    pair = None if conflicting else joining.join(*map(grouping.item_of, positions))
                    if pair is not None:
                        self._regroup("merge", log.name(reviewer), pair[1], pair[0], reason)
                        merged += 1
            self._store.refresh()
            return MergeOutcome(merged, left=len(self._listed(log, "proposed")))

    def unmerge(self, copy_id: str, reviewer: str = "", *, force: bool = False) -> None:
        """Make a merged record an item of its own, and remember that it is a different work.

        Each record gets back the judgements that were made under its own id.

        Args:
            copy_id: Any record of an item that has several.
            reviewer: Who parted them, for the log.
            force: Go ahead although the audit's draws would be lost. Else `ConfirmationNeeded` is raised.
        """
        with self._store.writing() as log:
            position = self._store.tables.position(copy_id)
            if len(log.grouping.members(log.grouping.item_of(position))) == 1:
                raise InputError(
                    f'"{copy_id}" was not merged into another record. `sigmasearch merge` lists the merges.'
                )
            with self._guarding_audit(log, force):
                self._part(log.grouping, position, log.name(reviewer))

    def not_same(self, first_id: str, second_id: str, reviewer: str = "", *, force: bool = False) -> None:
        """Say that two records are different works. They are parted if need be, and never proposed again."""
        with self._store.writing() as log:
            first, second = self._two_records(first_id, second_id)
            grouping, name = log.grouping, log.name(reviewer)
            if grouping.item_of(first) == grouping.item_of(second):
                with self._guarding_audit(log, force):
                    self._part(grouping, first if second in grouping.lineage(first) else second, name)
                self._store.refresh()
            if frozenset(map(log.grouping.item_of, (first, second))) not in log.grouping.items_apart:
                self._store.append("apart", name, second, detail={"into": first})

    def _listed(self, log: Ledger, kind: DuplicateKind) -> list[_Listed]:
        grouping, merges = log.grouping, log.grouping.merges
        if kind == "proposed":
            proposals = grouping.open_proposals(self._store.proposals)
            return [_Listed(each[:2], each.reason, bool(each.conflicting)) for each in proposals]
        if kind == "doubtful":
            return [
                _Listed((merges[copy].into, copy), merges[copy].reason, True, True)
                for copy in grouping.doubtful
            ]
        if kind == "apart":
            return [
                _Listed(pair) for pair in sorted(grouping.apart) if len(set(map(grouping.item_of, pair))) > 1
            ]
        listed = []
        for item, copies in sorted(grouping.copies.items()):
            made = [merges[copy] for copy in copies]
            reason = "; ".join(dict.fromkeys(merge.reason for merge in made if merge.reason))
            doubtful, automatic = any(each.doubtful for each in made), all(each.automatic for each in made)
            listed.append(_Listed((item, *copies), reason, doubtful, automatic))
        return listed

    def _two_records(self, first_id: str, second_id: str) -> tuple[int, int]:
        first, second = self._store.tables.position(first_id), self._store.tables.position(second_id)
        if first == second:
            raise InputError(f'Name two different records, not "{first_id}" twice.')
        return first, second

    def _part(self, grouping: Grouping, position: int, reviewer: str) -> None:
        merges = grouping.merges
        if position in merges:
            self._regroup("unmerge", reviewer, position, merges[position].into)
            return
        # The item goes by this record. A merge that a person made is taken back before any other.
        copies = [copy for copy, merge in merges.items() if merge.into == position]
        by_people = [copy for copy in copies if not merges[copy].automatic]
        heir, *rest = by_people if len(by_people) == 1 else copies
        self._regroup("unmerge", reviewer, heir, position)
        for copy in rest:
            self._regroup("unmerge", reviewer, copy, position)
            self._regroup("merge", reviewer, copy, heir, merges[copy].reason)

    def _regroup(self, kind: str, reviewer: str, copy: int, kept: int, reason: str = "") -> None:
        self._store.leases.end(copy)
        self._store.append(
            kind, reviewer, copy, reason=reason, detail={"into": kept, "revision": uuid.uuid4().hex}
        )


def _doubts_between(grouping: Grouping, first: int, second: int) -> list[int]:
    """The records whose doubtful merges connect these two."""
    between = set(grouping.lineage(first)) ^ set(grouping.lineage(second))
    return [copy for copy in sorted(between) if grouping.merges[copy].doubtful]


def _summary(viewer: Viewer, position: int) -> RecordSummary:
    store = viewer.store
    contents = store.tables.contents_at([position])
    row = standard_rows(store.sources, contents)[0] if contents else {}
    return RecordSummary(
        id=store.tables.id(position),
        title=plain_title(contents[0].title) if contents else "",
        **{name: row.get(name, "") for name in ("authors", "year", "journal", "doi")},
        source=store.sources[contents[0].source].name if contents else "",
        text=without_markup(contents[0].text) if contents else "",
        decision=viewer.case(viewer.log.grouping.item_of(position)).decision,
    )
