"""The flags that say what to learn from, which `init` and `simulate` share."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Group, Parameter

OTHER_FILES = Group("Other files", sort_key=1)


@Parameter(name="*", group=OTHER_FILES)
@dataclass(frozen=True, kw_only=True)
class Files:
    """The files beside the records."""

    edges: tuple[Path, ...] = ()
    """A file of links between the items. May be repeated."""
    vectors: Path | None = None
    """A .npy or .npz file, or a table, with a row of numbers for each record."""
    hints: Path | None = None
    """A table of outside scores. If it has several, name them with --hint-column."""
    labels: Path | None = None
    """A file of known answers, by id, title or DOI. Without it, --label-column is a column of the records."""
    included: tuple[Path, ...] = ()
    """A file of records that were all included, as Covidence exports them. May be repeated."""
    excluded: tuple[Path, ...] = ()
    """A file of records that were all excluded. May be repeated."""

    @property
    def has_answers(self) -> bool:
        return bool(self.labels or self.included or self.excluded)


@Parameter(name="*", group=Group("Pretrained models", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Pretrained:
    """The models that give texts and pictures their vectors."""

    embeddings: bool = False
    """Also learn from a language model's vector for each text. Downloads the model once."""
    embedding_model: str = ""
    """The folder or Hugging Face name of another model for --embeddings."""
    image_model: str = ""
    """What gives pictures their vectors: "thumbnails", or a DINOv2 model's folder or name."""

    def keywords(self) -> dict[str, str]:
        """The same as keywords of `Settings` and `Dataset.read`."""
        text_model = self.embedding_model
        if self.embeddings and not text_model:
            from sigmasearch.collection.embeddings import DEFAULT_MODEL

            text_model = DEFAULT_MODEL
        return {"embeddings": _from_anywhere(text_model), "image_model": _from_anywhere(self.image_model)}


def _from_anywhere(model: str) -> str:
    """A model's folder as a full path, since `add` may be run from another folder."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model
