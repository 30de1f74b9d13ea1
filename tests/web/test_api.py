import json
import re
import shutil
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import pytest

from benchmarks.review_server import review_through_api, serving
from sigmasearch import progress
from sigmasearch.cli import main
from sigmasearch.formats.options import Options
from sigmasearch.project import Project
from sigmasearch.project.storage import leases
from sigmasearch.web.api import full_texts
from sigmasearch.web.app import STATIC
from sigmasearch.web.guard import MAX_JSON_BYTES


def post(api, address, **body):
    return api.post(f"/api/{address}", json=body).raise_for_status().json()


def label(api, item, answer, **more):
    return post(api, "answers", id=item, answer=answer, key=str(uuid.uuid4()), **more)


def next_id(api, reviewer=""):
    return post(api, "next", reviewer=reviewer)[0]["id"]


def truth(item):
    return "yes" if int(item) % 50 < 12 else "no"


def test_repeating_a_request_records_once(ring, api, path):
    ring()
    label(api, "1", "yes")
    for address, body in {
        "answers": {"id": "2", "answer": "no"},
        "notes": {"id": "3", "note": "Ask for the full text"},
        "undo": {},
    }.items():
        assert post(api, address, key=address, **body) == post(api, address, key=address, **body)
    with Project(path) as project:
        assert [entry.kind for entry in project.log() if entry.id] == ["answer", "answer", "note", "undo"]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"id": "missing"}, 404, "missing"),
        ({"answer": "perhaps not"}, 400, "perhaps not"),
        ({"key": ""}, 422, "key"),
        ({"reviwer": "A"}, 422, "reviwer"),
    ],
)
def test_a_bad_answer_is_refused_in_words(ring, api, change, status, words):
    ring()
    body = json.dumps({"id": "1", "answer": "yes", "key": "k"} | change)
    refused = api.post("/api/answers", content=body, headers={"Content-Type": "application/json"})
    assert refused.status_code == status
    assert words in refused.json()["detail"]
    assert api.get("/api/history").json() == []


def test_numbers_and_booleans_are_taken_as_ids_and_answers(ring, api):
    ring()
    entry = label(api, 7, True)
    assert (entry["id"], entry["answer"]) == ("7", "yes")


def test_a_page_cannot_write_to_another_project_at_the_same_address(ring, api):
    ring()
    body = {"id": "1", "answer": "yes", "key": "k"}
    assert api.post("/api/answers", json=body, headers={"X-Project": "another"}).status_code == 409
    identity = api.get("/api/project").json()["identity"]
    assert api.post("/api/answers", json=body, headers={"X-Project": identity}).status_code == 200


def test_an_open_item_returns_to_the_pool_when_released_or_left(ring, api, monkeypatch):
    ring(4)
    label(api, "0", "yes")
    open_items = {name: next_id(api, name) for name in "ABC"}
    assert sorted(open_items.values()) == ["1", "2", "3"]
    assert post(api, "next", reviewer="D") == []

    api.post("/api/release", json={"reviewer": "A"})
    monkeypatch.setattr(leases, "SHORT_SECONDS", 0)

    assert next_id(api, "D") == open_items["A"]
    assert next_id(api, "E") == open_items["A"]


def test_the_command_line_and_the_server_see_each_others_answers(ring, api, path, capsys):
    ring()
    item = next_id(api)
    assert main(["label", str(path), item, "yes"]) == 0
    assert next_id(api) != item
    label(api, next_id(api), "no")
    capsys.readouterr()
    assert main(["status", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["judged"] == 2


def test_items_worked_out_ahead_are_those_that_the_answer_leads_to(ring, api, path, tmp_path):
    ring(200)
    shutil.copy(path, tmp_path / "plain.sigma")
    with Project(tmp_path / "plain.sigma") as plain:
        item = next_id(api)
        for turn in range(25):
            assert item == plain.next()[0].id
            while api.app.state.workspace.project.assigner.prepare():  # The reviewer is still reading.
                pass
            answer = "skip" if turn % 7 == 3 else truth(item)
            plain.label(item, answer)
            item = post(api, "turn", id=item, answer=answer, key=str(turn))["next"][0]["id"]


@pytest.mark.parametrize("screeners", [1, 2])
def test_ten_reviewers_lose_nothing_and_each_item_goes_to_as_many_as_it_needs(ring, path, screeners):
    ring(80, screeners=screeners)
    with serving(path) as url, ThreadPoolExecutor(10) as pool:
        outcomes = pool.map(lambda name: review_through_api(url, name, truth), "ABCDEFGHIJ")
        given = [judgement for judgements, _ in outcomes for judgement in judgements]
    with Project(path) as project:
        logged = [(entry.reviewer, entry.id, entry.answer) for entry in project.log() if entry.id]
    assert Counter(item for _, item, _ in set(given)) == {str(item): screeners for item in range(80)}
    assert sorted(logged) == sorted(given)


def test_a_pdf_may_be_framed_by_the_page_alone_and_has_a_size_limit(papers, api, monkeypatch):
    papers()
    label(api, "P1", "yes")
    address, content = "/api/pdf?id=P1&name=paper.pdf", b"%PDF-1.4\n" + bytes(2 * MAX_JSON_BYTES)
    assert api.put(address, content=b"<html>").status_code == 400
    assert api.put(address, content=content).status_code == 204
    monkeypatch.setattr(full_texts, "LARGEST_PDF", 100)
    assert api.put(address, content=content + b"more").status_code == 413

    reply = api.get("/api/pdf?id=P1")

    assert (reply.content, reply.headers["Content-Security-Policy"]) == (content, "frame-ancestors 'self'")
    api.delete("/api/pdf?id=P1").raise_for_status()
    assert api.get("/api/pdf?id=P1").status_code == 404


@pytest.mark.parametrize(
    ("format", "mark"), [("csv", b"id,decision"), ("xlsx", b"xl/workbook"), ("ris", b"TY  -")]
)
def test_exports_are_downloads(ring, api, format, mark):
    ring()
    export = api.get("/api/export", params={"format": format})
    assert mark in export.content
    assert export.headers["Content-Disposition"] == f'attachment; filename="review.{format}"'


def test_long_work_is_reported_even_before_the_project_exists(api):
    with progress.task("Reading", 4) as advance:
        advance(1)
        assert {"description": "Reading", "total": 4, "done": 1} in api.get("/api/activity").json()
    assert api.get("/api/status").status_code == 409


def test_every_operation_is_described_typed_and_in_the_manual(api):
    manual = (Path(__file__).parents[2] / "docs" / "http-api.md").read_text(encoding="utf-8")
    for address, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            assert operation["description"]
            assert f"`{method.upper()} {address}`" in manual
            content = operation["responses"].get("200", {}).get("content", {})
            assert "application/json" not in content or content["application/json"]["schema"]


def test_the_page_offers_every_reading_option():
    script = (STATIC / "parts" / "reading-options.js").read_text(encoding="utf-8")
    by_role = {"as_records"}
    assert set(re.findall(r"(\w+): \{\s+label", script)) | by_role == {
        option.name for option in fields(Options)
    }
