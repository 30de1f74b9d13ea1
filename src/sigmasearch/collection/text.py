"""Titles and texts as features: TF-IDF weights of their terms, and the topics that those terms form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch import progress
from sigmasearch.arrays import Arrays, Indices, Matrix, Vector
from sigmasearch.collection.items import Collection
from sigmasearch.collection.stop_words import STOP_WORDS
from sigmasearch.linalg.kernel_terms import squared_lengths
from sigmasearch.linalg.leading import Rows, leading_components

# Beside 1 for a stem: a long word counts mostly by its stem, and a pair repeats what its two stems say.
WHOLE_WORD_WEIGHT, PAIR_WEIGHT = 0.4, 0.75

_COMMONEST_SHARE, _FEW_ITEMS = 0.6, 20
_QUERY_TOPIC_SHARE = 0.15
_TOPICS = 96
_TOPIC_DECAY = 50  # Later topics fade out, since any sharp cut-off would be arbitrary.
_TOPIC_SAMPLE = 12_000  # Items enough to find the topics that all the others are then placed among.


@dataclass(frozen=True, eq=False)
class TextFeatures:
    weights: sparse.csr_array
    """Items × terms, of title and text together."""
    topics: Rows
    """Items × latent semantic dimensions. Rows have length 1, or 0 if the item shares no term."""
    keys: Any
    """Each column's term."""
    rarity: Vector
    """The weight of one occurrence of each term, before rows are scaled."""

    @cached_property
    def frequencies(self) -> Indices:
        """How many items have each term."""
        return np.bincount(self.weights.indices, minlength=len(self.keys))

    def query_weights(self, sentence: str) -> Vector:
        """A sentence as a row of length 1; all zeros if no item has any of its words."""
        from sigmasearch.collection.text_terms import ANY_NUMBER, fold, terms

        keys = terms(fold(sentence)).keys
        query = (
            np.isin(self.keys, keys[keys != ANY_NUMBER]) * self.rarity
        )  # A number there means just itself.
        return query / (np.linalg.norm(query) or 1.0)

    def telling_phrases(self, items: Collection, position: int) -> list[tuple[str, int, float]]:
        """An item's terms, each as its first spelling there, its column and its weight.

        Stop words explain nothing, so a term that has one is left out: English ones by a list, and those of
        any language by being in most of the items.
        """
        from sigmasearch.collection.text_terms import spellings

        spelt, row = spellings(_full_text(items, position)), self.weights[[position]]
        entries = zip(self.keys[row.indices].tolist(), row.indices.tolist(), row.data.tolist(), strict=True)
        phrases = [(spelt[key], column, weight) for key, column, weight in entries if key in spelt]
        most = max(_COMMONEST_SHARE * len(items), _FEW_ITEMS)
        stop_words = STOP_WORDS | {word for word, at, _ in phrases if self.frequencies[at] > most}
        return [phrase for phrase in phrases if stop_words.isdisjoint(phrase[0].split())]

    def similarity(self, sentence: str) -> Vector:
        """Of each item to a sentence, on the scale of the similarity between items."""
        shared = self.weights @ self.query_weights(sentence)
        topic = shared**2 @ self.topics  # That of the items which match best.
        return shared + _QUERY_TOPIC_SHARE * self.topics @ (topic / (np.linalg.norm(topic) or 1.0))


def text_features(items: Collection) -> TextFeatures:
    """The terms and topics of a collection with text, computed once."""

    def load() -> TextFeatures:
        arrays = items.cache.fetch("terms and topics", lambda: _compute(items))
        parts = arrays["data"], arrays["indices"], arrays["indptr"]
        weights = sparse.csr_array(parts, shape=(len(items), len(arrays["keys"])))
        return TextFeatures(weights, arrays["topics"], arrays["keys"], arrays["rarity"].astype(np.float64))

    return items.derived("terms and topics", load)


def _full_text(items: Collection, position: int) -> str:
    return "\0".join(part[position] for part in (items.titles, items.texts) if part is not None)


def _compute(items: Collection) -> Arrays:
    from sigmasearch.collection.text_terms import PAIR, WORD, Vocabulary

    count, vocabulary = len(items), Vocabulary()
    with progress.task("Reading the texts", count) as advance:
        weights = _counts(vocabulary, [_full_text(items, position) for position in range(count)], advance)
    keys = vocabulary.keys.copy()
    del vocabulary
    kinds = keys & np.uint64(3)
    kind_weights = np.select([kinds == WORD, kinds == PAIR], [WHOLE_WORD_WEIGHT, PAIR_WEIGHT], 1.0)
    frequencies, rarity = _weigh(weights, kind_weights)
    topics = _topics(weights[:, frequencies >= max(2, count / 1000)])
    # Most pairs occur once, and so link no items. Single words stay, for a query may name them.
    kept = (frequencies > 1) | (kinds != PAIR)
    weights = weights[:, kept]
    return {
        "data": weights.data,
        "indices": weights.indices,
        "indptr": weights.indptr,
        "topics": topics.astype(np.float32),
        "keys": keys[kept],
        "rarity": rarity[kept],
    }


def _counts(vocabulary: Any, texts: Sequence[str], advance: Callable[[float], None]) -> sparse.csr_array:
    parts = []
    for part in vocabulary.count(texts):
        parts.append(part)
        advance(part.shape[0])
    for part in parts:
        part.resize(part.shape[0], len(vocabulary.keys))
    return sparse.vstack(parts, format="csr")


def weighted_counts(counts: sparse.csr_array) -> sparse.csr_array:
    """Any counts, weighted as a text's terms are."""
    weights = counts.astype(np.float32)
    _weigh(weights, np.ones(counts.shape[1]))
    return weights


def _weigh(counts: sparse.csr_array, kind_weights: Vector) -> tuple[Indices, Any]:
    """Turn counts into TF-IDF rows of length 1, in place. Returns each term's frequency and weight."""
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = (kind_weights * (1 + np.log((1 + counts.shape[0]) / (1 + frequencies)))).astype(np.float32)
    counts.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    counts.data /= np.repeat(np.sqrt(squared_lengths(counts)), np.diff(counts.indptr))
    return frequencies, rarity


def _topics(weights: sparse.csr_array) -> Matrix:
    """Each item's direction among the leading singular vectors."""
    if weights.nnz == 0:
        return np.zeros((weights.shape[0], 1))
    with progress.task("Finding topics", 1) as advance:
        topics = leading_components(weights, _TOPICS, _TOPIC_SAMPLE).astype(np.float64)
        advance(1)
    # What all texts share says how long an item is, and not what it is about.
    common = topics.mean(axis=0)
    topics -= np.outer(topics @ common, common / (common @ common))
    topics *= np.exp(-np.arange(topics.shape[1]) / min(_TOPIC_DECAY, np.sqrt(len(topics))))
    lengths = np.sqrt(squared_lengths(topics))
    return topics / np.where(lengths > 1e-4, lengths, np.inf)[:, None]
