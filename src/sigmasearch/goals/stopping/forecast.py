"""How much reading is left, and when the audit should start. Estimates only: no guarantee rests on them."""

from dataclasses import dataclass

import numpy as np

from sigmasearch.goals.stopping.counting import log_choose
from sigmasearch.goals.stopping.evidence import NEEDED, STAKES, WEIGHTS, shortfall
from sigmasearch.goals.stopping.trail import Trail

FEWEST_PICKS = 20
WINDOW = 0.4
DECAY = 2.0


@dataclass(frozen=True, slots=True)
class Forecast:
    """The cheapest way to a confirmed stop: so many more picks, and then so many draws."""

    picks: int
    draws: int


def forecast(trail: Trail, target: float) -> Forecast | None:
    """Try a range of further picks before the audit, and keep the one with the least reading in all."""
    found, unjudged = int(trail.counts[1]), trail.items - trail.judged
    picks, draws = trail.picked_answer, trail.drawn_answer[~trail.unanswered]
    if not unjudged or not found or len(picks) + len(draws) < FEWEST_PICKS:
        return None
    window = max(int(WINDOW * len(picks)), 1)
    rate = (picks[len(picks) - window :].sum() + 0.5) / (window + 1)
    more = unjudged * np.linspace(0, 1, 33)[:-1] ** 2
    read = max(trail.judged, 1)

    def ahead(extra: np.ndarray) -> np.ndarray:
        return rate * (read - window / 2) ** 2 * (1 / read - 1 / (read + extra))

    hidden = ahead(np.array(unjudged))
    effort, hits = float((1 / trail.pool).sum()), int(draws.sum())
    scale = (1 + hits) / (1 + hidden * np.expm1(effort))
    gained = scale * ahead(more)
    share = audit_share(found + gained, scale * hidden - gained, target, effort, hits)
    best = int(np.argmin(more + share * (unjudged - more)))
    return Forecast(round(more[best]), int(np.ceil(share[best] * (unjudged - more[best]))))


def audit_share(found: np.ndarray, hidden: np.ndarray, target: float, effort: float, hits: int) -> np.ndarray:
    """The share of the pool that an audit must draw, if it meets the hidden items at their average rate."""
    share = np.linspace(0, 1, 65)[1:-1] ** 2
    met = hidden[:, None] * share
    missing = shortfall(np.round(found[:, None] + met), target)[..., None]
    met = (met + hits)[..., None]
    bets = STAKES * missing
    cost = log_choose(missing + met, met) - log_choose(missing - bets + met, met)
    evidence = (WEIGHTS * np.exp(np.minimum(bets * (effort - np.log1p(-share))[:, None] - cost, 50))).sum(-1)
    enough = evidence >= np.exp(NEEDED)
    return np.where(enough.any(axis=1), share[enough.argmax(axis=1)], 1.0)
