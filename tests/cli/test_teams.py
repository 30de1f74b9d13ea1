from pathlib import Path

from project_helpers import read_csv


def test_a_later_no_does_not_overrule_a_colleague(run):
    run("init p examples/library.ris")
    run("label p L01 yes --reviewer first")
    assert "conflict" in run("label p L01 no --reviewer second --note 'Too small'").err
    assert [conflict["id"] for conflict in run("conflicts p --json").json] == ["L01"]
    assert all(text in run("conflicts p").out for text in ("yes (first)", "no: Too small (second)"))
    assert "disagree on 1 item" in run("export p kept.csv --relevant").err
    assert [row["id"] for row in read_csv(Path("kept.csv"))] == ["L01"]

    run("resolve p L01 no --reviewer third")
    assert run("conflicts p --json").json == [] and run("status p --json").json["relevant"] == 0
    assert "--force" in run("resolve p L01 yes --reviewer first", 1).err


def test_no_command_shows_a_second_screener_the_first_answer(run, monkeypatch):
    run("init p examples/library.ris examples/database.csv --screeners 2")
    assert "--reviewer" in run("label p L01 yes", 1).err
    run("label p L01 maybe --reviewer first --note Quokka")
    monkeypatch.setenv("SIGMASEARCH_REVIEWER", "second")

    reads = [
        "next p --why",
        "find p L01 --full",
        "history p",
        "history p --log",
        "history p --reviewer first",
    ]
    reads += ["conflicts p", "status p", "merge p --list merged", "clusters p", "links p L02"]
    shown = [run(f"{line}{ending}").out for line in reads for ending in ("", " --json")]
    run("export p all.csv")
    run("report p report.html")
    shown += [Path(name).read_text(encoding="utf-8") for name in ("all.csv", "report.html")]
    assert [text for text in shown if "Quokka" in text or "maybe" in text] == []

    run("label p L01 no")
    assert "Quokka" in run("history p").out and "Cohen's kappa" in run("status p").out


def test_kept_items_go_on_to_their_full_text(run):
    run("init p examples/library.ris --full-text")
    for id, answer in [("L01", "yes"), ("L02", "maybe"), ("L03", "yes"), ("L04", "no")]:
        run(f"label p {id} {answer}")
    assert {item["id"] for item in run("next p --stage full-text -n 9 --json").json} == {"L01", "L02", "L03"}
    assert "Wrong population" in run("next p --stage full-text").err

    run("attach p L01 examples/article.pdf")
    assert "--overwrite" in run("attach p L01 examples/article.pdf", 1).err
    run("attach p L01 --save copy.pdf")
    assert Path("copy.pdf").read_bytes() == Path("examples/article.pdf").read_bytes()
    for answer in ("L01 yes", "L02 no --reason 'wrong population'", "L03 not-retrieved"):
        run(f"label p {answer} --stage full-text")
    assert "3 sought: 1 included, 1 excluded, 1 not retrieved, 0 left" in run("status p").out
    assert "no (full-text, Wrong population)" in run("history p --stage full-text").out


def test_a_second_look_reads_exclusions_again(run):
    run("init p examples/library.ris")
    for id, answer in [("L01", "yes"), ("L02", "no"), ("L04", "no")]:
        run(f"label p {id} {answer}")
    assert "--stage second-look" in run("next p --stage second-look").err
    (doubted,) = run("next p --stage second-look --json").json
    run(f"label p {doubted['id']} yes --stage second-look")
    assert "1 read again, 1 of them now kept" in run("status p").out


def test_a_name_added_later_takes_over_the_unnamed_answers_unless_denied(run):
    run("init p examples/library.ris")
    run("label p L01 yes")
    assert "sigmasearch claim p first --undo" in run("label p L01 no --reviewer first").err
    assert run("conflicts p --json").json == []
    run("claim p first --undo")
    assert len(run("conflicts p --json").json) == 1


def test_redo_brings_back_the_note(run):
    run("init p examples/library.ris")
    run("label p L02 no --note 'Only mice'")
    run("undo p")
    run("redo p")
    assert [(entry["answer"], entry["note"]) for entry in run("history p --json").json] == [
        ("no", "Only mice")
    ]


def test_an_undo_without_a_name_asks_for_one(run):
    run("init p examples/library.ris --screeners 2")
    run("label p L01 yes --reviewer first")
    assert "--reviewer" in run("undo p", 1).err


def test_asking_for_a_colleagues_history_does_not_make_you_them(run):
    run("init p examples/library.ris --screeners 2")
    run("label p L01 yes --reviewer first --note Quokka")
    for flags in ("", "--log", "--json", "--viewer second"):
        assert "Quokka" not in run(f"history p --reviewer first {flags}").out
    assert "--viewer" in run("history p --reviewer first").err
    assert "Quokka" in run("history p --reviewer first --viewer first").out


def test_giving_no_name_does_not_make_you_whoever_began_without_one(run):
    run("init p examples/library.ris")
    run("label p L01 maybe --note Quokka")
    run("label p L02 maybe --note Quokka")
    run("undo p")
    run("set p --screeners 2")
    reads = ("history p", "history p --log", "find p L01", "find p L02", "status p")
    shown = [run(f"{line} --json").out for line in reads]
    run("export p all.csv")
    shown.append(Path("all.csv").read_text(encoding="utf-8"))
    assert [text for text in shown if "Quokka" in text or "maybe" in text] == []
    assert not any(row.get("probability") for row in read_csv(Path("all.csv")))
    for line in ("undo p", "redo p", "label p L03 --note Hm"):
        assert "give your name" in run(line, 1).err

    run("claim p first")
    assert "Quokka" in run("history p --viewer first").out
