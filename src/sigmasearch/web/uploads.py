"""Dropped files, held in a temporary folder until they are imported."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterable
from pathlib import Path
from uuid import UUID

from fastapi import HTTPException

from sigmasearch.errors import InputError

MAX_HELD_BYTES = 4 * 1024**3
MAX_HELD_FILES = 200_000
MAX_DEPTH = 16

_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f\\:*?"<>|]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\..*)?", re.IGNORECASE)


class Uploads:
    """Batches of files and folders. A batch shares one folder, so that a table finds its images."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="sigmasearch-", ignore_cleanup_errors=True)
        # For each file or folder of a batch, the sizes of its files by the names they were sent under.
        self._held: dict[tuple[UUID, str], dict[str, int]] = defaultdict(dict)
        self._bytes = 0
        self._imported: set[UUID] = set()

    async def receive(self, batch: UUID, name: str, chunks: AsyncIterable[bytes], declared: int = 0) -> int:
        """Store one file and return its size. Sending the same name again replaces it."""
        if batch in self._imported:
            raise HTTPException(409, "This batch has been imported already. Send further files in a new one.")
        path = self._place(batch, name)
        self._check_room(declared)
        sizes = self._held[batch, name.split("/")[0]]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("wb" if name in sizes else "xb")
        except FileExistsError, NotADirectoryError:
            raise InputError(
                f"{name!r} clashes with another file's name. Rename it and add it again."
            ) from None
        self._bytes -= sizes.pop(name, 0)
        size = 0
        try:
            with file:
                async for chunk in chunks:
                    self._check_room(len(chunk))
                    size += len(chunk)
                    self._bytes += len(chunk)
                    file.write(chunk)
        except BaseException:
            self._bytes -= size
            path.unlink(missing_ok=True)  # Part of a file must never be imported as the whole.
            raise
        sizes[name] = size
        return size

    def path(self, batch: UUID, name: str) -> Path:
        """Where a file or folder that was sent is held."""
        if not self._held.get((batch, name)):
            raise InputError(f"{name!r} is not on the server. Remove it from the list and add it again.")
        return self._place(batch, name)

    def folder(self, batch: UUID) -> Path:
        return Path(self._folder.name, batch.hex)

    def discard(self, batch: UUID, name: str | None = None) -> None:
        """Delete one file or folder, or the whole batch."""
        for key in [key for key in list(self._held) if key[0] == batch and name in (None, key[1])]:
            self._bytes -= sum(self._held.pop(key).values())
            if (path := self._place(*key)).is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def finish(self, batch: UUID) -> None:
        """Delete an imported batch, and refuse further files for it, which would never be read."""
        self._imported.add(batch)
        self.discard(batch)

    def without_paths(self, message: str) -> str:
        """A message about uploads, naming them as the person does."""
        return re.sub(re.escape(self._folder.name + os.sep) + r"[0-9a-f]{32}[/\\]", "", message)

    def close(self) -> None:
        self._folder.cleanup()

    def _place(self, batch: UUID, name: str) -> Path:
        """A path that stays inside the batch's folder on every operating system."""
        parts = name.split("/")
        if len(parts) > MAX_DEPTH or any(
            part in ("", ".", "..") or len(part.encode()) > 250 for part in parts
        ):
            raise InputError(f"{name!r} cannot be used as a file name. Rename the file and add it again.")
        parts = [_UNPORTABLE.sub("_", part) for part in parts]
        parts = ["_" + part if _WINDOWS_DEVICE.fullmatch(part) else part for part in parts]
        return self.folder(batch).joinpath(*parts)

    def _check_room(self, more: int) -> None:
        files = sum(map(len, list(self._held.values())))
        if self._bytes + more > MAX_HELD_BYTES or files >= MAX_HELD_FILES:
            raise HTTPException(
                413,
                f"The page takes up to {MAX_HELD_BYTES / 1024**3:g} GB in {MAX_HELD_FILES:,} files at once. "
                "Import them in parts, or with sigmasearch init or sigmasearch add.",
            )
