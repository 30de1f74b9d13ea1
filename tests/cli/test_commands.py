import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from project_helpers import read_csv, write_csv

from sigmasearch.cli import app

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"
NAMES = [name for name in app.command_line() if not name.startswith("-")]
PROJECT_COMMANDS = [name for name in NAMES if name not in ("demo", "simulate", "review")]


def in_a_process(*arguments, **environment):
    line = [sys.executable, *arguments]
    return subprocess.run(line, capture_output=True, check=True, env=os.environ | environment)


def examples(name):
    about = app.command_line()[name].default_command.__doc__.partition("For example:")[2]
    return re.findall(r"^ +(sigmasearch .*)", about, re.MULTILINE)


def test_a_whole_review(run):
    assert "1 duplicate" in run("init p examples/library.ris --seed 1 examples/database.csv").out
    run("label p L01 yes")
    batch = run("next p -n 3 --json").json
    assert len({item["id"] for item in batch}) == 3 and re.search(r"sleep|\bnap", batch[0]["text"].lower())
    shown = run("next p")
    assert shown.out.startswith(f"id: {batch[0]['id']}\n") and "sigmasearch label" in shown.err
    for item, answer in zip(batch, ("y", "skip", "NO"), strict=True):
        run(f"label p {item['id']} {answer}")
    assert batch[2]["id"] in run("undo p").out
    run("add p examples/update.ris")
    status = run("status p --json").json
    assert [status[key] for key in ("items", "judged", "relevant", "skipped")] == [17, 2, 2, 1]
    run("export p out.csv")
    decisions = {row["id"]: row["decision"] for row in read_csv(Path("out.csv"))}
    assert len(decisions) == 19 and [decisions[item["id"]] for item in batch] == ["yes", "skip", ""]


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_help_examples_and_a_place_in_the_manual(run, name):
    arguments = app.command_line()[name].assemble_argument_collection(parse_docstring=True)
    assert f" {name} " in run("--help").out
    assert f"sigmasearch {name}" in run(f"{name} --help").out.partition("For example:")[2]
    assert all(each.parameter.help for each in arguments if each.show)
    assert f"`sigmasearch {name}" in MANUAL.read_text(encoding="utf-8")


def test_the_examples_in_the_help_run(run):
    for name in PROJECT_COMMANDS:
        for line in examples(name):
            assert run(line.removeprefix("sigmasearch ")) != (0, "", "")
    assert read_csv(Path("decisions.csv"))[0]["decision"] == "yes"


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("stauts p", 2, 'Did you mean "status"'),
        ("next p -n many", 2, "--help"),
        ("init q examples/library.ris --goal find", 2, "classify"),
        ("next p -n 0", 1, "at least 1"),
        ("next missing", 1, "sigmasearch init"),
        ("status examples/database.csv", 1, "not a sigmasearch project"),
        ("label p 7 yes", 1, 'look like "001"'),
        ("label p 007 perhaps", 1, "yes, no or skip"),
        ("label p 007", 1, "an id and an answer"),
        ("label 007 yes", 1, "`sigmasearch label PROJECT ID yes`"),
        ("label p yes 007", 1, "`sigmasearch label p 007 yes`"),
        ("undo p", 1, "nothing to undo"),
        ("init p examples/library.ris", 1, "--overwrite"),
        ("init examples/library.ris examples/database.csv", 1, "Name the new project first"),
        ("init q", 1, "nothing to read"),
        ("init q missing.csv", 1, "no file missing.csv"),
        ("init nowhere/q examples/library.ris", 1, "no folder"),
        ("init q examples/library.ris --classes a,b", 1, "classify and survey"),
        ("init q examples/library.ris --target 95", 1, "such as 0.95"),
        ("init q examples/library.ris --rule best", 1, "greedy"),
        ("export p out.pdf", 1, ".xlsx"),
        ("export p examples/accounts.csv", 1, "--overwrite"),
        ("merge p 007", 1, "two ids"),
        ("merge p --not-same", 1, "two ids"),
        ("init q --edges examples/payments.csv --query fraud", 1, "these items have none"),
        ("init q examples/library.ris --rule impact", 1, "links"),
        ("init q examples/library.ris --screeners 3", 1, "1 or 2"),
        ("init q examples/library.ris --stage full-text", 1, "--included"),
        ("init q missing.csv --dry-run", 1, "no file missing.csv"),
        ("label p 007 yes --stage full-text", 1, "not been kept"),
        ("resolve p 007 yes", 1, "not in conflict"),
        ("redo p", 1, "nothing to redo"),
        ("undo p --import", 1, "first import"),
        ("undo p 3", 1, "--import"),
        ("attach p 007 examples/accounts.csv", 1, "not a PDF"),
        ("attach p 007 --remove", 1, "no PDF"),
        ("clusters p --neighbours", 1, "--save"),
    ],
)
def test_errors_name_the_fix_on_stderr(run, line, status, advice):
    run("init p --edges examples/payments.csv")
    outcome = run(line, status)
    assert (
        (outcome.out == "" or "--dry-run" in line)
        and outcome.err.startswith("Error: ")
        and advice in outcome.err
    )
    assert not Path("q").exists()


