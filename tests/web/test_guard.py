import socket

import pytest
from fastapi.testclient import TestClient

from sigmasearch.errors import InputError, SigmaSearchError
from sigmasearch.web.app import STATIC, create_app
from sigmasearch.web.guard import MAX_JSON_BYTES
from sigmasearch.web.server import access_token, link, serve

TOKEN = "a-token-for-these-tests"
ANSWER = {"id": "1", "answer": "yes", "key": "k"}


@pytest.mark.parametrize("host", ["localhost:8720", "LOCALHOST", "127.0.0.1:9000", "[::1]:8720"])
def test_loopback_names_are_answered_at_any_port(api, host):
    assert api.get("/api/project", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    ["other.example", "localhost.other.example", "127.0.0.1.example", "other.example@localhost", "[", ""],
)
def test_other_host_names_are_refused(api, host):
    assert api.get("/api/project", headers={"Host": host}).status_code == 403
    assert api.get("/", headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_write(ring, api, headers):
    ring()
    assert api.post("/api/answers", json=ANSWER, headers=headers).status_code == 403
    assert api.get("/api/export", headers=headers).status_code == 403
    assert api.get("/api/history").json() == []


def test_another_site_may_link_to_the_page(api):
    assert api.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


@pytest.mark.parametrize("address", ["/", "/static/main.js", "/api/project", "/missing"])
def test_every_response_carries_the_policy(api, address):
    headers = api.get(address).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_only_the_pages_own_files_are_served(api):
    assert api.get("/static/main.js").headers["Content-Type"].startswith("text/javascript")
    for address in ("/static/%2e%2e/app.py", "/static/..%2fapp.py", "/docs", "/redoc"):
        assert api.get(address).status_code == 404


def test_the_page_never_builds_markup_from_strings():
    for script in STATIC.rglob("*.js"):
        source = script.read_text(encoding="utf-8")
        assert not any(sink in source for sink in ("innerHTML", "outerHTML", "insertAdjacentHTML")), script


def test_an_oversized_request_is_refused(ring, api):
    ring()
    assert api.post("/api/answers", json=ANSWER | {"note": "x" * MAX_JSON_BYTES}).status_code == 413


def test_a_token_is_needed_for_everything_and_the_link_supplies_it(path):
    with TestClient(create_app(path, token=TOKEN), base_url="http://team.example:8720") as client:
        for address in (
            "/",
            "/?token=wrong",
            "/?token=é",
            "/api/project",
            "/openapi.json",
            "/static/main.js",
        ):
            assert client.get(address).status_code == 401
        assert client.get("/api/project", headers={"Authorization": f"Bearer {TOKEN}"}).json()["shared"]

        landed = client.get(f"/?token={TOKEN}")

        assert landed.status_code == 200
        assert TOKEN not in str(landed.url)
        assert "HttpOnly" in landed.history[0].headers["Set-Cookie"]
        assert client.get("/api/project").status_code == 200
        assert client.get("/api/project", headers={"Origin": "http://other.example"}).status_code == 403


def test_any_host_but_loopback_gets_a_token():
    assert [access_token(host, None) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    tokens = [access_token(host, "") for host in ("0.0.0.0", "", "::", "192.0.2.7", "team.example")]
    assert len(set(tokens)) == 5
    assert all(len(token) >= 32 for token in tokens)
    assert access_token("127.0.0.1", TOKEN) == TOKEN
    assert link("::1", 80, TOKEN) == f"http://[::1]:80/?token={TOKEN}"
    with pytest.raises(InputError, match="at least 16"):
        access_token("0.0.0.0", "short")


def test_serving_fails_early_and_says_why(path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="is in use"):
        serve(path, port=taken.getsockname()[1], open_browser=False)
    with pytest.raises(InputError, match="does not exist"):
        serve(path / "deeper.sigma", port=0, open_browser=False)
    path.write_text("id,title\n", encoding="utf-8")
    with pytest.raises(SigmaSearchError, match="project"):
        serve(path, port=0, open_browser=False)
