"""Slack tells one process of a change. This passes it on, so that none answers on old facts."""

import threading
import time
from collections.abc import Callable

from cachetools import TTLCache
from sqlalchemy import func, select

from bot.slack.api import Client, Identity
from bot.slack.directory import Directory, T
from rag.store.database import Database
from rag.store.tables import DirectoryChangeRow

# Spares a query for each member while a large channel is looked through.
_FRESH_SECONDS = 0.05


class SharedDirectory(Directory):
    def __init__(self, client: Client, me: Identity, db: Database) -> None:
        super().__init__(client, me)
        self._db = db
        self._catching_up = threading.Lock()
        self._fresh_until = 0.0
        with db.read() as session:
            self._seen = session.scalar(select(func.max(DirectoryChangeRow.id))) or 0

    def forget(self, *, channel: str | None = None, user: str | None = None) -> None:
        super().forget(channel=channel, user=user)
        with self._db.write() as session:  # in turn, so that ids appear in their order
            session.add(DirectoryChangeRow(channel_id=channel, user_id=user))

    def catch_up(self) -> None:
        """Fails if the database is away, as nothing that is remembered can be trusted then."""
        started = time.monotonic()
        news = select(DirectoryChangeRow).where(DirectoryChangeRow.id > self._seen)
        with self._db.read() as session:
            changes = session.scalars(news).all()
        with self._catching_up:
            for change in changes:
                super().forget(channel=change.channel_id, user=change.user_id)
                self._seen = max(self._seen, change.id)
            self._fresh_until = started + _FRESH_SECONDS

    def _cached(self, cache: "TTLCache[str, T]", key: str, fetch: Callable[[str], T]) -> T:
        if time.monotonic() > self._fresh_until:
            self.catch_up()
        return super()._cached(cache, key, fetch)
