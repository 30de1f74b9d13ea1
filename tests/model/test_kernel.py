import numpy as np
import pytest
from scipy import sparse

from sigmasearch import Collection, Regression, Search, rules
from sigmasearch.errors import InputError
from sigmasearch.linalg import gaussian_kernel, single_features
from sigmasearch.linalg.kernel_terms import Correlations, Features, Gram, Independent, Sum
from sigmasearch.model.answers import Answer, Answers
from sigmasearch.model.kernel import prior as kernel_module
from sigmasearch.model.kernel.covariance import Covariance
from sigmasearch.model.kernel.prior import KernelPrior
from sigmasearch.model.posterior import Posterior

SIZE = 90
BASELINE = (0.2, -1.0)


@pytest.fixture
def summed():
    """A prior with every kind of term, and its matrix."""
    random = np.random.default_rng(0)
    words = sparse.random_array((SIZE, 300), density=0.03, rng=random, format="csr")
    points, root, own = random.normal(size=(SIZE, 4)), random.normal(size=(SIZE, 30)), random.random(SIZE)
    gram = root @ root.T / 30
    terms = [
        (1.0, Features(words)),
        (0.5, Features(points)),
        (0.3, Gram(gram)),
        (1.0, Independent(own)),
        (2.0, Correlations(gram.__matmul__, gram.diagonal())),
    ]
    correlations = gram / np.sqrt(np.outer(gram.diagonal(), gram.diagonal()))
    matrix = (
        (words @ words.T).toarray()
        + 0.5 * points @ points.T
        + 0.3 * gram
        + np.diag(own)
        + 2 * correlations
        + 3
    )
    return KernelPrior(Collection(range(SIZE)), lambda: Sum(terms, 3.0), 0.25, None), matrix


def by_definition(matrix, answers):
    seen = answers.positions
    noise = [0.25 if each.noise is None else each.noise for each in answers.current.values()]
    gain = matrix[:, seen] @ np.linalg.inv(matrix[np.ix_(seen, seen)] + np.diag(noise))
    return answers.baseline + gain @ (answers.values - answers.baseline), matrix - gain @ matrix[seen]


def assert_matches(posterior, matrix, tolerance=1e-8):
    means, covariance = by_definition(matrix, posterior.answers)
    probe, seen = np.cos(np.arange(len(matrix))), posterior.answers.positions
    for found, expected in [
        (posterior.means, means),
        (posterior.variance, covariance.diagonal()),
        (posterior.conditional.observed_variance[seen], covariance.diagonal()[seen]),
        (posterior.row_sums, covariance.sum(axis=1)),
        (posterior.square_sums, (covariance**2).sum(axis=1)),
        (posterior.column(7), covariance[7]),
        (posterior.apply(probe), covariance @ probe),
    ]:
        np.testing.assert_allclose(found, expected, atol=tolerance)


def change_at_random(answers, random, noises):
    position = int(random.integers(SIZE))
    if position in answers.current and random.random() < 0.5:
        answers.remove(position)
    else:
        answers.put(position, Answer(tuple(random.normal(size=2)), noises[random.integers(len(noises))]))


@pytest.mark.parametrize("noises", [(None, 0.01, 15.0), (None, 0.0, 1e-9)])
@pytest.mark.parametrize("read_every", [1, 50])
def test_any_history_of_answers_gives_the_dense_posterior(summed, noises, read_every):
    prior, matrix = summed
    random, posterior = np.random.default_rng(1), Posterior(prior, Answers(BASELINE))
    for step in range(200):
        change_at_random(posterior.answers, random, noises)
        if step % read_every == 0:
            assert_matches(posterior, matrix)


def test_sums_first_read_after_many_corrections_are_exact(summed):
    prior, matrix = summed
    random, posterior = np.random.default_rng(2), Posterior(prior, Answers(BASELINE))
    for _ in range(110):
        change_at_random(posterior.answers, random, (None, 15.0))
        assert np.isfinite(posterior.means).all()
    assert_matches(posterior, matrix)


def test_copies_and_snapshots_go_their_own_way(summed):
    prior, matrix = summed
    random, posterior = np.random.default_rng(3), Posterior(prior, Answers(BASELINE))
    for _ in range(70):
        change_at_random(posterior.answers, random, (None, 2.0))
        assert posterior.variance.min() > 0
    resumed = Posterior(prior, posterior.answers.copy())
    resumed.resume(posterior.save())
    for each in (posterior.what_if(), resumed, posterior):
        for _ in range(4):
            change_at_random(each.answers, random, (None, 2.0))
        assert_matches(each, matrix)


