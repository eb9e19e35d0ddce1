"""What the buttons stand for. A button carries only its offer's id."""

from typing import ClassVar, NamedTuple, Self

from pydantic import BaseModel

from bot.slack.client.blocks import Button, Part
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Followed
from rag.core.i18n import spoken
from rag.store import offers


class Offer(BaseModel):
    """One that holds a person's words has a field `text`, by which a purge finds it."""

    kind: ClassVar[str]
    slow: ClassVar[bool] = False
    navigates: ClassVar[bool] = False
    """On Home, the page that is drawn next is its response, so it needs no modal."""
    only_for: str | None = None
    """For a confirmation: the one person who may press it, once."""
    elsewhere: str | None = None
    """For a button on Home: the channel in which it counts as pressed."""

    def confirmed_by(self, user: str) -> Self:
        return self.model_copy(update={"only_for": user})

    def button(self, bot: Bot, label: str) -> Button:
        with bot.engine.db.write() as session:
            offer_id = offers.make(session, self.kind, self.model_dump(mode="json"))
        return Button(spoken(label), offer_id)


class Outcome(NamedTuple):
    parts: list[Part]
    replaces_message: bool = False


class Ask(Offer):
    """A suggestion, the next page of a list, or a choice in a form."""

    kind = "ask"
    text: str
    channel: str
    ts: str
    thread_ts: str | None
    skip: int = 0
    version: int | None = None
    by_command: bool = False


class ListConversations(Offer):
    kind = "list-conversations"
    skip: int = 0


class ExportConversation(Offer):
    kind = "export-conversation"
    thread: str
    reader: str
    skip: int = 0


class ClearConversation(Offer):
    kind = "clear-conversation"
    thread: str
    reader: str


class NewVault(Offer):
    kind = "new-vault"
    name: str | None = None
    """The channel's name, if none was asked for."""


class LinkVault(Offer):
    kind = "link-vault"
    vault_id: int


class OpenVault(Offer):
    kind = "open-vault"
    vault_id: int


class Contribution(Offer):
    """Something on its way into a vault. `consent` fills in the fields."""

    vault_id: int | None = None
    confirmed_readers: tuple[str, ...] = ()
    """The further channels and people that the clicker was told would be able to read it."""


class KeepFiles(Contribution):
    kind = "keep-files"
    slow = True
    thread_vault_id: int
    document_ids: tuple[int, ...]
    uploader: str


class ReplaceFiles(Offer):
    kind = "replace-files"
    vault_id: int
    pairs: tuple[tuple[int, int], ...]
    """The ids of each older document and its new edition. With none, both are kept."""


class Annotate(Contribution):
    kind = "annotate"
    text: str
    key: str
    document_id: int | None = None
    page: int | None = None


class AddSource(Contribution):
    kind = "add-source"
    url: str
    site: bool
    title: str
    text: str
    """The description."""


class SaveThread(Contribution):
    kind = "save-thread"
    slow = True
    ts: str


class ListDocuments(Offer):
    kind = "list-documents"
    text: str
    skip: int = 0


class RemoveDocument(Offer):
    kind = "remove-document"
    vault_id: int
    document_id: int
    annotations: int | None = None
    """How many the clicker was told would go with it."""


class RemoveSource(Offer):
    kind = "remove-source"
    slow = True
    source_id: int


class Follow(Contribution):
    kind = "follow"
    vault_id: int
    what: Followed


class ForgetFollowed(Offer):
    kind = "forget-followed"
    slow = True
    vault_id: int
    what: Followed
