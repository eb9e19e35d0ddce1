"""What answers leave for later: the offers that buttons stand for, and jobs."""

from typing import Literal

from bot.slack.runtime.offers import Offer
from bot.slack.runtime.tasks import Interaction, MessageTask, Reply, Task
from rag.jobs.queue import Lane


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


class Volunteer(Reply):
    """To a question that was put to the channel. Unless the bot is sure, nothing is said."""

    kind = "volunteer"


class LookAgainForStream(MessageTask):
    """Slack never said whether it began, so it may yet appear beside the answer."""

    kind = "look-again-for-stream"
    lane = Lane.MESSAGES
    opening: str


class Stop(Task):
    """The agent view's Stop button."""

    kind = "stop"
    event_id: str
    user: str
    channel: str
    thread: str
    streams: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.event_id}"

    @property
    def addressee(self) -> str:
        return self.user


class Listen(MessageTask):
    """To the clips of a message."""

    kind = "listen"
    lane = Lane.ANSWER


class Heard(MessageTask):
    kind = "heard"


class SendFile(Interaction):
    """A cited page or its whole file, to the person who clicked."""

    kind = "send-file"
    lane = Lane.READ  # a scan is read again to be highlighted, which must hold up no question
    answer_id: str
    n: int
    what: Literal["page", "original", "rows"]

    @property
    def key(self) -> str:
        return f"{super().key}:{self.n}:{self.what}"


class SuggestPrompts(Task):
    kind = "suggest-prompts"
    event_id: str
    user: str
    channel: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.event_id}"

    @property
    def addressee(self) -> str:
        return self.user
