"""Checks on who is acting. Each raises `NotAllowed`, which the person is then shown."""

from dataclasses import replace

from bot.slack import phrases
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, say
from bot.slack.client.directory import ChannelInfo
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Interaction
from rag.access import scopes
from rag.access.refusals import NoSuchVault
from rag.core.people import Role
from rag.holdings import role_to_change
from rag.session import Session
from rag.store.tables import VaultRow


class NotAllowed(Exception):
    def __init__(self, reason: Paragraph) -> None:
        self.reason = reason


def full_member(bot: Bot, user: str) -> scopes.Member:
    if member := bot.directory.member(user):
        return member
    raise NotAllowed(say(phrases.FULL_MEMBERS_ONLY))


def this_channel(bot: Bot, interaction: Interaction) -> ChannelInfo:
    """The channel, if both the person and the bot are in it."""
    if interaction.direct:
        raise NotAllowed(say(phrases.ONLY_IN_A_CHANNEL))
    try:
        info = bot.directory.channel(interaction.channel)
    except SlackRefused as error:
        if error.code not in ("channel_not_found", "not_in_channel"):
            raise
        raise NotAllowed(say(phrases.INVITE_ME)) from None
    if bot.me.user_id not in info.members:
        raise NotAllowed(say(phrases.INVITE_ME))
    if interaction.user not in info.members:
        raise NotAllowed(say(phrases.JOIN_FIRST))
    return info


def vaults_with_role(bot: Bot, member: scopes.Member, least: Role) -> list[VaultRow]:
    return bot.session(member).vaults(least)


def vault_for(bot: Bot, member: scopes.Member, vault_id: int, least: Role) -> VaultRow:
    vault, role = vault_and_role(bot, member, vault_id)
    if not role.includes(least):
        phrase = phrases.OWNERS_ONLY if least is Role.OWNER else phrases.CONTRIBUTORS_ONLY
        raise NotAllowed(say(phrase))
    return vault


def vault_and_role(bot: Bot, member: scopes.Member, vault_id: int) -> tuple[VaultRow, Role]:
    try:
        return bot.session(member).vault_and_role(vault_id)
    except NoSuchVault as error:
        raise error.deleted or NotAllowed(say(phrases.MEMBERS_ONLY)) from None


def acting_as(bot: Bot, user: str, vault_id: int, least: Role) -> VaultRow:
    return vault_for(bot, full_member(bot, user), vault_id, least)


def may_change(role: Role, user: str, author: str | None) -> bool:
    return role.includes(role_to_change(user, author))


def vault_to_change(bot: Bot, user: str, vault_id: int, author: str | None) -> VaultRow:
    vault, role = vault_and_role(bot, full_member(bot, user), vault_id)
    if may_change(role, user, author):
        return vault
    raise NotAllowed(say(phrases.CONTRIBUTORS_ONLY if author == user else phrases.NOT_YOURS))


def session_of(bot: Bot, user: str) -> Session:
    return bot.session(full_member(bot, user))


def session_here(bot: Bot, interaction: Interaction, thread: str | None = None) -> Session:
    """For a private response: the channel's vaults; or, in a direct message, the person's.

    With a `thread`, the files attached to it count too.
    """
    member, channel = full_member(bot, interaction.user), interaction.channel
    if interaction.direct:
        attached = None if thread is None else (channel, thread)
        return bot.session(replace(member, direct_thread=attached))
    this_channel(bot, interaction)
    here = scopes.Channel(bot.me.workspace, channel, thread or "", full_members_only=True)
    return bot.session(here, interaction.user)
