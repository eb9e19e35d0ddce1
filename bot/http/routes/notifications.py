"""What a person is told about knowledge requests."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import AliasChoices, Field

from bot.http.callers import Reader, Writer
from bot.http.shapes import RANDOM_ID, Input, Output, Page, Paged
from rag.notes import outbox

router = APIRouter(prefix="/v1/notifications", tags=["notifications"])


class Notification(Output):
    id: str
    kind: str
    """Such as request or reminder, for whoever is asked; or share or closed, for the asker."""
    colleague: str | None
    """The Slack user who asks, or who shared."""
    question: str
    sent_request_id: str | None = Field(
        validation_alias=AliasChoices("sent_request_id", "inquiry_id")
    )
    received_request_id: str | None = Field(
        validation_alias=AliasChoices("received_request_id", "request_id")
    )
    created_at: datetime
    read_at: datetime | None


class Read(Input):
    ids: list[Annotated[str, Field(pattern=RANDOM_ID)]] | None = Field(
        None, max_length=1000, description="Without them, all."
    )


@router.get("")
def list_notifications(caller: Reader, paging: Paged, unread: bool = False) -> Page[Notification]:
    """Yours, the newest first. Each also comes as a direct message in Slack."""
    found = outbox.notifications_of(caller.engine, caller.person, unread_only=unread)
    return paging.by_time(Notification, found)


@router.post("/read", status_code=204)
def mark_notifications_read(caller: Writer, given: Read) -> None:
    """Ids that are not yours are passed over."""
    outbox.mark_read(caller.engine, caller.person, given.ids)
