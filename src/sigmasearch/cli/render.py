"""Items as text for a terminal."""

import os
import re
import shlex
import shutil
import subprocess
import textwrap
from collections.abc import Sequence

from sigmasearch.cli.output import one_line, printable, table
from sigmasearch.phrases import counted
from sigmasearch.project.answers import FULL_TEXT
from sigmasearch.project.views import Entry, Item, Reason

_WIDEST = 110
_MOST_NEIGHBOURS = 5
_BYLINE = re.compile("(?i)authors?|year|journal|from|date|name")
# The tags of MEDLINE, RIS and Web of Science, but for those of subject headings and the type of publication.
_BOOKKEEPING_TAG = re.compile("(?!(MH|OT|PT|KW|DE|DT)$)[A-Z][A-Z0-9]{1,3}")


def command(*words: object) -> str:
    """A command line to suggest, quoted so that it is safe to paste."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"`sigmasearch {join([str(word) for word in words])}`"


def named(reviewer: str | None) -> list[str]:
    """The flag that a suggested command needs to go on under the same name."""
    return ["--reviewer", reviewer] if reviewer else []


def titled(title: str) -> str:
    """The end of a sentence about an item."""
    return f": {one_line(title, 70)}" if title else "."


def item_text(item: Item, *, full: bool, remark: str = "", more: Sequence[tuple[str, str]] = ()) -> str:
    """An item, with every field if `full`, a `remark` beside its id and `more` rows below its fields."""
    remark = remark or ("drawn at random for the audit" if item.origin == "audited" else "")
    heading = f"id: {item.id}" + (f"  ({remark})" if remark else "")
    parts = [wrapped(text) for text in (item.title, item.text) if text]
    names = list(item.fields) if full else _fields_to_judge_by(item)
    details = [(name, one_line(item.fields[name], 200)) for name in names]
    if left_out := len(item.fields) - len(names):
        details.append(("other fields", f"{left_out:,}, which --full shows"))
    if item.has_image:
        details.append(("picture", "`sigmasearch review` shows it"))
    if item.has_pdf:
        details.append(("PDF", "attached"))
    if item.copies:
        details.append(("duplicates", ", ".join(item.copies)))
    shown = {entry.number for entry in item.entries}
    details += map(_entry_row, item.entries)
    details += [("earlier note", _signed(each.note, each)) for each in item.notes if each.number not in shown]
    details += more
    if details:
        parts.append(table(details))
    # Indented, so that an item's own text cannot pass for the start of another item.
    return "\n".join([heading, textwrap.indent("\n\n".join(parts), "  ")]).rstrip()


def reason_rows(reason: Reason, is_search: bool) -> list[tuple[str, str]]:
    """What the model thinks of an item, and why."""
    if reason.withheld:
        return [("model's estimate", "hidden, since it would give away a colleague's answers")]
    rows = []
    if reason.probability is not None:
        outcome = "relevant" if is_search else reason.prediction
        rows.append(("model's estimate", f"{reason.probability:.0%} {outcome}"))
    elif reason.prediction:
        spread = f", give or take {float(f'{reason.deviation:.2g}'):g}" if reason.deviation else ""
        rows.append(("model's estimate", reason.prediction + spread))
    if reason.words:
        rows.append(("telling words", ", ".join(word for word, _ in reason.words)))
    for each in reason.neighbours[:_MOST_NEIGHBOURS]:
        relation = "linked to" if each.linked else "related to"
        rows.append((relation, f"{each.id} ({each.answer}) {one_line(each.title, 60)}"))
    unlisted = reason.more_linked + sum(each.linked for each in reason.neighbours[_MOST_NEIGHBOURS:])
    if unlisted:
        rows.append(("linked to", f"{counted(unlisted, 'more judged item')}; `sigmasearch links` lists all"))
    if len(reason.trust) > 1:
        ranked = sorted(reason.trust.items(), key=lambda source: -source[1])
        rows.append(
            ("relies on", ", ".join(f"{name} {share:.0%}" for name, share in ranked if share >= 0.005))
        )
    return rows


def wrapped(text: str) -> str:
    width = max(40, min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST) - 3)
    return "\n".join(
        textwrap.fill(line, width, break_on_hyphens=False) for line in printable(text).splitlines()
    )


def _fields_to_judge_by(item: Item) -> list[str]:
    """Beside a text, only who wrote it, when and where, as in the page."""
    if item.text:
        return list(filter(_BYLINE.fullmatch, item.fields))
    is_reference = item.title and not item.fields.keys().isdisjoint(("authors", "journal"))
    return [name for name in item.fields if not (is_reference and _BOOKKEEPING_TAG.fullmatch(name))]


def _entry_row(entry: Entry) -> tuple[str, str]:
    kind = "resolution" if entry.kind == "resolve" else entry.kind
    said = ": ".join(filter(None, (entry.answer, entry.reason, entry.note)))
    return (f"{kind} on the full text" if entry.stage == FULL_TEXT else kind), _signed(said, entry)


def _signed(text: str, entry: Entry) -> str:
    return f"{text} ({entry.reviewer})" if entry.reviewer else text
