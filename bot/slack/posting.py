"""Sends each message once, across retries, lost responses and restarts."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from http.client import HTTPException
from typing import NamedTuple

from slack_sdk.webhook import WebhookClient

from bot.slack.api import SlackRefused, SlackUnavailable, paged
from bot.slack.blocks import Button, Part, Payload, messages, with_buttons
from bot.slack.context import Bot
from bot.slack.markdown import inert
from bot.slack.tasks import Interaction
from rag.jobs import Job
from rag.threads.messages import OWN_POST_MARK
from rag.workers import RetryLater

_CLOCK_DRIFT_SECONDS = 600
_USES_OF_A_RESPONSE_URL = 5
_LONGEST_UPDATED_TEXT = 4000


class Destination(NamedTuple):
    channel: str
    thread: str = ""
    only_for: str = ""
    """The one user who sees it, as an ephemeral message."""


def post(bot: Bot, job: Job, to: Destination, payloads: Sequence[Payload]) -> None:
    """The job's notes hold each message's `ts`, or the time of a post of unknown outcome."""
    for n, payload in enumerate(payloads):
        marker = _marker(job, to, n, payload)
        known = job.notes.get(marker)
        if isinstance(known, str):
            continue
        ts = _find(bot, to, marker, known) if known and not to.only_for else None
        if ts is None:
            bot.queue.note(job, **{marker: known or time.time()})
            ts = _send(bot, to, _marked(payload, marker))
        bot.queue.note(job, **{marker: ts})


def put_in_place_of(bot: Bot, job: Job, to: Destination, first: Payload, ts: str) -> bool:
    """Makes an earlier message the first of a post, which `post` then leaves out."""
    marker = _marker(job, to, 0, first)
    if to.only_for or not _update(bot, to, ts, _marked(first, marker)):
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
    text = inert(payload["text"])[:_LONGEST_UPDATED_TEXT]
    try:
        bot.client.chat_update(channel=to.channel, ts=ts, text=text, blocks=payload["blocks"])
    except SlackRefused:
        return False
    return True


def _send(bot: Bot, to: Destination, payload: Payload) -> str:
    where: Payload = {"channel": to.channel, "thread_ts": to.thread or None}
    if to.only_for:
        sent = bot.client.chat_postEphemeral(user=to.only_for, **where | payload)
        return str(sent.get("message_ts"))
    quiet: Payload = {"unfurl_links": False, "unfurl_media": False}
    return str(bot.client.chat_postMessage(**where | quiet | payload)["ts"])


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
    hook = WebhookClient(interaction.response_url, timeout=15, retry_handlers=[])
    for n, payload in enumerate(messages(parts)[:_USES_OF_A_RESPONSE_URL]):
        replacing = replace and n == 0
        try:
            response = hook.send(
                **payload,
                response_type=None if replacing else "ephemeral",
                replace_original=replacing,
                unfurl_links=False,
                unfurl_media=False,
            )
        except (OSError, HTTPException):
            raise SlackUnavailable("Slack can't be reached.") from None
        if response.status_code == 429:
            raise RetryLater(5)
        if response.status_code >= 500:
            raise SlackUnavailable("Slack could not deliver a response.")
