import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.abstracts import abstracts
from sigmasearch import Collection
from sigmasearch.collection import text_terms
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.text import text_features
from sigmasearch.collection.text_terms import PAIR, Vocabulary, fold, spellings, terms


def words(text):
    folded = fold(text)
    found = zip(*terms(folded), strict=True)
    return list(dict.fromkeys(folded[start:stop] for key, start, stop in found if key % 4 != PAIR))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wilson's disease, COVID-19.", ["wilson", "s", "disease", "covid", "19"]),
        ("Café STRAẞE ｆｕｌｌ ﬁne hy\u00adphen", ["cafe", "strasse", "full", "fine", "hyphen"]),
        ("Лечение гриппа", ["лечение", "гриппа"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("糖尿病mRNA治療", ["糖", "尿", "病", "mrna", "治", "療"]),
        ("ภาษา", ["ภาษ", "าษา", "ษา", "า"]),
        ("a\ud800b 🙂", ["a", "b", "🙂"]),
        ("", []),
        ("...", []),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_long_words_share_a_stem_but_codes_do_not():
    def shared(first, second):
        return len(set(terms(first).keys) & set(terms(second).keys))

    assert shared("randomised", "randomized") == 1
    assert shared("randomised", "randomised") == 2
    assert shared("account17", "account18") == 0
    assert shared("a b", "b a") == 2


def test_phrases_that_differ_only_in_a_number_are_alike():
    first, second = (set(terms(text).keys) for text in ("120 mice", "45 mice"))
    assert len(first - second) == 1
    assert any(key % 4 == PAIR for key in first & second)


def test_a_number_in_a_query_matches_only_itself():
    items = Collection.from_texts(["1 2 3", "we paid invoice 4471 last week, in full", "no figures"])
    text = text_features(items)
    assert (text.weights @ text.query_weights("4471") > 0).tolist() == [False, True, False]


def test_spellings_are_as_written():
    assert set(spellings("Straße  Café").values()) == {"straße", "café", "straße café"}


def test_counts_do_not_depend_on_the_chunks(monkeypatch):
    texts = ["", *abstracts(12)[1], "", "x" * 5000, "a\0a"]
    monkeypatch.setattr(text_terms, "_CHUNK_CHARACTERS", 1500)
    vocabulary = Vocabulary()
    rows = [part[[row]] for part in vocabulary.count(texts) for row in range(part.shape[0])]
    for text, row in zip(texts, rows, strict=True):
        assert dict(zip(vocabulary.keys[row.indices], row.data, strict=True)) == Counter(
            terms(fold(text)).keys
        )


def test_topics_join_items_that_share_no_word():
    texts = ["cat", "kitten", "car", "truck", *["cat kitten pet"] * 4, *["car truck road"] * 4]
    topics = text_features(Collection.from_texts(texts)).topics
    assert topics[0] @ topics[1] > max(topics[0] @ topics[2], topics[0] @ topics[3]) + 0.2


def test_topics_from_a_sample_place_all_the_items(monkeypatch):
    random, groups = np.random.default_rng(0), np.arange(300) % 3
    texts = [" ".join(f"g{group}w{word}" for word in random.integers(30, size=20)) for group in groups]
    monkeypatch.setattr("sigmasearch.collection.text._TOPIC_SAMPLE", 60)
    topics = text_features(Collection.from_texts(texts)).topics
    likeness, together = topics @ topics.T, groups[:, None] == groups
    assert likeness[together].min() > likeness[~together].max()


def test_cached_features_are_identical_and_load_without_heavy_imports(tmp_path):
    items = Collection.from_texts(["one two", "two three", ""], titles=["a", "a", ""])
    plain = text_features(items)
    for _ in range(2):
        kept = text_features(replace(items, cache=ArrayCache(tmp_path)))
        assert (kept.weights != plain.weights).nnz == 0
        np.testing.assert_array_equal(kept.topics, plain.topics)
    script = (
        "import sys, pathlib; from sigmasearch import Blend, Collection;"
        "from sigmasearch.collection.cache import ArrayCache;"
        "items = Collection(range(3), texts=['x'] * 3, cache=ArrayCache(pathlib.Path(sys.argv[1])));"
        "assert Blend().prior(items).diagonal.min() > 0;"
        "assert not {'numba', 'polars', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
