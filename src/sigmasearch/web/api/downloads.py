"""Files to take away."""

from functools import partial

from fastapi import APIRouter, Response

from sigmasearch.project.files import ExportFormat
from sigmasearch.web.api.bodies import Viewer
from sigmasearch.web.api.files import DOWNLOAD, named_file, written_file
from sigmasearch.web.workspace import CurrentProject

router = APIRouter(tags=["downloads"])


@router.get("/export", response_class=Response, responses=DOWNLOAD)
def export(
    project: CurrentProject,
    format: ExportFormat = "csv",
    relevant_only: bool = False,
    viewer: Viewer = "",
) -> Response:
    """Every record with its fields and decision, or only the relevant ones without duplicates."""
    write = partial(project.export, relevant_only=relevant_only, viewer=viewer)
    return written_file(f"{project.name}.{format}", write)


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def report(project: CurrentProject, viewer: Viewer = "") -> Response:
    """The self-contained HTML report for a methods section."""
    from sigmasearch.project.report import report_html

    return named_file(report_html(project, viewer), "text/html", f"{project.name}-report.html")


@router.get("/prisma", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}})
def prisma(project: CurrentProject, viewer: Viewer = "") -> Response:
    """The PRISMA 2020 flow diagram, as a figure."""
    from sigmasearch.project.report import prisma_svg

    return named_file(prisma_svg(project, viewer), "image/svg+xml", f"{project.name}-prisma.svg")
