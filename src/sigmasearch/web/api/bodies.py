"""What request bodies have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Body(BaseModel):
    """A misspelt field is refused, where ignoring it could lose a note or a reviewer's name."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)


class ByReviewer(Body):
    reviewer: Annotated[str, Field(max_length=100)] = ""
    """The reviewer's name. Reviewers with different names get different items."""


class Once(ByReviewer):
    key: Annotated[str, Field(min_length=1, max_length=200)]
    """Any string not used before, such as a UUID. Repeated with the same key, a request adds nothing."""
