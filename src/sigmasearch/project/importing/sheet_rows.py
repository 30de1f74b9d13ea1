"""Turn the decisions in a file into ballots, leaving out the rows that nobody has edited.

Each export and batch says in its column `as_of` which state of the project it shows. A cell that still says
what it said then, or what was last read from that same sheet, is no new judgement. So reading an old file
never reverts a later correction.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sigmasearch import formats
from sigmasearch.errors import InputError
from sigmasearch.formats import Records, Vote
from sigmasearch.formats.columns import names
from sigmasearch.project.answers import FULL_TEXT, SCREENING, SECOND_LOOK, SKIP, stored_stage, tidy
from sigmasearch.project.importing.incoming import Sheet
from sigmasearch.project.importing.locating import Located, is_ours, place_of, row_name
from sigmasearch.project.screening import bulk
from sigmasearch.project.screening.ballots import Ballot
from sigmasearch.project.state.ledger import Ledger
from sigmasearch.project.state.viewer import Viewer

NOTE_SEPARATOR = "; "


class SheetRows(NamedTuple):
    edited: list[bulk.Row]
    unchanged: int
    """Unedited rows that agree with the project."""
    stale: int
    """Unedited rows whose item has changed since."""
    unmatched: list[str]
    problems: list[str]
    """For each unmatched row, where it is and why."""
    memory: list[tuple[str, str, str, int, str]]
    """For `Ledger.sheet_rows`."""


def stamp(log: Ledger, stage: str = SCREENING) -> str:
    """The number and time of the last line, and a batch's stage. The time tells one project from another."""
    return f"entry {len(log.lines)} of {log.lines[-1].time}" + ("" if stage == SCREENING else f" for {stage}")


def _stamped_length(log: Ledger, cell: str) -> int | None:
    """How long the log was when it gave this stamp. None if it never did."""
    found = re.match(r"entry ([1-9]\d{0,11}) of (\S+)", cell)
    if found and int(found[1]) <= len(log.lines) and log.line(int(found[1])).time == found[2]:
        return int(found[1])
    return None


def _column(sheet: Records, name: str) -> Sequence[str]:
    """One of the columns that a project writes, or blanks."""
    found = names.called(sheet.fields, name) if is_ours(sheet) else []
    return sheet.fields[found[0]] if found else [""] * len(sheet)


def reading_remarks(sheet: Records) -> list[str]:
    """What the reader passed over or assumed, such as a workbook's other sheets."""
    refused = [f"{sheet.name}, {sheet.unit} {line}: {cause}." for line, cause in sheet.refused]
    return refused + [f"{sheet.name}: {note}" for note in sheet.notes]


def sheet_rows(viewer: Viewer, sheet: Sheet, located: Located) -> SheetRows:
    log, records = viewer.log, sheet.records
    votes = list(_votes(log, sheet))
    lost = list(dict.fromkeys(vote.row for vote, _ in votes if vote.row in located.failures))
    votes = [(vote, stage) for vote, stage in votes if vote.row not in located.failures]
    stamps, times = _column(records, "as_of"), _column(records, "judged_at")
    lengths = {cell: _stamped_length(log, cell) for cell in set(stamps)}
    then = {
        cell: Viewer(viewer.store, log.as_of(length), viewer.name)
        for cell, length in lengths.items()
        if length
    }

    def as_row(vote: Vote, stage: str) -> bulk.Row:
        # In our own export, the reviewer's cell says who had decided, and not who has edited the row.
        is_edit = stamps[vote.row] in then or (is_ours(records) and sheet.request.role == "labels")
        author = log.name(("" if is_edit else vote.reviewer) or sheet.request.reviewer)
        ballot = Ballot(located.positions[vote.row], author, "", stage, vote.note, vote.reason)
        return bulk.Row(ballot, vote.answer or None, place_of(records, vote.row))

    edited, memory, unchanged, stale = [], [], 0, 0
    for (vote, _), row in zip(votes, bulk.parsed(log, (as_row(*each) for each in votes)), strict=True):
        ballot, cell = row.ballot, stamps[vote.row]
        item = log.grouping.item_of(ballot.position)
        said = f"{ballot.answer}\n{ballot.reason}"
        key = (cell, ballot.reviewer, ballot.stage, ballot.position)
        if key in log.sheet_rows:
            is_unedited = log.sheet_rows[key] == said
        elif cell in then:
            is_unedited = _showed(then[cell], ballot)
        else:  # An export of format 1 has no stamp, but says when each decision was made.
            lines = viewer.case(item).lines if times[vote.row] else ()
            is_unedited = any((line.time, line.answer) == (times[vote.row], ballot.answer) for line in lines)
        if ballot.note:
            views = [viewer, then[cell]] if cell in then else [viewer]
            shown = [
                line for each in views for line in each.notes(each.log.grouping.item_of(ballot.position))
            ]
            ballot = ballot._replace(note=_new_part(ballot.note, [line.note for line in shown]))
        if ballot.answer and is_unedited:
            case = viewer.case(item, stored_stage(ballot.stage))
            own = case.own(ballot.reviewer)
            is_current = ballot.answer in (case.decision, own and own.answer)
            unchanged, stale = unchanged + is_current, stale + (not is_current)
            ballot = ballot._replace(answer="")
        elif ballot.answer:
            memory.append((*key, said))
        if ballot.answer or ballot.note:
            edited.append(row._replace(ballot=ballot))
    problems = [f"{place_of(records, row)}: {located.failures[row]}." for row in lost]
    return SheetRows(edited, unchanged, stale, [row_name(records, row) for row in lost], problems, memory)


