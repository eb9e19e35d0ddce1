"""What votes, experts and the digest leave for later: buttons' offers, and jobs."""

from datetime import date, datetime

from bot.slack.runtime.offers import Contribution, Offer
from bot.slack.runtime.tasks import ChannelTask, Task
from rag.jobs.queue import Lane


class OnATurn(Offer):
    turn_id: int
    channel: str


class Vote(OnATurn):
    kind = "vote"
    helpful: bool
    private_to: str | None = None
    """The asker, if the question was not asked in the open."""
    ts: str = ""
    thread_ts: str | None = None
    """With `ts`, the question's message."""


class SayWhy(OnATurn):
    kind = "say-why"


class AskAPerson(OnATurn):
    kind = "ask-a-person"


class Verify(OnATurn, Contribution):
    kind = "verify"
    slow = True
    ts: str | None = None
    """The reply. By default, the clicker's last one since the question."""


class OnAVerifiedAnswer(Offer):
    document_id: int


class StillRight(OnAVerifiedAnswer):
    kind = "still-right"


class ChangeVerified(OnAVerifiedAnswer):
    kind = "change-verified"


class RemoveVerified(OnAVerifiedAnswer):
    kind = "remove-verified"


class ForOnePerson(Task):
    user: str

    @property
    def addressee(self) -> str:
        return self.user


class TagExperts(ForOnePerson):
    kind = "tag-experts"
    turn_id: int
    experts: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.turn_id}"


class OfferToVerify(ForOnePerson):
    """Someone has replied in a thread where the experts were asked."""

    kind = "offer-to-verify"
    turn_id: int
    ts: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.turn_id}:{self.ts}"


class FollowMessage(ChannelTask):
    """A verified reply has been edited or deleted."""

    kind = "follow-verified"
    lane = Lane.MESSAGES
    ts: str


class WithdrawQuestion(ChannelTask):
    """A question has been edited or deleted. Slack is asked what is left of it."""

    kind = "withdraw-question"
    ts: str
    user: str = ""
    old: str = ""


class AskForReview(Task):
    kind = "ask-for-review"
    document_id: int
    due: datetime

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.document_id}:{self.due.isoformat()}"


class SendDigest(ForOnePerson):
    kind = "send-digest"
    lane = Lane.BULK
    monday: date
    """The day after the week that it covers."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.user}:{self.monday}"


class SendFeedback(ForOnePerson):
    kind = "send-feedback"
    lane = Lane.READ
    vault_id: int
    trigger: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.vault_id}:{self.trigger}"
