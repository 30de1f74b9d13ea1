"""Picks depend on the items, settings and log, and never on what a process or its cache remembers."""

import random
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from project_helpers import EXAMPLES, group_of, judge_next, ring_of_groups, truth

import sigmasearch as ss
from sigmasearch.errors import InputError
from sigmasearch.project import ConfirmationNeeded, Project, WorkAhead
from sigmasearch.project.ranking.learner import Learner
from sigmasearch.project.state.ledger import Ledger

ANSWERS = {
    "search": truth,
    "classify": lambda id: f"class {group_of(id) % 3}",
    "regress": lambda id: group_of(id) ** 2,
    "minimize": lambda id: (group_of(id) - 4) ** 2,
}


def test_a_project_asks_what_the_library_asks(graph):
    search, expected = ss.Search(ring_of_groups()), []
    for _ in range(15):
        expected.append(search.ask())
        search.tell(expected[-1], truth(expected[-1]) == "yes")
    assert judge_next(graph, 15) == expected


def wander(project, dice, answer):
    """One step of a review with skips, undos and corrections."""
    (item,) = project.next()
    roll, history = dice.random(), project.history()
    if roll < 0.15 and history:
        project.undo()
    elif roll < 0.3 and history:
        project.label(dice.choice(history).id, dice.choice(["skip", answer("n25"), answer("n5")]))
    else:
        project.label(item.id, "skip" if roll < 0.4 else answer(item.id))
    return item.id


def spoil(folder):
    for file in folder.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:-40] + bytes(40))


@pytest.mark.parametrize("goal", [*ANSWERS, "text"])
def test_a_reopened_project_asks_what_an_uninterrupted_one_does(create, goal):
    items = ring_of_groups()
    if goal == "text":
        dice = random.Random(0)
        words = [" ".join(f"w{group_of(id) * 4 + dice.randrange(12)}x" for _ in range(9)) for id in items.ids]
        items, goal = ss.Collection.from_texts(words, items.ids).with_links(items.links), "search"
    steady, dice = create(items, goal=goal), random.Random(1)
    expected = [wander(steady, dice, ANSWERS[goal]) for _ in range(24)]

    path, dice, asked = create(items, goal=goal).path, random.Random(1), []
    for step in range(24):
        with Project(path) as project:
            asked.append(wander(project, dice, ANSWERS[goal]))
        if step % 8 == 3:
            shutil.rmtree(project.cache_folder, ignore_errors=True)
        elif step % 8 == 6:
            spoil(project.cache_folder)
    assert asked == expected


def test_only_the_cache_of_the_present_content_is_kept(review):
    review.label("L01", "yes")
    review.next()
    (before,) = review.cache_folder.iterdir()
    (review.cache_folder / "notes").mkdir()
    review.add(EXAMPLES / "update.ris")
    review.next()
    names = {folder.name for folder in review.cache_folder.iterdir()}
    assert len(names) == 2 and "notes" in names and before.name not in names


def test_a_cache_that_cannot_be_written_does_no_harm(review):
    review.cache_folder.write_text("in the way", encoding="utf-8")
    review.label("L01", "yes")
    assert re.search(r"sleep|\bnap", review.next()[0].text.lower())


@pytest.mark.parametrize("goal", ["search", "classify"])
def test_prepared_picks_are_the_models_own_and_need_no_model(create, goal, monkeypatch):
    classes = [f"class {number}" for number in range(3)] if goal == "classify" else ()
    plain, ahead = (create(ring_of_groups(), goal=goal, classes=classes) for _ in range(2))

    def answer(id):
        return "skip" if id[-1] in "37" else ANSWERS[goal](id)

    expected, asked = judge_next(plain, 12, answer), []
    ahead.next()
    monkeypatch.delattr(Learner, "pick")
    for _ in range(12):
        (item,) = ahead.next()
        while ahead.assigner.prepare():
            pass
        ahead.label(item.id, answer(item.id))
        asked.append(item.id)
    assert asked == expected


def test_a_prepared_pick_is_dropped_when_the_reviewer_did_something_else(graph, create):
    plain = create(ring_of_groups())
    (item,) = graph.next()
    while graph.assigner.prepare():
        pass
    for project in (graph, plain):
        project.label("n25", "yes")
        project.label(item.id, "no")
    assert graph.next()[0].id == plain.next()[0].id


