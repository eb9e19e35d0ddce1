"""What the buttons about notes and requests stand for. Each acts on the clicker's own things."""

from bot.slack.runtime.offers import Contribution, Offer
from rag.notes.records import Findable


class KeepInstead(Offer):
    kind = "keep-instead"
    text: str
    user: str
    channel: str
    ts: str
    thread_ts: str | None


class SearchInstead(Offer):
    kind = "search-instead"
    note_id: int
    channel: str
    ts: str
    thread_ts: str | None


class ForgetNotes(Offer):
    kind = "forget-notes"
    note_ids: tuple[int, ...]
    asks_first: bool = False


class OfferNotes(Offer):
    kind = "offer-notes"
    note_ids: tuple[int, ...]
    offered: bool


class AddUploads(Contribution):
    kind = "add-uploads"
    slow = True
    note_ids: tuple[int, ...]


class BeFound(Offer):
    kind = "be-found"
    how: Findable


class AskColleagues(Offer):
    kind = "ask-colleagues"
    text: str
    asker: str
    named: tuple[str, ...] = ()


class Withdraw(Offer):
    kind = "withdraw-question"
    inquiry_id: str


class OnRequest(Offer):
    request_id: str


class ShowRequest(OnRequest):
    kind = "show-request"


class ShowContext(OnRequest):
    kind = "show-context"


class Approve(OnRequest):
    kind = "approve-request"


class EditAndShare(OnRequest):
    kind = "edit-and-share"


class AddToVault(OnRequest):
    kind = "request-to-vault"
    vault_id: int | None = None
    confirmed_readers: tuple[str, ...] = ()


class Decline(OnRequest):
    kind = "decline-request"


class Revoke(OnRequest):
    kind = "revoke-share"


class Listing(Offer):
    skip: int = 0


class ListNotes(Listing):
    kind = "list-notes"


class ListShares(Listing):
    kind = "list-shares"


class ListRequests(Listing):
    kind = "list-requests"


class MarkRead(Offer):
    kind = "mark-read"
    navigates = True
    ids: tuple[str, ...]


class ShowData(Offer):
    kind = "show-data"


class ExportData(Offer):
    kind = "export-data"
    slow = True


class EraseData(Offer):
    kind = "erase-data"
