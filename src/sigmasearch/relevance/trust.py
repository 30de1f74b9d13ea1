"""Weigh the sources against each other, by how well each predicted the answers that it had not seen.

Relevance is a logistic regression on all the sources' features. Each source is either of use, with weights
near those that it is expected to have, or of no use at all. The answers give the odds between the two.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sigmasearch.arrays import Matrix, Vector
from sigmasearch.linalg.logistic import fit_logistic
from sigmasearch.model.field.companion import link_posterior
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.views.agreement import standing_of
from sigmasearch.model.views.catalogue import is_vouched, views_of
from sigmasearch.model.views.sources import CONTENT
from sigmasearch.model.views.sparse_rows import counts_of
from sigmasearch.relevance.content import ContentEvidence
from sigmasearch.relevance.evidence import Evidence, HintEvidence
from sigmasearch.relevance.links import LinkEvidence

# The log odds of an average item, and how far the answers may move them without links.
LEVEL_FROM_LINKS, LEVEL_FROM_CONTENT, LEVEL_SPREAD = -3.0, -4.3, 1.0
# A larger collection holds more relevant items, but a smaller share of them.
USUAL_SIZE, THINNING = 2000, 0.6
LEADER_ODDS = 30.0
NEGLIGIBLE = 0.15  # A source's chance of being of use, over that of the likeliest.


class _Expectations(NamedTuple):
    """For each source, before any answer."""

    strengths: Vector
    """How much it counts if it is of use, beside the others."""
    odds: Vector
    """That it is of use."""


class Trust:
    """The evidence in a search's answers, and the weight of each source."""

    def __init__(self, posterior: Posterior, query: str | None) -> None:
        self._posterior, self._has_query = posterior, bool(query)
        self.evidence = _evidence(posterior, query)

    def ranking(self) -> Vector:
        """What to pick by: log odds with a bonus for exploring, or scores that are in the same order."""
        first, *others = self.evidence.values()
        if not others and isinstance(first, ContentEvidence):
            return first.scores  # A lone source has no rival to be weighed against.
        return self._summed(explore=True)

    def log_odds(self) -> Vector:
        """That each item is relevant."""
        return self._fit[0][0] + self._summed(explore=False)

    def left_out_log_odds(self) -> Vector:
        """For each answered item, had it not been answered."""
        return self._features @ self._fit[0]

    def shares(self) -> dict[str, float]:
        """Each source's share of the spread in log odds among the hundredth of items that it rates best."""
        spreads = np.array([np.quantile(part, 0.99) - np.median(part) for part in self._parts(False)]) + 1e-12
        return dict(zip(self.evidence, (spreads / spreads.sum()).tolist(), strict=True))

    def _summed(self, explore: bool) -> Vector:
        total, *others = self._parts(explore)
        for part in others:
            total += part
        return total

    def _parts(self, explore: bool) -> list[Vector]:
        weights, presence = self._fit
        parts, start = [], 1
        for source, share in zip(self.evidence.values(), presence, strict=True):
            stop = start + len(source.expected)
            is_used, size = share > 0, len(self._posterior.prior.items)
            parts.append(source.log_odds(weights[start:stop], explore * share) if is_used else np.zeros(size))
            start = stop
        return parts

    @cached_property
    def _features(self) -> Matrix:
        columns = [source.left_out() for source in self.evidence.values()]
        return np.concatenate([np.ones((len(self._labels), 1)), *columns], axis=1)

    @cached_property
    def _fit(self) -> tuple[Vector, Vector]:
        """The weights, with the level first, and each source's factor on its expected weights."""
        if list(self.evidence) == ["links"]:
            return self._fit_with(_ALONE)[0], _ALONE
        strengths, odds = _expectations(self._posterior, tuple(self.evidence), self._has_query)

        def factors(chances: Vector) -> Vector:
            # Sources overlap, so each counts for less in company.
            return chances * strengths / np.maximum(np.sqrt(chances @ strengths**2), strengths.min())

        # Start from the sources that are likelier of use than not, and try changing one at a time.
        usual = (odds > 1).astype(np.float64)
        usual_evidence = self._fit_with(factors(usual))[1]
        changed = np.abs(usual - np.eye(len(usual)))
        gains = np.array([self._fit_with(factors(each))[1] for each in changed]) - usual_evidence
        log_odds = np.log(odds) + np.where(usual, -gains, gains)
        log_chances = -np.logaddexp(0, -log_odds)
        chances = _rounded_off(np.exp(log_chances - log_chances.max()))
        # Nothing at all may be of use. The links' slopes are free enough to learn that, and others are not.
        if not dict(zip(self.evidence, chances, strict=True)).get("links"):
            chances *= np.exp(log_chances.max())
        presence = factors(chances)
        return self._fit_with(presence)[0], presence

    def _fit_with(self, factors: Vector) -> tuple[Vector, float]:
        """The likeliest weights, and the log evidence, when each source's prior is scaled by its factor."""
        size = len(self._posterior.prior.items)
        content_level = LEVEL_FROM_CONTENT - THINNING * math.log(size / USUAL_SIZE)
        level, level_spread, centre, spreads = content_level, LEVEL_SPREAD, [], []
        for (name, source), factor in zip(self.evidence.items(), factors.tolist(), strict=True):
            centre += [factor * weight for weight in source.expected]
            spreads += [factor**0.5 * spread for spread in source.spreads]
            if name == "links":
                level += factor**2 * (LEVEL_FROM_LINKS - content_level)
                level_spread += factor**2 * (self._posterior.prior.constants.level_spread - LEVEL_SPREAD)
        prior = np.array([[level, *centre], [level_spread, *spreads]])
        known = self._known
        return fit_logistic(self._features[known:], self._labels[known:], prior[0], prior[1])

    @cached_property
    def _labels(self) -> Vector:
        return self._posterior.answers.values[:, 0].copy()

    @cached_property
    def _known(self) -> int:
        """How many hits came before the first miss. They were probably known, not found by any ranking."""
        count = next((at for at, label in enumerate(self._labels) if not label), len(self._labels))
        # Only counts of nearby answers depend on the order, and the very first hit has nothing to go by.
        return count if "links" in self.evidence else min(count, 1)


