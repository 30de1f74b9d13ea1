"""Each rule against brute force on its definition."""

import numpy as np
import pytest
from dense_reference import condition, field, laplacian, random_graph, random_history, wang
from scipy import sparse

import sigmasearch as ss
from sigmasearch import rules

SIZE, OMEGA, NOISE, ALPHA, K = 22, 0.05, 0.3, 0.7, 4


def after(covariance, node, noise):
    return condition(covariance, 0.0, [(node, 0.0)], noise)[1]


def top_k(covariance, v):
    return np.sort(covariance[v])[-K:].sum() / np.sqrt(covariance[v, v])


SEARCH_BONUSES = {
    rules.Greedy(): lambda c, v: 0,
    rules.GPSelect(ALPHA): lambda c, v: np.sqrt(c[v, v]),
    rules.SOpt(ALPHA): lambda c, v: np.sqrt(c.sum() - after(c, v, NOISE).sum()),
    rules.SOptTT(ALPHA, K): lambda c, v: min(K * np.sqrt(c[v, v]), c[v].sum() / np.sqrt(c[v, v])),
    rules.SOptTopK(ALPHA, K): top_k,
    rules.SOptTopK(-ALPHA, K): lambda c, v: -top_k(c, v),
}


def assert_scores(goal, answers, score, rtol=1e-7):
    expected = np.array([-np.inf if v in answers else score(v) for v in range(len(goal.items))])
    pick = goal.ask()
    np.testing.assert_allclose(goal.scores(), expected, rtol=rtol, atol=1e-9)
    assert expected[pick] == pytest.approx(expected.max(), rel=rtol, abs=1e-9)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("rule", SEARCH_BONUSES, ids=repr)
def test_search_rules(rule, normalized):
    rng = np.random.default_rng(1)
    adjacency = random_graph(rng, SIZE)
    search = ss.Search(adjacency, model=ss.GaussianField(OMEGA, NOISE, 0.05, normalized), rule=rule)
    for answers in random_history(rng, search, 25, lambda: bool(rng.integers(2))):
        mean, covariance = field(adjacency, answers, OMEGA, NOISE, 0.05, normalized)
        bonus = [SEARCH_BONUSES[rule](covariance, v) for v in range(SIZE)]
        assert_scores(search, answers, (mean + ALPHA * np.array(bonus)).item)


@pytest.mark.parametrize("model", [None, ss.GaussianField()])
def test_impact_is_the_expected_gain_in_the_other_soft_labels(model):
    rng = np.random.default_rng(2)
    adjacency = random_graph(rng, SIZE)
    search = ss.Search(adjacency, model=model, rule=rules.Impact(ALPHA))
    for answers in random_history(rng, search, 15, lambda: bool(rng.integers(2))):

        def score(v, answers=answers):
            f = wang(adjacency, answers)
            others = [u for u in range(SIZE) if u not in answers and u != v]
            return f[v] + ALPHA * f[v] * (wang(adjacency, answers | {v: 1}) - f)[others].sum()

        assert_scores(search, answers, score)


def learning_score(rule, prior, mean, covariance, judged, noise, v):
    later = after(covariance, v, noise)
    match rule:
        case rules.SigmaOptimal():
            return covariance.sum() - later.sum()
        case rules.VOptimal():
            return np.trace(covariance) - np.trace(later)
        case rules.EOptimal():
            top = np.linalg.eigh(covariance)[1][:, -1]
            return top @ (covariance - later) @ top
        case rules.InformationGain():
            return covariance[v, v]
        case rules.MutualInformation():
            others = [(u, 0.0) for u in range(len(prior)) if u not in judged and u != v]
            return covariance[v, v] / condition(prior, 0.0, others, 0.0)[1][v, v]
        case rules.Uncertainty():
            return np.sort(mean[v])[-2] - np.sort(mean[v])[-1]
    influence = covariance[v] / (covariance[v, v] + noise)
    return sum(
        mean[v, k] * (mean + np.outer(influence, np.eye(3)[k] - mean[v])).max(axis=1).sum() for k in range(3)
    )


LEARNING = [
    rules.SigmaOptimal(),
    rules.VOptimal(),
    rules.InformationGain(),
    rules.MutualInformation(),
    rules.EOptimal(),
    rules.Uncertainty(),
    rules.ExpectedError(),
]


@pytest.mark.parametrize("noise", [0, NOISE])
@pytest.mark.parametrize("rule", LEARNING, ids=repr)
def test_learning_rules(rule, noise):
    rng = np.random.default_rng(3)
    adjacency = random_graph(rng, SIZE, connected=rule == rules.EOptimal())
    prior = np.linalg.inv(laplacian(adjacency) + OMEGA * np.eye(SIZE))
    goal = ss.Classification(adjacency, classes=[0, 1, 2], model=ss.GaussianField(OMEGA, noise), rule=rule)
    for answers in random_history(rng, goal, 15, lambda: int(rng.integers(3))):
        one_hot = [(node, np.eye(3)[label]) for node, label in answers.items()]
        state = (rule, prior, *condition(prior, np.full(3, 1 / 3), one_hot, noise), answers, noise)
        assert_scores(goal, answers, lambda v, state=state: learning_score(*state, v), rtol=1e-6)


@pytest.mark.parametrize("noise", [0, NOISE])
@pytest.mark.parametrize("rule", LEARNING[:4], ids=repr)
def test_no_regularisation_is_the_limit_of_a_little(rule, noise):
    rng = np.random.default_rng(4)
    adjacency = sparse.block_diag([random_graph(rng, size, 0.3, connected=True) for size in (9, 6, 6, 4)])
    goal = ss.Classification(adjacency, classes=[0, 1], model=ss.GaussianField(0, noise), rule=rule)
    plan = goal.ask_batch(8)
    nearly = ss.Classification(adjacency, classes=[0, 1], model=ss.GaussianField(1e-6, noise), rule=rule)
    for planned in plan:
        scores = nearly.scores()
        assert goal.ask() == planned
        assert scores[planned] == pytest.approx(scores.max(), rel=1e-9 if scores.max() > 1e4 else 1e-4)
        goal.tell(planned, 0)
        nearly.tell(planned, 0)


def test_expected_error_scores_a_shortlist_of_candidates_on_a_large_graph():
    goal = ss.Classification(
        sparse.eye_array(4000, k=1), classes=["a", "b"], rule=rules.ExpectedError(5), candidates=range(50)
    )
    goal.tell(0, "a")
    scores = goal.scores()
    assert np.count_nonzero(scores > 0) == 5
    assert goal.ask() == scores.argmax()


def test_random_is_uniform_and_follows_the_seed():
    path = sparse.eye_array(4, k=1)
    picks = [ss.Search(path, rule=rules.Random(), seed=seed).ask() for seed in range(400)]
    assert np.bincount(picks).min() > 70
    assert ss.Search(path, rule=rules.Random(), seed=7).ask() == picks[7]


def test_alpha_may_follow_the_round():
    adjacency = random_graph(np.random.default_rng(5), SIZE)
    scheduled, fixed = (ss.Search(adjacency, rule=rules.SOpt(alpha)) for alpha in (lambda t: 1 / t, 1 / 3))
    for search in (scheduled, fixed):
        search.tell_many({0: True, 1: False})
    np.testing.assert_array_equal(scheduled.scores(), fixed.scores())
