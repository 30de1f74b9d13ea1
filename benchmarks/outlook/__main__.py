"""How the outlook does on data sets that it was not calibrated on, beside other ways to end a search.

After a change to the default search, run `python -m benchmarks.outlook --fresh --fit`. It records the
searches again, rewrites the outlook's calibration.json, and prints the tables of docs/stopping.md.
buscarpy's row needs `pip install buscarpy`.
"""

import argparse
import json
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks import searches
from benchmarks.measuring import print_header, print_row
from benchmarks.outlook import fit, rivals
from benchmarks.outlook.misleading import misleading
from sigmasearch.outlook.calibration import FILE
from sigmasearch.outlook.level import pooled_left

TARGET = rivals.TARGET
AUDITS = 20  # Of each misleading search, for there are few of them.
# The usual graphs for active search. In most of the others, even an oracle reads more than half.
FIVE_GRAPHS = ("places", "citations", "cora", "amazon_photo", "pubmed")
ORACLE = {"An oracle": rivals.oracle}
RIVALS = {
    **ORACLE,
    "The audit": rivals.audit,
    **({"buscarpy": rivals.buscarpy} if find_spec("buscarpy") else {}),
    **{f"{count} misses in a row": partial(rivals.misses_in_a_row, count=count) for count in (50, 100, 200)},
}


def courses_of(recorded):
    return [fit.Course.of(each.name, each.family, each.relevant) for each in recorded]


def by_outlook(course, calibration):
    look = fit.first(calibration.is_done(course.trend, TARGET))
    return fit.KNOWN + course.trend.picks[look], course.trend.found[look]


def coverage(courses, calibrations):
    """The share of the looks up to "probably done" at which the interval holds the true number left."""
    shares, weights = [], []
    for course, calibration, weight in zip(courses, calibrations, fit.weights(courses), strict=True):
        low, high = calibration.interval(course.trend)
        shown = fit.looks_shown(course, calibration.is_done(course.trend, TARGET))
        if len(shown):
            shares.append(((low <= course.left) & (course.left <= high))[shown].mean())
            weights.append(weight)
    return f"{np.average(shares, weights=weights):.1%}" if shares else "no outlook"


def figures(courses, endings, weighted=True):
    """The share read, the share of stops that are short, and the worst recall."""
    read, found = np.transpose(endings)
    recall = found / [course.relevant.sum() for course in courses]
    read = read / [len(course.relevant) for course in courses]
    weights = fit.weights(courses) if weighted else None
    means = (np.average(values, weights=weights) for values in (read, recall < TARGET - 1e-9))
    return *(f"{mean:.1%}" for mean in means), f"{recall.min():.1%}"


def outlook_figures(courses, calibrations):
    endings = list(map(by_outlook, courses, calibrations, strict=True))
    return *figures(courses, endings), coverage(courses, calibrations)


def among(names, courses, held_out):
    pairs = [pair for pair in zip(courses, held_out, strict=True) if pair[0].name in names]
    return zip(*pairs, strict=True)


def compare(title, courses, held_out, rules):
    print_header(title, "Read", "Short of 95%", "Worst recall", "Interval covers")
    print_row("The outlook", *outlook_figures(courses, held_out))
    if len(set(fit.weights(courses))) > 1:
        endings = list(map(by_outlook, courses, held_out, strict=True))
        print_row(
            "The same, with equal weight for each search", *figures(courses, endings, weighted=False), ""
        )
    for name, rule in rules.items():
        print_row(name, *figures(courses, [rule(course.relevant) for course in courses]), "")


def by_data_set(courses, held_out):
    print_header(
        "Data set", "Searches", "An oracle reads", "Read", "Short of 95%", "Worst recall", "Interval covers"
    )
    for name in dict.fromkeys(course.name for course in courses):
        own, unseen = among([name], courses, held_out)
        least, *_ = figures(own, [rivals.oracle(course.relevant) for course in own])
        print_row(name, len(own), least, *outlook_figures(own, unseen))


def sums_of_relevance(title, recorded, courses, held_out):
    """`relevance()` summed over the unjudged items, beside the true number left. Both have 1 added."""
    ratios = {"With an outlook": [], "The model alone, at those looks": [], "With no outlook yet": []}
    levelled, unlevelled, early = ratios.values()
    for search, course, calibration in zip(recorded, courses, held_out, strict=True):
        likely_left = calibration.likely_left(course.trend)
        for read, own_sum in search.reading.sums:
            look = int(read) - fit.KNOWN - 1
            applies, left = course.trend.applies[look], course.left[look]
            (unlevelled if applies else early).append((own_sum + 1) / (left + 1))
            if applies:
                levelled.append((pooled_left(own_sum, likely_left[look]) + 1) / (left + 1))
    print_header(f"{title}: sum over number left", "Looks", "5th percentile", "Median", "95th percentile")
    for name, values in ratios.items():
        print_row(name, len(values), *(f"{each:.2f}" for each in np.quantile(values, [0.05, 0.5, 0.95])))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fresh", action="store_true", help="record the searches again")
    parser.add_argument("--fit", action="store_true", help="write the calibration")
    parser.add_argument("--by-data", action="store_true", help="a row for each review too")
    parser.add_argument("--alone", action="store_true", help="leave out the other ways to end a search")
    options = parser.parse_args()
    if options.fresh:
        searches.forget()

    fitted, unseen_by_name = {}, {}
    rules = ORACLE if options.alone else RIVALS
    for kind, title, recorded in (
        ("text", "Reviews", searches.reviews()),
        ("links", "All graphs", searches.graphs()),
    ):
        courses = courses_of(recorded)
        held_out = fit.left_out(courses, partial(fit.calibrate, kind=kind))
        fitted[kind] = fit.with_record(fit.calibrate(courses, kind), courses, held_out)
        unseen_by_name |= {course.name: each for course, each in zip(courses, held_out, strict=True)}
        compare(title, courses, held_out, rules if kind == "text" else ORACLE)
        if kind == "links":
            compare("Five graphs", *among(FIVE_GRAPHS, courses, held_out), rules)
        if kind == "links" or options.by_data:
            by_data_set(courses, held_out)
        sums_of_relevance(title, recorded, courses, held_out)
    if options.fit:
        lines = [f' "{kind}": {json.dumps(asdict(each))}' for kind, each in fitted.items()]
        FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

    linked = courses_of(searches.linked_reviews())
    compare("Reviews with citations", linked, [fitted["text"]] * len(linked), ORACLE)

    print_header(
        "Built to mislead",
        "Read",
        "Short of 95%",
        "Worst recall",
        "Interval covers",
        "The audit reads",
        "and is short",
    )
    for title, runs in misleading():
        courses = [fit.Course.of(f"{number}", "", relevant) for number, (_, relevant) in enumerate(runs)]
        endings = [ending for course in courses for ending in rivals.audits(course.relevant, AUDITS)]
        audited = figures([course for course in courses for _ in range(AUDITS)], endings)
        print_row(title, *outlook_figures(courses, [unseen_by_name[base] for base, _ in runs]), *audited[:2])


if __name__ == "__main__":
    main()
