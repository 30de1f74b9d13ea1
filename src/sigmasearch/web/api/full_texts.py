"""The items that passed screening, and their PDFs."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from sigmasearch.project.screening.full_text import LARGEST_PDF
from sigmasearch.project.views import Item
from sigmasearch.web.api.bodies import RAW_BODY, Viewer
from sigmasearch.web.api.files import named_file
from sigmasearch.web.workspace import CurrentProject

router = APIRouter(tags=["full texts"])


@router.get("/full-texts")
def full_texts(project: CurrentProject, viewer: Viewer = "") -> list[Item]:
    """Every item that was kept at screening, with its state at the full-text stage."""
    return project.full_texts(viewer=viewer)


@router.get("/pdf", response_class=Response, responses={200: {"content": {"application/pdf": {}}}})
def pdf(id: str, project: CurrentProject) -> Response:
    """An item's PDF, which is kept in the project file."""
    if (document := project.pdf(id)) is None:
        raise HTTPException(404, "This item has no PDF.")
    return named_file(document.data, "application/pdf", document.name, "inline")


@router.put("/pdf", status_code=204, openapi_extra=RAW_BODY)
async def attach_pdf(
    id: str, name: str, request: Request, project: CurrentProject, reviewer: str = ""
) -> None:
    """Send a PDF's bytes, to be kept with the item in place of any that it has."""
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > LARGEST_PDF:
            raise HTTPException(413, f"A PDF may hold at most {LARGEST_PDF / 1e6:g} MB.")
    await run_in_threadpool(project.attach_pdf, id, bytes(data), name, reviewer=reviewer)


@router.delete("/pdf", status_code=204)
def remove_pdf(id: str, project: CurrentProject, reviewer: str = "") -> None:
    """Take an item's PDF away."""
    project.remove_pdf(id, reviewer=reviewer)
