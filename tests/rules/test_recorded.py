import pytest
from reference_data import DATA, needs_data

from benchmarks.recorded import shortfalls

RUNS = [
    f"{graph}-{rule}" for graph in ("toy", "places", "citations") for rule in ("gp-select", "sopt", "sopt-tt")
]


@needs_data
@pytest.mark.parametrize("name", RUNS[:-1])  # No GP-SOPT.TT runs were recorded on citations.
def test_the_authors_picks_have_our_best_score(name):
    assert max(shortfalls(DATA / "recorded" / f"{name}.npz", every=47)) <= 1e-9
