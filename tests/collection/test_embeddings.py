import json
import sys

import numpy as np
import pytest

from sigmasearch import Collection, with_embeddings
from sigmasearch.collection import embeddings
from sigmasearch.errors import InputError

pytest.importorskip("onnxruntime")

TABLE = np.array([[1, 1], [3, 0], [0, 4]], dtype="<f4")


def field(number, value):
    """One protocol-buffer field: a small whole number, or bytes."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    size = [len(value)] if len(value) < 128 else [len(value) & 127 | 128, len(value) >> 7]
    return bytes([number << 3 | 2, *size]) + value


@pytest.fixture
def model(tmp_path):
    """A folder with an ONNX network that looks each token up in TABLE."""
    folder = tmp_path / "model"
    folder.mkdir()
    node = field(1, b"table") + field(1, b"input_ids") + field(2, b"out") + field(4, b"Gather")
    table = field(1, 3) + field(1, 2) + field(2, 1) + field(8, b"table") + field(9, TABLE.tobytes())
    tokens = field(1, b"input_ids") + field(2, field(1, field(1, 7)))
    out = field(1, b"out") + field(2, field(1, field(1, 1)))
    graph = field(1, node) + field(2, b"lookup") + field(5, table) + field(11, tokens) + field(12, out)
    (folder / "model.onnx").write_bytes(field(1, 8) + field(7, graph) + field(8, field(2, 13)))
    vocabulary = {"type": "WordLevel", "vocab": {"?": 0, "cat": 1, "car": 2}, "unk_token": "?"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": vocabulary,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    return folder


def test_vectors_are_mean_token_vectors_and_are_cached(model, tmp_path, monkeypatch):
    items = Collection.from_texts(["car", "", "car", ""], titles=["cat", "cat", "", ""])
    expected = [[0.6, 0.8], [1, 0], [0, 1], [0, 0]]
    np.testing.assert_allclose(with_embeddings(items, model, cache=tmp_path).vectors, expected, atol=1e-6)
    monkeypatch.setattr(embeddings._Encoder, "_parts", None)
    np.testing.assert_allclose(with_embeddings(items, model, cache=tmp_path).vectors, expected, atol=1e-6)


def test_errors_name_the_fix(model, tmp_path, monkeypatch):
    items = Collection.from_texts(["cat"])
    with pytest.raises(InputError, match="no titles or texts"):
        with_embeddings(Collection(range(2)), model, cache=tmp_path)
    with pytest.raises(InputError, match=r"tokenizer\.json"):
        with_embeddings(items, tmp_path, cache=tmp_path)
    (model / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(InputError, match="Cannot load"):
        with_embeddings(items, model, cache=tmp_path)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install "\.\[embeddings\]"'):
        with_embeddings(items, model)
