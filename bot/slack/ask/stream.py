"""Shows a written answer as it grows. The finished answer then takes the stream's place.

A stream is only ever a preview: whatever becomes of it, the thread ends with one whole answer.
"""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress

from bot.slack.ask.tasks import LookAgainForStream
from bot.slack.client.api import SlackRefused, paged
from bot.slack.client.blocks import Payload, inert
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, is_marked, put_in_place_of, wait_for_the_next_look
from bot.slack.runtime.tasks import Message
from rag.core.errors import SyncBotError
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater

log = logging.getLogger(__name__)

_NOTE = "stream"
_MOST_CHARACTERS = 11_000
_LETTERS_THAT_IDENTIFY = 8


class Stream:
    """The job's notes hold its `ts`, or how to know it if Slack's response was lost."""

    def __init__(self, bot: Bot, job: Job, message: Message) -> None:
        self._bot, self._job, self._message = bot, job, message
        self._given_up = False
        self._characters = 0

    @property
    def has_begun(self) -> bool:
        return bool(self._job.notes.get(_NOTE))

    def to(self, where: Destination, same_readers: Callable[[], bool]) -> Callable[[str], None]:
        """What takes each sentence. Slack streams only into a thread, and never to one reader."""

        def add(markdown: str) -> None:
            self._characters += len(text := _as_stream_text(markdown))
            if self._given_up or where.is_ephemeral or not where.thread:
                return
            try:
                if not same_readers():
                    self._given_up = True
                    self.discard()
                elif self._characters <= _MOST_CHARACTERS:
                    self._send(text)
            except (SyncBotError, RetryLater) as error:
                log.warning("Job %s stops streaming: %s", self._job.id, type(error).__name__)
                self._given_up = True

        return add

    def finish(self, where: Destination, first: Payload) -> None:
        """Makes the stream the answer's first message. If it can't, that is still to be posted."""
        if ts := self._stopped():
            if put_in_place_of(self._bot, self._job, where, first, ts):
                self._note(None)
            else:
                self.discard()

    def discard(self) -> None:
        if ts := self._stopped():
            with suppress(SlackRefused):
                self._bot.client.chat_delete(channel=self._message.channel, ts=ts)
        if self.has_begun:
            self._note(None)

    def _send(self, text: str) -> None:
        client, message = self._bot.client, self._message
        if self.has_begun:
            ts = self._job.notes[_NOTE]["ts"]
            client.chat_appendStream(channel=message.channel, ts=ts, markdown_text=text)
            return
        team = self._bot.directory.profile(message.user).team or self._bot.me.workspace
        self._note({"opening": _opening(text)})
        started = client.chat_startStream(
            channel=message.channel,
            thread_ts=message.thread,
            markdown_text=text,
            recipient_user_id=message.user,
            recipient_team_id=team,
        )
        self._note({"ts": started["ts"]})

    def _stopped(self) -> str | None:
        known = self._job.notes.get(_NOTE)
        if not known:
            return None
        if not (ts := known.get("ts") or self._find(known["opening"])):
            wordless = self._message.model_copy(update={"text": ""})
            self._bot.enqueue(LookAgainForStream(message=wordless, opening=known["opening"]))
            return None
        self._note({"ts": ts})
        with suppress(SlackRefused):  # Slack, a person or an earlier attempt has stopped it
            self._bot.client.chat_stopStream(channel=self._message.channel, ts=ts)
        return str(ts)

    def _find(self, opening: str) -> str | None:
        message = self._message
        since = {"channel": message.channel, "ts": message.thread, "oldest": message.ts}
        with suppress(SlackRefused):
            for each in paged(self._bot.client.conversations_replies, "messages", **since):
                is_a_stream = each.get("user") == self._bot.me.user_id and not is_marked(each)
                if is_a_stream and _opening(each.get("text", "")) == opening:
                    return str(each["ts"])
        return None

    def _note(self, value: dict[str, str] | None) -> None:
        self._bot.queue.note(self._job, **{_NOTE: value})


def delete_late_stream(bot: Bot, job: Job, task: LookAgainForStream) -> None:
    stream = Stream(bot, job, task.message)
    if ts := stream._find(task.opening):
        stream._note({"ts": ts})
        stream.discard()
    else:
        wait_for_the_next_look(bot, job)


def _as_stream_text(markdown: str) -> str:
    # An entity would turn into a character after `inert` has looked.
    return inert(markdown.replace("&", "&amp;")).replace("<", "&lt;")


def _opening(text: str) -> str:
    """A hash, as these notes outlive a purge."""
    letters = "".join(filter(str.isalnum, text))[:_LETTERS_THAT_IDENTIFY]
    return hashlib.sha256(letters.encode()).hexdigest()[:8]
