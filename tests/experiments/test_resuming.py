import dataclasses
import threading

import numpy as np
import pytest
from communities import CLASSES, communities, outcomes

import sigmasearch as ss
from sigmasearch.errors import InputError
from sigmasearch.experiments import Interrupted
from sigmasearch.experiments.study import Study


@pytest.fixture
def study(tmp_path):
    def simulate(**changes):
        settings = {"items": communities(), "labels": CLASSES, "relevant": "a", "rules": "sopt", "budget": 8}
        return ss.simulate(**settings | {"starts": 4, "checkpoint": tmp_path / "runs"} | changes)

    return simulate


def test_finished_runs_survive_ctrl_c(study, monkeypatch):
    run, made = Study.run, []

    def interrupted_on_the_third(self, job, report):
        made.append(job.start)
        if len(made) == 3:
            raise KeyboardInterrupt
        return run(self, job, report)

    monkeypatch.setattr(Study, "run", interrupted_on_the_third)
    with pytest.raises(Interrupted, match="2 of 4") as stop:
        study()
    resumed = study()

    assert made == [0, 1, 2, 2, 3] and resumed.resumed == 2
    assert outcomes(resumed) == outcomes(study(checkpoint=None))
    assert outcomes(stop.value.results) == outcomes(resumed)[:2]


def test_a_checkpoint_cut_short_anywhere_loses_only_its_last_run(study, tmp_path):
    expected, whole = outcomes(study()), (tmp_path / "runs").read_bytes()
    for length, kept in ((0, 0), (9, 0), (len(whole) - 30, 3), (len(whole) - 1, 4)):
        (tmp_path / "runs").write_bytes(whole[:length])
        results = study()
        assert (results.resumed, outcomes(results)) == (kept, expected)
        assert study().resumed == 4


def test_a_larger_study_reuses_the_runs_of_a_smaller_one(study):
    study()
    assert study(rules=["greedy", "sopt"], starts=6).resumed == 4


@pytest.mark.parametrize(
    "change",
    [
        {"items": communities(seed=1)},
        {"items": communities().with_links(communities().links * 2)},
        {"labels": np.where(np.arange(120) == 119, "a", CLASSES)},
        {"relevant": "b"},
        {"goal": "regress"},
        {"rules": ss.rules.SOpt(alpha=0.011)},
        {"rules": ss.rules.GPSelect()},
        {"models": ss.GaussianField(noise_variance=0.3)},
        {"budget": 9},
        {"batch": 2},
        {"seed": 1},
        {"known": 2},
        {"solver": "direct"},
    ],
)
def test_nothing_is_reused_from_other_data_or_settings(study, change):
    study()
    assert study(**change).resumed == 0


NOTEBOOK = """
WEIGHT = {weight}

def bonus(posterior):
    return WEIGHT * posterior.variance

{decorator}
class Mine:
    power: float = {power}

    def score(self, posterior):
        return posterior.mean {sign} bonus(posterior) ** self.power
"""


@pytest.mark.parametrize("decorator", ["", "@dataclass(frozen=True)", "@dataclass(frozen=True, slots=True)"])
def test_a_users_rule_is_known_by_its_code(study, decorator):
    def reused(**edits):
        cell = {"__name__": "__main__", "dataclass": dataclasses.dataclass}
        exec(NOTEBOOK.format(**{"weight": 1, "power": 1, "sign": "+", "decorator": decorator} | edits), cell)
        return study(rules=cell["Mine"](), starts=1).resumed

    assert [reused(), reused(), reused(weight=2), reused(power=2), reused(sign="-")] == [0, 1, 0, 0, 0]


def test_a_schedule_is_known_by_its_code_and_closure(study):
    def fading(rate):
        return ss.rules.SOpt(alpha=lambda t: rate / t)

    assert [study(rules=fading(rate), starts=1).resumed for rate in (1, 1, 2)] == [0, 1, 0]


def test_a_rule_that_cannot_be_examined_is_never_reused(study):
    class Locked:
        def __init__(self):
            self.lock = threading.Lock()

        def score(self, posterior):
            return posterior.mean

    assert [study(rules=Locked(), starts=1).resumed for _ in range(2)] == [0, 0]


def test_another_file_is_not_taken_for_a_checkpoint(study, tmp_path):
    (tmp_path / "runs").write_text("id,label\n", encoding="utf-8")
    with pytest.raises(InputError, match="not a checkpoint"):
        study()
    assert (tmp_path / "runs").read_text(encoding="utf-8") == "id,label\n"
