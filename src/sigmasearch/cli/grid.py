"""The flags of `simulate` that say which rules and models to compare."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter

from sigmasearch.cli.options import CommaSeparated
from sigmasearch.errors import InputError


@Parameter(name="*", group="Rules and settings to compare")
@dataclass(frozen=True, kw_only=True)
class Grid:
    """Rules and settings to compare.

    Args:
        rule: A rule, such as sopt, gp-select, sigma-optimal or random; "default" is the goal's own,
            and an unknown name lists them all.
            Repeat this and the next five, or separate values with commas, to run every combination.
        alpha: The weight of exploration, for the rules that have one.
        k: The cap of sopt-tt and sopt-topk.
        regularization: The field's omega. This and the next three choose the papers' Gaussian field.
        noise_variance: The variance of one label.
        prior_mean: The mean before any label.
        normalized: Use the normalised Laplacian.
    """

    rule: CommaSeparated = ()
    alpha: CommaSeparated = ()
    k: CommaSeparated = ()
    regularization: CommaSeparated = ()
    noise_variance: CommaSeparated = ()
    prior_mean: CommaSeparated = ()
    normalized: bool = False

    def rules(self) -> list[Any]:
        from sigmasearch.experiments.variants import grid
        from sigmasearch.rules import rule_class

        choices = self._numbers("alpha", "k")
        made: list[Any] = []
        unused = set(choices)
        for name in self.rule or ["default"]:
            if name == "default":
                made.append(None)
                continue
            rule = rule_class(name)
            taken = choices.keys() & {each.name for each in dataclasses.fields(rule)}
            made += grid(rule, **{key: values for key, values in choices.items() if key in taken})
            unused -= taken
        if unused:
            raise InputError(
                f"No chosen rule has --{min(unused)}. Add one that does, such as --rule sopt-tt."
            )
        return list(dict.fromkeys(made))

    def models(self) -> list[Any] | None:
        from sigmasearch.experiments.variants import grid
        from sigmasearch.model.field.prior import GaussianField

        choices = self._numbers("regularization", "noise_variance", "prior_mean")
        return (
            grid(GaussianField, **choices, normalized=self.normalized) if choices or self.normalized else None
        )

    def _numbers(self, *names: str) -> dict[str, list[float]]:
        given = {name: dict.fromkeys(getattr(self, name)) for name in names}
        return {name: [_number(name, text) for text in texts] for name, texts in given.items() if texts}


def _number(name: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        raise InputError(
            f"--{name.replace('_', '-')} takes numbers, such as 0.1,0.01, not {text!r}."
        ) from None
    return int(value) if name == "k" and value.is_integer() else value
