"""Bring records, links, vectors, hints and earlier decisions into a project: all of them, or none."""

import shutil
import uuid
from typing import Any

import numpy as np

from sigmasearch.project.contents import OPENALEX
from sigmasearch.project.importing import decisions
from sigmasearch.project.importing.incoming import Incoming
from sigmasearch.project.importing.pictures import Pictures
from sigmasearch.project.importing.plan import ImportPlan
from sigmasearch.project.importing.report import build_report, describe
from sigmasearch.project.screening.audit_scope import audited_grouping
from sigmasearch.project.state.store import Store
from sigmasearch.project.state.viewer import Viewer
from sigmasearch.project.storage.arrays import Arrays
from sigmasearch.project.storage.tables import Duplicate, Proposal
from sigmasearch.project.views import ImportSummary


def run_import(
    store: Store, incoming: Incoming, reviewer: str = "", key: str | None = None, *, dry_run: bool = False
) -> ImportSummary | None:
    """The slow part runs while others go on judging, and is repeated if they change the records meanwhile.

    Gives None if another request with the same key got there first.
    """
    summary = None
    while summary is None:
        with store.reading() as log:
            state = log.snapshot()
        with Pictures() as pictures:
            plan = ImportPlan(store, state, incoming, pictures, dry_run)
            with store.rehearsing() if dry_run else store.writing() as log:
                if key in log.requests:
                    return None
                if log.grouping.revision == state.grouping.revision:
                    summary = _write(Viewer(store, log, reviewer), plan, pictures, key)
    if plan.vectors and not dry_run:
        shutil.rmtree(plan.held.unsaved_embeddings, ignore_errors=True)
    return summary


def _write(viewer: Viewer, plan: ImportPlan, pictures: Pictures, key: str | None) -> ImportSummary:
    store, log, whole = viewer.store, viewer.log, plan.whole
    before, audited = log.grouping, audited_grouping(log)
    detail: dict[str, Any] = {"new_items": plan.after.items - before.items}
    if plan.changes_items:
        detail |= {"revision": uuid.uuid4().hex, "records": plan.after.records, "links": plan.links.pairs}
    sheets = (sheet.records.name for sheet in (*plan.incoming.sources, *plan.incoming.sheets))
    names = ", ".join(dict.fromkeys([*sheets, *(links.name for links in whole.links)]))
    names = OPENALEX if plan.incoming.fetched else names
    entry = store.append("import", viewer.name, note=names, detail=detail, request=key)

    new_ids = enumerate(whole.ids[before.records :], before.records)
    store.tables.add_records(entry, new_ids, plan.source_files, plan.contents)
    store.tables.add_fetched(entry, plan.fetched)
    store.tables.add_images(pictures.rows())
    store.tables.add_matches(
        (
            Duplicate(copy, original, entry, reason, False)
            for copy, (original, reason) in plan.matches.copies.items()
        ),
        (Proposal(*each[:2], entry, *each[2:]) for each in plan.matches.proposals),
    )
    _store_arrays(Arrays(store.database, entry), plan)
    store.leases.outdate("picked")
    store.refresh()

    outcome, notes = decisions.record(viewer, entry, plan.located)
    if log.audits and audited_grouping(log).edition != audited.edition:
        store.leases.void_draws()
        notes.append("The audit could not have drawn the new items, so a stop now needs a new audit.")
    report = build_report(plan, outcome, pictures.unreadable, notes)
    text = describe(report)
    store.tables.add_report(entry, text, report)
    return ImportSummary(log.line(entry).time, text, report, entry, key, can_undo=bool(before.records))


def _store_arrays(arrays: Arrays, plan: ImportPlan) -> None:
    for number, rows in enumerate(filter(len, plan.links.rows)):
        arrays.store_links(f"links/{number}", rows)
    if plan.links.citations is not None:
        arrays.store_links("citations", plan.links.citations.rows)
        arrays.store("cited", plan.links.citations.cited)
    if plan.whole.events:
        arrays.store_json("events", plan.whole.events)
    if plan.vectors and plan.vectors.image_model:
        arrays.store_json("image_model", plan.vectors.image_model)
    if plan.vectors and plan.vectors.unseen:
        arrays.store_json("unseen", plan.vectors.unseen)
    if plan.vectors and plan.vectors.rows is not None:
        arrays.store("vectors", plan.vectors.rows)
        arrays.store("vector_positions", np.array(plan.vectors.positions, dtype=np.int64))
    for number, (name, scores) in enumerate(plan.hints.items()):
        arrays.store_json(f"hints/{number}/name", name)
        arrays.store(f"hints/{number}/positions", np.array(list(scores), dtype=np.int64))
        arrays.store(f"hints/{number}/scores", np.array(list(scores.values()), dtype=np.float64))
