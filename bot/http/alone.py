"""The API on its own, for a team that has no Slack."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from bot.http import monitoring
from bot.http.app import application
from bot.http.backend import Backend, WithoutSlack
from bot.http.serving import Address, serving
from bot.monitoring.readiness import Readiness
from rag.engine import Engine
from rag.errors import ModelError, SyncBotError
from rag.outbound import destinations
from rag.settings import Settings
from rag.store import membership
from rag.upkeep import Upkeep

log = logging.getLogger(__name__)


@contextmanager
def running(engine: Engine, address: Address) -> Iterator[Address]:
    with engine.db.read() as session:
        if workspace := membership.home_workspace(session):
            raise SyncBotError(
                f"This data belongs to the Slack workspace {workspace}, and only Slack can say who "
                "is still in it. Set SLACK_BOT_TOKEN, or use another SYNCBOT_HOME."
            )
    readiness = Readiness(engine)
    routers = monitoring.probes(readiness), monitoring.prometheus(engine, readiness)
    app = application(*routers, backend=Backend(engine, WithoutSlack()))
    with ExitStack() as stack:
        stack.enter_context(engine.vectors.hold())
        upkeep = Upkeep(engine)
        upkeep.start()
        stack.callback(upkeep.stop)
        yield stack.enter_context(serving(app, address, "the API"))


def serve_until_stopped(address: Address) -> None:
    engine = Engine(Settings.load())
    stop = threading.Event()
    with running(engine, address):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        log.info("SLACK_BOT_TOKEN is not set, so only the API is served, from %s.", engine.home)
        for line in destinations(engine):
            log.info("%s", line)
        try:
            engine.warm_up()
        except ModelError as error:
            log.error("%s", error)
        log.info("Ready.")
        stop.wait()
        log.info("Stopping, once the running requests have ended.")
    engine.close()
