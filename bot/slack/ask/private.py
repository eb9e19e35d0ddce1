"""Private questions: `/syncbot ask`, and "in handbook: ..." to name the one vault to search."""

import re
from typing import NamedTuple

from bot.slack.ask import phrases
from bot.slack.client.blocks import Part, say
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Command, Message, Pressed, Receive
from rag.access import scopes
from rag.store.tables import VaultRow


def ask_command(bot: Bot, command: Command) -> list[Part]:
    if not bot.directory.is_full_member(command.user):
        return [say(phrases.GUESTS_MENTION_ME)]
    if not command.argument:
        return [say(phrases.HOW_TO_ASK)]
    is_quoted_whole = '"' not in command.argument
    message = Message(
        channel=bot.directory.direct_channel(command.user),
        ts="",
        thread_ts=None,
        user=command.user,
        text=command.argument if is_quoted_whole else command.text,
        file_ids=(),
        direct=True,
        pressed=Pressed(trigger=command.trigger, skip=0, version=None, of_form=False),
        response_url=command.response_url,
    )
    bot.enqueue(Receive(message=message))
    return []


_LEAD = re.compile(r"(?:i[nm] +(?:(?:the|dem|der) +)?)?(vault +)?", re.IGNORECASE)
_SURELY_A_VAULT = re.compile(
    r"i[nm] +(?:the +)?(?:vault +([^:\n]{1,80})|([^:\n]{1,80}) vault):", re.IGNORECASE
)
_DECORATION = "[\"“”„'`*_#]*"


class Named(NamedTuple):
    vault: VaultRow | None
    """None if the person has none of that name."""
    name: str
    question: str


def named_vault(message: Message, scope: scopes.Scope) -> Named | None:
    """None also for "In Berlin: who has the key?", unless they have a vault named Berlin."""
    text = message.text
    lead = _LEAD.match(text)
    if not message.direct or not lead or not lead[0]:
        return None
    starts = (lead.end(), len(text) - len(text.split(maxsplit=1)[-1]))
    for vault in sorted(scope.vaults, key=lambda vault: -len(vault.name)):
        name = rf"{_DECORATION}{re.escape(vault.name)}{_DECORATION}(?: vault)? *:"
        for start in () if vault.hidden else starts:
            if found := re.compile(name, re.IGNORECASE).match(text, start):
                return Named(vault, vault.name, text[found.end() :].strip())
    if found := _SURELY_A_VAULT.match(text):
        return Named(None, (found[1] or found[2]).strip(), text[found.end() :].strip())
    return None


def names_a_vault(bot: Bot, message: Message) -> bool:
    if not message.direct or ":" not in message.text:
        return False
    if not (member := bot.directory.member(message.user)):
        return False
    return named_vault(message, bot.session(member).scope) is not None
