"""References without the databases' differences of style."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from sigmasearch.collection.duplicates.reference import Kind, Reference

_GREEK = {"α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta ", "κ": " kappa ", "μ": " mu "}
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "&": " and "}
_MARKUP = r"</?[a-z]{1,9}(?::[a-z]{1,9})?/?>|&#?[a-z0-9]{2,6};|[\x{300}-\x{36f}]"
# MEDLINE and Embase add such notes as ". [Review] [58 refs]" and ".[Erratum appears in ...".
_NOTES_AFTER_TITLE = r"([.?!\]])\s*\.?\s*\[.*\]\.?\s*$"
_LOST_LETTER = "[?\ufffd]"  # What an export leaves of a letter that its encoding lacks.
_NO_AUTHOR = r"(?i)^\W*(anon(ymous)?|unknown|no authors?( \w+)*|n/?a|none|null)\W*$"


class Plain(NamedTuple):
    """A `Reference` in lower case, without accents, markup or punctuation. Unknown numbers are 0."""

    title: str
    letters: str
    """The title without its spaces."""
    abstract: str
    """Still as typed: few abstracts are ever compared."""
    family_name: str
    first_author: str
    authors: str
    year: int
    journal: str
    volume: str
    issue: str
    first_page: int
    last_page: int
    doi: str
    pmid: str
    kind: Kind
    key: str


def plain_frame(references: Sequence[Reference]) -> pl.DataFrame:
    """A row of `Plain` for each reference."""
    columns = list(zip(*references, strict=True)) or [()] * len(Reference._fields)
    typed = pl.DataFrame(
        [pl.Series(name, cells, pl.String) for name, cells in zip(Reference._fields, columns, strict=True)]
    )
    authors = pl.col("authors").str.replace(_NO_AUTHOR, "").str.head(300).str.replace_all(_LOST_LETTER, "")
    first_author = authors.str.extract(r"^(.*?)(?:[;|&\n]| and |$)").str.extract(r"^([^,]*,?[^,]*)")
    pages = pl.col("pages").str.extract_groups(r"(\d{1,9})(?:\s*[-‐‑–—]+\s*[[:alpha:]]*(\d{1,9}))?")
    first, last = pages.struct[0], pages.struct[1].fill_null("")
    # MEDLINE writes 150-158 as 150-8.
    left_out = (first.str.len_bytes().cast(pl.Int32) - last.str.len_bytes().cast(pl.Int32)).clip(0)
    frame = typed.lazy().with_columns(
        title=plain_words(pl.col("title").str.head(1000).str.replace(_NOTES_AFTER_TITLE, "$1")),
        family_name=plain_words(first_author.str.extract(r"^([^,]*)")),
        first_author=plain_words(first_author),
        authors=plain_words(authors),
        year=pl.col("year").str.extract(r"(1[5-9]\d\d|20\d\d)").cast(pl.Int32),
        journal=plain_words(pl.col("journal").str.head(300)),
        volume=pl.col("volume").str.extract(r"([1-9][0-9]*)"),
        issue=pl.col("issue").str.extract(r"^0*([1-9][0-9]*)"),
        first_page=first.cast(pl.Int64, strict=False),
        last_page=(first.str.head(left_out) + last).cast(pl.Int64, strict=False),
        doi=bare_doi(pl.col("doi")),
        pmid=pl.col("pmid").str.extract(r"^0*([1-9][0-9]*)$"),
    )
    frame = frame.with_columns(letters=pl.col("title").str.replace_all(" ", "", literal=True))
    return frame.select(Plain._fields).fill_null("").fill_null(0).collect()


def plain_words(cells: pl.Expr) -> pl.Expr:
    """Lower-case words in any script, set off by single spaces."""
    # Normalising takes longer than all the rest, and changes nothing in ASCII.
    accented = pl.when(cells.str.len_bytes() > cells.str.len_chars()).then(cells)
    letters = (
        pl.coalesce(accented.str.normalize("NFKD"), cells).str.to_lowercase().str.replace_all(_MARKUP, "")
    )
    spelled = letters.str.replace_many(_GREEK | _LETTERS)
    return spelled.str.replace_all(r"[\W_]{2,}|[\W_--\x20]", " ").str.strip_chars()


def bare_doi(cells: pl.Expr) -> pl.Expr:
    """A DOI without its address, or null. Older ones hold spaces, as in "10.1/024 [0110:A]2.0.CO;2"."""
    escapes = {f"%{ord(mark):02x}": mark for mark in "/()<>[];: #+"} | {"\\_": "_"}
    decoded = cells.str.to_lowercase().str.replace_many(escapes)
    doi = decoded.str.extract(r"(10\.\d[\d.]*/ ?\S+(?: +[\[<(]?\d\S*)*)")
    return doi.str.replace(r"[;,] .*", "").str.replace_all(" ", "").str.strip_chars_end(".,;")
