"""Commands that hand out items and record judgements."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sigmasearch.cli.options import FreeText, Reviewer, who
from sigmasearch.cli.output import one_line, print_json, say, tell
from sigmasearch.cli.render import command, item_text, named, reason_rows, titled
from sigmasearch.cli.status import audit_advice
from sigmasearch.errors import InputError, UnknownIdError
from sigmasearch.phrases import counted
from sigmasearch.project import Project
from sigmasearch.project.answers import FULL_TEXT, FULL_TEXT_ANSWERS, SCREENING, SKIP, Stage
from sigmasearch.project.views import Entry, Item, Recorded

_MOST_PROBLEMS = 10


def next_(
    project: Path,
    /,
    *,
    count: Annotated[int, Parameter(alias="-n")] = 1,
    stage: Stage = SCREENING,
    save: Path | None = None,
    overwrite: bool = False,
    why: bool = False,
    full: bool = False,
    release: bool = False,
    reviewer: Reviewer = None,
    json: bool = False,
) -> None:
    """Show what to judge next.

    It stays the same until you answer, and is held for you meanwhile.

    For example:

        sigmasearch next review.sigma
        sigmasearch next review.sigma -n 5 --json
        sigmasearch next review.sigma -n 5 --save batch.xlsx
        sigmasearch next review.sigma --stage second-look

    Args:
        project: The project file.
        count: How many items.
        stage: full-text gives the items that passed screening. second-look gives the exclusions that the
            model doubts most.
        save: Write them to a .xlsx or .csv file, to fill in and read back with `label --file`.
        overwrite: Replace that file if it exists.
        why: Also show the judged items, words and sources that led to each pick.
        full: Also show the fields that are not needed for judging. --json and --save always hold them.
        release: Give your open items and saved batch back instead, so that others can be given them.
        json: Print a list of objects with "id", "title", "text", "fields" and "origin".
    """
    if release and (save or why or full or json or count != 1):
        raise InputError("--release only gives items back. Ask for new ones in a command of its own.")
    if why and save and not json:
        raise InputError("--why prints its reasons, and a saved batch has no place for them. Leave one out.")
    name = who(reviewer)
    with Project(project) as opened:
        if release:
            opened.release(name)
            say("Gave your open items back.")
            return
        if save is None:
            items = opened.next(count, name, stage=stage)
        else:
            items = opened.save_batch(save, count, name, overwrite, stage=stage)
        shown = [(item, opened.explain(item.id, viewer=name) if why else None) for item in items]
        if json:
            print_json(
                [asdict(item) | ({"reason": asdict(reason)} if reason else {}) for item, reason in shown]
            )
        elif items and save is not None:
            say(f"Saved {counted(len(items), 'item')} to {save}.")
        elif items:
            is_search = opened.settings.answers.kind == "relevance"
            texts = (
                item_text(item, full=full, more=reason_rows(reason, is_search) if reason else ())
                for item, reason in shown
            )
            say("\n\n".join(texts))
        if not items:
            tell(_nothing_left(opened, stage, name))
        elif not json:
            _advise(opened, items, stage, save, reviewer)


def label(
    project: Path,
    id: str | None = None,
    answer: str | None = None,
    /,
    *,
    reason: FreeText = "",
    note: FreeText = "",
    stage: Stage = SCREENING,
    file: Path | None = None,
    label_column: str | None = None,
    reviewer: Reviewer = None,
) -> None:
    """Record your answer on any item, a note, or a filled-in batch.

    It is on disk when the command reports it. Judging an item again corrects your own answer, and never
    a colleague's. A maybe is kept, like a yes. A skipped item stays unjudged, and is not picked again.

    For example:

        sigmasearch label review.sigma L01 yes
        sigmasearch label review.sigma L02 no --note "Only mice"
        sigmasearch label review.sigma L01 no --stage full-text --reason "Wrong outcome"
        sigmasearch label review.sigma L04 --note "Ask the authors for the data"
        sigmasearch label review.sigma --file batch.xlsx
        sigmasearch label team.sigma L01 yes --reviewer first
        sigmasearch label team.sigma L01 no --reviewer second

    Args:
        project: The project file.
        id: The item's id. Put -- before an id that starts with a dash and a letter.
        answer: yes, no, maybe, skip, a class or a number. For a full text: yes, no or not-retrieved.
        reason: Why the item is excluded. `set` shows the project's list.
        note: A note to keep with the item.
        stage: As in `next`.
        file: A filled-in batch, or any table of decisions. All of it is recorded, or none.
        label_column: The column of that file that holds the decisions, if it is not plain.
    """
    name = who(reviewer)
    if file is not None and id is None and not (note or reason):
        with Project(project) as opened:
            _show_recorded(opened.read_batch(file, name, label_column, stage=stage), file)
    elif file is None and label_column is None and id is not None and answer is not None:
        with Project(project) as opened:
            classes = opened.classes
            try:
                entry = opened.label(id, answer, name, note, reason=reason, stage=stage)
            except UnknownIdError as error:
                if not _has_item(opened, answer):
                    raise
                swapped = command("label", project, answer, id)
                raise InputError(f"{error} The id comes before the answer, as in {swapped}.") from None
            say(f"Recorded {entry.answer} for {entry.id}{titled(entry.title)}")
            _tell_consequences(opened, entry, classes)
    elif file is None and label_column is None and id is not None and note and not reason:
        with Project(project) as opened:
            entry = opened.note(id, note, name)
        say(f"Kept the note, with no answer, for {entry.id}{titled(entry.title)}")
    else:
        example = (project, id or "ID") if project.exists() else ("PROJECT", "ID")
        raise InputError(
            f"Give the project, an id and an answer, as in {command('label', *example, 'yes')}, "
            "or else only --file with a filled-in batch."
        )


def undo(
    project: Path,
    number: int | None = None,
    /,
    *,
    import_: bool = False,
    force: bool = False,
    reviewer: Reviewer = None,
) -> None:
    """Take back your last judgement, or an import.

    Repeat it to go further back. The log keeps both the judgement and the undo.

    For example:

        sigmasearch undo review.sigma --import
        sigmasearch undo review.sigma

    Args:
        project: The project file.
        number: With --import, its number in `history --imports`. Unset, it is the last.
        import_: Take out all that an import brought instead.
        force: With --import, go ahead although work on its records goes with them.
    """
    if not import_ and (number is not None or force):
        raise InputError("A number and --force belong to --import. `undo` alone takes back one judgement.")
    name = who(reviewer)
    with Project(project) as opened:
        if import_:
            summary = opened.undo_import(number, name, force=force)
            say(f"Took back import {summary.number}, which had reported:\n{summary.text}")
            return
        entry = opened.undo(name)
        say(f"Took back {entry.answer} for {entry.id}{titled(entry.title)}")
        if entry.decision:
            say(f"Its decision is now {entry.decision}.")


def redo(project: Path, /, *, reviewer: Reviewer = None) -> None:
    """Give again, with its note and reason, the judgement that `undo` took back last.

    For example:

        sigmasearch redo review.sigma

    Args:
        project: The project file.
    """
    with Project(project) as opened:
        entry = opened.redo(who(reviewer))
    say(f"Recorded {entry.answer} again for {entry.id}{titled(entry.title)}")


def _advise(
    project: Project, items: list[Item], stage: Stage, save: Path | None, reviewer: str | None
) -> None:
    settings = project.settings
    if settings.criteria:
        tell(f"\nCriteria: {settings.criteria}")
    flags = [*([] if stage == SCREENING else ["--stage", stage]), *named(reviewer)]
    if save is not None:
        line = command("label", project.path, "--file", save, *named(reviewer))
        tell(f"Fill in its decision column, then run {line}.")
    else:
        choices = FULL_TEXT_ANSWERS if stage == FULL_TEXT else settings.answers.choices(project.classes)
        answers = one_line("|".join([*choices, SKIP]), 60) if choices else f"with a {settings.answers.kind}"
        line = command("label", project.path, items[0].id if len(items) == 1 else "ID", "ANSWER", *flags)
        tell(f"\nAnswer {answers}: {line}.")
    if stage == FULL_TEXT:
        tell(f"With no, give a --reason: {'; '.join(settings.reasons)}.")
    elif stage == SCREENING and settings.answers.kind == "relevance":
        _tell_of_stopping(project)


def _tell_of_stopping(project: Project) -> None:
    verdict = project.stopping()
    assert verdict is not None
    state = verdict.as_dict()
    if state["phase"] != "searching":
        tell(f"{state['headline']} {audit_advice(state, project.path)}".strip())
    if state["ended_on"] == "outlook":
        tell(f"{state['outlook']['headline']} {command('status', project.path)} says how far to trust that.")


def _tell_consequences(project: Project, entry: Entry, classes_before: tuple[str, ...]) -> None:
    if classes_before and entry.kind == "answer" and entry.answer not in classes_before:
        tell(f"That is a new class. If it was a slip, run {command('undo', project.path)}.")
    if entry.took_unnamed:
        denial = command("claim", project.path, entry.reviewer, "--undo")
        tell(f"The earlier answers without a name now count as yours. If they are not, run {denial}.")
    item = project.item(entry.id, viewer=entry.reviewer)
    if (item.full_text_state if entry.stage == FULL_TEXT else item.state) == "conflict":
        tell(f"A colleague's answer differs, so this is a conflict: {command('conflicts', project.path)}.")


def _has_item(project: Project, id: str) -> bool:
    try:
        project.item(id)
    except UnknownIdError:
        return False
    return True


def _nothing_left(project: Project, stage: Stage, viewer: str) -> str:
    status = project.status(estimates=False, viewer=viewer)
    if stage != SCREENING:
        left = status.full_text.left if stage == FULL_TEXT and status.full_text else 0
        open_ones = f" Skipped, or with other reviewers: {counted(left, 'item')}." if left else ""
        return f"Nothing is left for you at the stage {stage}.{open_ones}"
    message = "Nothing is left to judge."
    if out := status.unjudged - status.skipped:
        message += f" With other reviewers: {counted(out, 'item')}."
    if status.skipped:
        listing = command("history", project.path, "--decision", "skip")
        message += f" {listing} lists the {counted(status.skipped, 'skipped item')}."
    return message


def _show_recorded(recorded: Recorded, file: Path) -> None:
    say(f"Recorded {counted(len(recorded.entries), 'judgement')} from {file.name}.")
    if recorded == Recorded([], 0, []):
        tell("It holds no decisions. If they are in another column, name that with --label-column.")
    if again := sum(entry.origin == "revisited" for entry in recorded.entries):
        say(f"Of those, {again:,} had been judged or skipped before.")
    if recorded.notes:
        say(f"Kept {counted(recorded.notes, 'note')} without a decision.")
    if recorded.unchanged:
        say(f"Already recorded: {recorded.unchanged:,}.")
    if recorded.stale:
        say(f"Not edited since the file was written, so the later decisions stand: {recorded.stale:,}.")
    if problems := recorded.problems:
        heading = f"Not recorded, for want of a matching item: {counted(len(problems), 'row')}."
        shown = [f"  {problem}" for problem in problems[:_MOST_PROBLEMS]]
        raise InputError("\n".join([heading, *shown, "Correct them and read the file again."]))
