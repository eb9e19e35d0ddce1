"""The real listeners and handlers, without a socket, workers or upkeep.

Jobs run in the test's own thread when it waits, so thousands of steps cost no polling, and
nothing changes the database in between.
"""

import json
import threading

from slack_bolt import BoltRequest

from bot.slack.api import Client, Identity
from bot.slack.context import Bot
from bot.slack.directory import Directory
from bot.slack.listeners import build_app
from bot.slack.server import HANDLERS
from rag.engine import Engine
from rag.jobs import JobQueue, Lane
from rag.language import speaking
from rag.settings import Settings
from rag.store import membership

KINDS = {kind.kind: kind for kind in HANDLERS}


class InStep:
    connected = True

    def __init__(self, slack):
        self._slack, self._settled = slack, 0
        self.engine = Engine(Settings.load())
        client = Client(self.engine.settings)
        me = Identity.of(client.auth_test())
        with self.engine.db.write() as session:
            membership.claim_workspace(session, me.workspace)
        self.bot = Bot(self.engine, JobQueue(self.engine.db), client, me, Directory(client, me))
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
        while job := self._next_job():
            task = KINDS[job.kind].model_validate(job.payload)
            with speaking(self.bot.directory.locale(task.addressee)):
                HANDLERS[type(task)](self.bot, job, task)
            self.bot.queue.finish(job)

    def _next_job(self):
        while self._settled < len(self._slack.deliveries):
            self._slack.deliveries[self._settled].done.wait()
            self._settled += 1
        queue = self.bot.queue
        lanes = (lane for lane in Lane if queue.arrived[lane].acquire(blocking=False))
        return next((queue.claim(lane, KINDS, []) for lane in lanes), None)
