"""Takes in a channel's messages and files as they come, and goes over all of them once a day."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from bot.slack import mirroring, switches
from bot.slack.api import SlackRefused, paged
from bot.slack.blocks import messages
from bot.slack.context import Bot
from bot.slack.downloads import download, file_info, file_name
from bot.slack.posting import Destination, post
from bot.slack.rendering import addition_problems
from bot.slack.tasks import AddPostedFile, BackfillFile, CheckFiles, ForgetFile, Sweep, SyncThread
from rag import readers
from rag.core.errors import UnreadableError
from rag.core.people import Person
from rag.core.results import Addition
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.readers.base import Upload
from rag.store import documents, mirrors
from rag.store.tables import now

_TURN_SECONDS = 5.0


def is_followed(bot: Bot, channel: str, thread: str, *, is_new: bool) -> bool:
    """Whether a message there can change a vault. Quick enough for a listener."""
    with bot.engine.db.read() as session:
        has_copies = not is_new and mirrors.of_thread(session, channel, thread)
        return bool(has_copies or mirrors.has_followers(session, channel))


def sync_thread(bot: Bot, job: Job, task: SyncThread) -> None:
    with _unless_shut_out(), mirroring.one_at_a_time(bot):
        followers = switches.followers(bot, task.channel)
        fetched = mirroring.fetch(bot, task.channel, task.thread)
        mirroring.update(bot, fetched, followers, backfill=False)


@contextmanager
def _unless_shut_out() -> Iterator[None]:
    """A channel that the bot can't see is not an empty channel, so nothing is removed."""
    try:
        yield
    except SlackRefused as error:
        if error.code not in mirroring.NO_ACCESS:
            raise


def sweep(bot: Bot, job: Job, task: Sweep) -> None:
    """The backfill, and the pass that catches what events missed."""
    if "began" not in job.notes:
        bot.queue.note(job, began=now().isoformat())
    turn_ends = time.monotonic() + _TURN_SECONDS
    with _unless_shut_out():
        for _ in _sweep_steps(bot, job, task.channel):
            bot.engine.yield_to_questions()
            if time.monotonic() > turn_ends:
                raise RetryLater(0.5)


def _sweep_steps(bot: Bot, job: Job, channel: str) -> Iterator[None]:
    if not job.notes.get("walked"):
        yield from _walk_history(bot, job, channel)
        bot.queue.note(job, walked=True)
    # What the history did not show has been deleted, or is in a channel that isn't followed.
    began = datetime.fromisoformat(job.notes["began"])
    with bot.engine.db.read() as session:
        threads = mirrors.unchecked_threads(session, channel, began)
    for thread in threads:
        with mirroring.one_at_a_time(bot):
            mirroring.update(bot, mirroring.fetch(bot, channel, thread), [], backfill=True)
        with bot.engine.db.write() as session:
            mirrors.mark_checked(session, channel, thread)
        yield


def _walk_history(bot: Bot, job: Job, channel: str) -> Iterator[None]:
    """From the newest message back. It resumes at a message, since cursors expire."""
    if not switches.followers(bot, channel):
        return
    reached = job.notes.get("reached")
    history = bot.client.conversations_history
    for message in paged(history, "messages", channel=channel, latest=reached, limit=200):
        if not (followers := switches.followers(bot, channel)):
            return
        ts = message["ts"]
        with mirroring.one_at_a_time(bot):
            if message.get("reply_count"):
                mirroring.update(bot, mirroring.fetch(bot, channel, ts), followers, backfill=True)
            elif message.get("thread_ts", ts) == ts:  # else a reply that is also shown here
                alone = mirroring.parsed(bot, channel, ts, [message])
                mirroring.update(bot, alone, followers, backfill=True)
        with bot.engine.db.write() as session:
            mirrors.mark_checked(session, channel, ts)
        bot.queue.note(job, reached=ts)
        yield


def add_posted_file(bot: Bot, job: Job, task: AddPostedFile) -> None:
    links = []
    with _unless_shut_out():  # it may have waited behind thousands of others
        links = switches.followers(bot, task.channel)
    if not any(link.vault_id == task.vault_id and link.files_since for link in links):
        return
    name = "the file"
    try:
        file = file_info(bot.client, task.file_id)
        name = file_name(file)
        known = readers.FORMATS.keys() | readers.NEWER_FORMATS.keys()
        if readers.suffix(name) not in known:  # nobody expects a film to be read
            return
        results = _add(bot, task, download(bot.client, file))
    except (UnreadableError, SlackRefused) as error:
        results = [intake.failure(name, error)]
    forget_if_deleted(bot, task.file_id)  # the event may have come while it was being read
    problems = addition_problems(each for each in results if each.status != "skipped")
    if problems and not isinstance(task, BackfillFile):
        with suppress(SlackRefused):
            post(bot, job, Destination(task.channel, only_for=task.user), messages(problems))


def _add(bot: Bot, task: AddPostedFile, upload: Upload) -> list[Addition]:
    identity = documents.Identity(
        mirrors.file_origin(task.file_id),
        upload.name,
        author=Person(bot.me.workspace, task.user),
        author_name=bot.directory.profile(task.user).name,
        automatic=True,
    )
    results = list(intake.add_upload(bot.engine, task.vault_id, identity, upload, among_many=True))
    place = {"channel_id": task.channel, "thread": task.thread, "checked_at": now()}
    with bot.engine.db.write() as session:
        for document_id in filter(None, (each.document_id for each in results)):
            mirrors.record(session, document_id, **place)
    return results


def forget_file(bot: Bot, job: Job, task: ForgetFile) -> None:
    with bot.engine.db.write() as session:
        mirrors.forget_file(session, task.file_id)


def forget_if_deleted(bot: Bot, file_id: str) -> None:
    try:
        deleted = bot.client.files_info(file=file_id)["file"].get("mode") == "tombstone"
    except SlackRefused as error:
        deleted = error.code == "file_deleted"  # "not found" may only mean out of the bot's sight
    if deleted:
        with bot.engine.db.write() as session:
            mirrors.forget_file(session, file_id)


def check_files(bot: Bot, job: Job, task: CheckFiles) -> None:
    with bot.engine.db.read() as session:
        file_ids = [id_ for id_ in mirrors.file_ids(session) if id_ > job.notes.get("reached", "")]
    turn_ends = time.monotonic() + _TURN_SECONDS
    for file_id in file_ids:
        forget_if_deleted(bot, file_id)
        bot.queue.note(job, reached=file_id)
        if time.monotonic() > turn_ends:
            raise RetryLater(5)  # uploads need files.info too, and share its rate limit
