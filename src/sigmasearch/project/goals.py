"""The goal object that a project's settings stand for."""

from dataclasses import replace
from typing import Any

import sigmasearch
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.project.settings import Settings


def new_goal(items: Collection, settings: Settings, classes: tuple[str, ...]) -> Any:
    options: dict[str, Any] = {"seed": settings.seed, "rule": _named_rule(settings.rule)}
    if settings.goal == "search":
        return sigmasearch.Search(items, query=settings.query or None, **options)
    if settings.goal == "regress":
        return sigmasearch.Regression(items, **options)
    # Until two classes have been seen, unnamed ones stand in. No stored answer is a number object.
    options["classes"] = [*classes, *range(2 - len(classes))]
    return (sigmasearch.Survey if settings.goal == "survey" else sigmasearch.Classification)(items, **options)


def check_rule(settings: Settings) -> None:
    """Refuse a rule that does not exist or cannot serve the goal, before it is stored."""
    if settings.rule:
        new_goal(Collection.from_edges([(0, 1)]), replace(settings, query=""), ())


def _named_rule(name: str) -> Any:
    if not name:
        return None
    from sigmasearch.rules import BY_NAME

    if name not in BY_NAME:
        raise InputError(f'There is no rule "{name}". Choose from: {", ".join(BY_NAME)}.')
    try:
        return BY_NAME[name]()
    except TypeError:
        raise InputError(f'The rule "{name}" needs parameters, which a project does not set.') from None
