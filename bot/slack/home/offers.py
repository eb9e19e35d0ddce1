"""What the buttons on Home stand for. Each handler checks who clicked, at the click."""

from datetime import timedelta
from typing import Any, Literal, Self

from bot.slack.client.blocks import Button
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Offer
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.store import offers
from rag.store.tables import now

_RENEWED_AFTER = timedelta(days=7)  # well before it expires

Section = Literal[
    "vaults",
    "notes",
    "shares",
    "inbox",
    "conversations",
    "ownerless",
    # Of one vault:
    "documents",
    "file",
    "annotation",
    "thread",
    "verified",
    "warnings",
    "sources",
    "members",
    "channels",
    "activity",
    "usage",
    "tuning",
]


class HomeOffer(Offer):
    """Home is drawn often, so equal offers share one row."""

    def stored(self, bot: Bot) -> str:
        if self.only_for:  # it is used up, and so needs a row of its own
            return super().button(bot, "").offer_id
        payload = self.model_dump(mode="json", exclude_defaults=True)
        offer_id = offers.id_of(self.kind, payload)
        with bot.engine.db.read() as session:
            row = offers.find(session, offer_id)
        if row and now() - row.created_at < _RENEWED_AFTER:
            return offer_id
        with bot.engine.db.write() as session:
            offers.put(session, offer_id, self.kind, payload)
        return offer_id

    def button(self, bot: Bot, label: str) -> Button:
        return Button(spoken(label), self.stored(bot))

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Page(HomeOffer):
    kind = "home-page"
    navigates = True
    section: Section = "vaults"
    vault_id: int = 0
    text: str = ""
    """What was searched for."""
    skip: int = 0


class AskStarter(HomeOffer):
    kind = "home-starter"
    text: str
    version: int | None = None


class ShowConversation(HomeOffer):
    kind = "home-conversation"
    thread: str
    reader: str


class ShowNote(HomeOffer):
    kind = "home-note"
    note_id: int


class ShowShare(HomeOffer):
    kind = "home-share"
    share_id: int


class ShowFindability(HomeOffer):
    kind = "home-findability"


class CreateVault(HomeOffer):
    kind = "home-create-vault"


class OnVault(HomeOffer):
    vault_id: int


class RenameVault(OnVault):
    kind = "home-rename-vault"


class DeleteVault(OnVault):
    kind = "home-delete-vault"
    slow = True


class TakeOver(OnVault):
    kind = "home-take-over"


class NameExperts(OnVault):
    kind = "home-name-experts"


class Tune(OnVault):
    kind = "home-tune"


class UndoTuning(OnVault):
    kind = "home-undo-tuning"
    tuning_id: int


class EditTerm(OnVault):
    kind = "home-edit-term"
    term_id: int | None = None
    """None for a new one."""


class SwitchTerm(OnVault):
    kind = "home-switch-term"
    term_id: int
    on: bool


class AddMembers(OnVault):
    kind = "home-add-members"


class ChangeMember(OnVault):
    kind = "home-change-member"
    user: str


class SetRole(OnVault):
    kind = "home-set-role"
    users: tuple[str, ...]
    role: Role | None


class AdmitEveryone(OnVault):
    kind = "home-admit-everyone"
    admit: bool


class AddChannel(OnVault):
    kind = "home-add-channel"


class OnChannel(OnVault):
    channel: str


class SetUpChannel(OnChannel):
    kind = "home-set-up-channel"


class CloseChannel(OnChannel):
    kind = "home-close-channel"


class UnlinkChannel(OnChannel):
    kind = "home-unlink-channel"


class Adding(OnVault):
    readers: tuple[str, ...] = ()
    """Whom the form named as able to read what is added."""


class AddFiles(Adding):
    kind = "home-add-files"
    slow = True


class AddAddress(Adding):
    kind = "home-add-address"


class Connect(Adding):
    kind = "home-connect"


class WriteAnnotation(Adding):
    kind = "home-write-annotation"
    document_id: int | None = None


class OnDocument(OnVault):
    document_id: int


class ShowDocument(OnDocument):
    kind = "home-document"


class EditAnnotation(OnDocument):
    kind = "home-edit-annotation"


class OnSource(HomeOffer):
    source_id: int


class ShowSource(OnSource):
    kind = "home-source"


class EditSource(OnSource):
    kind = "home-edit-source"


class RefreshNow(OnSource):
    kind = "home-refresh-source"
