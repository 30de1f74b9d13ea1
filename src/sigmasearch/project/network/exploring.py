"""Look at the links: around one item, and among the relevant ones."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sigmasearch import formats
from sigmasearch.project import files
from sigmasearch.project.base import OpenProject, page
from sigmasearch.project.files import PathLike
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.views import Cluster, LinkRowList, Neighbourhood

if TYPE_CHECKING:
    from sigmasearch.project.network.graph import ItemGraph


class Exploring(OpenProject):
    def __init__(self, path: PathLike) -> None:
        super().__init__(path)
        self._graph: ItemGraph | None = None
        self._graph_lock = threading.Lock()

    def neighbourhood(
        self, id: str, limit: int | None = 50, offset: int = 0, *, viewer: str = ""
    ) -> Neighbourhood:
        """The items that a link, a citation, a shared identifier or a shared reference joins to this one.

        Kept items come first, then the other judged ones, then the rest; in each group the closest first.

        Args:
            id: The id of the item, or of any of its copies.
            limit: The most neighbours to give, or None for all.
            offset: How many to pass over first.
            viewer: Who is looking.
        """
        from sigmasearch.project.network.neighbourhood import neighbourhood

        with self._graph_seen_by(viewer) as (seen, graph):
            item = graph.grouping.item_of(self._store.tables.position(id))
            return neighbourhood(seen, graph, item, page(limit, offset))

    def link_rows(self, id: str, other_id: str, limit: int | None = 50, offset: int = 0) -> LinkRowList:
        """The rows behind the link between two items, oldest first, as the first item sees them."""
        from sigmasearch.project.network.neighbourhood import link_rows

        with self._graph_seen_by("") as (_, graph):
            first, second = map(self._store.tables.position, (id, other_id))
            return link_rows(graph, first, second, page(limit, offset))

    def clusters(self, *, viewer: str = "") -> list[Cluster]:
        """The relevant items in connected groups, the largest first.

        Links and citations connect them, and so does an identifier that at most 50 items share.
        """
        from sigmasearch.project.network.clusters import clusters

        self.settings.check_is_search("relevant items")
        with self._graph_seen_by(viewer) as (seen, graph):
            return clusters(seen, graph)

    def export_clusters(
        self, path: PathLike, overwrite: bool = False, *, neighbours: bool = False, viewer: str = ""
    ) -> int:
        """Write the relevant items with their clusters and links for Gephi, and return the number of items.

        Args:
            path: Ends in .graphml.
            overwrite: Replace an existing file. A project is never replaced.
            neighbours: Add the items that are one link away from a relevant one.
            viewer: Who will read it.
        """
        from sigmasearch.project.network.clusters import cluster_tables

        path = Path(path).expanduser()
        files.check_output(path, overwrite, project=self.path)
        self.settings.check_is_search("relevant items")
        with self._graph_seen_by(viewer) as (seen, graph):
            nodes, links, is_directed = cluster_tables(seen, graph, neighbours)
        formats.write_graphml(path, nodes, links, directed=is_directed)
        return sum(decision is not None for decision in nodes["decision"])

    @contextmanager
    def _graph_seen_by(self, viewer: str) -> Iterator[tuple[Viewer, ItemGraph]]:
        """The graph is read while others go on judging, and again if they change the items meanwhile."""
        from sigmasearch.project.network.graph import ItemGraph

        while True:
            with self._seen_by(viewer) as seen:
                grouping, graph = seen.log.grouping, self._graph
                if graph is not None and graph.grouping.revision == grouping.revision:
                    yield seen, graph
                    return
            with self._graph_lock:
                if self._graph is graph:
                    self._graph = ItemGraph(self._store, grouping)
