"""Arrays that are costly to derive from a collection, optionally kept on disk between processes."""

import contextlib
import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigmasearch.arrays import Arrays
from sigmasearch.version import __version__


@dataclass(frozen=True)
class ArrayCache:
    """A folder of .npz files that belongs to one collection. Without a folder, nothing is kept.

    A missing, damaged or unwritable file only costs time: zip checksums reveal damage.
    """

    folder: Path | None = None

    def load(self, key: str) -> Arrays | None:
        if self.folder is None:
            return None
        try:
            with (self.folder / _file_name(key)).open("rb") as file, np.load(file) as archive:
                arrays = dict(archive)
            return arrays if arrays.pop("_names").tolist() == sorted(arrays) else None
        except Exception:  # Damage surfaces as many unrelated exception types.
            return None

    def store(self, key: str, arrays: Arrays) -> None:
        if self.folder is None:
            return
        draft = self.folder / f"{uuid.uuid4().hex}.tmp"
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("wb") as file:
                    np.savez(file, allow_pickle=False, _names=np.array(sorted(arrays), dtype=str), **arrays)
                draft.replace(self.folder / _file_name(key))
            finally:
                draft.unlink(missing_ok=True)

    def fetch(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.load(key)
        if arrays is None:
            arrays = compute()
            self.store(key, arrays)
        return arrays


def _file_name(key: str) -> str:
    return hashlib.sha256(f"{__version__} {key}".encode()).hexdigest()[:24] + ".npz"
