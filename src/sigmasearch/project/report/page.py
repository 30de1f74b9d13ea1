"""The report's sections, put together as one page."""

from datetime import UTC, datetime
from importlib import resources

from sigmasearch.project.report import methods
from sigmasearch.project.report.facts import Facts
from sigmasearch.project.report.flow import flow
from sigmasearch.project.report.markup import Markup, table, tag
from sigmasearch.project.report.results import results
from sigmasearch.version import __version__

GOALS = {
    "search": "Search for relevant items",
    "classify": "Classification of every item",
    "survey": "Survey of class shares",
    "regress": "Estimate of a number for every item",
}
HEAD = Markup(
    '<meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def render(facts: Facts) -> str:
    written = methods.moment(datetime.now(UTC).isoformat())
    body = [
        tag("h1", facts.name),
        tag("p", f"{GOALS[facts.settings.goal]} · sigmasearch {__version__} · {written}", class_="quiet"),
    ]
    if verdict := facts.verdict:
        sentences = tag("p", tag("strong", verdict.headline)), tag("p", " ".join(verdict.explanation))
        body.append(tag("div", *sentences, class_=f"verdict {verdict.phase}"))
    sections = {
        "Summary for a methods section": methods.paragraph(facts),
        "PRISMA counts": flow(facts),
        "Results": results(facts),
        "Stopping evidence": methods.evidence(facts),
        "Reviewers": _reviewers(facts),
        "Settings": _settings(facts),
    }
    body += [tag("section", tag("h2", title), *parts) for title, parts in sections.items() if parts]
    style = Markup(resources.files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
    head = tag("head", HEAD, tag("title", facts.name, ": report"), tag("style", style))
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', *body), lang='en')}\n"


def _reviewers(facts: Facts) -> list[Markup]:
    if not facts.first_lines:
        return []
    times = [line.time for line in facts.first_lines]
    note = f"Items were judged from {methods.moment(min(times))} to {methods.moment(max(times))}."
    if facts.status.conflicts:
        note += (
            f" Items on which reviewers disagree, where the latest answer stands: {facts.status.conflicts:,}."
        )
    rows = [(name or "(no name)", count) for name, count in facts.status.reviewers.items()]
    return [table(rows, ["Reviewer", "Items judged"]), tag("p", note, class_="quiet")]


def _settings(facts: Facts) -> list[Markup]:
    settings = facts.settings
    rows = {
        "Criteria": settings.criteria,
        "Starting query": settings.query,
        "Classes": ", ".join(facts.classes),
        "Links between items": facts.status.links or "",
        "Embedding model": settings.embeddings,
        **{name.capitalize(): str(value) for name, value in facts.model.items()},
    }
    return [table((name, value) for name, value in rows.items() if value)]
