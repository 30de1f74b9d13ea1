import json
import re

import numpy as np
import polars as pl
import pytest
from communities import CLASSES, communities, write_communities
from PIL import Image

import sigmasearch as ss
from sigmasearch.cli import main
from sigmasearch.experiments.study import Study


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        assert main(list(arguments)) == status, capsys.readouterr().err
        return capsys.readouterr()

    return command


@pytest.fixture
def files(tmp_path):
    return write_communities(tmp_path)


def test_json_matches_the_library(run, files):
    printed = run("simulate", *files, "--relevant", "a", "--rule", "sopt", "--budget", "25", "--json").out
    (expected,) = ss.simulate(communities(), CLASSES, relevant="a", rules="sopt", budget=25).runs

    (ours,) = json.loads(printed)["runs"]
    assert ours["order"] == list(map(str, expected.ids))
    assert ours["found"] == expected.measures["found"]


def test_a_grid_gives_a_table_a_file_and_a_plot(run, files, tmp_path):
    grid = ["--rule", "sopt-tt,random", "--rule", "default", "--alpha", "0.1,1", "--k", "5", "--k", "inf"]
    rest = ["--noise-variance", "0.1,1", "--starts", "2", "--budget", "6", "--output", "out.csv"]

    printed = run("simulate", *files, "--relevant", "a", *grid, *rest, "--plot", "out.png").out

    assert "120 items" in printed and "20 relevant" in printed
    assert (
        printed.split("95% interval")[0].count("SOptTT(") == 8
        and "SOptTT(alpha=1.0, k=inf), GaussianField(noise_variance=0.1)" in printed
    )
    assert len(pl.read_csv(tmp_path / "out.csv", infer_schema=False)) == 6 * 2 * 2 * 6
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert not list(tmp_path.glob("*.unfinished"))


@pytest.mark.parametrize(
    ("goal", "measure"),
    [("classify", "accuracy"), ("survey", "error"), ("regress", "rmse"), ("bandit", "regret")],
)
def test_every_goal(run, files, goal, measure):
    printed = run("simulate", *files, "--goal", goal, "--relevant", "a", "--budget", "9", "--json").out
    assert json.loads(printed)["summary"][0][measure] >= 0


def test_ids_that_only_the_labels_file_holds_are_isolated_nodes(run, files, tmp_path):
    with (tmp_path / "labels.csv").open("a", encoding="utf-8") as file:
        file.write("=alone,a\n")

    result = json.loads(run("simulate", *files, "--relevant", "a", "--json", "--output", "out.csv").out)

    assert (result["datasets"][0]["items"], result["datasets"][0]["relevant"]) == (121, 21)
    assert "=alone" in result["runs"][0]["order"]
    assert not re.search(r'(^|,)"?=', (tmp_path / "out.csv").read_text(encoding="utf-8"), re.MULTILINE)


@pytest.mark.parametrize("labels", [["--label-column", "Kind"], ["--labels", "labels.csv"]])
def test_a_column_of_labels_teaches_the_model_nothing(run, files, tmp_path, labels):
    noise = np.random.default_rng(0).normal(size=120)
    pl.DataFrame({"id": range(120), "size": noise, "kind": CLASSES}).write_csv(tmp_path / "records.csv")

    printed = run("simulate", "records.csv", *labels, "--goal", "classify", "--budget", "20", "--json").out

    assert json.loads(printed)["summary"][0]["accuracy"] < 0.65


def test_vectors_for_best_values(run, tmp_path):
    points = np.random.default_rng(0).normal(size=(300, 3))
    np.save(tmp_path / "points.npy", points)
    pl.DataFrame({"id": range(300), "cost": ((points - 1) ** 2).sum(axis=1)}).write_csv(tmp_path / "all.csv")
    inputs = ["all.csv", "--vectors", "points.npy", "--label-column", "cost", "--goal", "minimize"]

    result = json.loads(
        run("simulate", *inputs, "--known", "10", "--batch", "10", "--budget", "80", "--json").out
    )

    assert result["datasets"][0]["features"] == ["vectors of 3 numbers"]
    assert result["summary"][0]["top_found"] == 1


def test_hints_in_a_file_of_their_own_are_matched_by_id(run, tmp_path):
    random = np.random.default_rng(0)
    truth = random.random(200) < 0.1
    records = pl.DataFrame({"id": range(200), "age": random.normal(size=200), "label": truth})
    records.write_csv(tmp_path / "all.csv")
    hints = pl.DataFrame({"id": range(200), "risk": 4 * truth + random.normal(size=200)})
    stray = pl.DataFrame({"id": [999], "risk": [1.0]})
    pl.concat([hints[5:].reverse(), stray]).write_csv(tmp_path / "hints.csv")
    inputs = ["simulate", "all.csv", "--hints", "hints.csv", "--budget", "40"]

    printed = run(*inputs, "--hint-column", "risk", "--json")

    result = json.loads(printed.out)
    assert result["datasets"][0]["features"] == ['"age"', 'the hint "risk"']
    assert result["summary"][0]["recall"] > 0.7 and "such as '999'" in printed.err
    assert json.loads(run(*inputs, "--json").out)["runs"][0]["order"] == result["runs"][0]["order"]
    hints.with_columns(cost=1.0).write_csv(tmp_path / "hints.csv")
    assert "--hint-column" in run(*inputs, status=1).err


