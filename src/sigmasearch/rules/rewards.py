"""The bandit's default rule, which needs to know neither the level nor the unit of the rewards."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sigmasearch.arrays import Vector
from sigmasearch.model.level import centred_mean, fitted_scale
from sigmasearch.model.posterior import Posterior
from sigmasearch.settings import check_number


@dataclass(frozen=True, slots=True)
class Optimistic:
    """GP-UCB with the field's level and scale fitted to the rewards: μ + scale·σ·√(width·log(t + 1))."""

    width: float = 1.0
    needs: ClassVar[str] = "numbers"

    def __post_init__(self) -> None:
        check_number("width", self.width, least=0)

    def score(self, posterior: Posterior) -> Vector:
        deviation = np.sqrt(posterior.variance)
        scale = fitted_scale(posterior)
        if scale == 0:  # Rewards that are all alike say nothing about where to look.
            return deviation
        return (
            centred_mean(posterior)
            + scale * math.sqrt(self.width * math.log(posterior.answers.round + 1)) * deviation
        )
