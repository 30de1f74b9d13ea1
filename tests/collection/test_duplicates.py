import pytest

from sigmasearch.collection.duplicates import find_duplicates, near_matches

TITLE = "Feeding habits of the domestic cat in cities"
PARTS = ("title", "text", "doi", "pmid", "year", "authors")


def columns(records, parts=PARTS):
    return [[record.get(part, "") for record in records] for part in parts]


def groups(*records):
    return [group.members for group in find_duplicates(*columns(records))]


def near(*records):
    return near_matches(*columns(records, ("title", "year", "authors")), find_duplicates(*columns(records)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"doi": "10.1/a<b"}, {"doi": "https://doi.org/10.1/A%3Cb."}),
        ({"pmid": "12", "title": "A"}, {"pmid": "12", "title": "B"}),
        ({"title": "Café cats", "text": "They purr."}, {"title": "CAFE\u0301  CATS.", "text": "they\npurr"}),
        ({"title": "糖尿病", "text": "胰岛素。", "doi": "10.1/a"}, {"title": "糖尿病", "text": "胰岛素"}),
        ({"text": "Лечение астмы"}, {"text": "лечение астмы"}),
        ({"title": TITLE}, {"title": TITLE + "."}),
    ],
)
def test_duplicates(one, other):
    assert groups(one, {"title": "Dogs"}, other) == [(0, 2)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {}),
        ({"title": "A", "text": "x", "doi": "10.1/a"}, {"title": "A", "text": "x", "doi": "10.1/b"}),
        ({"title": "A", "text": "x", "pmid": "1"}, {"title": "A", "text": "x", "pmid": "2"}),
        ({"title": "A", "doi": "n/a"}, {"title": "B", "doi": "n/a"}),
        ({"title": "糖尿病", "text": "胰岛素"}, {"title": "肺癌", "text": "扫描"}),
        ({"text": "काम"}, {"text": "कीम"}),  # They differ only in a vowel sign.
        ({"text": "👍"}, {"text": "👎"}),
        ({"title": "Editorial"}, {"title": "Editorial"}),
        ({"title": "Reply", "text": "[No abstract available]"},) * 2,
        ({"title": TITLE, "year": "2019"}, {"title": TITLE, "year": "2021"}),
        ({"title": TITLE, "text": "x"}, {"title": TITLE}),
    ],
)
def test_different_records(one, other):
    assert groups(one, other) == []


def test_a_record_without_a_doi_does_not_bridge_two_with_different_ones():
    same = {"title": "A", "text": "x"}
    assert groups(same, same | {"doi": "10.1/a"}, same | {"doi": "10.1/b"}) == [(0, 1)]


def test_ids_chain_and_the_fullest_copy_stands_for_all():
    records = [
        {"doi": "10.1/a"},
        {"pmid": "1", "text": "long abstract"},
        {"doi": "10.1/a", "pmid": "1", "text": "x"},
    ]
    assert find_duplicates(*columns(records)) == [((0, 1, 2), 1, "same DOI, same PubMed id")]


def test_keys_mark_rows_that_came_twice():
    assert find_duplicates(*columns([{}] * 4), keys=["a", "", "a", ""]) == [((0, 2), 0, "same row")]


BASE = {"title": TITLE, "year": "2020", "authors": "Müller, Anna; Roe, K", "text": "x"}


@pytest.mark.parametrize(
    "change",
    [
        {"authors": "Muller A., Roe K."},
        {"authors": "Anna Müller and K Roe"},
        {"authors": "", "year": ""},
        {"year": "2021"},
        {"title": "Feeding habits of the <i>domestic</i> cat in cities"},
        {"title": "Feeding habbits of the domestic cat in cities"},
        {"title": TITLE + ": a cohort study"},
    ],
)
def test_near_matches(change):
    assert near(BASE, BASE | {"text": ""} | change) == [(0, 1)]


@pytest.mark.parametrize(
    "change",
    [{"authors": "Smith, J"}, {"year": "2015"}, {"title": "Sleeping habits of the wild dog in forests"}],
)
def test_not_near(change):
    assert near(BASE, BASE | {"text": ""} | change) == []


def test_numbered_parts_are_not_near():
    assert near(BASE | {"title": TITLE + " part I"}, BASE | {"title": TITLE + " part II"}) == []


def test_a_group_is_matched_once_by_its_fullest_copy():
    copies = [BASE | {"doi": "10.1/a"}, BASE | {"doi": "10.1/a", "text": "longer"}]
    assert near(*copies, BASE | {"text": ""}) == [(1, 2)]


def test_many_alike_give_a_linear_number_of_pairs():
    assert len(near(*(BASE | {"doi": f"10.1/{n}"} for n in range(2_000)))) < 10 * 2_000
