"""A file sent in a direct message becomes a private note, until its owner adds it to a vault."""

import hashlib
from collections.abc import Sequence

from bot.slack import contributing, fetching, permissions
from bot.slack import phrases as common
from bot.slack.blocks import Part, Run, bold, say
from bot.slack.context import Bot
from bot.slack.notes import editing, people
from bot.slack.notes.offers import AddUploads
from bot.slack.offers import Outcome
from bot.slack.rendering import some_names
from bot.slack.tasks import Click, Message
from rag.core.people import Person, Role
from rag.core.results import Addition
from rag.ingest import intake
from rag.jobs.queue import Job
from rag.notes import notebook
from rag.readers.base import Upload
from rag.store import documents, mirrors

_MOST_BUTTONS = 10


def read(bot: Bot, job: Job, message: Message, file_id: str) -> list[Addition]:
    """An addition's `document_id` is the note's id."""

    def keep(upload: Upload) -> list[Addition]:
        person, origin = Person(bot.me.workspace, message.user), editing.origin(message)
        name = bot.directory.profile(message.user).name
        note, warning = notebook.remember_file(bot.engine, person, name, origin, file_id, upload)
        if editing.forget_if_deleted(bot, message):
            return []
        return [Addition(name=upload.name, status="added", document_id=note.id, message=warning)]

    return fetching.read_with(keep, bot, job, file_id)


def vault_buttons(bot: Bot, message: Message, read: Sequence[Addition]) -> list[Part]:
    if not read:
        return []
    member = permissions.full_member(bot, message.user)
    ids = tuple(each.document_id or 0 for each in read)
    return [
        AddUploads(note_ids=ids, vault_id=vault.id).button(
            bot, common.ADD_TO.filled(vault=vault.name)
        )
        for vault in permissions.vaults_with_role(bot, member, Role.CONTRIBUTOR)[:_MOST_BUTTONS]
    ]


def add_to_vault(bot: Bot, click: Click, offer: AddUploads) -> Outcome:
    person = people.acting(bot, click.user)
    files = [notebook.original(bot.engine, person, note_id) for note_id in offer.note_ids]
    names = Run(some_names(upload.name for _, upload in files))
    cleared = contributing.clear(bot, click, offer, names)
    if isinstance(cleared, Outcome):
        return cleared
    vault, results = cleared.vault, list[Addition]()
    for file_id, upload in files:
        with bot.engine.db.read() as session:
            if documents.with_content(session, vault.id, hashlib.sha256(upload.data).hexdigest()):
                continue
        identity = documents.Identity(
            mirrors.file_origin(file_id), upload.name, author=person, author_name=cleared.name
        )
        results += intake.add_file(bot.engine, vault.id, identity, upload)
    if failed := next((result for result in results if result.status == "failed"), None):
        return Outcome([say(common.FILE_UNREADABLE, file=failed.name, cause=failed.message)])
    said = common.KEPT if results else common.ALREADY_KEPT
    return Outcome([say(said, files=names, vault=bold(vault.name))])
