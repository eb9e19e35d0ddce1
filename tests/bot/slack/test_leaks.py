"""A short run of the state machine in `leaks`. `scripts/check_sharing.py` makes long ones."""

import pytest

from tests.bot.slack.leaks.machine import Leak, Sharing
from tests.bot.slack.leaks.running import run

pytestmark = pytest.mark.usefixtures("fast_models")


def test_nothing_reaches_anyone_who_may_not_see_it():
    before = Sharing.tally.copy()
    run(1, steps=40)
    assert (Sharing.tally - before)["approve"]


@pytest.mark.slow
def test_it_finds_the_leak_when_the_scope_check_is_taken_out():
    with pytest.raises(Leak):
        run(1, steps=40, without="notes")
