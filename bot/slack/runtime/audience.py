"""Decides who will read a reply, before anything is searched."""

from dataclasses import replace
from typing import NamedTuple

from bot.slack import phrases
from bot.slack.client.blocks import Paragraph, say
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination
from bot.slack.runtime.tasks import Message
from rag.access import scopes
from rag.store import membership
from rag.store.conversations import Conversation


class Route(NamedTuple):
    to: Destination
    audience: scopes.Channel | scopes.Member
    closed_vaults: tuple[int, ...] = ()
    """The vaults that keep this reply private, until an owner opens them to the guests here."""


class Refusal(NamedTuple):
    to: Destination
    reason: Paragraph


def to_asker(message: Message) -> Destination:
    """Where the asker alone sees it."""
    if message.direct:
        return Destination(message.channel, message.thread, response_url=message.response_url)
    # An ephemeral message can't start a thread: nobody would see it.
    return Destination(message.channel, message.thread_ts or "", only_for=message.user)


def usual_place(bot: Bot, message: Message) -> Destination:
    """In the question's thread, unless the channel keeps replies private."""
    with bot.engine.db.read() as session:
        rule = membership.reply_rule(session, bot.me.workspace, message.channel)
    is_private = message.direct or rule.private
    return to_asker(message) if is_private else Destination(message.channel, message.thread)


def conversation_of(bot: Bot, message: Message, routed: Route) -> Conversation:
    reader = message.user if message.direct else routed.to.only_for
    return Conversation(bot.me.workspace, message.channel, message.thread, reader)


def route(bot: Bot, message: Message) -> Route | Refusal:
    if message.direct:
        to = to_asker(message)
        if not (member := bot.directory.member(message.user)):
            return Refusal(to, say(phrases.GUEST_IN_DIRECT_MESSAGE))
        return Route(to, replace(member, direct_thread=(message.channel, message.thread)))

    workspace, to = bot.me.workspace, usual_place(bot, message)
    full_members = scopes.Channel(
        workspace, message.channel, message.thread, full_members_only=True
    )
    everyone = replace(full_members, full_members_only=False)
    is_full_member = bot.directory.is_full_member(message.user)
    if is_full_member and not bot.directory.has_guests(bot.directory.channel(message.channel)):
        return Route(to, full_members)

    with bot.engine.db.read() as session:
        links = membership.links_in(session, workspace, message.channel)
    closed = tuple(vault.id for vault, link in links if not link.open_to_guests)
    if is_full_member and to.only_for:
        return Route(to, full_members)
    if is_full_member and closed:
        return Route(to_asker(message), full_members, closed)
    if not is_full_member and len(closed) == len(links):
        return Refusal(to_asker(message), say(phrases.GUEST_IN_CLOSED_CHANNEL))
    return Route(to, everyone)
