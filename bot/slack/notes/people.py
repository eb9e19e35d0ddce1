"""People and their words, as the other modules here show them."""

from datetime import datetime

from bot.slack.client.blocks import Paragraph, Run, bold
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from rag.access import scopes
from rag.core.i18n import dated
from rag.core.people import Person
from rag.query.names import user_ids_in

_MOST_MENTIONS = 20


def acting(bot: Bot, user: str) -> Person:
    """Guests and outsiders keep no notes, and neither ask nor are asked."""
    return permissions.full_member(bot, user).person


def private_scope(bot: Bot, user: str) -> scopes.Scope:
    """The person's notes and shares, without their vaults. It is empty for a guest."""
    if not bot.directory.is_full_member(user):
        return scopes.Scope(())
    person = Person(bot.me.workspace, user)
    member = scopes.Member(person, frozenset(), is_colleague=bot.directory.is_full_member)
    return scopes.Scope((), private=bot.session(member).scope.private)


def name(bot: Bot, user: str) -> Run:
    """It pings nobody."""
    return bold(f"@{bot.directory.profile(user).name}")


def with_names(bot: Bot, text: str) -> str:
    """Slack writes a mention as an id, which nobody would read or search for."""
    for user in user_ids_in(text)[:_MOST_MENTIONS]:
        text = text.replace(f"@{user}", f"@{bot.directory.profile(user).name}")
    return text


def quoted(text: str) -> Paragraph:
    return Paragraph([Run(text.replace("\t", " | "))], quoted=True)


def brief(text: str, most: int = 200) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def day(at: datetime) -> str:
    return dated(at, f"{at.day} {at:%B %Y}")
