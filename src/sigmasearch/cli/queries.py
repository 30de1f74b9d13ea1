"""Commands that only read a project."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sigmasearch.cli.options import Reviewer, who
from sigmasearch.cli.output import one_line, print_json, say, table, tell
from sigmasearch.cli.render import item_text
from sigmasearch.errors import InputError
from sigmasearch.phrases import counted
from sigmasearch.project import Project
from sigmasearch.project.answers import FULL_TEXT, Stage, full_text_answer
from sigmasearch.project.views import Entry, ImportSummary, Item


def find(
    project: Path,
    /,
    *words: str,
    count: Annotated[int, Parameter(alias="-n")] = 20,
    full: bool = False,
    reviewer: Reviewer = None,
    json: bool = False,
) -> None:
    """Look items up, for example to start from some that you know to be relevant.

    An item matches if its id, title, text or fields hold every word, whatever the case and accents.

    For example:

        sigmasearch find review.sigma sleep recall
        sigmasearch find review.sigma L01 --full

    Args:
        project: The project file.
        words: Words, parts of words, or an id.
        count: The most items to show.
        full: Show each item whole, with its judgements and notes.
        json: Print a list of items as JSON.
    """
    if not words:
        raise InputError("Give one or more words to look for.")
    with Project(project) as opened:
        matches = opened.search(" ".join(words), count, viewer=who(reviewer))
    if json:
        print_json([asdict(item) for item in matches.items])
    elif matches.items and full:
        say("\n\n".join(item_text(item, full=True) for item in matches.items))
    elif matches.items:
        rows = [(item.id, item.decision, one_line(_name_of(item))) for item in matches.items]
        say(table(rows, ("id", "decision", "title")))
    tell(f"Found {counted(matches.total, 'item')}.")


def history(
    project: Path,
    /,
    *,
    count: Annotated[int | None, Parameter(alias="-n")] = None,
    decision: str | None = None,
    stage: Stage | None = None,
    reviewer: str | None = None,
    viewer: str | None = None,
    log: bool = False,
    imports: bool = False,
    json: bool = False,
) -> None:
    """List the judgements that stand, newest first. `label` changes any of them.

    For example:

        sigmasearch history review.sigma -n 10
        sigmasearch history review.sigma --decision skip
        sigmasearch history review.sigma --imports

    Args:
        project: The project file.
        count: The most entries to show.
        decision: Only those with this answer.
        stage: Only those of this stage.
        reviewer: Only this reviewer's. It does not say who you are.
        viewer: Your own name, unless SIGMASEARCH_REVIEWER gives it. With two screeners, it shows the answers
            of yours that still wait for a second opinion.
        log: List the whole log instead, with corrections, undos, merges and audits.
        imports: Show the import reports instead.
        json: Print JSON. With --imports, the reports are in full.
    """
    if count is not None and count < 1:
        raise InputError(f"Ask for at least 1 entry, not {count}.")
    if imports and (decision or stage or reviewer or log):
        raise InputError("--imports lists import reports, so leave out the options that choose judgements.")
    viewer = who(viewer)
    with Project(project) as opened:
        if imports:
            _show_imports(opened.imports()[::-1][:count], json)
            return
        if decision:
            is_full_text = stage == FULL_TEXT
            decision = (
                full_text_answer(decision)
                if is_full_text
                else opened.settings.answer(decision, opened.classes)
            )
        entries = opened.history(reviewer, decision, count, whole_log=log, stage=stage, viewer=viewer)
        is_blind = opened.settings.screeners > 1
    if json:
        print_json([asdict(entry) for entry in entries])
    elif entries:
        say(table(map(_history_row, entries), ("time", "reviewer", "id", "entry", "origin", "title", "note")))
    else:
        tell("There are no such judgements yet." if not is_blind else "There are no such judgements to show.")
    if is_blind and viewer:
        tell("A colleague's answer on an item is shown only once you have given yours.")
    elif is_blind:
        tell("Answers that wait for a second opinion are hidden. To see your own, add --viewer YOUR_NAME.")


def export(
    project: Path,
    file: Path,
    /,
    *,
    relevant: bool = False,
    overwrite: bool = False,
    reviewer: Reviewer = None,
) -> None:
    """Write every record with its original fields, decision, rank and probability.

    Duplicates are included, and marked in the column duplicate_of.

    For example:

        sigmasearch export review.sigma decisions.csv
        sigmasearch export review.sigma included.ris --relevant

    Args:
        project: The project file.
        file: The file to write. Its ending sets the format: .csv, .tsv, .xlsx, .ris, .parquet or .jsonl.
        relevant: Only the items that were kept, without duplicates.
        overwrite: Replace the file if it exists.
    """
    with Project(project) as opened:
        rows = opened.export(file, relevant, overwrite, viewer=who(reviewer))
    say(f"Wrote {counted(rows, 'record')} to {file}.")


def _name_of(item: Item) -> str:
    return item.title or item.text or ", ".join(item.fields.values())


def _show_imports(summaries: list[ImportSummary], json: bool) -> None:
    if json:
        headings = [{"time": each.time, "number": each.number, "undone": each.undone} for each in summaries]
        print_json([heading | each.report for heading, each in zip(headings, summaries, strict=True)])
        return
    for each in summaries:
        say(f"Import {each.number}, {each.time}{', undone' if each.undone else ''}\n{each.text}\n")


def _history_row(entry: Entry) -> tuple[str, ...]:
    remarks = [
        FULL_TEXT if entry.stage == FULL_TEXT else "",
        "resolution" if entry.kind == "resolve" else "",
        entry.reason,
        "" if entry.current or not entry.answer else "no longer counts",
    ]
    said = entry.answer or entry.kind
    if any(remarks):
        said += f" ({', '.join(filter(None, remarks))})"
    title, note = one_line(entry.title, 50), one_line(entry.note)
    return entry.time, entry.reviewer, entry.id, said, entry.origin, title, note
