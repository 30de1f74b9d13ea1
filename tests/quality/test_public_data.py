"""The default's results on real data, pinned so that a loss of quality cannot pass unseen.

After a deliberate change to the default, run `python -m benchmarks.quality` before changing a figure here.
"""

import pytest
from reference_data import needs_data

from benchmarks.quality import variants
from benchmarks.quality.cases import accuracy, loss, precision
from sigmasearch.model.constants import DEFAULTS

pytestmark = needs_data


@pytest.mark.parametrize(
    ("measure", "name", "options", "pinned"),
    [
        (precision, "cora", {"starts": 2}, 0.756),
        (precision, "places", {"starts": 2}, 0.585),
        (loss, "scoping_COVID", {"starts": 1}, 0.151),
        (loss, "CLEF_CD008691", {"starts": 1, "quick": True}, 0.0345),
        (loss, "Donners_2021", {"starts": 2}, 0.0106),
        (accuracy, "cora with features", {"repeats": 2}, 0.824),
        (accuracy, "citeseer", {"repeats": 2}, 0.561),
        (accuracy, "places", {"repeats": 2}, 0.598),
    ],
)
def test_a_figure_on_public_data(measure, name, options, pinned):
    assert measure(*variants.load(name), DEFAULTS, **options) == pytest.approx(pinned, rel=0.04)
