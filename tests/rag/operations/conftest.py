import pytest


@pytest.fixture(autouse=True)
def _fast(fast_models):
    pass


@pytest.fixture
def filled(vault, write):
    vault.add(write("boiler.txt", "The boiler is serviced by Warmhaus every October."))
    vault.add(write("lift.txt", "The lift is inspected by Hochwerk."))
    return vault
