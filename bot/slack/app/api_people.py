"""Tells the HTTP API who is who, from the same directory as a direct message uses."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bot.http.problems import unavailable
from bot.slack.client.directory import Directory
from bot.slack.runtime.renderer import zone_named
from rag.access.scopes import Member
from rag.core.errors import SyncBotError
from rag.jobs.workers import RetryLater
from rag.session import Profile

log = logging.getLogger(__name__)

_UNKNOWN = "Slack can't be asked just now what you may read. Try again."


class SlackPeople:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory

    def member(self, user_id: str) -> Member | None:
        with _denying_when_unknown():
            member = self._directory.member(user_id)
        return member and replace(member, is_colleague=_denying_when_unknown()(member.is_colleague))

    def profile(self, user_id: str) -> Profile:
        with _denying_when_unknown():
            known = self._directory.profile(user_id)
        return Profile(known.name, zone_named(known.zone))


@contextmanager
def _denying_when_unknown() -> Iterator[None]:
    try:
        yield
    except RetryLater as wait:
        raise unavailable(_UNKNOWN, wait.seconds) from None
    except SyncBotError as error:
        log.warning("%s", error)
        raise unavailable(_UNKNOWN) from None
