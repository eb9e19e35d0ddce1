"""The two ways that Slack reaches the bot, and the addresses that a process listens on."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI, Request, Response
from slack_bolt import BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.starlette.handler import to_starlette_response

from bot.http import probes
from bot.http.app import application
from bot.http.callers import Backend
from bot.http.probes import Readiness
from bot.http.server import Address as Address
from bot.http.server import serving
from bot.slack.app.api_people import SlackPeople
from bot.slack.app.listeners import build_app
from bot.slack.client.api import patiently
from bot.slack.client.manifest import EVENTS_PATH
from bot.slack.ops import catch_up
from bot.slack.runtime.context import Bot
from rag.core.errors import SyncBotError

NO_APP_TOKEN = (
    "SLACK_APP_TOKEN is not set. Under the app's Basic Information, generate an app-level token "
    "(xapp-...) with the scope connections:write, and put it into .env."
)
_THREADS_FOR_EVENTS = 40
# The SDK pings every 10 s, but gives a silent connection up only after 40.
_SILENT_SECONDS = 25


@contextmanager
def listening(bot: Bot, http: Address | None, api: Address | None = None) -> Iterator[None]:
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
