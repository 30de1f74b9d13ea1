"""What each goal achieves with no settings, on graphs with planted communities."""

import networkx as nx
import numpy as np
import pytest
from dense_reference import condition, laplacian, random_graph
from scipy import sparse

import sigmasearch as ss
from sigmasearch.model.views import amounts

SIZES = [150, 100, 60, 40, 250]
COMMUNITY = np.repeat(np.arange(5), SIZES)
CHANCES = [[6 / size if i == j else 0.002 for j in range(5)] for i, size in enumerate(SIZES)]
GRAPH = nx.to_scipy_sparse_array(nx.stochastic_block_model(SIZES, CHANCES, seed=0), dtype=float)


def play(goal, truth, rounds):
    for _ in range(rounds):
        item = goal.ask()
        goal.tell(item, truth[item])
    return goal


@pytest.mark.parametrize("start", [{}, {255: True}, {0: False, 500: False}])
def test_search_finds_a_community_from_any_start(start):
    search = ss.Search(GRAPH)
    search.tell_many(start)
    assert len(play(search, COMMUNITY == 2, 80).hits) >= 48
    regret = search.regret(COMMUNITY == 2)
    assert regret[-1] == 60 - len(search.hits)


def test_search_learns_that_relevant_items_link_only_to_others():
    rng = np.random.default_rng(0)
    relevant = np.arange(1100) < 100
    shops = np.where(
        relevant[:1000, None], rng.integers(1000, 1010, (1000, 3)), rng.integers(1000, 1100, (1000, 3))
    )
    payments = ss.Collection.from_edges(
        [(payer, shop) for payer in range(1000) for shop in shops[payer]], range(1100)
    )
    search = ss.Search(payments)
    search.tell(0, True)
    assert len(play(search, relevant, 120).hits) >= 80


def test_the_unit_of_the_weights_does_not_matter():
    graph = random_graph(np.random.default_rng(1), 200, decades=3)
    truth = np.random.default_rng(2).random(200) < 0.3
    orders = [list(play(ss.Search(graph * unit), truth, 60).answers) for unit in (1, 3e-7, 7e9)]
    assert orders[0] == orders[1] == orders[2]


def test_relevance_and_its_explanation():
    truth = COMMUNITY == 1
    search = play(ss.Search(GRAPH), truth, 70)
    chances = search.relevance()
    unjudged = np.isfinite(search.scores())
    np.testing.assert_array_equal(chances[~unjudged], truth[~unjudged])
    assert chances[unjudged & truth].mean() > 3 * chances[unjudged & ~truth].mean()
    np.testing.assert_allclose(search.predict_proba().sum(axis=1), 1)
    item = search.ask()
    explanation = search.explain(item)
    strongest = explanation.judged[0]
    assert strongest.answer and strongest.weight > 0 and strongest.linked == (GRAPH[item, strongest.id] > 0)
    assert explanation.trust == {"links": 1.0}


@pytest.mark.parametrize("settings", [{"rule": ss.rules.Impact()}, {"model": ss.GaussianField(0, 0)}])
def test_any_search_can_give_probabilities(settings):
    search = ss.Search(GRAPH, **settings)
    search.tell_many({200: True, 201: True, 0: False})
    chances = search.relevance()
    assert chances[COMMUNITY == 1].mean() > chances[COMMUNITY == 0].mean()
    assert {each.id for each in search.explain(202).judged} == {0, 200, 201}


def test_classification_beats_the_harmonic_readout_and_knows_how_sure_it_is():
    names = np.array(list("abcde"))[COMMUNITY]
    goal = play(ss.Classification(GRAPH, list("abcde")), names, 30)
    harmonic = ss.Classification(GRAPH, list("abcde"), readout="harmonic")
    harmonic.tell_many(goal.answers)
    np.testing.assert_allclose(harmonic.predict_proba()[1], harmonic.posterior.mean[1])
    accuracy = (goal.predict() == names).mean()
    assert accuracy > max(0.85, (harmonic.predict() == names).mean())
    assert goal.predict_proba().max(axis=1).mean() == pytest.approx(accuracy, abs=0.15)
    assert goal.explain(160).judged[0].answer == "b"


def test_items_out_of_reach_get_the_commonest_class():
    goal = ss.Classification(sparse.block_diag([GRAPH, sparse.csr_array((1, 1))]), ["rare", "common"])
    # Their numbers of links are equal, so none is more like the lone item than another.
    judged = [np.flatnonzero((each == COMMUNITY) & (GRAPH.sum(axis=1) == 7))[0] for each in (0, 1, 4)]
    goal.tell_many(judged, ["common", "common", "rare"])
    assert goal.predict()[-1] == "common"


def test_a_survey_beats_a_random_sample_and_ends_exact():
    truth = np.array(SIZES) / 600
    survey = play(ss.Survey(GRAPH, range(5)), COMMUNITY, 40)
    assert ((np.array(list(survey.proportions().values())) - truth) ** 2).sum() < (
        truth * (1 - truth)
    ).sum() / 40
    survey.tell_many(range(600), COMMUNITY)
    assert list(survey.proportions().values()) == pytest.approx(truth)


