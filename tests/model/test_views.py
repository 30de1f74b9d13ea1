"""The default model: which sources it trusts, and that it runs on whatever the items have."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import sigmasearch as ss
from benchmarks.abstracts import abstracts
from sigmasearch.model.kernel import settled
from sigmasearch.model.views.sparse_rows import by_rarity

RING = ss.Collection.from_networkx(nx.cycle_graph(30))
NAMED = replace(RING, titles=[f"Account {number}" for number in range(30)])


def test_links_lead_a_text_that_only_names_the_items():
    search = ss.Search(NAMED)
    search.tell(7, True)
    assert search.trust()["links"] > 0.9
    assert search.ask() in (5, 6, 8, 9)


def test_a_query_counts_even_where_the_text_does_not_lead():
    named = replace(RING, titles=["Acme Holdings" if number == 20 else "Someone" for number in range(30)])
    assert ss.Search(named, query="acme").ask() == 20


@pytest.mark.parametrize("size", [2, 3, 6])
@pytest.mark.parametrize(
    "goal", [ss.Search, lambda items: ss.Classification(items, [False, True]), ss.Bandit]
)
def test_sources_that_say_nothing_do_no_harm(size, goal):
    items = ss.Collection.from_texts(
        [f"zinc therapy for the liver, in trial number {at}" for at in range(size)]
    )
    items = items.with_links(sparse.coo_array(([1.0], ([0], [1])), shape=(size, size)), directed=True)
    items = items.with_shared_values("references", [[f"own {at}"] for at in range(size)])
    items = items.with_shared_values("device", [None] * size).with_vectors(sparse.csr_array((size, 4)))
    made = goal(items.with_hint("judge", [1.0] + [np.nan] * (size - 1)))
    made.tell(0, True)
    assert made.ask() in range(size)
    assert sum(made.explain(1).trust.values()) == pytest.approx(1)
    assert np.isfinite(made.scores()[1:]).all()


def test_a_value_that_thousands_share_takes_linear_room_and_counts_for_little():
    devices = ["office"] * 20_000 + ["laptop"] * 3
    items = ss.Collection(range(len(devices))).with_shared_values("device", devices)
    rows = by_rarity(items.shared_values["device"])
    assert rows.nnz == len(devices)
    assert (rows[[0]] @ rows[[1]].T).sum() < 0.02 * (rows[[20_000]] @ rows[[20_001]].T).sum()
    search = ss.Search(items)
    search.tell_many({0: True, 20_000: True})
    assert search.ask() in (20_001, 20_002)


def test_an_explanation_counts_the_linked_answers_that_it_has_no_room_for():
    search = ss.Search(nx.star_graph(20))
    search.tell_many({leaf: leaf % 2 == 0 for leaf in range(1, 13)})
    explanation = search.explain(0, limit=8)
    assert [each.linked for each in explanation.judged] == [True] * 8
    assert explanation.more_linked == 4
    assert search.explain(0, limit=12).more_linked == 0


def test_a_likely_item_in_a_small_collection_is_not_called_unlikely():
    texts = ["zinc for Wilson disease in adults", "zinc for Wilson disease in children"]
    texts += [f"steel bridge design number {at}" for at in range(13)]
    search = ss.Search(ss.Collection.from_texts(texts))
    search.tell(0, True)
    assert search.relevance()[1] > 0.4 > 0.2 > search.relevance()[2:].max()


def test_many_answers_give_nearly_the_exact_ranking_and_the_same_one_when_reopened(monkeypatch):
    titles, texts, relevant = abstracts(900, prevalence=0.1)
    items = ss.Collection.from_texts(texts, titles=titles)

    def scores(*stages):
        search = ss.Search(items)
        for stage in stages:
            search.tell_many(stage, relevant[stage])
            search.ask()
        return search.scores()[600:]

    exact = scores(range(600))
    monkeypatch.setattr(settled, "MOST_EXACT", 200)
    monkeypatch.setattr(settled, "ANCHORS", 60)
    at_once = scores(range(600))
    assert 0.99 < np.corrcoef(exact, at_once)[0, 1] < 1 - 1e-9
    np.testing.assert_allclose(scores(range(590), range(590, 595), range(595, 600)), at_once, atol=1e-6)


def test_the_field_is_solved_for_predictions_but_not_for_picks_where_content_follows_the_links():
    links, groups = nx.planted_partition_graph(4, 100, 0.08, 0.002, seed=0), np.arange(400) // 100
    vectors = np.random.default_rng(0).standard_normal((400, 8)) + 2 * np.eye(4, 8)[groups]
    for content, steers in ((vectors, False), (np.random.default_rng(1).permutation(vectors), True)):
        goal = ss.Classification(ss.Collection.from_networkx(links).with_vectors(content), range(4))
        goal.tell_many(range(0, 400, 33), groups[::33])
        goal.ask()
        assert goal.posterior.field.is_current == steers
        goal.predict()
        assert goal.posterior.field.is_current
