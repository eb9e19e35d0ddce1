"""The next step, in two lines, for someone who is new to the bot; and replies to courtesies."""

import re

from sqlalchemy import select

from bot.slack import phrases
from bot.slack.client.blocks import Part, messages, say
from bot.slack.runtime.audience import to_asker
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Message, Receive
from bot.slack.vaults import links
from rag.jobs.queue import Job
from rag.store.tables import ConversationRow, JobRow, TurnRow

_HELLO = re.compile(
    r"(?:(?:hi|hey|hello|hallo|moin|servus|good (?:morning|afternoon|evening)"
    r"|guten (?:morgen|tag|abend))(?: there)?(?:,? syncbot)?|help|hilfe|start|:wave:"
    r"|what (?:can|do) you do|was kannst du)(?:[\s!?.]|:wave:)*",
    re.IGNORECASE,
)
_THANKS = re.compile(
    r"(?:(?:ok|okay|great|perfect|cool|super)[,.!]? )?"
    r"(?:(?:many )?thanks(?: a lot)?|thank you(?: (?:very|so) much)?|thx|cheers"
    r"|danke(?: ?schön| dir)?|vielen dank)"
    r"(?:,? syncbot|[,.!]? that (?:helps|helped|(?:is|was) (?:great|helpful)))?"
    r"(?:[\s!.]|:[\w+-]+:)*",
    re.IGNORECASE,
)


def answer_courtesy(bot: Bot, job: Job, message: Message) -> bool:
    """True if a hello or thanks is all that the message was, and it has had its reply."""
    if not message.file_ids and _THANKS.fullmatch(message.text):
        post(bot, job, to_asker(message), messages([say(phrases.YOU_ARE_WELCOME)]))
        return True
    if message.file_ids or not message.direct or not _HELLO.fullmatch(message.text):
        return False
    if not (member := bot.directory.member(message.user)):
        return False
    parts: list[Part] = [say(phrases.GREETING_IN_DIRECT_MESSAGE)]
    if not bot.session(member).roles():
        parts = [say(phrases.GREETING_WITHOUT_VAULTS_OF_YOURS), *links.where_to_join(bot)]
    post(bot, job, Destination(message.channel, message.thread), messages(parts))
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
