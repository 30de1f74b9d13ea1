"""The iterative path against the exact one, which is itself tested against the definitions."""

from functools import partial

import numpy as np
import pytest
from dense_reference import random_graph
from scipy import sparse

import sigmasearch as ss
from benchmarks import synthetic
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.errors import TooLargeError
from sigmasearch.linalg import memory
from sigmasearch.linalg.multigrid import hierarchy, sampling
from sigmasearch.linalg.multigrid.pushing import pushed_column
from sigmasearch.linalg.multigrid.solver import IterativeSolver
from sigmasearch.model.field import paths
from sigmasearch.model.field.iterative import set_up
from sigmasearch.model.field.iterative.field import IterativeField
from sigmasearch.model.prior import Observation


@pytest.fixture(autouse=True)
def fewer_samples(monkeypatch):
    monkeypatch.setattr(set_up, "MOST_SAMPLES", 256)
    monkeypatch.setattr(hierarchy, "MOST_REGIONS", 16)  # Small graphs would otherwise need no sampling.


@pytest.fixture(scope="module")
def graph():
    return synthetic.communities(600, 1500)


def both(links, goal=ss.Search, **options):
    return [goal(links, solver=solver, **options) for solver in ("iterative", "direct")]


def assert_close(estimated, exact, tolerance=1e-6):
    np.testing.assert_allclose(estimated.means, exact.means, atol=tolerance)
    np.testing.assert_allclose(estimated.row_sums, exact.row_sums, rtol=100 * tolerance, atol=tolerance)
    judged = list(exact.observations)
    np.testing.assert_allclose(
        estimated.variance[judged], exact.variance[judged], rtol=100 * tolerance, atol=1e-12
    )
    assert (estimated.variance > 0).all()
    assert np.median(np.abs(estimated.variance - exact.variance) / (exact.variance + 1e-30)) < 0.08


@pytest.mark.parametrize(
    "model",
    [
        ss.GaussianField(),
        ss.GaussianField(1e-4, noise_variance=1e-6),
        ss.GaussianField(0.01, noise_variance=0),
        ss.GaussianField(0, noise_variance=0),
        ss.GaussianField(0, noise_variance=0.5),
        ss.GaussianField(0.1, normalized=True),
    ],
    ids=repr,
)
def test_any_history_matches_the_exact_path(model):
    random = np.random.default_rng(0)
    pieces = [
        synthetic.communities(60, 150)[0],
        synthetic.grid(3)[0],
        synthetic.grid(2)[0],
        sparse.csr_array((2, 2)),
    ]
    links = sparse.triu(sparse.block_diag(pieces), format="csr")
    links.data = 10 ** random.uniform(-1, 1, links.nnz)
    goals = both(links + links.T, ss.Classification, classes=[0, 1, 2], model=model)
    for _ in range(40):
        item, answer = random.choice([*range(0, 75, 5), 73, 74]), random.integers(3)
        retract = item in goals[0].answers and random.random() < 0.6
        for goal in goals:
            goal.retract(item) if retract else goal.tell(item, answer)
        assert_close(goals[0].posterior, goals[1].posterior)


def test_repeated_pulls_match_the_exact_path(graph):
    goals = both(graph[0], ss.Bandit, model=ss.GaussianField())
    for step in range(12):
        for goal in goals:
            goal.tell(step % 3, step / 10)
        assert_close(goals[0].posterior, goals[1].posterior)


@pytest.mark.parametrize("omega", [0.01, 1e-4])
@pytest.mark.parametrize(
    "rule",
    [
        ss.rules.SOpt(),
        ss.rules.SigmaOptimal(),
        ss.rules.VOptimal(),
        ss.rules.InformationGain(),
        ss.rules.SOptTopK(k=20),
    ],
    ids=repr,
)
def test_picks_are_nearly_the_best(graph, rule, omega):
    links, targets = graph
    estimated, exact = both(links, model=ss.GaussianField(omega), rule=rule)
    for _ in range(8):
        pick, scores = estimated.ask(), exact.scores()
        assert scores[pick] >= 0.985 * scores.max()
        assert estimated.posterior.variance[pick] == pytest.approx(exact.posterior.variance[pick], rel=1e-6)
        for goal in (estimated, exact):
            goal.tell(pick, bool(targets[pick]))


