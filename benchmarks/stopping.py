"""How often a confirmed stop is wrong, how often the intervals cover, and how much reading is saved.

Each search starts from one relevant and one irrelevant item, follows the default rule until the audit is
advised, and then draws until the stop is confirmed. The audit is repeated with several random orders.
The model's picks are cached in the temporary folder; pass --fresh after changing the model.
"""

import argparse
import tempfile
import zlib
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import sigmasearch as ss
from benchmarks import data
from sigmasearch.goals import stopping

TARGET = 0.95
CACHE = Path(tempfile.gettempdir()) / "sigmasearch-search-orders"
GRAPHS = ("places", "citations", "cora", "amazon_photo", "pubmed")


@dataclass(frozen=True)
class Task:
    group: str
    name: str
    relevant: str
    """The class that is sought in a graph."""
    start: int

    @property
    def truth(self):
        return _load(self.name)[1] == (self.relevant or True)

    @property
    def file(self):
        return CACHE / f"{self.name}-{self.relevant}-{self.start}.npy"


@cache
def _load(name):
    if name in data.review_names():
        return data.review(name)
    links, labels = data.graph(name)
    return ss.Collection.from_adjacency(links), labels


def tasks():
    """Every class of each graph is a task, except in places and citations, which have one target."""

    def of_graph(group, name, starts):
        chosen = {"places": ["1"], "citations": ["nips"]}.get(name) or np.unique(_load(name)[1])
        return [Task(group, name, str(relevant), start) for relevant in chosen for start in range(starts)]

    def of_reviews(group):
        return [Task(group, name, "", start) for name in data.review_names() for start in range(5)]

    return [
        *(task for name in GRAPHS for task in of_graph("graphs", name, 3)),
        *of_reviews("reviews"),
        *of_graph("citeseer", "citeseer", 6),
        *of_graph("twitch_engb", "twitch_engb", 10),
        *of_reviews("random order"),
        *(task for name in ("places", "cora") for task in of_graph("random order", name, 3)),
    ]


class Picks:
    """A search's order of reading, computed only as far as it is needed."""

    def __init__(self, task, fresh=False):
        self.task, self.truth, self._search = task, task.truth, None
        rng = np.random.default_rng(task.start)
        self.order = [int(rng.choice(np.flatnonzero(self.truth == known))) for known in (True, False)]
        if task.group == "random order":
            self.order += rng.permutation(np.setdiff1d(np.arange(len(self.truth)), self.order)).tolist()
        elif task.file.exists() and not fresh:
            self.order = np.load(task.file).tolist()

    def first(self, count):
        if count > len(self.order) and self._search is None:
            self._search = ss.Search(_load(self.task.name)[0])
            self._search.tell_many(self.order, self.truth[self.order].tolist())
        while len(self.order) < count:
            self.order.append(item := self._search.ask())
            self._search.tell(item, bool(self.truth[item]))
        return np.array(self.order[:count])

    def log(self, count):
        order = self.first(count)
        how = np.where(np.arange(count) < 2, stopping.GIVEN, stopping.PICKED)
        return stopping.Log(order, self.truth[order], how)

    def save(self):
        if self._search is not None:
            CACHE.mkdir(exist_ok=True)
            np.save(self.task.file, self.order)


def read_until_advised(picks):
    """The state is checked after every ten picks, or every 1% more once that is larger."""
    count, items = 2, len(picks.truth)
    while stopping.assess(log := picks.log(count), items=items, target=TARGET).phase == "searching":
        count = min(count + max(10, count // 100), items)
    return log


def audit(log, truth, seed):
    """The state at the first confirmation, and the interval for the relevant share at that moment."""
    setting = {"items": len(truth), "audits": [stopping.Audit(len(log), len(truth), TARGET, seed)]}
    draws = np.array(stopping.assess(log, **setting).draws(len(truth)), dtype=int)

    def after(count):
        return log.extended(draws[:count], truth[draws[:count]], np.full(count, stopping.DRAWN))

    # More draws never withdraw a confirmation, so bisection finds the first.
    needed = bisect_left(
        range(len(draws)),
        True,
        key=lambda count: stopping.assess(after(count), target=TARGET, **setting).confirmed,
    )
    shares = stopping.sample(after(needed), classes=2, **setting).shares
    return stopping.assess(after(needed), target=TARGET, **setting), shares and shares[1]


def measure(task, audits, fresh):
    picks = Picks(task, fresh)
    truth, log = picks.truth, read_until_advised(picks)
    picks.save()
    expected = stopping.assess(log, items=len(truth), target=TARGET).reading_left
    for repeat in range(audits):
        state, share = audit(log, truth, seed=zlib.crc32(f"{task} {repeat}".encode()))
        recall = state.found / truth.sum()
        yield {
            "short": recall < TARGET,
            "covered": (share is None or share.low <= truth.mean() <= share.high),
            "bound held": state.recall_at_least <= recall,
            "saved": 1 - state.judged / len(truth),
            "recall": recall,
            "forecast": max(expected, 1) / max(state.judged - len(log), 1),
        }


def row(group, searches, results):
    column = {name: np.array([result[name] for result in results]) for name in results[0]}
    low, high = np.quantile(column["forecast"], [0.1, 0.9])
    return (
        f"| {group} | {searches} | {column['short'].mean():.1%} | {column['covered'].mean():.1%} "
        f"| {column['bound held'].mean():.1%} | {column['recall'].mean():.1%} | {column['saved'].mean():.1%} "
        f"| {low:.2f} to {high:.2f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="groups or data sets; all by default")
    parser.add_argument("--audits", type=int, default=5, help="audits per search")
    parser.add_argument("--fresh", action="store_true", help="ignore the cached picks")
    parser.add_argument("--by-data", action="store_true", help="one row per data set")
    options = parser.parse_args()
    rows = defaultdict(list)
    for task in tasks():
        if not options.names or {task.group, task.name} & set(options.names):
            rows[f"{task.group}: {task.name}" if options.by_data else task.group].append(task)
    print(
        "| Group | Searches | Short stops | Share covered | Recall bound held | Mean recall | Reading saved "
        "| Forecast ÷ actual, 10th to 90th percentile |\n" + "| --- " * 8 + "|"
    )
    for name, members in rows.items():
        results = [result for task in members for result in measure(task, options.audits, options.fresh)]
        print(row(name, len(members), results), flush=True)


if __name__ == "__main__":
    main()