def test_a_fault_shows_no_traceback(run, monkeypatch):
    monkeypatch.delenv("SIGMASEARCH_DEBUG")
    monkeypatch.setattr(app, "command_line", lambda *_: 1 / 0)
    assert "SIGMASEARCH_DEBUG" in run("status p", 1).err


def test_negative_numbers_and_odd_ids_are_arguments(run):
    write_csv(Path("links.csv"), "source,target", [("007", "-5"), ("-5", "-x"), ("-x", "1e3")])
    run("init p --edges links.csv --goal regress")
    for arguments in ("007 -3.5", "-5 -1e-3 --note low", "--note odd -- -x -2,5", "--reviewer first 1e3 -.5"):
        run(f"label p {arguments}")
    answers = {entry["id"]: entry["answer"] for entry in run("history p --json").json}
    assert answers == {"007": "-3.5", "-5": "-0.001", "-x": "-2.5", "1e3": "-0.5"}


def test_a_note_may_start_with_a_dash_but_is_never_a_flag(run):
    run("init p --edges examples/payments.csv")
    run("label p 007 yes --note '- only [1, 2]'")
    run("label p 008 yes --note --reviewer first", 2)
    assert [entry["note"] for entry in run("history p --json").json] == ["- only [1, 2]"]


def test_users_text_cannot_steer_the_terminal(run):
    title = "[bold red]Owls[/] \x1b[2J\x1b]0;title\x07 {0} 100%s\u202e\x9b"
    write_csv(Path("odd.csv"), "id,title", [("a; echo", title)])
    run("init p odd.csv")
    lines = ("next p", "find p owls", "label p 'a; echo' yes --note '\x1b[31m'", "history p", "undo p")
    outcomes = [run(line) for line in lines]
    for outcome in outcomes:
        assert "[bold red]Owls[/]" in outcome.out
        assert not set(outcome.out + outcome.err) & set("\x1b\x07\u202e\x9b")
    assert run("next p --json").json[0]["title"] == title


def test_any_text_can_be_shown_on_a_windows_console(run):
    write_csv(Path("scripts.csv"), "id,title", [("1", "Größe 睡眠 Σ")])
    run("init p scripts.csv")
    shown = in_a_process("-m", "sigmasearch", "find", "p", "grosse", PYTHONIOENCODING="cp1252").stdout
    assert shown.decode("cp1252").strip().endswith(r"Größe \u7761\u7720 \u03a3")


