"""JSON Lines, a JSON array of objects, or an object that holds one."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from sigmasearch.formats import limits
from sigmasearch.formats.conventions import cell_text
from sigmasearch.formats.options import Options
from sigmasearch.formats.parts import Refused
from sigmasearch.formats.readers.files import File, parsing
from sigmasearch.formats.table import Table, distinct_names, refusal, text_frame


def read_flat_json(file: File, options: Options) -> Table | None:
    """The fast path for millions of links: each line is an object of plain values under the same keys."""
    text = file.text.rstrip()
    count = text.count("\n") + 1
    # Polars would round a number too long for 64 bits, which may be an id.
    if "[" in text or text.count("{") != count or pl.Series([text]).str.contains(r":\s*[0-9]{19}").item():
        return None
    try:
        keys = list(json.loads(text[:100_000].partition("\n")[0]))
        frame = pl.read_ndjson(text.encode(), schema=dict.fromkeys(keys, pl.String))
    except ValueError, pl.exceptions.PolarsError:
        return None
    if len(frame) != count or text.count('":') != count * len(keys) or any(c.null_count() for c in frame):
        return None
    frame.columns = distinct_names(keys)
    return Table(file.name, "JSON Lines", frame, np.arange(1, count + 1), options, decimal=".")


def read_json(file: File, options: Options) -> Table:
    objects = JsonObjects(file, options)
    with parsing(file.name, "JSON"):
        rows = [_flattened(each, f"{file.name}, {objects.unit} {objects.lines[-1]}") for each in objects]
    frame, lines = text_frame(file.name, rows), np.array(objects.lines)
    return Table(
        file.name, "JSON Lines", frame, lines, options, objects.unit, decimal=".", refused=objects.refused
    )


class JsonObjects:
    """A file's objects, one at a time. With `exact_numbers`, numbers are texts that keep their spelling."""

    def __init__(self, file: File, options: Options, exact_numbers: bool = True) -> None:
        self._file, self._options = file, options
        number = str if exact_numbers else None
        self._decode = json.JSONDecoder(parse_float=number, parse_int=number, strict=False).decode
        # One document, unless the first line is a whole object.
        self.unit = "item" if re.match(r"\s*(\[|\{\s*\n)", file.text) else "line"
        self.lines: list[int] = []
        self.refused: list[Refused] = []

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for line, value in self._values():
            if isinstance(value, dict):
                for each in _results(value):
                    self.lines.append(line)
                    yield each
                continue
            is_broken = isinstance(value, json.JSONDecodeError)
            cause = f"this is not valid JSON ({value.msg})" if is_broken else "this is not a JSON object"
            if not self._options.skip_bad_rows:
                where = f"{self._file.name}, {self.unit} {line}"
                raise refusal(where, cause, "Write one whole object on each line")
            self.refused.append(Refused(line, cause))

    def _values(self) -> Iterator[tuple[int, Any]]:
        if self.unit == "item":
            document = self._decode(self._file.text)
            yield from enumerate(document if isinstance(document, list) else _results(document), 1)
            return
        for number, line in enumerate(self._file.text.split("\n"), 1):
            if (line := line.strip()) and not line.startswith(("#", "//")):
                try:
                    yield number, self._decode(line.removesuffix(","))
                except json.JSONDecodeError as error:
                    yield number, error


def _results(value: dict[str, Any]) -> list[Any]:
    """The objects on a page of a service's results, or else the one object itself."""
    if "id" not in value and "title" not in value:
        for key in ("results", "data", "items", "records"):
            if isinstance(value.get(key), list) and all(isinstance(each, dict) for each in value[key]):
                return value[key]
    return [value]


def _flattened(value: dict[str, Any], where: str) -> dict[str, str]:
    """An object's cells. Those of an inner object are named as in "author.name"."""
    if all(type(cell) is str for cell in value.values()):
        return value
    level: list[Any] = [value]
    for _ in range(limits.NESTING):
        inner = (part.values() if isinstance(part, dict) else part for part in level)
        level = [part for parts in inner for part in parts if isinstance(part, dict | list)]
        if not level:
            break
    else:
        raise limits.past_limit(where, "its nesting", limits.NESTING, "levels")
    cells: dict[str, str] = {}
    for key, cell in value.items():
        if isinstance(cell, dict):
            cells |= {f"{key}.{inner_key}": text for inner_key, text in _flattened(cell, where).items()}
        else:
            cells[key] = cell_text(cell)
    return cells
