"""The application: its routes, and around each request an id, a size limit, a log and a metric."""

import logging
import secrets
import time
from http import HTTPMethod
from importlib.util import find_spec

from fastapi import APIRouter, FastAPI, Response
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot import monitoring
from bot.http import problems
from bot.http.callers import Backend, Reader
from bot.http.problems import Problem, explained
from bot.http.routes import documents, files, questions, requests

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2 * 2**20
"""A route that takes files raises `request.state.max_body_bytes`, once it knows the caller."""
_POLLED = {"/healthz", "/readyz", "/metrics", "/slack/events"}
_CLIENT_LEFT = 499
_ROUTERS = (
    documents.account_router,
    questions.router,
    questions.history_router,
    documents.router,
    files.router,
    files.annotations_router,
    requests.router,
    requests.notifications_router,
)
_DESCRIPTION = (
    "Answers from your team's documents. A token acts as one person, who can read and change "
    "here what they can in Slack. Under /v1, fields, events and routes are only ever added."
)


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, status = secrets.token_hex(8), time.monotonic(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers["X-Request-Id"] = request_id
                headers["Cache-Control"] = "no-store"
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        with monitoring.log_fields(request=request_id):
            try:
                await self._app(scope, _limited(scope, receive), send_with_headers)
            except ClientDisconnect:
                pass
            except Exception as error:
                response = explained(error).response()
                if not status:
                    await response(scope, receive, send_with_headers)
            finally:
                _record(scope, status or _CLIENT_LEFT, time.monotonic() - started)


def _limited(scope: Scope, receive: Receive) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > (most := scope.get("state", {}).get("max_body_bytes", MAX_BODY_BYTES)):
            raise Problem(413, f"The body is over the limit of {most // 2**20} MB. Send less.")
        return message

    return receive_within_limit


def _record(scope: Scope, status: int, seconds: float) -> None:
    """By the route's pattern: the path and query as sent may hold anything."""
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
    monitoring.REQUESTS.labels(method, route, status).observe(seconds)
    if route not in _POLLED or status >= 400:
        caller = scope.get("state", {}).get("log_fields", {})
        with monitoring.log_fields(route=route, status=status, ms=round(1000 * seconds), **caller):
            log.info("%s %s", method, route)


def _mcp(caller: Reader) -> Response:
    """The SDK is imported by the first call, so that it adds nothing to start-up."""
    if not find_spec("mcp"):
        raise Problem(404, 'MCP needs an extra on the server: pip install ".[mcp]"')
    from bot.http.mcp import Exchange

    return Exchange(caller)


def application(*routers: APIRouter, backend: Backend | None = None) -> FastAPI:
    """With a `backend`, it has the API as well as those routers."""
    app = FastAPI(
        title="SyncBot",
        version="1",
        description=_DESCRIPTION,
        openapi_url="/openapi.json" if backend else None,
        docs_url=None,  # both pages would load their scripts from other sites
        redoc_url=None,
        # It would hand exceptions' messages to any exporter that a library has set up.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
        # Else a DELETE of a conversation whose id is left empty would lead on to all of them.
        redirect_slashes=False,
    )
    app.add_middleware(Observed)
    problems.install(app)
    if backend:
        app.state.backend = backend
        for router in _ROUTERS:
            app.include_router(router, responses=problems.RESPONSES)
        app.add_api_route("/mcp", _mcp, methods=["POST"], include_in_schema=False)
    for router in routers:
        app.include_router(router)
    return app
