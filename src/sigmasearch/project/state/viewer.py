"""Items and lines of the log as one person may see them. Every read that holds an opinion comes here.

With two screeners, an item that has no decision yet shows other people's answers, notes and reasons only
to those who have answered it themselves.
"""

from collections.abc import Iterable, Iterator

from sigmasearch.collection.duplicates.fields import best_fields
from sigmasearch.formats import standard
from sigmasearch.project.answers import FULL_TEXT, SCREENING
from sigmasearch.project.contents import OPENALEX, Content, best_content, fields_of, fullness, standard_rows
from sigmasearch.project.plain_text import plain_title, without_markup
from sigmasearch.project.state.ledger import JUDGEMENTS, Ledger
from sigmasearch.project.state.opinions import NO_CASE, Case
from sigmasearch.project.state.store import Store
from sigmasearch.project.storage.log import Line
from sigmasearch.project.views import Entry, Item


class Viewer:
    """Use it inside the transaction that gave the ledger."""

    def __init__(self, store: Store, log: Ledger, name: str) -> None:
        self.store, self.log, self.name = store, log, log.name(name)

    # What may be seen

    def is_blind_to(self, item: int, stage: str = SCREENING) -> bool:
        if self.log.settings.screeners == 1:
            return False
        if stage == FULL_TEXT and self.is_blind_to(item):  # Getting this far would give the answer away.
            return True
        case = self.log.case(item, stage)
        return not (case.is_decided or (self.name and case.answered_by(self.name)))

    def sees(self, line: Line) -> bool:
        if not line.stage or self._wrote(line):
            return True
        if line.number in self.log.void:  # Its item has gone, and may come back to be judged afresh.
            return self.log.settings.screeners == 1
        return not self.is_blind_to(self.log.grouping.item_of(line.position), line.stage)

    def case(self, item: int, stage: str = SCREENING) -> Case:
        """The item's case without the lines that are hidden."""
        case = self.log.case(item, stage)
        if not self.is_blind_to(item, stage):
            return case
        if stage == FULL_TEXT and self.is_blind_to(item):
            return NO_CASE
        lines, standing = (tuple(filter(self.sees, each)) for each in (case.lines, case.standing))
        return Case(
            lines, standing, state="awaiting" if case.state == "awaiting" else "skipped" if standing else ""
        )

    def notes(self, item: int) -> list[Line]:
        """Each different note on an item, oldest first, whatever became of the answer that it came with."""
        first_with: dict[str, Line] = {}
        for line in filter(self.sees, self.log.notes.get(item, ())):
            first_with.setdefault(line.note, line)
        return list(first_with.values())

    # Views

    def item(self, item: int, stage: str = SCREENING) -> Item:
        return self._item(item, self.log.grouping.members(item), stage)

    def record(self, position: int) -> Item:
        """One record as it was imported, even if it is a copy of another."""
        return self._item(position, [position], SCREENING)

    def entries(self, lines: Iterable[Line]) -> list[Entry]:
        return list(map(self.entry, lines))

    def entry(self, line: Line) -> Entry:
        said = (line.answer, line.note, line.origin, line.stage, line.reason)
        start = (line.number, line.time, line.kind, line.reviewer)
        if line.number in self.log.void:
            return Entry(*start, self._former_id(line), "", *said, first=line.number, current=False)
        id, title = self.store.heading(line.position)
        if not line.stage:
            return Entry(*start, id, title, *said, first=line.number)
        item = self.log.grouping.item_of(line.position)
        case = self.case(item, line.stage)
        is_open_skip = line.kind == "skip" and line in case.standing and not case.is_decided
        return Entry(
            *(*start, id, title, *said),
            first=self.first_number(line),
            current=line.kind not in JUDGEMENTS or line in case.voices or is_open_skip,
            decision=case.decision,
            notes=tuple(each.note for each in self.notes(item)),
            has_image=self.store.tables.has_image(line.position),
            took_unnamed=line.detail.get("took_unnamed", False),
        )

    def first_number(self, line: Line) -> int:
        """Where a judgement stands in its author's history: at their first one on that item."""
        if line.kind not in ("answer", "skip"):
            return line.number
        lines = self.log.case(self.log.grouping.item_of(line.position), line.stage).lines
        return next((each.number for each in lines if each.reviewer == line.reviewer), line.number)

    def standing_lines(self) -> Iterator[Line]:
        """The standing judgements and the lone notes, hidden ones too, by falling `first_number`."""
        log = self.log
        for line in reversed(log.lines):
            if line.number in log.void:
                continue
            if line.kind in JUDGEMENTS:
                standing = log.case(log.grouping.item_of(line.position), line.stage).standing
                own = (each for each in standing if each.reviewer == line.reviewer)
                yield from (each for each in own if self.first_number(each) == line.number)
            elif line.kind == "note":
                yield line

    def origin(self, item: int, stage: str = SCREENING) -> str:
        """How the item was handed out if it is open, and else how it first came up."""
        case = self.case(item)
        is_open = stage != SCREENING or not case.is_decided
        handed_out = self.store.leases.origin(item, stage, self.name) if is_open else ""
        return handed_out or (case.first.origin if case.lines else "")

    def _item(self, position: int, members: list[int], stage: str) -> Item:
        tables, item = self.store.tables, self.log.grouping.item_of(position)
        screening, full_text = self.case(item), self.case(item, FULL_TEXT)
        lone_notes = [line for line in self.log.notes.get(item, ()) if line.kind == "note"]
        copies = tables.contents_at(members)
        title, text, fields, source, doi = self._content(copies)
        is_filled_in = any(copy.is_filled_in for copy in copies) and not any(
            copy.text == best_content(copies).text for copy in copies if not copy.is_filled_in
        )
        return Item(
            id=tables.id(position),
            title=title,
            text=text,
            fields=fields,
            source=source,
            has_image=tables.has_image(position),
            decision=screening.decision,
            origin=self.origin(item, stage),
            entries=tuple(
                self.entries(
                    sorted([*screening.standing, *full_text.standing, *filter(self.sees, lone_notes)])
                )
            ),
            copies=tuple(map(tables.id, self.log.grouping.copies.get(position, ()))),
            state=screening.state,
            own=self._own_answer(screening),
            notes=tuple(self.entries(self.notes(item))),
            draft_note=self._draft_note(item),
            doi=doi,
            has_pdf=tables.document_holder(members) is not None,
            full_text=full_text.decision,
            full_text_state=full_text.state,
            own_full_text=self._own_answer(full_text),
            reason=full_text.reason or screening.reason,
            text_from=OPENALEX if is_filled_in else "",
        )

    def _content(self, copies: list[Content]) -> tuple[str, str, dict[str, str], str, str]:
        """The title, text, other fields, source and DOI: the fullest copy's, with its gaps filled."""
        if not copies:
            return "", "", {}, "", ""
        copies = sorted(copies, key=fullness, reverse=True)
        content, source = best_content(copies), self.store.sources[copies[0].source]
        hidden = (source.roles.get("id"), source.roles.get("image"))
        cells = content.other_fields(source, blind=self.log.settings.screeners > 1)
        fields = {name: cell for name, cell in cells.items() if name not in hidden}
        rows = standard_rows(self.store.sources, copies)
        best = best_fields(rows) if len(rows) > 1 else rows[0]
        for name in standard.STANDARD_FIELDS:
            if best.get(name) and not rows[0].get(name) and name not in ("title", "abstract"):
                fields[name] = best[name]
        title, text = content.title, content.text
        if standard.kind_of(fields_of(source, copies[:1]), source.roles) == "reference":
            title, text = plain_title(title), without_markup(text)
        return title, text, fields, source.name, best.get("doi", "")

    def _wrote(self, line: Line) -> bool:
        """With two screeners, someone who gives no name could be anybody, and so has written nothing."""
        return line.reviewer == self.name and bool(self.name or self.log.settings.screeners == 1)

    def _own_answer(self, case: Case) -> str:
        own = case.own(self.name)
        return own.answer if own else ""

    def _draft_note(self, item: int) -> str:
        """The note of the viewer's undone answer, until they answer again."""
        for line in reversed(self.log.notes.get(item, ())):
            if self._wrote(line) and line.number in self.log.undone:
                own = self.log.case(item, line.stage).own(self.name)
                return "" if own and own.number > line.number else line.note
        return ""

    def _former_id(self, line: Line) -> str:
        """The id of a line's record, which an undone import may have taken with it."""
        for later in self.log.lines[line.number :]:
            if later.kind == "withdraw" and str(line.position) in later.detail["ids"]:
                return str(later.detail["ids"][str(line.position)])
        return self.store.tables.heading(line.position)[0]
