"""The vectors that an import brings or makes, checked against those that the project has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sigmasearch import formats
from sigmasearch.collection.embeddings import picture_vectors, with_embeddings
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError
from sigmasearch.project.contents import Content
from sigmasearch.project.importing.holdings import Holdings
from sigmasearch.project.importing.pictures import Pictures
from sigmasearch.project.storage.tables import FetchedWork


class NewVectors(NamedTuple):
    rows: Any
    """None in a preview, if a model would have to make them."""
    positions: list[int]
    image_model: str = ""
    """The model that made them of pictures, and must make all later ones."""
    note: str = ""
    unseen: Sequence[int] = ()
    """The positions with nothing to show, whose vector is only the average of the others."""


def plan_vectors(
    whole: formats.Combined,
    contents: list[Content],
    pictures: Pictures,
    held: Holdings,
    *,
    is_bare: bool,
    dry_run: bool,
) -> NewVectors | None:
    """The vectors that came with the import, or else those that the project makes of its new `contents`.

    If a new project `is_bare` of anything else to learn from, its pictures get vectors unasked.
    """
    text_model, image_model = held.settings.embeddings, held.image_model or held.settings.image_model
    positions = [content.position for content in contents]
    vectors = None if whole.vectors is None else NewVectors(whole.vectors, whole.vector_positions)
    if vectors and (text_model or image_model):
        raise InputError("The project makes its own vectors, so it cannot take others too.")
    if not held.ids and text_model and not contents:
        raise InputError("Embeddings need records with titles or texts.")
    if not held.ids and image_model and not pictures:
        raise InputError("An image model needs records with pictures that can be read.")
    if contents and (text_model or image_model or (is_bare and pictures and not vectors)):
        if dry_run:
            return NewVectors(None, positions, note="A model will make a vector for each new record.")
        vectors = _of_texts(contents, held) if text_model else _of_pictures(pictures, contents, image_model)
    if vectors or contents:
        _check_fit(vectors, held, len(whole.ids))
    return vectors


def vectors_of_filled_in(fetched: list[FetchedWork], held: Holdings) -> NewVectors | None:
    """New embeddings for the records that get an abstract."""
    abstracts = {work.position: work.abstract for work in fetched if work.abstract}
    if not (abstracts and held.settings.embeddings):
        return None
    filled = [
        each._replace(text=abstracts[each.position]) for each in held.contents if each.position in abstracts
    ]
    return _of_texts(filled, held)


def _of_texts(contents: list[Content], held: Holdings) -> NewVectors:
    texts = Collection.from_texts([each.text for each in contents], titles=[each.title for each in contents])
    embedded = with_embeddings(texts, held.settings.embeddings, cache=held.unsaved_embeddings)
    return NewVectors(embedded.vectors, [each.position for each in contents])


def _of_pictures(pictures: Pictures, contents: list[Content], model: str) -> NewVectors:
    positions = [each.position for each in contents]
    found = picture_vectors(map(pictures.data, positions), len(positions), model or None)
    blank = (contents[row] for row in found.damaged)
    unseen = [each.position for each in blank if not (each.title or each.text)]
    return NewVectors(found.vectors, positions, found.model, found.note, unseen)


def _check_fit(vectors: NewVectors | None, held: Holdings, total: int) -> None:
    """Either all records have vectors, of one width, or none has. Earlier link ends may go without."""
    width = held.vector_width
    if vectors is None:
        if width is not None:
            raise InputError(
                "The project's items have vectors, so the new ones need them too. Pass --vectors."
            )
    elif width is None:
        if held.contents and vectors.rows.shape[0] < total:
            raise InputError(
                "The project's earlier records have no vectors. Pass --vectors with a row for each of its "
                f"{total:,} records, old and new, or leave vectors out."
            )
    elif vectors.rows.shape[1] != width:
        raise InputError(
            f"The new vectors have {vectors.rows.shape[1]} numbers each, but the project's have {width}."
        )
