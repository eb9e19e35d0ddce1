"""Notices when Slack's events may have been lost, and has the gap searched once it has ended.

The database records until when some process was listening. A gap is downtime, a lost connection,
a machine that slept, or a time in which events could not be stored.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.slack.context import Bot
from bot.slack.watching.missed import CatchUp
from rag.core import health
from rag.core.errors import StorageUnavailable
from rag.jobs.workers import describe
from rag.store.tables import FactRow

log = logging.getLogger(__name__)

HEARD_UNTIL = "heard until"
LOOK_SECONDS = 1.0
RECORD_SECONDS = 30.0
BETWEEN_SEARCHES_SECONDS = 60.0
"""A disk that is almost full fails every few seconds, and a search asks Slack a lot."""

_CONNECTION = "Slack connection"
_LOST = "The connection to Slack is lost. If that lasts, check the network and SLACK_APP_TOKEN."
_LOST_LONG_SECONDS = 60
_ASLEEP_SECONDS = 60
# A dead connection looks alive for a while, and Slack's clock is not this one.
_MARGIN_SECONDS = 300
_LONGEST_GAP_SECONDS = 24 * 3600


@contextmanager
def watched(bot: Bot, is_connected: Callable[[], bool]) -> Iterator[None]:
    """Enter it once events are being taken, so that none falls between the search and them."""
    hearing, stopping = _Hearing(bot, is_connected), threading.Event()

    def watch() -> None:
        while not stopping.wait(LOOK_SECONDS):
            hearing.look()

    hearing.look()
    thread = threading.Thread(target=watch, name="hearing", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


class _Hearing:
    def __init__(self, bot: Bot, is_connected: Callable[[], bool]) -> None:
        self._bot, self._is_connected = bot, is_connected
        with bot.engine.db.read() as session:
            fact = session.get(FactRow, HEARD_UNTIL)
        # What was said before the very first start was not said to a running bot.
        self._gap_since = float(fact.value) if fact else None
        self._looked_at, self._recorded_at, self._searched_at = time.time(), 0.0, 0.0
        self._lost_at: float | None = None

    def look(self) -> None:
        before, self._looked_at = self._looked_at, time.time()
        failure, connected = self._bot.engine.db.failure, self._is_connected()
        self._report(connected)
        could_not_store = failure is not None and failure.at >= before
        if not connected or could_not_store or self._looked_at - before > _ASLEEP_SECONDS:
            self._gap_since = self._gap_since or before
            return
        if self._gap_since and self._looked_at - self._searched_at < BETWEEN_SEARCHES_SECONDS:
            return
        try:
            if self._gap_since:
                earliest = self._looked_at - _LONGEST_GAP_SECONDS
                since = max(self._gap_since - _MARGIN_SECONDS, earliest)
                self._bot.enqueue(CatchUp(since=since, run=str(self._looked_at)))
                self._gap_since, self._searched_at = None, self._looked_at
            if self._looked_at - self._recorded_at >= RECORD_SECONDS:
                with self._bot.engine.db.write() as session:
                    session.merge(FactRow(name=HEARD_UNTIL, value=str(self._looked_at)))
                self._recorded_at = self._looked_at
        except StorageUnavailable:
            pass  # the next look finds it in `db.failure`
        except Exception as error:
            log.error("Missed messages can't be looked for: %s", describe(error))

    def _report(self, connected: bool) -> None:
        if connected:
            if self._lost_at:
                log.info("The connection to Slack is back. Looking for missed messages.")
            self._lost_at = None
            health.worked(_CONNECTION)
        elif not self._lost_at:
            log.warning(_LOST)
            self._lost_at = self._looked_at
        elif self._looked_at - self._lost_at > _LOST_LONG_SECONDS:
            health.failed(_CONNECTION, _LOST)
