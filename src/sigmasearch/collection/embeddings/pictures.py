"""Vectors for pictures: from a pretrained model if the extra `images` is installed, or else thumbnails."""

import io
import os
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sigmasearch import progress
from sigmasearch.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

DEFAULT_IMAGE_MODEL = "facebook/dinov2-small"
THUMBNAILS = "thumbnails"
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")

_INSTALL = 'In the sigmasearch checkout, run: pip install ".[images]"'
_THUMBNAIL_SIDE = 16
_DRAFT_SIDE = 512  # JPEG can decode at a fraction of its size, which is many times quicker.


class PictureVectors(NamedTuple):
    vectors: np.ndarray
    """A row for each picture. A damaged one has the average of the others, and so resembles none."""
    damaged: list[int]
    model: str
    """What made them. Vectors for further pictures must come from the same."""
    note: str
    """What to tell the user."""


def can_embed_pictures() -> bool:
    """Whether the extra `images` is installed."""
    return all(map(find_spec, ("huggingface_hub", "safetensors")))


def picture_vectors(
    pictures: Iterable[bytes | str | None], count: int, model: str | os.PathLike[str] | None = None
) -> PictureVectors:
    """Describe each picture by a vector.

    Args:
        pictures: The content or the path of each, or None where there is none. They are read singly.
        count: How many there are.
        model: "thumbnails", or a DINOv2 model in a folder or on the Hugging Face hub. None means DINOv2
            small if it can be had, and otherwise thumbnails.
    """
    from PIL import Image

    name, describe, note = _describer(None if model is None else os.fspath(model))
    rows: dict[int, np.ndarray] = {}
    with progress.task("Describing pictures", count) as advance:
        for position, source in enumerate(pictures):
            if (picture := _opened(source)) is not None:
                rows[position] = describe(picture)
            advance(1)
    average = np.mean(list(rows.values()), axis=0) if rows else describe(Image.new("RGB", (1, 1), "grey"))
    vectors = np.array([rows.get(position, average) for position in range(count)], dtype=np.float32)
    return PictureVectors(
        vectors, [position for position in range(count) if position not in rows], name, note
    )


def in_eight_bits(picture: Image) -> Image:
    """Upright, and with the range of a scan stretched, which would otherwise be clipped to white."""
    from PIL import ImageOps

    upright = ImageOps.exif_transpose(picture)
    if not upright.mode.startswith(("I", "F")):
        return upright
    upright = upright.convert("F")
    darkest, lightest = (float(str(each)) for each in upright.getextrema())
    scale = 255 / ((lightest - darkest) or 1)
    return upright.point(lambda value: (value - darkest) * scale).convert("L")


def _describer(model: str | None) -> tuple[str, Callable[[Image], np.ndarray], str]:
    plain = "The pictures are compared as small thumbnails."
    if model == THUMBNAILS:
        return THUMBNAILS, _thumbnail, plain
    if not can_embed_pictures():
        if model is not None:
            raise InputError(f"An image model needs an extra. {_INSTALL}")
        return THUMBNAILS, _thumbnail, f"{plain} A pretrained model does much better. {_INSTALL}"
    from sigmasearch.collection.embeddings.dinov2 import Dinov2

    name = model or DEFAULT_IMAGE_MODEL
    try:
        return name, Dinov2(name), f"The pictures are compared by the model {name}."
    except InputError as error:
        if model is not None:
            raise
        return THUMBNAILS, _thumbnail, f"{plain} {error}"


def _opened(source: bytes | str | None) -> Image | None:
    """In colour, on white where it is transparent. None if it cannot be read."""
    from PIL import Image

    if not source or (isinstance(source, str) and not Path(source).is_file()):
        return None
    try:
        with Image.open(
            io.BytesIO(source) if isinstance(source, bytes) else source, formats=PICTURE_FORMATS
        ) as file:
            file.draft("RGB", (_DRAFT_SIDE, _DRAFT_SIDE))
            picture = in_eight_bits(file)
        if picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        return picture.convert("RGB")
    except Exception:  # Damage surfaces as many unrelated exception types.
        return None


def _thumbnail(picture: Image) -> np.ndarray:
    return np.asarray(picture.resize((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)), dtype=np.float32).ravel() / 255
