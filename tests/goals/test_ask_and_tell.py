from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from dense_reference import random_graph, random_history
from scipy import sparse

import sigmasearch as ss
from sigmasearch import rules
from sigmasearch.errors import InputError, TooLargeError, UnknownIdError

GRAPH = random_graph(np.random.default_rng(0), 40)

GOALS = {
    "search": (lambda **settings: ss.Search(GRAPH, **settings), [True, False]),
    "paper search": (
        lambda **settings: ss.Search(GRAPH, rule=rules.SOptTopK(0.1, 5), **settings),
        [True, False],
    ),
    "classification": (lambda **settings: ss.Classification(GRAPH, list("abc"), **settings), list("abc")),
    "survey": (lambda **settings: ss.Survey(GRAPH, list("abc"), **settings), list("abc")),
    "regression": (lambda **settings: ss.Regression(GRAPH, **settings), [0.5, -3.0, 12]),
    "bandit": (lambda **settings: ss.Bandit(GRAPH, repeats=False, **settings), [0.5, -3.0, 12]),
}


@pytest.fixture(params=GOALS)
def case(request):
    return GOALS[request.param]


def test_every_candidate_is_asked_once_and_then_none(case):
    make, choices = case
    goal = make(candidates=range(10, 30))
    goal.tell(0, choices[0])
    asked = []
    while (item := goal.ask()) is not None:
        assert goal.ask() == item == goal.ask_batch(3)[0]
        scores = goal.scores()
        assert np.count_nonzero(np.isfinite(scores)) == 20 - len(asked)
        assert scores[item] == pytest.approx(scores.max(), rel=1e-9)
        asked.append(item)
        goal.tell(item, choices[item % len(choices)])
    assert sorted(asked) == list(range(10, 30))
    assert goal.ask_batch(5) == []


@pytest.mark.parametrize("name", [name for name in GOALS if name != "bandit"])
def test_picks_depend_only_on_the_standing_answers(name):
    make, choices = GOALS[name]
    rng = np.random.default_rng(1)
    goal = make()
    for answers in random_history(rng, goal, 30, lambda: choices[rng.integers(len(choices))]):
        goal.ask_batch(2, exclude=[5])
        fresh = make()
        fresh.tell_many(answers)
        assert goal.answers == answers
        assert goal.ask() == fresh.ask()
        np.testing.assert_allclose(goal.scores(), fresh.scores(), rtol=1e-7, atol=1e-10)


def test_assuming_foresees_the_next_pick_and_changes_nothing(case):
    make, choices = case
    goal = make()
    for step in range(12):
        item, answer = goal.ask(), choices[step % len(choices)]
        before = goal.scores()
        foreseen = goal.ask(assuming={item: answer})
        np.testing.assert_array_equal(goal.scores(), before)
        goal.tell(item, answer)
        assert goal.ask() == foreseen


def test_a_batch_continues_from_its_excluded_start(case):
    make, choices = case
    goal = make()
    goal.tell_many([1, 2], choices[:2])
    batch = goal.ask_batch(6)
    assert len(set(batch)) == 6
    assert goal.ask_batch(3, exclude=np.array(batch[:3])) == batch[3:]
    assert goal.ask(exclude=set(batch[:1])) == batch[1]
    assert len(goal.ask_batch(100)) == 38