def test_a_survey_is_not_taken_in_by_hubs():
    stars = sparse.block_diag([nx.to_scipy_sparse_array(nx.star_graph(19))] * 40)
    is_hub = np.arange(800) % 20 == 0
    assert play(ss.Survey(stars, [False, True]), is_hub, 40).proportions()[True] < 0.15


def test_a_survey_is_not_taken_in_by_the_items_that_stand_for_most():
    # Every item has two links, but an answer in a long ring says more than one in a triangle.
    rings = [nx.to_scipy_sparse_array(nx.cycle_graph(size)) for size in [12] * 50 + [3] * 200]
    items, in_triangle = ss.Collection.from_adjacency(sparse.block_diag(rings)), np.arange(1200) >= 600
    surveys = [play(ss.Survey(items, [False, True], seed=seed), in_triangle, 30) for seed in range(8)]
    assert np.mean([survey.proportions()[True] for survey in surveys]) == pytest.approx(0.5, abs=0.15)
    assert len({tuple(survey.answers) for survey in surveys}) == 8


def test_numbers_that_add_up_over_sparse_counts_are_learned_with_their_size():
    random = np.random.default_rng(0)
    counts = random.poisson(0.03 * random.uniform(0.3, 4, size=(600, 1)), size=(600, 200))
    values = counts @ random.uniform(0.5, 1.5, 200)
    goal = ss.Regression(ss.Collection.from_vectors(sparse.csr_array(counts)))
    goal.tell_many(range(60), values[:60])
    assert np.mean((goal.predict() - values)[60:] ** 2) < 0.1 * values.var()
    assert list(goal.trust()) == ["vectors"]


def test_bits_that_matter_only_together_are_learned_while_there_is_room_for_a_curve(monkeypatch):
    bits = np.random.default_rng(0).random((600, 8)) < 0.5
    values = (bits[:, 0] ^ bits[:, 1]).astype(float)

    def error():
        goal = ss.Regression(ss.Collection.from_vectors(sparse.csr_array(bits.astype(float))))
        goal.tell_many(range(200), values[:200])
        return np.mean((goal.predict() - values)[200:] ** 2) / values.var()

    assert error() < 0.2
    monkeypatch.setattr(amounts, "MOST_CURVED_ENTRIES", 0)
    assert error() > 0.9


def test_regression_follows_the_unit_and_level_of_the_answers():
    plain, prices = (play(ss.Regression(GRAPH), values, 40) for values in (COMMUNITY, 3e5 + 1e4 * COMMUNITY))
    (mean, deviation), (price, price_deviation) = (
        plain.predict(return_std=True),
        prices.predict(return_std=True),
    )
    np.testing.assert_allclose(price, 3e5 + 1e4 * mean)
    np.testing.assert_allclose(price_deviation, 1e4 * deviation)
    assert np.sqrt(np.mean((mean - COMMUNITY) ** 2)) < 0.7 * COMMUNITY.std()


def test_an_answer_may_bring_its_own_noise():
    goal = ss.Regression(GRAPH)
    goal.tell(0, 5.0, noise_variance=0)
    goal.tell(1, -5.0)
    assert goal.predict()[0] == pytest.approx(5.0)
    assert goal.predict(return_std=True)[1][0] == pytest.approx(0, abs=1e-6)


def test_a_bandit_adds_pulls():
    graph = random_graph(np.random.default_rng(0), 15)
    bandit = ss.Bandit(graph, model=ss.GaussianField(0.1, 0.3, 0.2), rule=ss.rules.GPSelect(1))
    pulls = [(3, 1.0), (4, -1.0), (3, 2.0), (3, 0.5), (7, 0.1)]
    for pull in pulls:
        bandit.tell(*pull)
        bandit.ask_batch(3)
    bandit.retract(7)
    mean, covariance = condition(np.linalg.inv(laplacian(graph) + 0.1 * np.eye(15)), 0.2, pulls[:4], 0.3)
    np.testing.assert_allclose(bandit.predict(), mean)
    np.testing.assert_allclose(bandit.scores(), mean + np.sqrt(np.diag(covariance)))
    assert bandit.pulls == pulls[:4]


@pytest.mark.parametrize(("level", "unit"), [(0, 1), (1000, 50)])
def test_regret_per_pull_falls_on_fields_from_the_prior(level, unit):
    rng = np.random.default_rng(3)
    graph = GRAPH[:150, :150]
    root = np.linalg.cholesky(np.linalg.inv(laplacian(graph) + 0.01 * np.eye(150)))
    regret = np.zeros(600)
    for _ in range(4):
        truth, bandit = root @ rng.normal(size=150), ss.Bandit(graph)
        for _ in range(600):
            arm = bandit.ask()
            bandit.tell(arm, level + unit * rng.normal(truth[arm], 0.5))
        regret += bandit.regret(truth)
    assert (regret[-1] - regret[-101]) < 0.3 * regret[99]
