import networkx as nx
import pytest
from project_helpers import ring_of_groups, write_csv

from sigmasearch.errors import InputError
from sigmasearch.project.views import LinkRow, SharedValue

PAYMENTS = [
    ("a", "b", 30, "2024-03-02"),
    ("b", "a", 5, "2024-03-03 14:05"),
    ("a", "b", 20, "2024-03-01"),
    ("c", "a", 900, "2024-03-04"),
    ("b", "c", 7, "2024-03-05"),
    ("a", "a", 1, "2024-03-05"),
    ("e", "f", 8, "2024-03-06"),
    ("f", "g", 9, "2024-03-07"),
]


@pytest.fixture
def bank(create, tmp_path):
    devices = dict.fromkeys("ad", "D1") | {"e": "D2"}
    accounts = [(id, number**2, devices.get(id, "")) for number, id in enumerate("abcdefgh")]
    return lambda **options: create(
        write_csv(tmp_path / "accounts.csv", "id,balance,device", accounts),
        edges=write_csv(tmp_path / "payments.csv", "payer,payee,amount,date", PAYMENTS),
        shared_columns="device",
        **options,
    )


def test_all_neighbours_come_with_their_rows_and_the_kept_ones_first(bank):
    project = bank()
    assert [each.id for each in project.neighbourhood("a").neighbours] == ["c", "b", "d"]
    project.label_many({"d": "yes", "b": "no"})
    around = project.neighbourhood("a")
    by_device, by_payments, unjudged = around.neighbours
    assert (around.total, around.counts, around.between) == (3, {"yes": 1, "no": 1, "": 1}, [("b", "c")])
    assert by_device.shared == around.shared == [SharedValue("device", "d1", 2)]
    assert (by_device.weight, by_device.rows, unjudged.id, unjudged.degree) == (0, [], "c", 2)
    assert (by_payments.sent, by_payments.received, by_payments.row_count) == (50, 5, 3)
    assert by_payments.rows == [
        LinkRow("payments.csv", "out", "2024-03-01T00:00:00Z", 20),
        LinkRow("payments.csv", "out", "2024-03-02T00:00:00Z", 30),
        LinkRow("payments.csv", "in", "2024-03-03T14:05:00Z", 5),
    ]
    assert project.neighbourhood("a", 1, 1).neighbours == [by_payments]
    rows = project.link_rows("b", "a", limit=1, offset=2)
    assert (rows.total, rows.rows[0].direction, rows.rows[0].amount) == (3, "out", 5)
    assert project.neighbourhood("h").total == 0 and project.status().has_neighbours


def test_a_merge_joins_two_neighbourhoods(bank):
    project = bank()
    project.neighbourhood("a")
    project.merge("a", "e")
    assert {each.id for each in project.neighbourhood("e").neighbours} == set("bcdf")


def test_a_first_opinion_changes_nothing_that_the_second_screener_sees(bank):
    project = bank(screeners=2)
    before = project.neighbourhood("a", viewer="second"), project.clusters(viewer="second")
    project.label_many({"b": "yes", "d": "skip", "a": "no"}, "first")
    assert (project.neighbourhood("a", viewer="second"), project.clusters(viewer="second")) == before
    assert project.predictions(["b"], viewer="second") == {}


def test_relevant_items_form_clusters_that_gephi_can_read(bank, tmp_path):
    project = bank()
    assert project.clusters() == [] and project.export_clusters(tmp_path / "none.graphml") == 0
    project.label_many(dict.fromkeys("hefabd", "yes") | {"g": "no"})
    ring, pair, alone = project.clusters()
    assert (ring.ids, ring.links, ring.unjudged_neighbours) == (["a", "b", "d"], 1, 1)
    assert ring.shared == [SharedValue("device", "d1", 2)]
    assert (pair.number, pair.ids, pair.unjudged_neighbours, alone.ids) == (2, ["e", "f"], 0, ["h"])

    assert project.export_clusters(tmp_path / "ring.graphml") == 6
    graph = nx.read_graphml(tmp_path / "ring.graphml")
    assert dict(graph.nodes(data="cluster")) == dict.fromkeys([*"abd", "device: d1"], 1) | {
        "e": 2,
        "f": 2,
        "h": 3,
    }
    assert [(graph.edges[pair]["rows"], graph.edges[pair]["amount"]) for pair in ("ab", "ba")] == [
        (2, 50),
        (1, 5),
    ]
    assert project.export_clusters(tmp_path / "ring.graphml", overwrite=True, neighbours=True) == 8
    assert nx.read_graphml(tmp_path / "ring.graphml").nodes["g"]["decision"] == "no"


def test_a_value_that_many_share_joins_no_cluster(create, tmp_path):
    rows = [(f"a{number}", number, "head office") for number in range(60)]
    project = create(write_csv(tmp_path / "a.csv", "id,balance,address", rows), shared_columns="address")
    project.label_many({"a1": "yes", "a2": "yes"})
    assert len(project.clusters()) == 2 and project.neighbourhood("a1").total == 59


def test_clusters_are_the_components_of_the_relevant_items(graph, create, tmp_path):
    items, relevant = ring_of_groups(), [f"n{number}" for number in range(0, 60, 2)]
    graph.label_many(dict.fromkeys(relevant, "yes"))
    whole = nx.relabel_nodes(nx.from_scipy_sparse_array(items.links), dict(enumerate(items.ids)))
    expected = set(map(frozenset, nx.connected_components(whole.subgraph(relevant))))
    assert {frozenset(cluster.ids) for cluster in graph.clusters()} == expected
    graph.export_clusters(tmp_path / "ring.graphml")
    assert nx.read_graphml(tmp_path / "ring.graphml").size() == whole.subgraph(relevant).size()
    with pytest.raises(InputError, match="Only a search"):
        create(items, goal="classify").clusters()


def test_lists_call_an_item_without_a_title_by_its_name(create, tmp_path):
    rows = [(1, "Corner shop", 3), (2, "<i>Ferry</i> line", 8), (3, "", 5)]
    links = write_csv(tmp_path / "links.csv", "source,target", [(1, 2), (1, 3), (1, 4)])
    project = create(write_csv(tmp_path / "accounts.csv", "id,Name,age", rows), edges=links)
    assert project.label("1", "yes").title == "Corner shop"
    assert [each.title for each in project.neighbourhood("1").neighbours] == ["Ferry line", "", ""]
    assert project.clusters()[0].titles == ["Corner shop"]
    assert not project.collection().has_text
