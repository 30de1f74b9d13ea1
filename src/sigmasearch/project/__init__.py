"""The project file: items, settings and an append-only log of judgements, in one SQLite database."""

from sigmasearch.project.database import StorageError
from sigmasearch.project.project import Project
from sigmasearch.project.settings import Settings
from sigmasearch.project.work_ahead import WorkAhead

__all__ = ["Project", "Settings", "StorageError", "WorkAhead"]
