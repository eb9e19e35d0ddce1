"""Files attached to a question. They serve that thread, until someone adds them to a vault.

In a direct message they become private notes instead.
"""

import time
from collections.abc import Sequence
from contextlib import suppress

from bot.slack import phrases
from bot.slack.client.blocks import Part, Run, say
from bot.slack.notes import capture
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.audience import Refusal, route
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import KeepFiles, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.renderer import some_names
from bot.slack.runtime.tasks import Click, Message, ReadAttachments, Reply
from rag.access import scopes
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person, Role
from rag.core.results import Addition
from rag.ingest import indexer
from rag.jobs.queue import Job
from rag.readers.base import Upload
from rag.session import Author
from rag.store import mirrors

_EMBED_FIRST_SECONDS = 1.5
_MOST_BUTTONS = 10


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

    def attach(upload: Upload) -> list[Addition]:
        vault_id, results = session.attach(mirrors.file_origin(file_id), upload)
        _embed_briefly(bot, vault_id)
        return results

    return uploads.read_with(attach, bot, job, file_id)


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
