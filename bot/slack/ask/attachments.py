"""Files attached to a question. They serve that thread, until someone adds them to a vault.

In a direct message they become private notes instead. An audio clip is the question itself.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bot.slack import phrases
from bot.slack.ask.tasks import Heard, Listen
from bot.slack.client.api import SlackUnavailable, download, file_info
from bot.slack.client.blocks import Paragraph, Part, Run, messages, say
from bot.slack.notes import capture
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.audience import Refusal, route, to_asker
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import KeepFiles, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import some_names
from bot.slack.runtime.tasks import CLIP, ClearSign, Click, Message, ReadAttachments, Reply
from rag.access import scopes
from rag.core.errors import NotFoundError, StorageUnavailable, SyncBotError, UnreadableError
from rag.core.people import Person, Role
from rag.core.phrases import NO_SPEECH
from rag.core.results import Addition
from rag.core.text.encoding import clean
from rag.holdings import Author
from rag.ingest import indexer
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.readers import recordings
from rag.readers.base import Upload
from rag.session import Session
from rag.store import mirrors

_EMBED_FIRST_SECONDS = 1.5
_MOST_BUTTONS = 10
_DOWNLOAD_ATTEMPTS = 3
# On some plans Slack's transcript never comes.
_SECONDS_TO_WAIT_FOR_SLACK = 20


def read_attachments(bot: Bot, job: Job, task: ReadAttachments) -> None:
    message = task.message
    results = [result for id_ in message.file_ids for result in _read(bot, job, message, id_)]
    bot.enqueue(Reply(message=message, attachments=tuple(results)))


def _read(bot: Bot, job: Job, message: Message, file_id: str) -> list[Addition]:
    if isinstance(routed := route(bot, message), Refusal):
        return []
    if message.direct:
        return capture.read_upload(bot, job, message, file_id)
    session = bot.session(routed.audience, message.user)
    vault_id = None

    def attach(upload: Upload) -> list[Addition]:
        nonlocal vault_id
        vault_id, results = session.attach(mirrors.file_origin(file_id), upload)
        return results

    results = uploads.read_with(attach, bot, job, file_id)
    if vault_id:  # only now, when the file's bytes have left memory
        _embed_briefly(bot, vault_id)
    return results


def _embed_briefly(bot: Bot, vault_id: int) -> None:
    """A short file is then fully indexed for its first answer. A long one is finished later."""
    deadline = time.monotonic() + _EMBED_FIRST_SECONDS
    with suppress(SyncBotError):  # the answer will say that it went by keywords
        for _ in indexer.steps(bot.engine, vault_id):
            if time.monotonic() > deadline:
                return


def offer_to_keep(
    bot: Bot, message: Message, scope: scopes.Scope, read: Sequence[Addition]
) -> list[Part]:
    if message.direct:
        return capture.under_uploads(bot, message, read)
    targets = [vault for vault in scope.vaults if not vault.hidden]
    if not targets:
        return [say(phrases.ONLY_THIS_THREAD_NO_VAULT)]
    files = {
        "thread_vault_id": next((vault.id for vault in scope.vaults if vault.hidden), 0),
        "document_ids": [addition.document_id for addition in read],
        "uploader": message.user,
    }
    buttons = [
        KeepFiles.model_validate(files | {"vault_id": vault.id}).button(
            bot, phrases.ADD_TO.filled(vault=vault.name)
        )
        for vault in targets[:_MOST_BUTTONS]
    ]
    return [say(phrases.ONLY_THIS_THREAD), *buttons]


def keep_files(bot: Bot, click: Click, offer: KeepFiles) -> Outcome:
    permissions.full_member(bot, click.user)
    permissions.this_channel(bot, click)
    permissions.acting_as(bot, click.user, offer.vault_id or 0, Role.CONTRIBUTOR)
    attached, files = bot.session(scopes.Operator(offer.thread_vault_id)), []
    with suppress(NotFoundError):  # a thread's vault expires
        files = [held.document for held in attached.documents(sorted(offer.document_ids))]
    if not files:
        raise NotAllowed(say(phrases.FILES_GONE))
    names = Run(some_names(file.name for file in files))
    cleared = consent.clear(bot, click, offer, names)
    if isinstance(cleared, Outcome):
        return cleared
    uploader = Person(bot.me.workspace, offer.uploader)
    kept = (
        (
            each.origin,
            Upload(each.name, attached.original(each.id)),
            Author(uploader, each.author_name),
        )
        for each in files
    )
    return uploads.pass_on(bot, cleared, kept, names)


def listen(bot: Bot, job: Job, task: Listen) -> None:
    """Once a clip is written down, it goes the way of a typed message."""
    message = task.message
    if isinstance(routed := route(bot, message), Refusal):
        return _end(bot, job, message, routed.to, routed.reason)
    session = bot.session(routed.audience, message.user)
    try:
        files = {id_: file_info(bot.client, id_) for id_ in message.clip_ids}
        clips = {id_: file for id_, file in files.items() if file.get("subtype") == CLIP}
        heard = " ".join(_words(bot, job, session, clip) for clip in clips.values()).strip()
    except StorageUnavailable:
        raise
    except SyncBotError as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _DOWNLOAD_ATTEMPTS:
            raise
        cause = say(phrases.CLIP_UNUSABLE, cause=str(error))
        return _end(bot, job, message, to_asker(message), cause)
    if clips and not heard:
        return _end(bot, job, message, to_asker(message), say(NO_SPEECH))
    written = {
        "text": f"{message.text} {heard}".strip(),
        "heard": heard,
        "file_ids": tuple(id_ for id_ in message.file_ids if id_ not in clips),
        "clip_ids": (),
    }
    bot.enqueue(Heard(message=message.model_copy(update=written)))
    return None


def _end(bot: Bot, job: Job, message: Message, to: Destination, words: Paragraph) -> None:
    post(bot, job, to, messages([words]))
    bot.enqueue(ClearSign(message=message))


def _words(bot: Bot, job: Job, session: Session, clip: dict[str, Any]) -> str:
    if (clip.get("duration_ms") or 0) > recordings.MAX_MINUTES_OF_A_QUESTION * 60_000:
        raise recordings.too_long(recordings.MAX_MINUTES_OF_A_QUESTION)
    transcript = clip.get("transcription") or {}
    if transcript.get("status") == "complete" and (words := _by_slack(bot, clip, transcript)):
        return " ".join(clean(words).split())
    if transcript.get("status") == "processing" and not recordings.is_installed():
        bot.queue.note(job, since=job.notes.get("since", time.time()))
        if time.time() < job.notes["since"] + _SECONDS_TO_WAIT_FOR_SLACK:
            raise RetryLater(2)
    # Its name may have any ending or none, and its bytes decide how it is read.
    return session.hear(download(bot.client, clip | {"name": "clip.m4a"}).data)


def _by_slack(bot: Bot, clip: dict[str, Any], transcript: dict[str, Any]) -> str:
    """Empty unless all of it can be had."""
    preview = transcript.get("preview") or {}
    if preview.get("content") and not preview.get("has_more"):
        return str(preview["content"])
    captions = {"id": clip["id"], "name": "clip.vtt", "url_private": clip.get("vtt")}
    with suppress(UnreadableError, SlackUnavailable):
        return " ".join(s.text for s in recordings.read(download(bot.client, captions)).sections)
    return ""
