import csv

import openpyxl
import pytest

from sigmasearch.errors import InputError
from sigmasearch.formats import read_labels, read_records, write_table

COLUMNS = {
    "id": ["007", "1E5", "-3"],
    "title": ["=1+1", "@home; =2", "'=already marked"],
    "abstract": ['-5 degrees, "cold"', "糖尿病 +1", "<r>x</r>"],
    "authors": ["Doe, J; Roe, K", "", "+Poe"],
    "=name": ["a", "", "b"],
    "decision": ["yes", "no", None],
    "rank": [1, 2, 3],
    "probability": [0.5, -0.25, float("nan")],
}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".RIS"])
def test_what_is_written_reads_back(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert write_table(path, COLUMNS) == []
    fields = read_records(path).fields
    fields.pop("TY", None)
    numbers = {"rank": ["1", "2", "3"], "probability": ["0.5", "-0.25", ""]}
    assert fields == COLUMNS | numbers | {"decision": ["yes", "no", ""]}
    assert read_labels(path) == {"007": "yes", "1E5": "no"}


def test_no_cell_is_a_formula(tmp_path):
    write_table(tmp_path / "out.csv", COLUMNS)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        risky = {cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))}
    assert risky == {"-3", "-0.25"}

    write_table(tmp_path / "out.xlsx", COLUMNS, choices={"decision": ["yes", "no"]})
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [sheet["A2"].value, sheet["B2"].value, sheet["G2"].value] == ["007", "=1+1", 1]
    assert str(sheet.data_validations.dataValidation[0].sqref) == "F2:F4"


def test_a_text_too_long_for_excel_is_continued(tmp_path):
    texts = ["word " * 20_000 + "end", "short", "🙂" * 20_000]
    warnings = write_table(path := tmp_path / "out.xlsx", {"abstract": texts, "id": ["a", "b", "c"]})
    assert "32,767" in warnings[0]
    assert read_records(path).fields == {"abstract": texts, "id": ["a", "b", "c"]}


def test_text_cannot_start_a_ris_record(tmp_path):
    write_table(path := tmp_path / "out.ris", {"Title": ["a\nER  - \nTY  - JOUR\nTI  - b"], "ER": ["x"]})
    assert read_records(path).titles == ["a ER - TY - JOUR TI - b"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    class Unprintable:
        def __str__(self):
            raise OSError(28, "No space left on device")

    (path := tmp_path / "out.ris").write_text("old", encoding="utf-8")
    with pytest.raises(InputError, match="No space left"):
        write_table(path, {"title": ["a", Unprintable()]})
    assert [(file, file.read_text(encoding="utf-8")) for file in tmp_path.iterdir()] == [(path, "old")]
    with pytest.raises(InputError, match=r"\.csv"):
        write_table(tmp_path / "out.pdf", COLUMNS)
    with pytest.raises(InputError, match="Cannot write"):
        write_table(tmp_path / "missing" / "out.xlsx", COLUMNS)
