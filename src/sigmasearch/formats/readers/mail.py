"""Mail, as a mailbox in mbox format or as single messages: one record for each."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from html.parser import HTMLParser

import numpy as np

from sigmasearch import progress
from sigmasearch.errors import InputError
from sigmasearch.formats import limits
from sigmasearch.formats.options import Options
from sigmasearch.formats.readers.decoding import decode
from sigmasearch.formats.readers.detection import unix_lines
from sigmasearch.formats.readers.files import File, parsing
from sigmasearch.formats.table import Table, text_frame
from sigmasearch.phrases import counted

_HEADERS = ("subject", "from", "to", "cc", "bcc", "date", "in-reply-to", "x-gmail-labels")
# Stricter than the mailbox module, which starts a message at any line of a body that begins with "From ".
# A separator without a time must follow an empty line, and come before at least two headers.
_HEADER_LINE = rb"[!-9;-~]+:.*\n(?:[ \t].*\n)*"
_ENVELOPE = re.compile(
    rb"(?m)^From \S+ (.*\d\d:\d\d.*)\n(?:>From .*\n)*(?=[!-9;-~]+:)"
    rb"|(?:\A\s*|(?<=\n\n)|(?<=\n\r\n))From(?: \S+)? *\r?\n(?:>From .*\n)*(?=(?:%b){2})" % _HEADER_LINE
)
_EXPUNGED = 0x0008  # In Thunderbird's X-Mozilla-Status.
_ROLES = {"id": "message-id", "title": "subject", "text": "body", "authors": "from", "year": "date"}


def read_mailbox(file: File, options: Options) -> Table:
    data = unix_lines(file.data).removeprefix(BOM_UTF8)
    envelopes = list(_ENVELOPE.finditer(data))
    if not envelopes:
        raise InputError(f"{file.name} starts like a mailbox, but holds no whole message.")
    ends = [envelope.start() for envelope in envelopes[1:]] + [len(data)]
    rows = []
    with progress.task(f"Reading {file.name}", len(envelopes)) as advance:
        for number, (envelope, end) in enumerate(zip(envelopes, ends, strict=True), 1):
            row = message_row(data[envelope.end() : end], f"{file.name}, message {number}")
            # The envelope says when it arrived, if the message does not say when it was sent.
            row["date"] = row["date"] or (envelope[1] or b"").decode("latin-1")
            rows.append(row)
            advance(1)
    return mail_table(file.name, "mbox", rows, options)


def read_message(file: File, options: Options) -> Table:
    return mail_table(file.name, "e-mail", [message_row(file.data, file.name)], options)


def mail_table(name: str, kind: str, rows: list[dict[str, str]], options: Options) -> Table:
    frame = text_frame(name, rows)
    frame = frame[[c.name for c in frame if c.name in _ROLES.values() or (c != "").any()]]
    roles = _ROLES | dict.fromkeys(("doi", "pmid", "image"), "")
    table = Table(name, kind, frame, np.arange(1, len(rows) + 1), options, "message", roles=roles)
    if deleted := sum(bool(row["deleted"]) for row in rows):
        flagged = counted(deleted, "message is", "messages are")
        table.notes.append(f'{flagged} flagged as deleted, and kept with a mark in the column "deleted".')
    return table


def message_row(data: bytes, where: str) -> dict[str, str]:
    with parsing(where, "e-mail"):
        return _row(message_from_bytes(unix_lines(data).removeprefix(BOM_UTF8)), where)


def _is_deleted(headers: dict[str, list[str]]) -> bool:
    status = re.match(r"[0-9a-fA-F]{4}", headers.get("x-mozilla-status", [""])[0])
    return bool(status and int(status[0], 16) & _EXPUNGED) or "D" in headers.get("x-status", [""])[0]


def _row(message: Message, where: str) -> dict[str, str]:
    raw: dict[str, list[str]] = {}
    for name, value in message.raw_items():
        raw.setdefault(name.lower(), []).append(value)
    row = {"message-id": _header(raw.get("message-id", [""])[0]).strip("<>")}
    row |= {name: ", ".join(map(_header, raw.get(name, ()))) for name in _HEADERS}
    attachments: list[str] = []
    row["body"] = _body(message, attachments, where)
    return row | {"attachments": "; ".join(attachments), "deleted": "yes" if _is_deleted(raw) else ""}


def _header(value: str) -> str:
    if not value.isascii():  # Raw bytes, which the standard forbids and mail programs send.
        value = _decoded(value.encode("utf-8", "surrogateescape"), None)
    value = " ".join(value.split())
    if "=?" in value and value.isascii():
        with suppress(HeaderParseError):
            return "".join(p if isinstance(p, str) else _decoded(p, name) for p, name in decode_header(value))
    return value


def _decoded(data: bytes, charset: str | None) -> str:
    """Mail often names a character set that is wrong or does not exist, and one message must not stop all."""
    for encoding in (charset or "utf-8", None):
        with suppress(InputError, LookupError, ValueError):
            return decode(data, "", encoding)
    return data.decode(errors="replace")


def _body(part: Message, attachments: list[str], where: str, depth: int = 0) -> str:
    if depth > limits.NESTING:
        raise limits.past_limit(where, "its nesting", limits.NESTING, "levels")
    if part.is_multipart():
        inner = [p for p in part.get_payload() if isinstance(p, Message)]
        if part.get_content_subtype() == "alternative":
            inner.sort(key=lambda p: p.get_content_type() != "text/plain")
        texts = filter(None, (_body(p, attachments, where, depth + 1) for p in inner))
        return next(texts, "") if part.get_content_subtype() == "alternative" else "\n\n".join(texts)
    if (name := part.get_filename()) or part.get_content_disposition() == "attachment":
        attachments.append(_header(name or "unnamed"))
        return ""
    payload = part.get_payload(decode=True)
    if part.get_content_type() not in ("text/plain", "text/html") or not isinstance(payload, bytes):
        return ""
    text = _decoded(payload, part.get_content_charset()).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        text = _VisibleText.of(text)
    return re.sub(r"(?m)^>(>*From )", r"\1", text).strip()


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._hidden = False

    @classmethod
    def of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        lines = (" ".join(line.split()) for line in "".join(parser._pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in ("script", "style", "title")
        if tag in ("p", "br", "div", "tr", "td", "li", "h1", "h2", "h3", "h4", "blockquote"):
            self._pieces.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._pieces.append(data.replace("\n", " "))
