"""Made-up abstracts at any size, with about the length, vocabulary growth and overlap of real ones."""

import numpy as np

WORDS = 200_000
TOPICS = 60
SYLLABLES = [
    consonant + vowel for consonant in "bcdfghlmnprstvz" for vowel in ("a", "e", "i", "o", "u", "ar", "en")
]


def abstracts(count, seed=0, prevalence=0.02):
    """Titles, texts of about 200 words, and which items are relevant: most of those on one pair of topics."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(1 + np.log10(1 + np.arange(WORDS) / 4), 4).astype(int)
    picks = random.integers(len(SYLLABLES), size=(WORDS, 4)).tolist()
    words = np.array(
        ["".join(SYLLABLES[each] for each in row[:size]) for row, size in zip(picks, lengths, strict=True)],
        object,
    )
    topic_words = 200 + _zipf(random, 30_000, (TOPICS, 1500), 300)
    followers = _zipf(random, 5000, (WORDS, 2), 1)

    relevant = np.zeros(count, dtype=bool)
    relevant[random.choice(count, max(1, round(prevalence * count)), replace=False)] = True
    topics = random.integers(TOPICS, size=(count, 3))
    topics[relevant | (random.random(count) < prevalence / 2), :2] = (0, 1)
    titles, texts = [], []
    for start in range(0, count, 2000):
        own = topics[start : start + 2000]
        shape = len(own), 340
        topic = np.take_along_axis(own, random.integers(3, size=shape), axis=1)
        topical = random.random(shape) < np.where(np.arange(340) < 12, 0.5, 0.15)
        rows = np.where(
            topical, topic_words[topic, _zipf(random, 1500, shape, 3)], _zipf(random, WORDS, shape, 1)
        )
        # Set phrases make pairs of words recur.
        phrase = followers[rows[:, ::2], random.integers(2, size=(len(own), 170))]
        rows[:, 1::2] = np.where(random.random(phrase.shape) < 0.6, phrase, rows[:, 1::2])
        for row, size in zip(words[rows].tolist(), random.integers(90, 340, len(own)), strict=True):
            titles.append(" ".join(row[:12]).capitalize())
            texts.append(" ".join(row[12:size]).capitalize() + ".")
    return titles, texts, relevant


def _zipf(random, size, shape, offset):
    """Ranks below `size`, with chances that fall as (rank + offset)^−1.1."""
    low, high = offset**-0.1, (size + offset) ** -0.1
    return np.clip((random.uniform(high, low, shape) ** -10 - offset).astype(int), 0, size - 1)
