"""Figures 2, 3 and 4 of "Active Search and Bandits on Graphs Using Sigma-Optimality"."""

import math
import time

import networkx as nx
import numpy as np

import sigmasearch as ss
from benchmarks import data
from benchmarks.measuring import peak_bytes
from benchmarks.papers.session import graph, graph_folder, print_table
from sigmasearch.experiments.plots import draw_band, new_figure
from sigmasearch.rules import GPSelect, Impact, SOpt, SOptTopK, SOptTT

QUERIES = 3000
MARKS = (250, 500, 1000, 3000)
BEST_SHARE = 0.15
PLACES_ALPHAS = (4, 2, 1, 0.1, 0.01, 0.001)
CITATIONS_ALPHAS = (1, 0.1, 0.01, 0.001, 0.0001)
# The paper lists these as variances, but the authors' recorded runs use them as standard deviations.
FIELDS = ss.grid(
    ss.GaussianField,
    regularization=0.01,
    prior_mean=0.05,
    noise_variance=[sd**2 for sd in (1, 0.5, 0.25, 0.1)],
)
ENRON_FIELD = ss.GaussianField(regularization=0.01, noise_variance=0.05, prior_mean=0.05)
ENRON_RULES = (SOptTT(alpha=0.001, k=800), GPSelect(alpha=0.01))
NAMES = {
    "GPSelect": "GP-SELECT",
    "SOpt": "GP-SOPT",
    "SOptTT": "GP-SOPT.TT",
    "SOptTopK": "GP-SOPT.TOPK",
    "Impact": "Wang et al.",
}
RECORDED = {"GP-SELECT": "gp-select", "GP-SOPT": "sopt", "GP-SOPT.TT": "sopt-tt"}
COLOURS = {name: f"C{number}" for number, name in enumerate(NAMES.values())}


def toy(session):
    """Figure 2: GP-SELECT starts on the periphery, and GP-SOPT in the middle of clusters."""
    items, labels = graph("toy")
    field = ss.GaussianField(regularization=0.01, noise_variance=0.0625, prior_mean=0.05)
    dataset = ss.Dataset(items, labels, relevant="1")
    results = session.simulate(dataset, rules=[GPSelect(0.1), SOpt(0.1)], models=field, known=0, budget=5)
    network = nx.from_scipy_sparse_array(items.links)
    places = nx.kamada_kawai_layout(network)
    figure, panels = new_figure(2, width=4.6, height=3.2)
    rows = []
    for axes, run in zip(panels, results.runs, strict=True):
        nx.draw(
            network,
            places,
            axes,
            labels={node: turn for turn, node in enumerate(run.ids, start=1)},
            node_color=["gold" if node in run.ids else "white" for node in network],
            edgecolors=["C2" if label == "1" else "grey" for label in labels],
            linewidths=[3 if label == "1" else 1 for label in labels],
            edge_color="grey",
        )
        axes.set_title(NAMES[run.rule.name])
        degrees = ", ".join(str(network.degree[node]) for node in run.ids)
        rows.append([NAMES[run.rule.name], degrees, run.measures["found"]])
    print_table(["Rule", "Degrees of the first five picks", "Targets among them"], rows)
    session.save(figure)


def places_grid(session):
    """The authors' 144 recorded runs on places, made afresh and timed."""
    started = time.perf_counter()
    dataset = _dataset("places", "1")
    rules = [
        ss.grid(GPSelect, alpha=PLACES_ALPHAS),
        ss.grid(SOpt, alpha=PLACES_ALPHAS),
        ss.grid(SOptTT, alpha=PLACES_ALPHAS, k=[400, 800, 1600, math.inf]),
    ]
    results = session.simulate(dataset, rules=rules, models=FIELDS, known=0, budget=QUERIES, checkpoint=None)
    seconds = time.perf_counter() - started
    _compare_with_recorded(dataset, results.runs)
    processes = len({run.worker for run in results.runs})
    print(
        f"\n{len(results.runs)} runs of {QUERIES:,} queries took {seconds:.1f} s in {processes} processes, "
        "reading and set-up included (target: 120 s)."
    )


def places(session):
    """Figure 3, first panel. GP-SOPT.TOPK takes several times as long as the other rules together."""
    dataset = _dataset("places", "1")
    rules = [
        ss.grid(GPSelect, alpha=PLACES_ALPHAS),
        ss.grid(SOpt, alpha=PLACES_ALPHAS),
        ss.grid(SOptTT, alpha=PLACES_ALPHAS, k=[200, 400, 800]),
        ss.grid(SOptTopK, alpha=PLACES_ALPHAS, k=[200, 400, 800]),
    ]
    _figure_3(session, dataset, rules, starts=5)


def citations(session):
    """Figure 3, second panel, from the authors' five starts if their runs are at hand."""
    dataset = _dataset("citations", "nips")
    recorded = _recorded_orders(dataset, "GP-SOPT")
    starts = 5 if recorded is None else [[start] for start in np.unique(recorded[:, 0]).tolist()]
    rules = [
        ss.grid(GPSelect, alpha=CITATIONS_ALPHAS),
        ss.grid(SOpt, alpha=CITATIONS_ALPHAS),
        ss.grid(SOptTT, alpha=CITATIONS_ALPHAS, k=[400, 800, 1600]),
    ]
    _compare_with_recorded(dataset, _figure_3(session, dataset, rules, starts))


