import re
from html.parser import HTMLParser

import pytest
from audit_desk import TOPICS, records

from sigmasearch.cli.app import main
from sigmasearch.errors import InputError
from sigmasearch.project import Project
from sigmasearch.project.report import report_html, write_report

HOSTILE = "</style><script>alert(1)</script><img src=x> & 'é'"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), {}, []
        self.feed(html)
        self.text = " ".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            self.attributes.setdefault(name, []).append(value)

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, label):
        return self.texts[self.texts.index(label) + 1]


@pytest.fixture
def create(tmp_path):
    """Projects of 70 records from two files, of which 10 are in both."""
    opened = []

    def create(**settings):
        files = records(tmp_path / "a.csv", range(40)), records(tmp_path / "b&c.csv", range(30, 60))
        opened.append(Project.create(tmp_path / "study.sigma", *files, **settings))
        return opened[-1]

    yield create
    for project in opened:
        project.close()


def judge(project, count, answer):
    for item in project.next(count):
        project.label(item.id, answer(int(re.search(r"\d+", item.id)[0]) % 3))


def test_prisma_counts_add_up(create):
    project = create()
    project.label_many({"r0": "yes", "r3": "yes", "r1": "no"})
    for id, answer in [("r2", "yes"), ("r2", "no"), ("r4", "skip"), ("r30", "yes"), ("r5", "no")]:
        project.label(id, answer)
    project.undo()

    page = Page(report_html(project))

    expected = {
        "Records found": 70,
        "a.csv": 40,
        "b&c.csv": 30,
        "Duplicates removed": 10,
        "Distinct items": 60,
        "Never screened": 55,
        "Skipped": 1,
        "No answer given": 54,
        "Screened": 5,
        "Excluded": 2,
        "Included": 3,
    }
    assert {name: int(page.after(name)) for name in expected} == expected
    assert "Recall of 95% was not confirmed." in page.text


def test_a_confirmed_stop_is_reported_until_records_are_added(create, tmp_path):
    project = create(recall_target=0.8)
    for number in range(0, 60, 3):
        project.label(f"r{number}", "yes")
    project.start_audit()
    while not project.stopping().confirmed:
        judge(project, 4, lambda topic: topic == 0)

    page = Page(report_html(project))
    assert page.after("Stop confirmed") == "Yes"
    assert page.after("Random draws answered") == str(project.status().judged - 20)
    assert "confirmed recall of at least 80% with 95% confidence" in page.text
    assert {"polyline", "rect"} <= page.tags

    project.add(records(tmp_path / "later.csv", range(60, 70)))
    page = Page(report_html(project))
    assert page.after("Stop confirmed") == "No"
    assert "out of date" in page.text and "Records or links added" in page.text


@pytest.mark.parametrize("goal", ["search", "classify", "survey", "regress"])
def test_every_goal_is_reported_from_the_first_answer(create, goal):
    project = create(goal=goal)
    assert "No item has been judged yet." in report_html(project)

    for count in (1, 8):
        judge(project, count, lambda topic: topic == 0 if goal == "search" else topic)
        page = Page(report_html(project))
        assert not re.search(r"\b(nan|inf)\b", " ".join([page.text, *page.attributes.get("points", ())]))
    assert "svg" in page.tags
    assert page.after("Seed") == "0"


def test_shares_are_marked_as_estimates_until_an_audit_gives_intervals(create):
    project = create(goal="survey", classes=TOPICS)
    judge(project, 6, TOPICS.__getitem__)
    assert "were not checked by a random audit" in report_html(project)

    project.start_audit()
    judge(project, 30, TOPICS.__getitem__)
    intervals = re.findall(r"([\d.]+)% to ([\d.]+)%", report_html(project))
    assert [float(low) < 33.4 < float(high) for low, high in intervals] == [True] * 3


def test_user_text_stays_text_and_nothing_is_loaded(create):
    project = create(goal="classify", classes=[HOSTILE, "plain"], criteria=HOSTILE)
    project.label("r0", HOSTILE, reviewer=HOSTILE)
    project.label("r1", "plain")

    page = Page(report_html(project))

    assert page.after("Criteria") == HOSTILE
    assert not page.tags & {"script", "img", "link", "iframe", "a"}
    assert not page.attributes.keys() & {"src", "href"}
    assert "url(" not in page.text


def test_no_file_is_replaced_unasked(create, tmp_path, capsys):
    project, file = create(), tmp_path / "report.html"
    file.write_text("mine", encoding="utf-8")
    command = ["report", str(project.path), str(file)]

    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert file.read_text(encoding="utf-8") == "mine"
    assert main([*command, "--overwrite"]) == 0
    assert "PRISMA counts" in file.read_text(encoding="utf-8")
    with pytest.raises(InputError, match="is a project"):
        write_report(project, project.path, overwrite=True)
    with pytest.raises(InputError, match="prints it to PDF"):
        write_report(project, tmp_path / "report.pdf")
