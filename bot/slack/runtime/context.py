"""What every handler works with."""

from dataclasses import dataclass

from bot.slack.client.api import Client, Identity
from bot.slack.client.directory import Directory
from bot.slack.runtime.renderer import zone_named
from bot.slack.runtime.tasks import Task
from rag.access.scopes import Audience
from rag.core.people import Person
from rag.engine import Engine
from rag.holdings import Profile
from rag.jobs.queue import JobQueue
from rag.session import Session


@dataclass(frozen=True)
class Bot:
    engine: Engine
    queue: JobQueue
    client: Client
    me: Identity
    directory: Directory

    @property
    def save_emoji(self) -> str:
        return self.engine.settings.syncbot_save_emoji.strip(":")

    def enqueue(self, task: Task) -> None:
        self.queue.add(task.key, task.kind, task.lane, task.model_dump(mode="json"))

    def session(self, audience: Audience, user: str | None = None) -> Session:
        """A question is counted when it arrives, and `ask.questions` looks again at its readers."""
        person = Person(self.me.workspace, user) if user else None
        return Session(self.engine, audience, person, profile=self._profile, counted=True)

    def _profile(self, user: str) -> Profile:
        known = self.directory.profile(user)
        return Profile(known.name, zone_named(known.zone))