def test_help_label_and_undo_load_no_heavy_library(run):
    run("init p --edges examples/payments.csv")
    script = (
        "import sys; from sigmasearch.cli import main\n"
        "for line in ('--help', 'init --help', 'label p 007 yes', 'undo p'): assert main(line.split()) == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = set(in_a_process("-c", script).stderr.decode().split())
    assert "sqlite3" in loaded and not loaded & {"numpy", "scipy", "polars", "numba"}


def test_reviewers_are_named_by_flag_or_environment(run, monkeypatch):
    run("init p --edges examples/payments.csv")
    first = run("next p --json --reviewer first").json[0]["id"]
    monkeypatch.setenv("SIGMASEARCH_REVIEWER", "second")
    second = run("next p --json").json[0]["id"]
    run(f"label p {second} no")
    assert first != second and run("status p --json").json["reviewers"] == {"second": 1}
    run("next p -n 99")
    assert "With other reviewers: 13 items" in run("next p --reviewer third").err
    run("next p --release --reviewer first")
    assert run("next p --json --reviewer third").json[0]["id"] == first


def test_a_batch_with_a_strange_id_records_the_rest_and_fails(run):
    run("init p --edges examples/payments.csv")
    Path("batch.csv").write_text("ID;Decision\n7;Yes\n99;no\n", encoding="utf-8")
    outcome = run("label p --file batch.csv", 1)
    assert "Recorded 1 judgement" in outcome.out and "99" in outcome.err
    assert run("history p --json").json[0]["id"] == "007"


def test_a_survey_shows_estimates_and_audited_intervals(run):
    run("init p --edges examples/payments.csv --goal survey --classes 'ring, other'")
    run("audit p")
    for item in run("next p -n 6 --json").json:
        run(f"label p {item['id']} {'ring' if 7 <= int(item['id']) <= 10 else 'other'}")
    shown = run("status p").out
    assert "model's estimate" in shown and shown.count("% to ") >= 2


def test_merging_all_leaves_pairs_with_different_decisions_apart(run):
    run("init p examples/library.ris examples/database.csv")
    run("label p L03 yes")
    run("label p D05 no")
    assert "same decision first" in run("merge p L03 D05", 1).err
    assert "Merged 0 pairs.\nLeft 1 pair" in run("merge p --all").out
    run("undo p")
    assert run("merge p --all").out == "Merged 1 pair.\n"
    assert run("status p --json").json["items"] == 14


def test_next_can_say_why(run):
    run("init p examples/library.ris")
    run("label p L01 yes")
    assert "L01 (yes)" in run("next p --why").out
    assert 0 < run("next p --why --json").json[0]["reason"]["probability"] < 1


def test_a_simulation_takes_the_one_column_of_labels(run):
    rows = [(n, f"{'cats purr' if n % 3 else 'dogs bark'} {n}", int(n % 3 == 0)) for n in range(9)]
    write_csv(Path("one.csv"), "id,title,label", rows)
    outcome = run("simulate one.csv --json")
    assert 'the column "label"' in outcome.err
    assert outcome.json["datasets"][0]["relevant"] == 3
    write_csv(Path("two.csv"), "id,title,label,included", [(*row, 0) for row in rows])
    assert "--label-column" in run("simulate two.csv", 1).err


def test_what_was_passed_over_in_a_file_of_decisions_is_said(run):
    run("init p examples/library.ris")
    Path("answers.csv").write_text("id,decision\nL01,no\nid,decision\nL02,no\n", encoding="utf-8")
    assert "repeats of the header" in run("add p --labels answers.csv --dry-run").out
    assert "Warning: answers.csv: Skipped 1 repeats of the header" in run("label p --file answers.csv").err


@pytest.mark.parametrize("abstract", ["AB  - Moss grows on roofs.\n", ""])
def test_next_shows_what_a_screener_needs_and_the_rest_on_request(run, abstract):
    tags = "PMID- 1\nOWN - NLM\nSTAT- MEDLINE\nDP  - 2020 Mar\nTI  - On moss\n"
    more = "FAU - Alder, Ann\nJT  - Journal of Roofs\nMH  - Bryophyta\n"
    Path("found.nbib").write_text(tags + abstract + more, encoding="utf-8")
    run("init p found.nbib")
    shown = run("next p").out
    assert all(words in shown for words in ("On moss", "Alder, Ann", "Journal of Roofs", "2020", "--full"))
    assert "NLM" not in shown and "STAT" not in shown
    assert ("Moss grows" if abstract else "Bryophyta") in shown
    assert all("NLM" in run(line).out for line in ("next p --full", "next p --json", "find p moss --full"))


def test_next_shows_every_column_of_a_row_without_text(run):
    Path("people.csv").write_text("id,AGE,BMI\na,31,22.5\nb,47,27.1\nc,52,24.0\n", encoding="utf-8")
    run("init p people.csv")
    assert "BMI" in run("next p").out
