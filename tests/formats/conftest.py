import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes exactly as given, and return the path."""

    def save(content, name="file.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def weights():
    """A collection's links as {(id, id): weight}, each pair once and in sorted order."""

    def of(items):
        links = items.links.tocoo()
        pairs = ((items.ids[a], items.ids[b]) for a, b in zip(links.row, links.col, strict=True))
        return {
            pair: weight for pair, weight in zip(pairs, links.data.tolist(), strict=True) if pair[0] < pair[1]
        }

    return of
