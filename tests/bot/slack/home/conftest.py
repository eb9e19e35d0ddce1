import pytest

from tests.bot.slack.home.in_step import InStep
from tests.bot.slack.home.screen import Screen
from tests.standins.website import FakeWeb, page


@pytest.fixture(autouse=True)
def _fast(fast_models):
    pass


@pytest.fixture
def server(slack):
    started = InStep(slack)
    yield started
    started.engine.close()


@pytest.fixture
def screen(server):
    return lambda person: Screen(server, person)


@pytest.fixture
def web(monkeypatch):
    with FakeWeb(monkeypatch) as fake:
        fake.pages["docs.test/parking"] = page("Parking", "Visitors park in row seven.")
        fake.pages["docs.test/bikes"] = page("Bikes", "Bikes go in the cellar.")
        yield fake
