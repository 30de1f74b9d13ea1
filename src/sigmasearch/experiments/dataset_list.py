"""A TOML file that lists the data sets of a study, one table each."""

import tomllib
from pathlib import Path
from typing import Any

from sigmasearch.errors import InputError
from sigmasearch.experiments.dataset import Dataset

_KEYS_OF_SEVERAL = ("records", "edges", "included", "excluded")
_FILE_KEYS = (*_KEYS_OF_SEVERAL, "labels", "vectors", "hints")


def read_dataset_list(path: Path) -> dict[str, dict[str, Any]]:
    """The keywords of `Dataset.read` by data set name, with file names taken as relative to the list."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError(
            f'{path.name} needs a table for each data set: a line [NAME], then lines such as edges = "FILE".'
        )
    for name, table in tables.items():
        for key in table.keys() & _FILE_KEYS:
            given = table[key] if isinstance(table[key], list) else [table[key]]
            if not given or not all(isinstance(file, str) for file in given):
                raise InputError(f"{path.name}, [{name}]: {key} must be the name of a file, in quotes.")
            files = [path.parent / Path(file).expanduser() for file in given]
            table[key] = files if key in _KEYS_OF_SEVERAL else files[0]
    return tables


def load_dataset(name: str, keywords: dict[str, Any]) -> Dataset:
    options = {"name": name} | keywords
    try:
        return Dataset.read(*options.pop("records", ()), **options)
    except InputError as error:
        if not name:
            raise
        raise InputError(f"Data set {name}: {error}") from None


def files_of(keywords: dict[str, Any]) -> list[Path]:
    given = [keywords[key] for key in _FILE_KEYS if keywords.get(key)]
    return [Path(file) for part in given for file in (part if isinstance(part, list | tuple) else [part])]
