"""Sends each message once, across retries, lost responses and restarts."""

import hashlib
import json
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from http.client import HTTPException
from typing import NamedTuple

from slack_sdk.webhook import WebhookClient

from bot.slack import phrases
from bot.slack.client.api import CLOCK_DRIFT_SECONDS, SlackRefused, SlackUnavailable, paged
from bot.slack.client.blocks import Button, Part, Payload, messages, say, with_buttons
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Interaction, Task
from rag.connectors.threads import OWN_POST_MARK
from rag.jobs.queue import Job, Lane, LeaseLost
from rag.jobs.workers import RetryLater

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = (20, 60, 300)
_USES_OF_A_RESPONSE_URL = 5
_QUIETLY: Payload = {"unfurl_links": False, "unfurl_media": False}
_PRIVATELY: Payload = {"response_type": "ephemeral", "replace_original": False}


class Destination(NamedTuple):
    channel: str
    thread: str = ""
    only_for: str = ""
    """The one user who sees it, as an ephemeral message."""
    response_url: str = ""
    """Takes the place of the others: it is ephemeral wherever the person typed or clicked."""

    @property
    def is_ephemeral(self) -> bool:
        return bool(self.only_for or self.response_url)


class LookAgain(Task):
    """A post may have gone out twice: Slack was slow with an attempt, or a process stood still."""

    kind = "look-again"
    lane = Lane.MESSAGES
    channel: str
    thread: str
    marker: str
    since: float
    ts: str
    stays: bool
    """Whether the copy at `ts` is the recorded one, or that of a process which lost its job."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.channel}:{self.ts}:{self.stays}"


def post(bot: Bot, job: Job, to: Destination, payloads: Sequence[Payload]) -> list[str]:
    """Gives the `ts` of each message that Slack keeps.

    The job's notes hold them, or the time of a post of unknown outcome.
    """
    payloads = _for_a_response_url(payloads) if to.response_url else payloads
    for n, payload in enumerate(payloads):
        marker = _marker(job, to, n, payload)
        if not isinstance(job.notes.get(marker), str):
            _post_one(bot, job, to, _marked(payload, marker), marker)
        if since := job.notes.get(f"repeated {marker}"):
            _look_later(bot, to, marker, since, job.notes[marker], stays=True)
    kept = () if to.is_ephemeral else payloads
    return [job.notes[_marker(job, to, n, payload)] for n, payload in enumerate(kept)]


def _post_one(bot: Bot, job: Job, to: Destination, payload: Payload, marker: str) -> None:
    tried_at = job.notes.get(marker)
    ts = _find(bot, to, marker, tried_at) if tried_at and not to.is_ephemeral else None
    if ts is None:
        bot.queue.note(job, **{marker: tried_at or time.time(), f"repeated {marker}": tried_at})
        try:
            ts = _send(bot, to, payload)
        except RetryLater:  # this one has surely not gone out
            bot.queue.note(job, **{marker: tried_at})
            raise
    try:
        bot.queue.note(job, **{marker: ts})
    except LeaseLost:
        _look_later(bot, to, marker, job.notes[marker], ts, stays=False)
        raise


def _look_later(
    bot: Bot, to: Destination, marker: str, since: float, ts: str, *, stays: bool
) -> None:
    if not to.is_ephemeral:  # which can be neither found nor deleted
        channel = _channel_of(bot, to)
        bot.enqueue(
            LookAgain(
                channel=channel, thread=to.thread, marker=marker, since=since, ts=ts, stays=stays
            )
        )


def _channel_of(bot: Bot, to: Destination) -> str:
    """Only chat.postMessage takes a user for a channel."""
    is_a_user = to.channel.startswith(("U", "W"))
    return bot.directory.direct_channel(to.channel) if is_a_user else to.channel


def delete_doubles(bot: Bot, job: Job, task: LookAgain) -> None:
    posted = list(_posted_since(bot, Destination(task.channel, task.thread), task.since))
    others = {each["ts"] for each in posted if _bears(each, task.marker)} - {task.ts}
    if others and any(each["ts"] == task.ts for each in posted):
        for ts in others if task.stays else [task.ts]:
            with suppress(SlackRefused):
                bot.client.chat_delete(channel=task.channel, ts=ts)
    if task.stays:
        wait_for_the_next_look(bot, job)


def wait_for_the_next_look(bot: Bot, job: Job) -> None:
    """Returns after the last."""
    if (looks := job.notes.get("looks", 0)) < len(_SECONDS_BETWEEN_LOOKS):
        bot.queue.note(job, looks=looks + 1)
        raise RetryLater(_SECONDS_BETWEEN_LOOKS[looks])


def has_posted(bot: Bot, job: Job, to: Destination) -> bool:
    """Whether an earlier attempt got a message out, whatever its text was."""
    return any(
        isinstance(known, str) or (not to.is_ephemeral and _find(bot, to, marker, known))
        for marker, known in job.notes.items()
        if known is not None and marker.startswith(OWN_POST_MARK)
    )


def replace_post(bot: Bot, channel: str, posts: Sequence[str], payload: Payload) -> bool:
    """One message takes the place of all of a post's. False if Slack won't have it edited."""
    if not _update(bot, Destination(channel), posts[0], _marked(payload, OWN_POST_MARK)):
        return False
    for ts in posts[1:]:
        with suppress(SlackRefused):  # a person or an earlier attempt has deleted it
            bot.client.chat_delete(channel=channel, ts=ts)
    return True


def put_in_place_of(bot: Bot, job: Job, to: Destination, first: Payload, ts: str) -> bool:
    """Makes an earlier message the first of a post, which `post` then leaves out."""
    marker = _marker(job, to, 0, first)
    if to.is_ephemeral or not _update(bot, to, ts, _marked(first, marker)):
        return False
    bot.queue.note(job, **{marker: ts})
    return True


def add_buttons(
    bot: Bot, job: Job, to: Destination, payloads: Sequence[Payload], buttons: Sequence[Button]
) -> None:
    """To the last message of a post that has been sent."""
    marker = _marker(job, to, len(payloads) - 1, payloads[-1])
    _update(bot, to, job.notes[marker], with_buttons(_marked(payloads[-1], marker), buttons))


def is_marked(message: Payload) -> bool:
    ids = (str(block.get("block_id")) for block in message.get("blocks") or ())
    return any(id_.startswith(OWN_POST_MARK) for id_ in ids)


def _marker(job: Job, to: Destination, n: int, payload: Payload) -> str:
    identity = json.dumps([job.key, to, n, payload["text"]])
    return f"{OWN_POST_MARK}{hashlib.sha256(identity.encode()).hexdigest()[:24]}"


def _marked(payload: Payload, marker: str) -> Payload:
    first, *rest = payload["blocks"]
    return payload | {"blocks": [first | {"block_id": marker}, *rest]}


def _update(bot: Bot, to: Destination, ts: str, payload: Payload) -> bool:
    """chat.update can't be told not to unfurl, so it is given nothing that would."""
    sections = (each for block in payload["blocks"] for each in block["elements"])
    if any(run["type"] == "link" for each in sections for run in each.get("elements", ())):
        return False
    try:
        bot.client.chat_update(
            channel=to.channel, ts=ts, text=payload["text"], blocks=payload["blocks"]
        )
    except SlackRefused:
        return False
    return True


