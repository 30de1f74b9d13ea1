"""Sentence embeddings from an ONNX model. Nothing else in the package downloads anything."""

import hashlib
import json
import os
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from sigmasearch import progress
from sigmasearch.arrays import Arrays
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENS = 256
_CHARACTERS = 20 * _TOKENS  # Spares the tokeniser the part of a long text that would be cut anyway.
_CHUNK = 256  # Texts per cached file, so that an interrupted run or a grown collection reuses earlier work.


def with_embeddings(
    items: Collection,
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    cache: str | os.PathLike[str] | None = None,
) -> Collection:
    """The same items, with the embedding of each one's title and text as its vector.

    `model` is a folder, or a name on the Hugging Face hub, with tokenizer.json and an ONNX network.
    Vectors are kept in the folder `cache`: by default the project's, or else the hub's asset folder.
    """
    if not items.has_text:
        raise InputError("The collection has no titles or texts to embed.")
    try:
        import huggingface_hub
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError as error:
        raise InputError(
            'Embeddings need an extra. In the sigmasearch checkout, run: pip install ".[embeddings]"'
        ) from error

    encoder = _Encoder(os.fspath(model))
    store = ArrayCache(Path(cache or items.cache.folder or huggingface_hub.cached_assets_path("sigmasearch")))
    blank = [""] * len(items)
    pairs = zip(items.titles or blank, items.texts or blank, strict=True)
    texts = [f"{title} {text}".strip()[:_CHARACTERS] for title, text in pairs]
    chunks = []
    with progress.task("Embedding texts", len(texts)) as advance:
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            key = f"embeddings {encoder.digest} {json.dumps(chunk)}"
            chunks.append(store.fetch(key, partial(encoder.embed, chunk))["vectors"])
            advance(len(chunk))
    return replace(items, vectors=np.concatenate(chunks))


class _Encoder:
    def __init__(self, model: str) -> None:
        self._model = model
        self._vocabulary = _first_file(model, ("tokenizer.json",))
        self._network = _first_file(model, _NETWORKS)
        with self._network.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # One text per core is quicker than all cores on each text.
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(self._vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_TOKENS)
            session = onnxruntime.InferenceSession(self._network, options, providers=["CPUExecutionProvider"])
            return tokenizer.compile(), session
        except Exception as error:  # Neither library has a base class for its errors.
            raise InputError(f"Cannot load the embedding model {self._model!r}: {error}") from error

    def embed(self, texts: list[str]) -> Arrays:
        """Unit vectors, and zeros for empty texts. Texts go singly: in a quantised batch they interact."""
        from sigmasearch.linalg.threads import in_parallel

        tokenizer, session = self._parts
        wanted = [each.name for each in session.get_inputs()]

        def vector(text: str) -> Any:
            ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids or [0]], np.int64)
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            output = session.run(None, {name: inputs[name] for name in wanted if name in inputs})[0][0]
            pooled = output.mean(axis=0) if output.ndim == 2 else output
            return pooled * (bool(text) / np.linalg.norm(pooled))

        parts = in_parallel(lambda start, stop: [vector(text) for text in texts[start:stop]], len(texts))
        return {"vectors": np.array([row for part in parts for row in part], dtype=np.float32)}


def _first_file(model: str, names: tuple[str, ...]) -> Path:
    """The first of these files that the model has. A copy on disk is used without going online."""
    from huggingface_hub import hf_hub_download

    reason = ""
    if Path(model).is_dir():
        for name in names:
            if (path := Path(model, name)).is_file():
                return path
    else:
        for offline in (True, False):
            for name in names:
                try:
                    return Path(hf_hub_download(model, name, local_files_only=offline))
                except Exception as error:  # Errors come from the hub, its HTTP client and the disk.
                    reason = f" ({str(error).strip().partition(chr(10))[0]})"
    raise InputError(
        f"Cannot get {' or '.join(names)} of the embedding model {model!r}{reason}. Check the connection, "
        f"and name a folder or a Hugging Face model with an ONNX export, such as {DEFAULT_MODEL}."
    )
