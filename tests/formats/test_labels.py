import pytest

from sigmasearch import read
from sigmasearch.errors import InputError
from sigmasearch.formats import parse_answer, parse_answers, parse_values, read_labels


@pytest.mark.parametrize(
    "text",
    [
        "id,label\n1,cat\n2,dog\n3,cat\n",
        "Label;ID\ncat;1\ndog;2\n\n CAT. ;3\n;4\n",
        "node,species\n1,cat\n2,dog\n3,cat\n1,cat\n",
        "paper,venue\n1,cat\n2,dog\n3,cat\n",
        "# id label\n1 cat\n2 dog\n3 cat\n",
        "Batch 3\n\nid,title,included,decision\n1,A,1,cat\n2,B,0,dog\n3,C,0,cat\n4,D,1,\n",
    ],
)
def test_one_set_of_labels_in_many_spellings(saved, text):
    assert read_labels(saved(text)) == {"1": "cat", "2": "dog", "3": "cat"}


@pytest.mark.parametrize("text", ["ann,yes\nbob,no\n", "ann,relevant\nbob,irrelevant\n", "ann\t1\nbob\t0\n"])
def test_the_first_row_is_not_lost_without_a_header(saved, text):
    assert parse_answers(read_labels(saved(text))) == {"ann": "yes", "bob": "no"}


def test_a_filled_in_batch(saved):
    path = saved("id,title,decision,note\n7,A,Yes,sure\n010,B,,\n99,C,no,\n")
    labels = read_labels(path, ids=["007", "010"])
    assert (labels, labels.unmatched, labels.comments) == ({"007": "Yes"}, ["99"], {"007": "sure"})
    assert labels.lines == {"007": 2}


def test_labels_of_records_get_the_ids_of_the_records(saved):
    for text in ("age,size,kind\n1,2,x\n3,4,y\n1,2,y\n", "id,title,kind\n1,A,x\n1,B,y\n,C,y\n"):
        path = saved(text)
        assert list(read_labels(path, "kind")) == read(path, label_column="kind").ids


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\na,1\na,0\n", 'line 3: "a" is labelled "0" here, but "1" on line 2'),
        ("id,label\n,1\nb,0\n", "line 2: .*no id"),
        ("id,label,included\na,1,0\n", "--label-column"),
        ("label\n1\n0\n", "no ids"),
        ("id,label\na,yes\nb,perhaps so\n", 'line 3: "perhaps so" is not an answer'),
        ("id,label\na,1\nb,0\nc,-1\n", "both 0 and -1"),
    ],
)
def test_refusals_name_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        parse_answers(read_labels(saved(text)))


@pytest.mark.parametrize(
    ("answer", "spellings"),
    [
        ("yes", ["yes", " Y ", "1", "1.0", "TRUE", True, "Included", "ｙｅｓ."]),
        ("no", ["No", "0", "0,0", False, "-1", "exclude", "Not relevant", "non-relevant"]),
        ("skip", ["skip", "Maybe", "?"]),
        (None, ["", None, "N/A", float("nan")]),
    ],
)
def test_answers(answer, spellings):
    assert [parse_answer(text) for text in spellings] == [answer] * len(spellings)


def test_values(saved):
    assert parse_values(read_labels(saved("id;value\na;1,5\nb;-2\nc;\n"))) == {"a": 1.5, "b": -2}
    with pytest.raises(InputError, match='line 3: "tall" is not a finite number'):
        parse_values(read_labels(saved("id,value\na,1\nb,tall\n")))
