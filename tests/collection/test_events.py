import numpy as np
import pytest

from sigmasearch.collection.events import event_links
from sigmasearch.errors import InputError, TooLargeError


def random_events(seed, count):
    random = np.random.default_rng(seed)
    people = [random.integers(0, 8, random.integers(0, 5)).tolist() for _ in range(count)]
    return random.random(count) * 50, people


def definition(times, people, scale):
    weights = np.zeros((len(times), len(times)))
    for i, j in np.ndindex(weights.shape):
        a, b = set(people[i]), set(people[j])
        if i != j and a & b:
            weights[i, j] = (
                np.exp(-((times[i] - times[j]) ** 2) / scale**2) * len(a & b) / np.sqrt(len(a) * len(b))
            )
    return weights


@pytest.mark.parametrize("seed", range(5))
def test_weights_are_the_papers(seed):
    times, people = random_events(seed, 40)
    links = event_links(times, people, time_scale=10)
    np.testing.assert_allclose(links.toarray(), definition(times, people, 10), rtol=1e-12)
    assert links.has_canonical_format and (links != links.T).nnz == 0 and links.data.min() > 0


@pytest.mark.parametrize("seed", range(5))
def test_strongest_links_are_each_events_best(seed):
    times, people = random_events(seed, 30)
    full = definition(times, people, 10)
    best = np.where(full >= np.sort(full)[:, [-6]], full, 0)
    links = event_links(times, people, time_scale=10, strongest=6)
    np.testing.assert_allclose(links.toarray(), np.maximum(best, best.T), rtol=1e-12)


def test_the_same_circle_is_found_across_many_other_events():
    people = [["me", "ann", "bob"], *[["me", "ann"], ["me", "bob"]] * 100, ["me", "ann", "bob"]]
    links = event_links(np.arange(len(people)), people, time_scale=1e6, strongest=1)
    assert links[0, len(people) - 1] == pytest.approx(1)


def test_someone_in_every_event_is_refused_unless_links_are_pruned():
    count = 60_000
    people = [("owner", n % 500) for n in range(count)]
    with pytest.raises(TooLargeError, match="strongest"):
        event_links(np.arange(count), people)
    assert count * 5 <= event_links(np.arange(count), people, strongest=5).nnz <= count * 10


@pytest.mark.parametrize("strongest", [None, 2])
def test_datetimes_and_missing_times(strongest):
    times = np.array(["2024-01-01", "NaT", "2024-03-25"], dtype="datetime64[D]")
    links = event_links(times, [["a"]] * 3, strongest=strongest)
    assert (links.nnz, links[0, 2]) == (2, pytest.approx(np.exp(-1)))


@pytest.mark.parametrize(
    ("times", "people", "options"),
    [([1], ["ann"], {}), ([1, 2], [["a"]], {}), (["x"], [["a"]], {}), ([1], [["a"]], {"time_scale": 0})],
)
def test_bad_input(times, people, options):
    with pytest.raises(InputError):
        event_links(times, people, **options)
