"""The curves and tables of what was found."""

import numpy as np

from sigmasearch.phrases import percent_range
from sigmasearch.project.output.counts import RECENT
from sigmasearch.project.report.charts import Curve, histogram, line_chart
from sigmasearch.project.report.facts import Facts
from sigmasearch.project.report.markup import Markup, table, tag
from sigmasearch.stopping import Sample

MOST_CURVES = 8


def results(facts: Facts) -> list[Markup]:
    if not facts.answers:
        return [tag("p", "No item has been judged yet.")]
    kind = facts.settings.answers.kind
    if kind == "number":
        return _numbers(facts)
    origins = np.array([line.origin for line in facts.first_lines])
    read = origins != "imported"
    answers, drawn = np.array(facts.answers, dtype=object)[read], origins[read] == "audited"
    parts = [] if kind == "relevance" else _shares(facts)
    if len(answers) > 1:
        parts += (_hit_curves if kind == "relevance" else _class_curves)(facts, answers, drawn)
    if imported := int((~read).sum()):
        parts.append(tag("p", f"Imported decisions are in no curve: {imported:,}.", class_="quiet"))
    return parts or [tag("p", "There is too little reading to draw yet.")]


def _hit_curves(facts: Facts, answers: np.ndarray, drawn: np.ndarray) -> list[Markup]:
    found = np.cumsum([facts.settings.answers.keeps(answer) for answer in answers])
    read = np.arange(1, len(answers) + 1)
    readable = facts.status.unjudged + len(answers)
    window = min(max(RECENT, len(answers) // 20), len(answers))
    recent = (found - np.append(np.zeros(window), found[:-window])) / np.minimum(read, window)
    return [
        line_chart(
            [
                Curve("This search", found, "series-0"),
                Curve("Random order", read * found[-1] / readable, "random"),
            ],
            drawn,
            "Relevant items found",
            "Relevant items against items read. The random line counts only the relevant items that were "
            "found, so the true one may be steeper.",
        ),
        line_chart(
            [Curve("Hit rate", 100 * recent, "series-0")],
            drawn,
            "Relevant (%)",
            f"The share of the last {window:,} items read that were relevant.",
        ),
    ]


def _class_curves(facts: Facts, answers: np.ndarray, drawn: np.ndarray) -> list[Markup]:
    counts = facts.status.counts
    shown = sorted(counts, key=counts.__getitem__, reverse=True)[:MOST_CURVES]
    curves = [Curve(name, np.cumsum(answers == name), f"series-{place}") for place, name in enumerate(shown)]
    which = "each class" if len(shown) == len(counts) else f"the {len(shown)} commonest classes"
    return [line_chart(curves, drawn, "Items in the class", f"Answers in {which} against items read.")]


def _shares(facts: Facts) -> list[Markup]:
    assert isinstance(facts.verdict, Sample)
    audited, rows = facts.verdict.shares, []
    for place, name in enumerate(facts.classes):
        estimate = facts.model_shares.get(name)
        rows.append([name, facts.status.counts[name], "" if estimate is None else f"{estimate:.1%}"])
        if audited:
            share = audited[place]
            rows[-1] += [f"{share.estimate:.1%}", percent_range(share.low, share.high)]
    header = [
        "Class",
        "Judged",
        "Model’s estimate",
        *(["Audit’s estimate", "95% interval"] if audited else []),
    ]
    note = (
        "Shares are of all items. The model does not choose items at random, so the judged counts are no "
        "guide to the shares, and its own estimates carry no guarantee."
    )
    return [table(rows, header), tag("p", note, class_="quiet")]


def _numbers(facts: Facts) -> list[Markup]:
    values = np.array(facts.answers, dtype=float)
    figures = {
        "Least": values.min(),
        "Median": np.median(values),
        "Mean": values.mean(),
        "Greatest": values.max(),
    }
    caption = "The values given. The judged items are not a random sample of all items."
    parts = [table((f"{name} value given", f"{figure:,.10g}") for name, figure in figures.items())]
    direction = facts.settings.answers.direction
    if direction and len(values) > 1:
        best = Curve("Best so far", direction * np.maximum.accumulate(direction * values), "series-0")
        no_draws = np.zeros(len(values), dtype=bool)
        parts.append(line_chart([best], no_draws, "Value", "The best value so far.", are_counts=False))
    return [*parts, histogram(values, "Value", caption)]
