"""Tell a file's format from its content, since extensions mislead."""

import re
from collections import Counter

GRAPH_FORMATS = ("GraphML", "GEXF", "GML", "Pajek", "Matrix Market", "npz", "MATLAB")

_EXPORT_AGAIN = "Export the records as RIS, BibTeX, CSV or Excel."
_SAVE_AS_TABLE = "Save it as CSV or Parquet."
# Formats that are recognised only to be refused by name, each with what to do.
UNREADABLE = {
    "a PDF file": "Extract the text of each document into a .txt file, and pass their folder.",
    "a Word or other office document": _EXPORT_AGAIN,
    "a picture": "Pass the folder that holds the pictures.",
    "an archive": "Unpack it first.",
    "an SQLite database": _SAVE_AS_TABLE,
    "an HDF5, Arrow or pickle file": _SAVE_AS_TABLE,
    "an Outlook data file": "Export the mail as mbox or as .eml files.",
    "a web page or an unknown kind of XML": _EXPORT_AGAIN,
    "a database's report for printing": _EXPORT_AGAIN,
    "tagged text of an unknown kind": _EXPORT_AGAIN,
}

_MAIL_HEADER = (
    rb"(?i:from|to|subject|date|message-id|received|return-path|delivered-to|mime-version|x-[\w-]+):"
)
_SIGNATURES = {
    rb"PAR1": "Parquet",
    rb"\x93NUMPY": "npy",
    rb"MATLAB ": "MATLAB",
    rb"\xd0\xcf\x11\xe0": "Excel",
    rb"PK\x03\x04": "zip",
    rb"%PDF-": "a PDF file",
    rb"\{\\rtf": "a Word or other office document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": "a picture",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": "an archive",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x89HDF|ARROW1\0|\x80[\x04\x05]\x95": "an HDF5, Arrow or pickle file",
    rb"!BDN": "an Outlook data file",
    # Mail is told by its bytes, since each message has an encoding of its own.
    rb"(?:\xef\xbb\xbf)?\s*From(?: \S+ [^\n]*\d\d:\d\d[^\n]*\n[!-9;-~]+:|(?: [^\n]*|\r)?\n(?:>From [^\n]*\n)?"
    + _MAIL_HEADER
    + rb")": "mbox",
}
# Tried in order on the start of the text. Some allow for a database's banner.
_TEXT_FORMATS = {
    "RIS": r"\A(?:(?=[^\n\"]*\n|Content:|[A-Z][A-Z0-9]  - ).*\n){0,60}?"
    r"(?: ?TY(?: {1,2}|\t)[-–] [\w ]*\n|ER  -)",
    "MEDLINE": r"\A(?:[^\n\"]*\n){0,10}?PMID[-–] ",
    "ERIC": r"\A\s*OWN [-–] ",
    "Ovid": r"\A(?:[^\n]*\n){0,200}?<\d+\.? ?> *\n+[A-Z]{2} {1,2}[-–] ",
    "Web of Science": r"\A\s*(?:FN .*\n+VR .*\n|PT [A-Z] *\n+[A-Z][A-Z0-9] )",
    "EndNote": r"\A\s*(?:%[A-Z] .*\n){0,20}%0 \w",
    "RefWorks": r"\A(?:[^\n\"]*\n){0,10}?RT [A-Z][\w, /]+\n+[A-Z][A-Z0-9] ",
    "Matrix Market": r"(?i)\A\s*%%?MatrixMarket",
    "GraphML": r"\A\s*<(?s:.*?)(?<=<)graphml\b",
    "GEXF": r"\A\s*<(?s:.*?)(?<=<)gexf\b",
    "EndNote XML": r"(?i)\A\s*(?:<\?xml.*?\?>)?\s*<xml>\s*<records>",
    "PubMed XML": r"\A\s*<(?s:.*?)(?<=<)Pubmed(?:Book)?Article",
    "a web page or an unknown kind of XML": r"(?i)\A\s*<(?:\?xml|!doctype|html|[\w:]+(?: [^<>]*)?>\s*<)",
    "Pajek": r"(?i)\A(?:[ \t]*(?:%.*|\*network.*)?\n)*\*vertices\s+\d",
    "GML": r"\A(?:[ \t]*(?:#.*|(?i:creator|version|comment)\b.*)?\n)*\s*graph\s*\[",
    "OpenAlex JSON": r"\A(?:(?:#|//).*\n|\s)*+[\[{](?s:.*?)"
    r'"(?:abstract_inverted_index|referenced_works|authorships)": ?(?:[\[{]|null)',
    "JSON Lines": r"\A(?:(?:#|//).*\n|\s)*+(?:\[\s*)*+\{\s*[\"}]|\A\s*\[\s*[\[\]]",
    "BibTeX": r"\A(?:(?=[ \t]*%|[^\n\",\t]*\n|EXPORT DATE).*\n)*?[ \t]*@\w+ *[{(](?s:.*?)=",
    "a database's report for printing": (
        r"\A(?:[^\n\",\t]*\n){0,20}?(?:<1\.? ?> *\n|Record #1 of \d|RECORD 1 *\n|_{40,}\n|EXPORT DATE: )"
        r"|\A\s*1[.:] (?s:.*?)\bPMID: \d"
    ),
}
_LABEL = re.compile(r"%\S(?= )|[A-Z][A-Z0-9]{1,3}(?= *- )|[A-Z][A-Za-z ]{1,25}(?=: )")


def binary_format(data: bytes) -> str | None:
    start = unix_lines(data[:20_000])
    found = next((name for mark, name in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), None)
    return found or ("e-mail" if is_message(start) else None)


def unix_lines(data: bytes) -> bytes:
    """With the bare carriage returns of old Macs as line feeds."""
    return data if b"\n" in data[:20_000] else data.replace(b"\r", b"\n")


def is_message(data: bytes) -> bool:
    """Whether this starts with the headers of one e-mail."""
    headers = re.match(rb"(?:\xef\xbb\xbf)?((?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+)", data)
    names = set(re.findall(rb"(?m)^([\w-]+):", headers[1].lower())) if headers else set()
    return b"from" in names and len(names & {b"to", b"subject", b"date", b"message-id"}) >= 2


def zip_format(members: list[str]) -> str:
    if all(member.endswith(".npy") for member in members):
        return "npz"
    if "project.json" in members:
        return "ASReview project"
    if any(member.startswith(("word/", "ppt/")) for member in members):
        return "a Word or other office document"
    is_workbook = any(member.startswith("xl/") or member == "content.xml" for member in members)
    return "Excel" if is_workbook else "an archive"


def text_format(utf8: bytes) -> str:
    start = utf8[:80_000].decode(errors="ignore")[:20_000].replace("\xa0", " ")
    found = next((name for name, pattern in _TEXT_FORMATS.items() if re.match(pattern, start)), None)
    return found or ("tagged text of an unknown kind" if _is_tagged(start) else "CSV")


def _is_tagged(start: str) -> bool:
    """Whether most lines start with a few labels, as in "Title: Moss". As CSV, each would become a record."""
    lines = [line for line in start.split("\n")[:200] if line[:1].strip()]
    labels = Counter(found[0] for found in map(_LABEL.match, lines) if found)
    names_fields = any(re.fullmatch(r"(?i)%T|T[I1]|title", label) for label in labels)
    return names_fields and len(labels) >= 3 and labels.total() > len(lines) / 2
