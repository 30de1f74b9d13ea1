import networkx as nx
import pytest

import sigmasearch as ss
from sigmasearch.errors import InputError


@pytest.fixture(scope="module")
def caves():
    """Ten cliques of 30 in a ring. The first two are relevant."""
    graph = nx.relabel_nodes(nx.connected_caveman_graph(10, 30), lambda node: f"n{node}")
    return ss.Collection.from_networkx(graph), {name: int(name[1:]) < 60 for name in graph}


def read(review, truth, limit=1000):
    while limit and (item := review.ask()) is not None:
        review.tell(item, truth[item])
        limit -= 1
    return review.state


def test_a_search_is_led_to_a_confirmed_stop(caves):
    items, truth = caves
    search = ss.Search(items)
    search.tell("n0", True)

    state = read(ss.stopping.Review(search), truth)

    assert (state.phase, state.found, state.judged) == ("confirmed", 60, len(search.answers))
    assert 0 < state.draws_answered < state.judged < 250


def test_only_items_handed_out_are_draws_whoever_is_told(caves):
    items, truth = caves
    review = ss.stopping.Review(search := ss.Search(items))
    review.start_audit()
    first, second = review.ask_batch(2)
    assert review.ask(exclude=[first]) == second

    search.tell_many({item: truth[item] for item in {first, "n1", "n299"} - {second}})
    assert (review.state.draws_answered, review.ask()) == (1, second)

    search.retract(first)
    assert (review.state.draws_unanswered, review.ask()) == (1, first)
    review.skip(first)
    assert (review.state.draws_unanswered, review.ask()) == (1, second)


def test_pausing_and_a_new_target(caves):
    items, truth = caves
    review = ss.stopping.Review(ss.Search(items), target=0.8)
    review.tell("n0", True)
    review.pause_audit()
    assert read(review, truth, 150).draws_answered == 0

    review.start_audit()
    draws = read(review, truth).draws_answered
    review.target = 0.95
    assert review.state.phase == "auditing"
    assert read(review, truth).draws_answered > draws


def test_the_audit_keeps_to_the_candidates(caves):
    items, truth = caves
    search = ss.Search(items, candidates=items.ids[30:100])
    review = ss.stopping.Review(search, target=1)
    review.tell("n0", True)
    review.start_audit()

    state = read(review, truth)

    assert (state.items, state.found) == (70, 30)
    assert set(search.answers) <= {"n0", *items.ids[30:100]}


def test_a_survey_gets_intervals_by_class(caves):
    items, truth = caves
    names = {item: "in" if relevant else "out" for item, relevant in truth.items()}
    review = ss.stopping.Review(ss.Survey(items, classes=["out", "in"]))
    read(review, names, 10)
    assert review.shares() == {}

    review.start_audit()
    read(review, names, 100)

    share = review.shares()["in"]
    assert 0.05 < share.low <= 0.2 <= share.high < 0.4


def test_numbers_have_no_audit(caves):
    with pytest.raises(InputError, match="not a Regression"):
        ss.stopping.Review(ss.Regression(caves[0]))
