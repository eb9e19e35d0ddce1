"""What the buttons under an answer, and in its proof, stand for."""

from bot.slack.runtime.offers import Offer


class AboutAnswer(Offer):
    answer_id: str
    """An offer with this field never expires, as an answer is to be checkable for good."""


class ShowProof(AboutAnswer):
    kind = "show-proof"
    skip: int = 0


class Retract(AboutAnswer):
    kind = "retract"


class SendOriginal(AboutAnswer):
    kind = "send-original"
    n: int


class Supersede(Offer):
    kind = "supersede"
    vault_id: int
    document_id: int
    undo: bool = False


class MarkOfficial(Offer):
    kind = "mark-official"
    vault_id: int
    document_id: int
    undo: bool = False
