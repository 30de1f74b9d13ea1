"""The public data sets, which are not part of the repository."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("SIGMASEARCH_DATA", Path(__file__).parents[2] / "shared" / "data"))

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public data sets are absent; set SIGMASEARCH_DATA to their folder"
)
