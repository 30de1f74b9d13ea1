import shutil
from pathlib import Path

import numpy as np
from project_helpers import INPUTS, read_csv, write_csv
from scipy import sparse


def test_a_dry_run_describes_each_file_and_writes_nothing(run):
    shown = run("init p examples/payments.csv examples/database.csv --dry-run").out
    assert "payments.csv: links" in shown and "database.csv: records" in shown
    assert "1 yes, 1 no" in shown and '--label-column "included"' in shown
    assert [path.name for path in Path().iterdir()] == ["examples"]

    run("init p examples/library.ris")
    before = Path("p").read_bytes()
    assert run("add p examples/update.ris --dry-run --json").json["summary"]["report"]["items"] == 10
    assert Path("p").read_bytes() == before


def test_an_import_is_undone_but_work_on_it_only_by_force(run):
    run("init p examples/library.ris")
    run("add p examples/database.csv")
    run("label p D03 yes")
    assert "--force" in run("undo p --import", 1).err
    run("undo p --import --force")
    assert run("status p --json").json["records"] == 8
    assert [each["undone"] for each in run("history p --imports --json").json] == [True, False]


def test_whole_files_bring_their_decision_at_either_stage(run):
    run("init p --excluded examples/update.ris --reviewer first")
    assert run("status p --json").json["reviewers"] == {"first": 3}

    run("init q --included examples/library.ris --stage full-text")
    status = run("status q --json").json
    assert status["relevant"] == status["full_text"]["included"] == 8


def test_every_merge_is_listed_and_can_be_parted_for_good(run):
    run("init p examples/library.ris examples/database.csv")
    listed = run("merge p").out
    proposed, _, merged = listed.partition("Merged: 1")
    assert "D05" in proposed and all(text in merged for text in ("D01", "Example Study Group", "2016"))

    run("merge p --undo D01")
    run("merge p L03 D05 --not-same")
    assert run("merge p --all").out == "Merged 0 pairs.\n"
    assert len(run("merge p --list apart --json").json) == 2
    assert run("status p --json").json["items"] == 16


def test_a_sheet_without_ids_finds_its_records_and_names_the_rows_that_do_not(run):
    shutil.copytree(INPUTS / "identity", "inputs")
    run("init p inputs/second.csv")
    run("label p --file inputs/titles-screened.csv")
    assert run("status p --json").json["counts"] == {"yes": 1, "no": 1}

    write_csv(Path("more.csv"), "Title,Decision", [("A study that the project lacks", "yes")])
    error = run("label p --file more.csv", 1).err
    assert all(text in error for text in ("more.csv", "2", "A study that the project lacks"))


def test_hints_come_with_the_records_or_later_and_decide_nothing(run):
    rows = [(f"r{n}", f"Study {n} of sleep", n / 10) for n in range(8)]
    write_csv(Path("scored.csv"), "id,title,score", rows)
    write_csv(Path("later.csv"), "id,judge", [("r1", 0.9), ("r2", 0.1)])
    assert 'hint "score" for 8' in run("init p scored.csv --hint-column score").out
    assert 'hint "judge" for 2' in run("add p --hints later.csv --hint-column judge").out
    assert run("status p --json").json["judged"] == 0


def test_a_file_of_hints_needs_its_column_named_only_if_it_has_several(run):
    write_csv(Path("one.csv"), "id,judge", [("L01", 0.9), ("L02", 0.1)])
    write_csv(Path("two.csv"), "id,judge,other", [("L01", 0.9, 3), ("L02", 0.1, 4)])
    # An option for the records is not asked of the hints.
    assert 'hint "judge" for 2' in run("init p examples/library.ris --text-column title --hints one.csv").out
    assert 'Choose from "judge", "other" with --hint-column' in run("add p --hints two.csv", 1).err
    assert 'no column "otter"' in run("add p --hints two.csv --hint-column judge,otter", 1).err


def test_scores_that_are_added_as_records_are_pointed_out(run):
    run("init p examples/library.ris")
    write_csv(Path("scores.csv"), "id,judge", [(f"L0{n}", n / 10) for n in range(1, 9)])
    assert "import it as --hints" in run("add p scores.csv --dry-run").out
    assert "--hints" not in run("add p examples/update.ris").out


def test_an_npz_file_is_vectors_unless_it_is_square(run):
    sparse.save_npz("bits.npz", sparse.csr_array(np.eye(14, 20)))
    sparse.save_npz("links.npz", sparse.csr_array(np.eye(14, k=1)))
    assert "Stored 14 vectors of 20 numbers" in run("init p examples/accounts.csv bits.npz").out
    assert "14 items and 13 links" in run("init q links.npz").out


def test_a_batch_of_values_says_why_it_records_nothing(run):
    run("init p examples/recipes.csv --goal maximize")
    write_csv(Path("beside.csv"), "id,decision,rise", [("R01", "", 7), ("R02", "", 4)])
    assert "--label-column" in run("label p --file beside.csv").err
    write_csv(Path("failed.csv"), "id,decision", [("R01", 7), ("R02", "failed")])
    assert "write skip. Nothing was recorded" in run("label p --file failed.csv", 1).err

    assert run("label p --file beside.csv --label-column rise").err == ""
    assert ", give or take " in run("next p --why").out
    assert run("find p R01").out.splitlines()[1].split(None, 2) == ["R01", "7", "180, 50, 60"]


def test_flags_that_would_do_nothing_are_refused(run):
    run("init p examples/library.ris")
    assert "--release" in run("next p --release --save batch.csv", 1).err
    assert "--why" in run("next p --why --save batch.csv", 1).err
    assert "--review" in run("demo --project mine.sigma", 1).err
    assert "review.sigma examples/library.ris`" in run("init examples/library.ris", 1).err


def test_the_lowest_values_are_found_from_batches_of_spreadsheets(run):
    def score(row):
        return -9000 + (int(row["heat"]) - 30) ** 2

    write_csv(Path("settings.csv"), "id,heat", [(f"s{n}", n) for n in [*range(0, 100, 2), *range(1, 100, 2)]])
    run("init p settings.csv --goal minimize")
    for _ in range(4):
        run("next p -n 6 --save batch.csv --overwrite")
        batch = read_csv(Path("batch.csv"))
        filled = [(row | {"decision": score(row)}).values() for row in batch]
        run(f"label p --file {write_csv(Path('batch.csv'), ','.join(batch[0]), filled)}")

    shown = run("status p").out
    assert shown.partition("lowest")[2].split()[1:3] == ["s30", "-9000"]
    assert "recall" not in shown + run("set p").out
