"""Downloads an attached file for whatever keeps it, and turns each failure into its outcome."""

import logging
from collections.abc import Callable

from bot.slack import phrases
from bot.slack.client.api import SlackUnavailable
from bot.slack.client.downloads import download, file_info, file_name
from bot.slack.runtime.context import Bot
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.results import Addition
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.readers.base import Upload

log = logging.getLogger(__name__)

_DOWNLOAD_ATTEMPTS = 3


def read_with(
    keep: Callable[[Upload], list[Addition]], bot: Bot, job: Job, file_id: str
) -> list[Addition]:
    name = "the attached file"
    try:
        file = file_info(bot.client, file_id)
        name = file_name(file)
        return keep(download(bot.client, file))
    except (RetryLater, StorageUnavailable):
        raise
    except SyncBotError as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _DOWNLOAD_ATTEMPTS:
            raise
        return [intake.failure(name, error)]
    except Exception as error:
        log.error("Job %s could not read a file: %s", job.id, describe(error))
        return [intake.failure(name, phrases.FILE_BROKE.filled(job=job.id))]
