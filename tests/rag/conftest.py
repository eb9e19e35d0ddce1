import pytest

from tests.standins.website import FakeWeb


@pytest.fixture
def web(monkeypatch):
    with FakeWeb(monkeypatch) as fake:
        yield fake


@pytest.fixture
def text_of():
    """All the text that a vault holds."""

    def read(vault):
        return "\n".join(s.text for each in vault.documents() for s in vault.read(each.id))

    return read
