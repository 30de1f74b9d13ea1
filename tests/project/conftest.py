from contextlib import ExitStack
from itertools import count

import pytest
from project_helpers import EXAMPLES, ring_of_groups

from sigmasearch.project import Project


@pytest.fixture
def create(tmp_path):
    """Project.create at a fresh path, closed after the test."""
    numbers = count()
    with ExitStack() as stack:
        yield lambda *records, **options: stack.enter_context(
            Project.create(tmp_path / f"project{next(numbers)}.sigma", *records, **options)
        )


@pytest.fixture
def graph(create):
    return create(ring_of_groups())


@pytest.fixture
def review(create):
    return create(EXAMPLES / "library.ris", EXAMPLES / "database.csv")
