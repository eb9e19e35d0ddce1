"""From a direct message or its file to a private note, and what notes add to a reply."""

from collections.abc import Sequence
from typing import Any

from bot.slack import phrases as common
from bot.slack.client.blocks import Part, Run, messages, say
from bot.slack.notes import commands, delivery, people, phrases, requests, sync
from bot.slack.notes.tasks import (
    AddUploads,
    BeFound,
    FollowUp,
    ForgetNotes,
    KeepInstead,
    KeepNote,
    KeepUpload,
    OfferNotes,
    SearchInstead,
)
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import addition_problems, some_names, what_was_heard
from bot.slack.runtime.tasks import Click, Message, Pressed, Receive
from rag.answers import private
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.people import Person, Role
from rag.core.phrases import COLLEAGUE_MAY_KNOW
from rag.core.results import Addition, Answer
from rag.jobs.queue import Job
from rag.notes import notebook
from rag.notes.records import Findable, Note
from rag.query import intent
from rag.readers.base import Upload
from rag.store import conversations, mirrors
from rag.store.conversations import Conversation

_MOST_BUTTONS = 10


def read_upload(bot: Bot, job: Job, message: Message, file_id: str) -> list[Addition]:
    """An addition's `document_id` is the note's id."""

    def keep(upload: Upload) -> list[Addition]:
        person, origin = Person(bot.me.workspace, message.user), sync.origin(message)
        name = bot.directory.profile(message.user).name
        note, warning = notebook.remember_file(bot.engine, person, name, origin, file_id, upload)
        if sync.forget_if_deleted(bot, message):
            return []
        return [Addition(name=upload.name, status="added", document_id=note.id, message=warning)]

    return uploads.read_with(keep, bot, job, file_id)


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
    cleared = consent.clear(bot, click, offer, names)
    if isinstance(cleared, Outcome):
        return cleared
    kept = [(mirrors.file_origin(file_id), upload, None) for file_id, upload in files]
    return uploads.pass_on(bot, cleared, kept, names)


def keep(bot: Bot, job: Job, task: KeepNote) -> None:
    message = task.message
    additions = [each for id_ in message.file_ids for each in read_upload(bot, job, message, id_)]
    parts: list[Part] = [*what_was_heard(message.heard), *addition_problems(additions)]
    text = people.with_names(bot, intent.without_preamble(message.text))
    note = None
    try:
        note = _remember(bot, message, text) if text else None
    except StorageUnavailable:
        raise
    except SyncBotError as error:
        parts.append(say(phrases.NOT_KEPT, cause=str(error)))
    if sync.forget_if_deleted(bot, message):
        return
    if read := [each for each in additions if each.document_id]:
        parts.append(say(phrases.FILES_KEPT, files=some_names(each.name for each in read)))
    elif note:
        parts.append(say(phrases.KEPT))
    if kept := [each.document_id or 0 for each in read] + ([note.id] if note else []):
        parts += [*what_is_kept(bot, message), *_under_a_note(bot, message, kept, note)]
        parts += vault_buttons(bot, message, read)
    post(bot, job, Destination(message.channel, message.thread), messages(parts))


def _remember(bot: Bot, message: Message, text: str) -> Note:
    person, name = Person(bot.me.workspace, message.user), bot.directory.profile(message.user).name
    return notebook.remember(bot.engine, person, name, sync.origin(message), text)


def what_is_kept(bot: Bot, message: Message) -> list[Part]:
    """Under the reply to a person's first direct message."""
    person = Person(bot.me.workspace, message.user)
    if not notebook.is_first(bot.engine, person, "told_at", message.id):
        return []
    to_the_model = bot.engine.settings.syncbot_notes_to_hosted_models
    return [say(phrases.WHAT_IS_KEPT), *([say(phrases.GOES_TO_THE_MODEL)] if to_the_model else [])]


def under_uploads(bot: Bot, message: Message, read: Sequence[Addition]) -> list[Part]:
    """For files that came with a question."""
    return [
        say(phrases.FILES_KEPT, files=some_names(each.name for each in read)),
        *_under_a_note(bot, message, [each.document_id or 0 for each in read]),
        *vault_buttons(bot, message, read),
    ]


def _under_a_note(
    bot: Bot, message: Message, note_ids: Sequence[int], told: Note | None = None
) -> list[Part]:
    ids = tuple(note_ids)
    parts: list[Part] = [ForgetNotes(note_ids=ids).button(bot, phrases.UNDO)]
    if told:
        where = message.model_dump(include={"channel", "ts", "thread_ts"})
        instead = SearchInstead(note_id=told.id, **where)
        parts.append(instead.button(bot, phrases.SEARCH_INSTEAD))
    never = OfferNotes(note_ids=ids, offered=False)
    parts.append(never.button(bot, phrases.NEVER_OFFER))
    if notebook.is_first(
        bot.engine, Person(bot.me.workspace, message.user), "asked_at", message.id
    ):
        parts += [say(phrases.HOW_TO_BE_FOUND), *commands.findable_buttons(bot, list(Findable))]
    return parts


def be_found(bot: Bot, click: Click, offer: BeFound) -> Outcome:
    notebook.set_findable(bot.engine, people.acting(bot, click.user), offer.how)
    return Outcome([say(phrases.FINDABLE[offer.how])])


