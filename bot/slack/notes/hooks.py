"""Where a question's way to its reply meets private notes."""

from typing import Any

from bot.slack.client.blocks import Part
from bot.slack.notes import capture, people, requests
from bot.slack.notes.tasks import FollowUp, KeepNote, KeepUpload
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Message
from rag.answers import private
from rag.core.phrases import COLLEAGUE_MAY_KNOW
from rag.core.results import Answer
from rag.jobs.queue import Job
from rag.query import intent
from rag.store import conversations
from rag.store.conversations import Conversation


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
    parts = capture.what_is_kept(bot, message) if message.direct else []
    if not _is_a_question(bot, message):
        return parts
    is_open = not answer or answer.status != "answered"
    if asks_people and (is_open or (answer and COLLEAGUE_MAY_KNOW.filled() in answer.notices)):
        parts.append(requests.ask_anyone_button(bot, message.text, message.user))
    if message.direct and message.ts and not message.pressed:
        parts.append(capture.offer_to_keep(bot, message))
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
