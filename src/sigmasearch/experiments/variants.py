"""The rules and models that a study compares: making grids of them, and naming them in its results."""

import dataclasses
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from sigmasearch.errors import InputError
from sigmasearch.rules import rule_class


def grid[Variant](make: Callable[..., Variant], **choices: Any) -> list[Variant]:
    """One rule or model for each combination of the choices. A single value is held fixed.

    Args:
        make: A class of rule or model, or any function that makes one.
        **choices: For each of its parameters, a value or a list of values.

    Example:
        >>> [rule.alpha for rule in ss.grid(ss.rules.SOptTT, alpha=[0.1, 0.01], k=800)]
        [0.1, 0.01]
    """
    axes = [listed(values) for values in choices.values()]
    for name, values in zip(choices, axes, strict=True):
        if not values:
            raise InputError(f"The grid has no values for {name}.")
    return [make(**dict(zip(choices, point, strict=True))) for point in itertools.product(*axes)]


def rule_list(given: Any) -> list[Any]:
    """Rule objects from objects, classes, names and grids. None stands for the goal's default."""
    named = [rule_class(rule) if isinstance(rule, str) else rule for rule in _flattened(given)]
    return _instances(named, "rule", "score", "score(posterior) that returns one number per item")


def model_list(given: Any) -> list[Any]:
    return _instances(_flattened(given), "model", "prior", "prior(items, solver), as GaussianField has")


def parameters(variant: Any) -> dict[str, Any]:
    """A rule's or model's settings, as values that JSON and CSV can hold."""
    if dataclasses.is_dataclass(variant):
        values = {each.name: getattr(variant, each.name) for each in dataclasses.fields(variant)}
    else:
        values = getattr(variant, "__dict__", {})
    return {name: _plain(value) for name, value in values.items() if not name.startswith("_")}


def notable_parameters(variant: Any) -> tuple[str, ...]:
    """The papers' alpha and k, and every other setting that is not at its default."""
    fields = dataclasses.fields(variant) if dataclasses.is_dataclass(variant) else ()
    defaults = {each.name: _plain(each.default) for each in fields if each.name not in ("alpha", "k")}
    return tuple(name for name, value in parameters(variant).items() if (name, value) not in defaults.items())


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "shape"):
        return f"array of shape {value.shape}"
    if hasattr(value, "__name__"):
        return value.__name__
    text = repr(value)
    return type(value).__name__ if " at 0x" in text or len(text) > 300 else text


def _instances(variants: list[Any], kind: str, method: str, promise: str) -> list[Any]:
    if not variants:
        raise InputError(f"The list of {kind}s is empty. Leave it out to use the goal's default.")
    made = [variant() if inspect.isclass(variant) else variant for variant in variants]
    for variant in made:
        if variant is not None and not callable(getattr(variant, method, None)):
            raise InputError(f"{variant!r} is not a {kind}: it needs a method {promise}.")
    return made


def _flattened(given: Any) -> list[Any]:
    if hasattr(given, "score") or hasattr(given, "prior") or not _is_many(given):
        return [given]
    parts = given.values() if isinstance(given, Mapping) else given
    return [variant for part in parts for variant in _flattened(part)]


def listed(values: Any) -> list[Any]:
    """One value, or several, as a list."""
    if isinstance(values, np.ndarray):
        return values.tolist() if values.ndim == 1 else [values]
    return list(values) if _is_many(values) else [values]


def _is_many(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
