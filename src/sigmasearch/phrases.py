"""Wording that messages in several layers share."""

import math


def counted(count: int, one: str, many: str = "") -> str:
    """For example "1 item" and "1,200 items"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """For example "95%" and "99.5%"."""
    return f"{100 * share:.6g}%"


def percent_range(low: float, high: float) -> str:
    """For example "12.3% to 20.0%". It is rounded outwards, so that it never looks narrower than it is."""
    return f"{math.floor(1000 * low + 1e-9) / 10:.1f}% to {math.ceil(1000 * high - 1e-9) / 10:.1f}%"
