"""What the buttons stand for. A button carries only its offer's id."""

from typing import ClassVar, NamedTuple

from pydantic import BaseModel

from bot.slack.blocks import Button, Part
from bot.slack.context import Bot
from rag.store import offers


class Offer(BaseModel):
    kind: ClassVar[str]
    slow: ClassVar[bool] = False
    only_for: str | None = None
    """For a confirmation: the one person who may press it, once."""

    def button(self, bot: Bot, label: str) -> Button:
        with bot.engine.db.write() as session:
            return Button(label, offers.make(session, self.kind, self.model_dump(mode="json")))


class Outcome(NamedTuple):
    parts: list[Part]
    replaces_message: bool = False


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


class KeepFiles(Offer):
    kind = "keep-files"
    slow = True
    thread_vault_id: int
    document_ids: tuple[int, ...]
    uploader: str
    direct: bool
    vault_id: int
    confirmed_readers: tuple[str, ...] = ()
    """The further channels and people that the clicker was told would be able to read them."""
