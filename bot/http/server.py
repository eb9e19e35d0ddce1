"""Runs an application on an address: beside the Slack bot, or alone for a team without Slack."""

import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from bot.http import probes
from bot.http.app import application
from bot.http.callers import Backend, WithoutSlack
from bot.http.probes import Readiness
from rag.connectors import sync
from rag.core.errors import ModelError, NotFoundError, SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.operations import backups
from rag.operations.egress import destinations
from rag.operations.upkeep import Upkeep
from rag.store import membership, sources

log = logging.getLogger(__name__)

Address = tuple[str, int]

_DRAIN_SECONDS = 20


@contextmanager
def serving(app: FastAPI, address: Address, what: str) -> Iterator[Address]:
    """Gives the address that was bound. On leaving, requests under way may finish."""
    try:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise SyncBotError(
            f"Can't listen on {address[0]}:{address[1]}: {error.strerror}. Choose another address."
        ) from None
    # Connections inherit it. Without it, each response on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host, port = listener.getsockname()[:2]
    log.info("Serving %s at http://%s:%s.", what, f"[{host}]" if ":" in host else host, port)
    if not ip_address(host).is_loopback:
        log.warning("Other machines can reach that address. Put a proxy with TLS in front of it.")
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield host, port
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def running(engine: Engine, address: Address) -> Iterator[Address]:
    with engine.db.read() as session:
        if workspace := membership.home_workspace(session):
            raise SyncBotError(
                f"This data belongs to the Slack workspace {workspace}, and only Slack can say who "
                "is still in it. Set SLACK_BOT_TOKEN, or use another SYNCBOT_HOME."
            )
    readiness = Readiness(engine)
    routers = probes.health(readiness), probes.prometheus(engine, readiness)
    app = application(*routers, backend=Backend(engine, WithoutSlack()))
    with ExitStack() as stack:
        stack.enter_context(engine.vectors.hold())
        upkeep = Upkeep(engine)
        stopping, add_job = threading.Event(), upkeep.scheduler.add_job
        add_job(refresh_due_sources, "interval", [engine, stopping.is_set], minutes=1)
        add_job(back_up_if_due, "interval", [engine], minutes=5)
        upkeep.start()
        stack.callback(upkeep.stop)
        stack.callback(stopping.set)
        yield stack.enter_context(serving(app, address, "the API"))


def refresh_due_sources(engine: Engine, is_stopping: Callable[[], bool]) -> None:
    """What fails is recorded with the source, where `syncbot doctor` finds it."""
    with engine.db.read() as session:
        due = sources.due(session)
    for source in due:
        with suppress(NotFoundError):  # it was removed meanwhile
            for _ in sync.refresh(engine, source.id):
                if is_stopping():
                    return
                engine.yield_to_questions()


def back_up_if_due(engine: Engine) -> None:
    try:
        if night := backups.night_due(engine):
            log.info("Backed up to %s.", backups.back_up_nightly(engine, night))
    except SyncBotError as error:
        log.error("%s", error)


def serve_alone(address: Address) -> None:
    engine = Engine(Settings.load())
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with running(engine, address):
        log.warning("SLACK_BOT_TOKEN is not set, so only the API is served, from %s.", engine.home)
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
