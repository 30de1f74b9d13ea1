"""Commands for a review by several people, and for its full texts."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from sigmasearch.cli.options import FreeText, Reviewer, who
from sigmasearch.cli.output import print_json, say, tell
from sigmasearch.cli.render import command, item_text, named, titled
from sigmasearch.errors import InputError
from sigmasearch.formats.writers import replacing
from sigmasearch.phrases import counted
from sigmasearch.project import Project
from sigmasearch.project.files import check_output
from sigmasearch.project.screening.full_text import LARGEST_PDF


def conflicts(project: Path, /, *, full: bool = False, reviewer: Reviewer = None, json: bool = False) -> None:
    """List the items on which opinions differ, with each opinion.

    In a search such an item counts as kept until someone resolves it.

    For example:

        sigmasearch conflicts team.sigma

    Args:
        project: The project file.
        full: Show every field of the items.
        json: Print a list of objects with "id", "stage", "item" and "opinions".
    """
    with Project(project) as opened:
        found = opened.conflicts(viewer=who(reviewer))
    if json:
        print_json([asdict(conflict) for conflict in found])
    elif found:
        texts = (item_text(each.item, full=full, remark=f"in conflict at {each.stage}") for each in found)
        say("\n\n".join(texts))
        line = command(
            "resolve", project, found[0].id if len(found) == 1 else "ID", "ANSWER", *named(reviewer)
        )
        tell(f"\n{counted(len(found), 'conflict')}. Decide with {line}.")
    else:
        tell("There are no conflicts.")


def resolve(
    project: Path,
    id: str,
    answer: str,
    /,
    *,
    reason: FreeText = "",
    note: FreeText = "",
    stage: Literal["screening", "full-text"] | None = None,
    force: bool = False,
    reviewer: Reviewer = None,
) -> None:
    """End a conflict with a decision. The opinions stay on record, and `undo` takes it back.

    For example:

        sigmasearch resolve team.sigma L01 yes --reviewer third --note "Adults, on a closer look"

    Args:
        project: The project file.
        id: The item's id.
        answer: The decision, as for `label`.
        reason: Why the item is excluded.
        note: A note to keep with the decision.
        stage: Needed only where both stages are in conflict.
        force: Go ahead although someone else has resolved it otherwise.
    """
    with Project(project) as opened:
        entry = opened.resolve(id, answer, who(reviewer), note, reason=reason, stage=stage, force=force)
    say(f"Resolved {entry.id} as {entry.answer}{titled(entry.title)}")


def claim(project: Path, name: str, /, *, undo: bool = False) -> None:
    """Say whose the answers are that were given without a name.

    For example:

        sigmasearch claim review.sigma first
        sigmasearch claim review.sigma first --undo

    Args:
        project: The project file.
        name: The reviewer who gave them.
        undo: Say instead that they are not this reviewer's.
    """
    with Project(project) as opened:
        opened.introduce(name, was_unnamed=not undo)
    say(f"The answers that were given without a name {'do not count' if undo else 'count'} as {name}'s.")


def attach(
    project: Path,
    id: str,
    pdf: Path | None = None,
    /,
    *,
    save: Path | None = None,
    remove: bool = False,
    overwrite: bool = False,
    reviewer: Reviewer = None,
) -> None:
    """Store an item's PDF in the project, where the page shows it beside the criteria.

    For example:

        sigmasearch attach team.sigma L01 examples/article.pdf
        sigmasearch attach team.sigma L01 --save copy.pdf
        sigmasearch attach team.sigma L01 --remove

    Args:
        project: The project file.
        id: The item's id.
        pdf: The file to store.
        save: Write the stored PDF to this file instead.
        remove: Delete the stored PDF instead.
        overwrite: Replace the PDF that the item has, or with --save the file.
    """
    if (pdf is not None) + (save is not None) + remove != 1:
        raise InputError("Give a PDF to store, or else --save FILE or --remove.")
    with Project(project) as opened:
        stored = opened.pdf(id)
        if pdf is not None:
            if stored and not overwrite:
                raise InputError(f'"{id}" already has {stored.name}. --overwrite replaces it.')
            with pdf.open("rb") as file:
                opened.attach_pdf(id, file.read(LARGEST_PDF + 1), pdf.name, who(reviewer))
            say(f"Attached {pdf.name} to {id}.")
        elif stored is None:
            raise InputError(f'"{id}" has no PDF.')
        elif save is not None:
            check_output(save, overwrite, project=project)
            with replacing(save) as draft:
                draft.write_bytes(stored.data)
            say(f"Wrote {save}.")
        else:
            opened.remove_pdf(id, who(reviewer))
            say(f"Removed {stored.name} from {id}.")
