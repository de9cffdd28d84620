import pytest


@pytest.fixture(autouse=True)
def indexes_only_for_a_view(monkeypatch):
    """Otherwise an indexer would start in whichever test happened to last a few seconds."""
    monkeypatch.setattr("ctx_tui.app.tui.app.INDEX_AFTER_SECONDS", 3600)
