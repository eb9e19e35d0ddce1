"""Tells an asker when the answer will take a while, because others are waiting before them."""

from contextlib import suppress

from bot.slack.api import SlackRefused
from bot.slack.blocks import messages, say
from bot.slack.context import Bot
from bot.slack.posting import post
from bot.slack.routing import to_asker
from bot.slack.tasks import MessageTask
from bot.slack.waiting import phrases
from rag.jobs.queue import Job

# A shorter queue is gone before the notice has been read.
_LONG_QUEUE = 3


def tell_if_long(bot: Bot, job: Job, queued: MessageTask) -> None:
    ahead = bot.queue.waiting_before(queued.key) or 0
    if ahead < _LONG_QUEUE:
        return
    # Another attempt must come to the same words, or it would not know the notice as sent.
    bot.queue.note(job, ahead=job.notes.get("ahead", ahead))
    notice = messages([say(phrases.QUEUED, count=job.notes["ahead"])])
    with suppress(SlackRefused):
        post(bot, job, to_asker(queued.message), notice)
