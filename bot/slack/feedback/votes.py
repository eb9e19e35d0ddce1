"""Thumbs up and down under a reply, and the reason for the latter."""

from dataclasses import replace

from bot.slack.client.blocks import Part, Row, say
from bot.slack.feedback import phrases
from bot.slack.feedback.tasks import AskAPerson, OnATurn, SayWhy, Vote
from bot.slack.notes import capture as notes
from bot.slack.runtime import permissions
from bot.slack.runtime.audience import Route
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Text, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click, Message
from rag.core.people import Person
from rag.core.results import Answer
from rag.learning import feedback, questions
from rag.learning.questions import Asked
from rag.store.conversations import Conversation
from rag.store.tables import TurnRow


def reply_parts(bot: Bot, message: Message, routed: Route, answer: Answer) -> list[Part]:
    """Notes a channel's question for the digest, and gives the buttons for the reply."""
    if message.pressed and (message.pressed.of_form or message.pressed.skip):
        return []
    reader = message.user if message.direct else routed.to.only_for
    where = Conversation(bot.me.workspace, message.channel, message.thread, reader)
    # Whatever is said to one person by a button was never in the channel.
    in_the_open = not message.direct and not (message.pressed and reader)
    searched = bot.session(routed.audience).scope.vaults if in_the_open else ()
    vault_ids = [vault.id for vault in searched if not vault.hidden]
    with bot.engine.db.write() as session:
        if not (turn_id := questions.turn_id(session, where, message.id)):
            return []
        questions.record(session, turn_id, vault_ids)
    buttons = []
    if answer.status != "answered":
        if vault_ids:
            offer = AskAPerson(turn_id=turn_id, channel=message.channel)
            buttons.append(offer.button(bot, phrases.ASK_A_PERSON))
    elif answer.citations:
        buttons += [
            Vote(
                turn_id=turn_id,
                channel=message.channel,
                helpful=helpful,
                private_to=None if vault_ids else message.user,
                ts=message.ts,
                thread_ts=message.thread_ts,
            ).button(bot, label)
            for helpful, label in ((True, "👍"), (False, "👎"))
        ]
    return [replace(button, row=Row.ANSWER) for button in buttons]


def question_of(bot: Bot, click: Click, offer: OnATurn) -> Asked:
    """A guest has a say on their own question only."""
    permissions.this_channel(bot, click)
    with bot.engine.db.read() as session:
        found = questions.get(session, offer.turn_id)
    if not found or found.channel_id != click.channel:
        raise NotAllowed(say(phrases.ANSWER_GONE))
    if found.turn.asker != click.user:
        permissions.full_member(bot, click.user)
    return found


def vote(bot: Bot, click: Click, offer: Vote) -> Outcome:
    if offer.private_to is None:
        question_of(bot, click, offer)
    elif offer.private_to != click.user:
        return Outcome([say(phrases.NOT_YOURS_TO_RATE)])
    turn = _cast(bot, click, offer, helpful=offer.helpful)
    if offer.helpful:
        return Outcome([say(phrases.THANKS)])
    if turn.asker == click.user:
        notes.after_reply(bot, _as_asked(turn, offer), helped=False)
    if offer.private_to:
        return Outcome([say(phrases.SORRY_IN_PRIVATE)])
    parts: list[Part] = [say(phrases.SORRY)]
    for kind, label in ((SayWhy, phrases.SAY_WHY), (AskAPerson, phrases.ASK_A_PERSON)):
        parts.append(kind(turn_id=offer.turn_id, channel=offer.channel).button(bot, label))
    return Outcome(parts)


def ask_why(bot: Bot, click: Click, offer: SayWhy) -> Window:
    question_of(bot, click, offer)
    field = Text("reason", phrases.WHAT_WAS_WRONG, multiline=True, longest=feedback.LONGEST_REASON)
    return Window(phrases.SAY_WHY, [field], submit=phrases.SEND)


def take_reason(bot: Bot, click: Click, offer: SayWhy) -> Outcome:
    question_of(bot, click, offer)
    _cast(bot, click, offer, helpful=False, reason=click.entered("reason"))
    return Outcome([say(phrases.THANKS)])


def _cast(
    bot: Bot, click: Click, offer: OnATurn, *, helpful: bool, reason: str | None = None
) -> TurnRow:
    with bot.engine.db.write() as session:
        if not (turn := session.get(TurnRow, offer.turn_id)):
            raise NotAllowed(say(phrases.ANSWER_GONE))
        voter = Person(bot.me.workspace, click.user)
        feedback.cast_vote(session, turn.id, voter, helpful=helpful, reason=reason)
    return turn


def _as_asked(turn: TurnRow, offer: Vote) -> Message:
    return Message(
        channel=offer.channel,
        ts=offer.ts or turn.message,
        thread_ts=offer.thread_ts,
        user=turn.asker,
        text=turn.question,
        file_ids=(),
        direct=offer.channel.startswith("D"),
    )
