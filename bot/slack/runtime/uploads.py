"""A file that was shared in Slack: downloading it, and passing it on to a vault."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable

from bot.slack import phrases
from bot.slack.client.api import SlackUnavailable, download, file_info, file_name
from bot.slack.client.blocks import Part, Run, bold, say
from bot.slack.runtime import permissions
from bot.slack.runtime.consent import Cleared
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome, ReplaceFiles
from bot.slack.runtime.renderer import some_names
from bot.slack.runtime.tasks import Click
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.people import Role
from rag.core.results import Addition
from rag.holdings import Author
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.readers.base import Upload
from rag.session import Session

log = logging.getLogger(__name__)

_DOWNLOAD_ATTEMPTS = 3
_MOST_NAMESAKES = 10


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
    bot: Bot, cleared: Cleared, files: Iterable[tuple[str, Upload, Author | None]], names: Run
) -> Outcome:
    """Adds files that a thread or a note holds, each by its origin, and says how that went."""
    vault, session = cleared
    results = [
        result
        for origin, upload, author in files
        for result in session.add_file(vault.id, origin, upload, by=author, once=True)
    ]
    choice = offer_to_replace(bot, session, vault.id, results)
    if failed := next((result for result in results if result.status == "failed"), None):
        problem = say(phrases.FILE_UNREADABLE, file=failed.name, cause=failed.message)
        return Outcome([problem, *choice])
    said = phrases.KEPT if any(each.document_id for each in results) else phrases.ALREADY_KEPT
    return Outcome([say(said, files=names, vault=bold(vault.name)), *choice])


def offer_to_replace(
    bot: Bot, session: Session, vault_id: int, results: Iterable[Addition]
) -> list[Part]:
    """For files that have just been added under a name that the vault already had."""
    added = [each.document_id for each in results if each.status == "added" and each.document_id]
    pairs = [
        (old, new) for new in added for old in session.older_namesakes(new) if old.id not in added
    ]
    if not pairs:
        return []
    parts: list[Part] = [
        say(
            phrases.OLDER_NAMESAKE,
            name=bold(old.name),
            facts=", ".join(filter(None, [f"#{old.id}", old.author_name, f"{old.updated_at:%F}"])),
        )
        for old in list({old.id: old for old, _ in pairs}.values())[:_MOST_NAMESAKES]
    ]
    role = session.roles().get(vault_id, Role.VIEWER)
    own = [(o, n) for o, n in pairs if permissions.may_change(role, session.user or "", o.author)]
    if not own:
        return [*parts, say(phrases.NOT_YOURS_TO_REPLACE)]
    times = Counter(old.name for old, _ in pairs)
    clear = [(old.id, new) for old, new in own if times[old.name] == 1]
    choices = [(phrases.REPLACE.filled(), clear)] if clear else []
    choices += [
        (f"{phrases.REPLACE.filled()} #{old.id}", [(old.id, new)])
        for old, new in own
        if times[old.name] > 1 and sum(other.id == old.id for other, _ in own) == 1
    ][:_MOST_NAMESAKES]
    if (more := len({old.id for old, _ in pairs}) - _MOST_NAMESAKES) > 0:
        parts.append(say(phrases.AND_MORE, count=more))
    buttons = [
        ReplaceFiles(vault_id=vault_id, pairs=tuple(ids), only_for=session.user).button(bot, label)
        for label, ids in [*choices, (phrases.KEEP_BOTH, [])]
    ]
    return [*parts, say(phrases.REPLACE_OR_KEEP), *buttons]


def replace_files(bot: Bot, click: Click, offer: ReplaceFiles) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.CONTRIBUTOR)
    if not offer.pairs:
        return Outcome([say(phrases.BOTH_KEPT)], replaces_message=True)
    session = permissions.session_of(bot, click.user)
    names = some_names([session.replace_file(old, new).name for old, new in offer.pairs])
    done = say(phrases.FILES_REPLACED, files=names, vault=bold(vault.name))
    return Outcome([done], replaces_message=True)
