import json

import numpy as np
import pytest

from sigmasearch import Collection, Project, with_embeddings
from sigmasearch.collection.embeddings import texts
from sigmasearch.errors import InputError

pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.filterwarnings("ignore:Found no pooling settings")

TABLE = np.array([[1, 1], [3, 0], [0, 4]], dtype="<f4")


def field(number, value):
    """One protocol-buffer field: a small whole number, or bytes."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    size = [len(value)] if len(value) < 128 else [len(value) & 127 | 128, len(value) >> 7]
    return bytes([number << 3 | 2, *size]) + value


def network(weights_file=None, output=b"out", more_inputs=()):
    node = field(1, b"table") + field(1, b"input_ids") + field(2, output) + field(4, b"Gather")
    table = field(1, 3) + field(1, 2) + field(2, 1) + field(8, b"table")
    if weights_file:
        table += field(13, field(1, b"location") + field(2, weights_file)) + field(14, 1)
    else:
        table += field(9, TABLE.tobytes())
    inputs = (
        field(11, field(1, name) + field(2, field(1, field(1, 7)))) for name in (b"input_ids", *more_inputs)
    )
    out = field(1, output) + field(2, field(1, field(1, 1)))
    graph = field(1, node) + field(2, b"lookup") + field(5, table) + b"".join(inputs) + field(12, out)
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


@pytest.fixture
def model(tmp_path):
    """A folder with an ONNX network that looks each token up in TABLE."""
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "model.onnx").write_bytes(network())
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
    monkeypatch.setattr(texts._Encoder, "_parts", None)
    np.testing.assert_allclose(with_embeddings(items, model, cache=tmp_path).vectors, expected, atol=1e-6)


def test_a_project_keeps_embeddings_beside_itself_only_until_they_are_in_its_file(
    model, tmp_path, monkeypatch
):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda _: tmp_path / "shared")
    path, items = tmp_path / "secret.sigma", Collection.from_texts(["cat", "car"])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sigmasearch.project.importing.run._write", interrupted)
        Project.create(path, items, embeddings=str(model))
    assert len(list(tmp_path.glob("secret.sigma.cache/embeddings/*.npz"))) == 1

    monkeypatch.setattr(texts._Encoder, "embed", interrupted)  # The second try needs no model.
    with Project.create(path, items, embeddings=str(model)) as project:
        assert project.collection().vectors.tolist() == [[1, 0], [0, 1]]
    assert list(tmp_path.rglob("*.npz")) == []


def test_errors_name_the_fix(model, tmp_path, monkeypatch):
    items = Collection.from_texts(["cat"])
    with pytest.raises(InputError, match="no titles or texts"):
        with_embeddings(Collection(range(2)), model, cache=tmp_path)
    with pytest.raises(InputError, match=r"tokenizer\.json"):
        with_embeddings(items, tmp_path, cache=tmp_path)
    (model / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(InputError, match="Cannot load"):
        with_embeddings(items, model, cache=tmp_path)
    monkeypatch.setattr(texts, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[embeddings\]"'):
        with_embeddings(items, model)


def embedded(model, text="cat car"):
    return with_embeddings(Collection.from_texts([text]), model, cache=model.parent).vectors[0]


def with_modules(model, *more, **pooling):
    steps = [{"type": f"sentence_transformers.models.{name}", "path": name} for name in ("Pooling", *more)]
    (model / "modules.json").write_text(json.dumps(steps))
    (model / "Pooling").mkdir(exist_ok=True)
    (model / "Pooling" / "config.json").write_text(json.dumps(pooling))


def test_the_models_own_pooling_and_length_are_followed(model):
    with_modules(model, pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    np.testing.assert_allclose(embedded(model), [1, 0])
    with_modules(model, pooling_mode="lasttoken")
    np.testing.assert_allclose(embedded(model, "cat cat car"), [0, 1])
    (model / "sentence_bert_config.json").write_text('{"max_seq_length": 2}')
    np.testing.assert_allclose(embedded(model, "cat cat car"), [1, 0])


def test_the_cache_sees_weights_that_are_kept_apart(model):
    (model / "model.onnx").write_bytes(network(b"model.onnx_data"))
    for table, expected in ((TABLE, [1, 0]), (TABLE[:, ::-1], [0, 1])):
        (model / "model.onnx_data").write_bytes(table.tobytes())
        np.testing.assert_allclose(embedded(model, "cat"), expected)


def test_what_cannot_be_run_is_refused(model):
    (model / "model.onnx").write_bytes(network(more_inputs=[b"position_ids"]))
    np.testing.assert_allclose(embedded(model), [0.6, 0.8])
    for content, cause in (
        (network(more_inputs=[b"pixel_values"]), "pixel_values"),
        (network(output=b"logits"), "scores"),
    ):
        (model / "model.onnx").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            embedded(model)
    (model / "model.onnx").write_bytes(network())
    with_modules(model, "Dense", pooling_mode_mean_tokens=True)
    with pytest.raises(InputError, match="lacks the step 'Dense'"):
        embedded(model)


def test_an_export_on_the_hub_pools_as_its_original_does(model, tmp_path, monkeypatch):
    (original := tmp_path / "original").mkdir()
    with_modules(original, pooling_mode_cls_token=True)
    hub = {"exports/tiny": model, "makers/tiny": original}

    def download(name, file, local_files_only):
        return (hub[name] / file).resolve(strict=True)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    items = Collection.from_texts(["cat car"])
    with pytest.warns(UserWarning, match="tokens are averaged"):
        np.testing.assert_allclose(
            with_embeddings(items, "exports/tiny", cache=tmp_path).vectors, [[0.6, 0.8]]
        )
    (model / "config.json").write_text('{"_name_or_path": "makers/tiny"}')
    np.testing.assert_allclose(with_embeddings(items, "exports/tiny", cache=tmp_path).vectors, [[1, 0]])
