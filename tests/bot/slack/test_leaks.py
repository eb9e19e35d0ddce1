"""Short runs of the state machine in `leaks`. `scripts/check_sharing.py` makes long ones."""

from contextlib import contextmanager

import pytest

from tests import guards
from tests.bot.slack.leaks.machine import Leak, Sharing
from tests.bot.slack.leaks.running import CHECKS, run

pytestmark = pytest.mark.usefixtures("fast_models")


@contextmanager
def machine():
    made = Sharing()
    try:
        yield made
    finally:
        made.teardown()


def one_of_each(team):
    """Comes past every guard, which a short random run may not."""
    team.note("cy", "door", "Off")
    team.note("al", "locker", "Named")
    team.request("bo", 0, None, False)
    team.decide(0, "Share")
    team.asked("cy", "locker", None)
    team.link_or_unlink(0, 0)
    team.join_or_leave("bo", 0)
    team.ask_a_table("bo", 1, 0)
    team.open_or_close_to_everyone(1, "cy")
    team.stranger_asks("guest", 1)
    team.make_or_revoke_a_token("bo")
    team.ask_by_mcp(0, "locker", "ask")
    team.back_up_or_restore(False)
    team.revoke(0)
    team.open_or_close_to_everyone(1, "cy")
    team.make_or_revoke_a_token("bo")
    team.back_up_or_restore(True)
    team.asked("bo", "locker", None)
    team.asked("cy", "garage", None)
    team.ask_by_mcp(0, "locker", "search")


@pytest.mark.slow
def test_nothing_reaches_anyone_who_may_not_see_it():
    with machine() as team:
        one_of_each(team)


@pytest.mark.slow
def test_nor_in_a_random_run():
    run(1, steps=40)


@pytest.mark.slow
@pytest.mark.parametrize("guard", CHECKS)
def test_it_finds_the_leak_when_a_guard_is_taken_out(guard):
    with guards.without(guard), machine() as team, pytest.raises(Leak):
        one_of_each(team)
