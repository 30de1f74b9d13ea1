"""Choose the default model's constants on public data: `python -m benchmarks.quality.fit [SUITE ...]`.

Each constant is tried at a few values, with the others at their first. A value wins by its mean gain
less two standard errors, where a family of data sets has one vote: with dozens of values on trial, a lower
bar lets some through by chance. A value of 0 turns a term off, so it shows what the term adds.
`chosen(without=family)` makes the same choice without seeing that family.
"""

import sys
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.measuring import print_header, print_row
from benchmarks.quality import suites
from sigmasearch.model.constants import DEFAULTS

# For each suite, the constants that it decides and their values.
CANDIDATES = {
    suites.text: {
        "topic_share": (0.25, 0),
        "miss_noise": (20, 40),
        "bare_title_bonus": (0.4, 0),
        "crowding": (0.1, 0),
        "typicality": (1, 0),
    },
    suites.links: {
        "regularization": (0.004, 0.01),
        "field_noise": (0.14, 0.4),
        "field_slope": (18, 30),
        "degree_slope": (0.18, 0),
        "far_slope": (1.4, 0, 2.5),
        "hub_discount": (0.5, 0),
        "link_spread": (0.6, 0, 0.3),
        "level_spread": (0.5, 1),
        "exploration": (1.4, 0, 0.7, 2.5),
    },
    suites.sources: {
        "passed_reach": (0, 1),
        "strength": (0.55, 0.9),
        "other_strength": (0.3, 0.55),
        "odds_beside_links": (0.5, 0.1, 3),
    },
    suites.classes: {
        "reach": (4, 2),
        "linked_width": (16, 32),
        "own_content": (0.15, 0),
        "content_weight": (0.3, 0.8),
        "neighbour_weight": (0.3, 0),
        "degree_weight": (0.1, 0),
        "unexplained_weight": (1, 0.35),
        "weight_spread": (1.5, 0.5),
        "field_share": (0.7, 0.4),
        "field_share_beside_content": (0.2, 0.07),
        "level_removed": (0.5, 0.9),
    },
}
START = replace(
    DEFAULTS, **{name: values[0] for each in CANDIDATES.values() for name, values in each.items()}
)


def constants_of(*deciding):
    return [name for suite in deciding for name in CANDIDATES[suite]]


@cache
def gains(suite):
    """For each (constant, value), what each family gains by it over the first value, as a logarithm."""
    trials = [(name, value) for name, values in CANDIDATES[suite].items() for value in values]
    by_family = {}
    for case in suite():  # The outer loop, so that each data set is loaded once.
        figures = [
            case.figure(replace(START, **{name: value}), constants_of(suite)) for name, value in trials
        ]
        by_family.setdefault(case.family, []).append(case.sign * np.log(np.divide(figures, figures[0])))
    means = {family: np.mean(rows, axis=0) for family, rows in by_family.items()}
    return {trial: {family: row[at] for family, row in means.items()} for at, trial in enumerate(trials)}


def chosen(without=None, among=CANDIDATES):
    """The best constants for these suites, going by every family of data sets but one."""
    best = {}
    for suite in among:
        for name, values in CANDIDATES[suite].items():
            results = [_mean_and_error(gains(suite)[name, value], without) for value in values]
            best[name] = values[np.argmax([mean - 2 * error for mean, error in results])]
    return replace(START, **best)


def _mean_and_error(by_family, without=None):
    each = np.array([gain for family, gain in by_family.items() if family != without])
    return each.mean(), each.std(ddof=1) / np.sqrt(len(each))


def main():
    wanted = [suite for suite in CANDIDATES if suite.__name__ in (sys.argv[1:] or [suite.__name__])]
    print_header(
        "Suite", "Constant", "Value", "Gain over the first", "Standard error", "Folds that choose it"
    )
    for suite in wanted:
        for (name, value), by_family in gains(suite).items():
            mean, error = _mean_and_error(by_family)
            folds = sum(getattr(chosen(family, [suite]), name) == value for family in by_family)
            print_row(
                suite.__name__, name, value, f"{mean:+.1%}", f"{error:.1%}", f"{folds} of {len(by_family)}"
            )
    best = chosen(among=wanted)
    changes = [
        name
        for suite in wanted
        for name in CANDIDATES[suite]
        if getattr(best, name) != getattr(DEFAULTS, name)
    ]
    for name in changes:
        print(f"In model/constants.py, {name} should be {getattr(best, name)}.")
    return bool(changes)


if __name__ == "__main__":
    sys.exit(main())
