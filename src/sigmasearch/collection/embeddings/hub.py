"""A model's files, from a folder or the Hugging Face hub. A copy on disk is used without going online."""

import json
from pathlib import Path
from typing import Any

from sigmasearch.errors import InputError


def model_file(model: str, *names: str) -> tuple[str, Path]:
    """The first of these files that the model has, by name and path."""
    from huggingface_hub import hf_hub_download

    reason = ""
    if Path(model).is_dir():
        for name in names:
            if Path(model, name).is_file():
                return name, Path(model, name)
    else:
        for offline in (True, False):
            for name in names:
                try:
                    return name, Path(hf_hub_download(model, name, local_files_only=offline))
                except Exception as error:  # Errors come from the hub, its HTTP client and the disk.
                    reason = f" ({str(error).strip().partition(chr(10))[0]})"
    raise InputError(
        f"Cannot get {' or '.join(names)} of the model {model!r}{reason}. "
        "Check the connection, and the name of the folder or of the Hugging Face model."
    )


def settings(model: str, name: str) -> Any:
    """The content of one of a model's JSON files."""
    try:
        return json.loads(model_file(model, name)[1].read_bytes())
    except json.JSONDecodeError, UnicodeDecodeError:
        raise InputError(f"{name} of the model {model!r} is damaged.") from None


def optional_settings(model: str, name: str) -> Any:
    """The same, or None if the model has no such file."""
    from huggingface_hub import try_to_load_from_cache

    # Anything but a path or None means that the hub has already said that there is none.
    if not (Path(model).is_dir() or isinstance(try_to_load_from_cache(model, name), str | None)):
        return None
    try:
        model_file(model, name)
    except InputError:
        return None
    return settings(model, name)
