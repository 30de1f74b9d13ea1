"""A small graph with three communities, for tests of simulations."""

import networkx as nx
import numpy as np

import sigmasearch as ss

CLASSES = np.repeat(["a", "b", "c"], [20, 40, 60])


def communities(seed=0):
    network = nx.random_partition_graph([20, 40, 60], 0.25, 0.01, seed=seed)
    return ss.Collection.from_adjacency(nx.to_scipy_sparse_array(network, nodelist=range(120)))


def write_communities(folder, seed=0):
    """Write the graph as edges.csv and labels.csv, and return the flags that name them."""
    folder.mkdir(exist_ok=True)
    pairs = [(a, b) for a, b in zip(*communities(seed).links.nonzero(), strict=True) if a < b]
    edges, labels = folder / "edges.csv", folder / "labels.csv"
    edges.write_text("source,target\n" + "".join(f"{a},{b}\n" for a, b in pairs), encoding="utf-8")
    labels.write_text("id,label\n" + "".join(f"{i},{c}\n" for i, c in enumerate(CLASSES)), encoding="utf-8")
    return ["--edges", str(edges), "--labels", str(labels)]


def outcomes(results):
    """All of a study's results that must not depend on where it ran."""
    runs = results.to_dict()["runs"]
    return [{key: value for key, value in run.items() if key not in ("seconds", "worker")} for run in runs]
