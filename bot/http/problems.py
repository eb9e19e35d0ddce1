"""Every failure leaves the API in one shape, with its cause and remedy."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException as RoutingError

from rag.access import refusals
from rag.core.errors import ModelError, NotFoundError, SyncBotError, Unavailable
from rag.jobs.workers import describe

log = logging.getLogger(__name__)

CODES = {
    400: "malformed",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "rate_limited",
    500: "internal",
    503: "unavailable",
}
_OF_THE_FRAMEWORK = {
    400: "The body can't be read. Send JSON in UTF-8.",
    404: "There is no such route. /openapi.json lists them.",
    405: "This route does not take that method. The Allow header names one that it takes.",
}
_SECONDS_TO_RECOVER = 10


class Error(BaseModel):
    code: str = Field(description=f"One of: {', '.join(CODES.values())}.")
    message: str = Field(description="The cause and the remedy. Its wording may change.")


class Failure(BaseModel):
    error: Error


_MEANINGS = {
    "4XX": "The request has to change, or to wait.",
    "5XX": "The server, Slack or a model is at fault.",
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    statuses: {"model": Failure, "description": meaning} for statuses, meaning in _MEANINGS.items()
}
# FastAPI would document a stream's failures as streams.
_AS_JSON = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
BEFORE_A_STREAM: dict[int | str, dict[str, Any]] = {
    statuses: {"content": _AS_JSON, "description": meaning}
    for statuses, meaning in _MEANINGS.items()
}


class Problem(HTTPException):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, message, headers)

    @property
    def failure(self) -> Failure:
        code = CODES.get(self.status_code, "malformed")
        return Failure.model_construct(error=Error.model_construct(code=code, message=self.detail))

    def response(self) -> Response:
        # Written as ASCII, because a message may repeat input that is not valid Unicode.
        body = json.dumps(self.failure.model_dump())
        return Response(body, self.status_code, self.headers, "application/json")


def unavailable(message: str, seconds: float = _SECONDS_TO_RECOVER) -> Problem:
    return Problem(503, message, {"Retry-After": str(round(seconds))})


def explained(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case RoutingError():
            message = _OF_THE_FRAMEWORK.get(error.status_code, error.detail)
            return Problem(error.status_code, message, error.headers)
        case RequestValidationError():
            return Problem(422, " ".join(map(_invalid, error.errors()[:5])))
        case refusals.NoSuchVault():
            return Problem(404, f"{error} GET /v1/vaults lists yours.")
        case refusals.NoSuchDocument():
            return Problem(404, f"{error} See GET /v1/documents.")
        case refusals.RoleNeeded():
            return Problem(403, str(error))
        case refusals.AccessChanged():
            return Problem(409, str(error))
        case refusals.AnnotationsWouldGo():
            return Problem(409, f"{error} Add ?with_annotations=true to agree.")
        case refusals.TooManyQuestions():
            return Problem(429, str(error), {"Retry-After": "60"})
        case NotFoundError():
            return Problem(404, str(error))
        case ModelError():
            log.error("%s", error)
            return unavailable("A model can't be used just now. The server's log says why.")
        case OperationalError() | OSError():
            log.error("The database or the disk can't be used: %s", describe(error))
            return unavailable("The server's storage is out for now. Try again.")
        case Unavailable():
            log.error("%s", error)
            return unavailable("The server's storage is out for now. Try again.")
        case SyncBotError():
            return Problem(422, str(error))
    log.error("The request failed: %s", describe(error))
    return Problem(500, "SyncBot failed. Give its operator this response's X-Request-Id.")


def _invalid(problem: Mapping[str, Any]) -> str:
    is_whole_body = problem["loc"] == ("body",) and problem["type"] != "value_error"
    if is_whole_body or problem["type"] == "json_invalid":
        return "The body has to be a JSON object, sent as Content-Type: application/json."
    where = ".".join(map(str, problem["loc"]))
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}."


def install(app: FastAPI) -> None:
    """What these don't catch, `Observed` does."""

    async def respond(request: Request, error: Exception) -> Response:
        return explained(error).response()

    for kind in (RoutingError, RequestValidationError):
        app.add_exception_handler(kind, respond)
