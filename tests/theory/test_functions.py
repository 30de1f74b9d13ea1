"""Each function of `ss.theory` against its definition, written densely."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import sigmasearch as ss
from sigmasearch.errors import InputError

FIELD = ss.GaussianField(regularization=0.05, noise_variance=0.3)


def links_of(network):
    return nx.to_scipy_sparse_array(network, dtype=float)


def precision(links, omega=0.05):
    return np.diag(links.sum(axis=1) + omega) - links.toarray()


def dimension_by_definition(eigenvalues, rounds):
    reach = rounds / 0.3 / math.log(1 + rounds / (0.3 * 0.05))
    return max(i for i, value in enumerate(eigenvalues, start=1) if (i - 1) * value <= reach)


@pytest.mark.parametrize(
    "network",
    [
        nx.karate_club_graph(),
        nx.empty_graph(30),
        nx.barabasi_albert_graph(520, 2, seed=1),
        nx.gnm_random_graph(520, 400, seed=2),  # Many components, so many equal eigenvalues.
        nx.grid_2d_graph(23, 23),
    ],
)
def test_effective_dimension_matches_its_definition(network):
    links = links_of(network)
    eigenvalues = np.linalg.eigvalsh(precision(links))
    for rounds in (1, 7, 100, 3000, 10**6):
        expected = dimension_by_definition(eigenvalues, rounds)
        assert ss.theory.effective_dimension(links, rounds, model=FIELD) == expected


def test_effective_dimension_of_a_graph_too_large_for_a_dense_matrix():
    size = 40_000
    path = sparse.diags_array([np.ones(size - 1)] * 2, offsets=[1, -1])
    expected = dimension_by_definition(0.05 + 2 - 2 * np.cos(np.pi * np.arange(size) / size), 300)

    assert ss.theory.effective_dimension(path, 300, model=FIELD, exact=True) == expected


def test_the_estimated_effective_dimension_is_close():
    links = links_of(nx.barabasi_albert_graph(400, 2, seed=3))
    exact = ss.theory.effective_dimension(links, 1000, model=FIELD)

    assert ss.theory.effective_dimension(links, 1000, model=FIELD, exact=False) == pytest.approx(
        exact, rel=0.04
    )


def test_gain_and_risks_count_repeated_picks():
    network = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"n{node}")
    picks = [3, 20, 3, 33]
    prior = precision(links_of(network))
    block = np.linalg.inv(prior)[np.ix_(picks, picks)]
    covariance = np.linalg.inv(prior + np.diag(np.bincount(picks, minlength=34) / 0.3))
    ids = [f"n{node}" for node in picks]

    gain = np.linalg.slogdet(np.eye(4) + block / 0.3)[1] / 2
    assert ss.theory.information_gain(network, ids, model=FIELD) == pytest.approx(gain, rel=1e-10)
    assert ss.theory.survey_risk(network, ids, model=FIELD) == pytest.approx(covariance.sum(), rel=1e-10)
    assert ss.theory.v_risk(network, ids, model=FIELD) == pytest.approx(covariance.trace(), rel=1e-10)
    assert ss.theory.information_gain(network, []) == 0


def test_risks_of_the_noiseless_unregularised_model():
    links = links_of(nx.karate_club_graph())
    covariance = np.linalg.inv(precision(links, omega=0)[2:, 2:])
    field = ss.GaussianField(regularization=0, noise_variance=0)

    assert ss.theory.survey_risk(links, [0, 1], model=field) == pytest.approx(covariance.sum(), rel=1e-9)
    assert ss.theory.v_risk(links, [0, 1], model=field) == pytest.approx(covariance.trace(), rel=1e-9)
    assert ss.theory.survey_risk(links, model=field) == ss.theory.v_risk(links, model=field) == math.inf
    assert ss.theory.information_gain(links, [0], model=field) == math.inf


def test_schedule_and_regret_bound_have_the_misprints_put_right():
    network = nx.karate_club_graph()
    gain = 2 * ss.theory.effective_dimension(network, 40, model=FIELD) * math.log(1 + 40 / (0.3 * 0.05))
    alpha = math.sqrt(2 * 3**2 + 300 * gain * math.log(40 / 0.1) ** 3)
    constant = 8 / (0.05 * math.log(1 + 1 / (0.05 * 0.3)))
    settings = {"norm_bound": 3, "delta": 0.1, "model": FIELD}

    schedule = pickle.loads(pickle.dumps(ss.theory.alpha_schedule(network, 40, **settings)))

    assert ss.theory.information_gain_bound(network, 40, model=FIELD) == pytest.approx(gain)
    assert schedule(40) == pytest.approx(alpha)
    expected = 5 * math.sqrt(constant * 40 * alpha**2 * gain)
    assert ss.theory.regret_bound(network, 40, k=5, **settings) == pytest.approx(expected)


def test_the_schedule_stays_valid_before_and_after_its_horizon():
    network = nx.path_graph(200)
    schedule = ss.theory.alpha_schedule(network, 10, norm_bound=1, model=FIELD)
    for t in (1, 2, 9, 10, 11, 12, 30, 500):
        assert schedule.gain_bound(t) >= ss.theory.information_gain_bound(network, t, model=FIELD)
        assert schedule(t + 1) > schedule(t)


def test_cumulative_regret_with_and_without_repeats():
    values = [0.0, 3.0, 1.0, 2.0]

    assert ss.theory.cumulative_regret(values, [2, 1, 3, 0]).tolist() == [2, 1, 0, 0]
    assert ss.theory.cumulative_regret(values, [2, 1, 1, 0], repeats=True).tolist() == [2, 2, 2, 5]
    assert len(ss.theory.cumulative_regret(values, [])) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda graph: ss.theory.effective_dimension(graph, 0), "rounds"),
        (lambda graph: ss.theory.effective_dimension(graph, 5, model=ss.GaussianField(0)), "above 0"),
        (lambda graph: ss.theory.alpha_schedule(graph, 5, norm_bound=1, delta=1), "delta"),
        (lambda graph: ss.theory.alpha_schedule(graph, 5, norm_bound=-1), "norm_bound"),
        (lambda graph: ss.theory.regret_bound(graph, 5, norm_bound=1, k=0), "k must"),
        (lambda graph: ss.theory.v_risk(graph, [99]), "Unknown id"),
        (lambda graph: ss.theory.cumulative_regret([1, 2], [0, 0]), "twice"),
        (lambda graph: ss.theory.cumulative_regret([1, 2], [2]), "positions"),
        (lambda graph: ss.theory.cumulative_regret([1, np.nan], [0]), "finite"),
    ],
)
def test_impossible_settings_are_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call(nx.path_graph(5))
