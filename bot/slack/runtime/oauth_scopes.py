"""Says which scope the app lacks, wherever the bot can still be heard."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bot.slack import phrases
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Part, Run, listed, messages, say
from bot.slack.client.manifest import SCOPES
from bot.slack.runtime.audience import to_asker
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import MessageTask, ReadAttachments, Receive, Reply, Task
from rag.jobs.queue import Job


def notice(bot: Bot) -> list[Part]:
    """For Home and `/syncbot status`, which work even if the bot can neither hear nor post."""
    granted = bot.directory.granted_scopes()
    missing = [Run(scope, "code") for scope in SCOPES if granted and scope not in granted]
    return [say(phrases.MISSING_SCOPES, scopes=listed(missing))] if missing else []


@contextmanager
def explaining(bot: Bot, job: Job, task: Task) -> Iterator[None]:
    """Tells whoever waits for a job why it fails. It is still tried again, and they hear once."""
    try:
        yield
    except SlackRefused as refusal:
        if refusal.code == "missing_scope" and (to := _waiting(task)):
            with suppress(SlackRefused):
                post(bot, job, to, messages([say("{cause}", cause=str(refusal))]))
        raise


def _waiting(task: Task) -> Destination | None:
    if isinstance(task, MessageTask):
        is_to_us = task.message.direct or isinstance(task, Receive | ReadAttachments | Reply)
        return to_asker(task.message) if is_to_us else None
    return Destination(task.addressee) if task.addressee else None
