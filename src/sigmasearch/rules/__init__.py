"""Rules that choose the next item. A rule is any object with `score(posterior)`."""

from typing import Any

from sigmasearch.errors import InputError
from sigmasearch.rules.adaptive import Adaptive
from sigmasearch.rules.base import Rule
from sigmasearch.rules.classes import ExpectedError, Uncertainty
from sigmasearch.rules.design import EOptimal, InformationGain, MutualInformation, SigmaOptimal, VOptimal
from sigmasearch.rules.impact import Impact
from sigmasearch.rules.learning import Decisive, Informative
from sigmasearch.rules.rewards import Optimistic
from sigmasearch.rules.search import GPSelect, Greedy, Random, SOpt, SOptTopK, SOptTT
from sigmasearch.rules.surveying import Representative

BY_NAME: dict[str, type] = {
    "adaptive": Adaptive,
    "sopt": SOpt,
    "sopt-tt": SOptTT,
    "sopt-topk": SOptTopK,
    "gp-select": GPSelect,
    "impact": Impact,
    "greedy": Greedy,
    "random": Random,
    "optimistic": Optimistic,
    "decisive": Decisive,
    "informative": Informative,
    "representative": Representative,
    "sigma-optimal": SigmaOptimal,
    "v-optimal": VOptimal,
    "e-optimal": EOptimal,
    "information-gain": InformationGain,
    "mutual-information": MutualInformation,
    "uncertainty": Uncertainty,
    "expected-error": ExpectedError,
}

__all__ = [
    "BY_NAME",
    "Adaptive",
    "Decisive",
    "EOptimal",
    "ExpectedError",
    "GPSelect",
    "Greedy",
    "Impact",
    "InformationGain",
    "Informative",
    "MutualInformation",
    "Optimistic",
    "Random",
    "Representative",
    "Rule",
    "SOpt",
    "SOptTT",
    "SOptTopK",
    "SigmaOptimal",
    "Uncertainty",
    "VOptimal",
]


def rule_class(name: str) -> Any:
    """The rule called `name`, whatever its case and punctuation; the papers' "GP-" in front is optional."""
    for key, rule in BY_NAME.items():
        if _bare(name) in (_bare(key), _bare(rule.__name__)):
            return rule
    raise InputError(f"There is no rule called {name!r}. Choose from {', '.join(BY_NAME)}.")


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower())).removeprefix("gp")