@pytest.mark.parametrize("name", ss.rules.BY_NAME)
def test_every_rule_runs(name):
    links, targets = synthetic.communities(40, 100)
    rule = ss.rules.BY_NAME[name]()
    goals = {
        "numbers": partial(ss.Bandit, repeats=False),
        "an output per class": partial(ss.Classification, classes=[0, 1]),
    }
    search = goals.get(getattr(rule, "needs", ""), ss.Search)(links, rule=rule, solver="iterative")
    for _ in range(3):
        search.tell(pick := search.ask(), int(targets[pick]))
    assert len({*search.answers, *search.ask_batch(3)}) == 6
    assert np.isfinite(search.scores()).sum() == 37
    assert search.solver == "iterative"


@pytest.mark.parametrize(
    ("goal", "options", "read"),
    [
        (ss.Search, {}, lambda goal: goal.relevance()),
        (ss.Classification, {"classes": [0, 1]}, lambda goal: goal.predict_proba()),
        (ss.Survey, {"classes": [0, 1]}, lambda goal: list(goal.proportions().values())),
        (ss.Regression, {}, lambda goal: goal.predict()),
        (ss.Bandit, {}, lambda goal: goal.posterior.mean),
    ],
)
def test_every_goal_agrees_with_the_exact_path(graph, goal, options, read):
    goals = both(graph[0], goal, **options)
    for step in range(6):
        pick = goals[0].ask()
        for each in goals:
            each.tell(pick, step % 2)
    np.testing.assert_allclose(read(goals[0]), read(goals[1]), atol=1e-3)


def test_errors_do_not_pile_up(graph, monkeypatch):
    monkeypatch.setattr(set_up, "TOLERANCES", [(np.inf, 3e-6)])  # The tolerance of large graphs.
    estimated, exact = goals = both(graph[0], model=ss.GaussianField(1e-4))
    for item in range(500):
        for goal in goals:
            goal.tell(item, item % 3 == 0)
        estimated.posterior.mean, estimated.posterior.row_sums  # noqa: B018
    assert_close(estimated.posterior, exact.posterior, 1e-4)


@pytest.mark.parametrize(("omega", "lane_type"), [(0.01, np.float32), (1e-8, np.float64)])
@pytest.mark.parametrize("noise", [0, 0.25])
def test_the_largest_graphs_use_single_precision_where_it_is_enough(
    omega, lane_type, noise, graph, monkeypatch
):
    monkeypatch.setattr(set_up, "TOLERANCES", set_up.TOLERANCES[-1:])
    estimated, exact = goals = both(graph[0], model=ss.GaussianField(omega, noise), rule=ss.rules.SOpt())
    for _ in range(60):
        pick = estimated.ask()
        for goal in goals:
            goal.tell(pick, bool(graph[1][pick]))
    assert estimated.posterior.conditional._solver.lane_type is lane_type
    assert_close(estimated.posterior, exact.posterior, 1e-4)


