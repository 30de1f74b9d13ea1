"""The default model's constants.

`python -m benchmarks.quality.fit` chooses those in its `CANDIDATES` on the public data, in folds by data set.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Constants:
    """Variances are on the scale of an answer of 0 or 1, and slopes are in log odds."""

    # The views.
    topic_share: float = 0.25
    """The weight of nearness in topic, beside 1 for shared terms."""
    content_width: float = 24
    """How many latent dimensions of the content, or of an item's list of neighbours, count."""
    linked_width: float = 16
    """The same for content that has been passed over the links."""
    own_content: float = 0.15
    """How much of an item's own content is added to that."""
    reach: float = 4
    """How many further links content and neighbours are passed over, on average."""
    regularization: float = 0.004
    """The field's ω₀."""
    field_noise: float = 0.14
    """The variance of one answer under the field."""

    # Classes and numbers: each view's variance before any answer, beside 1 for linked content.
    content_weight: float = 0.3
    neighbour_weight: float = 0.3
    degree_weight: float = 0.1
    unexplained_weight: float = 1.0
    """What no view explains."""
    unvouched_weight: float = 0.1
    """The factor on a source that does not agree with the leading one."""
    least_likeness: float = 0.05
    """Where linked items' content correlates less than this, views that follow the links start with less."""
    weight_spread: float = 1.5
    """How far the answers may move these weights, as a standard deviation of their logarithms."""
    field_share: float = 0.7
    """The field's share of a prediction from links alone, before any answer."""
    field_share_beside_content: float = 0.2
    level_removed: float = 0.5
    """How much of each class's overall level is put down to the picks, and removed."""
    field_in_surveys: float = 0.3
    """The field's share of a survey's picks."""

    # A search of content.
    miss_noise: float = 20
    """A search meets near misses, which say little against their neighbours."""
    content_slope: float = 3.7
    """Log odds for each standard deviation of a score, where it is the only source."""
    slope_spread: float = 0.5
    """How far the answers may move that."""
    saturation: float = 1.2
    """Beyond this many standard deviations, log odds grow ever more slowly."""
    bare_title_bonus: float = 0.4
    """What an item without an abstract gains, in standard deviations."""
    crowding: float = 0.1
    """What a text loses for each standard deviation by which its topic is crowded."""
    typicality: float = 1.0
    """What it gains for each by which its wording is typical, divided by the number of hits."""
    passed_reach: float = 0
    """`reach`, in a search."""
    worth: float = 4
    """Scores from h hits count (h + 2) / (h + 2 + worth)."""

    # A search of links: log odds for each unit of a feature.
    field_slope: float = 18
    degree_slope: float = 0.18
    far_slope: float = 1.4
    """For hits two links away. Misses count as much against. One link away, the field says it all."""
    hub_discount: float = 0.5
    """An answer counts by its item's degree to minus this power, since a hub says less of each neighbour."""
    link_spread: float = 0.6
    """How far the answers may move these slopes."""
    level_spread: float = 0.5
    """The same for the log odds of an average item."""
    exploration: float = 1.4
    """The Σ-optimality bonus of the most informative item, in log odds, while half the picks hit."""

    # A search of several sources.
    strength: float = 0.55
    """How much a hint counts, beside 1 for the leading source; and where content leads, links."""
    other_strength: float = 0.3
    """The same for any other source."""
    vouched_odds: float = 3
    """The odds that a source is of any use, if it agrees with the leading one, or is its rival."""
    odds_beside_links: float = 0.5
    """The same for counts of words where links lead, for then they mostly repeat what those say."""
    unvouched_odds: float = 0.03
    """The same for any other content there, and for a source that does not agree."""


DEFAULTS = Constants()
