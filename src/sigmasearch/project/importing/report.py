"""Account for every row of an import: in full as JSON, and in short for people."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from sigmasearch import formats
from sigmasearch.formats.options import listed, shown
from sigmasearch.phrases import counted
from sigmasearch.project.importing.decisions import LabelOutcome
from sigmasearch.project.importing.locating import place_of
from sigmasearch.project.importing.plan import ImportPlan
from sigmasearch.project.importing.sheet_rows import reading_remarks
from sigmasearch.project.storage.tables import FetchedWork

Report = dict[str, Any]
_LISTED = 10


def build_report(
    plan: ImportPlan, labels: LabelOutcome, unreadable_images: list[int], notes: list[str]
) -> Report:
    whole, citations = plan.whole, plan.links.citations
    ids, files = whole.ids, []
    for source, positions in zip(whole.sources, plan.positions_by_source, strict=True):
        duplicates = []
        for position, line in zip(positions, source.lines, strict=True):
            if position in plan.matches.copies:
                original, reason = plan.matches.copies[position]
                duplicates.append(
                    {"line": line, "id": ids[position], "original": ids[original], "reason": reason}
                )
        files.append(
            {
                "name": source.name,
                "format": source.format,
                "unit": source.unit,
                "rows": len(source) + len(source.refused),
                "kept": len(source) - len(duplicates),
                "duplicates": duplicates,
                "refused": [each._asdict() for each in source.refused],
                "columns": source.columns,
                "features": list(source.feature_columns),
                "shared": list(source.shared_columns.values()),
                "notes": source.notes,
            }
        )
    link_files = [
        {
            "name": links.name,
            "format": links.format,
            "links": len(links),
            "self_links": links.self_links,
            "zero_weights": links.zero_weights,
            "weighting": links.weighting,
            "repeated": len(links) > 0 and not len(added),
            "added": len(added),
            "refused": [each._asdict() for each in links.refused],
            "notes": links.notes,
        }
        for links, added in zip(whole.links, plan.links.rows, strict=False)
    ]
    return {
        "files": files,
        "link_files": link_files,
        "generated_ids": whole.assigned.generated,
        "renamed_ids": whole.assigned.renamed,
        "near_matches": [[ids[first], ids[second]] for first, second, *_ in plan.matches.proposals],
        "ends_without_record": len(whole.ends_without_record),
        "ends_without_record_examples": whole.ends_without_record[:_LISTED],
        "ends_kept": plan.incoming.inputs.options.unknown_ends == "keep",
        "items_without_links": plan.links.items_without,
        "vectors": None
        if plan.vectors is None or plan.vectors.rows is None
        else list(plan.vectors.rows.shape),
        "unreadable_images": [ids[position] for position in unreadable_images],
        "labels": asdict(labels),
        "citations": citations and {"listed": citations.listed, "resolved": citations.resolved},
        "fetched": _fetched(plan.fetched) if plan.incoming.fetched else None,
        "hints": {name: len(scores) for name, scores in plan.hints.items()},
        "notes": [*whole.notes, *_remarks(plan), *notes],
        "records": len(ids),
        "items": plan.after.items,
        "links": plan.links.pairs,
    }


def _fetched(works: list[FetchedWork]) -> dict[str, int]:
    return {
        "asked": len(works),
        "found": sum(bool(each.work) for each in works),
        "with_references": sum(bool(each.cited) for each in works),
        "abstracts": sum(bool(each.abstract) for each in works),
    }


def _remarks(plan: ImportPlan) -> Iterator[str]:
    """How vectors were made, what the files offer beyond what was asked, and what could not be used."""
    if plan.vectors and plan.vectors.note:
        yield plan.vectors.note
    for sheet in plan.incoming.sources:
        records = sheet.records
        for offer in formats.find_decisions(records) if sheet.decisions is None else ():
            flag = f"--label-column {shown(offer.name)}"
            yield f"{records.name} holds {offer.description}. To import them, pass {flag}."
        if records.likely_shared:
            columns = listed(records.likely_shared)
            yield f"{records.name}: to link the items that share a value of {columns}, pass --shared-columns."
    taken = set(plan.held.ids) if plan.whole.assigned.renamed else set()
    for records in plan.whole.sources:
        if taken.issuperset(records.ids) and not any((*records.titles, *records.texts, *records.images)):
            yield (
                f"Every id in {records.name} is in the project already, yet its rows become new items. If it "
                "holds scores or answers for the items that are there, import it as --hints or --labels."
            )
    for sheet in plan.incoming.sheets:
        yield from reading_remarks(sheet.records)
    for sheet, located in plan.located:
        if sheet.records.hints and located.failures:
            row, cause = next(iter(located.failures.items()))
            rows = counted(len(located.failures), "row")
            yield f"Left out the hints of {rows}, such as {place_of(sheet.records, row)}: {cause}."


def describe(report: Report) -> str:
    lines = [
        *(line for file in report["files"] for line in _records(file)),
        *(line for file in report["link_files"] for line in _links(file)),
        *_findings(report),
        *_labels(report["labels"]),
        *(line.strip() for line in _some(report["notes"], 2 * _LISTED)),
    ]
    links = f" and {counted(report['links'], 'link')}" if report["links"] else ""
    return "\n".join([*lines, f"The project has {counted(report['items'], 'item')}{links}."])


def _records(file: Report) -> Iterator[str]:
    unit, duplicates, refused = file["unit"], file["duplicates"], file["refused"]
    yield (
        f"{file['name']} ({file['format']}): {counted(file['rows'], 'record')} read, {file['kept']:,} kept, "
        f"{counted(len(duplicates), 'duplicate')}, {len(refused):,} refused."
    )
    if roles := [f"{role} = {shown(column)}" for role, column in file["columns"].items()]:
        yield f"  Columns: {', '.join(roles)}."
    if file["features"]:
        yield f"  The model also learns from: {listed(file['features'])}."
    if file["shared"]:
        yield f"  Items are connected where they share a value of: {listed(file['shared'])}."
    yield from _some(
        [
            f"{unit} {each['line']}: {shown(each['id'])} is a duplicate of "
            f"{shown(each['original'])} ({each['reason']})."
            for each in duplicates
        ]
    )
    yield from _some([f"{unit} {each['line']}: refused, {each['cause']}." for each in refused])
    yield from _some(file["notes"])


def _links(file: Report) -> Iterator[str]:
    if file["repeated"]:
        yield f"{file['name']}: the project already has these links, so they were not added again."
        return
    kind = f" ({file['format']})" if file["format"] else ""
    yield f"{file['name']}{kind}: {counted(file['links'], 'link')} read, {len(file['refused']):,} refused."
    yield f"  Weighting: {file['weighting']}."
    if file["added"] < file["links"]:
        yield f"  Added {file['added']:,} of them. The rest were known, or have an end that was left out."
    if file["self_links"]:
        yield f"  Left out {counted(file['self_links'], 'self-link')}."
    if file["zero_weights"]:
        yield f"  Left out {counted(file['zero_weights'], 'link')} of weight 0."
    yield from _some([f"line {each['line']}: refused, {each['cause']}." for each in file["refused"]])
    yield from _some(file["notes"])


def _findings(report: Report) -> Iterator[str]:
    if report["generated_ids"]:
        yield f"Gave an id to {counted(report['generated_ids'], 'record')} without one."
    if renamed := report["renamed_ids"]:
        yield f"Numbered {counted(len(renamed), 'id')} that another record already had: {listed(renamed, 3)}."
    if ends := report["ends_without_record"]:
        fate = "kept as items" if report["ends_kept"] else "left out with their links"
        examples = listed(report["ends_without_record_examples"][:3])
        yield f"Link ends without a record, {fate}: {ends:,}, such as {examples}."
        if report["ends_kept"]:
            yield "  They have only an id to judge by. --unknown-ends drop leaves them out of an import."
    if report["items_without_links"]:
        yield f"Items without links: {report['items_without_links']:,}."
    if fetched := report["fetched"]:
        yield (
            f"OpenAlex knew {fetched['found']:,} of {counted(fetched['asked'], 'record')}, "
            f"and had references for {fetched['with_references']:,}. "
            f"Filled in {counted(fetched['abstracts'], 'missing abstract')}."
        )
    if cited := report["citations"]:
        yield f"Of {counted(cited['listed'], 'reference')}, {cited['resolved']:,} link two records."
    for name, count in report["hints"].items():
        yield f"Stored the hint {shown(name)} for {counted(count, 'record')}. It is never a decision."
    if report["vectors"]:
        rows, width = report["vectors"]
        yield f"Stored {counted(rows, 'vector')} of {counted(width, 'number')}."
    if unreadable := report["unreadable_images"]:
        yield f"Could not read the picture of {counted(len(unreadable), 'item')}: {listed(unreadable, 5)}."
    if pairs := report["near_matches"]:
        yield f"Near matches, which may be the same work but were not merged: {len(pairs):,}."
        yield from _some([f"{shown(first)} and {shown(second)}" for first, second in pairs])


def _labels(labels: Report) -> Iterator[str]:
    if imported := labels["imported"]:
        kinds = ", ".join(f"{count:,} {answer}" for answer, count in list(imported.items())[:_LISTED])
        yield f"Imported {counted(sum(imported.values()), 'decision')}: {kinds}."
    for key, phrase in {
        "unmatched": "Labels that match no item",
        "conflicting": "Left unjudged because their copies were given different decisions",
        "overruled": "Labels left out because the project already has another decision",
    }.items():
        if labels[key]:
            yield f"{phrase}: {len(labels[key]):,} ({listed(labels[key], 5)})."


def _some(lines: Sequence[str], most: int = _LISTED) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:most])
    if len(lines) > most:
        yield f"  ... and {len(lines) - most:,} more, listed in the full report."
