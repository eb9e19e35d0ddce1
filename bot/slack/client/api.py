"""Slack's Web API, with failures sorted by what to do about them."""

import logging
import time
from collections.abc import Callable, Iterator
from http.client import HTTPException
from typing import Any, NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from rag.core.errors import SyncBotError, Unavailable
from rag.core.settings import Settings
from rag.jobs.workers import RetryLater

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 15
_WAITS_AT_START = (1, 2, 4, 8, 15)
_PASSING_FAULTS = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}
_BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}


class SlackUnavailable(Unavailable):
    """Trying again may work. The call may also have gone through."""


class SlackRefused(SyncBotError):
    """Trying again would not help."""

    def __init__(self, method: str, code: str, needed: str = "") -> None:
        self.code = code
        if code == "missing_scope":
            message = missing_scope(needed)
        elif code in _BAD_TOKEN:
            message = f"Slack refused the token ({code}). Copy it again from the app's settings."
        else:
            message = f"Slack refused {method} ({code})."
        super().__init__(message)


def missing_scope(scope: str) -> str:
    return f"The Slack app lacks the scope {scope}. An admin has to add it and reinstall the app."


class Client(WebClient):
    """Never repeats a call by itself, as that could post twice. Jobs do the retrying."""

    def __init__(self, settings: Settings) -> None:
        if not settings.slack_bot_token:
            raise SyncBotError(
                "SLACK_BOT_TOKEN is not set. Create the app with `syncbot slack manifest`, "
                "install it, and put its Bot User OAuth Token (xoxb-...) into .env."
            )
        token, url = settings.slack_bot_token.get_secret_value(), settings.slack_api_url
        super().__init__(token, url.rstrip("/") + "/", _TIMEOUT_SECONDS, retry_handlers=[])

    def api_call(self, api_method: str, **arguments: Any) -> SlackResponse:
        try:
            return super().api_call(api_method, **arguments)
        except SlackApiError as error:
            raise _sorted(api_method, error.response) from None
        except (OSError, HTTPException) as error:
            raise SlackUnavailable(
                f"Slack can't be reached ({type(error).__name__}). Check the network."
            ) from None


def _sorted(method: str, response: Any) -> Exception:
    if not isinstance(response, SlackResponse):  # the body was not JSON
        return SlackUnavailable(f"Slack gave no proper answer to {method}. Try again.")
    if response.status_code == 429:
        return RetryLater(_seconds(header(response, "retry-after")))
    code = str(response.get("error"))
    if response.status_code >= 500 or code in _PASSING_FAULTS:
        return SlackUnavailable(f"Slack could not carry out {method}. Try again.")
    return SlackRefused(method, code, response.get("needed", ""))


def _seconds(retry_after: str | None) -> float:
    """A proxy may send a date there, or nothing."""
    return float(retry_after) if retry_after and retry_after.isdecimal() else 1.0


def patiently(call: Callable[[], SlackResponse]) -> SlackResponse:
    """For a call at start-up, which has no job to try it again."""
    for seconds in _WAITS_AT_START:
        try:
            return call()
        except (SlackUnavailable, RetryLater) as error:
            wait = error.seconds if isinstance(error, RetryLater) else seconds
        log.warning("Slack is not available. Trying again in %.0f s.", wait)
        time.sleep(wait)
    try:
        return call()
    except RetryLater:
        raise SlackUnavailable("Slack is limiting calls. Try again in a minute.") from None


def header(response: SlackResponse, name: str) -> str | None:
    return next((value for key, value in response.headers.items() if key.lower() == name), None)


def paged(method: Callable[..., SlackResponse], field: str, **arguments: Any) -> Iterator[Any]:
    """Every item of a listing. Only an empty cursor ends it; a short page does not."""
    cursor = None
    while True:
        response = method(cursor=cursor, **arguments)
        yield from response[field]
        if not (cursor := (response.get("response_metadata") or {}).get("next_cursor")):
            return


class Identity(NamedTuple):
    """Who the bot is."""

    workspace: str
    user_id: str
    enterprise: str | None
    url: str = "https://slack.com/"

    @classmethod
    def of(cls, auth_test: SlackResponse) -> "Identity":
        me = cls(auth_test["team_id"], auth_test["user_id"], auth_test.get("enterprise_id"))
        return me._replace(url=auth_test.get("url") or me.url)
