"""The usual names of columns, and what each says about its content."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def words(name: str) -> list[str]:
    """The words of a name such as "customerID" or "is_fraud"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _names(text: str) -> tuple[str, ...]:
    return tuple(map(fold, text.split()))


# Earlier names win over later ones.
RECORD_ROLES = {
    "id": _names(
        "id record_id item_id node_id doc_id document_id identifier internal_id uid uuid "
        "key lens_id central_id node ref_id nct_number"
    ),
    "title": _names(
        "title primary_title article_title document_title paper_title item_title "
        "study_title brief_title ti t1 headline subject "
        "titel titre título titolo 标题 题名 タイトル 제목 название заголовок"
    ),
    "text": _names(
        "abstract abstract_note abstract_text ab notes_abstract n2 brief_summary text body full_text "
        "content contents "
        "message description summary zusammenfassung résumé resumen resumo samenvatting 摘要 аннотация текст"
    ),
    "doi": _names("doi do di doi_link doi_url"),
    "pmid": _names("pmid pubmed_id medline_pmid ids.pmid pubmed pm"),
    "year": _names("year publication_year published_year pub_year py y1 jahr année año date_published date"),
    "authors": _names(
        "authors author author_names author_full_names authorships.author.display_name au a1 first_author "
        "autoren auteurs"
    ),
    "image": _names("image image_path image_file img photo picture file_name file_path file path"),
}

# The further fields of a reference. Two capitals are the tags of RIS and of Web of Science.
REFERENCE_FIELDS = {
    "journal": _names(
        "journal journal_name source_title publication_title journal/book secondary_title journaltitle "
        "primary_location.source.display_name booktitle book_title venue jo jf so source"
    ),
    "volume": _names("volume vol biblio.volume vl"),
    "issue": _names("issue issue_number biblio.issue is number"),
    "pages": _names("pages page_range pagination"),
    "issn": _names("issn issns primary_location.source.issn_l sn isbn"),
    "keywords": _names("keywords author_keywords keywords.display_name manual_tags de mh mesh_terms"),
    "editors": _names("editors editor a2 ed"),
    "publisher": _names("publisher book_publisher pb pu"),
    "language": _names("language article_language language_of_original_document la"),
    "type": _names("ty type item_type entrytype document_type publication_type dt pt"),
    "url": _names("url link study_url external_url"),
    "references": _names("references cited_references referenced_works cr"),
}
FIRST_PAGES = _names("first_page start_page page_start biblio.first_page bp sp")
LAST_PAGES = _names("last_page end_page page_end biblio.last_page ep")

# The two ends of a link go by names that come in pairs.
END_PAIRS = [
    (fold(source), fold(target))
    for pair in """source:target from:to src:dst src:dest src:tgt src:trg source:destination source:dest
    sender:receiver sender:recipient origin:destination orig:dest payer:payee originator:beneficiary
    debtor:creditor citing:cited follower:followee follower:followed caller:callee buyer:seller parent:child
    head:tail start:end left:right u:v i:j von:nach von:an quelle:ziel de:vers origen:destino""".split()  # noqa: SIM905
    for source, target in [pair.split(":")]
]
# Pairs that also name other things, such as the start and the end of a period.
VAGUE_ENDS = _names("head start left u i parent von de")
# Links between these ends have a direction even without a time or an amount of money.
SENDERS = _names("sender payer originator debtor citing follower caller buyer")
WEIGHTS = _names("weight weights edge_weight w strength similarity count frequency gewicht poids peso value")
AMOUNTS = _names("amount amt total sum payment price betrag montant importe bedrag")
LABELS = _names(
    "decision answer label labels label_included final_included included include relevant class "
    "judgement judgment category target y"
)
NOTES = _names("note notes comment comments")
REASONS = _names("reason reasons exclusion_reason exclusion_reasons reason_for_exclusion")
REVIEWERS = _names("reviewer screener annotator")
REMARKS = (*NOTES, *REASONS, *REVIEWERS, "probability", "rank", "duplicate")
VERDICTS = ("include", "included", "exclude", "excluded", "relevant", "irrelevant", "not relevant")
TIMES = _names("time timestamp datetime date sent when created_at transaction_date booking_date")

