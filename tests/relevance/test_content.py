from dataclasses import replace

import numpy as np
import pytest

from benchmarks.abstracts import abstracts
from benchmarks.quality.planted import citations
from sigmasearch import Collection, Search, Views
from sigmasearch.model.constants import DEFAULTS
from sigmasearch.relevance.content import ContentEvidence

TITLES, TEXTS, RELEVANT = abstracts(300, prevalence=0.08)
ITEMS = Collection.from_texts(TEXTS, titles=TITLES)
ANSWERS = {int(item): bool(RELEVANT[item]) for item in [*np.flatnonzero(RELEVANT)[:8], *range(30)]}


def told(answers, items=ITEMS, query=None):
    search = Search(items, query=query)
    search.tell_many(answers)
    return search


def evidence(answers, items=ITEMS, query=None):
    return ContentEvidence(told(answers, items).posterior, query)


def test_scores_depend_on_the_set_of_answers_and_not_its_history():
    search = told({200: True})
    for item, answer in reversed(ANSWERS.items()):
        for each in (not answer, answer):
            search.tell(item, each)
            search.ask()
    search.retract(200)
    np.testing.assert_allclose(search.scores(), told(ANSWERS).scores(), atol=1e-8)


@pytest.mark.parametrize("query", [None, TITLES[5]])
def test_leave_one_out_scores_follow_real_refits(query):
    left_out = evidence(ANSWERS, query=query).left_out()[:, 0]
    others = [{other: answer for other, answer in ANSWERS.items() if other != item} for item in ANSWERS]
    refits = [
        evidence(each, query=query).log_odds([1.0], 0)[item]
        for item, each in zip(ANSWERS, others, strict=True)
    ]
    np.testing.assert_allclose(left_out, refits, rtol=0.15, atol=0.1)


def test_a_few_answers_bring_the_relevant_items_to_the_top():
    search = told(ANSWERS)
    left = RELEVANT.sum() - len(search.hits)
    assert RELEVANT[search.ask_batch(left)].mean() > 5 * RELEVANT.mean()


def test_without_a_hit_every_group_is_visited_early():
    groups = np.repeat(np.arange(4), [60, 20, 10, 10])
    random = np.random.default_rng(0)
    texts = [" ".join(f"g{group}w{word}" for word in random.integers(20, size=12)) for group in groups]
    search = told({}, Collection.from_texts(texts))
    batch = search.ask_batch(14)
    for _ in range(14):
        search.tell(search.ask(), False)
    assert list(search.answers) == batch
    assert set(groups[list(search.answers)]) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["Roads and bridges", "Treating diabetes in children", "A diabetic child", ""], "diabetes"),
        (["道路桥梁的建设", "儿童糖尿病的治疗", "糖尿病患者饮食", ""], "糖尿病"),
        (["การสร้างถนน", "การรักษาโรคเบาหวานในเด็ก", "อาหารของผู้ป่วยเบาหวาน", ""], "เบาหวาน"),
    ],
)
def test_a_query_or_a_hit_finds_its_like_in_any_script(texts, query):
    items = Collection.from_texts(texts)
    assert set(np.argsort(told({}, items, query).scores())[-2:]) == {1, 2}
    assert told({1: True}, items).ask() == 2


def test_a_misleading_query_fades():
    query = TITLES[int(RELEVANT.argmin())]

    def agreement(answers):
        return np.corrcoef(evidence(answers, query=query).scores, evidence(answers).scores)[0, 1]

    assert agreement({}) < 0.5 < 0.95 < agreement(ANSWERS)


def test_explanations_name_the_shared_words_and_the_items_that_have_them():
    texts = ["Zinc therapy", "Liver surgery", "Zinc after surgery", "Road safety", "Bridge design"]
    source = evidence({0: True, 1: False, 3: False}, Collection.from_texts(texts))
    words = dict(source.words(2, limit=10))
    assert next(iter(words)) == "zinc"
    assert words["zinc"] > 0 > words["surgery"]
    assert source.pulls_on(2)[0] > 0 > source.pulls_on(2)[1]


def test_stop_words_are_no_explanation():
    texts = ["The effect of zinc on the liver", "On the effect of the zinc", "Road safety", "Bridge design"]
    words = told({0: True}, Collection.from_texts(texts)).explain(1).words
    assert {word for word, _ in words} == {"zinc", "effect"}


def test_words_that_nearly_every_item_has_are_no_explanation_in_any_language():
    texts = [f"der wort{item % 10}x und" for item in range(40)]
    assert [word for word, _ in told({0: True}, Collection.from_texts(texts)).explain(10).words] == ["wort0x"]


def test_bare_titles_are_not_buried():
    bare = np.arange(len(TEXTS)) % 3 == 0
    items = Collection.from_texts(np.where(bare, "", TEXTS).tolist(), titles=TITLES)
    scores = evidence({item: ANSWERS[item] for item in ANSWERS if not bare[item]}, items).scores
    assert scores[bare].mean() > scores[~bare].mean() - 0.1


def test_typical_wording_counts_while_hits_are_few_and_there_is_no_query():
    def gains(hits, query=None):
        plain = Search(ITEMS, query=query, model=Views(True, replace(DEFAULTS, typicality=0)))
        plain.tell_many(answers := dict.fromkeys(np.flatnonzero(RELEVANT)[:hits].tolist(), True))
        return (told(answers, query=query).scores()[~RELEVANT] - plain.scores()[~RELEVANT]).std()

    assert gains(1) == pytest.approx(10 * gains(10))
    assert gains(1) > 0.3
    assert gains(1, query=TITLES[0]) == 0


def test_a_batch_from_content_alone_is_the_top_of_the_ranking():
    search = told(ANSWERS, query=TITLES[0])
    assert search.ask_batch(12) == np.argsort(-search.scores(), kind="stable")[:12].tolist()


def test_no_item_looks_likely_before_anything_is_known():
    chances = Search(ITEMS).relevance()
    assert chances.max() < 1.5 * chances.mean() < RELEVANT.mean()


def test_probabilities_fall_back_to_the_base_rate_when_text_is_useless():
    random = np.random.default_rng(0)
    search = Search(Collection.from_texts(abstracts(1200)[0]))
    search.tell_many(range(600), random.random(600) < 0.2)
    low, high = np.quantile(search.relevance()[600:], [0.05, 0.95])
    assert 0.15 < low <= high < 0.25


@pytest.mark.parametrize(("own_class_share", "trusted"), [(0.9, True), (0.0, False)])
def test_links_beside_text_are_trusted_as_far_as_they_help(own_class_share, trusted):
    search = Search(ITEMS.with_links(citations(RELEVANT, own_class_share, seed=0)))
    search.tell_many(range(250), RELEVANT[:250])
    assert (search.explain(299).trust["links"] > 0.25) == trusted
