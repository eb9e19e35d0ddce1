"""Files attached to a question. They serve that thread, until someone adds them to a vault.

In a direct message they become private notes instead.
"""

import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress

from bot.slack import phrases
from bot.slack.client.blocks import Part, Run, bold, say
from bot.slack.notes import capture
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.audience import Refusal, route
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import KeepFiles, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.renderer import some_names
from bot.slack.runtime.tasks import Click, Message, ReadAttachments, Reply
from rag.access import scopes
from rag.core.errors import SyncBotError
from rag.core.people import Person, Role
from rag.core.results import Addition
from rag.ingest import indexer, intake
from rag.jobs.queue import Job
from rag.readers.base import Upload
from rag.store import documents, mirrors, vaults

_EMBED_FIRST_SECONDS = 1.5
_MOST_BUTTONS = 10


def read_attachments(bot: Bot, job: Job, task: ReadAttachments) -> None:
    message = task.message
    results = [result for id_ in message.file_ids for result in _read(bot, job, message, id_)]
    bot.enqueue(Reply(message=message, attachments=tuple(results)))


def _read(bot: Bot, job: Job, message: Message, file_id: str) -> list[Addition]:
    def add(upload: Upload) -> list[Addition]:
        identity = documents.Identity(
            mirrors.file_origin(file_id),
            upload.name,
            author=Person(bot.me.workspace, message.user),
            author_name=bot.directory.profile(message.user).name,
        )
        vault_id = _thread_vault(bot, message)
        results = intake.add_file(bot.engine, vault_id, identity, upload)
        _embed_briefly(bot, vault_id)
        return results

    if isinstance(route(bot, message), Refusal):
        return []
    if message.direct:
        return capture.read_upload(bot, job, message, file_id)
    return uploads.read_with(add, bot, job, file_id)


def _thread_vault(bot: Bot, message: Message) -> int:
    thread = (bot.me.workspace, message.channel, message.thread)
    model = bot.engine.models.default_embedding_model()
    with bot.engine.db.write() as session:
        vault = vaults.of_thread(session, *thread) or vaults.create_for_thread(
            session, *thread, model
        )
        return vault.id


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
        "thread_vault_id": _thread_vault(bot, message),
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
    member = permissions.full_member(bot, click.user)
    source = permissions.this_channel(bot, click)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.CONTRIBUTOR)
    with bot.engine.db.read() as session:
        files = documents.listing(session, offer.thread_vault_id, offer.document_ids)
    if not files:
        raise NotAllowed(say(phrases.FILES_GONE))
    names = {"files": Run(some_names(file.name for file in files)), "vault": bold(vault.name)}

    readers = consent.beyond(bot, vault.id, source, click.user)
    if not set(readers) <= set(offer.confirmed_readers):
        question = say(phrases.CONFIRM_KEEP, readers=consent.named(bot, readers), **names)
        confirmed = offer.model_copy(
            update={"confirmed_readers": tuple(readers), "only_for": click.user}
        )
        return Outcome([question, confirmed.button(bot, phrases.ADD_IT)])

    results: list[Addition] = []
    for file in files:
        with bot.engine.db.read() as session:
            data = documents.original(session, offer.thread_vault_id, file.id)
            if documents.with_content(session, vault.id, hashlib.sha256(data).hexdigest()):
                continue
        author = Person(bot.me.workspace, offer.uploader)
        identity = documents.Identity(
            file.origin, file.name, author=author, author_name=file.author_name
        )
        results += intake.add_file(bot.engine, vault.id, identity, Upload(file.name, data))
    if failed := next((result for result in results if result.status == "failed"), None):
        return Outcome([say(phrases.FILE_UNREADABLE, file=failed.name, cause=failed.message)])
    return Outcome([say(phrases.KEPT if results else phrases.ALREADY_KEPT, **names)])
