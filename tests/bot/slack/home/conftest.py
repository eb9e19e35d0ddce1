import pytest

from tests.bot.slack.home.screen import Screen
from tests.standins.website import FakeWeb, page


@pytest.fixture(autouse=True)
def _fast(fast_models):
    pass


@pytest.fixture
def screen(server):
    return lambda person: Screen(server, person)


@pytest.fixture
def web(monkeypatch):
    with FakeWeb(monkeypatch) as fake:
        fake.pages["docs.test/parking"] = page("Parking", "Visitors park in row seven.")
        yield fake
