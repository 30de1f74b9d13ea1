"""From accounts and payments to the evidence beside each item, and to clusters for Gephi."""

import networkx as nx
from playwright.sync_api import expect

from benchmarks.review_server import drop, open_item
from sigmasearch.project import Project
from tests.web.steps import answer_in_dialog, create_project, download, go_to, spill

# A0 and A1 share a device, and pay nobody in common. Others share one in threes.
ACCOUNTS = "id,device\nA0,phone-x\nA1,phone-x\n" + "".join(f"A{n},phone-{n // 3}\n" for n in range(2, 40))
PAYMENTS = "".join(
    [
        "payer,payee,amount,time\n",
        *(f"A0,A9,{day}00.5,2024-03-0{day} 10:30\n" for day in range(1, 8)),
        "A9,A0,20,2024-03-09 08:00\n",
        *(f"A{n},A{n + 1},10,2024-01-01 00:00\n" for n in range(9, 39)),
    ]
)


def test_from_two_tables_through_the_links_to_clusters(visit):
    page = visit()
    drop(page, {"accounts.csv": ACCOUNTS.encode(), "payments.csv": PAYMENTS.encode()})
    page.get_by_role("checkbox", name="Link the items that have the same “device”").check()
    expect(page.get_by_text("device → shared identifier")).to_be_visible()
    create_project(page)
    go_to(page, "Find")
    page.get_by_role("searchbox").fill("A0")
    page.keyboard.press("Enter")
    page.locator('.entry[data-id="A0"]').click()

    dialog = page.get_by_role("dialog")
    expect(dialog.locator('li[data-id="A1"]')).to_contain_text("same device: phone-x (2 items)")
    payee = dialog.locator('li[data-id="A9"]')
    expect(payee).to_contain_text("sent this item 20 · got 2,803.50 from this item")
    payee.get_by_role("button", name="8 rows").click()
    payee.get_by_role("button", name="Show more rows").click()
    expect(payee.locator("tbody tr")).to_have_count(8)
    expect(payee.locator("tbody tr").last.locator("td")).to_have_text(
        ["payments.csv", "To this item", "2024-03-09 08:00", "20"]
    )

    dialog.get_by_label("Note").fill("pays one account daily")
    for linked in ("A9", "A1"):
        dialog.get_by_role("button", name=f"{linked}: not judged").click()
        expect(dialog.locator("h1")).to_have_text(linked)
        answer_in_dialog(page, "y")
        expect(dialog.get_by_role("button", name=f"{linked}: Relevant")).to_be_visible()
    expect(dialog.get_by_label("Note")).to_have_value("pays one account daily")
    answer_in_dialog(page, "y")
    expect(dialog).to_be_hidden()

    go_to(page, "Progress")
    page.get_by_role("button", name="Show the clusters").click()
    expect(page.get_by_role("heading", name="Cluster 1: 3 relevant items")).to_be_visible()
    assert set(nx.read_graphml(download(page, "Download as GraphML"))) == {
        "A0",
        "A1",
        "A9",
        "device: phone-x",
    }
    assert "A10" in nx.read_graphml(download(page, "Download with their neighbours"))


def test_an_item_that_is_answered_by_way_of_its_neighbour_leaves_the_desk(ring, visit):
    ring()
    page = visit()
    shown = open_item(page)
    page.locator(".neighbourhood .node").first.click()
    page.get_by_role("dialog").get_by_role("button", name=f"Paper {shown}: not judged").click()
    expect(page.locator("dialog[open] h1")).to_have_text(f"Paper {shown}")
    answer_in_dialog(page, "n")
    expect(page.get_by_role("dialog").get_by_role("button", name=f"Paper {shown}: Not rel")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#tally")).to_contain_text("0 relevant in 1 judged")
    assert open_item(page) != shown


def test_a_hub_stays_readable_on_a_phone_and_its_judged_neighbours_come_first(visit, path, tmp_path):
    rows = "".join(f"hub,a-rather-long-account-name-{n}\n" for n in range(400))
    (tmp_path / "links.csv").write_text("source,target\n" + rows, encoding="utf-8")
    with Project.create(path, edges=tmp_path / "links.csv") as project:
        project.label_many({"hub": "no", "a-rather-long-account-name-333": "yes"})
    page = visit("history")
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator('.entry[data-id="hub"]').click()

    expect(page.locator(".links .words .tag")).to_have_text(["Relevant: 1", "Not judged: 399"])
    expect(page.locator(".link-list li").first).to_contain_text("name-333")
    expect(page.locator(".neighbourhood .node")).to_have_count(12)
    frame = page.locator(".neighbourhood").bounding_box()
    for name in page.locator(".neighbourhood text:not(.mark)").all():
        box = name.bounding_box()
        assert frame["x"] <= box["x"] < box["x"] + box["width"] <= frame["x"] + frame["width"]
    for count in (124, 348, 400):
        page.get_by_role("button", name="Show more of the 400").click()
        expect(page.locator(".link-list li")).to_have_count(count)
    assert spill(page, "dialog .body") == 0


def test_an_item_without_a_title_goes_by_its_name(visit, path, tmp_path):
    (tmp_path / "accounts.csv").write_text("id,name\n1,Corner shop\n2,Ferry line\n", encoding="utf-8")
    (tmp_path / "links.csv").write_text("source,target\n1,2\n", encoding="utf-8")
    with Project.create(path, tmp_path / "accounts.csv", edges=tmp_path / "links.csv") as project:
        project.label("1", "yes")
    page = visit()
    expect(page.locator(".item h1")).to_have_text("Ferry line")
    expect(page.locator(".item")).to_contain_text("Id 2")
    expect(page.locator(".link-list")).to_contain_text("Corner shop")
