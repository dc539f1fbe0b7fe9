import pytest

from indexing.embeddings import ModelError


@pytest.fixture(autouse=True)
def model_download_fails_at_once(monkeypatch):
    """Else the hub's client goes on retrying the closed port, and printing, after a test has ended."""

    def refuse(*_):
        raise ModelError("no download in this test")

    monkeypatch.setattr("tools.embedding_model.download", refuse)
