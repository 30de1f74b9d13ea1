"""The whole-array steps of reading, each against its plain definition."""

import csv
import io

import numpy as np
import polars as pl
import pytest

from sigmasearch import Collection, read
from sigmasearch.errors import InputError
from sigmasearch.formats import LinkRows, link_matrices, read_records
from sigmasearch.formats.identity import numbering
from sigmasearch.formats.identity.hash_table import HashTable
from sigmasearch.formats.readers import delimited_layout
from sigmasearch.formats.readers.delimited_layout import regular_layout


def test_the_layout_of_regular_text_is_the_csv_modules(monkeypatch):
    monkeypatch.setattr(delimited_layout, "_BLOCK_BYTES", 128)
    random = np.random.default_rng(0)
    cells = ["", "a", "a b", '"a,b"', '"a\nb"', '"a""b"', '""', '"' + "long, " * 30 + 'end"', " a", '"a\xa0"']
    for trial in range(200):
        picks = random.choice(cells[: -2 if trial % 2 else None], (random.integers(1, 12), 3))
        text = "\n".join(",".join(row) + "\n" * (random.random() < 0.2) for row in picks).rstrip("\n")
        reader = csv.reader(io.StringIO(text))
        rows, last_lines = zip(*((row, reader.line_num) for row in reader), strict=True)

        layout = regular_layout(memoryview(text.encode()), ",", 3)

        assert layout.lines.tolist() == [0, *last_lines[:-1]]
        assert layout.is_filled.tolist() == list(map(bool, rows))
        assert layout.is_trimmed == all(cell == cell.strip() for row in rows for cell in row)


@pytest.mark.parametrize("row", ['a"b,c', '"a"b,c', 'a,"b', '"a" ,b', 'a"b",c', "a", "a,b,c", '"a,b"'])
def test_a_broken_row_is_found_wherever_it_stands(row):
    for padding in range(50, 70):
        assert regular_layout(memoryview(f"{'x' * padding},y\n{row}\nx,y".encode()), ",", 2) is None


def test_a_long_row_does_not_make_up_for_a_short_one(saved):
    with pytest.raises(InputError, match="line 4: the row has 4 cells"):
        read_records(saved("id,title,year\n1,Cats,1999\n2,Dogs\n3,Owls,and,2001\n"))


def test_rows_of_several_lines_keep_their_line_numbers(saved):
    records = read_records(saved('Export\n\nid,title\n\n1,"Cats\n\nand dogs"\n\n2," Owls"\n\n\n'))
    assert (records.lines, records.titles) == ([5, 9], ["Cats\n\nand dogs", "Owls"])


def test_an_accent_on_the_last_line_decides_the_encoding(saved):
    text = "id,title\n" + "1,Cats and dogs\n" * 20_000 + "2,Le café à côté de l'école\n"
    for encoding in ("utf-8", "cp1252"):
        assert read_records(saved(text, encoding=encoding)).titles[-1] == "Le café à côté de l'école"


def test_values_that_share_one_hash_stay_apart():
    hashes = np.random.default_rng(0).integers(6, size=(300, 2)).astype(np.uint64)
    hashes[::2, 0] += np.uint64(2**64 - 8)  # These start at the table's last slot.
    table, expected = HashTable(len(hashes)), {}
    for block in np.split(hashes, 10):
        known = len(expected)
        wanted = [expected.setdefault(tuple(row), len(expected)) for row in block.tolist()]
        numbers, firsts = table.number(block)
        assert numbers.tolist() == wanted
        assert firsts.tolist() == [wanted.index(number) for number in range(known, len(expected))]


@pytest.mark.parametrize(("spelling", "order"), [("n{}", None), ("{}", int), ("{}000000000000", int)])
def test_ends_are_numbered_by_value_or_row_by_row(monkeypatch, spelling, order):
    monkeypatch.setattr(numbering, "_BLOCK_ROWS", 64)
    pairs = np.random.default_rng(0).integers(1, 400, size=(500, 2))
    cells = [spelling.format(number) for number in pairs.ravel()]
    columns = [cells[::2], cells[1::2]]

    ids, positions = numbering.numbered_ends([pl.Series(column) for column in columns])

    ids = ids.cast(pl.String)
    assert ids.to_list() == (sorted(set(cells), key=order) if order else list(dict.fromkeys(cells)))
    assert [ids.gather(each).to_list() for each in positions] == columns


@pytest.mark.parametrize("weighting", ["amount", "log"])
@pytest.mark.parametrize("directed", [False, True])
def test_weights_follow_their_definition(weighting, directed):
    random = np.random.default_rng(0)
    (sources, targets), amounts = random.integers(30, size=(2, 900)), random.lognormal(size=900)
    amounts[:50] = 0
    sent = np.zeros((30, 30))
    np.add.at(sent, (sources, targets), amounts)
    np.fill_diagonal(sent, 0)
    totals = sent + sent.T
    weights = totals if weighting == "amount" else np.log2(1 + totals / np.median(totals[totals > 0]))

    rows = LinkRows("rows", sources, targets, amounts, weighting=weighting, directed=directed)
    links, one_way = link_matrices([rows], range(30))

    np.testing.assert_allclose(links.toarray(), weights)
    assert (links != links.T).nnz == 0 and links.data.all() and links.indices.dtype == np.int32
    assert (one_way is not None) == directed
    if directed:
        np.testing.assert_allclose(one_way.toarray() * totals, weights * sent)


def test_payments_to_oneself_have_no_effect(saved, weights):
    text = "payer,payee,amount\na,b,10\nb,c,30\n"
    assert weights(read(edges=saved(text + "a,a,900\nb,b,900\nc,c,900\n"))) == weights(
        read(edges=saved(text))
    )


def test_ids_with_equal_hashes_are_no_repeats():
    assert hash(-1) == hash(-2)
    assert Collection([-1, -2]).position(-2) == 1
