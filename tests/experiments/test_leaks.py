"""A simulation never learns from the right answers, and says what it does learn from."""

import numpy as np
import pytest
from scipy import sparse

import sigmasearch as ss
from sigmasearch.errors import InputError

RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.choice(["a", "b", "c"], 1000)
LEFT = RANDOM.random(1000) < 0.3
VALUES = RANDOM.uniform(1, 100, 1000)
NOISE = RANDOM.normal(size=1000)
ROWS = np.arange(1000)


def table(column):
    fields = {"other": np.asarray(column).tolist(), "noise": NOISE.tolist()}
    return ss.Collection(range(1000), fields=fields, feature_columns=tuple(fields))


LEAKS = {
    "in other words": (LEFT.astype(int), np.where(LEFT, "Yes", "No"), None),
    "the other way round": (LEFT, 1 - LEFT, None),
    "with two slips": (LEFT, np.where(LEFT ^ (ROWS < 2), "gone", "here"), None),
    "with gaps": (LEFT, np.where(ROWS % 4, np.where(LEFT, "gone", "here"), ""), None),
    "as a mark or a blank": (LEFT, np.where(LEFT, "x", ""), None),
    "as reasons": (LEFT, np.where(LEFT, "", CLASSES), None),
    "as class numbers": (CLASSES, np.unique(CLASSES, return_inverse=True)[1], None),
    "as one class's flag": (CLASSES, CLASSES == "b", None),
    "as a flag of those sought": (ROWS % 5, ROWS % 5 < 2, [0, 1]),
    "in other units": (VALUES, np.round(-np.log(VALUES), 4), None),
}


@pytest.mark.parametrize(("labels", "column", "relevant"), LEAKS.values(), ids=LEAKS)
def test_a_recoded_copy_is_withheld_and_named(labels, column, relevant):
    dataset = ss.Dataset(table(column), labels, relevant=relevant)

    assert (dataset.items.feature_columns, dataset.withheld) == (("noise",), ['the column "other"'])


USEFUL = {
    "a strong hint": (LEFT, LEFT ^ (ROWS < 30)),
    "a measurement that separates": (LEFT, LEFT + 0.01 * NOISE),
    "a name for each row": (LEFT, [f"person {row}" for row in ROWS]),
    "a constant beside a rare label": (ROWS < 3, np.zeros(1000)),
    "a wider class": (ROWS % 6, ROWS % 2),
    "a rare bit on the one item with some score": (np.where(ROWS, VALUES.round(), 0), ROWS == 0),
    "a close correlate": (VALUES, VALUES + NOISE),
}


@pytest.mark.parametrize(("labels", "column"), USEFUL.values(), ids=USEFUL)
def test_a_useful_column_is_kept(labels, column):
    assert ss.Dataset(table(column), labels).items.feature_columns == ("other", "noise")


def test_a_chosen_column_is_withheld_only_as_a_plain_copy():
    assert not ss.Dataset(table(np.where(LEFT, "", CLASSES)), LEFT, trusted=["Other"]).withheld
    assert ss.Dataset(table(1 - LEFT), LEFT, trusted=["Other"]).withheld


@pytest.mark.parametrize("how", ["column", "copy"])
def test_the_label_column_is_neither_text_nor_feature(how):
    columns = {"kind": CLASSES.tolist(), "size": list(map(str, ROWS))}
    items = ss.Collection(
        range(1000), texts=columns["kind"], fields=columns, feature_columns=("kind", "size")
    )

    seen = ss.Dataset(items, "kind" if how == "column" else CLASSES).items

    assert seen.feature_columns == ("size",) and seen.texts is None


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("labels", "copy"), [(VALUES, -2 * VALUES), (ROWS == 7, ROWS != 7), (CLASSES, CLASSES == "c")]
)
def test_copies_among_the_vectors_are_taken_out(form, labels, copy):
    vectors = np.column_stack([NOISE, copy, ROWS % 2]).astype(np.float32)

    dataset = ss.Dataset(ss.Collection(range(1000)).with_vectors(form(vectors)), labels)

    assert dataset.withheld == ["dimension 2 of the vectors"]
    assert (sparse.csr_array(dataset.items.vectors).toarray() == vectors[:, [0, 2]]).all()


def test_results_name_the_features_and_what_was_withheld():
    results = ss.simulate(table(1 - LEFT).with_hint("risk", NOISE), LEFT, budget=40)

    assert results.runs[0].measures["precision"] < 0.6
    assert 'Features: "noise", the hint "risk"' in repr(results) and 'away: the column "other"' in repr(
        results
    )


def test_a_table_of_nothing_but_copies_says_so():
    items = ss.Collection(range(1000), fields={"gone": LEFT.tolist()}, feature_columns=("gone",))
    with pytest.raises(InputError, match='without the column "gone"'):
        ss.simulate(items, LEFT)
