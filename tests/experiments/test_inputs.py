"""`simulate` takes what `init` takes."""

import json
from pathlib import Path

import pytest
from project_helpers import INPUTS, write_csv

import sigmasearch as ss
from sigmasearch.cli import main
from sigmasearch.cli.app import command_line

TOPICS = ["sleep and memory", "salt in the diet", "running shoes"]
TITLES = [f"Study {word} of {TOPICS[n % 3]}" for n, word in enumerate("abcdefghijkl")]
RELEVANT = {f"r{n}" for n in range(0, 12, 3)}


@pytest.fixture(autouse=True)
def search_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(f"r{n}", title, f"About {title.lower()}.") for n, title in enumerate(TITLES)]
    write_csv(Path("search.csv"), "id,title,abstract", rows)
    write_csv(Path("included.csv"), "title", [[title] for title in TITLES[::3]])
    write_csv(Path("excluded.csv"), "title", [[title] for title in TITLES[1::3]])


def labels(dataset):
    return dict(zip(dataset.items.ids, dataset.labels, strict=True))


def with_label(dataset, wanted):
    return {id for id, label in labels(dataset).items() if label == wanted}


def test_init_has_no_flag_for_an_input_that_simulate_lacks():
    def flags(command):
        app = command_line()
        arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
        return {name for argument in arguments for name in argument.names if name.startswith("--")}

    only_for_people = "classes criteria screeners full-text target dry-run stage reviewer"
    assert flags("init") - flags("simulate") == {f"--{name}" for name in only_for_people.split()}


def test_lists_of_included_and_excluded_records_are_matched_by_title():
    dataset = ss.Dataset.read("search.csv", included="included.csv", excluded="excluded.csv")
    assert with_label(dataset, "yes") == RELEVANT
    assert (len(with_label(dataset, "no")), len(with_label(dataset, None))) == (4, 4)


def test_beside_included_records_alone_the_rest_count_as_excluded(capsys):
    assert main(["simulate", "search.csv", "--included", "included.csv", "--json"]) == 0
    printed = capsys.readouterr()
    (facts,) = json.loads(printed.out)["datasets"]
    assert (facts["items"], facts["labelled"], facts["relevant"]) == (12, 12, 4)
    assert "Took the other 8 items as excluded" in printed.err


def test_a_list_of_data_sets_takes_them_too(capsys):
    Path("study.toml").write_text('[one]\nincluded = "included.csv"\nexcluded = ["excluded.csv"]\n')
    assert main(["simulate", "--datasets", "study.toml", "--json"]) == 0
    (facts,) = json.loads(capsys.readouterr().out)["datasets"]
    assert (facts["items"], facts["relevant"]) == (8, 4)


@pytest.mark.parametrize("answers", [TOPICS, ["0.5", "-2", "7"], ["1", "0", "0"]])
def test_labels_without_ids_find_their_records(answers):
    rows = [(title, answers[n % 3]) for n, title in enumerate(TITLES)]
    dataset = ss.Dataset.read("search.csv", labels=write_csv(Path("labels.csv"), "title,label", rows[::-1]))
    assert labels(dataset) == {f"r{n}": answers[n % 3] for n in range(12)}


def test_a_table_with_neither_ids_nor_titles_can_be_its_own_file_of_labels():
    table = write_csv(Path("table.csv"), "size,age,label", [(n + 0.5, 7 * n, n % 2) for n in range(6)])
    assert ss.Dataset.read(table, labels=table).labels == list("010101")


def test_hints_without_ids_find_their_records():
    write_csv(Path("labels.csv"), "id,label", [(f"r{n}", n % 3) for n in range(12)])
    write_csv(Path("hints.csv"), "title,judge", [(title, n) for n, title in enumerate(TITLES)][::-1])
    dataset = ss.Dataset.read("search.csv", labels="labels.csv", hints="hints.csv")
    assert dataset.items.hints["judge"].tolist() == list(range(12))


def test_another_tools_votes_are_labels():
    assert ss.Dataset.read(INPUTS / "formats/rayyan.csv", label_column="rayyan").labels == [
        "yes",
        "no",
        "yes",
    ]


def test_a_project_is_replayed_on_its_decisions(capsys):
    with ss.Project.create("done.sigma", "search.csv") as project:
        project.label_many({"r0": "yes", "r3": "maybe", "r1": "no", "r2": "no", "r4": "skip"})
    dataset = ss.Dataset.read("done.sigma")
    assert (with_label(dataset, "yes"), with_label(dataset, "no")) == ({"r0", "r3"}, {"r1", "r2"})
    assert main(["simulate", "done.sigma"]) == 0
    assert "8 of 12 items have no label" in capsys.readouterr().err
    assert main(["simulate", "done.sigma", "--included", "included.csv"]) == 1
    assert "no other files" in capsys.readouterr().err
