"""Sends a cited page or an original file, in the direct message of whoever clicked."""

import json
import logging
import re
from pathlib import PurePosixPath

import httpx

from bot.slack import phrases as common
from bot.slack.answers import phrases
from bot.slack.answers.proof import to_hand_out
from bot.slack.answers.tasks import SendFile
from bot.slack.api import SlackRefused, SlackUnavailable
from bot.slack.blocks import Paragraph, Part, Run, messages, say
from bot.slack.context import Bot
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.rendering import source_line
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater, describe
from rag.proof import citations
from rag.proof.citations import Proof

log = logging.getLogger(__name__)

_ATTEMPTS_BEFORE_TELLING = 3
_UPLOAD_SECONDS = 120
_LONGEST_STEM = 100


def send_file(bot: Bot, job: Job, task: SendFile) -> None:
    what = f"[{task.n}]"
    try:
        proof = to_hand_out(bot, task)
        what = proof.citation.source if task.what == "page" else proof.citation.document
        _send(bot, job, task, proof)
        return
    except (RetryLater, StorageUnavailable):
        raise
    except NotAllowed as refusal:
        reason = refusal.reason
    except SyncBotError as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        reason = say(phrases.NOT_SENT, what=what, cause=str(error))
    except Exception as error:
        log.error("Job %s failed: %s", job.id, describe(error))
        reason = say(common.BROKE, job=job.id)
    if bot.directory.is_full_member(task.user):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages([reason]))


def _send(bot: Bot, job: Job, task: SendFile, proof: Proof) -> None:
    """Slack completes an upload only once, so a retry with the same file id can't post twice."""
    is_retry = "file" in job.notes
    if not is_retry:
        name, data, highlighted = _content(bot, task, proof)
        file_id = _upload(bot, name, data)
        to_hand_out(bot, task)  # drawing and uploading take a while
        bot.queue.note(job, file=file_id, highlighted=highlighted)
    parts: list[Part] = []
    if task.what == "page":
        source = source_line(proof.citation, bot.directory.profile(task.user).zone)
        parts = [Paragraph([Run(f"[{task.n}] "), *source])]
    if not job.notes["highlighted"]:
        parts.append(say(phrases.NOT_HIGHLIGHTED))
    try:
        bot.client.files_completeUploadExternal(
            files=[{"id": job.notes["file"]}],
            channel_id=bot.directory.direct_channel(task.user),
            blocks=json.dumps(_without_links(parts)) if parts else None,
        )
    except SlackRefused:
        if not is_retry:
            raise


def _without_links(parts: list[Part]) -> list[object]:
    """Completing an upload can't be told not to unfurl."""
    paragraphs = (part for part in parts if isinstance(part, Paragraph))
    plain = [Paragraph([Run(run.text, run.style) for run in each.runs]) for each in paragraphs]
    return list(messages(plain)[0]["blocks"])


def _content(bot: Bot, task: SendFile, proof: Proof) -> tuple[str, bytes, bool]:
    """Its file name, its bytes, and whether it is all that was promised."""
    name = PurePosixPath(re.sub(r"[^\w .()-]+", "_", proof.citation.document))
    stem = name.stem[:_LONGEST_STEM] or "document"
    if task.what == "page":
        image = citations.draw(bot.engine, proof)
        return f"{stem}-{proof.citation.page}.png", image.png, image.highlighted
    suffix = ".pdf" if proof.is_pdf else name.suffix[:10]
    return stem + suffix, citations.original(bot.engine, proof), True


def _upload(bot: Bot, name: str, data: bytes) -> str:
    slot = bot.client.files_getUploadURLExternal(filename=name, length=len(data))
    try:
        httpx.post(slot["upload_url"], content=data, timeout=_UPLOAD_SECONDS).raise_for_status()
    except httpx.HTTPError as error:
        raise SlackUnavailable(
            f"The upload to Slack failed ({type(error).__name__}). Try again."
        ) from None
    return str(slot["file_id"])
