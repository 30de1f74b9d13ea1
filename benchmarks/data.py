"""The public data sets that benchmarks run on."""

import os
from pathlib import Path

import polars as pl

from sigmasearch import Collection
from sigmasearch.collection.links import links_from_pairs

DATA = Path(os.environ.get("SIGMASEARCH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def _table(name, stem, **options):
    return pl.read_csv(next((DATA / "graphs" / name).glob(f"{stem}.tsv*")), separator="\t", **options)


def graph(name):
    """A graph's adjacency matrix, and its labels as strings."""
    nodes = _table(name, "labels", schema_overrides={"label": pl.String}).sort("id")
    edges = _table(name, "edges")
    weights = edges["weight"].to_numpy() if "weight" in edges.columns else None
    sources, targets = (nodes["id"].search_sorted(edges[end]).to_numpy() for end in ("source", "target"))
    return links_from_pairs(sources, targets, weights, range(len(nodes))), nodes["label"].to_numpy().astype(
        str
    )


def review_names():
    return sorted(path.name.removesuffix(".csv.gz") for path in (DATA / "reviews").glob("*.csv.gz"))


def review(name):
    """A literature review's records, and which of them its authors included."""
    table = pl.read_csv(DATA / "reviews" / f"{name}.csv.gz")
    return Collection.from_texts(table["abstract"], titles=table["title"]), table["label"].to_numpy() == 1