def offer_notes(bot: Bot, click: Click, offer: OfferNotes) -> Outcome:
    person = people.acting(bot, click.user)
    for note_id in offer.note_ids:
        notebook.set_offered(bot.engine, person, note_id, offer.offered)
    if offer.offered:
        return Outcome([say(phrases.OFFERED_AGAIN)])
    back = offer.model_copy(update={"offered": True}).button(bot, phrases.OFFER_AGAIN)
    return Outcome([say(phrases.NEVER_OFFERED), back])


def forget_notes(bot: Bot, click: Click, offer: ForgetNotes) -> Outcome:
    person = people.acting(bot, click.user)
    if offer.asks_first:
        note = notebook.get(bot.engine, person, offer.note_ids[0])
        sure = ForgetNotes(note_ids=offer.note_ids).button(bot, phrases.DELETE_IT)
        shown = people.quoted(people.brief(note.file_name or note.text))
        return Outcome([say(phrases.CONFIRM_DELETE), shown, sure])
    notebook.forget(bot.engine, person, offer.note_ids)
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.FORGOTTEN)], replaces_message=True)


def search_instead(bot: Bot, click: Click, offer: SearchInstead) -> Outcome:
    person = people.acting(bot, click.user)
    note = notebook.get(bot.engine, person, offer.note_id)
    pressed = Pressed(trigger=click.trigger, skip=0, version=None, of_form=False)
    message = _message(offer, click.user, note.text).model_copy(update={"pressed": pressed})
    bot.enqueue(Receive(message=message))
    notebook.forget(bot.engine, person, [note.id])
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.SEARCHING_INSTEAD)], replaces_message=True)


def offer_to_keep(bot: Bot, message: Message) -> Part:
    offer = KeepInstead(**message.model_dump(include=set(KeepInstead.model_fields)))
    return offer.button(bot, phrases.KEEP_INSTEAD)


def keep_instead(bot: Bot, click: Click, offer: KeepInstead) -> Outcome:
    if people.acting(bot, click.user).user_id != offer.user:
        return Outcome([say(common.OFFER_USED)])
    pressed = Pressed(trigger=click.trigger, skip=0, version=None, of_form=False)
    message = _message(offer, click.user, offer.text).model_copy(update={"pressed": pressed})
    with bot.engine.db.write() as session:  # as history, it would be shown to a language model
        conversations.forget_turn(session, bot.me.workspace, offer.channel, offer.ts)
    bot.enqueue(KeepNote(message=message))
    return Outcome([])


def _message(offer: KeepInstead | SearchInstead, user: str, text: str) -> Message:
    where = offer.model_dump(include={"channel", "ts", "thread_ts"})
    return Message(**where, user=user, text=text, file_ids=(), direct=True)


def take_as_note(bot: Bot, job: Job, message: Message) -> bool:
    """True if the message is a note, whose own job will reply to it."""
    if not message.direct or message.pressed or not bot.directory.is_full_member(message.user):
        return False
    is_a_bare_upload = message.file_ids and only_hands_over_files(bot, message)
    if not is_a_bare_upload and not intent.note_in(bot.engine.models, message.text):
        return False
    if not message.file_ids and has_form(bot, message):
        return False
    bot.enqueue(KeepUpload(message=message) if message.file_ids else KeepNote(message=message))
    return True


def only_hands_over_files(bot: Bot, message: Message) -> bool:
    """It has no words, or such as "please add these"."""
    meant = intent.intent_of(bot.engine.models, message.text, has_files=True)
    return meant is intent.Intent.ADD_FILES or not intent.without_preamble(message.text)


def has_form(bot: Bot, message: Message) -> bool:
    return bool(_form(bot, message).get("after"))


def reply_parts(
    bot: Bot, message: Message, answer: Answer | None, *, asks_people: bool
) -> list[Part]:
    """What goes under the reply. A channel may read it, so no note has any bearing on it."""
    if not bot.directory.is_full_member(message.user):
        return []
    parts = what_is_kept(bot, message) if message.direct else []
    if not _is_a_question(bot, message):
        return parts
    is_open = not answer or answer.status != "answered"
    if asks_people and (is_open or (answer and COLLEAGUE_MAY_KNOW.filled() in answer.notices)):
        parts.append(requests.ask_anyone_button(bot, message.text, message.user))
    if message.direct and message.ts and not message.pressed:
        parts.append(offer_to_keep(bot, message))
    return parts


def after_reply(bot: Bot, message: Message, *, helped: bool) -> None:
    """Looks for what the asker alone may be told. Calling it again does no harm."""
    if helped and (message.direct or not private.has_any(people.private_scope(bot, message.user))):
        return
    if _is_a_question(bot, message):
        bot.enqueue(FollowUp(message=message, helped=helped))


def _is_a_question(bot: Bot, message: Message) -> bool:
    """In the asker's own words: a suggestion's are a document's, which a colleague may not see."""
    if message.pressed and (message.pressed.version or message.pressed.of_form):
        return False
    return requests.can_be_passed_on(message) and _form(bot, message).get("message") != message.id


def _form(bot: Bot, message: Message) -> dict[str, Any]:
    reader = message.user if message.direct else ""
    where = Conversation(bot.me.workspace, message.channel, message.thread, reader)
    with bot.engine.db.read() as session:
        return conversations.open_form(session, where, message.user) or {}
