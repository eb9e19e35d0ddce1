"""A file that was shared in Slack: downloading it, and passing it on to a vault."""

import logging
from collections.abc import Callable, Iterable

from bot.slack import phrases
from bot.slack.client.api import SlackUnavailable, download, file_info, file_name
from bot.slack.client.blocks import Run, bold, say
from bot.slack.runtime.consent import Cleared
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.results import Addition
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.readers.base import Upload
from rag.session import Author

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


def pass_on(
    cleared: Cleared, files: Iterable[tuple[str, Upload, Author | None]], names: Run
) -> Outcome:
    """Adds files that a thread or a note holds, each by its origin, and says how that went."""
    vault, session = cleared
    results = [
        result
        for origin, upload, author in files
        for result in session.add_file(vault.id, origin, upload, by=author, once=True)
    ]
    if failed := next((result for result in results if result.status == "failed"), None):
        return Outcome([say(phrases.FILE_UNREADABLE, file=failed.name, cause=failed.message)])
    said = phrases.KEPT if any(each.document_id for each in results) else phrases.ALREADY_KEPT
    return Outcome([say(said, files=names, vault=bold(vault.name))])
