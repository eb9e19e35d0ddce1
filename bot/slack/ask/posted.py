"""The buttons under an answer: asking on, taking it back, marking its document.

Each click checks anew what the clicker may see.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from bot.slack import phrases as common
from bot.slack.ask import phrases
from bot.slack.ask.tasks import MarkOfficial, Retract, ShowProof, Supersede
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Button, Paragraph, Part, Row, Run, bold, messages, say
from bot.slack.runtime import permissions
from bot.slack.runtime.audience import Route, conversation_of
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Text, Window
from bot.slack.runtime.offers import Ask, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import replace_post
from bot.slack.runtime.tasks import Click, Interaction, Message, Pressed, Receive
from rag.access import scopes
from rag.answers.request import Choice
from rag.core.people import Role
from rag.core.results import Answer
from rag.proof.citations import Cited, Proof
from rag.store import conversations, documents, membership, offers, vaults
from rag.store.conversations import retract as store_retraction
from rag.store.tables.activity import PostedAnswerRow
from rag.store.vaults import Deed

_LONGEST_REASON = 500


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


def confirm(bot: Bot, click: Click, offer: Retract) -> Window:
    if _allowed(bot, click, offer).retracted_by not in (None, click.user):
        raise NotAllowed(say(phrases.WAS_RETRACTED))
    reason = Text("reason", phrases.REASON, optional=True, longest=_LONGEST_REASON)
    return Window(phrases.RETRACT_TITLE, [say(phrases.CONFIRM_RETRACT), reason], phrases.RETRACT)


def retract(bot: Bot, click: Click, offer: Retract) -> Outcome:
    row = _allowed(bot, click, offer)
    channel, name = channel_of(row, click), bot.directory.profile(click.user).name
    with bot.engine.db.write() as session:
        if not store_retraction(session, row, channel, click.user):
            return Outcome([say(phrases.WAS_RETRACTED)])
    note: list[Part] = [say(phrases.RETRACTED_BY, name=name)]
    if reason := click.entered("reason"):
        note.append(Paragraph([Run(reason)], quoted=True))
    if row.posts and replace_post(bot, channel, row.posts.split(), messages(note)[0]):
        return Outcome([])
    return Outcome(note, replaces_message=True)  # the only way to an ephemeral message


def _allowed(bot: Bot, click: Click, offer: Retract) -> PostedAnswerRow:
    row = clicked(bot, click, offer.answer_id)
    if click.user == row.asker:
        return row
    member = bot.directory.member(click.user)
    owned = permissions.vaults_with_role(bot, member, Role.OWNER) if member else []
    if any(vault.id in row.cited["vaults"] for vault in owned):
        return row
    raise NotAllowed(say(phrases.NOT_YOURS_TO_RETRACT))


def supersede_button(bot: Bot, vault_id: int, document_id: int, *, undo: bool) -> Button:
    offer = Supersede(vault_id=vault_id, document_id=document_id, undo=undo)
    return offer.button(bot, phrases.UNDO_SUPERSEDE if undo else phrases.SUPERSEDE)


def official_button(bot: Bot, vault_id: int, document_id: int, *, undo: bool) -> Button:
    offer = MarkOfficial(vault_id=vault_id, document_id=document_id, undo=undo)
    return offer.button(bot, phrases.UNDO_OFFICIAL if undo else phrases.MARK_OFFICIAL)


def supersede(bot: Bot, click: Click, offer: Supersede) -> Outcome:
    deed = Deed.RESTORED if offer.undo else Deed.SUPERSEDED
    return _mark(bot, click, offer, documents.set_superseded, deed, supersede_button)


def mark_official(bot: Bot, click: Click, offer: MarkOfficial) -> Outcome:
    deed = Deed.MADE_UNOFFICIAL if offer.undo else Deed.MADE_OFFICIAL
    return _mark(bot, click, offer, documents.set_official, deed, official_button)


_DONE = {
    Deed.SUPERSEDED: phrases.NOW_SUPERSEDED,
    Deed.RESTORED: phrases.NOW_CURRENT,
    Deed.MADE_OFFICIAL: phrases.NOW_OFFICIAL,
    Deed.MADE_UNOFFICIAL: phrases.NOW_UNOFFICIAL,
}


def _mark(
    bot: Bot,
    click: Click,
    offer: Supersede | MarkOfficial,
    change: Callable[[Session, int, int, bool], bool],
    deed: Deed,
    button: Callable[..., Button],
) -> Outcome:
    member = permissions.full_member(bot, click.user)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    with bot.engine.db.write() as session:
        if change(session, vault.id, offer.document_id, not offer.undo):
            vaults.record_event(session, vault.id, click.user, deed, offer.document_id)
        found = documents.listing(session, vault.id, [offer.document_id])
    if not found:
        return Outcome([say(phrases.DOCUMENT_GONE)])
    reverse = button(bot, vault.id, offer.document_id, undo=not offer.undo)
    return Outcome([say(_DONE[deed], document=bold(found[0].name)), reverse])


def choice_buttons(bot: Bot, message: Message, choices: Sequence[Choice]) -> list[Button]:
    if not choices:
        return []
    made = []
    with bot.engine.db.write() as session:
        for choice in choices:
            offer = Ask(
                text=choice.question,
                channel=message.channel,
                ts=message.ts,
                thread_ts=message.thread_ts,
                skip=choice.skip,
                version=choice.version,
                by_command=bool(message.response_url),
                only_for=message.user if choice.of_form else None,
            )
            offer_id = offers.make(session, Ask.kind, offer.model_dump(mode="json"))
            made.append(Button(choice.label, offer_id, Row.SUGGESTIONS))
    return made


def ask_choice(bot: Bot, click: Click, offer: Ask) -> Outcome:
    here = bot.directory.direct_channel(click.user) if offer.by_command else click.channel
    if here != offer.channel:
        return Outcome([say(common.OFFER_EXPIRED)])
    if not click.direct and not offer.by_command:
        permissions.this_channel(bot, click)
    pressed = Pressed(
        trigger=click.trigger, skip=offer.skip, version=offer.version, of_form=bool(offer.only_for)
    )
    message = Message(
        channel=offer.channel,
        ts=offer.ts,
        thread_ts=offer.thread_ts,
        user=click.user,
        text=offer.text,
        file_ids=(),
        direct=click.direct or offer.by_command,
        pressed=pressed,
        response_url=click.response_url if offer.by_command else "",
    )
    bot.enqueue(Receive(message=message))
    return Outcome([])
