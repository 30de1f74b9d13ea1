"""The `status` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from sigmasearch.cli.options import Reviewer, who
from sigmasearch.cli.output import one_line, print_json, say, table, tell
from sigmasearch.cli.render import command, wrapped
from sigmasearch.phrases import counted, percent_range
from sigmasearch.project import Project
from sigmasearch.project.answers import GOALS, MAYBE
from sigmasearch.project.views import Agreement, Progress, Status

Row = tuple[str, Any]


def status(project: Path, /, *, reviewer: Reviewer = None, json: bool = False) -> None:
    """Show how much has been judged and found, whether you are probably done, and whether you can stop.

    For example:

        sigmasearch status review.sigma
        sigmasearch status review.sigma --json

    Args:
        project: The project file.
        json: Print an object with "items", "judged", "relevant", "stopping" and more.
    """
    with Project(project) as opened:
        state = opened.status(viewer=who(reviewer))
        if json:
            print_json(asdict(state))
            return
        progress = opened.progress(viewer=who(reviewer))
    parts = [table([*_counts(state, progress), *_team(state)])]
    if GOALS[state.goal].has_classes and state.counts:
        parts += _classes(state)
    if progress.best:
        rows = [(entry.id, entry.answer, one_line(entry.title, 70)) for entry in progress.best]
        parts.append(table(rows, ("lowest" if GOALS[state.goal].direction < 0 else "highest", "value", "")))
    say("\n\n".join(filter(None, [*parts, stopping_text(state)])))
    for line in _advice(state, project):
        tell(line)


def stopping_text(status: Status) -> str:
    """The audit's verdict with what is still open, then the outlook and the ways to end."""
    stopping = status.stopping
    if not stopping:
        return wrapped(" ".join(status.caveats))
    parts = [f"{stopping['headline']}\n{' '.join([*stopping['explanation'], *status.caveats])}"]
    if ways := stopping.get("ways"):
        parts.append(f"{stopping['outlook']['headline']}\n{' '.join(stopping['outlook']['explanation'])}")
        if len(ways) > 1:
            parts.append("\n".join(map(_way, ways)))
    return wrapped("\n\n".join(parts))


def audit_advice(stopping: dict[str, Any], project: Path) -> str:
    due = stopping["phase"] in ("advised", "out_of_date") and stopping.get("audit_is_due", True)
    return f"Start the audit with {command('audit', project)}." if due else ""


def _way(way: dict[str, Any]) -> str:
    reading = f" (about {way['reading_left']:,} more to read)" if way["reading_left"] else ""
    return f"{way['title']}{reading}: {way['text']}"


def _advice(status: Status, project: Path) -> list[str]:
    lines = [audit_advice(status.stopping, project)] if status.stopping else []
    if status.conflicts:
        lines.append(f"{command('conflicts', project)} lists the conflicts.")
    if status.doubtful_merges or status.proposed_merges:
        lines.append(f"{command('merge', project)} lists the records that may be duplicates.")
    return [line for line in lines if line]


def _counts(status: Status, progress: Progress) -> list[Row]:
    items = f"{status.items:,}"
    if status.duplicates:
        items += f" ({status.records:,} records, {counted(status.duplicates, 'duplicate')})"
    rows: list[Row] = [("goal", status.goal), ("items", items)]
    if status.links:
        rows.append(("links", status.links))
    rows.append(("judged", f"{status.judged:,} ({status.judged / status.items:.1%})"))
    if GOALS[status.goal].kind == "relevance":
        recent = f" ({progress.recent_hits} of the last {progress.recent_read} read)" if progress.read else ""
        rows.append(("relevant", f"{status.relevant:,}{recent}"))
        if status.counts.get(MAYBE):
            rows.append(("of those, maybe", status.counts[MAYBE]))
    if status.skipped:
        rows.append(("skipped", status.skipped))
    reread, restored = status.second_looks
    if reread:
        rows.append(("second look", f"{reread:,} read again, {restored:,} of them now kept"))
    if stage := status.full_text:
        outcomes = (
            f"{stage.included:,} included, {stage.excluded:,} excluded, {stage.not_retrieved:,} not retrieved"
        )
        rows.append(("full texts", f"{stage.sought:,} sought: {outcomes}, {stage.left:,} left"))
    return rows


def _team(status: Status) -> list[Row]:
    names = (f"{name or 'unnamed'} {count:,}" for name, count in status.reviewers.items())
    rows = {
        "reviewers": ", ".join(names) if status.reviewers.keys() - {""} else "",
        "awaiting a second opinion": status.awaiting,
        "conflicts": status.conflicts,
        "agreement": _agreement(status.agreement),
        "agreement on full texts": _agreement(status.full_text.agreement) if status.full_text else "",
    }
    return [(name, value) for name, value in rows.items() if value]


def _agreement(agreement: Agreement | None) -> str:
    if agreement is None:
        return ""
    kappa = "" if agreement.kappa is None else f", Cohen's kappa {agreement.kappa:.2f}"
    return f"{agreement.agreed:,} of {agreement.pairs:,} ({agreement.share:.1%}){kappa}"


def _classes(status: Status) -> list[str]:
    """The model's shares and the audit's are separate tables, since the intervals are not the model's."""
    header = ["class", "judged"]
    rows: list[list[Any]] = [[name, count] for name, count in status.counts.items()]
    if status.shares:
        header.append("share (model's estimate)")
        rows = [[*row, f"{status.shares.get(row[0], 0):.1%}"] for row in rows]
    tables = [table(rows, header)]
    if status.stopping and (shares := status.stopping.get("shares")):
        audited = [
            (name, f"{share['estimate']:.1%}", percent_range(share["low"], share["high"]))
            for name, share in zip(status.counts, shares, strict=False)
        ]
        tables.append(table(audited, ("class", "share (audit)", "95% interval")))
    return tables
