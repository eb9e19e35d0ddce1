"""The next step, in two lines, for someone who is new to the bot; and replies to courtesies."""

from sqlalchemy import select

from bot.slack import phrases
from bot.slack.client.blocks import Part, messages, say
from bot.slack.notes import capture as notes
from bot.slack.runtime.audience import to_asker, usual_place
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Message, Receive
from bot.slack.vaults import links
from rag.answers import small_talk
from rag.jobs.queue import Job
from rag.query.intent import Intent, intent_of
from rag.query.kinds import recognise
from rag.store.tables import ConversationRow, JobRow, TurnRow

_COURTESIES = (Intent.THANKS, Intent.CLOSING)


def answer_courtesy(bot: Bot, job: Job, message: Message) -> bool:
    """True if small talk is all that the message was, and it has had its reply."""
    if message.file_ids or message.pressed or recognise(message.text):
        return False
    intent = intent_of(bot.engine.models, message.text)
    # "OK" may be the reply to a form.
    if intent not in (*_COURTESIES, Intent.GREETING, Intent.HELP) or notes.has_form(bot, message):
        return False
    if intent in _COURTESIES:
        post(bot, job, to_asker(message), messages([say(small_talk.REPLIES[intent])]))
        return True
    if not (member := bot.directory.member(message.user)):
        return False
    parts: list[Part] = [say(phrases.GREETING_IN_DIRECT_MESSAGE)]
    if not message.direct:
        if not links.linked_here(bot, message.channel):
            return False
        parts = [say(phrases.GREETING)]
    elif not bot.session(member).roles():
        parts = [say(phrases.GREETING_WITHOUT_VAULTS_OF_YOURS), *links.where_to_join(bot)]
    where = Destination(message.channel, message.thread)
    post(bot, job, where if message.direct else usual_place(bot, message), messages(parts))
    return True


def reply_parts(bot: Bot, message: Message) -> list[Part]:
    """What goes under the answer to a person's first direct message."""
    if not message.direct or message.pressed:
        return []
    earlier = (
        select(TurnRow.id)
        .join(ConversationRow)
        .where(ConversationRow.channel_id == message.channel, TurnRow.message != message.id)
    )
    # A hello or a note leaves no turn behind, but its job stays for a while.
    key = Receive(message=message).key
    sent = JobRow.key.startswith(key.removesuffix(message.id), autoescape=True)
    with bot.engine.db.read() as session:
        is_first = not session.scalar(earlier.limit(1)) and not session.scalar(
            select(JobRow.id).where(sent, JobRow.key != key).limit(1)
        )
    return [say(phrases.GREETING_IN_DIRECT_MESSAGE)] if is_first else []
