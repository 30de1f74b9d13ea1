"""Estimate the share of each class."""

from sigmasearch.goals.classification import Classification


class Survey(Classification):
    """Ask for the item whose class says most about the class shares, and read them with `proportions`."""
