import json
import threading
from pathlib import Path

from playwright.sync_api import expect

import sigmasearch
from sigmasearch import cautions
from sigmasearch.project.ranking.learner import Learner
from tests.web.steps import download, go_to

TOO_LONG_FOR_EXCEL = "Sleep. " * 5000


def warnings_of(response):
    return json.loads(response.raise_for_status().headers.get("X-Warnings", "[]"))


def test_a_download_brings_its_own_warnings_every_time(papers, api):
    papers(size=3, abstract=TOO_LONG_FOR_EXCEL)
    for _ in range(2):
        (warning,) = warnings_of(api.get("/api/export?format=xlsx"))
        assert "columns next to it" in warning
    assert warnings_of(api.get("/api/export?format=csv")) == []
    assert "columns next to it" in warnings_of(api.post("/api/sheets", json={"count": 1}))[0]


def test_an_export_says_that_the_model_failed_in_any_script(papers, api, monkeypatch):
    def fail(*_):
        raise RuntimeError("睡眠\r\nX-Other: 1")

    papers()
    monkeypatch.setattr(Learner, "catch_up", fail)
    assert warnings_of(api.get("/api/export")) == [
        "The export has no estimates, because the model failed: 睡眠 X-Other: 1"
    ]


def test_warnings_that_do_not_fit_a_header_are_counted(papers, api, monkeypatch):
    papers()
    monkeypatch.setattr("sigmasearch.formats.write_table", many_warnings)
    *shown, rest = warnings_of(api.get("/api/export"))
    assert 100 < len(shown) < 1000 and rest == f"And {1000 - len(shown)} more."


def many_warnings(path, _):
    path.touch()
    return [f"Warning {number}." for number in range(1000)]


def test_one_persons_warning_never_goes_to_another(recwarn):
    with cautions.collecting() as mine:
        other = threading.Thread(target=cautions.warn, args=["theirs"])
        other.start()
        other.join()
        cautions.warn("mine")
    assert mine == ["mine"] and [str(each.message) for each in recwarn] == ["theirs"]


def test_nothing_that_the_server_runs_warns_past_the_page():
    package = Path(sigmasearch.__file__).parent
    direct = {file for file in package.rglob("*.py") if "warnings.warn(" in file.read_text(encoding="utf-8")}
    assert direct <= {package / "cautions.py", package / "formats" / "reading.py"}  # `read` is for Python.


def test_the_page_shows_a_warning_once_and_until_it_is_closed(papers, visit):
    papers(size=3, abstract=TOO_LONG_FOR_EXCEL)
    page = visit("export")
    for _ in range(2):
        download(page, "Download the records")
    go_to(page, "History")
    expect(page.get_by_role("alert")).to_contain_text("go on in the columns next to it")
    page.get_by_role("alert").get_by_role("button", name="Close").click()
    expect(page.get_by_role("alert")).to_have_count(0)
