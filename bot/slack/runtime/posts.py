"""Sends each message once, across retries, lost responses and restarts."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from http.client import HTTPException
from typing import NamedTuple

from slack_sdk.webhook import WebhookClient

from bot.slack import phrases
from bot.slack.client.api import SlackRefused, SlackUnavailable, paged
from bot.slack.client.blocks import Button, Part, Payload, messages, say, with_buttons
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Interaction
from rag.connectors.threads import OWN_POST_MARK
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater

_CLOCK_DRIFT_SECONDS = 600
_USES_OF_A_RESPONSE_URL = 5
_LONGEST_UPDATED_TEXT = 4000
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


def post(bot: Bot, job: Job, to: Destination, payloads: Sequence[Payload]) -> list[str]:
    """Gives the `ts` of each message that Slack keeps.

    The job's notes hold them, or the time of a post of unknown outcome.
    """
    payloads = _for_a_response_url(payloads) if to.response_url else payloads
    for n, payload in enumerate(payloads):
        marker = _marker(job, to, n, payload)
        known = job.notes.get(marker)
        if isinstance(known, str):
            continue
        ts = _find(bot, to, marker, known) if known and not to.is_ephemeral else None
        if ts is None:
            bot.queue.note(job, **{marker: known or time.time()})
            ts = _send(bot, to, _marked(payload, marker))
        bot.queue.note(job, **{marker: ts})
    kept = () if to.is_ephemeral else payloads
    return [job.notes[_marker(job, to, n, payload)] for n, payload in enumerate(kept)]


def has_posted(bot: Bot, job: Job, to: Destination) -> bool:
    """Whether an earlier attempt got a message out, whatever its text was."""
    return any(
        isinstance(known, str) or (not to.is_ephemeral and _find(bot, to, marker, known))
        for marker, known in job.notes.items()
        if marker.startswith(OWN_POST_MARK)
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
    text = payload["text"][:_LONGEST_UPDATED_TEXT]
    try:
        bot.client.chat_update(channel=to.channel, ts=ts, text=text, blocks=payload["blocks"])
    except SlackRefused:
        return False
    return True


def _send(bot: Bot, to: Destination, payload: Payload) -> str:
    if to.response_url:
        _respond(to.response_url, payload | _PRIVATELY)
        return ""
    where: Payload = {"channel": to.channel, "thread_ts": to.thread or None}
    if to.only_for:
        sent = bot.client.chat_postEphemeral(user=to.only_for, **where | payload)
        return str(sent.get("message_ts"))
    return str(bot.client.chat_postMessage(**where | _QUIETLY | payload)["ts"])


def _find(bot: Bot, to: Destination, marker: str, tried_at: float) -> str | None:
    since = {
        "channel": to.channel,
        "oldest": f"{tried_at - _CLOCK_DRIFT_SECONDS:.6f}",
        "limit": 200,
    }
    if to.thread:
        posted = paged(bot.client.conversations_replies, "messages", ts=to.thread, **since)
    else:
        posted = paged(bot.client.conversations_history, "messages", **since)
    try:
        for message in posted:
            if any(block.get("block_id") == marker for block in message.get("blocks") or ()):
                return str(message["ts"])
    except SlackRefused:  # two answers are better than none
        pass
    return None


def respond(interaction: Interaction, parts: Iterable[Part], *, replace: bool = False) -> None:
    """Answers a command or a click, to that person alone.

    With `replace`, it takes the clicked message's place instead, and has that one's readers.
    """
    in_thread = {"thread_ts": interaction.thread} if interaction.thread else {}
    for n, payload in enumerate(_for_a_response_url(messages(parts))):
        how = {"replace_original": True} if replace and n == 0 else _PRIVATELY | in_thread
        _respond(interaction.response_url, payload | how)


def _for_a_response_url(payloads: Sequence[Payload]) -> Sequence[Payload]:
    if len(payloads) <= _USES_OF_A_RESPONSE_URL:
        return payloads
    return [*payloads[: _USES_OF_A_RESPONSE_URL - 1], *messages([say(phrases.CUT_SHORT)])]


def _respond(url: str, body: Payload) -> None:
    try:
        response = WebhookClient(url, timeout=15, retry_handlers=[]).send_dict(body | _QUIETLY)
    except (OSError, HTTPException):
        raise SlackUnavailable("Slack can't be reached.") from None
    if response.status_code == 429:
        raise RetryLater(5)
    if response.status_code >= 500:
        raise SlackUnavailable("Slack could not deliver a response.")
