"""Corrects an answer: takes it back, or marks its document as superseded."""

from bot.slack.ask import phrases, posted
from bot.slack.ask.offers import Retract, Supersede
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


def supersede(bot: Bot, click: Click, offer: Supersede) -> Outcome:
    member = permissions.full_member(bot, click.user)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    with bot.engine.db.write() as session:
        if documents.set_superseded(session, vault.id, offer.document_id, not offer.undo):
            deed = Deed.RESTORED if offer.undo else Deed.SUPERSEDED
            vaults.record_event(session, vault.id, click.user, deed, offer.document_id)
        found = documents.listing(session, vault.id, [offer.document_id])
    if not found:
        return Outcome([say(phrases.DOCUMENT_GONE)])
    done = phrases.NOW_CURRENT if offer.undo else phrases.NOW_SUPERSEDED
    reverse = supersede_button(bot, vault.id, offer.document_id, undo=not offer.undo)
    return Outcome([say(done, document=bold(found[0].name)), reverse])
