"""An owner marks a document as superseded, or takes that back."""

from bot.slack import permissions
from bot.slack.answers import phrases
from bot.slack.answers.offers import Supersede
from bot.slack.blocks import Button, bold, say
from bot.slack.context import Bot
from bot.slack.offers import Outcome
from bot.slack.tasks import Click
from rag.core.people import Role
from rag.store import documents, vaults
from rag.store.vaults import Deed


def button(bot: Bot, vault_id: int, document_id: int, *, undo: bool) -> Button:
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
    reverse = button(bot, vault.id, offer.document_id, undo=not offer.undo)
    return Outcome([say(done, document=bold(found[0].name)), reverse])
