"""Where a reply meets the vault's learning."""

from dataclasses import replace

from bot.slack.blocks import Part, Row
from bot.slack.context import Bot
from bot.slack.learning import phrases
from bot.slack.learning.offers import AskAPerson, Vote
from bot.slack.routing import Route
from bot.slack.tasks import Message
from rag.access import scopes
from rag.core.results import Answer
from rag.learning import questions
from rag.store.conversations import Conversation


def reply_parts(bot: Bot, message: Message, routed: Route, answer: Answer) -> list[Part]:
    """Notes a channel's question for the digest, and gives the buttons for the reply."""
    if message.pressed and (message.pressed.of_form or message.pressed.skip):
        return []
    reader = message.user if message.direct else routed.to.only_for
    where = Conversation(bot.me.workspace, message.channel, message.thread, reader)
    # Whatever is said to one person by a button was never in the channel.
    in_the_open = not message.direct and not (message.pressed and reader)
    with bot.engine.db.write() as session:
        if not (turn_id := questions.turn_id(session, where, message.id)):
            return []
        searched = scopes.scope_for(session, routed.audience).vaults if in_the_open else ()
        vault_ids = [vault.id for vault in searched if not vault.hidden]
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
