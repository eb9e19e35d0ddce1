"""The jobs about notes and requests."""

from bot.slack.runtime.tasks import MessageTask, Task
from rag.jobs.queue import Lane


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
