"""Read everything that an import brings, before the project is touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from sigmasearch import formats
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.formats import Offer, Options, Records, Vote
from sigmasearch.formats.option_use import check_use
from sigmasearch.formats.options import listed
from sigmasearch.formats.sources import read_source
from sigmasearch.project.answers import SCREENING
from sigmasearch.project.importing.request import FileToImport


class Sheet(NamedTuple):
    """The rows of one file, and what is asked of them."""

    records: Records
    request: FileToImport
    decisions: Offer | None = None
    decimal: str | None = None
    """The decimal mark of the decisions, if the user has named one."""

    def opinion_columns(self) -> list[str]:
        """The columns with decisions and their notes, whether or not those are taken."""
        offers = [*formats.find_decisions(self.records), *filter(None, [self.decisions])]
        return list(dict.fromkeys(column for offer in offers for column in offer.columns))


@dataclass
class Incoming:
    inputs: formats.Inputs
    sources: list[Sheet]
    """One for each of `inputs.sources`."""
    sheets: list[Sheet] = field(default_factory=list)
    """Files that only speak of records, with decisions or hints, and add none."""
    images: list[bytes] | None = None
    images_within: Path | None = None
    fetched: dict[str, dict[str, str]] = field(default_factory=dict)
    """OpenAlex's answers about records that there are already, as in `lookups.Answers`."""


def read_incoming(
    requests: list[FileToImport],
    *,
    images: list[bytes] | None = None,
    images_within: Path | None = None,
    **keywords: Any,
) -> Incoming:
    if not requests:
        raise InputError("There is nothing to read. Give a file of records, of links (--edges), or both.")
    by_role: dict[str, list[FileToImport]] = {
        role: [] for role in ("records", "edges", "vectors", "labels", "hints")
    }
    for request in requests:
        by_role[request.likely_role].append(request)
    if len(by_role["vectors"]) > 1:
        raise InputError("Give the vectors in one file, with a row for each record.")
    options = Options().with_keywords(keywords)
    sheets = [read_sheet(each, options) for each in (*by_role["labels"], *by_role["hints"])]

    if by_role["hints"]:  # The column is theirs.
        options = replace(options, hint_column=Options().hint_column)
    records = [each.path for each in by_role["records"]]
    if images is not None:
        records = [_with_a_record_each(records, len(images))]
    edges, vectors = [each.path for each in by_role["edges"]], next(iter(by_role["vectors"]), None)
    if records or edges or vectors:
        own_options = {
            each.name: each.all_options
            for each in (*by_role["records"], *by_role["edges"])
            if each.all_options
        }
        inputs = formats.read_inputs(records, edges, vectors and vectors.path, options, own_options)
    else:
        inputs = formats.Inputs([], [], options)
        check_use(_without_sheet_columns(options), [], [], has_vectors=False)
    if by_role["labels"]:
        options = replace(options, label_column=None)
    sources = _with_decisions(inputs.sources, by_role["records"], options)
    return Incoming(inputs, sources, sheets, images, images_within)


def _without_sheet_columns(options: Options) -> Options:
    """Sheets use these options to find their records."""
    return replace(options, title_column=None, text_column=())


def read_sheet(request: FileToImport, options: Options) -> Sheet:
    options = options.with_keywords(request.all_options)
    if request.role == "hints":
        return Sheet(read_hints(request.path, options), request)
    if request.all_decided:
        records = formats.read_records(request.path, options)
        return Sheet(records, request, _all_decided(records, request.all_decided))
    records, offer = formats.read_decisions(request.path, options=options)
    return Sheet(records, request, offer, options.decimal)


def read_hints(source: Any, options: Options) -> Records:
    """A file of hints. Their column needs no name if all the others only say which record a row is about."""

    def read(hint_columns: Sequence[str]) -> Records:
        own = replace(options, hint_column=hint_columns, label_column=None, feature_columns=())
        records = read_source(source, own, among_others=True)  # The other options may be for the records.
        assert isinstance(records, Records)
        return records

    records = read(options.hint_column)
    missing = [name for name in options.hint_column if name not in records.hints]
    if records.hints and not missing:
        return records
    candidates = [name for name in records.fields if name not in records.columns.values()]
    if len(candidates) == 1 and not missing:
        return read(candidates)
    cause = f"there is no column {listed(missing)}" if missing else "cannot tell which column holds the hints"
    choices = candidates or list(records.fields)
    message = f"{records.name}: {cause}. Choose from {listed(choices, 30)} with --hint-column NAME."
    raise formats.ColumnChoiceError(message, records.name, "hint_column", choices)


def _with_decisions(sources: list[Records], requests: list[FileToImport], options: Options) -> list[Sheet]:
    """A column that is named for all files holds for those that have it."""
    sheets, refusals, waiting = [], [], list(requests)
    for records in sources:
        # The sources are in the order of the requests, less those that turned out to list links.
        request = next((each for each in waiting if each.name == records.name), FileToImport(None))
        waiting = [each for each in waiting if each is not request]
        offer = None
        if request.all_decided:
            offer = _all_decided(records, request.all_decided)
        elif own_column := request.all_options.get("label_column"):
            offer = formats.decisions_in(records, own_column)
        elif options.label_column is not None:
            try:
                offer = formats.decisions_in(records, options.label_column)
            except formats.ColumnChoiceError as refusal:
                refusals.append(refusal)
        sheets.append(Sheet(records, request, offer, request.options.get("decimal", options.decimal)))
        if offer is None and (request.reviewer or request.stage != SCREENING):
            raise InputError(
                f"{records.name}: a reviewer or a stage goes with decisions, but none are taken from it. "
                "Name their column with --label-column."
            )
    if refusals and len(refusals) == len(sources):
        raise refusals[0]
    if options.label_column is not None and not sources:
        raise InputError("--label-column has nothing to act on: it needs a file of records, or --labels.")
    return sheets


def _all_decided(records: Records, answer: str) -> Offer:
    return Offer("", f"all of {records.name}", [Vote(row, answer) for row in range(len(records))], ())


def _with_a_record_each(records: list[Any], pictures: int) -> Collection:
    """A picture belongs to a record, which items with only links or vectors would lack."""
    if len(records) != 1 or not isinstance(records[0], Collection):
        raise InputError("Pass a Collection by itself. Only then can `images` give a picture for each item.")
    items = records[0]
    if pictures != len(items):
        raise InputError(f"There are {len(items):,} items but {pictures:,} images.")
    return items if items.fields else replace(items, fields={"id": list(map(str, items.ids))})
