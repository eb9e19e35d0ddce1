"""Puts the bot together and runs it."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from bot import monitoring
from bot.slack.app import transports
from bot.slack.app.dispatch import FEATURES, HANDLERS
from bot.slack.client.api import Client, Identity, patiently
from bot.slack.client.directory import SharedDirectory
from bot.slack.runtime import oauth_scopes, tasks
from bot.slack.runtime.context import Bot
from rag.citations.grounding import checker
from rag.connectors.slack_export import OWN_USER_FACT
from rag.core.errors import ModelError
from rag.core.i18n import speaking
from rag.core.settings import Settings
from rag.engine import Engine
from rag.jobs.queue import Job, JobQueue
from rag.jobs.workers import Workers
from rag.operations.egress import destinations
from rag.operations.upkeep import Upkeep
from rag.store import membership
from rag.store.tables import FactRow

log = logging.getLogger(__name__)

# After each call to the database or the network, a listener waits this long for a busy thread.
_SWITCH_SECONDS = 0.001


def _handle(bot: Bot, kind: type[tasks.Task], job: Job) -> None:
    task = kind.model_validate(job.payload)
    locale = bot.directory.locale(task.addressee)
    with monitoring.observing(job), speaking(locale), oauth_scopes.explaining(bot, job, task):
        HANDLERS[kind](bot, job, task)


@contextmanager
def running(
    engine: Engine,
    http: transports.Address | None = None,
    api: transports.Address | None = None,
    *,
    listening: bool = True,
) -> Iterator[Bot]:
    """Without `listening` it is a worker, which takes nothing from Slack."""
    client = Client(engine.settings)
    me = Identity.of(patiently(client.auth_test))
    with engine.db.write() as session:
        membership.claim_workspace(session, me.workspace)
        session.merge(FactRow(name=OWN_USER_FACT, value=me.user_id))
    bot = Bot(engine, JobQueue(engine.db), client, me, SharedDirectory(client, me, engine.db))
    workers = Workers(bot.queue, {kind.kind: partial(_handle, bot, kind) for kind in HANDLERS})
    with ExitStack() as stack:
        stack.enter_context(engine.vectors.hold())
        upkeep = Upkeep(engine)
        for feature in FEATURES:
            feature.schedule(bot, upkeep.scheduler)
        for service in (upkeep, workers):
            service.start()
            stack.callback(service.stop)
        # Entered last and so left first: nothing new arrives while the workers finish.
        stack.enter_context(
            transports.listening(bot, http, api)
            if listening
            else transports.only_monitoring(bot, api)
        )
        yield bot


def serve_until_stopped(
    http: transports.Address | None,
    api: transports.Address | None = None,
    *,
    listening: bool = True,
) -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    engine = Engine(Settings.load())
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with running(engine, http, api, listening=listening) as bot:
        log.info("Serving the workspace %s from %s.", bot.me.workspace, engine.home)
        for line in destinations(engine):
            log.info("%s", line)
        try:
            engine.warm_up()
            if engine.settings.writes_answers:
                checker.warm_up()
        except ModelError as error:
            log.error("%s", error)
        log.info("Ready.")
        stop.wait()
        log.info("Stopping, once the running jobs have ended.")
    engine.close()
