"""The real listeners and handlers, without a socket, a stored queue, workers or upkeep.

Jobs run in the test's own thread when it waits, so hundreds of steps cost no polling, and
nothing changes the database in between.
"""

import json
import threading
from collections import deque

from slack_bolt import BoltRequest

from bot.slack.app.dispatch import HANDLERS, build_app
from bot.slack.app.server import _handle
from bot.slack.client.api import Client, Identity
from bot.slack.client.directory import Directory
from bot.slack.runtime.context import Bot
from rag.core.settings import Settings
from rag.engine import Engine
from rag.jobs.queue import Job, JobQueue
from rag.store import membership

KINDS = {kind.kind: kind for kind in HANDLERS}


class QueueInMemory(JobQueue):
    def __init__(self, db):
        super().__init__(db)
        self.jobs = deque()

    def add(self, key, kind, lane, payload):
        self.jobs.append(Job(0, key, kind, payload, notes={}, attempts=1))
        return True

    def note(self, job, **notes):
        job.notes = job.notes | notes


class InStep:
    connected = True

    def __init__(self, slack):
        self._slack, self._settled = slack, 0
        self.engine = Engine(Settings.load())
        client = Client(self.engine.settings)
        me = Identity.of(client.auth_test())
        with self.engine.db.write() as session:
            membership.claim_workspace(session, me.workspace)
        queue = QueueInMemory(self.engine.db)
        self.bot = Bot(self.engine, queue, client, me, Directory(client, me))
        self._app = build_app(self.bot, None)
        slack.rate_limits.enabled = False
        slack.deliver_through(self)

    def send(self, delivery, attempt):
        threading.Thread(target=self._dispatch, args=(delivery, attempt), daemon=True).start()
        return True

    def _dispatch(self, delivery, attempt):
        response = self._app.dispatch(BoltRequest(body=delivery.payload, mode="socket_mode"))
        if response.status == 200:
            attempt.acknowledge(json.loads(response.body or "{}"))

    def wait_until_idle(self):
        done = set()
        while job := self._next_job():
            if job.key not in done:
                done.add(job.key)
                _handle(self.bot, KINDS[job.kind], job)

    def _next_job(self):
        while self._settled < len(self._slack.deliveries):
            self._slack.deliveries[self._settled].done.wait()
            self._settled += 1
        return self.bot.queue.jobs.popleft() if self.bot.queue.jobs else None
