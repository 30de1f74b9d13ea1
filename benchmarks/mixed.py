"""What links add to text, and what useless links cost, on real reviews with made-up citations.

python -m benchmarks.mixed [--starts N] [REVIEW ...]

Each record cites two others, drawn without regard to their text. For useless links they are drawn
uniformly. For informative links, 40% of citations are instead drawn from the citing record's own class,
so an item's number of links says nothing of its class.
"""

import argparse

import numpy as np
from scipy import sparse

import sigmasearch as ss
from benchmarks import data
from benchmarks.reviews import measures, screen, starting_pair

CITATIONS = 2
OWN_CLASS_SHARE = 0.4


def citations(relevant, own_class_share, seed):
    random, count = np.random.default_rng(seed), len(relevant)
    citing = np.repeat(np.arange(count), CITATIONS)
    cited = random.integers(count, size=len(citing))
    within = random.random(len(citing)) < own_class_share
    for answer in (True, False):
        chosen = within & (relevant[citing] == answer)
        cited[chosen] = random.choice(np.flatnonzero(relevant == answer), chosen.sum())
    return sparse.coo_array((np.ones(len(citing)), (citing, cited)), shape=(count, count))


def losses(items, relevant, seed):
    informative, useless = (citations(relevant, share, seed) for share in (OWN_CLASS_SHARE, 0))
    collections = (
        items,
        ss.Collection.from_adjacency(informative),
        *map(items.with_links, (informative, useless)),
    )
    return [
        measures(screen(each, relevant, starting_pair(relevant, seed)), relevant)[0] for each in collections
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="*", default=data.review_names())
    parser.add_argument("--starts", type=int, default=1)
    options = parser.parse_args()
    print("| Loss | Text | Informative links | Text and informative links | Text and useless links |")
    print("| --- " * 5 + "|")
    rows = []
    for name in options.reviews:
        items, relevant = data.review(name)
        rows.append(np.mean([losses(items, relevant, seed) for seed in range(options.starts)], axis=0))
        _print_row(name, rows[-1])
    _print_row("Geometric mean", np.exp(np.log(rows).mean(axis=0)))


def _print_row(name, row):
    print(f"| {name} | {' | '.join(f'{loss:.4f}' for loss in row)} |", flush=True)


if __name__ == "__main__":
    main()
