"""Missed mentions, doubled posts, the nightly backup, and telling the operator of incidents."""

import logging
from collections.abc import Callable
from functools import partial

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.ops import alerts, catch_up
from bot.slack.runtime import posts
from bot.slack.runtime.context import Bot
from bot.slack.runtime.feature import Feature
from bot.slack.runtime.tasks import RepeatedTask
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.jobs.queue import Job, Lane
from rag.jobs.scheduler import IN_EVERY_PROCESS
from rag.jobs.workers import explain
from rag.operations import backups, drift
from rag.store.tables import now

log = logging.getLogger(__name__)

LOOK_SECONDS = 30


class BackUp(RepeatedTask):
    kind = "back-up"
    lane = Lane.BULK

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.run}"


def queue_backup_if_due(bot: Bot) -> None:
    """With the hour in its key, a backup that failed is tried again every hour."""
    if backups.night_due(bot.engine):
        bot.enqueue(BackUp(run=f"{now():%Y-%m-%dT%H}"))


def back_up(bot: Bot, job: Job, task: BackUp) -> None:
    if night := backups.night_due(bot.engine):
        try:
            log.info("Backed up to %s.", backups.back_up_nightly(bot.engine, night))
        except StorageUnavailable:
            raise
        except SyncBotError as error:  # it has been recorded, and becomes an incident
            log.error("%s", error)


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    """Each process has its own disk, providers and indexes. The backup's job is queued once."""
    add = partial(scheduler.add_job, _logged, executor=IN_EVERY_PROCESS)
    add("interval", ["Looking for trouble", alerts.Watch(bot).look], seconds=LOOK_SECONDS)
    add("interval", ["Starting the backup", partial(queue_backup_if_due, bot)], minutes=5)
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
        BackUp: back_up,
        posts.LookAgain: posts.delete_doubles,
    },
    schedule=schedule,
)
