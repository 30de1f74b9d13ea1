"""The papers' lemmas and guarantees, on seeded random graphs and through the public API."""

import math
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
import pytest

import sigmasearch as ss

seeds = pytest.mark.parametrize("seed", range(6))
risks = pytest.mark.parametrize("risk", [ss.theory.survey_risk, ss.theory.v_risk])


def random_case(seed, size, noiseless=False):
    """A weighted graph, often disconnected unless `noiseless`, and a field with random settings."""
    random = np.random.default_rng(seed)
    weights = np.triu(
        10 ** random.uniform(-1, 1, (size, size)) * (random.random((size, size)) < 2.5 / size), 1
    )
    field = ss.GaussianField(10 ** random.uniform(-2, 0.5), 10 ** random.uniform(-2, 0), prior_mean=0)
    if noiseless:
        weights += np.eye(size, k=1) * random.uniform(0.1, 1, size)
        field = ss.GaussianField(regularization=0, noise_variance=0)
    return ss.Collection.from_adjacency(weights + weights.T), field, random


def covariance(goal):
    return np.array([goal.posterior.column(position).copy() for position in range(len(goal.items))])


@seeds
def test_lemma_1_bounds_the_best_possible_information_gain(seed):
    items, field, _ = random_case(seed, 7)
    for rounds in (1, 2, 3):
        every_design = combinations_with_replacement(range(7), rounds)
        best = max(ss.theory.information_gain(items, picks, model=field) for picks in every_design)
        assert 0 < best <= ss.theory.information_gain_bound(items, rounds, model=field)


@seeds
def test_lemma_1_bounds_a_long_greedy_run(seed):
    items, field, _ = random_case(seed, 40)
    bandit = ss.Bandit(items, model=field, rule=ss.rules.InformationGain())
    gained = 0.0
    for _ in range(150):
        item = bandit.ask()
        gained += math.log1p(bandit.posterior.variance[item] / field.noise_variance) / 2
        bandit.tell(item, 0.0)

    picks = [item for item, _ in bandit.pulls]
    assert ss.theory.information_gain(items, picks, model=field) == pytest.approx(gained, rel=1e-8)
    # Greedy is within 1 − 1/e of the best, so this bounds the best too.
    assert gained / (1 - 1 / math.e) <= ss.theory.information_gain_bound(items, 150, model=field)


@seeds
def test_lemmas_3_and_4_covariances_lie_between_zero_and_the_variance(seed):
    items, field, random = random_case(seed, 20)
    bandit = ss.Bandit(items, model=field)
    for item in random.integers(20, size=15).tolist():
        matrix = covariance(bandit)
        assert matrix.min() >= -1e-12
        assert (matrix <= bandit.posterior.variance[:, None] * (1 + 1e-10)).all()
        bandit.tell(item, random.normal())


@seeds
@pytest.mark.parametrize("rule", [ss.rules.SOptTT, ss.rules.SOptTopK])
@pytest.mark.parametrize("k", [1, 3, 50])
def test_exploration_lies_between_sigma_and_k_sigma(seed, rule, k):
    items, field, random = random_case(seed, 20)
    search = ss.Search(items, model=field, rule=rule(alpha=1, k=k))
    for _ in range(10):
        open_items = np.isfinite(scores := search.scores())
        ratio = ((scores - search.posterior.mean) / np.sqrt(search.posterior.variance))[open_items]
        assert ratio.min() >= 1 - 1e-9
        assert ratio.max() <= k + 1e-9
        search.tell(search.ask(), bool(random.random() < 0.4))


@seeds
@risks
@pytest.mark.parametrize("noiseless", [False, True])
def test_risk_reduction_is_monotone_and_submodular(seed, risk, noiseless):
    items, field, _ = random_case(seed, 7, noiseless)
    # With item 0 always labelled, the noiseless risk is finite.
    left = cache(lambda picks: risk(items, [0, *picks], model=field))
    slack = 1e-10 * left(frozenset())
    for size in range(5):
        for known in map(frozenset, combinations(range(1, 7), size)):
            for one, other in combinations(set(range(1, 7)) - known, 2):
                gain = left(known) - left(known | {one})
                later_gain = left(known | {other}) - left(known | {one, other})
                assert -slack <= later_gain <= gain + slack


@seeds
@pytest.mark.parametrize("noiseless", [False, True])
def test_no_label_raises_a_conditional_correlation(seed, noiseless):
    items, field, random = random_case(seed, 14, noiseless)
    regression = ss.Regression(items, model=field)
    order = random.permutation(14).tolist()
    before = np.ones((14, 14))
    for told, item in enumerate(order[:-2], start=1):
        regression.tell(item, 0.0)
        rest = np.ix_(order[told:], order[told:])
        matrix = covariance(regression)[rest]
        correlation = abs(matrix) / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
        assert (correlation <= before[rest] + 1e-9).all()
        before[rest] = correlation


@seeds
@pytest.mark.parametrize("noiseless", [False, True])
@pytest.mark.parametrize(
    ("rule", "risk"),
    [(ss.rules.SigmaOptimal(), ss.theory.survey_risk), (ss.rules.VOptimal(), ss.theory.v_risk)],
)
def test_greedy_is_within_one_minus_one_over_e_of_the_best_set(seed, noiseless, rule, risk):
    items, field, _ = random_case(seed, 9, noiseless)
    survey = ss.Survey(items, classes=[0, 1], model=field, rule=rule)
    survey.tell(0, 1)

    def reduction(picks):
        return risk(items, [0], model=field) - risk(items, [0, *picks], model=field)

    best = max(map(reduction, combinations(range(1, 9), 3)))
    assert (1 - 1 / math.e) * best <= reduction(survey.ask_batch(3)) <= best * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("repeats", [True, False])
@pytest.mark.parametrize("rule", [ss.rules.SOptTT, ss.rules.SOptTopK])
def test_theorem_2_on_fields_drawn_from_the_prior(seed, repeats, rule):
    items, field, random = random_case(seed, 30)
    precision = field.prior(items).precision().toarray()
    truth = random.multivariate_normal(np.zeros(30), np.linalg.inv(precision))
    settings = {"norm_bound": math.sqrt(truth @ precision @ truth), "model": field}
    rounds, noise = 60 if repeats else 30, math.sqrt(field.noise_variance)
    alpha = ss.theory.alpha_schedule(items, rounds, **settings)
    bandit = ss.Bandit(items, model=field, rule=rule(alpha=alpha, k=4), repeats=repeats)

    for t in range(1, rounds + 1):
        posterior = bandit.posterior
        assert (abs(posterior.mean - truth) <= alpha(t) * np.sqrt(posterior.variance)).all()  # Theorem 5.
        item = bandit.ask()
        bandit.tell(item, truth[item] + random.uniform(-noise, noise))

    regret = bandit.regret(truth)
    for t in (1, 10, rounds):
        assert regret[t - 1] <= ss.theory.regret_bound(items, t, k=4, **settings)
