"""One figure for one data set, under any constants.

Figures are kept in the temporary folder, or in SIGMASEARCH_FIGURES. Delete that folder after changing the
model's code.
"""

import os
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

import sigmasearch as ss
from benchmarks import data
from benchmarks.quality import runs, variants
from sigmasearch.collection.cache import ArrayCache

FIGURES = Path(os.environ.get("SIGMASEARCH_FIGURES", Path(tempfile.gettempdir()) / "sigmasearch-figures"))
MOST_PICKS = 500


@dataclass(frozen=True)
class Case:
    measure: Callable[..., float]
    """One of the functions below."""
    name: str
    variant: str
    options: dict

    def figure(self, constants, among=None):
        """`among` names the constants that can change it, so a kept figure outlasts changes to others."""

        def run():
            loaded = variants.load(self.name, self.variant)
            return {"figure": np.array(self.measure(*loaded, constants, **self.options))}

        values = {
            name: float(value) for name, value in asdict(constants).items() if name in (among or [name])
        }
        key = f"{self.name}, {self.variant}, {sorted(self.options.items())}, {sorted(values.items())}"
        return float(ArrayCache(FIGURES / self.measure.__name__).fetch(key, run)["figure"])

    @property
    def family(self):
        return data.family(self.name)

    @property
    def sign(self):
        return -1 if self.measure in (loss, survey_error) else 1


def case(measure, name, variant="as given", **options):
    return Case(measure, name, variant, options)


def loss(items, relevant, constants, starts=2, quick=False):
    pairs = [runs.starting_pair(relevant, seed) for seed in range(starts)]
    model = ss.Views(True, constants)
    return np.mean(
        [runs.loss(runs.screen(items, relevant, each, quick, model=model), relevant) for each in pairs]
    )


def sought_classes(classes):
    """Masks of the classes that make up 2% to 30% of a graph; of every third, where there are over ten."""
    shares = np.bincount(classes[classes >= 0]) / len(classes)
    chosen = np.flatnonzero((shares >= 0.02) & (shares <= 0.3))
    return [classes == each for each in chosen[:: 3 if len(chosen) > 10 else 1]]


def precision(items, classes, constants, starts=5, most=MOST_PICKS):
    """The share of picks that hit, averaged over the sought classes. The budget is the size of the class."""
    model = ss.Views(True, constants)
    budgets = [(each, min(each.sum(), most)) for each in sought_classes(classes)]
    return np.mean(
        [runs.finds(items, each, starts, budget, model=model) / budget for each, budget in budgets]
    )


def accuracy(items, classes, constants, repeats=20):
    model = ss.Views(False, constants)
    goals = (runs.labelled(ss.Classification, items, classes, each, model=model) for each in range(repeats))
    return np.mean([runs.accuracy(goal, classes) for goal in goals])


def survey_error(items, classes, constants, repeats=40):
    model = ss.Views(False, constants)
    goals = (runs.labelled(ss.Survey, items, classes, each, model=model) for each in range(repeats))
    return np.mean([runs.relative_squared_error(goal, classes) for goal in goals]) ** 0.5


def finds(items, classes, constants, sought, budget, starts):
    return runs.finds(items, classes == sought, starts, budget, model=ss.Views(True, constants))


def split_accuracy(items, classes, constants, graph, count, repeats=5):
    """On a published split's test nodes. Neither they nor its validation nodes are ever picked."""
    parts = data.public_split(graph)
    test = [node for node, part in parts.items() if part == "test"]
    pool = [node for node in np.flatnonzero(classes >= 0).tolist() if parts[node] in ("train", "pool")]
    settings = {"model": ss.Views(False, constants), "candidates": pool}
    goals = (
        runs.labelled(ss.Classification, items, classes, each, count, **settings) for each in range(repeats)
    )
    return np.mean([(goal.predict() == classes)[test].mean() for goal in goals])


def best_molecules(items, scores, constants, seeds=10):
    """The share found of those that dock at −9.5 or better."""
    model = ss.Views(False, constants)
    return np.mean(
        [runs.best_values_found(items, -scores, scores <= -9.5, each, model=model) for each in range(seeds)]
    )
