"""Replay the authors' recorded MATLAB runs, and check that each of their picks has our best score."""

import time

import numpy as np

import sigmasearch as ss
from benchmarks.data import DATA, graph

TARGETS = {"toy": "1", "places": "1", "citations": "nips"}


def recorded_runs(path):
    """Yield (model, rule, order, how many of the order were given) for each run in a file."""
    kind = path.stem.split("-", 1)[1]
    with np.load(path) as runs:
        columns = [runs[name].tolist() for name in ("alpha", "noise_variance", "k", "order", "given")]
    for alpha, noise, k, order, given in zip(*columns, strict=True):
        rule = ss.rules.BY_NAME[kind](*((alpha, k) if kind == "sopt-tt" else (alpha,)))
        yield ss.GaussianField(0.01, noise, 0.05), rule, order, given


def shortfalls(path, every=1):
    """For each run, the largest relative gap between our best score and that of the recorded pick."""
    name = path.stem.split("-")[0]
    adjacency, labels = graph(name)
    items, relevant = ss.Collection.from_adjacency(adjacency), labels == TARGETS[name]
    for model, rule, order, given in list(recorded_runs(path))[::every]:
        search, worst = ss.Search(items, model=model, rule=rule), 0.0
        for step, node in enumerate(order):
            if step >= given:
                scores = search.scores()
                worst = max(worst, 1 - scores[node] / scores.max())
            search.tell(node, relevant[node])
        yield worst


def main():
    print("| Runs | Count | Largest relative shortfall | Seconds |\n| --- | --- | --- | --- |")
    for path in sorted((DATA / "recorded").glob("*.npz")):
        started = time.perf_counter()
        gaps = list(shortfalls(path))
        print(
            f"| {path.stem} | {len(gaps)} | {max(gaps):.1e} | {time.perf_counter() - started:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
