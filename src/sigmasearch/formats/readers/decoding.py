"""A file's bytes as text."""

import codecs
import re

import chardet

from sigmasearch.errors import InputError
from sigmasearch.formats.options import flag


def plain_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """UTF-8 with Unix line ends, and without the byte-order marks that joining files leaves.

    Most files are in this form already, and are not copied.
    """
    data = _as_utf8(data, name, encoding).replace(b"\0", b"")
    if not data.isascii():
        data = data.replace(codecs.BOM_UTF8, b"")
    if b"\r" in data:
        data = _with_unix_line_ends(data)
    if fenced := re.match(rb"\s*```\w*(?=\n)", data):  # Pasted from a chat or a README.
        data = data[fenced.end() :].rstrip().removesuffix(b"```")
    return data


def _with_unix_line_ends(data: bytes) -> bytes:
    without_returns = data.replace(b"\r", b"")  # Quicker than replacing pairs, and right for Windows' files.
    if len(data) - len(without_returns) == data.count(b"\r\n"):
        return without_returns
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    encoding = encoding or _detected_encoding(data, name)
    codec = codecs.lookup(encoding).name
    if codec == "ascii" and data.isascii():
        return data
    text = decode(data, name, encoding)
    return data if codec in ("utf-8", "utf-8-sig") else text.encode(errors="replace")


def _detected_encoding(data: bytes, name: str) -> str:
    # A single accent on the last line may decide it, but where there is none the start tells enough.
    size = chardet.DEFAULT_MAX_BYTES if data.isascii() else len(data)
    encoding = chardet.detect(data, max_bytes=size, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if encoding is None:
        raise InputError(
            f"{name} is neither text nor in a known format. If it is text, pass {flag('encoding', 'NAME')}."
        )
    return encoding


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    encoding = encoding or _detected_encoding(data, name)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: the text is not valid {encoding}. Pass {flag('encoding', 'NAME')}."
        ) from None
