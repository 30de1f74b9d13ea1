"""Pajek's .net files."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from sigmasearch.errors import InputError
from sigmasearch.formats import limits
from sigmasearch.formats.options import shown
from sigmasearch.formats.readers.files import File


def parse_pajek(file: File) -> tuple[pl.DataFrame, pl.DataFrame, bool, list[int]]:
    """The nodes, the edges between their positions, whether they are arcs, and each edge's line."""
    labels: list[str] = []
    edges: list[tuple[int, int, str]] = []
    lines: list[int] = []
    section, row, has_arcs = "", 0, False
    for number, cells in _pajek_lines(file.text):
        try:
            if cells[0].startswith("*"):
                section, row = cells[0].lower(), 0
                if section == "*vertices" and labels:
                    break  # A project file goes on with partitions and further networks.
                if section == "*vertices":
                    limits.check_nodes(file.name, int(cells[1]))
                    labels = [str(node + 1) for node in range(int(cells[1]))]
                continue
            found: list[tuple[Any, Any, str]] = []
            if section == "*vertices" and len(cells) > 1:
                labels[_pajek_node(cells[0], labels)] = cells[1]
            elif section in ("*edges", "*arcs"):
                has_weight = len(cells) > 2 and not cells[2].isalpha()
                found = [(cells[0], cells[1], cells[2] if has_weight else "1")]
            elif section in ("*edgeslist", "*arcslist"):
                found = [(cells[0], other, "1") for other in cells[1:]]
            elif section == "*matrix":
                row += 1
                found = [(row, column, weight) for column, weight in enumerate(cells, 1) if float(weight)]
            edges += [(_pajek_node(a, labels), _pajek_node(b, labels), weight) for a, b, weight in found]
            lines += [number] * len(found)
            has_arcs |= bool(found) and section.startswith("*arcs")
        except InputError:
            raise
        except ValueError, IndexError:
            raise InputError(
                f"{file.name}, line {number}: expected vertex numbers from 1 to {len(labels)}, "
                f"but found {shown(' '.join(cells))}."
            ) from None
    numbers = [str(node + 1) for node in range(len(labels))]
    if len(set(labels) - {""}) < len(labels):
        nodes = {"id": numbers, "label": labels}
    else:
        nodes = {"id": labels} | ({} if labels == numbers else {"number": numbers})
    schema: Any = {"source": pl.Int32, "target": pl.Int32, "weight": pl.String}
    return pl.DataFrame(nodes), pl.DataFrame(edges, schema, orient="row"), has_arcs, lines


def _pajek_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        cells = [a or b for a, b in re.findall(r'"([^"]*)"|(\S+)', line)] if '"' in line else line.split()
        if cells and not cells[0].startswith("%"):
            yield number, cells


def _pajek_node(cell: str | int, labels: list[str]) -> int:
    if not 1 <= int(cell) <= len(labels):
        raise IndexError(cell)
    return int(cell) - 1
