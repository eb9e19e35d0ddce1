"""Puts the bot together and runs it: over Socket Mode or HTTP, with the API beside it."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from slack_bolt import BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.starlette.handler import to_starlette_response

from bot import monitoring
from bot.http import probes
from bot.http.app import application
from bot.http.callers import Backend
from bot.http.probes import Readiness
from bot.http.problems import unavailable
from bot.http.server import Address as Address
from bot.http.server import serving
from bot.slack.app.dispatch import FEATURES, HANDLERS, build_app
from bot.slack.client.api import Client, Identity, patiently
from bot.slack.client.directory import Directory, SharedDirectory
from bot.slack.client.manifest import EVENTS_PATH
from bot.slack.ops import catch_up
from bot.slack.runtime import responses, tasks
from bot.slack.runtime.context import Bot
from bot.slack.runtime.renderer import zone_named
from rag.access.scopes import Member
from rag.citations import checker
from rag.connectors.slack_export import OWN_USER_FACT
from rag.core.errors import ModelError, SyncBotError
from rag.core.i18n import speaking
from rag.core.settings import Settings
from rag.engine import Engine
from rag.holdings import Profile
from rag.jobs.queue import Job, JobQueue
from rag.jobs.workers import RetryLater, Workers
from rag.operations.egress import destinations
from rag.operations.upkeep import Upkeep
from rag.store import membership
from rag.store.tables import FactRow

_UNKNOWN = "Slack can't be asked just now what you may read. Try again."
NO_APP_TOKEN = (
    "SLACK_APP_TOKEN is not set. Under the app's Basic Information, generate an app-level token "
    "(xapp-...) with the scope connections:write, and put it into .env."
)
_THREADS_FOR_EVENTS = 40
# The SDK pings every 10 s, but gives a silent connection up only after 40.
_SILENT_SECONDS = 25
log = logging.getLogger(__name__)

# After each call to the database or the network, a listener waits this long for a busy thread.
_SWITCH_SECONDS = 0.001


class SlackPeople:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory

    def member(self, user_id: str) -> Member | None:
        with _denying_when_unknown():
            member = self._directory.member(user_id)
        return member and replace(member, is_colleague=_denying_when_unknown()(member.is_colleague))

    def profile(self, user_id: str) -> Profile:
        with _denying_when_unknown():
            known = self._directory.profile(user_id)
        return Profile(known.name, zone_named(known.zone))


@contextmanager
def _denying_when_unknown() -> Iterator[None]:
    try:
        yield
    except RetryLater as wait:
        raise unavailable(_UNKNOWN, wait.seconds) from None
    except SyncBotError as error:
        log.warning("%s", error)
        raise unavailable(_UNKNOWN) from None


@contextmanager
def taking_requests(bot: Bot, http: Address | None, api: Address | None = None) -> Iterator[None]:
    """Slack comes in at `http`, or else by Socket Mode. The API is at `api`, or else at `http`."""
    with ExitStack() as stack:
        events = [_events(bot)] if http else []
        checks = {} if http else {"slack": stack.enter_context(_over_socket(bot))}
        readiness = Readiness(bot.engine, **checks)
        if http and api not in (None, http):
            public = application(probes.health(readiness), *events)
            stack.enter_context(serving(public, http, "Slack's events"))
            events = []
        if address := api or http:
            what = "Slack's events and the API" if events else "the API"
            stack.enter_context(serving(api_application(bot, readiness, *events), address, what))
        stack.enter_context(catch_up.watched(bot, checks.get("slack", lambda: True)))
        yield


def api_application(bot: Bot, readiness: Readiness, *more: APIRouter) -> FastAPI:
    routers = probes.health(readiness), probes.prometheus(bot.engine, readiness), *more
    return application(*routers, backend=Backend(bot.engine, SlackPeople(bot.directory)))


@contextmanager
def only_monitoring(bot: Bot, address: Address | None) -> Iterator[None]:
    """For a process that takes nothing from Slack."""
    with ExitStack() as stack:
        if address:
            readiness = Readiness(bot.engine)
            routers = probes.health(readiness), probes.prometheus(bot.engine, readiness)
            stack.enter_context(serving(application(*routers), address, "metrics"))
        yield


@contextmanager
def _over_socket(bot: Bot) -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether it is connected."""
    if not (token := bot.engine.settings.slack_app_token):
        raise SyncBotError(NO_APP_TOKEN)
    try:
        patiently(lambda: bot.client.apps_connections_open(app_token=token.get_secret_value()))
    except SyncBotError as error:
        raise SyncBotError(f"SLACK_APP_TOKEN does not work. {error}") from None
    # The SDK's parser recurses for each read, so small reads overflow it on a backlog.
    app = build_app(bot, None)
    client = SocketModeHandler(app, token.get_secret_value(), receive_buffer_size=2**16).client
    # After an error it would read on in the middle of a frame. A new connection starts afresh.
    client.on_error_listeners.append(lambda error: client.disconnect())

    def is_connected() -> bool:
        answered_at = client.current_session and client.current_session.last_ping_pong_time
        is_silent = answered_at and time.time() - answered_at > _SILENT_SECONDS
        return client.is_connected() and not is_silent

    try:
        client.connect()
        yield is_connected
    finally:
        client.close()


def _events(bot: Bot) -> APIRouter:
    if not (secret := bot.engine.settings.slack_signing_secret):
        raise SyncBotError(
            "SLACK_SIGNING_SECRET is not set. Copy it from the app's Basic Information into .env."
        )
    app, router = build_app(bot, secret.get_secret_value()), APIRouter()
    own_threads = CapacityLimiter(_THREADS_FOR_EVENTS)  # a busy API must not delay an ack

    @router.post(EVENTS_PATH, include_in_schema=False)
    async def from_slack(request: Request) -> Response:
        try:
            parsed = BoltRequest(
                body=(await request.body()).decode(), headers=dict(request.headers)
            )
            response = await to_thread.run_sync(app.dispatch, parsed, limiter=own_threads)
            return to_starlette_response(response)
        except (ValueError, AttributeError, TypeError):  # not what Slack would send
            return Response(status_code=400)

    return router


def _handle(bot: Bot, kind: type[tasks.Task], job: Job) -> None:
    task = kind.model_validate(job.payload)
    locale = bot.directory.locale(task.addressee)
    with monitoring.observing(job), speaking(locale), responses.explaining_scopes(bot, job, task):
        HANDLERS[kind](bot, job, task)


@contextmanager
def running(
    engine: Engine,
    http: Address | None = None,
    api: Address | None = None,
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
            taking_requests(bot, http, api) if listening else only_monitoring(bot, api)
        )
        yield bot


def serve_until_stopped(
    http: Address | None,
    api: Address | None = None,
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
