"""From a table to its best rows, and the plots of a regression."""

import pytest
from playwright.sync_api import expect

from benchmarks.review_server import drop, open_item
from sigmasearch.project import Project
from tests.web.steps import create_project, download, exported, go_to, go_to_stage, rows_of

SETTINGS = {f"S{heat}-{time}": (heat, time) for heat in range(12) for time in range(12)}


def defects(id):
    heat, time = SETTINGS[id]
    return 1000 + 100 * ((heat - 8) ** 2 + (time - 3) ** 2)


def bring_back(page, name, text):
    drop(page, {name: text.encode()})
    expect(page.locator(".callout")).to_contain_text(name)


def test_from_a_table_through_batches_to_its_lowest_rows(visit):
    page = visit()
    rows = "".join(f"{id},{heat + 0.5},{time + 0.5}\n" for id, (heat, time) in SETTINGS.items())
    drop(page, {"settings.csv": f"id,heat,minutes\n{rows}".encode()})
    page.get_by_role("radio", name="Find the lowest values").check()
    create_project(page)
    page.get_by_role("button", name="Start judging").click()
    first = open_item(page)
    page.keyboard.type(f"{defects(first):,}\n")
    open_item(page)

    go_to_stage(page, "In batches")
    page.get_by_label("Items").fill("8")
    page.get_by_label("Format").select_option("csv")
    measured = [first]
    for turn in range(4):
        ids = [row["id"] for row in rows_of(download(page, "Download the batch"))]
        filled = "id,decision\n" + "".join(f"{id},{defects(id)}\n" for id in ids)
        if turn == 0:
            bring_back(page, "blank.csv", f"id,decision,defects\n{ids[0]},,1500\n")
            expect(page.get_by_role("status")).to_contain_text("nothing in the column “decision”")
            bring_back(page, "typo.csv", filled.replace("\n", "x\n").replace("decisionx", "decision"))
            expect(page.get_by_role("alert")).to_contain_text("Nothing was recorded")
        bring_back(page, f"batch {turn}.csv", filled + "S99,5\n")
        expect(page.get_by_role("status")).to_contain_text("Recorded 8 answers")
        expect(page.get_by_role("status")).to_contain_text("S99")
        measured += ids

    best = sorted(map(defects, measured))
    assert best[4] <= 1400  # Of the 13 settings that are this good, chance would have met three.
    go_to(page, "Progress")
    expect(page.locator(".figures .tone-yes dd")).to_have_text(f"{best[0]:,}")
    expect(page.locator(".entry .tag")).to_have_text([f"{value:,}" for value in best[:10]])
    expect(page.locator(".curve .found")).to_have_count(1)
    rows = exported(page)
    assert {id for id, row in rows.items() if row["decision"]} == set(measured)
    assert all(row["prediction"] and row["standard_deviation"] for row in rows.values())


@pytest.mark.parametrize(("goal", "lines"), [("regress", 0), ("maximize", 1)])
def test_numbers_are_plotted_and_have_no_recall_target(ring, visit, path, goal, lines):
    ring(goal=goal)
    with Project(path) as project:
        project.label_many({"1": 146_100, "2": 250_000, "3": 90_000})
    page = visit("progress")
    expect(page.get_by_role("img", name="3 values, from 90000 to 250000")).to_be_visible()
    expect(page.locator(".curve .found")).to_have_count(lines)
    expect(page.locator(".entry .tag")).to_have_text(["250,000", "146,100", "90,000"])
    expect(page.get_by_label("Recall target")).to_have_count(0)
