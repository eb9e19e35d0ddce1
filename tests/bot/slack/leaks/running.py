"""Runs the state machine, with the product as it is or with one of its guards taken out."""

from unittest import mock

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test
from hypothesis.strategies._internal.featureflags import FeatureFlags

from rag.notes import inquiries
from tests import guards
from tests.bot.slack.leaks.machine import Sharing

CHECKS = ("notes", "shares", "guests", "tables", "tokens", "links", "closures")


def run(number, *, steps, runs=2, without=None):
    """Hypothesis begins with the simplest run, so the second is the first random one."""
    chosen = settings(
        max_examples=runs,
        stateful_step_count=steps,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        deadline=None,
        database=None,
        derandomize=False,
        report_multiple_bugs=False,
    )
    # A run is a month's questions in a minute, which the daily caps would turn away.
    caps = mock.patch.multiple(inquiries, QUESTIONS_A_DAY=999, REQUESTS_A_DAY_TO_ONE_OWNER=999)
    # Hypothesis would leave out half the rules in each run, and a share needs three of them.
    all_rules = mock.patch.object(FeatureFlags, "is_enabled", lambda *_: True)
    with guards.without(without), caps, all_rules:
        run_state_machine_as_test(seed(number)(lambda: Sharing()), settings=chosen)
