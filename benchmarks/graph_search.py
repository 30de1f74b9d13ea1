"""The default search on graphs, beside GP-SOPT tuned with hindsight and personalised PageRank.

A task is a class of 2% to 30% of a graph. Its budget is the size of the class, at most 500, after one
known target. Arguments name the graphs to run; `--no-grid` leaves out the slow hindsight grid.
"""

import itertools
import sys

import numpy as np
from scipy import sparse

import sigmasearch as ss
from benchmarks.data import graph

CHOSEN_ON = ["cora", "citeseer", "places", "citations"]
GRAPHS = [*CHOSEN_ON, "amazon_photo", "pubmed", "venues"]
GRID = [
    {"model": ss.GaussianField(0.01, deviation**2, 0.05), "rule": ss.rules.SOpt(alpha)}
    for alpha, deviation in itertools.product((1, 0.1, 0.01, 0.001, 0.0001), (1, 0.5, 0.25, 0.1))
]
NAMED = {("places", "1"), ("citations", "nips")}


def tasks(name):
    labels = graph(name)[1]
    classes, counts = np.unique(labels, return_counts=True)
    chosen = [each for each, count in zip(classes, counts, strict=True) if 0.02 <= count / len(labels) <= 0.3]
    # The grid takes a minute for each of the 17 classes of venues, so every third stands for them.
    return {str(each): labels == each for each in chosen[:: 3 if name == "venues" else 1]}


def searched(items, relevant, known, budget, **settings):
    search, answers = ss.Search(items, **settings), relevant.tolist()
    search.tell_many(dict.fromkeys(known, True))
    for _ in range(budget):
        item = search.ask()
        search.tell(item, answers[item])
    return search


def precision(items, relevant, starts, **settings):
    budget = min(relevant.sum(), 500)
    return (
        np.mean([len(searched(items, relevant, [start], budget, **settings).hits) - 1 for start in starts])
        / budget
    )


def pagerank(links, known):
    walk = links @ sparse.diags_array(1 / np.maximum(links.sum(axis=0), 1e-300))
    restart = np.zeros(links.shape[0])
    restart[known] = 1
    mass = restart
    for _ in range(60):
        mass = 0.85 * (walk @ mass) + 0.15 * restart
    return np.where(restart > 0, -np.inf, mass)


def from_known_targets(items, relevant, rng):
    """Precision of our first ranking, of our search, and of PageRank's ranking, from 40 targets."""
    known = rng.choice(np.flatnonzero(relevant), 40, replace=False).tolist()
    budget = min(relevant.sum() - 40, 500)
    ours = searched(items, relevant, known, 0).scores()
    first, peer = (
        relevant[np.argsort(-each, kind="stable")[:budget]] for each in (ours, pagerank(items.links, known))
    )
    return first.mean(), (len(searched(items, relevant, known, budget).hits) - 40) / budget, peer.mean()


def calibration_error(items, relevant, start):
    """Expected calibration error over the unjudged items, in ten bins, halfway through the budget."""
    search = searched(items, relevant, [start], min(relevant.sum(), 500) // 2)
    unjudged = np.isfinite(search.scores())
    chances = search.relevance()[unjudged]
    return np.abs(np.bincount((chances * 10).astype(int), chances - relevant[unjudged])).sum() / len(chances)


def measure(name, with_grid):
    items = ss.Collection.from_adjacency(graph(name)[0])
    for label, relevant in tasks(name).items():
        rng = np.random.default_rng(0)
        starts = rng.choice(np.flatnonzero(relevant), 5, replace=False).tolist()
        ours = precision(items, relevant, starts)
        tuned = max(precision(items, relevant, starts, **point) for point in GRID) if with_grid else np.nan
        if (name, label) in NAMED:
            print(f"{name}, class {label}: {ours * 500:.0f} targets in 500 queries", file=sys.stderr)
        known = np.mean([from_known_targets(items, relevant, rng) for _ in range(3)], axis=0)
        yield ours, tuned, *known, calibration_error(items, relevant, starts[0])


def main():
    names = [argument for argument in sys.argv[1:] if not argument.startswith("--")] or GRAPHS
    print("| Graph | Tasks | Default | Best grid point | From 40: first ranking | From 40: search ", end="")
    print("| From 40: PageRank | Calibration error |\n" + "| --- " * 8 + "|")

    def show(title, rows):
        print(
            f"| {title} | {len(rows)} | " + " | ".join(f"{x:.3f}" for x in np.mean(rows, axis=0)) + " |",
            flush=True,
        )

    everything = []
    for name in names:
        show(name, rows := list(measure(name, "--no-grid" not in sys.argv)))
        everything += rows
    show("All tasks", everything)


if __name__ == "__main__":
    main()
