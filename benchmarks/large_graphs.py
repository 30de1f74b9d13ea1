"""Time GP-SOPT on large graphs, beside one SciPy conjugate-gradient solve.

python -m benchmarks.large_graphs [GRAPH ...] [--solver auto|iterative|direct] [--steps N] [--cpu-time]

Each graph is searched in a fresh process, whose peak memory includes Python and the graph itself.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

import sigmasearch as ss
from benchmarks import synthetic
from benchmarks.measuring import in_fresh_process, peak_bytes

OMEGA = 0.01
USUAL = ["venues", "com_dblp", "communities", "neighbours", "grid"]


def build(name):
    """A graph's links and targets. "communities-N" and "grid-N" have about N nodes."""
    kind, _, size = name.partition("-")
    if kind == "communities":
        return synthetic.communities(int(float(size or 1e6)))
    if kind == "grid":
        return synthetic.grid(round(float(size or 1e6) ** 0.5))
    if kind == "neighbours":
        from sigmasearch.collection.neighbours import neighbour_links

        vectors, targets = synthetic.clustered_vectors(int(float(size or 1e5)), 50)
        return neighbour_links(vectors, 10), targets
    from benchmarks import data

    links, labels = data.graph(name)
    return links, labels == ("nips" if "nips" in labels else "1")


def store(name, folder):
    links, targets = build(name)
    sparse.save_npz(folder / "links.npz", links, compressed=False)
    np.save(folder / "targets.npy", targets)


def search(links, targets, solver, steps, clock):
    started = clock()
    goal = ss.Search(links, model=ss.GaussianField(OMEGA), rule=ss.rules.SOpt(alpha=0.01), solver=solver)
    goal.tell(int(targets.argmax()), True)
    pick = goal.ask()
    ready = clock()
    for _ in range(steps):
        goal.tell(pick, bool(targets[pick]))
        pick = goal.ask()
    return goal.solver, ready - started, (clock() - ready) / steps, list(goal.answers)


def measure(folder, solver, steps, clock):
    for path in ("direct", "iterative"):  # Compile the kernels.
        search(*synthetic.communities(2500), path, 10, clock)
    links, targets = sparse.load_npz(folder / "links.npz"), np.load(folder / "targets.npy")
    return links.shape[0], links.nnz // 2, *search(links, targets, solver, steps, clock), peak_bytes()


def scipy_seconds(folder, picks, clock):
    """The median time of a solve to 1e-6 for a pick's column, with each preconditioner."""
    import approx_chol
    from scipy.sparse.linalg import cg
    from threadpoolctl import threadpool_limits

    links = sparse.load_npz(folder / "links.npz")
    precision = sparse.csr_array(sparse.diags_array(links.sum(axis=1) + OMEGA) - links)
    medians = []
    for preconditioner in (sparse.diags_array(1 / precision.diagonal()), approx_chol.factorize(precision)):
        times = []
        for pick in picks:
            rhs = np.zeros(links.shape[0])
            rhs[pick] = 1
            with threadpool_limits(1):  # Threaded BLAS only slows these short products.
                started = clock()
                assert cg(precision, rhs, rtol=1e-6, M=preconditioner)[1] == 0
                times.append(clock() - started)
        medians.append(np.median(times))
    return medians


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=USUAL, help="also communities-1e7 and the like")
    parser.add_argument("--solver", default="auto")
    parser.add_argument("--steps", type=int, default=130)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    parser.add_argument("--no-scipy", action="store_true")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    print("| Graph | Nodes | Links | Path | Set-up | Ask and tell | Peak memory ", end="")
    print("| CG, Jacobi | CG, approx-chol | Ratio |")
    print("| --- " * 10 + "|")
    for name in options.graphs:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            in_fresh_process(store, name, folder)
            nodes, edges, path, set_up, step, picks, peak = in_fresh_process(
                measure, folder, options.solver, options.steps, clock
            )
            picks = picks[1 :: 1 + len(picks) // (3 if edges > 1.5e6 else 9)]
            solves = (
                [np.nan] * 2 if options.no_scipy else in_fresh_process(scipy_seconds, folder, picks, clock)
            )
        times = " | ".join(f"{1e3 * each:,.1f} ms" for each in solves)
        print(
            f"| {name} | {nodes:,} | {edges:,} | {path} | {set_up:.1f} s | {1e3 * step:,.1f} ms "
            f"| {peak / 1e9:.2f} GB | {times} | {step / min(solves):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
