"""Missed mentions, the nightly backup, and telling the operator of incidents."""

import logging
from collections.abc import Callable
from functools import partial

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.ops import alerts, backup, catch_up
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from rag.jobs.scheduler import IN_EVERY_PROCESS
from rag.jobs.workers import explain
from rag.operations import backups, drift

log = logging.getLogger(__name__)

LOOK_SECONDS = 30


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    """Each process has its own disk, providers and indexes. The backup's job is queued once."""
    add = partial(scheduler.add_job, _logged, executor=IN_EVERY_PROCESS)
    add("interval", ["Looking for trouble", alerts.Watch(bot).look], seconds=LOOK_SECONDS)
    add("interval", ["Starting the backup", partial(backup.queue_if_due, bot)], minutes=5)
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
        catch_up.CatchUp: catch_up.catch_up,
        catch_up.PerhapsAnswered: catch_up.answer_unless_answered,
        backup.BackUp: backup.back_up,
    },
    schedule=schedule,
)
