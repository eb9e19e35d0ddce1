"""The buttons for votes, experts and verified answers."""

from bot.slack.runtime.offers import Contribution, Offer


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