_ALONE = np.ones(1)


def _rounded_off(chances: Vector) -> Vector:
    """Take the nearly certain as certain. A search is chaotic, so a trace of a useless source would show."""
    return np.clip((chances - NEGLIGIBLE) / (1 - 2 * NEGLIGIBLE), 0, 1)


def _evidence(posterior: Posterior, query: str | None) -> dict[str, Evidence]:
    prior = posterior.prior
    evidence: dict[str, Evidence] = {}
    for name, source in (prior.sources or dict.fromkeys(prior.weights, prior)).items():
        if name == "links":
            evidence[name] = LinkEvidence(link_posterior(posterior))
        elif name.startswith("hint "):
            evidence[name] = HintEvidence(posterior, name.removeprefix("hint "))
        else:
            evidence[name] = ContentEvidence(posterior.under(source), query)
    return evidence


def _expectations(posterior: Posterior, names: tuple[str, ...], has_query: bool) -> _Expectations:
    items, constants = posterior.prior.items, posterior.prior.constants

    def compute() -> _Expectations:
        if len(names) == 1:
            return _Expectations(np.ones(1), np.array([LEADER_ODDS]))
        views = {view.name: view for view in views_of(items, constants)}
        standing = standing_of(items, constants)
        leader = standing.leader.name
        leader = leader if leader in names else names[0]  # A `Blend` may leave the leading source out.
        # Of two rivals one is probably useless, and either may be the one.
        leader_odds = constants.vouched_odds if standing.rival else LEADER_ODDS
        rows = []
        for name in names:
            view = views[name]
            if view == standing.rival or (name == "text" and has_query):
                odds = constants.vouched_odds
            elif not is_vouched(items, view, constants):
                odds = constants.unvouched_odds
            elif leader == "links" and view.kind in (*CONTENT, "linked content"):
                # Words tell an item's subject. Measurements can follow the links and say nothing of it.
                has_words = view.kind != "columns" and counts_of(items) is not None
                odds = constants.odds_beside_links if has_words else constants.unvouched_odds
            else:
                odds = constants.vouched_odds
            is_strong = view.kind == "hint" or (
                leader != "links" and view.kind in ("links", "linked content")
            )
            strength = constants.strength if is_strong else constants.other_strength
            rows.append((1.0, leader_odds) if name == leader else (strength, odds))
        return _Expectations(*np.array(rows).T)

    return items.derived(("expectations", names, has_query, constants), compute)
