"""Flags that several commands share."""

import os
from dataclasses import dataclass, fields
from typing import Any

from sigmasearch.formats.options import Options


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """How to read files, where the usual column names and conventions do not settle it."""

    def keywords(self) -> dict[str, Any]:
        """The same as keywords of `sigmasearch.read`."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def who(reviewer: str | None) -> str:
    """The reviewer named by --reviewer, or else by the environment."""
    return os.environ.get("SIGMASEARCH_REVIEWER", "") if reviewer is None else reviewer