def test_correcting_a_very_precise_answer(graph, monkeypatch):
    monkeypatch.setattr(set_up, "TOLERANCES", [(np.inf, 3e-6)])
    estimated, exact = goals = both(graph[0], model=ss.GaussianField(noise_variance=1e-9))
    for answer in (True, False):
        for goal in goals:
            goal.tell(7, answer)
        assert_close(estimated.posterior, exact.posterior, 1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_row_sums_of_components_without_a_label(seed):
    goals = both(random_graph(np.random.default_rng(seed), 40), model=ss.GaussianField(0))
    assert_close(goals[0].posterior, goals[1].posterior)


def test_variances_are_sampled_again_once_labels_have_removed_most_of_them(monkeypatch):
    monkeypatch.setattr(hierarchy, "MOST_REGIONS", 1)
    clusters = sparse.block_diag([sparse.coo_array(np.ones((30, 30)))] * 4, format="lil")
    clusters[0, 30] = clusters[30, 60] = clusters[60, 90] = 1e-3
    estimated, exact = goals = both(sparse.csr_array(clusters), model=ss.GaussianField(1e-6, 0.01))
    for goal in goals:
        goal.tell_many({5: True, 35: False, 65: True, 95: False})
    assert_close(estimated.posterior, exact.posterior)


def test_a_lattice_s_variances_are_hardly_biased_by_loose_solves(monkeypatch):
    monkeypatch.setattr(hierarchy, "MOST_REGIONS", 512)
    goals = both(synthetic.grid(100)[0], model=ss.GaussianField(1e-4))
    for goal in goals:
        goal.tell_many(dict.fromkeys(range(0, 10_000, 101), True))
    estimated, exact = (goal.posterior.variance for goal in goals)
    assert np.median(estimated / exact) == pytest.approx(1, abs=0.03)


def test_limits_hold_nearly_all_variances(graph):
    estimated, exact = (goal.posterior for goal in both(graph[0], model=ss.GaussianField()))
    low, high = estimated.estimates.variance_range
    assert np.mean((low <= exact.variance) & (exact.variance <= high)) > 0.9


def test_picks_depend_only_on_the_answers(graph):
    links, targets = graph
    items = ss.Collection.from_adjacency(links)
    live, curious, bulk, resumed = (
        ss.Search(items, rule=ss.rules.SOpt(), solver="iterative") for _ in range(4)
    )
    for step in range(25):
        curious.posterior.column(step)
        curious.ask_batch(2)
        curious.tell(599, True), curious.ask(), curious.retract(599)
        pick = live.ask()
        assert curious.ask() == pick
        for goal in (live, curious):
            goal.tell(pick, bool(targets[pick]))
        if step == 15:
            resumed.resume(live.snapshot())
    for goal in (curious, bulk, resumed):
        goal.tell_many(live.answers)
        assert goal.ask() == live.ask()
        np.testing.assert_allclose(
            goal.posterior.estimates.variance_range, live.posterior.estimates.variance_range, rtol=1e-6
        )


def test_labels_too_many_to_replay_are_conditioned_on_at_once(graph, monkeypatch):
    monkeypatch.setattr(set_up, "REPLAY_SECONDS", 0)
    estimated, exact = goals = both(graph[0], model=ss.GaussianField())
    for goal in goals:
        goal.tell_many({item: item % 4 == 0 for item in range(0, 600, 2)})
    np.testing.assert_allclose(estimated.posterior.mean, exact.posterior.mean, atol=1e-7)
    np.testing.assert_allclose(estimated.posterior.variance, exact.posterior.variance, rtol=0.25)


def test_weights_across_twelve_decades():
    links = sparse.csr_array(random_graph(np.random.default_rng(1), 80, decades=6))
    goals = both(links, model=ss.GaussianField())
    for goal in goals:
        goal.tell_many({item: item % 2 == 0 for item in range(0, 80, 7)})
    assert_close(goals[0].posterior, goals[1].posterior, 1e-5)


def test_solving_ahead_saves_solves_and_changes_no_pick(graph, monkeypatch):
    def run():
        search, solves = ss.Search(graph[0], rule=ss.rules.SOpt(), solver="iterative"), []
        with monkeypatch.context() as patch:
            patch.setattr(IterativeSolver, "columns", lambda *given: solves.append(1) or columns(*given))
            for _ in range(60):
                search.tell(pick := search.ask(), bool(graph[1][pick]))
        return list(search.answers), len(solves)

    columns = IterativeSolver.columns
    picks, solves = run()
    monkeypatch.setattr("sigmasearch.model.field.iterative.columns.FIRST_SINGLES", np.inf)
    plain_picks, plain_solves = run()
    assert picks == plain_picks
    assert solves < plain_solves / 2


def test_a_large_graph_is_ordered_only_if_it_is_narrow(monkeypatch):
    monkeypatch.setattr(paths, "QUICKLY_ORDERED", 0)
    monkeypatch.setattr(paths, "WIDEST_FRONT", 200)
    monkeypatch.setattr(paths, "ALWAYS_EXACT_SECONDS", 0)
    assert ss.Search(synthetic.grid(50)[0]).solver == "direct"
    assert ss.Search(synthetic.communities(2500)[0]).solver == "iterative"


def test_free_memory_can_refuse_a_path_but_never_changes_it(monkeypatch):
    links = synthetic.communities(8000)[0]
    assert ss.Search(links).solver == "direct"
    monkeypatch.setattr(memory, "available_bytes", lambda: 5 * 10**7)
    with pytest.raises(TooLargeError, match=r'on the exact path needs .* solver="iterative"'):
        ss.Search(links).ask()


def test_a_large_core_takes_the_iterative_path_and_a_small_one_the_exact():
    assert ss.Search(synthetic.communities(30_000)[0]).solver == "iterative"
    assert ss.Search(synthetic.tree(30_000)[0]).solver == "direct"


@pytest.mark.parametrize(("wanted_error", "draws"), [(1, 16), (0, 256)])
def test_sampling_goes_on_while_errors_are_large(wanted_error, draws, graph, monkeypatch):
    field = IterativeField(graph[0], np.full(600, 0.01), None, ArrayCache())
    solver = IterativeSolver(field.hierarchy, field.ground, np.zeros(600))
    monkeypatch.setattr(sampling, "WANTED_ERROR", 1)
    expected = sampling.estimate_diagonal(solver, draws)
    monkeypatch.setattr(sampling, "WANTED_ERROR", wanted_error)
    np.testing.assert_array_equal(sampling.estimate_diagonal(solver, 16), expected)


def test_set_up_is_read_back_from_the_cache(graph, tmp_path, monkeypatch):
    def conditioned():
        field = IterativeField(graph[0], np.full(600, 0.01), None, ArrayCache(tmp_path))
        return field.condition({3: Observation((1.0,), 0.25)}, (0.0,))

    first = conditioned()
    monkeypatch.delattr(set_up, "build_hierarchy")
    monkeypatch.delattr(set_up, "estimate_diagonal")
    second = conditioned()
    np.testing.assert_array_equal(first.variance, second.variance)
    np.testing.assert_array_equal(first.means, second.means)


def test_an_interrupted_set_up_can_be_taken_up_again(graph, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    search = ss.Search(graph[0], solver="iterative")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(IterativeSolver, "_local", interrupt)
        search.ask()
    assert not ss.progress.running
    assert search.ask() == ss.Search(graph[0], solver="iterative").ask()


@pytest.mark.parametrize("solver", ["auto", "iterative"])
def test_a_graph_that_cannot_fit_is_refused_with_the_estimate(solver, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**7)
    with pytest.raises(TooLargeError, match=r"360,000 nodes .* needs about 0\.\d GB"):
        ss.Search(synthetic.grid(600)[0], solver=solver).ask()


@pytest.fixture
def pushes(monkeypatch):
    """Small graphs push as the largest do. This lists whether each attempt gave a column."""

    def push(*given):
        column = pushed_column(*given)
        outcomes.append(column is not None)
        return column

    outcomes = []
    monkeypatch.setattr(set_up, "TOLERANCES", set_up.TOLERANCES[-1:])
    monkeypatch.setattr(set_up, "PUSHED_FROM", 0)
    monkeypatch.setattr(set_up, "PUSHED_SHARE", 10_000)
    monkeypatch.setattr("sigmasearch.model.field.iterative.conditional.pushed_column", push)
    return outcomes


@pytest.mark.parametrize("shape", ["communities", "grid", "tree", "pieces"])
@pytest.mark.parametrize("normalized", [False, True])
def test_a_pushed_column_keeps_within_its_error(shape, normalized, graph, pushes):
    links = {
        "communities": graph[0],
        "grid": synthetic.grid(25)[0],
        "tree": synthetic.tree(600)[0],
        "pieces": sparse.block_diag([graph[0], synthetic.grid(3)[0], sparse.csr_array((2, 2))]),
    }[shape]
    goals = both(links, model=ss.GaussianField(0.01, 0.25, normalized=normalized))
    for goal in goals:
        goal.tell_many({0: True, 100: False})
    for item in (1, 50, 599, links.shape[0] - 3, links.shape[0] - 1):
        pushed, exact = (goal.posterior.column(item) for goal in goals)
        assert np.abs(pushed - exact).max() < set_up.PUSHED_ERROR * (exact[item] + 0.25)
    assert sum(pushes) >= 3


def test_a_search_by_pushed_columns_follows_the_exact_one(graph, pushes, monkeypatch):
    monkeypatch.setattr(set_up, "PUSHED_ERROR", 1e-4)
    estimated, exact = goals = both(graph[0], model=ss.GaussianField(), rule=ss.rules.SOpt())
    for _ in range(30):
        pick, scores = estimated.ask(), exact.scores()
        assert scores[pick] >= 0.985 * scores.max()
        for goal in goals:
            goal.tell(pick, bool(graph[1][pick]))
    assert_close(estimated.posterior, exact.posterior, 1e-4)
    assert sum(pushes) >= 29


@pytest.mark.parametrize(("share", "noise"), [(0.25, 0.25), (10_000, 0)])
def test_columns_are_solved_for_where_pushing_is_slow_or_answers_are_exact(
    share, noise, graph, pushes, monkeypatch
):
    monkeypatch.setattr(set_up, "PUSHED_SHARE", share)
    estimated, exact = goals = both(graph[0], model=ss.GaussianField(0.01, noise))
    for goal in goals:
        goal.tell_many({0: True, 100: False, 200: True})
    assert_close(estimated.posterior, exact.posterior, 1e-4)
    assert not any(pushes)
