"""What notes and requests leave for later: the offers that buttons stand for, and jobs.

Each offer acts on the clicker's own things.
"""

from bot.slack.runtime.offers import Contribution, Offer
from bot.slack.runtime.tasks import MessageTask, Task
from rag.jobs.queue import Lane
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


class KeepNote(MessageTask):
    kind = "keep-note"
    lane = Lane.ANSWER


class KeepUpload(KeepNote):
    kind = "keep-upload"
    lane = Lane.READ


class OnDirectMessage(Task):
    user: str
    channel: str
    ts: str

    @property
    def addressee(self) -> str:
        return self.user


class EditNote(OnDirectMessage):
    kind = "edit-note"
    lane = Lane.ANSWER
    text: str
    as_of: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.channel}:{self.ts}:{self.as_of}"


class DeleteNote(OnDirectMessage):
    kind = "delete-note"

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.channel}:{self.ts}"


class RecheckNote(OnDirectMessage):
    """Its message was not in the history that was read after a gap."""

    kind = "recheck-note"
    lane = Lane.MESSAGES
    run: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.channel}:{self.ts}:{self.run}"


class FollowUp(MessageTask):
    """What the asker alone may be told, after the reply."""

    kind = "follow-up"
    lane = Lane.ANSWER
    helped: bool

    @property
    def key(self) -> str:
        return f"{super().key}:{self.helped}"


class Chore(Task):
    """Work on one stored thing."""

    id: str
    run: str = ""
    """Tells this time from the other times that it needs work."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.id}:{self.run}"


class SendInquiry(Chore):
    kind = "send-inquiry"
    lane = Lane.ANSWER


class Notify(Chore):
    kind = "notify"
    lane = Lane.ANSWER
    user: str

    @property
    def addressee(self) -> str:
        return self.user


class UpdateCard(Chore):
    kind = "update-card"
    user: str

    @property
    def addressee(self) -> str:
        return self.user


class CheckMember(Chore):
    kind = "check-member"


class ForgetUpload(Chore):
    kind = "forget-upload"
