"""Corrects an answer: takes it back, or marks a document as superseded or official."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from bot.slack.ask import phrases, posted
from bot.slack.ask.offers import MarkOfficial, Retract, Supersede
from bot.slack.client.blocks import Button, Paragraph, Part, Run, bold, messages, say
from bot.slack.client.fields import Text
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import replace_post
from bot.slack.runtime.tasks import Click
from rag.core.people import Role
from rag.store import documents, vaults
from rag.store.conversations import retract as store_retraction
from rag.store.tables.activity import PostedAnswerRow
from rag.store.vaults import Deed

_LONGEST_REASON = 500


def confirm(bot: Bot, click: Click, offer: Retract) -> Window:
    if _allowed(bot, click, offer).retracted_by not in (None, click.user):
        raise NotAllowed(say(phrases.WAS_RETRACTED))
    reason = Text("reason", phrases.REASON, optional=True, longest=_LONGEST_REASON)
    return Window(phrases.RETRACT_TITLE, [say(phrases.CONFIRM_RETRACT), reason], phrases.RETRACT)


def retract(bot: Bot, click: Click, offer: Retract) -> Outcome:
    row = _allowed(bot, click, offer)
    channel, name = posted.channel_of(row, click), bot.directory.profile(click.user).name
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
    row = posted.clicked(bot, click, offer.answer_id)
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