def _votes(log: Ledger, sheet: Sheet) -> Iterator[tuple[Vote, str]]:
    """Each vote and its stage. An export has a column for each stage, and one reason for the later."""
    assert sheet.decisions is not None
    full_texts, stamps = _column(sheet.records, "full_text"), _column(sheet.records, "as_of")
    for vote in _settled_as_a_column(log, sheet, sheet.decisions.votes):
        if full_texts[vote.row]:
            yield vote._replace(reason=""), SCREENING
            yield vote._replace(answer=full_texts[vote.row], note=""), FULL_TEXT
        else:
            yield vote, stamps[vote.row].partition(" for ")[2] or sheet.request.stage


def _settled_as_a_column(log: Ledger, sheet: Sheet, votes: list[Vote]) -> list[Vote]:
    """Blanks, the decimal mark and the meaning of -1 can only be told by looking at all the answers."""
    answers = log.settings.answers
    if answers.has_classes:
        return votes
    cells = formats.Labels(sheet.records.name, sheet.records.unit)
    for number, vote in enumerate(votes):
        if vote.answer.strip().casefold() != SKIP:
            cells[str(number)], cells.lines[str(number)] = vote.answer, sheet.records.lines[vote.row]
    if answers.kind == "number":
        cells.decimal = sheet.decimal
        try:
            values = {number: repr(value) for number, value in formats.parse_values(cells).items()}
        except InputError as error:
            raise InputError(f"{error} Where there is no value, write skip. Nothing was recorded.") from None
    else:
        values = {number: cells[number] for number in _meaningful(cells)}
    return [
        vote._replace(answer=values.get(str(number), "")) if str(number) in cells else vote
        for number, vote in enumerate(votes)
    ]


def _meaningful(cells: formats.Labels) -> list[str]:
    """The keys of the cells that are not blank. One that is no answer is refused later, with its title."""
    usable = {}
    for text in set(cells.values()):
        with suppress(InputError):
            usable[text] = formats.parse_decision(text)[0] is not None
    formats.parse_answers({key: text for key, text in cells.items() if text in usable})
    return [key for key, text in cells.items() if usable.get(text, True)]


def _showed(then: Viewer, ballot: Ballot) -> bool:
    if ballot.stage == SECOND_LOOK:  # Such a batch is blank, although its items have a decision.
        return False
    case = then.case(then.log.grouping.item_of(ballot.position), ballot.stage)
    return ballot.answer == case.decision and ballot.reason in ("", case.reason)


def _new_part(cell: str, known: list[str]) -> str:
    """What was typed after the notes that an export had put in the cell."""
    rest = tidy(cell)
    longest_first = sorted(map(tidy, known), key=len, reverse=True)
    while note := next((each for each in longest_first if f"{rest};".startswith(f"{each};")), ""):
        rest = rest[len(note) + 1 :].lstrip()
    return cell if rest == tidy(cell) else rest
