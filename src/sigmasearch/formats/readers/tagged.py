"""References as tagged lines: RIS, and the text formats of PubMed, ERIC, Ovid, Web of Science and others.

They differ only in how a tag is spelled and what it means, so they share one parser. It is ours because
rispy drops records whose ER line is missing, and text that wraps onto a line like "UK  - based".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sigmasearch.formats.conventions import DECISION_KEYWORD, RIS_NAMES, RIS_TAGS, columns_in_note
from sigmasearch.formats.options import Options
from sigmasearch.formats.readers.files import File
from sigmasearch.formats.readers.references import reference_table
from sigmasearch.formats.table import Table

Entry = dict[str, list[str]]

_JOIN = "\0"  # Stands between two lines of one value. Files' own NULs are gone by now.


@dataclass(frozen=True, eq=False)
class Dialect:
    line: re.Pattern[str]
    """Matches a tag and what stands between it and its value."""
    first_tag: str
    names: dict[str, str]
    """Column names, each with the tags that may hold it, best first. Other tags are their own names."""
    one_per_line: frozenset[str]
    """Tags whose further lines are further values, and not wrapped text."""
    prose: frozenset[str]
    """Tags whose repeats are parts of one text."""


RIS = Dialect(
    re.compile(r" ?([A-Z][A-Z0-9])\s{1,2}[-–](?:\s+|$)"),
    "TY",
    RIS_NAMES,
    frozenset({"KW", "UR", "AU", "A1"}),
    frozenset({"AB", "N2", "TI", "T1"}),
)
MEDLINE = Dialect(
    re.compile(r"(?=.{4}[-–])([A-Z][A-Z0-9]{1,3})\s*[-–](?:\s+|$)"),
    "PMID",
    {"pmid": "PMID", "title": "TI BTI TT", "abstract": "AB OAB", "authors": "FAU AU CN", "journal": "JT"}
    | {"date": "DP", "volume": "VI", "issue": "IP", "pages": "PG", "issn": "IS", "keywords": "OT"},
    frozenset(),
    frozenset({"AB", "OAB", "TI"}),
)
WEB_OF_SCIENCE = Dialect(
    re.compile(r"([A-Z][A-Z0-9])(?:\s+|$)"),
    "PT",
    {"id": "UT", "title": "TI", "abstract": "AB", "authors": "AU AF", "year": "PY", "journal": "SO"}
    | {"volume": "VL", "issue": "IS", "doi": "DI", "pmid": "PM", "keywords": "DE", "keywords plus": "ID"},
    frozenset({"AU", "AF", "CR", "C1", "BE", "CA"}),
    frozenset({"AB", "TI"}),
)
ERIC = replace(MEDLINE, first_tag="OWN", names=MEDLINE.names | {"id": "OID"})
OVID = Dialect(
    re.compile(r"(<(?=\d+\.? ?> *$)|[A-Z][A-Z0-9](?=\s{1,2}[-–](?:\s|$)))(?:\d.*|\s+[-–]\s*)"),
    "<",
    {"id": "UI AN", "title": "TI", "abstract": "AB", "authors": "FA AU", "year": "YR DP", "journal": "JN"}
    | {
        "volume": "VO",
        "issue": "IP",
        "pages": "PG",
        "doi": "DO",
        "issn": "IS",
        "keywords": "KW",
        "citation": "SO",
    },
    frozenset({"AU", "FA", "MH", "KW"}),
    frozenset({"AB", "TI"}),
)
ENDNOTE = Dialect(
    re.compile(r"(%\S)(?:\s+|$)"),
    "%0",
    {"type": "%0", "title": "%T", "abstract": "%X", "authors": "%A", "year": "%D", "journal": "%J %B"}
    | {"volume": "%V", "issue": "%N", "pages": "%P", "doi": "%R", "issn": "%@", "keywords": "%K", "url": "%U"}
    | {"editors": "%E", "publisher": "%I", "language": "%G", "notes": "%Z", "accession number": "%M"},
    frozenset({"%K", "%U"}),
    frozenset({"%X", "%T"}),
)
REFWORKS = Dialect(
    re.compile(r"([A-Z][A-Z0-9])(?:\s+|$)"),
    "RT",
    RIS_NAMES
    | {
        "type": "RT",
        "year": "YR",
        "volume": "VO",
        "keywords": "K1",
        "url": "UL LK",
        "notes": "NO",
        "EP": "OP",
    },
    frozenset(),
    frozenset({"AB", "T1"}),
)
TAGGED_FORMATS = {
    "RIS": RIS,
    "MEDLINE": MEDLINE,
    "ERIC": ERIC,
    "Ovid": OVID,
    "Web of Science": WEB_OF_SCIENCE,
    "EndNote": ENDNOTE,
    "RefWorks": REFWORKS,
}


def read_tagged(file: File, options: Options) -> Table:
    dialect = TAGGED_FORMATS[file.format]
    tags_of = {name: tags.split() for name, tags in dialect.names.items()}
    entries = _entries(file.text, dialect, tags_of["title"])
    rows = [_row(entry, dialect, tags_of) for _, entry in entries]
    year = next((name for name in ("year", "date") if any(name in row for row in rows)), "DA")
    ids = "pmid" if dialect is MEDLINE else "id"
    return reference_table(
        file.name, file.format, rows, options, [line for line, _ in entries], id=ids, year=year
    )


def _entries(text: str, dialect: Dialect, title_tags: list[str]) -> list[tuple[int, Entry]]:
    """Each record with its first line."""
    entries: list[tuple[int, Entry]] = []
    leading: Entry = {}
    for start, entry, is_closed in _runs(text, dialect):
        has_title = any(tag in entry for tag in title_tags)
        if dialect.first_tag in entry or (has_title and is_closed):
            entries.append((start, leading | entry))
            leading = {}
        elif entries and not has_title and next(iter(entries[-1][1])) == dialect.first_tag:
            for tag, values in entry.items():  # Ovid adds tags after ER.
                entries[-1][1].setdefault(tag, []).extend(values)
        elif is_closed:
            entries.append((start, entry))
        else:  # Some tools put TY in the middle.
            leading = entry
    return entries


def _runs(text: str, dialect: Dialect) -> Iterator[tuple[int, Entry, bool]]:
    """Runs of tags, each with its first line, and whether it ended at ER or with the file."""
    entry: Entry = {}
    start, tag, values = 0, "", [""]
    match_tag, is_ris = dialect.line.match, dialect is RIS
    for number, line in enumerate(text.split("\n"), 1):
        match = match_tag(line)
        if match is None or (is_ris and tag in dialect.prose and _is_wrapped_text(match, line)):
            if not (line := line.strip()):
                if dialect.first_tag not in entry and tag not in dialect.prose:
                    values = []  # What follows is a link or a counter between two records.
            elif entry:
                values += (line,) if tag in dialect.one_per_line else (_JOIN, line)
            continue
        tag = match[1]
        if tag in (dialect.first_tag, "ER") and entry:
            yield start, entry, tag == "ER"
            entry = {}
        if tag == "ER" or (not entry and tag in ("FN", "VR", "EF")):
            continue
        if not entry:
            start = number
        values = entry.setdefault(tag, [])
        values.append(line[match.end() :].rstrip())
    if entry:
        yield start, entry, True


def _is_wrapped_text(match: re.Match[str], line: str) -> bool:
    """Whether a line inside a title or an abstract only looks like a tag."""
    return match[1] not in RIS_TAGS and (line[match.end() :][:1].islower() or line[2:4] == " -")


def _row(entry: Entry, dialect: Dialect, tags_of: dict[str, list[str]]) -> dict[str, str]:
    cells: dict[str, str] = {}
    extra: dict[str, str] = {}
    for tag, values in entry.items():
        if len(values) > 1:
            values = "\n".join(values).replace(f"\n{_JOIN}\n", " ").split("\n")
        if tag == "N1" and dialect is RIS:
            for note in values:
                extra |= columns_in_note(note)[1]
            values = [columns_in_note(note)[0] for note in values]
        if tag == "KW" and dialect is RIS:
            marks = [value for value in values if value.startswith(DECISION_KEYWORD)]
            if marks:
                extra.setdefault("decision", marks[-1].removeprefix(DECISION_KEYWORD))
            values = [value for value in values if value not in marks]
        if text := (" " if tag in dialect.prose else "; ").join(filter(None, values)):
            cells[tag] = text
    if cells.get("TY") in ("CONF", "CPAPER") and "C3" in cells and "T2" not in cells:
        cells["T2"] = cells.pop("C3")  # The proceedings: they tell a digest from the full paper.
    row = {}
    for name, tags in tags_of.items():
        for tag in tags:
            if tag in cells:
                row[name] = cells.pop(tag)
                break
    if dialect is OVID:
        if "medline" in cells.get("DB", "").casefold():
            row["pmid"] = row.get("id", "")
    elif dialect in (MEDLINE, ERIC):
        if doi := re.search(r"(\S+) \[doi\]", f"{cells.get('LID', '')} {cells.get('AID', '')}"):
            row["doi"] = doi[1]
    elif dialect is RIS:
        if "References: " in cells.get("N1", "") and cells.get("DB") == "Scopus":
            cells["N1"], _, row["references"] = cells["N1"].partition("References: ")
        if "pmid" not in row and (pmid := _pubmed_id(cells)):
            row["pmid"] = pmid
        # EBSCO and older EndNote styles keep the DOI under tags of their own.
        if "doi" not in row and (
            tags := [t for t in ("L3", "M3", "DI") if cells.get(t, "").startswith("10.")]
        ):
            row["doi"] = cells[tags[0]]
    return row | cells | extra


def _pubmed_id(cells: dict[str, str]) -> str:
    """RIS has no agreed tag for it, so only a value that says where it came from is trusted."""
    if cochrane := re.search(r"PUBMED (\d+)", cells.get("C3", "")):
        return cochrane[1]
    database = cells.get("DB", "").casefold()
    tag = "C2" if database == "scopus" else "C5" if re.search("embase|medline", database) else ""
    if "pubmed" in database or cells.get("DP") == "NLM":
        tag = "AN"
    return value if (value := cells.get(tag, "")).isdigit() else ""
