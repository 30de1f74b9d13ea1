"""Turn lists of references into links between records, and into the works that records cite in common.

Each reference gets some of these keys, and cites the record that has one of them:

1. an id of OpenAlex, Lens or PubMed;
2. a DOI;
3. a place in print: the first author's family name, the year, the volume and the first page;
4. the year, give or take one, and the start of the title, if the record's whole title then follows.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from sigmasearch.collection.duplicates.plain import bare_doi, plain_frame, plain_words
from sigmasearch.formats.identity.numbering import numbered
from sigmasearch.formats.link_rows import LinkRows
from sigmasearch.formats.standard import Fields, cited_works, references, row_count

Sources = Sequence[tuple[Fields, Mapping[str, str]]]

NAME = "references"

_LISTS_AT_ONCE = 2_000
_TITLE_START = 20  # Letters. A shorter title could be any work's.
_WORK_ID = r"^(?:https?://(?:www\.)?(?:openalex|lens)\.org/)?(W\d+|PMID \d+|\d{3}(?:-\d{3}){3}-\d\d[\dX])$"
# Web of Science: "Allen JP, 1986, J ROOFS, V83, P8589".
_SHORT_FORM = r", ((?:1[5-9]|20)[0-9][0-9]), [^,]*, V([0-9]+)[^,]*, [Pp][A-Za-z]?([0-9]+)"
# Scopus: "Allen J.P., Et al., Title, Journal, 83, 4, pp. 85-89, (1986)", or with the year after the title.
_INITIALS = r"\p{Lu}(?:(?:\.[ -]?|[ -])\p{Lu})*\.?[ -]?"
_AUTHORS = rf"^(?:[^,]+,? {_INITIALS}(?:[JS]r\.)?, |[Ee]t al\., )+"
_VOLUME_AND_PAGE = r", ([0-9]+)(?: \([^)]*\)|, [^,]{1,12})?, pp?\. [A-Za-z]?([0-9]+)"
_KEYS = ("id", "pmid", "doi", "place", "title")


class Citations(NamedTuple):
    rows: LinkRows
    """From each record to the records that it cites."""
    cited: sparse.csr_array
    """Records × works, in the collection or not, with 1 where the record cites the work."""
    listed: int
    resolved: int
    """How many of the `listed` references are to records."""


def find_citations(sources: Sources) -> Citations | None:
    """The citations among the rows of all sources, end to end, or None if no row lists references.

    Args:
        sources: For each, its `fields` and the roles of its columns. A field "openalex" may give the
            ids that other rows' references know its rows by.
    """
    listed = resolve_references(sources)
    if listed is None:
        return None
    inside = listed.filter(pl.col("record").is_not_null(), pl.col("record") != pl.col("citing"))
    ends = inside.select("citing", "record").unique(maintain_order=True).cast(pl.Int32).to_numpy().T
    rows = LinkRows(NAME, ends[0], ends[1], np.ones(ends.shape[1]), weighting="largest", directed=True)
    places = listed["citing"].cast(pl.Int32).to_numpy(), listed["work"].cast(pl.Int32).to_numpy()
    shape = sum(map(row_count, (fields for fields, _ in sources))), int(places[1].max(initial=0)) + 1
    cited = sparse.csr_array((np.ones(len(listed), np.float32), places), shape=shape)
    cited.data[:] = 1
    return Citations(rows, cited, len(listed), len(inside))


def resolve_references(sources: Sources) -> pl.DataFrame | None:
    """A row for each reference: the `citing` row, its `text`, the cited `record` or null, and the `work`."""
    lists = [cited_works(fields, roles) for fields, roles in sources]
    if not any(map(any, lists)):
        return None
    pieces = _one_piece_a_row([cell for part in lists for cell in part])
    texts, which = numbered(pieces["text"])
    distinct = texts.str.strip_chars().to_frame().with_row_index("reference")
    # A piece without a digit is one of several authors.
    cited = distinct.filter(pl.col("text").str.contains("[0-9]"))
    resolved = _resolved(_reference_keys(cited), _record_keys(sources))
    found = distinct.join(resolved, on="reference", how="left", maintain_order="left").drop("reference")
    return pieces.select("citing").hstack(found[which]).drop_nulls("work")


def _one_piece_a_row(cells: Sequence[str]) -> pl.DataFrame:
    def split(batch: Sequence[str]) -> pl.Series:
        # A semicolon without a space may be part of a DOI. Given a string, Polars would leave a copy in it.
        lists = [cell.encode(errors="replace").replace(b"|", b"; ").replace(b"\n", b"; ") for cell in batch]
        return pl.Series("text", lists).cast(pl.String).str.split("; ")

    starts = range(0, len(cells), _LISTS_AT_ONCE)
    pieces = pl.concat(split(cells[start : start + _LISTS_AT_ONCE]) for start in starts)
    return pieces.to_frame().with_row_index("citing").explode("text").drop_nulls()


def _reference_keys(cited: pl.DataFrame) -> pl.DataFrame:
    """For each distinct reference, in any order, its position, its `_KEYS`, and what follows its authors."""
    text = pl.col("text")
    frame = cited.with_columns(id=text.str.extract(_WORK_ID)).with_columns(pmid="id")
    by_id, spelled = frame.filter(pl.col("id").is_not_null()), frame.filter(pl.col("id").is_null()).lazy()
    is_short = text.str.contains(r"^[^,]*, [0-9]{4}, ")
    name = _family_name(plain_words(text.str.extract(r"^([^,]*)")))
    numbers = pl.col("numbers").struct
    short = spelled.filter(is_short).with_columns(numbers=text.str.extract_groups(_SHORT_FORM))
    short = short.with_columns(place=_key(name, numbers[0], numbers[1], numbers[2]))
    long = spelled.filter(~is_short).with_columns(
        numbers=text.str.extract_groups(_VOLUME_AND_PAGE),
        year=text.str.extract(r"\(((?:1[5-9]|20)[0-9][0-9])\)"),
        rest=text.str.replace(_AUTHORS, ""),
    )
    long = long.with_columns(
        place=_key(name, pl.col("year"), numbers[0], numbers[1]),
        title=_key(
            pl.col("year"), _letters(pl.col("rest").str.head(2 * _TITLE_START)).str.head(_TITLE_START)
        ),
    )
    doi = bare_doi(text.str.extract(r"(10\.[0-9].*)"))  # Most have none, and so cost nothing further.
    parts = pl.collect_all([part.drop("numbers").with_columns(doi=doi) for part in (short, long)])
    return pl.concat([by_id, *parts], how="diagonal")


def _record_keys(sources: Sources) -> pl.DataFrame:
    frame = plain_frame([each for fields, roles in sources for each in references(fields, roles)])
    ids: list[str] = []
    for fields, roles in sources:
        blank = [""] * row_count(fields)
        own, fetched = fields.get(roles.get("id", ""), blank), fields.get("openalex", blank)
        ids += [first or second for first, second in zip(fetched, own, strict=True)]
    frame = frame.with_columns(pl.col(pl.String).replace("", None), id=pl.Series(ids, dtype=pl.String))
    letters, year = pl.col("letters"), pl.col("year")
    return frame.with_row_index("record").select(
        "record",
        "doi",
        pmid="PMID " + pl.col("pmid"),
        id=pl.col("id").str.extract(_WORK_ID),
        place=_key(_family_name(pl.col("family_name")), year, pl.col("volume"), pl.col("first_page")),
        title=pl.when(letters.str.len_chars() >= _TITLE_START).then(letters.str.head(_TITLE_START)),
        year=year,
        whole_title=letters,
    )


def _family_name(name: pl.Expr) -> pl.Expr:
    """The end of its first word, after any particles: some databases write "van Dam" as "vanDam"."""
    without_particles = name.str.replace(r"^(?:(?:van|von|der|den|de|del|di|da|la|le|al|el) )+(\w{3})", "$1")
    return without_particles.str.extract(r"(\w\w+)").str.tail(3)


def _letters(text: pl.Expr) -> pl.Expr:
    return plain_words(text).str.replace_all(" ", "", literal=True)


def _key(*parts: pl.Expr) -> pl.Expr:
    return pl.concat_str(parts, separator=" ")


def _holders(records: pl.DataFrame, key: str) -> pl.DataFrame:
    """The records that can be cited by one of the `_KEYS`: of several copies, the first."""
    holders = records.filter(pl.col(key).is_not_null())
    if key not in ("id", "pmid"):  # A supplement's abstracts share a DOI, and some share a page.
        is_one_work = pl.col("whole_title").str.head(_TITLE_START).drop_nulls().n_unique().over(key) <= 1
        holders = holders.filter(is_one_work)
    if key == "title":  # The year of printing may be given for the year online, or the reverse.
        titles = (_key(pl.col("year") + shift, pl.col("title")) for shift in (0, -1, 1))
        holders = pl.concat(holders.with_columns(title=title) for title in titles)
    firsts = holders.unique([key, "whole_title"], keep="first", maintain_order=True)
    return firsts.select("record", "whole_title", key)


def _resolved(keys: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """For each reference, the record that it cites, if any, and a number for the work in either case."""
    best = records.select(reference=pl.col("record"), record=pl.col("record")).clear()
    for key in _KEYS:
        fits = keys.select("reference", "rest", key).join(_holders(records, key), on=key)
        fits = fits.join(best, on="reference", how="anti")
        if key == "title":
            fits = fits.filter(_letters(pl.col("rest")).str.starts_with(pl.col("whole_title")))
        longest_first = fits.sort(pl.col("whole_title").str.len_bytes(), "record", descending=[True, False])
        best = pl.concat(
            [best, longest_first.select("reference", "record").unique("reference", keep="first")]
        )
    resolved = keys.join(best, on="reference", how="left").sort("reference")
    names = pl.coalesce(pl.format("record {}", "record"), "id", "place", "doi", "rest", "text")
    _, works = numbered(resolved.select(names).to_series())
    return resolved.select("reference", "record", work=pl.Series(works))
