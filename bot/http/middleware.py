"""Around every request: an id, a limit on its body, a log line and a metric."""

import logging
import secrets
import time
from http import HTTPMethod

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.http.problems import Problem, explained
from bot.monitoring import logs, metrics

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 2 * 2**20
"""A route that takes files raises `request.state.max_body_bytes`, once it knows the caller."""
_POLLED = {"/healthz", "/readyz", "/metrics", "/slack/events"}
_CLIENT_LEFT = 499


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

        with logs.fields(request=request_id):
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
    metrics.REQUESTS.labels(method, route, status).observe(seconds)
    if route not in _POLLED or status >= 400:
        caller = scope.get("state", {}).get("log_fields", {})
        with logs.fields(route=route, status=status, ms=round(1000 * seconds), **caller):
            log.info("%s %s", method, route)
