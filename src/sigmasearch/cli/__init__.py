"""The `sigmasearch` command."""

from sigmasearch.cli.app import main

__all__ = ["main"]
