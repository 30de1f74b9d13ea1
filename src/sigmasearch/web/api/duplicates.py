"""Records that are, or may be, the same work."""

from fastapi import APIRouter

from sigmasearch.project.screening.merging import DuplicateKind
from sigmasearch.project.views import DuplicateList, MergeOutcome, NearMatch
from sigmasearch.web.api.bodies import Forceable, Limit, Offset, Viewer
from sigmasearch.web.workspace import CurrentProject

router = APIRouter(tags=["duplicates"])


class Unmerge(Forceable):
    copy_id: str


class Merge(Unmerge):
    keep_id: str


class NotSame(Forceable):
    first_id: str
    second_id: str


@router.get("/duplicates")
def duplicates(
    project: CurrentProject,
    kind: DuplicateKind = "proposed",
    limit: Limit = 50,
    offset: Offset = 0,
    viewer: Viewer = "",
) -> DuplicateList:
    """Proposed pairs, merged groups, doubtful merges of an older project, or pairs that were kept apart."""
    return project.duplicates(kind, limit=limit, offset=offset, viewer=viewer)


@router.get("/near-matches")
def near_matches(project: CurrentProject, viewer: Viewer = "") -> list[NearMatch]:
    """Pairs of items that may be the same work, in full."""
    return project.near_matches(viewer=viewer)


@router.post("/merge", status_code=204)
def merge(body: Merge, project: CurrentProject) -> None:
    """Show and count two records as one item, or confirm a doubtful merge."""
    project.merge(body.keep_id, body.copy_id, body.reviewer, force=body.force)


@router.post("/merge-all")
def merge_all(body: Forceable, project: CurrentProject) -> MergeOutcome:
    """Merge every proposed pair whose evidence does not conflict."""
    return project.merge_all(body.reviewer, force=body.force)


@router.post("/unmerge", status_code=204)
def unmerge(body: Unmerge, project: CurrentProject) -> None:
    """Make a merged record an item of its own again."""
    project.unmerge(body.copy_id, body.reviewer, force=body.force)


@router.post("/not-same", status_code=204)
def not_same(body: NotSame, project: CurrentProject) -> None:
    """Remember that two records are different works, and part them if they were merged."""
    project.not_same(body.first_id, body.second_id, body.reviewer, force=body.force)
