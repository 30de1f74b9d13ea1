"""Read one source, whatever its format, as records or as links."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from sigmasearch.errors import InputError
from sigmasearch.formats.columns import header
from sigmasearch.formats.columns.edges import is_bare_edge_list, links_from, lists_links
from sigmasearch.formats.columns.records import records_from
from sigmasearch.formats.options import Options, flag
from sigmasearch.formats.parts import Links, Records
from sigmasearch.formats.readers.files import File, is_graph, opened
from sigmasearch.formats.readers.graphs import read_graph
from sigmasearch.formats.readers.tables import read_table
from sigmasearch.formats.table import Table


def read_records(source: Any, options: Options | None = None) -> Records:
    """Read one source of records.

    Args:
        source: The path of a file or a folder, or a pandas or Polars frame. A graph file gives its
            nodes, with their links.
        options: What to override.
    """
    part = read_source(source, options or Options())
    if isinstance(part, Links):
        raise InputError(
            f"{part.name} lists links, and not records. Pass it as --edges (edges= in Python), "
            f"or pass {flag('as_records')} if each row is an item."
        )
    return part


def read_links(source: Any, options: Options | None = None) -> Links:
    """Read one source of links.

    Args:
        source: The path of an edge list in any table format or of a graph file, or a data frame.
        options: What to override.
    """
    options = options or Options()
    source = opened(source, options)
    if is_graph(source):
        return read_graph(source, options)
    return links_from(read_table(source, header.EDGES, options))


def read_source(source: Any, options: Options, among_others: bool = False) -> Records | Links:
    """Read records or, if the content is plainly a list of links, links.

    If the source is one `among_others`, options that name columns which it lacks are left to those.
    """
    source = opened(source, options)
    if is_graph(source):
        links = read_graph(source, options)
        assert links.nodes is not None
        return replace(links.nodes, links=replace(links, nodes=None))
    table = read_table(source, header.RECORDS, options)
    if among_others:
        table.options = options.within(table.columns)
    links_table = None if table.options.asks_for_records else _as_links(source, table)
    if links_table is None:
        return records_from(table)
    links_table.notes.append(f"Took its rows as links. With {flag('as_records')} they would be items.")
    return links_from(links_table)


def _as_links(source: Any, table: Table) -> Table | None:
    if not table.roles and lists_links(table):
        return table
    if not (isinstance(source, File) and source.format == "CSV"):
        return None
    # Read as records, a bare list of links loses its first row or takes a comment for its header.
    is_unfamiliar = not (table.roles or header.RECORDS.known(table.columns, table.options))
    if is_unfamiliar or source.utf8.startswith((b"#", b"%")):
        with suppress(InputError):
            again = read_table(source, header.EDGES, table.options)
            return again if lists_links(again) or is_bare_edge_list(again) else None
    return None
