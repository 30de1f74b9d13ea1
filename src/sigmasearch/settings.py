"""Checks for the numbers that users set."""

import math
from numbers import Integral, Real

from sigmasearch.errors import InputError


def check_number(
    name: str, value: object, *, least: float = -math.inf, infinite: bool = False, whole: bool = False
) -> None:
    kind = "a whole number" if whole else "a number" if infinite else "a finite number"
    number = float(value) if isinstance(value, Real) else math.nan
    fractional = (
        whole and not isinstance(value, Integral) and math.isfinite(number) and not number.is_integer()
    )
    if not number >= least or (math.isinf(number) and not infinite) or fractional:
        limit = f" of at least {least:g}" if least > -math.inf else ""
        raise InputError(f"{name} must be {kind}{limit}, but it is {value!r}.")


def check_target(target: float) -> None:
    if not 0 < target <= 1:
        raise InputError(f"The recall target must be above 0 and at most 1, such as 0.95, not {target}.")
