"""What this part adds to the bot."""

import logging
from collections.abc import Callable
from functools import partial

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.context import Bot
from bot.slack.feature import Feature
from bot.slack.watching import alerts, missed, nightly
from rag.jobs.scheduler import IN_EVERY_PROCESS
from rag.jobs.workers import explain
from rag.operations import backups, drift

log = logging.getLogger(__name__)

LOOK_SECONDS = 30


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    """Each process has its own disk, providers and indexes. The backup's job is queued once."""
    add = partial(scheduler.add_job, _logged, executor=IN_EVERY_PROCESS)
    add("interval", ["Looking for trouble", alerts.Watch(bot).look], seconds=LOOK_SECONDS)
    add("interval", ["Starting the backup", partial(nightly.queue_if_due, bot)], minutes=5)
    mend = partial(drift.mend_quietly, bot.engine)
    add("cron", ["Checking the indexes", mend], hour=backups.HOUR_UTC + 1)


def _logged(what: str, work: Callable[[], None]) -> None:
    """The scheduler would log the error's message, which may hold people's words."""
    try:
        work()
    except Exception as error:
        log.error("%s failed: %s", what, explain(error))


FEATURE = Feature(
    handlers={
        missed.CatchUp: missed.catch_up,
        missed.PerhapsAnswered: missed.answer_unless_answered,
        nightly.BackUp: nightly.back_up,
    },
    schedule=schedule,
)