# A feature with one of these words in its name might give the answer away.
DECISION_WORDS = frozenset(
    """label labels labeled labelled class classes target decision decisions answer answers included include
    inclusion excluded exclude exclusion relevant relevance irrelevant judgement judgment judged verdict
    outcome truth gold consensus screening screened eligible eligibility reviewer annotation annotator
    prediction predicted probability rank fraud fraudulent flagged suspicious spam responsive privileged
    laundering sar duplicate asreview note notes""".split()  # noqa: SIM905
)
ID_WORDS = frozenset({"id", "ids", "uid", "uuid", "guid", "key", "identifier", "index", "idx", "unnamed"})
BOOKKEEPING = frozenset(
    _names(
        "doi pmid pmcid pmc issn issns isbn eid pui coden url link pages page start_page end_page page_start "
        "page_end first_page last_page page_count num_pages accession_number art_no row row_number no nr"
    )
)
# With a title, any of these marks a list of references, whose other columns say nothing about the topic.
BIBLIOGRAPHIC = frozenset(
    _names(
        "abstract abstract_note ab doi pmid pubmed_id issn journal source_title publication_title authors "
        "author_names short_title publication_year ty entrytype nct_number"
    )
)

# What a project's export adds to the records. All of it tells of decisions, or of nothing.
EXPORTED = _names(
    "decision rank probability prediction standard_deviation duplicate_of reviewer judged_at origin note "
    "all_answers source_file as_of full_text reason state"
)

ITEM_COLUMNS = frozenset({"id", "recordid", *RECORD_ROLES["title"], *RECORD_ROLES["text"]} - {"description"})

_RECORD_NAMES = frozenset(name for names in RECORD_ROLES.values() for name in names)
_END_WORDS = frozenset(name for pair in END_PAIRS for name in pair if len(name) > 1)


def settled_roles(columns: Iterable[str]) -> dict[str, str]:
    """Roles in the exports of databases whose names would mislead."""
    named = {fold(column): column for column in columns}
    if {"ti", "ut", "pt"} <= named.keys():  # In Web of Science's, "ID" holds keywords.
        return {"id": named["ut"]}
    if {"displayname", "publicationyear"} <= named.keys() and "title" not in named:
        return {"title": named["displayname"]}
    return {}


def lists_references(columns: Sequence[str], roles: Mapping[str, str]) -> bool:
    """Whether the rows are works of literature, and not accounts, products, sentences or the like."""
    folded = set(map(fold, columns))
    if "title" not in roles:
        return "text" not in roles and not {"doi", "pmid"}.isdisjoint(roles)
    others = [column for column in columns if column not in roles.values() and not is_decision_name(column)]
    return not BIBLIOGRAPHIC.isdisjoint(folded) or ("text" not in roles and not others)


def is_record_name(name: str) -> bool:
    return fold(name) in _RECORD_NAMES or is_id_name(name)


def is_link_name(name: str) -> bool:
    if any(map(str.isdigit, name)):
        return False
    parts = words(name)
    return 0 < len(parts) <= 4 and (
        not _END_WORDS.isdisjoint(parts) or (len(name) > 1 and fold(name) in WEIGHTS + AMOUNTS)
    )


def is_label_name(name: str) -> bool:
    return is_record_name(name) or (len(name) > 1 and fold(name) in LABELS)


def is_id_name(name: str) -> bool:
    parts = words(name)
    return 0 < len(parts) <= 3 and parts[-1] == "id"


def is_decision_name(name: str) -> bool:
    return fold(name) in ("y", "result") or not DECISION_WORDS.isdisjoint(words(name))


def exported(columns: Iterable[str]) -> list[str]:
    """The columns that we added ourselves, if this table is one of our exports or batches."""
    found = [column for column in columns if fold(column).removeprefix("original") in EXPORTED]
    folded = set(map(fold, found))
    # RIS leaves out empty columns, so an export in which nothing is decided has no "decision".
    marks = ({"decision", "duplicateof"}, {"decision", "asof"}, {"sourcefile", "asof"})
    return found if any(pair <= folded for pair in marks) else []


def is_ours(columns: Iterable[str]) -> bool:
    """Whether a project wrote this table, as an export or a batch."""
    columns = list(columns)
    return bool(exported(columns)) or columns[:3] == ["id", "decision", "note"]


def matching(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns that go by any of the names, best name first."""
    order = {name: rank for rank, name in reversed(list(enumerate(names)))}
    return sorted((column for column in columns if fold(column) in order), key=lambda c: order[fold(c)])


def called(columns: Iterable[str], name: str | None) -> list[str]:
    """The columns that an option could mean, where a * matches anything. None if the option is not set."""
    if name and "*" in name:
        return [column for column in columns if fnmatchcase(column.casefold(), name.casefold())]
    return matching(columns, [fold(name)]) if name else []
