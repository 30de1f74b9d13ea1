"""Sentence embeddings from an ONNX model, pooled as the model's own settings say."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from sigmasearch import progress
from sigmasearch.arrays import Arrays
from sigmasearch.cautions import warn
from sigmasearch.collection.cache import ArrayCache
from sigmasearch.collection.embeddings.hub import model_file
from sigmasearch.collection.embeddings.text_settings import MOST_TOKENS, POOLINGS, TextSettings, text_settings
from sigmasearch.collection.items import Collection
from sigmasearch.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_CHARACTERS = 20 * MOST_TOKENS  # Spares the tokeniser the part of a long text that would be cut anyway.
_CHUNK = 256  # Texts per cached file, so that an interrupted run or a grown collection reuses earlier work.
# ONNX names each file of weights that it keeps apart: the key "location", a tag, a length and the name.
_WEIGHTS_FILE = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")

_INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(len(ids)),
}


def can_embed_texts() -> bool:
    """Whether the extra `embeddings` is installed."""
    return all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers")))


def with_embeddings(
    items: Collection,
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    cache: str | os.PathLike[str] | None = None,
) -> Collection:
    """The same items, with the embedding of each one's title and text as its vector.

    Args:
        items: A collection with titles or texts.
        model: A folder, or a name on the Hugging Face hub, with tokenizer.json and an ONNX network.
        cache: A folder to keep the vectors in: by default the collection's, or else the hub's asset folder.
    """
    if not items.has_text:
        raise InputError("The collection has no titles or texts to embed.")
    if not can_embed_texts():
        raise InputError(
            'Embeddings need an extra. In the sigmasearch checkout, run: pip install ".[embeddings]"'
        )
    from huggingface_hub import cached_assets_path

    encoder = _Encoder(os.fspath(model))
    store = ArrayCache(Path(cache or items.cache.folder or cached_assets_path("sigmasearch")))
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


def _weight_files(network: bytes) -> list[str]:
    """The names of the files in which an ONNX network keeps its weights apart, such as model.onnx_data."""
    names = {network[found.end() : found.end() + found[1][0]] for found in _WEIGHTS_FILE.finditer(network)}
    return sorted(name.decode(errors="replace") for name in names)


class _Encoder:
    def __init__(self, model: str) -> None:
        self._model = model
        _, self._vocabulary = model_file(model, "tokenizer.json")
        name, self._network = model_file(model, *_NETWORKS)
        # The usual settings are the default model's, which spares it a look at the hub.
        stated = TextSettings() if model == DEFAULT_MODEL else text_settings(model)
        self._settings, self._is_stated = stated or TextSettings(), stated is not None
        if not self._settings.poolings or not set(self._settings.poolings) <= POOLINGS.keys():
            raise self._refusal(f"it pools its tokens by {list(self._settings.poolings)}")

        network = self._network.read_bytes()
        weights = [
            model_file(model, (Path(name).parent / each).as_posix())[1] for each in _weight_files(network)
        ]
        digest = hashlib.sha256(network + repr(self._settings).encode())
        for path in (self._vocabulary, *weights):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        self.digest = digest.hexdigest()

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"Cannot use the embedding model {self._model!r}: {cause}. Name a model for sentence "
            f"embeddings with an ONNX export, such as {DEFAULT_MODEL}."
        )

    @cached_property
    def _parts(self) -> tuple[Any, Any, str]:
        """The tokeniser, the network, and the name of the output to take."""
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # One text per core is quicker than all cores on each text.
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(self._vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(self._settings.tokens)
            session = onnxruntime.InferenceSession(self._network, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a base class for its errors.
            raise InputError(f"Cannot load the embedding model {self._model!r}: {error}") from error
        if unknown := [each.name for each in session.get_inputs() if each.name not in _INPUTS]:
            raise self._refusal(f"it needs the input {unknown[0]!r}")
        outputs = [each.name for each in session.get_outputs()]
        usual = (
            name
            for name in ("sentence_embedding", "last_hidden_state", "token_embeddings")
            if name in outputs
        )
        output = next(usual, outputs[0])
        if "logits" in output:
            raise self._refusal("it gives scores for classes or words, and no vectors")
        if self._settings.further_steps and output != "sentence_embedding":
            raise self._refusal(f"its ONNX export lacks the step {self._settings.further_steps[0]!r}")
        if not self._is_stated and output != "sentence_embedding":
            warn(
                f"Found no pooling settings for the embedding model {self._model!r}, so its tokens are "
                "averaged. If it was trained otherwise, put it in a folder with its 1_Pooling/config.json."
            )
        return tokenizer.compile(), session, output

    def embed(self, texts: list[str]) -> Arrays:
        """Unit vectors, and zeros for empty texts. Texts go singly: in a quantised batch they interact."""
        from sigmasearch.linalg.threads import in_parallel

        tokenizer, session, output = self._parts
        types = {each.name: np.int32 if "int32" in each.type else np.int64 for each in session.get_inputs()}

        def vector(text: str) -> Any:
            prompted = self._settings.prompt + text.encode(errors="replace").decode()
            ids = np.array(
                tokenizer.encode(prompted.lower() if self._settings.lower_case else prompted).ids or [0]
            )
            inputs = {name: _INPUTS[name](ids).astype(kind)[None] for name, kind in types.items()}
            try:
                found = session.run([output], inputs)[0][0].astype(np.float32)
            except Exception as error:
                raise self._refusal(f"it fails on a text ({error})") from error
            if found.ndim == 2:
                found = np.concatenate([POOLINGS[name](found) for name in self._settings.poolings])
            return found * (bool(text) / (np.linalg.norm(found) or 1))

        parts = in_parallel(lambda start, stop: [vector(text) for text in texts[start:stop]], len(texts))
        return {"vectors": np.array([row for part in parts for row in part], dtype=np.float32)}
