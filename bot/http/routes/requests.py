"""Asking colleagues for what their private notes say, deciding what they ask, and news of both."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Path, Query
from pydantic import AliasChoices, Field, model_validator

from bot.http.callers import Reader, WithoutSlack, Writer
from bot.http.problems import Problem
from bot.http.routes.questions import Words
from bot.http.shapes import RANDOM_ID, Cleaned, Input, Output, Page, Paged, PathId
from rag.notes import inquiries, ledger, requests, shares

router = APIRouter(prefix="/v1", tags=["knowledge requests"])

RequestId = Annotated[str, Path(pattern=RANDOM_ID)]
OnlyOpen = Annotated[bool, Query(alias="open", description="Only those that still wait.")]
notifications_router = APIRouter(prefix="/v1/notifications", tags=["notifications"])


class NewRequest(Input):
    question: Words = Field(examples=["Who has the key to the archive?"])


class SentRequest(Output):
    """It looks the same whether it reached anyone or not."""

    id: str
    question: str
    state: str
    """Such as waiting, answered or closed."""
    created_at: datetime
    closes_at: datetime


class ReceivedRequest(Output):
    id: str
    asker: str
    """A Slack user's id."""
    question: str
    text: str | None
    """The piece of your note that would be shared, or what was. Null after any other outcome."""
    state: str
    """Such as pending, shared, declined, revoked, expired, withdrawn or note_gone."""
    created_at: datetime
    expires_at: datetime


class Decision(Input):
    decision: Literal["share", "decline"]
    text: Annotated[str, Field(max_length=requests.MAX_SHARE_CHARACTERS), Cleaned] | None = Field(
        None, description="Share these words instead of the note's."
    )

    @model_validator(mode="after")
    def _declines_without_words(self) -> Self:
        if self.decision == "decline" and self.text is not None:
            raise ValueError("nobody would read the text of a decline, so leave it out")
        return self


class Share(Output):
    id: int
    owner: str
    recipient: str
    question: str
    text: str
    created_at: datetime


@router.post("/requests", status_code=202)
def create_request(caller: Writer, given: NewRequest) -> SentRequest:
    """Puts a question, under your name, to the few colleagues whose notes may answer it."""
    if isinstance(caller.backend.people, WithoutSlack):
        raise Problem(409, "People keep their notes in Slack, and this server runs without it.")
    try:
        made = inquiries.ask(caller.engine, caller.person, given.question)
    except inquiries.TooManyQuestions as error:
        raise Problem(429, str(error), {"Retry-After": "3600"}) from None
    return SentRequest.model_validate(made)


@router.get("/requests/sent")
def list_sent_requests(
    caller: Reader, paging: Paged, only_open: OnlyOpen = False
) -> Page[SentRequest]:
    """What you have asked, the newest first."""
    found = inquiries.of_asker(caller.engine, caller.person, waiting_only=only_open)
    return paging.by_time(SentRequest, found)


@router.delete("/requests/sent/{request_id}", status_code=204)
def withdraw_request(caller: Writer, request_id: RequestId) -> None:
    """Takes your question back from those who have not decided."""
    inquiries.withdraw(caller.engine, caller.person, request_id)


@router.get("/requests/received")
def list_received_requests(
    caller: Reader, paging: Paged, only_open: OnlyOpen = False
) -> Page[ReceivedRequest]:
    """What colleagues have asked of your notes, the newest first."""
    found = requests.to_owner(caller.engine, caller.person, pending_only=only_open)
    return paging.by_time(ReceivedRequest, found)


@router.post("/requests/received/{request_id}/response")
def respond_to_request(caller: Writer, request_id: RequestId, given: Decision) -> ReceivedRequest:
    """Shares exactly the request's `text`, or your own, with the asker; or declines.

    A request is decided once, here or in Slack. A second decision gets 409.
    """
    try:
        if given.decision == "share":
            decided = requests.share(caller.engine, caller.person, request_id, given.text)
        else:
            decided = requests.decline(caller.engine, caller.person, request_id)
    except requests.AlreadyDecided as error:
        raise Problem(409, str(error)) from None
    return ReceivedRequest.model_validate(decided)


@router.get("/shares/received")
def list_received_shares(caller: Reader, paging: Paged) -> Page[Share]:
    """What colleagues have shared with you. Your questions draw on it too."""
    return paging.by_time(Share, shares.received(caller.engine, caller.session.scope))


@router.get("/shares/given")
def list_given_shares(caller: Reader, paging: Paged) -> Page[Share]:
    """What you have shared."""
    return paging.by_time(Share, shares.given(caller.engine, caller.person))


@router.delete("/shares/given/{share_id}", status_code=204)
def revoke_share(caller: Writer, share_id: PathId) -> None:
    """Takes it back."""
    shares.revoke(caller.engine, caller.person, share_id)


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


@notifications_router.get("")
def list_notifications(caller: Reader, paging: Paged, unread: bool = False) -> Page[Notification]:
    """Yours, the newest first. Each also comes as a direct message in Slack."""
    found = ledger.notifications_of(caller.engine, caller.person, unread_only=unread)
    return paging.by_time(Notification, found)


@notifications_router.post("/read", status_code=204)
def mark_notifications_read(caller: Writer, given: Read) -> None:
    """Ids that are not yours are passed over."""
    ledger.mark_read(caller.engine, caller.person, given.ids)