def test_pictures_get_their_vectors_from_the_chosen_model(run, tmp_path):
    (tmp_path / "pictures").mkdir()
    shades = {f"{shade}.png": shade for shade in (*range(10), *range(200, 210))}
    for name, shade in shades.items():
        Image.new("RGB", (8, 8), (shade, 0, 255 - shade)).save(tmp_path / "pictures" / name)
    labels = pl.DataFrame({"id": list(shades), "label": [shade > 100 for shade in shades.values()]})
    labels.write_csv(tmp_path / "labels.csv")

    printed = run("simulate", "pictures", "--labels", "labels.csv", "--image-model", "thumbnails", "--json")

    assert json.loads(printed.out)["summary"][0]["precision"] > 0.8


def test_several_data_sets_from_a_list(run, tmp_path):
    write_communities(tmp_path / "first"), write_communities(tmp_path / "second", seed=1)
    tables = [
        f'[{name}]\nedges = "{name}/edges.csv"\nlabels = "{name}/labels.csv"\nrelevant = "{label}"\n'
        for name, label in (("first", "a"), ("second", "b"))
    ]
    (tmp_path / "study.toml").write_text("".join(tables), encoding="utf-8")

    result = json.loads(run("simulate", "--datasets", "study.toml", "--budget", "5", "--json").out)

    assert [(each["name"], each["relevant"]) for each in result["datasets"]] == [
        ("first", 20),
        ("second", 40),
    ]


def test_after_ctrl_c_the_same_command_resumes(run, files, monkeypatch, tmp_path):
    arguments = [
        "simulate",
        *files,
        "--relevant",
        "a",
        "--starts",
        "3",
        "--budget",
        "5",
        "--output",
        "out.json",
    ]
    real = Study.run

    def interrupted(self, job, report):
        if job.start == 2:
            raise KeyboardInterrupt
        return real(self, job, report)

    with monkeypatch.context() as patch:
        patch.setattr(Study, "run", interrupted)
        assert "Stopped after 2 of 3 runs" in run(*arguments, status=130).err

    assert "2 of 3 runs were already" in run(*arguments).err
    assert len(json.loads((tmp_path / "out.json").read_bytes())["runs"]) == 3


def test_only_its_own_results_are_replaced_without_asking(run, files, tmp_path):
    arguments = ["simulate", *files, "--relevant", "a", "--budget", "3", "--output"]
    (tmp_path / "notes.csv").write_text("my,notes\n", encoding="utf-8")

    assert "--overwrite" in run(*arguments, "notes.csv", status=1).err
    assert "one of the inputs" in run(*arguments, "labels.csv", "--overwrite", status=1).err
    assert (tmp_path / "notes.csv").read_text(encoding="utf-8") == "my,notes\n"
    run(*arguments, "notes.csv", "--overwrite")
    said = [run(*arguments, name).err for name in ("notes.csv", "out.json", "out.json")]
    assert ["replaces the earlier results" in each for each in said] == [True, False, True]


def test_a_picture_is_replaced_only_when_asked_and_a_project_never(run, files, tmp_path):
    picture = tmp_path / "mine.png"
    ss.Project.create(tmp_path / "project.png", edges=files[1]).close()
    simulate = ["simulate", *files, "--relevant", "a", "--budget", "3"]
    picture.write_bytes(b"mine")

    for command in (simulate, ["demo"]):
        assert "--overwrite" in run(*command, "--plot", "mine.png", status=1).err
        assert "is a project" in run(*command, "--plot", "project.png", "--overwrite", status=1).err
    assert "saves no plot" in run("demo", "--review", "--plot", "new.png", status=1).err
    assert picture.read_bytes() == b"mine"
    run(*simulate, "--plot", "mine.png", "--overwrite")
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--relevant"),
        (["--relevant", "a", "--alpha", "1"], "No chosen rule has --alpha"),
        (["--relevant", "a", "--rule", "sopt", "--alpha", "much"], "--alpha takes numbers"),
        (["--relevant", "a", "--output", "out.doc"], "must be one of"),
        (["--relevant", "a", "--plot", "nowhere/out.png"], "no folder nowhere"),
        (["--relevant", "a", "--start-id", "nobody"], "Unknown id"),
    ],
)
def test_mistakes_are_named(run, files, arguments, cause):
    assert cause in run("simulate", *files, *arguments, status=1).err


def test_labels_are_required_and_must_match_the_links(run, files, tmp_path):
    (tmp_path / "other.csv").write_text("id,label\nx,yes\ny,no\n", encoding="utf-8")

    assert "--label-column" in run("simulate", *files[:2], status=1).err
    assert "No label belongs" in run("simulate", *files[:2], "--labels", "other.csv", status=1).err


def test_the_demo_beats_random_order_and_saves_a_plot(run, tmp_path):
    (tmp_path / "sigmasearch-demo.png").write_bytes(b"earlier")
    printed = run("demo").out

    ours, by_chance = map(int, re.findall(r"(\d+)%", printed))
    assert ours > 90 and by_chance < 30
    assert (tmp_path / "sigmasearch-demo-2.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "sigmasearch-demo.png").read_bytes() == b"earlier" and "demo-2.png" in printed


def test_the_demo_serves_a_project_of_images_and_keeps_its_judgements(run, monkeypatch):
    served = []
    monkeypatch.setattr(
        "sigmasearch.web.server.serve", lambda path, **options: served.append((path, options))
    )

    run("demo", "--review", "--digit", "3", "--no-browser")
    with ss.Project(served[0][0]) as project:
        (item,) = project.next()
        assert project.image(item.id).media_type == "image/png"
        project.label(item.id, "yes")
    run("demo", "--review", "--digit", "3")

    assert [options["open_browser"] for _, options in served] == [False, True]
    with ss.Project(served[1][0]) as project:
        assert project.status(estimates=False).relevant == 2