def enron(session):
    """Figure 4. A prior takes minutes and gigabytes, so runs share one and go one at a time."""
    dataset = _enron_dataset()
    settings = {
        "starts": 3,
        "budget": QUERIES,
        "solver": "direct",
        "workers": None if session.scheduler else 1,
    }
    ours = session.simulate(dataset, rules=ENRON_RULES, models=ENRON_FIELD, **settings)
    dataset.items.forget_derived()
    wang = session.simulate(dataset, rules=Impact(0.001), **settings)
    _show(session, dataset, _by_rule(ours.runs + wang.runs))


def enron_run(session):
    """One Enron run from the table of messages, made afresh and timed. Memory is the process's peak."""
    started, busy = time.perf_counter(), time.process_time()
    (run,) = ss.simulate(
        _enron_dataset(), rules=ENRON_RULES[0], models=ENRON_FIELD, budget=QUERIES, solver="direct"
    ).runs
    seconds, busy = time.perf_counter() - started, time.process_time() - busy
    print(
        f"\nBuilding the graph, set-up ({run.solver} solver) and {QUERIES:,} queries took {seconds:.0f} s, "
        f"{busy:.0f} s of CPU time and {peak_bytes() / 1e9:.1f} GB (target: 180 s and 8 GB)."
    )


def _enron_dataset():
    return ss.Dataset.read(
        graph_folder("enron") / "messages.tsv",
        label_column="label",
        time_column="time",
        participant_columns=["sender", "receivers"],
        feature_columns=[],
        name="Enron",
    )


def _dataset(name, target):
    return ss.Dataset(*graph(name), relevant=target, name=name)


def _figure_3(session, dataset, rules, starts):
    tuned = session.simulate(dataset, rules=rules, models=FIELDS, starts=starts, budget=QUERIES).runs
    wang = session.simulate(dataset, rules=Impact(0.1), starts=starts, budget=QUERIES).runs
    _show(session, dataset, _by_rule(tuned + wang))
    return tuned


def _by_rule(runs):
    groups = {}
    for run in runs:
        groups.setdefault(NAMES[run.rule.name], []).append(run)
    return groups


def _mean_of_best(curves):
    """The mean of the best 15% of the curves by area, rounded up."""
    curves = np.asarray(curves)
    best = np.argsort(-curves.sum(axis=1), kind="stable")[: math.ceil(round(BEST_SHARE * len(curves), 9))]
    return curves[best].mean(axis=0)


def _show(session, dataset, groups):
    """For each start the mean of the best settings; over the starts, the median and the range."""
    figure, (axes,) = new_figure(1, width=5.6, height=4)
    queried = np.arange(1, QUERIES + 1) / len(dataset.items)
    rows = []
    for name, runs in groups.items():
        starts = sorted({run.start for run in runs})
        recall = [
            _mean_of_best([run.curves["recall"] for run in runs if run.start == each]) for each in starts
        ]
        low, median, high = np.quantile(recall, [0, 0.5, 1], axis=0)
        draw_band(axes, queried, median, low, high, name, color=COLOURS[name])
        cells = [f"{median[at - 1]:.3f} ({low[at - 1]:.3f} to {high[at - 1]:.3f})" for at in MARKS]
        rows.append([name, len(runs) // len(starts), *cells])
    axes.plot(queried, queried, color="grey", linestyle=":", label="random, expected")
    axes.set(xlabel="Fraction of the items queried", ylabel="Recall", title=dataset.name, xlim=0, ylim=0)
    axes.legend(frameon=False, fontsize="small")
    print_table(["Rule", "Settings", *(f"Recall at {at:,}" for at in MARKS)], rows)
    session.save(figure)


def _recorded_orders(dataset, name):
    path = data.DATA / "recorded" / f"{dataset.name}-{RECORDED.get(name)}.npz"
    return np.load(path)["order"] if path.exists() else None


def _compare_with_recorded(dataset, runs):
    """Targets found by the best 15% of all runs, ours beside the authors'."""
    is_target = np.array(dataset.labels) == dataset.relevant
    rows, gaps = [], []
    for name, ours in _by_rule(runs).items():
        if (orders := _recorded_orders(dataset, name)) is not None:
            marks = np.array(MARKS) - 1
            found = _mean_of_best([run.curves["found"] for run in ours])[marks]
            recorded = _mean_of_best(is_target[orders].cumsum(axis=1))[marks]
            gaps += list(abs(found / recorded - 1))
            rows.append([name, *(f"{a:.1f} / {b:.1f}" for a, b in zip(found, recorded, strict=True))])
    if rows:
        print_table(["Found, ours / recorded", *(f"After {at:,}" for at in MARKS)], rows)
        print(f"\nThe largest difference is {max(gaps):.1%} (target: 3%).")
