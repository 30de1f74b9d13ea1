"""A folder of text files, of mail or of images. Each file is a record."""

import unicodedata
from contextlib import suppress
from pathlib import Path

import numpy as np

from sigmasearch import progress
from sigmasearch.errors import InputError
from sigmasearch.formats.options import Options, flag, listed
from sigmasearch.formats.parts import Refused
from sigmasearch.formats.readers.decoding import decode
from sigmasearch.formats.readers.detection import is_message
from sigmasearch.formats.readers.files import read_bytes
from sigmasearch.formats.readers.mail import mail_table, message_row
from sigmasearch.formats.table import Table, text_frame

TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")


def read_folder(folder: Path, options: Options) -> Table:
    """Files in the order of their sorted paths, which is the order that their vectors must have."""
    name = folder.resolve().name
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = sorted(
        (p for p in inside if not any(part.startswith(".") for part in p.parts)), key=Path.as_posix
    )
    kinds: dict[str, list[Path]] = {"images": [], "mail": [], "text": [], "": []}
    for path in paths:
        kinds[_kind(folder / path)].append(path)
    # A README among pictures, or a logo among texts, is not an item.
    kind = max(("images", "mail", "text"), key=lambda each: len(kinds[each]))
    if not kinds[kind]:
        raise InputError(
            f"The folder {folder} holds no text files (.txt, .md), no mail (.eml) and no images."
        )

    rows, numbers, refused = [], [], []
    with progress.task(f"Reading {name}", len(kinds[kind])) as advance:
        for number, path in enumerate(kinds[kind], 1):
            advance(1)
            try:
                row = _row(kind, folder, path, options)
            except InputError as error:
                if not options.skip_bad_rows:
                    raise InputError(f"{error} Or pass {flag('skip_bad_rows')} to leave it out.") from None
                refused.append(Refused(number, str(error)))
                continue
            # The subfolder is often the class, so it is kept as a field and never learned from.
            rows.append(row | ({"folder": path.parent.as_posix()} if path.parent.parts else {}))
            numbers.append(number)
    if kind == "mail":
        table = mail_table(name, "folder", rows, options)
    else:
        roles = {"id": "id", "text": "text" * (kind == "text"), "image": "image" * (kind == "images")}
        table = Table(name, "folder", text_frame(name, rows), np.array(numbers), options, roles=roles)
    table.lines, table.unit, table.folder, table.refused = np.array(numbers), "file", folder, refused
    if others := sorted(set(paths) - set(kinds[kind])):
        table.notes.append(f"Skipped {len(others):,} files that are not {kind}: {listed(others, 3)}.")
    return table


def _kind(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES or suffix == ".eml":
        return "mail" if suffix == ".eml" else "images"
    if suffix in TEXT_SUFFIXES:
        return "text"
    with suppress(OSError), path.open("rb") as file:  # The files of a Maildir have no usual ending.
        if is_message(file.read(20_000)):
            return "mail"
    return "" if suffix else "text"


def _row(kind: str, folder: Path, path: Path, options: Options) -> dict[str, str]:
    name = unicodedata.normalize("NFC", path.as_posix())
    if kind == "mail":
        return message_row(read_bytes(folder / path), name) | {"file": name}
    if kind == "images":
        return {"id": name, "image": path.as_posix()}
    return {"id": name, "text": _text(folder / path, options)}


def _text(path: Path, options: Options) -> str:
    return decode(read_bytes(path), path.name, options.encoding).replace("\r\n", "\n")
