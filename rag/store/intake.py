"""Stores new jobs as cheaply as can be, because an acknowledgement waits for each."""

import threading
from collections import deque
from dataclasses import dataclass
from typing import Any

from cachetools import TTLCache
from sqlalchemy import JSON, bindparam, text

from rag.store.database import Database
from rag.store.tables import now
from rag.store.tables.base import UtcDateTime

# As text, because SQLAlchemy compiles a statement with ON CONFLICT anew each time.
_INSERT = (
    "INSERT INTO jobs (key, kind, lane, payload, state, notes, attempts, created_at, run_at) "
    "VALUES (:key, :kind, :lane, :payload, 'open', '{{}}', 0, :now, {clock}) "
    "ON CONFLICT (key) DO NOTHING RETURNING id"
)
_CLOCKS = {"sqlite": ":now", "postgresql": "timezone('UTC', statement_timestamp())"}


@dataclass(eq=False)
class _Arrival:
    row: dict[str, Any]
    is_new: bool | None = None
    """None until it has been stored."""


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._insert = text(_INSERT.format(clock=_CLOCKS[db.engine.dialect.name])).bindparams(
            bindparam("payload", type_=JSON), bindparam("now", type_=UtcDateTime)
        )
        self._waiting: deque[_Arrival] = deque()
        self._storing = threading.Lock()
        self._just_stored: TTLCache[str, None] = TTLCache(10_000, 600)  # most things come twice

    def store(self, **row: Any) -> bool:
        """Returns once it is on disk. False if its key was there before."""
        mine = _Arrival(row)
        self._waiting.append(mine)
        with self._storing:
            if mine.is_new is None:
                # All who have waited meanwhile share one transaction, and so one flush. If it
                # fails, each of them comes here in turn, no longer among those waiting.
                waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
                self._store_all(list(dict.fromkeys([*waiting, mine])))
        return bool(mine.is_new)

    def _store_all(self, arrivals: list[_Arrival]) -> None:
        unknown = [each for each in arrivals if each.row["key"] not in self._just_stored]
        new = set()
        if unknown:
            with self._db.write(in_turn=False) as session:
                # In the order of their keys, or two processes could each wait for the other.
                for each in sorted(unknown, key=lambda each: each.row["key"]):
                    if session.scalar(self._insert, each.row | {"now": now()}):
                        new.add(each)
        for each in arrivals:
            each.is_new = each in new
            self._just_stored[each.row["key"]] = None