def _send(bot: Bot, to: Destination, payload: Payload) -> str:
    if to.response_url:
        if _respond(to.response_url, payload | _PRIVATELY):
            return ""
        assert to.channel.startswith("D")  # so it has the same one reader
    where: Payload = {"channel": to.channel, "thread_ts": to.thread or None}
    if to.only_for:
        sent = bot.client.chat_postEphemeral(user=to.only_for, **where | payload)
        return str(sent.get("message_ts"))
    return str(bot.client.chat_postMessage(**where | _QUIETLY | payload)["ts"])


def _find(bot: Bot, to: Destination, marker: str, tried_at: float) -> str | None:
    found = (each["ts"] for each in _posted_since(bot, to, tried_at) if _bears(each, marker))
    return next(found, None)


def _bears(message: Payload, marker: str) -> bool:
    return any(block.get("block_id") == marker for block in message.get("blocks") or ())


def _posted_since(bot: Bot, to: Destination, moment: float) -> Iterator[Payload]:
    oldest = f"{moment - CLOCK_DRIFT_SECONDS:.6f}"
    since = {"channel": _channel_of(bot, to), "oldest": oldest, "limit": 200}
    if to.thread:
        posted = paged(bot.client.conversations_replies, "messages", ts=to.thread, **since)
    else:
        posted = paged(bot.client.conversations_history, "messages", **since)
    with suppress(SlackRefused):  # two answers are better than none
        yield from posted


def respond(interaction: Interaction, parts: Iterable[Part], *, replace: bool = False) -> bool:
    """Answers a command or a click, to that person alone. False if Slack no longer takes it.

    With `replace`, it takes the clicked message's place instead, and has that one's readers.
    """
    in_thread = {"thread_ts": interaction.thread} if interaction.thread else {}
    for n, payload in enumerate(_for_a_response_url(messages(parts))):
        how = _PRIVATELY | in_thread
        if replace and n == 0:
            is_ours = interaction.marker.startswith(OWN_POST_MARK)
            how = {"replace_original": True}
            payload = _marked(payload, interaction.marker) if is_ours else payload
        if not _respond(interaction.response_url, payload | how):
            return False
    return True


def _for_a_response_url(payloads: Sequence[Payload]) -> Sequence[Payload]:
    if len(payloads) <= _USES_OF_A_RESPONSE_URL:
        return payloads
    return [*payloads[: _USES_OF_A_RESPONSE_URL - 1], *messages([say(phrases.CUT_SHORT)])]


def _respond(url: str, body: Payload) -> bool:
    """The address lasts 30 minutes and five uses, which a job or a modal can outlive."""
    try:
        response = WebhookClient(url, timeout=15, retry_handlers=[]).send_dict(body | _QUIETLY)
    except (OSError, HTTPException):
        raise SlackUnavailable("Slack can't be reached.") from None
    if response.status_code == 429:
        raise RetryLater(5)
    if response.status_code >= 500:
        raise SlackUnavailable("Slack could not deliver a response.")
    if response.status_code >= 400:
        log.warning(
            "Slack refused a response (HTTP %s). It is sent otherwise.", response.status_code
        )
    return response.status_code < 400
