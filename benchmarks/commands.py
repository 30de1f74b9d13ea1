"""How long the commands take as whole processes, and how long an open project takes over one answer.

    python -m benchmarks.commands [small] [abstracts] [graph]

"small" has 10,000 abstracts, "abstracts" 100,000, and "graph" a million nodes and five million links.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from benchmarks.abstracts import abstracts
from benchmarks.synthetic import communities
from sigmasearch.project import Project, WorkAhead


def timed(action, *arguments):
    """Seconds on the clock, seconds of CPU in this process and its children, and the result."""

    def cpu():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.perf_counter(), cpu()
    result = action(*arguments)
    return time.perf_counter() - began, cpu() - used, result


def run(*arguments):
    line = [sys.executable, "-m", "sigmasearch", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def row(size, step, *timings):
    clock, cpu = (statistics.median(timing[part] for timing in timings) for part in (0, 1))
    print(f"| {size} | {step} | {clock:.3f} | {cpu:.3f} |", flush=True)
    return timings[-1][2]


def create_reviews(folder, count):
    titles, texts, relevant = abstracts(count)
    pl.DataFrame({"id": range(count), "title": titles, "abstract": texts}).write_csv(folder / "records.csv")
    return [folder / "records.csv"], relevant, titles[0].split()[0]


def create_graph(folder, count):
    links, relevant = communities(count, 5 * count)
    once = sparse.triu(links, format="coo")
    pl.DataFrame({"source": once.row, "target": once.col}).write_csv(folder / "edges.csv")
    return ["--edges", folder / "edges.csv"], relevant, "12345"


def measure(size, create, count, processes):
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "project.sigma")
        files, relevant, word = create(Path(name), count)
        row(size, "`init`", timed(run, "init", path, *files))
        with Project(path) as project:
            known = [*np.flatnonzero(relevant)[:100], *np.flatnonzero(~relevant)[:900]]
            project.label_many(
                {str(id): bool(relevant[id]) for id in np.random.default_rng(0).permutation(known)}
            )
            row(size, "load the items from the file", timed(project.collection))
            row(size, "first keyword search", timed(project.search, word))
            row(size, "later keyword search", *(timed(project.search, f"{word} {n}") for n in "aeiou"))
        if processes:
            row(size, "first `next`, without a cache", timed(run, "next", path))
            nexts, labels = [], []
            for _ in range(processes):
                id = json.loads(run("next", path, "--json"))[0]["id"]
                labels.append(timed(run, "label", path, id, relevant[int(id)]))
                nexts.append(timed(run, "next", path))
            row(size, "`label`", *labels)
            row(size, "`next`", *nexts)
            row(size, "`status`", timed(run, "status", path))
            row(size, "`export` to CSV", timed(run, "export", path, Path(name, "out.csv")))
        with Project(path) as project, WorkAhead(project):
            (item,), steps = project.next(), []

            def answer(id):
                _, ready = project.label_and_next(id, bool(relevant[int(id)]))
                return (ready or project.next())[0]

            for _ in range(7):
                time.sleep(2)
                steps.append(timed(answer, item.id))
                item = steps[-1][2]
            row(size, "answer and next item in an open project, after 2 s of reading", *steps)


SIZES = {
    "small": ("10,000 abstracts", create_reviews, 10_000, 5),
    "abstracts": ("100,000 abstracts", create_reviews, 100_000, 1),
    "graph": ("1,000,000 nodes", create_graph, 1_000_000, 1),
}

if __name__ == "__main__":
    print(
        "| Project, with 1,000 judgements | Step | Median seconds | CPU seconds |\n| --- | --- | --- | --- |"
    )
    row("none", "`--help`", *(timed(run, "--help") for _ in range(5)))
    for key in sys.argv[1:] or SIZES:
        measure(*SIZES[key])
