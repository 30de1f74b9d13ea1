from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from sigmasearch import read
from sigmasearch.errors import InputError
from sigmasearch.formats import ColumnChoiceError, Options, combine, read_inputs, read_links, read_records

INPUTS = Path(__file__).parent / "inputs"


def payments(count=200, column="amount"):
    random = np.random.default_rng(0)
    ends = random.integers(12, size=(2, count))
    days = pl.Series(np.sort(random.integers(19_000, 19_030, count)), dtype=pl.Int32).cast(pl.Date)
    amounts = np.round(random.lognormal(3, 3, count), 2) + 1
    return pl.DataFrame({"payer": ends[0], "payee": ends[1], column: amounts, "date": days})


@pytest.mark.parametrize("column", ["amount", "value", "weight"])
@pytest.mark.parametrize("dropped", [[], ["date"]])
def test_weights_do_not_depend_on_the_split_among_files(weights, column, dropped):
    rows = payments(column=column).drop(dropped)
    whole = weights(read(edges=rows))
    assert weights(read(edges=[rows[:7], rows[7:150], rows[150:]])) == pytest.approx(whole)
    for cumulative in ([rows[:50], rows[:120], rows], [rows, rows[:50]]):
        with pytest.warns(UserWarning, match="an earlier file had listed"):
            assert weights(read(edges=cumulative)) == pytest.approx(whole)


def test_overlapping_periods_are_not_doubled(weights):
    rows = payments()
    day = pl.col("date").cast(pl.Int32)
    with pytest.warns(UserWarning, match="earlier file"):
        parts = read(edges=[rows.filter(day < 19_020), rows.filter(day >= 19_010)])
    assert weights(parts) == pytest.approx(weights(read(edges=rows)))


def test_one_equal_row_is_no_repeat(saved, weights):
    files = [saved("source,target\na,b\nb,c\n", "1.csv"), saved("source,target\na,b\nc,d\n", "2.csv")]
    assert weights(read(edges=files))["a", "b"] == 2


def test_direction_time_and_amount_are_kept(saved):
    path = saved("from,to,amount,when\na,b,5,1970-01-02\nb,c,7,\n")
    rows = read_links(path).rows
    assert rows.directed and rows.amounts.tolist() == [5, 7]
    np.testing.assert_array_equal(rows.times, [86_400, np.nan])
    items = read(edges=path)
    assert items.directed_links[0, 1] == items.links[1, 0] > 0 == items.directed_links[1, 0]
    assert read(edges=path, directed=False).directed_links is None
    assert read(edges=saved("source,target\na,b\n")).directed_links is None


def test_events_are_linked_across_files_and_imports(saved, weights):
    rows = pl.DataFrame({"id": list("abc"), "time": ["2024-03-01"] * 3, "people": ["x;y", "y", "x;z"]})
    options = {"participant_columns": "people"}
    assert weights(read(rows[:1], rows[1:], **options)) == weights(read(rows, **options))
    first = combine(read_inputs([rows[:2]], None, None, Options(**options)))
    later = read_inputs([rows[2:]], None, None, Options(**options))
    [new] = combine(later, first.ids, set(first.ids), first.link_rows, first.events).link_rows
    assert (new.sources.tolist(), new.targets.tolist()) == ([0], [2])


@pytest.mark.parametrize(
    ("content", "items"),
    [
        ("payer,payee,amount\n1,2,5\n2,3,6\n", 3),
        ("txn_id,from_account,to_account,amount,currency,date\nt1,1,2,5,EUR,2024-01-01\nt2,2,3,6,EUR,\n", 3),
        ("# a comment\n1 2\n2 3\n", 3),
        ("Source,Target,Type,Id,Label,Weight\na,b,Directed,0,,1\nb,c,Directed,1,,1\n", 3),
    ],
)
def test_links_are_told_by_their_content(saved, content, items):
    found = read(saved(content))
    assert (len(found), found.links.nnz) == (items, 4)
    with pytest.raises(InputError, match="--edges"):
        read_records(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "from,to,subject,body\na,b,Hi there,How are you\nb,a,Hi again,Very well\n",
        "sender,receiver,amount,is_fraud\n1,2,5,0\n2,3,6,1\n",
        "x1,x2\n0.5,1.5\n1.5,2.5\n",
        "x1,x2\n1,2\n2,3\n",
        "start,end,size\n1,2,7\n2,3,9\n",
    ],
)
def test_other_tables_stay_records(saved, content):
    assert len(read_records(saved(content))) == 2


