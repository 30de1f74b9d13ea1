"""Lines that change what earlier lines mean: the claim of a name, and the undoing of an import."""

from collections.abc import Sequence

from sigmasearch.project.storage.log import Line


def claims(lines: Sequence[Line]) -> list[tuple[int, str]]:
    """Who has claimed the lines without a name up to which number, in order. A claim can be taken back."""
    claims: list[Line] = []
    for line in lines:
        if line.kind == "name" and line.detail["was_unnamed"]:
            claims.append(line)
        elif line.kind == "name":
            claims = [claim for claim in claims if claim.reviewer.casefold() != line.reviewer.casefold()]
    return [(claim.number, claim.reviewer) for claim in claims]


def void_lines(lines: Sequence[Line]) -> set[int]:
    """Each undone import, the decisions that it brought, and all that was said about its records."""
    void = set()
    for undoing in (line for line in lines if line.kind == "withdraw"):
        entry, left = undoing.detail["undoes"], undoing.detail["records"]
        for line in lines[entry - 1 : undoing.number - 1]:
            about_its_records = line.is_about_records_from(left)
            if line.number == entry or line.detail.get("import") == entry or about_its_records:
                void.add(line.number)
    return void
