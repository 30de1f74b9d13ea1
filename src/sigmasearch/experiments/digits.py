"""scikit-learn's 1,797 handwritten digits (Alpaydin and Kaynak), which need no download."""

import io

import numpy as np
from sklearn.datasets import load_digits

from sigmasearch.collection.items import Collection

NEIGHBOURS = 10
PICTURE_SIZE = 96


def digits() -> tuple[Collection, np.ndarray]:
    """The images, each linked to those most like it, and the digit that each one shows."""
    pixels, shown = load_digits(return_X_y=True)
    names = [f"image-{number}" for number in range(len(shown))]
    return Collection.from_vectors(pixels, names, neighbours=NEIGHBOURS), shown


def pictures(items: Collection) -> list[bytes]:
    """Each image as an enlarged PNG, dark on white."""
    from PIL import Image

    assert items.vectors is not None
    files = []
    for grey in (255 - items.vectors.reshape(-1, 8, 8) * 255 / 16).astype(np.uint8):
        image = Image.fromarray(grey).resize((PICTURE_SIZE, PICTURE_SIZE), Image.Resampling.BICUBIC)
        image.save(file := io.BytesIO(), format="png")
        files.append(file.getvalue())
    return files