def test_a_named_column_holds_for_the_files_that_have_it(saved):
    one, other = saved("id,gist,aside\n1,cats,x\n", "1.csv"), saved("id,abstract,aside\n2,dogs,y\n", "2.csv")
    assert read(one, other, text_column="gist").texts == ["cats", "dogs"]
    assert read(one, other, text_column="gist", per_file={"2.csv": {"text_column": "aside"}}).texts[1] == "y"
    with pytest.raises(ColumnChoiceError, match='No file has a column "gits"'):
        read(one, other, text_column="gits")
    with pytest.raises(InputError, match="not among the files"):
        read(one, text_column="gist", per_file={"3.csv": {}})


@pytest.mark.parametrize(
    "option",
    [
        {"time_column": "id"},
        {"weight_column": "id"},
        {"weighting": "log"},
        {"strongest": 3},
        {"directed": True},
    ],
)
def test_an_option_with_nothing_to_act_on_is_refused(saved, option):
    with pytest.raises(InputError, match="nothing to act on"):
        read(saved("id,title\n1,Cats\n"), **option)


def test_options_for_records_need_records(saved):
    with pytest.raises(InputError, match="--text-column has nothing to act on"):
        read(edges=saved("source,target\na,b\n"), text_column="source")
    with pytest.raises(ColumnChoiceError, match='no column "day"'):
        read(edges=saved("source,target\na,b\n"), time_column="day")


def test_no_vector_is_made_up(saved):
    records, edges = saved("id,title\na,Cats\nb,Dogs\n"), saved("source,target\na,b\nb,c\n", "edges.csv")
    with pytest.raises(InputError, match="1 link end has no record"):
        read(records, edges=edges, vectors=np.eye(2))
    assert len(read(records, edges=edges, vectors=np.eye(2), unknown_ends="drop")) == 2
    assert len(read(records, edges=edges, vectors=np.eye(3))) == 3


def test_sparse_vectors(tmp_path):
    counts = sparse.csr_array([[0, 2, 0], [1, 0, 0]])
    sparse.save_npz(tmp_path / "counts.npz", counts)
    items = read(vectors=tmp_path / "counts.npz")
    assert items.ids == ["0", "1"] and (items.vectors != counts).nnz == 0


@pytest.mark.parametrize(("other", "scores"), [("0.5", [0.85, 0.125, 0.5]), ("50", [85, 12.5, 50])])
def test_a_hint_may_be_a_percentage(saved, other, scores):
    path = saved(f'id,title,judge\na,Cats,85%\nb,Dogs,"12,5 %"\nc,Owls,{other}\n')
    assert read(path, hint_column="judge").hints["judge"].tolist() == scores


def test_a_hint_is_neither_a_feature_nor_a_label(saved):
    path = saved("id,size,risk,judge\na,1,0.9,yes\nb,2,,no\nc,4,0.1,maybe\n")
    items = read(path, hint_column=["risk", "judge"])
    np.testing.assert_array_equal(list(items.hints.values()), [[0.9, np.nan, 0.1], [1, 0, 0.5]])
    assert items.feature_columns == ("size",)
    with pytest.raises(InputError, match="holds the labels"):
        read(path, hint_column="judge", label_column="judge")
    with pytest.raises(InputError, match='line 3: the hint "high"'):
        read(saved("id,size,risk\na,1,0.5\nb,2,high\n"), hint_column="risk")


def test_shared_identifiers(saved):
    path = saved("id,age,device_id,kind\na,1,D1,x\nb,2,d1; d2,x\nc,3,unknown,y\nd,4,,y\ne,5,D1,y\nf,6,D3,y\n")
    assert read_records(path).likely_shared == ("device_id",)
    held = read(path, shared_columns="device id").shared_values["device id"]
    assert (held @ held.T).toarray()[0].tolist() == [1, 1, 0, 0, 1, 0] and held[[2, 3]].nnz == 0


def test_a_pandas_index_is_kept_as_the_ids():
    frame = pd.DataFrame({"title": ["Cats", "Dogs", "Eels"]})
    assert read(frame.iloc[[2, 0]]).ids == ["2", "0"]
    assert read(frame.set_axis(pd.Index([7, 8, 9], name="accession"))).ids == ["7", "8", "9"]
    assert read(frame.set_axis(["x", "y", "z"])).ids == ["x", "y", "z"]
    assert read(frame.assign(paper_id=["p", "q", "r"])).ids == ["p", "q", "r"]
