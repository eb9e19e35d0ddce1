"""`/syncbot history`: a person's conversations here, to export or clear."""

from bot.slack import phrases
from bot.slack.client.blocks import Paragraph, Part, Run, bold, say
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import (
    ClearConversation,
    ExportConversation,
    ListConversations,
    Outcome,
)
from bot.slack.runtime.tasks import Command, Interaction
from rag.access import scopes
from rag.answers import dialogue
from rag.answers.dialogue import Turn
from rag.session import Session
from rag.store.conversations import Conversation

_PAGE = 10
# A response has room for five messages.
_MOST_EXPORTED = 11_000


def history_command(bot: Bot, command: Command) -> list[Part]:
    return list_conversations(bot, command, ListConversations()).parts


def list_conversations(bot: Bot, interaction: Interaction, offer: ListConversations) -> Outcome:
    found = permissions.session_here(bot, interaction).conversations(interaction.channel)
    if not (shown := found[offer.skip : offer.skip + _PAGE]):
        return Outcome([say(phrases.NO_CONVERSATIONS)])
    last = offer.skip + len(shown)
    parts: list[Part] = [
        say(phrases.CONVERSATIONS, first=offer.skip + 1, last=last, all=len(found))
    ]
    for n, conversation in enumerate(shown, offer.skip + 1):
        turns = _turns(bot, interaction, conversation)
        facts = [
            phrases.QUESTIONS.counted(len(turns)),
            *(f"{turn.at:%Y-%m-%d}" for turn in turns[-1:]),
        ]
        about = Run(f" ({', '.join(facts)})")
        parts.append(Paragraph([Run(f"{n}. "), bold(dialogue.title(turns)), about]))
        thread, reader = conversation.thread, conversation.reader
        parts.append(
            ExportConversation(thread=thread, reader=reader).button(
                bot, phrases.EXPORT_NUMBER.filled(n=n)
            )
        )
        parts.append(
            ClearConversation(thread=thread, reader=reader).button(
                bot, phrases.CLEAR_NUMBER.filled(n=n)
            )
        )
    if last < len(found):
        parts.append(ListConversations(skip=last).button(bot, phrases.SHOW_MORE))
    return Outcome(parts)


def export(bot: Bot, interaction: Interaction, offer: ExportConversation) -> Outcome:
    conversation = Conversation(bot.me.workspace, interaction.channel, offer.thread, offer.reader)
    if conversation not in _as_asker(bot, interaction).conversations(interaction.channel):
        return Outcome([say(phrases.CONVERSATION_GONE)])
    turns = _turns(bot, interaction, conversation)
    names = {turn.asker: bot.directory.profile(turn.asker).name for turn in turns}
    text = dialogue.as_document(turns, names)
    last = offer.skip + _MOST_EXPORTED
    parts: list[Part] = [Paragraph([Run(text[offer.skip : last] or "…")], preformatted=True)]
    if last < len(text):
        parts.append(offer.model_copy(update={"skip": last}).button(bot, phrases.SHOW_THE_REST))
    return Outcome(parts)


def clear(bot: Bot, interaction: Interaction, offer: ClearConversation) -> Outcome:
    conversation = Conversation(bot.me.workspace, interaction.channel, offer.thread, offer.reader)
    if conversation not in _as_asker(bot, interaction).conversations(interaction.channel):
        return Outcome([say(phrases.CONVERSATION_GONE)])
    if not offer.only_for:
        confirmed = offer.model_copy(update={"only_for": interaction.user})
        return Outcome([say(phrases.CONFIRM_CLEAR), confirmed.button(bot, phrases.CLEAR_IT)])
    _as_asker(bot, interaction).clear(conversation)
    return Outcome([say(phrases.CLEARED)], replaces_message=True)


def _as_asker(bot: Bot, interaction: Interaction) -> Session:
    """It reads no vault. One's own questions can be cleared whatever one may still read."""
    nobody = scopes.Channel(bot.me.workspace, "", "", full_members_only=False)
    return bot.session(nobody, interaction.user)


def _turns(bot: Bot, interaction: Interaction, conversation: Conversation) -> list[Turn]:
    return permissions.session_here(bot, interaction, conversation.thread).turns(conversation)
