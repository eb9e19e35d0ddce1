"""The two ways that Slack reaches the bot."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from slack_bolt.adapter.socket_mode import SocketModeHandler

from bot.slack.context import Bot
from bot.slack.listeners import build_app
from bot.slack.manifest import EVENTS_PATH
from rag.errors import SyncBotError

Address = tuple[str, int]

NO_APP_TOKEN = (
    "SLACK_APP_TOKEN is not set. Under the app's Basic Information, generate an app-level token "
    "(xapp-...) with the scope connections:write, and put it into .env."
)


@contextmanager
def over_socket(bot: Bot) -> Iterator[None]:
    if not (token := bot.engine.settings.slack_app_token):
        raise SyncBotError(NO_APP_TOKEN)
    try:
        bot.client.apps_connections_open(app_token=token.get_secret_value())
    except SyncBotError as error:
        raise SyncBotError(f"SLACK_APP_TOKEN does not work. {error}") from None
    handler = SocketModeHandler(build_app(bot, None), token.get_secret_value())
    try:
        handler.client.connect()
        yield
    finally:
        handler.client.close()


@contextmanager
def over_http(bot: Bot, address: Address) -> Iterator[None]:
    import uvicorn
    from fastapi import FastAPI, Request, Response
    from fastapi.concurrency import run_in_threadpool
    from slack_bolt import BoltRequest
    from slack_bolt.adapter.starlette.handler import to_starlette_response

    if not (secret := bot.engine.settings.slack_signing_secret):
        raise SyncBotError(
            "SLACK_SIGNING_SECRET is not set. Copy it from the app's Basic Information into .env."
        )
    app = build_app(bot, secret.get_secret_value())
    api = FastAPI(openapi_url=None)

    @api.post(EVENTS_PATH)
    async def from_slack(request: Request) -> Response:
        try:
            parsed = BoltRequest(
                body=(await request.body()).decode(), headers=dict(request.headers)
            )
            return to_starlette_response(await run_in_threadpool(app.dispatch, parsed))
        except (ValueError, AttributeError):  # not a body or a timestamp that Slack would send
            return Response(status_code=400)

    try:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise SyncBotError(
            f"Can't listen on {address[0]}:{address[1]}: {error.strerror}. Choose another address."
        ) from None
    server = uvicorn.Server(uvicorn.Config(api, log_config=None, access_log=False))
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
