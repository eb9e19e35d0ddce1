"""What every handler works with."""

from dataclasses import dataclass

from bot.slack.client.api import Client, Identity
from bot.slack.client.directory import Directory
from bot.slack.runtime.tasks import Task
from rag.engine import Engine
from rag.jobs.queue import JobQueue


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