def test_repeated_corrections_do_not_grow_the_state(summed):
    prior, matrix = summed
    posterior = Posterior(prior, Answers(BASELINE))
    for step in range(150):
        posterior.answers.put(step % 3, Answer((1.0, 0.0), 1 / (1 + step)))
        assert len(posterior.conditional.save()["positions"]) < 40
    assert_matches(posterior, matrix)


@pytest.mark.parametrize("is_sparse", [True, False])
@pytest.mark.parametrize("columns", [(), (1,), (37,)])
def test_single_precision_features_give_the_products_of_double_ones(is_sparse, columns, monkeypatch):
    monkeypatch.setattr(single_features, "ENTRIES_BEFORE_NUMBA", 0)
    random = np.random.default_rng(0)
    rows = sparse.random_array((700, 300), density=0.03, rng=random, format="csr", dtype=np.float32)
    dense = rows.toarray().astype(np.float64)
    positions, weights = np.array([5, 699, 5, 80]), random.normal(size=(4, *columns))
    kernel = single_features.SingleFeatures(rows if is_sparse else rows.toarray())
    np.testing.assert_allclose(
        kernel.combine(positions, weights), dense @ dense[positions].T @ weights, atol=1e-12
    )


@pytest.mark.parametrize("room", [7, SIZE])
def test_a_gaussian_kernel_gives_the_dense_posterior_however_few_columns_it_keeps(room, monkeypatch):
    monkeypatch.setattr(gaussian_kernel, "KEPT_ENTRIES", room * SIZE)
    random = np.random.default_rng(0)
    points = random.normal(size=(SIZE, 4))
    matrix = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 5)
    kernel = gaussian_kernel.Gaussian(Features(points), 5)
    posterior = Posterior(KernelPrior(Collection(range(SIZE)), lambda: kernel, 0.25, None), Answers(BASELINE))
    for step in range(60):
        change_at_random(posterior.answers, random, (None, 2.0))
        if step < 5 or step == 59:
            assert_matches(posterior, matrix)


def test_large_collections_sum_squares_over_a_sample(summed, monkeypatch):
    monkeypatch.setattr(kernel_module.KernelPrior, "sampled_squares", 30)
    prior, matrix = summed
    posterior, sample = (
        Posterior(prior, Answers(BASELINE)),
        np.random.default_rng(0).choice(SIZE, 30, replace=False),
    )
    weights = np.zeros((SIZE, SIZE))
    weights[:, sample] = 3
    np.fill_diagonal(weights, 1)
    for position in range(5):
        posterior.answers.put(position, Answer((1.0, 0.0)))
        expected = (weights * by_definition(matrix, posterior.answers)[1] ** 2).sum(axis=1)
        np.testing.assert_allclose(posterior.square_sums, expected, atol=1e-8)


def test_a_covariance_equal_to_the_field_makes_the_same_picks():
    from sigmasearch import GaussianField

    upper = sparse.triu(sparse.random_array((40, 40), density=0.2, rng=0), 1)
    links = sparse.csr_array(upper + upper.T)
    covariance = np.linalg.inv(np.diag(links.sum(axis=1) + 0.01) - links.toarray())
    searches = [
        Search(links, model=model, rule=rules.SOpt(0.01))
        for model in (GaussianField(), Covariance(covariance))
    ]
    for step in range(15):
        np.testing.assert_allclose(searches[0].scores(), searches[1].scores(), rtol=1e-7)
        item = searches[0].ask()
        for search in searches:
            search.tell(item, step % 3 == 0)


def test_exact_observations_of_a_low_rank_covariance_recover_the_function():
    points = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32)
    truth = points @ [1.0, -2.0, 0.5]
    goal = Regression(Collection(range(30)), model=Covariance(points @ points.T, noise_variance=0))
    for item in range(10):
        goal.tell(item, truth[item])
        assert goal.posterior.variance[item] < 1e-8
    np.testing.assert_allclose(goal.predict(), truth, atol=1e-3)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.ones((2, 3)), "square"),
        ([[1, 0], [0]], "differ in length"),
        ([["a"]], "table of numbers"),
        ([[1, np.nan], [np.nan, 1]], "row 0, column 1"),
        ([[1, 0.5], [0.1, 1]], "symmetric"),
        ([[0, 1], [1, 0]], "eigenvalue -1"),
        (np.eye(3), "2 items"),
    ],
)
def test_a_bad_covariance_is_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        Search(Collection(range(2)), model=Covariance(matrix))
