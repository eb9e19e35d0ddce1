"""Puts routes together into an application."""

from importlib.util import find_spec

from fastapi import APIRouter, FastAPI, Response

from bot.http import problems
from bot.http.backend import Backend
from bot.http.callers import Reader
from bot.http.middleware import Observed
from bot.http.routes import (
    account,
    annotations,
    documents,
    files,
    history,
    notifications,
    questions,
    requests,
)

_RESOURCES = (account, questions, history, documents, files, annotations, requests, notifications)
_DESCRIPTION = (
    "Answers from your team's documents. A token acts as one person, who can read and change "
    "here what they can in Slack. Under /v1, fields, events and routes are only ever added."
)


def _mcp(caller: Reader) -> Response:
    """The SDK is imported by the first call, so that it adds nothing to start-up."""
    if not find_spec("mcp"):
        raise problems.Problem(404, 'MCP needs an extra on the server: pip install ".[mcp]"')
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
        for resource in _RESOURCES:
            app.include_router(resource.router, responses=problems.RESPONSES)
        app.add_api_route("/mcp", _mcp, methods=["POST"], include_in_schema=False)
    for router in routers:
        app.include_router(router)
    return app
