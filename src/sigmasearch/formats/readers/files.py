"""Open a file, unpack it, and refuse it if nothing can read it."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sigmasearch.errors import InputError, SigmaSearchError
from sigmasearch.formats import limits
from sigmasearch.formats.options import Options
from sigmasearch.formats.readers.decoding import plain_utf8
from sigmasearch.formats.readers.detection import (
    GRAPH_FORMATS,
    UNREADABLE,
    binary_format,
    text_format,
    zip_format,
)

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}


@dataclass
class File:
    path: Path
    data: bytes
    encoding: str | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def utf8(self) -> bytes:
        return plain_utf8(self.data, self.name, self.encoding)

    @cached_property
    def text(self) -> str:
        return self.utf8.decode()

    @cached_property
    def format(self) -> str:
        found = binary_format(self.data) or text_format(self.utf8)
        if found != "zip":
            return found
        with parsing(self.name, "a zip archive"), zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            members = archive.infolist()
        limits.check_unpacked(self.name, len(self.data), sum(member.file_size for member in members))
        return zip_format([member.filename for member in members])


def is_graph(source: object) -> bool:
    return isinstance(source, File) and source.format in GRAPH_FORMATS


def opened(source: Any, options: Options) -> Any:
    """A `File` for the path of a file, and a `Path` for that of a folder. Anything else stays as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    path = Path(source).expanduser()
    if path.is_dir():
        return path
    file = File(path, read_bytes(path), options.encoding)
    if not file.data or file.data.isspace():
        raise empty_file(file)
    if file.format in UNREADABLE:
        raise InputError(f"{file.name} is {file.format}, which cannot be read. {UNREADABLE[file.format]}")
    return file


def empty_file(file: File) -> InputError:
    return InputError(f"{file.name} is empty. If it is an export, run the export again.")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise limits.past_limit(path.name, "its size", limits.FILE_BYTES, "bytes")
        data = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    for signature, unpacker in _UNPACKERS.items():
        if data.startswith(signature):
            return _unpack(path.name, data, unpacker)
    return data


def _unpack(name: str, data: bytes, unpacker: Any) -> bytes:
    unpacked = io.BytesIO()
    try:
        with unpacker(io.BytesIO(data)) as stream:
            while piece := stream.read(2**24):
                unpacked.write(piece)
                limits.check_unpacked(name, len(data), unpacked.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is damaged or incomplete ({error}). Copy or download it again.") from None
    return unpacked.getvalue()


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Turn a library parser's complaint into the user's error. Damage surfaces as many exception types."""
    try:
        yield
    except SigmaSearchError, KeyboardInterrupt, SystemExit:
        raise
    except RecursionError:
        raise limits.past_limit(name, "its nesting", limits.NESTING, "levels") from None
    except BaseException as error:  # A panic in a Rust parser is not an Exception.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(".")
        raise InputError(f"{name} cannot be read as {kind}: {cause!r}. Export it again.") from error
