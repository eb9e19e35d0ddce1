"""The nightly backup, as a job, so that one process makes it."""

import logging

from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import RepeatedTask
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.jobs.queue import Job, Lane
from rag.operations import backups
from rag.store.tables import now

log = logging.getLogger(__name__)


class BackUp(RepeatedTask):
    kind = "back-up"
    lane = Lane.BULK

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.run}"


def queue_if_due(bot: Bot) -> None:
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
