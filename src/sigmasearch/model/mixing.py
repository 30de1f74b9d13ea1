"""Share a prediction between the field and the other views, by how well each did on left-out answers."""

from collections.abc import Callable

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.model.posterior import Posterior
from sigmasearch.model.views.agreement import link_merit, standing_of
from sigmasearch.model.views.sources import CONTENT, LINKS

DEVIATIONS = np.linspace(-2.5, 2.5, 9)


def first_field_share(posterior: Posterior) -> float:
    """The field's share before any answer."""
    items, constants = posterior.prior.items, posterior.prior.constants
    vouched = standing_of(items, constants).vouched
    has_content = any(source.kind in CONTENT for source in vouched)
    share = constants.field_share_beside_content if has_content else constants.field_share
    return share * (link_merit(items, constants) if LINKS in vouched else constants.unvouched_weight)


def steering_field(posterior: Posterior) -> Posterior | None:
    """The field beside the views, if picks are to go by it too.

    Where its share is small, as it is beside content that follows the links, it adds nothing to the picks
    and would cost a solve for each.
    """
    if posterior.field is None or first_field_share(posterior) <= posterior.prior.constants.field_share / 2:
        return None
    return posterior.field


def field_share(posterior: Posterior, log_likelihoods: Callable[[Vector], Vector]) -> float:
    """The posterior mean of the field's share, given the log likelihood of each share that is tried."""
    first = first_field_share(posterior)
    odds = first / (1 - first) * np.exp(posterior.prior.constants.weight_spread * DEVIATIONS)
    shares = odds / (1 + odds)
    log_chances = log_likelihoods(shares) - DEVIATIONS**2 / 2
    return float(np.average(shares, weights=np.exp(log_chances - log_chances.max())))


def parts(posterior: Posterior, share: float) -> list[tuple[float, Posterior]]:
    """The posteriors that a prediction is mixed from, with their shares."""
    return (
        [(1.0, posterior)] if posterior.field is None else [(1 - share, posterior), (share, posterior.field)]
    )
