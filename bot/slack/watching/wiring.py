"""What this part adds to the bot."""

import logging
from collections.abc import Callable
from functools import partial

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.context import Bot
from bot.slack.feature import Feature
from bot.slack.watching import alerts, missed, nightly
from rag.errors import SyncBotError
from rag.recovery import backups, drift
from rag.workers import describe

log = logging.getLogger(__name__)

LOOK_SECONDS = 30


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    watch = alerts.Watch(bot)
    scheduler.add_job(_logged, "interval", ["Looking for trouble", watch.look], seconds=LOOK_SECONDS)
    queue_backup = partial(nightly.queue_if_due, bot)
    scheduler.add_job(_logged, "interval", ["Starting the backup", queue_backup], minutes=5)
    # Not a job: each process has indexes of its own, and only it may open its Chroma.
    mend = partial(drift.mend_quietly, bot.engine)
    scheduler.add_job(_logged, "cron", ["Checking the indexes", mend], hour=backups.HOUR_UTC + 1)


def _logged(what: str, work: Callable[[], None]) -> None:
    """The scheduler would log the error's message, which may hold people's words."""
    try:
        work()
    except Exception as error:
        cause = str(error) if isinstance(error, SyncBotError) else describe(error)
        log.error("%s failed: %s", what, cause)


FEATURE = Feature(
    handlers={
        missed.CatchUp: missed.catch_up,
        missed.PerhapsAnswered: missed.answer_unless_answered,
        nightly.BackUp: nightly.back_up,
    },
    schedule=schedule,
)
