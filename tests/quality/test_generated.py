"""On generated collections, each default must clearly beat a simpler rule or model."""

import numpy as np
import pytest

import sigmasearch as ss
from benchmarks.abstracts import abstracts
from benchmarks.quality import runs, variants
from benchmarks.quality.planted import citations, payment_ring
from benchmarks.quality.runs import accuracy, labelled, screen, searched, starting_pair
from sigmasearch.collection.links import links_from_pairs

GREEDY = {"rule": ss.rules.Greedy()}
POSTER = {"model": ss.GaussianField(0, 0), "rule": ss.rules.SigmaOptimal(), "readout": "harmonic"}


def planted(seed, groups=40, size=50, within=5, across=1):
    """Links mostly within groups, and each item's group."""
    random, count = np.random.default_rng(seed), groups * size
    sources = np.repeat(np.arange(count), within + across)
    inside = np.tile(np.arange(within + across) < within, count)
    near = sources // size * size + random.integers(size, size=len(sources))
    ends = np.where(inside, near, random.integers(count, size=len(sources)))
    return ss.Collection(range(count), links_from_pairs(sources, ends, None, range(count))), np.arange(
        count
    ) // size


def payers(seed, count=1500, shops=150):
    """Payers who link only to shops, and which of them favour the same few."""
    random = np.random.default_rng(seed)
    relevant = np.arange(count + shops) < 120
    favoured = relevant[:count, None] & (random.random((count, 3)) < 0.7)
    chosen = count + np.where(
        favoured, random.integers(12, size=(count, 3)), random.integers(shops, size=(count, 3))
    )
    links = links_from_pairs(np.repeat(np.arange(count), 3), chosen.ravel(), None, range(count + shops))
    return ss.Collection(range(count + shops), links), relevant


def finds(cases, budget, **settings):
    return sum(len(searched(items, relevant, [0], budget, **settings).hits) for items, relevant in cases)


def test_a_search_moves_on_to_groups_that_it_has_not_seen():
    graphs = [planted(seed, groups=80, size=25, within=4) for seed in range(4)]
    cases = [(items, groups % 10 == 0) for items, groups in graphs]
    assert finds(cases, 200) > 1.04 * finds(cases, 200, **GREEDY)


def test_a_search_finds_items_that_share_neighbours_without_linking():
    cases = [payers(seed) for seed in range(3)]
    assert finds(cases, 80) > 1.1 * finds(cases, 80, **GREEDY)


def test_classification_beats_the_poster_and_random_labels():
    cases = [
        (items, groups % 5) for items, groups in (planted(seed, groups=25, within=3) for seed in range(3))
    ]

    def mean_accuracy(**settings):
        return np.mean(
            [accuracy(labelled(ss.Classification, *case, 0, 40, **settings), case[1]) for case in cases]
        )

    assert mean_accuracy() > max(mean_accuracy(**POSTER), mean_accuracy(rule=ss.rules.Random())) + 0.05


@pytest.fixture(scope="module")
def review():
    """Abstracts whose relevance is only partly in their words."""
    titles, texts, relevant = abstracts(700, prevalence=0.04)
    relevant |= np.random.default_rng(0).random(700) < 0.02
    return ss.Collection.from_texts(texts, titles=titles), relevant


def loss(items, relevant, **settings):
    return runs.loss(screen(items, relevant, starting_pair(relevant, 0), quick=True, **settings), relevant)


def test_citations_that_follow_relevance_cut_the_loss(review):
    items, relevant = review
    assert loss(items.with_links(citations(relevant, 0.6, 0)), relevant) < 0.5 * loss(items, relevant)


def test_a_good_hint_cuts_the_loss_and_a_random_one_costs_little(review):
    items, relevant = review
    noise = np.random.default_rng(1).standard_normal(len(items))
    assert loss(items.with_hint("judge", noise + 2.5 * relevant), relevant) < 0.7 * loss(items, relevant)
    assert loss(items.with_hint("noise", noise), relevant) < 1.1 * loss(items, relevant)


def test_direction_tells_mules_from_customers():
    rings = [payment_ring(seed) for seed in (1, 2, 3)]
    directed = sum(runs.finds(items, mules, 1, 60) for items, mules in rings)
    assert directed > 2 * sum(runs.finds(items.links, mules, 1, 60) for items, mules in rings)


@pytest.mark.parametrize("useless", ["random columns", "random vectors"])
def test_useless_sources_cost_a_search_of_links_little(useless):
    cases = [(items, groups % 10 == 0) for items, groups in (planted(seed, groups=20) for seed in range(3))]
    burdened = [(variants.CHANGES[useless](items), relevant) for items, relevant in cases]
    assert finds(burdened, 40) >= 0.97 * finds(cases, 40)


def test_a_source_that_has_not_proved_itself_changes_no_pick():
    items, groups = planted(0, groups=20)
    alone, burdened = (
        searched(each, groups % 10 == 0, [0], 15)
        for each in (items, variants.CHANGES["random vectors"](items))
    )
    assert list(burdened.answers) == list(alone.answers)


def test_measurements_that_only_follow_the_links_change_no_early_pick():
    items, groups = planted(0, groups=20)
    random = np.random.default_rng(0)
    vectors = random.standard_normal((20, 10))[groups] + random.standard_normal((len(items), 10))
    alone, measured = (
        searched(each, groups % 10 == 0, [0], 5) for each in (items, items.with_vectors(vectors))
    )
    assert list(alone.answers) == list(measured.answers)


def test_measurements_that_tell_relevance_earn_their_place_beside_links():
    items, groups = planted(0, groups=20)
    random = np.random.default_rng(0)
    vectors = random.standard_normal((20, 10))[groups] + random.standard_normal((len(items), 10))
    vectors[:, 0] = random.standard_normal(len(items))
    vectors[0, 0] = 2
    relevant = vectors[:, 0] > 1
    assert finds([(items.with_vectors(vectors), relevant)], 150) > 2 * finds([(items, relevant)], 150)


def test_content_and_links_together_classify_better_than_either():
    items, groups = planted(0, groups=5, size=200, within=2, across=1)
    vectors = np.random.default_rng(0).standard_normal((1000, 20)) + 1.5 * np.eye(5, 20)[groups]
    both, *alone = (
        accuracy(labelled(ss.Classification, each, groups, 0, 30), groups)
        for each in (items.with_vectors(vectors), items, ss.Collection.from_vectors(vectors))
    )
    assert both > max(alone) + 0.05


def test_a_real_network_that_says_nothing_does_not_hold_back_good_vectors():
    items, _ = planted(0, groups=20)
    kinds = np.random.default_rng(0).integers(8, size=len(items))
    vectors = np.random.default_rng(1).standard_normal((len(items), 16)) + 3 * np.tile(np.eye(8), 2)[kinds]
    assert finds([(items.with_vectors(vectors), kinds == kinds[0])], 40) >= 34
