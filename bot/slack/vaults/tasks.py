"""The jobs that keep vaults in step with channels and sources."""

from typing import Literal

from bot.slack.runtime.tasks import ChannelTask, Followed, RepeatedTask, Task
from rag.jobs.queue import Lane


class Greet(ChannelTask):
    kind = "greet"


class MoveChannel(ChannelTask):
    kind = "move-channel"
    new_id: str


class ForgetChannel(ChannelTask):
    kind = "forget-channel"


class Announce(ChannelTask):
    kind = "announce"
    vault_id: int
    what: Followed
    change: Literal["on", "off", "stopped"]


class SyncThread(ChannelTask):
    kind = "sync-thread"
    lane = Lane.MESSAGES
    thread: str


class ForgetFile(Task):
    kind = "forget-file"
    lane = Lane.MESSAGES
    file_id: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.file_id}"


class Sweep(RepeatedTask):
    kind = "sweep"
    lane = Lane.MESSAGES
    channel: str

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.channel}:{self.run}"


class CheckFiles(RepeatedTask):
    kind = "check-files"
    lane = Lane.BULK

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.run}"


class AddPostedFile(RepeatedTask):
    kind = "add-posted-file"
    lane = Lane.READ
    vault_id: int
    channel: str
    thread: str
    user: str
    file_id: str

    @property
    def key(self) -> str:
        return f"{AddPostedFile.kind}:{self.vault_id}:{self.file_id}:{self.run}"


class BackfillFile(AddPostedFile):
    """An earlier file, which must not hold up today's."""

    kind = "backfill-file"
    lane = Lane.BULK


class RefreshSource(RepeatedTask):
    kind = "refresh-source"
    lane = Lane.BULK
    source_id: int
    reply_to: tuple[str, str] | None = None
    """The channel and the person who asked for it."""
    redraw_for: str | None = None
    """Whose Home tab is to show the outcome."""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.source_id}:{self.run}"


class ReadPage(RefreshSource):
    """One page that someone is waiting for."""

    kind = "read-page"
    lane = Lane.READ
