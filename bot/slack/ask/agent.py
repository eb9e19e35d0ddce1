"""Slack's agent view: a status while the bot works, and suggested prompts."""

import threading
from contextlib import suppress
from typing import Any

from cachetools import TTLCache, cached

from bot.slack.ask import phrases
from bot.slack.ask.tasks import Stop, SuggestPrompts
from bot.slack.client.api import Client, SlackRefused, header
from bot.slack.client.blocks import messages, say, shortened
from bot.slack.client.manifest import AGENT_SCOPE, AGENT_STOPPED
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Message, Reply
from rag.answers import suggestions
from rag.core.errors import SyncBotError
from rag.core.i18n import Phrase, spoken
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater

_SECONDS_BETWEEN_LOOKS = 600
_LONGEST_TITLE = 75
STOPPED = Phrase("Stopped.")


def is_on(bot: Bot) -> bool:
    """The manifest's option shows in the app's scopes, so no setting can disagree with it."""
    with suppress(SyncBotError, RetryLater):
        return AGENT_SCOPE in _granted(bot.client)
    return False


@cached(TTLCache(8, _SECONDS_BETWEEN_LOOKS), lock=threading.Lock())
def _granted(client: Client) -> list[str]:
    scopes = header(client.auth_test(), "x-oauth-scopes") or ""
    return [scope.strip() for scope in scopes.split(",")]


def in_its_thread(bot: Bot, message: Message) -> Message:
    """The agent view shows each conversation as a thread."""
    if message.direct and not message.thread_ts and not message.pressed and is_on(bot):
        return message.model_copy(update={"thread_ts": message.ts})
    return message


def set_status(bot: Bot, message: Message, *, working: bool) -> bool:
    """False where there is no status to set."""
    if not (message.direct and message.thread_ts and is_on(bot)):
        return False
    status = "processing" if working else "active"
    try:
        bot.client.agents_sessions_setStatus(
            channel_id=message.channel, thread_ts=message.thread_ts, status=status
        )
    except SlackRefused:
        return False
    return True


def task_for(event: dict[str, Any], event_id: str) -> SuggestPrompts | Stop | None:
    if event["type"] == AGENT_STOPPED:
        where = {"channel": event["channel"], "thread": event["thread_ts"]}
        streams = event.get("streaming_message_ts") or ()
        return Stop(event_id=event_id, user=event["user"], streams=streams, **where)
    if event["type"] == "app_home_opened" and event.get("tab") == "messages":
        return SuggestPrompts(event_id=event_id, user=event["user"], channel=event["channel"])
    return None


def stop(bot: Bot, job: Job, task: Stop) -> None:
    def is_meant(payload: dict[str, Any]) -> bool:
        message = Reply(**payload).message
        return (message.user, message.thread) == (task.user, task.thread)

    if bot.queue.cancel(f"{Reply.kind}:{task.channel}:", is_meant):
        bot.queue.note(job, stopped=True)
    if job.notes.get("stopped"):
        for ts in task.streams:  # half an answer may lack its "unless"
            for end in (bot.client.chat_stopStream, bot.client.chat_delete):
                with suppress(SlackRefused):
                    end(channel=task.channel, ts=ts)
        post(bot, job, Destination(task.channel, task.thread), messages([say(STOPPED)]))
    with suppress(SlackRefused):
        bot.client.agents_sessions_setStatus(
            channel_id=task.channel, thread_ts=task.thread, status="active"
        )


def suggest_prompts(bot: Bot, job: Job, task: SuggestPrompts) -> None:
    if not is_on(bot) or not (member := bot.directory.member(task.user)):
        return
    scope = bot.session(member).scope
    # Slack sends a prompt as the person's own message, where it would parse markup.
    prompts = [
        {"title": shortened(choice.label, _LONGEST_TITLE), "message": choice.question}
        for choice in suggestions.starters(bot.engine, scope)
        if "<" not in choice.question and "://" not in choice.question
    ]
    # Never none, which would leave those of a vault that the person has since lost.
    prompts = prompts or [dict.fromkeys(("title", "message"), spoken(phrases.WHAT_CAN_YOU_DO))]
    with suppress(SlackRefused):
        bot.client.assistant_threads_setSuggestedPrompts(
            channel_id=task.channel, title=spoken(phrases.TRY_ASKING), prompts=prompts
        )
