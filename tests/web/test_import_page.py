"""Imports and duplicates in a real browser: seen before they happen, and taken back afterwards."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.review_server import drop
from sigmasearch.collection.embeddings import DEFAULT_MODEL
from sigmasearch.project import Project
from sigmasearch.project.importing import vectors
from sigmasearch.web.api import settings
from tests.web.steps import create_project, go_to

EXAMPLES = Path(__file__).parents[2] / "examples"
REFERENCES = "id,title,authors,year,journal,doi\n"


def upload(page, name):
    return page.locator(".upload").filter(has=page.get_by_label(f"What {name} holds"))


def press(page, name, double=False):
    page.wait_for_selector(".duplicates[data-ready]")
    button = page.locator(".duplicates").get_by_role("button", name=name).first
    (button.dblclick if double else button.click)()


def test_a_preview_tells_what_each_file_is_before_anything_is_written(visit, path):
    page = visit()
    drop(page, {"data.csv": (EXAMPLES / "payments.csv").read_bytes()})
    expect(page.get_by_label("What data.csv holds")).to_have_value("edges")
    drop(page, {"accounts.csv": (EXAMPLES / "accounts.csv").read_bytes()})
    expect(page.locator("#preview")).to_contain_text("accounts.csv")
    foretold = page.locator("#preview .sentences").inner_text()
    assert not path.exists()

    create_project(page)

    assert page.locator(".sentences").inner_text() == foretold


def test_each_file_has_its_own_questions_and_options(visit, path):
    page = visit()
    drop(page, {"deals.csv": b"maker,taker,broker\n1,2,8\n2,3,9\n3,1,8,surplus\n"})
    drop(page, {"gifts.csv": b"one,two,three\n4,5,6\n5,7,6\n"})
    for name in ("deals.csv", "gifts.csv"):
        page.get_by_label(f"What {name} holds").select_option("edges")
    page.get_by_role("radio", name="Sort every item").check()
    page.get_by_role("textbox", name="Classes").fill("honest\nsuspect\n")

    deals = upload(page, "deals.csv")
    expect(deals.get_by_role("alert")).to_contain_text("line 4")
    expect(deals.get_by_role("alert")).not_to_contain_text("--")
    deals.get_by_role("button", name="Go to the reading options").click()
    expect(deals.get_by_label("Unreadable rows")).to_be_focused()
    deals.get_by_label("Unreadable rows").select_option("true")
    for name, ends in (("deals.csv", ("maker", "broker")), ("gifts.csv", ("one", "two"))):
        expect(page.get_by_role("button", name="Create the project")).to_be_disabled()
        for question, column in zip(("Column of one end", "Column of the other end"), ends, strict=True):
            upload(page, name).get_by_role("group", name=question).get_by_role("button", name=column).click()
    create_project(page)

    page.get_by_text("Every duplicate and refused row (1)").click()
    expect(page.get_by_role("row", name="deals.csv line 4 Refused")).to_be_visible()
    with Project(path) as project:
        assert sorted(project.collection().ids) == ["1", "2", "4", "5", "7", "8", "9"]
        assert project.settings.classes == ("honest", "suspect")


def test_decisions_come_in_only_when_asked_for_and_an_import_can_be_undone(visit, path):
    Project.create(path, EXAMPLES / "library.ris").close()
    page = visit("files")
    drop(page, {"export.csv": (EXAMPLES / "database.csv").read_bytes()})
    drop(page, {"export.csv": b"id,title,abstract\nX1,One more paper,It is about sleep.\n"})
    expect(page.locator("#preview").get_by_role("row", name="export (2).csv 1 1 0 0")).to_be_visible()
    expect(page.locator("#preview")).not_to_contain_text("Imported")

    page.get_by_role("checkbox", name="Import the decisions in “included”").check()
    upload(page, "export (2).csv").get_by_text("Reading options").click()
    upload(page, "export (2).csv").get_by_label("Every record in this file is").select_option("Relevant")
    expect(page.locator("#preview")).to_contain_text("Imported 3 decisions")
    page.get_by_role("button", name="Add to the project").click()
    expect(page.get_by_role("button", name="Go on judging")).to_be_visible()

    with Project(path) as project:
        project.label("X1", "no", note="read since")
        page.get_by_role("button", name="Undo this import").first.click()
        page.get_by_role("button", name="Undo the import").click()
        page.get_by_role("alertdialog", name="Go ahead?").get_by_role("button", name="Go ahead").click()
        expect(page.get_by_text("Undone")).to_be_visible()
        assert (project.status().items, project.status().judged) == (project.imports()[0].report["items"], 0)


def test_after_a_lost_reply_the_page_finds_out_and_the_next_file_is_imported(papers, visit, path):
    def lose_the_response(route):
        route.fetch()
        route.abort()

    papers(3)
    page = visit("files")
    drop(page, {"a.csv": b"id,title\nA,A first addition\n"})
    page.route("**/api/imports", lose_the_response, times=1)
    page.get_by_role("button", name="Add to the project").click()
    expect(page.get_by_role("alert")).to_contain_text("It is not known whether")
    expect(page.get_by_role("button", name="Choose files")).to_be_disabled()
    page.get_by_role("button", name="Check again").click()
    expect(page.locator(".figures .tone-accent dd")).to_have_text("4")

    drop(page, {"b.csv": b"id,title\nB,Something else entirely\n"})
    page.get_by_role("button", name="Add to the project").click()
    expect(page.locator(".figures .tone-accent dd")).to_have_text("5")
    with Project(path) as project:
        assert len(project.imports()) == 3


def test_an_import_that_fails_after_its_view_was_left_is_reported(papers, visit):
    papers(3)
    page = visit("files")
    drop(page, {"a.csv": b"id,title\nA,A first addition\n"})
    held = []
    page.route("**/api/imports", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Add to the project").click()
    go_to(page, "History")
    held[0].fulfill(status=503, json={"detail": "The disk is full."})
    expect(page.get_by_role("alert")).to_contain_text("Nothing was imported. The disk is full.")


@pytest.fixture
def look_alikes(path, tmp_path):
    """Three copies of one paper, and two pairs of a meeting abstract and its paper."""
    rows = [f"C{n},Naps and memory for faces,Doe J,2020,Sleep,10.1000/naps" for n in range(3)]
    for name, title in (
        ("A", "Caffeine and the recall of word lists"),
        ("B", "Shift work and spatial learning"),
    ):
        rows += [f"{name}1,{title},Roe {name},2018,Sleep,", f"{name}2,{title},Roe {name},2019,Brain,"]
    (tmp_path / "found.csv").write_text(REFERENCES + "\n".join(rows), encoding="utf-8")
    Project.create(path, tmp_path / "found.csv").close()


def test_proposals_are_decided_one_at_a_time_and_remembered(look_alikes, visit):
    page = visit("files")
    items = page.locator(".figures .tone-accent dd")
    expect(page.locator(".pair").first.locator("mark")).to_have_text(["2018", "2019", "Sleep", "Brain"])
    press(page, "Merge: they are the same", double=True)
    expect(items).to_have_text("4")
    expect(page.locator(".pair")).to_have_count(1)
    press(page, "Not the same")
    expect(page.get_by_text("None is left.")).to_be_visible()

    page.reload()
    expect(page.locator(".switcher button")).to_have_text(["Merged 2", "Not the same 1"])


def test_a_judged_group_of_three_is_parted_without_stale_states(look_alikes, visit, path):
    with Project(path) as project:
        project.label("C2", "yes")
    page = visit("files")
    press(page, "Merged 1")
    expect(page.locator(".comparison .tag")).to_have_text(["Relevant"] * 3)
    press(page, "Part this one")
    expect(page.locator(".comparison strong")).to_have_count(2)
    press(page, "Part them")
    expect(page.locator(".figures .tone-accent dd")).to_have_text("7")

    press(page, "Not the same")
    with Project(path) as project:
        decided = [
            record.decision for group in project.duplicates("apart").groups for record in group.records
        ]
    expect(page.locator(".comparison .tag")).to_have_count(decided.count("yes"))


def test_an_older_projects_doubtful_merges_are_put_before_the_user(visit, path):
    with closing(sqlite3.connect(path)) as file:
        file.executescript((EXAMPLES.parent / "tests/project/format-1-team.sql").read_text(encoding="utf-8"))
    page = visit()
    expect(page.get_by_text("3 earlier merges may hide a different work")).to_be_visible()
    page.get_by_role("link", name="Check the duplicates").click()
    items = page.locator(".figures .tone-accent dd")
    before = int(items.inner_text())
    press(page, "Part them")
    expect(items).to_have_text(str(before + 1))
    press(page, "They are the same")
    expect(page.locator(".switcher button").first).to_have_text("To check 1")


def test_a_file_that_looks_like_links_can_be_taken_as_items(visit):
    page = visit()
    drop(page, {"payments.csv": (EXAMPLES / "payments.csv").read_bytes()})
    expect(page.get_by_text("payer → source")).to_be_visible()
    page.get_by_label("What payments.csv holds").select_option("records")
    expect(page.locator("#preview").get_by_role("row", name="payments.csv 23 23")).to_be_visible()
    expect(page.get_by_label("What payments.csv holds")).to_have_value("records")


def test_hints_are_added_later_decide_nothing_and_are_named_in_the_explanation(papers, visit, path):
    papers(40)
    page = visit("files")
    scores = "".join(f"P{n},{0.9 if n % 4 == 0 else 0.1 + n / 200},{n}\n" for n in range(40))
    drop(page, {"scores.csv": f"id,second opinion,tokens\n{scores}".encode()})
    page.get_by_label("What scores.csv holds").select_option("hints")
    page.get_by_role("group", name="outside scores").get_by_role("button", name="second opinion").click()
    expect(page.locator("#preview")).to_contain_text("Stored the hint")
    page.get_by_role("button", name="Add to the project").click()
    expect(page.get_by_text("Earlier imports (1)")).to_be_visible()
    with Project(path) as project:
        assert (project.status().items, project.status().judged) == (40, 0)
        project.label_many({f"P{n}": n % 4 == 0 for n in range(24)})
    go_to(page, "Judge")
    expect(page.locator(".reliance")).to_contain_text("second opinion")


def test_a_language_model_is_offered_for_texts_if_it_can_be_run(visit, path, monkeypatch):
    def by_length(items, model, cache):
        return replace(items, vectors=np.array([[len(text), 1.0] for text in items.texts]))

    monkeypatch.setattr(vectors, "with_embeddings", by_length)
    page = visit()
    offer = page.get_by_role("checkbox", name="Also compare texts by their meaning")
    for can_be_run in (False, True):
        monkeypatch.setattr(settings, "can_embed_texts", lambda can_be_run=can_be_run: can_be_run)
        page.reload()
        drop(page, {"library.ris": (EXAMPLES / "library.ris").read_bytes()})
        expect(page.get_by_role("button", name="Create the project")).to_be_enabled()
        expect(offer).to_have_count(int(can_be_run))
    offer.check()
    create_project(page)
    with Project(path) as project:
        assert (project.settings.embeddings, project.materials().has_vectors) == (DEFAULT_MODEL, True)


def test_classes_on_one_line_and_offers_of_decisions_are_in_the_pages_words(visit, path):
    page = visit()
    drop(page, {"database.csv": (EXAMPLES / "database.csv").read_bytes()})
    expect(page.locator("#preview")).to_contain_text("set “Column of earlier decisions” to “included”.")
    page.get_by_role("radio", name="Sort every item into a class").check()
    page.get_by_role("textbox", name="Classes").fill("sleep")
    expect(page.locator("#preview:not(.outdated)")).to_contain_text("First correct what you entered above.")
    page.get_by_role("textbox", name="Classes").fill("sleep, diet")
    create_project(page)
    with Project(path) as project:
        assert project.classes == ("sleep", "diet")
