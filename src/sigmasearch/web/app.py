"""The ASGI application: the API, the page's files, and the guard around both."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from sigmasearch.version import __version__
from sigmasearch.web.api import (
    citations,
    downloads,
    duplicates,
    full_texts,
    imports,
    network,
    queries,
    screening,
    settings,
    sheets,
)
from sigmasearch.web.cautions import PassOnWarnings
from sigmasearch.web.guard import Guard
from sigmasearch.web.problems import Problem, handle_problems
from sigmasearch.web.workspace import Workspace

STATIC = Path(__file__).parent / "static"
_API = (settings, imports, duplicates, citations, screening, sheets, full_texts, queries, network, downloads)

# The Windows registry often calls .js plain text, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


def create_app(path: Path, *, token: str | None = None) -> FastAPI:
    """Serve the project at `path`, or create it there. Without a token, only localhost is answered."""
    workspace = Workspace(path, shared=token is not None)
    workspace.project  # noqa: B018  A file that is no project fails here, before anything listens.

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workspace.close()

    app = FastAPI(
        title="sigmasearch",
        summary="The API behind the review page.",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # FastAPI's two documentation pages load their scripts from the network.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={"default": {"model": Problem, "description": "The request failed, and changed nothing."}},
    )
    app.state.workspace = workspace
    app.add_middleware(PassOnWarnings)
    app.add_middleware(Guard, token=token)
    handle_problems(app)
    for part in _API:
        app.include_router(part.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return app
