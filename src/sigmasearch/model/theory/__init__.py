"""The quantities in the two papers' theory, as functions."""

from sigmasearch.model.theory.regret import cumulative_regret

__all__ = ["cumulative_regret"]
