from itertools import product

import numpy as np
import pytest
from audit_desk import Desk

from sigmasearch import stopping
from sigmasearch.phrases import percent_range
from sigmasearch.stopping import DRAWN, GIVEN, SKIPPED


def sorted_classes(*sizes):
    """Sorted, so that the picks are as unlike a random sample as they can be."""
    return np.repeat(np.arange(len(sizes)), sizes)


def defined_interval(desk, answer):
    """Try every count, one row at a time."""
    items, kept = len(desk.truth), []
    for count in range(items + 1):
        ratio, pool, left, hits, draws = 1.0, items, count, 0, 0
        for member, how in zip(desk.log.answer == answer, desk.log.how, strict=True):
            if how == DRAWN:
                forecast = (hits + 0.5) / (draws + 1)
                ratio *= left / pool / forecast if member else (1 - left / pool) / (1 - forecast)
                hits, draws = hits + member, draws + 1
            pool, left = pool - 1, left - member
        if 0 <= left <= pool and ratio > 0.05:
            kept.append(count / items)
    return min(kept), max(kept)


@pytest.mark.parametrize("seed", range(3))
def test_intervals_match_their_definition(seed):
    rng = np.random.default_rng(seed)
    desk = Desk(sorted_classes(150, 45, 5), picks=30, seed=seed).start()
    for _ in range(3):
        desk.draw(15)
        desk.record(rng.choice(np.setdiff1d(np.arange(200), desk.log.item), 10, replace=False), GIVEN)

    for answer, share in enumerate(desk.sample.shares):
        assert (share.low, share.high) == pytest.approx(defined_interval(desk, answer))


def test_intervals_cover_at_every_look():
    missed = 0
    for seed in range(100):
        desk = Desk(sorted_classes(700, 300), picks=200, seed=seed).start()
        looks = []
        for count in (5, 15, 40, 140):
            desk.draw(count)
            looks.append(desk.sample.shares[1])
        missed += any(not share.low <= 0.3 <= share.high for share in looks)

    assert missed <= 5
    assert looks[-1].high - looks[-1].low < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_interval_holds_whatever_the_skipped_draws_are(seed):
    desk = Desk(sorted_classes(200, 100), picks=20, seed=seed).start()
    skipped = []
    for _ in range(3):
        desk.draw(10)
        skipped += desk.sample.draws(1)
        desk.record(skipped[-1], answer=SKIPPED)
        desk.record(np.setdiff1d(np.arange(300), desk.log.item)[-10:], GIVEN)
    wide, log = desk.sample.shares[1], desk.log
    assert "widens" in desk.sample.explanation[-1]

    for answers in product([0, 1], repeat=3):
        desk.log = log.extended(skipped, answers, [GIVEN] * 3)
        share = desk.sample.shares[1]
        assert wide.low <= share.low and share.high <= wide.high


def test_no_interval_without_draws_and_an_exact_one_after_a_census():
    desk = Desk(sorted_classes(30, 10), picks=10)
    assert (desk.sample.shares, desk.sample.phase) == (None, "searching")

    desk.start().draw(30)
    assert desk.sample.shares[1] == stopping.Share(0.25, 0.25, 0.25)
    assert desk.sample.draws(1) == []

    desk.truth = np.append(desk.truth, 1)
    assert (desk.sample.shares, desk.sample.phase) == (None, "out_of_date")


def test_a_finished_survey_draws_no_more():
    desk = Desk(sorted_classes(30, 10), picks=10).start()
    desk.draw(30)

    assert (desk.sample.phase, desk.sample.drawing) == ("confirmed", False)


def test_a_class_added_later_rests_on_the_draws_that_could_have_had_it():
    truth = sorted_classes(2100, 300, 600)
    desk = Desk(np.minimum(truth, 1)).start()
    desk.draw(300)

    def state():
        log = {"log": desk.log, "covered": np.arange(3000), "audits": desk.audits}
        return stopping.Auditor(**log, classes=3, classes_since=[0, 0, 300]).state

    assert (state().shares[2].low, state().shares[2].high) == (0, 1)
    assert "300 answers were given before" in state().explanation[-1]
    assert state().headline.startswith("A class was added")

    desk.truth = truth
    desk.draw(400)
    share = state().shares[2]
    assert 0.1 < share.low < 0.2 < share.high < 0.4 and share.estimate == pytest.approx(0.2, abs=0.05)

    desk.record(desk.log.item[:300], GIVEN)
    assert state().shares[2].high < share.high - 0.05


def test_an_interval_is_never_written_narrower_than_it_is():
    assert percent_range(0.12399, 0.20001) == "12.3% to 20.1%"
    assert percent_range(0.07, 0.29) == "7.0% to 29.0%"
