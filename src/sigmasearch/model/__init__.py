"""Priors and the posterior."""
