"""One self-contained HTML page with what a methods section needs, and its PRISMA diagram as a figure."""

from pathlib import Path

from sigmasearch.errors import InputError
from sigmasearch.project import files
from sigmasearch.project.project import Project
from sigmasearch.project.report.facts import gather
from sigmasearch.project.report.page import render
from sigmasearch.project.report.prisma import prisma

__all__ = ["prisma_svg", "report_html", "write_report"]


def report_html(project: Project, viewer: str = "") -> str:
    """The report as it stands now. It has no scripts and loads nothing.

    Args:
        project: An open project.
        viewer: Who will read it. Nothing in it comes from opinions that are hidden from them.
    """
    return render(gather(project, viewer))


def prisma_svg(project: Project, viewer: str = "") -> str:
    """The PRISMA 2020 flow diagram of a search, as an SVG file. The arguments are those of `report_html`."""
    overview = project.overview(viewer=viewer)
    if overview.settings.answers.kind != "relevance":
        raise InputError(f"Only a search has a PRISMA diagram, and the goal is {overview.settings.goal}.")
    return f"{prisma(overview)}\n"


def write_report(project: Project, path: files.PathLike, overwrite: bool = False, viewer: str = "") -> None:
    """Write the report, or its PRISMA diagram alone.

    Args:
        project: An open project.
        path: A file that ends in .html for the report, or in .svg for the diagram.
        overwrite: Replace an existing file. A project is never replaced.
        viewer: As in `report_html`.
    """
    from sigmasearch.formats.writers import replacing

    path = Path(path).expanduser()
    files.check_output(path, overwrite, project=project.path)
    if path.suffix.lower() not in ("", ".html", ".htm", ".svg"):
        raise InputError(
            f"End {path.name} in .html for the report, or in .svg for its PRISMA diagram. "
            "The report is a web page, and a browser prints it to PDF."
        )
    text = (prisma_svg if path.suffix.lower() == ".svg" else report_html)(project, viewer)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")