@pytest.mark.parametrize("rule", [None, rules.SOpt(0.1)])
def test_a_batch_spreads_over_communities(rule):
    graph = nx.ring_of_cliques(10, 12)
    batch = ss.Search(graph, rule=rule).ask_batch(10)
    assert len({node // 12 for node in batch}) >= 8


def test_a_label_free_batch_is_the_sequence_of_single_picks():
    goal = ss.Classification(GRAPH, [0, 1], rule=rules.VOptimal())
    for planned in goal.ask_batch(15):
        assert goal.ask() == planned
        goal.tell(planned, planned % 2)


def test_ties_go_to_the_first_item():
    assert ss.Search(nx.cycle_graph("qwerty"), rule=rules.SOpt()).ask() == "q"
    assert ss.Search(sparse.csr_array((5, 5))).ask_batch(9) == [0, 1, 2, 3, 4]


def test_items_set_aside_are_not_asked_until_put_back():
    search = ss.Search(GRAPH)
    first = search.ask()
    search.set_aside(first)
    assert search.ask() != first
    search.put_back(first)
    assert search.ask() == first


def test_a_rule_of_ones_own():
    @dataclass
    class LeastSure:
        def score(self, posterior):
            return posterior.variance

    assert ss.Search(nx.lollipop_graph(5, 4), rule=LeastSure()).ask() == 8


def test_a_failed_tell_many_keeps_nothing():
    search = ss.Search(GRAPH)
    with pytest.raises(UnknownIdError, match="Unknown id 40"):
        search.tell_many({1: True, 40: False})
    assert not search.answers


class Broken:
    def __init__(self, scores):
        self.score = lambda posterior: scores


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: ss.Search(GRAPH).tell("3", True), "Unknown id '3'"),
        (lambda: ss.Search(GRAPH).tell(-1, True), "Unknown id -1"),
        (lambda: ss.Search(GRAPH).tell(3, "no"), "True or False"),
        (lambda: ss.Search(GRAPH).tell(3, float("nan")), "True or False"),
        (lambda: ss.Search(GRAPH).retract(3), "no answer for 3"),
        (lambda: ss.Search(GRAPH).ask_batch(-1), "batch size"),
        (lambda: ss.Search(GRAPH).tell_many([1, 2], [True]), "2 ids but 1 answers"),
        (lambda: ss.Search(GRAPH, solver="fast"), "solver must be"),
        (lambda: ss.Search(GRAPH, rule=rules.SOpt), "`score` method"),
        (lambda: ss.Search(GRAPH, query="cats"), "needs items with text"),
        (lambda: ss.Search(GRAPH, rule=Broken(np.full(40, np.nan))).ask(), "NaN"),
        (lambda: ss.Search(GRAPH, rule=Broken([1.0])).ask(), "one score for each"),
        (lambda: ss.Search(np.eye(3)), "from_vectors or Collection.from_adjacency"),
        (lambda: ss.Search(ss.Collection(["a"])), "no links, text"),
        (lambda: ss.Classification(GRAPH, ["a"]), "at least two"),
        (lambda: ss.Classification(GRAPH, ["a", "b"]).tell(0, "c"), "not one of the classes"),
        (lambda: ss.Classification(GRAPH, ["a", "b"], rule=rules.SOpt()), "cannot serve a Classification"),
        (lambda: ss.Regression(GRAPH).tell(0, float("inf")), "finite number"),
        (lambda: ss.Bandit(GRAPH, model=ss.GaussianField(noise_variance=0)), "noise_variance is above 0"),
        (lambda: ss.GaussianField(regularization=-1), "regularization must be"),
        (lambda: ss.GaussianField(noise_variance=float("nan")), "noise_variance must be"),
        (lambda: rules.SOptTT(0.1, k=0), "k must be"),
        (lambda: rules.SOptTopK(0.1, k=2.5), "whole number"),
        (lambda: rules.SOpt("big"), "alpha must be"),
        (lambda: rules.Impact(eta=1), "eta must lie"),
    ],
)
def test_mistakes_name_their_cause(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()


@pytest.mark.parametrize("rule", [rules.SOptTopK(), rules.MutualInformation()], ids=repr)
def test_rules_that_would_take_hours_on_a_kernel_are_refused(rule):
    items = ss.Collection.from_vectors(np.random.default_rng(0).random((5001, 2)))
    with pytest.raises(TooLargeError, match="limited to"):
        ss.Search(items, rule=rule).ask()


@pytest.mark.parametrize(
    "items", [GRAPH, ss.Collection.from_vectors(GRAPH.toarray())], ids=["links", "vectors"]
)
def test_exact_answers_give_the_deviations_of_nearly_exact_ones(items):
    exact, nearly = ss.Regression(items), ss.Regression(items)
    for item in range(0, 40, 5):
        exact.tell(item, item % 7, noise_variance=0)
        nearly.tell(item, item % 7, noise_variance=1e-7)
    np.testing.assert_allclose(
        exact.predict(True)[1][1::5], nearly.predict(True)[1][1::5], rtol=1e-3, atol=0.01
    )


def test_naming_the_default_rule_changes_nothing(case):
    goal = case[0]()
    extra = [goal.classes] if hasattr(goal, "classes") else []
    assert type(goal)(GRAPH, *extra, rule=goal.rule).model == goal.model
