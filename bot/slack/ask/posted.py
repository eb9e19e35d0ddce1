"""Keeps what an answer's buttons need, and checks at each click what the clicker may see."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from bot.slack.ask import phrases
from bot.slack.ask.offers import Retract, ShowProof
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Button, Part, Row, say
from bot.slack.runtime.audience import Route, conversation_of
from bot.slack.runtime.context import Bot
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Interaction, Message
from rag.access import scopes
from rag.core.results import Answer
from rag.proof.citations import Cited, Proof
from rag.store import conversations, membership
from rag.store.tables.activity import PostedAnswerRow


def answer_id(message: Message) -> str:
    return hashlib.sha256(f"{message.channel}:{message.id}".encode()).hexdigest()[:32]


def with_actions(
    bot: Bot, message: Message, routed: Route, answer: Answer, vaults: list[int], more: list[Part]
) -> list[Part]:
    """`more`, with its buttons in one row between Show proof and Retract."""
    id_, parts = answer_id(message), more
    if answer.citations or (answer.style == "written" and answer.status == "answered"):
        places = [Cited.of(citation) for citation in answer.citations]
        row = PostedAnswerRow(
            id=id_,
            **conversation_of(bot, message, routed)._asdict(),
            message=message.id,
            asker=message.user,
            cited={"places": places, "vaults": vaults},
        )
        with bot.engine.db.write() as session:
            session.merge(row)
        proof = [ShowProof(answer_id=id_).button(bot, phrases.SHOW_PROOF)] if places else []
        parts = [*proof, *more, Retract(answer_id=id_).button(bot, phrases.RETRACT)]
    return [replace(part, row=Row.ANSWER) if isinstance(part, Button) else part for part in parts]


def note_posts(bot: Bot, message: Message, posts: Sequence[str]) -> None:
    with bot.engine.db.write() as session:
        conversations.set_posts(session, answer_id(message), posts)


def clicked(bot: Bot, click: Interaction, id_: str) -> PostedAnswerRow:
    with bot.engine.db.read() as session:
        row = conversations.find_posted(session, id_)
    if not row or row.reader not in ("", click.user):
        raise NotAllowed(say(phrases.NOT_YOUR_ANSWER))
    return row


def is_direct(row: PostedAnswerRow) -> bool:
    return row.channel_id.startswith("D")


def channel_of(row: PostedAnswerRow, click: Interaction) -> str:
    """A channel's id can change, and then only the click has the new one."""
    return row.channel_id if is_direct(row) else click.channel


def places(row: PostedAnswerRow) -> list[Cited]:
    if row.retracted_by:
        raise NotAllowed(say(phrases.WAS_RETRACTED))
    return [Cited(*place) for place in row.cited["places"]]


def proof_for(bot: Bot, click: Interaction, row: PostedAnswerRow, cited: Cited) -> Proof | None:
    """By what the person may read now, whatever they could when the answer was given."""
    found = (bot.session(each).proof(cited) for each in _audiences(bot, click, row))
    return next(filter(None, found), None)


def _audiences(bot: Bot, click: Interaction, row: PostedAnswerRow) -> list[scopes.Audience]:
    member, channel = bot.directory.member(click.user), channel_of(row, click)
    if is_direct(row):
        return [replace(member, direct_thread=(channel, row.thread))] if member else []
    here = scopes.Channel(bot.me.workspace, channel, row.thread, full_members_only=bool(member))
    is_here = _is_in(bot, click.user, channel)
    if member:
        return [member, here] if is_here else [member]
    with bot.engine.db.read() as session:
        links = membership.links_in(session, bot.me.workspace, channel)
    return [here] if is_here and any(link.open_to_guests for _, link in links) else []


def _is_in(bot: Bot, user: str, channel: str) -> bool:
    try:
        return user in bot.directory.channel(channel).members
    except SlackRefused as refusal:
        if refusal.code in ("channel_not_found", "not_in_channel"):
            return False
        raise