def test_answering_and_moving_on_do_not_wait_for_a_busy_model(graph):
    (item,) = graph.next()
    while graph.assigner.prepare():
        pass

    def answer():
        graph.label(item.id, "no")
        return graph.next()[0].id, graph.status(estimates=False).judged, graph.search("n17").total

    with ThreadPoolExecutor(1) as pool, graph.assigner.model():
        following, judged, found = pool.submit(answer).result(timeout=20)
    assert following != item.id and (judged, found) == (1, 1)


def test_an_answer_and_its_prepared_item_take_one_commit(graph):
    def commits():
        return int.from_bytes(graph.path.read_bytes()[24:28])

    entry, items = graph.label_and_next(graph.next()[0].id, "no")
    assert items is None and graph.history() == [entry]
    (item,) = graph.next()
    while graph.assigner.prepare():
        pass
    before = commits()
    outcome = graph.label_and_next(item.id, "yes", key="once")
    assert graph.label_and_next(item.id, "yes", key="once") == outcome
    assert graph.next() == outcome[1] and commits() == before + 1


def test_the_thread_prepares_every_answer_by_itself(graph, monkeypatch):
    prepared, done, pick_after = set(), threading.Event(), Learner.pick_after

    def watched(self, item, answer, *rest):
        prepared.add(answer)
        if len(prepared) == 3:
            done.set()
        return pick_after(self, item, answer, *rest)

    monkeypatch.setattr(Learner, "pick_after", watched)
    with WorkAhead(graph) as ahead:
        graph.next()
        assert done.wait(60) and ahead.ready
    assert prepared == {"yes", "no", "skip"}


def test_threads_and_second_openings_never_share_an_item(create):
    project = create(ring_of_groups(120))

    def review(number):
        mine, opened = [], other if number % 2 else project
        while items := opened.next(reviewer=f"reviewer {number}"):
            opened.label(items[0].id, truth(items[0].id), f"reviewer {number}")
            mine.append(items[0].id)
        return mine

    with Project(project.path) as other, WorkAhead(project), ThreadPoolExecutor(6) as pool:
        given = [id for mine in pool.map(review, range(6)) for id in mine]
    assert len(given) == len(set(given)) == project.status().judged == 120


def test_late_in_a_search_colleagues_get_the_best_items_that_are_not_out(create):
    project = create(ring_of_groups(200))
    project.label_many({f"n{item}": "yes" if item % 40 == 0 else "no" for item in range(0, 200, 2)})
    with project.assigner.model() as learner:
        best = [f"n{item}" for item in (-learner.goal.scores()).argsort()[:3]]
    assert [project.next(reviewer=name)[0].id for name in ("Ann", "Bo", "Cy")] == best


def test_overtaken_picks_can_wait_but_missing_ones_cannot(graph):
    graph.next(1, "first")
    while graph.assigner.prepare():
        pass
    graph.label("n25", "yes", "second")
    assert not graph.assigner.prepare(renew=False)
    assert graph.assigner.prepare()
    graph.next(1, "third")
    assert graph.assigner.prepare(renew=False)


@pytest.mark.parametrize("screeners", [1, 2])
def test_running_answers_and_history_are_those_of_the_whole_log(create, screeners):
    project, dice = create(ring_of_groups(), screeners=screeners), random.Random(screeners)
    for _ in range(150):
        id, name, roll = f"n{dice.randrange(8)}", dice.choice("abc"), dice.random()
        with suppress(InputError, ConfirmationNeeded):
            if roll < 0.25:
                project.undo(name)
            elif roll < 0.35:
                project.resolve(id, "no", name)
            elif roll < 0.4:
                project.note(id, "Hm", name)
            elif roll < 0.43:
                project.merge(id, f"n{dice.randrange(8)}")
            else:
                project.label(id, dice.choice(["yes", "no", "skip"]), name)
        with project._seen_by("a") as seen:
            running, replayed = seen.log.snapshot(), Ledger(seen.log.stored).snapshot()
            assert list(running.answers.items()) == list(replayed.answers.items())
            cases = seen.log.cases["screening"]
            assert running.skipped == {item for item, case in cases.items() if case.state == "skipped"}
            lines = [line for case in cases.values() for line in case.standing]
            lines += [line for line in seen.log.lines if line.kind == "note"]
            assert list(seen.standing_lines()) == sorted(lines, key=seen.first_number, reverse=True)


def test_a_preview_leaves_the_state_as_it_was_without_a_replay(review, monkeypatch):
    review.label("L01", "yes")
    before = review.status(), review.log()
    monkeypatch.delattr(Ledger, "replay")
    assert not review.preview(EXAMPLES / "update.ris").problem
    assert (review.status(), review.log()) == before
    assert review.label("L02", "no").number == len(before[1]) + 1
