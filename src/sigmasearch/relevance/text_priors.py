"""What a text's place in its collection says about its relevance, whatever the answers are.

All are in standard deviations of a search's score.
"""

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.collection.items import Collection
from sigmasearch.collection.text import text_features
from sigmasearch.linalg.standardised import standardised
from sigmasearch.model.constants import Constants
from sigmasearch.model.views.sources import View, remembered, topic_kernel

FEW_TEXTS = 100  # Among so few, even a copy of a hit is not many standard deviations above the rest.


def text_allowance(items: Collection, constants: Constants) -> Vector:
    """Make up for two ways in which likeness to the hits misjudges a text.

    A title without an abstract has fewer words to match. A text in a crowded topic is near to many others,
    and so to some hit.
    """

    def compute() -> Vector:
        is_bare = 0 if items.texts is None else np.array([not text for text in items.texts])
        return constants.bare_title_bonus * is_bare - constants.crowding * _standing(items)[1]

    return items.derived(("allowance", constants), compute)


def typicality(items: Collection) -> Vector:
    """How much of its wording each text shares with the whole collection."""
    return len(items) / (len(items) + FEW_TEXTS) * _standing(items)[0]


def _standing(items: Collection) -> np.ndarray:
    """Each text's average likeness to all the texts: a row for terms, and a row for topics."""

    def compute() -> np.ndarray:
        text = text_features(items)
        by_terms = text.weights @ text.weights.sum(axis=0)
        by_topics = topic_kernel(items, View("text"), text.topics).apply(np.ones(len(items)))
        return np.array([standardised(each.astype(np.float64)).values for each in (by_terms, by_topics)])

    return remembered(items, "standing of texts", compute)
