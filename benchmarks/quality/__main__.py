"""The default model's results, cross-validated: `python -m benchmarks.quality [PART ...]`.

Every figure uses constants that were chosen without its data set's family. The first run makes the fit.
"""

import sys

import numpy as np

from benchmarks import data
from benchmarks.measuring import print_header, print_row
from benchmarks.quality import cases, fit, peers, planted, runs, suites
from benchmarks.quality.cases import accuracy, finds, loss, precision, survey_error
from sigmasearch import Collection


def held_out(measure, name, variant="as given", **options):
    case = cases.case(measure, name, variant, **options)
    deciding = list(fit.CANDIDATES) if measure in (loss, precision, finds) else [suites.classes]
    if measure is loss and name in data.review_names() and variant == "as given":
        deciding = [suites.text]
    elif measure is precision and variant == "as given" and name in peers.HINDSIGHT:
        deciding = [suites.links]
    return case.figure(fit.chosen(case.family, deciding), fit.constants_of(*deciding))


def geometric_mean(ratios):
    return np.exp(np.mean(np.log(ratios)))


def classes():
    both = []
    for name in suites.FEATURED:
        graph = f"{name} with features"
        both.append(held_out(accuracy, graph))
        alone = [held_out(accuracy, graph, f"{source} alone", repeats=4) for source in ("links", "features")]
        yield f"Accuracy, {name}", both[-1], max(alone), "its better source alone"
    yield "Accuracy, mean of those six", np.mean(both), None, ""
    for name, count, grain in (("cora", 140, 0.842), ("citeseer", 120, 0.742)):
        figure = held_out(cases.split_accuracy, f"{name} with features", graph=name, count=count)
        yield f"Accuracy, {name}'s public split, {count} labels", figure, grain, "GRAIN, as published"


def links():
    for name in suites.CLASSED:
        yield f"Accuracy from links, {name}", held_out(accuracy, name), None, ""
    for name in suites.CLASSED:
        yield f"Survey error from links, {name}", held_out(survey_error, name), 1, "a random sample"


def graphs():
    ours = {name: held_out(precision, name) for name in peers.HINDSIGHT}
    for name, figure in ours.items():
        yield f"Precision, {name}", figure, peers.HINDSIGHT[name], "GP-SOPT with hindsight"
    ratios = [figure / peers.HINDSIGHT[name] for name, figure in ours.items()]
    yield "Precision over GP-SOPT's with hindsight, mean", np.mean(ratios), None, ""
    nips = np.unique(data.graph("venues")[1]).tolist().index("nips")
    yield (
        "NIPS papers in 500 picks, venues",
        held_out(finds, "venues", sought=nips, budget=500, starts=30),
        None,
        "",
    )


def features():
    for name in suites.BANNED:
        both, *alone = (
            held_out(finds, f"{name} with features", variant, sought=1, budget=300, starts=20)
            for variant in ("as given", "links alone", "features alone")
        )
        yield f"Banned users in 300 picks, {name}", both, max(alone), "its better source alone"


def useless():
    linked, featured = ["cora", "places"], ["cora with features"]
    for title, names, without, with_it in (
        ("two random columns", linked, "as given", "random columns"),
        ("random vectors", linked, "as given", "random vectors"),
        ("shuffled vectors", featured, "links alone", "shuffled vectors"),
        ("random links", featured, "features alone", "random links"),
        ("shuffled links", featured, "features alone", "shuffled links"),
    ):
        for most in (40, 200):
            before, after = (
                sum(
                    held_out(precision, name, variant, most=most, starts=10 if most == 40 else 4)
                    for name in names
                )
                for variant in (without, with_it)
            )
            yield f"Finds with {title} over those without, {most} picks", after / before, None, ""


def text():
    ratios = {name: held_out(loss, name) / peers.asreview_loss(name) for name in data.review_names()}
    worst = max(ratios, key=ratios.get)
    yield f"Loss over ASReview's, {len(ratios)} reviews", geometric_mean(list(ratios.values())), None, ""
    yield f"Loss over ASReview's, worst review ({worst})", ratios[worst], None, ""


def hints():
    plain = held_out(loss, data.HINTED, quick=True)
    singly = [held_out(loss, data.HINTED, f"hint {model}", quick=True) / plain for model in "abcd"]
    yield "Loss with one language model's hint over that without, mean of four", np.mean(singly), None, ""
    for title, variant in (
        ("all four hints", "hint a, hint b, hint c, hint d"),
        ("a random hint", "random hint"),
    ):
        yield (
            f"Loss with {title} over that without",
            held_out(loss, data.HINTED, variant, quick=True) / plain,
            None,
            "",
        )


def citations():
    names = data.linked_review_names()
    linked, alone, shuffled = (
        np.array([held_out(loss, name, variant) for name in names])
        for variant in ("as given", "text alone", "shuffled links")
    )
    theirs = [peers.asreview_loss(name) for name in names]
    yield "Loss over ASReview's from text alone, 5 more reviews", geometric_mean(alone / theirs), None, ""
    yield "Loss with citations over that from text alone", geometric_mean(linked / alone), None, ""
    yield "Loss with citations over ASReview's", geometric_mean(linked / theirs), None, ""
    yield "Loss with shuffled citations over that from text alone", geometric_mean(shuffled / alone), None, ""


def direction():
    rings = [planted.payment_ring(seed) for seed in range(10)]
    directed = [runs.finds(items, mules, 1, 60) for items, mules in rings]
    undirected = [runs.finds(Collection(items.ids, items.links), mules, 1, 60) for items, mules in rings]
    yield "Mules in 60 picks, planted ring", np.mean(directed), np.mean(undirected), "without direction"


def molecules():
    yield "Best molecules found, Enamine 10k", held_out(cases.best_molecules, "enamine"), None, ""


PARTS = [classes, links, graphs, features, useless, text, hints, citations, direction, molecules]

if __name__ == "__main__":
    print_header("Measure", "Default", "Beside it", "Which is")
    for part in PARTS:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            for title, *figures, rival in part():
                shown = ["" if each is None else f"{each:.{3 if each < 10 else 0}f}" for each in figures]
                print_row(title, *shown, rival)
