"""Checks that keep a command from replacing a file that the user did not mean to lose."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from sigmasearch.errors import InputError
from sigmasearch.project.storage.database import APPLICATION_ID

PathLike = str | os.PathLike[str]
ExportFormat = Literal["csv", "tsv", "xlsx", "ris", "parquet", "jsonl"]
EXPORT_FORMATS = get_args(ExportFormat)


def is_project(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and header[68:] == APPLICATION_ID.to_bytes(4)


def cache_folder_of(project: Path) -> Path:
    return project.absolute().with_name(f"{project.name}.cache")


def check_new_project(path: Path, overwrite: bool) -> None:
    _check_place(path)
    if not path.exists():
        return
    if path.stat().st_size and not is_project(path):
        raise InputError(
            f"{path} exists and is not a project, so it is never replaced. Name the new project first, "
            f"as in `sigmasearch init review.sigma {path}`."
        )
    if not overwrite:
        raise InputError(
            f"{path} already exists. `sigmasearch add` adds to it; "
            "--overwrite replaces it and all its judgements."
        )


def check_output(
    path: Path, overwrite: bool, *, project: Path | None = None, inputs: Iterable[Path] = ()
) -> None:
    """Refuse to write over a project or an input, or over any other file unless asked to.

    Args:
        path: The file to write.
        overwrite: Whether an existing file may be replaced.
        project: The project that is open, if any.
        inputs: The other files that the command uses, whether or not they exist yet.
    """
    _check_place(path)
    # Opening and closing the project's own file would drop this process's locks on it.
    if (project and _are_one(path, project)) or is_project(path):
        raise InputError(f"{path} is a project. Choose another name for the file to write.")
    if any(_are_one(path, other) for other in inputs):
        raise InputError(f"{path} is one of the inputs. Choose another name for the file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or pass --overwrite to replace it.")


def _are_one(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()


def _check_place(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it first.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Give the name of one.")
