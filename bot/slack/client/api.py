"""Slack's Web API and its file downloads, with failures sorted by what to do about them."""

import io
import logging
import time
from collections.abc import Callable, Iterator
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from rag import readers
from rag.core.errors import SyncBotError, Unavailable, UnreadableError
from rag.core.settings import Settings
from rag.core.text.encoding import clean
from rag.jobs.workers import RetryLater
from rag.readers.base import MAX_FILE_BYTES, Upload

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30
_WAITS_AT_START = (1, 2, 4, 8, 15)
CLOCK_DRIFT_SECONDS = 600
_LONGEST_EDIT_BYTES = 4000  # the reference says characters
_SLACKS_OWN_USERS = ("USLACKBOT", "USLACK")
_WRITTEN_BY_A_PERSON = (None, "file_share", "thread_broadcast")
_PASSING_FAULTS = {
    *("internal_error", "fatal_error", "service_unavailable", "request_timeout"),
    *("team_added_to_org", "org_login_required"),  # while a workspace moves to Enterprise Grid
}
_BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_SLACK_HOSTS = (
    "files.slack.com",
    "files-origin.slack.com",
    "slack-files.com",
    "files.slack-gov.com",
)
_MOST_REDIRECTS = 3
_UPLOAD_SECONDS = 120
_CANVAS = "application/vnd.slack-docs"
_TIME_LIMIT_SECONDS = 300
_GONE = "Slack no longer holds its content. Upload it again."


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

    def chat_update(self, *, text: str | None = None, **arguments: Any) -> SlackResponse:
        """Only the notification's text is cut. The blocks hold the message."""
        cut = text and text.encode()[:_LONGEST_EDIT_BYTES].decode(errors="ignore")
        return super().chat_update(text=cut, **arguments)

    def conversations_history(
        self, *, latest: str | None = None, **arguments: Any
    ) -> SlackResponse:
        """Always from the newest end. With `oldest` alone, Slack would begin at the other."""
        latest = latest or f"{time.time() + CLOCK_DRIFT_SECONDS:.6f}"
        return super().conversations_history(latest=latest, **arguments)


def _sorted(method: str, response: Any) -> Exception:
    if not isinstance(response, SlackResponse):  # the body was not JSON
        return SlackUnavailable(f"Slack gave no proper answer to {method}. Try again.")
    code = str(response.get("error"))
    if response.status_code == 429 or code in ("ratelimited", "rate_limited"):
        return RetryLater(_seconds(header(response, "retry-after")))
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


def is_by_a_person(message: dict[str, Any]) -> bool:
    by_a_user = message.get("user") not in (None, *_SLACKS_OWN_USERS) and not message.get("bot_id")
    return by_a_user and message.get("subtype") in _WRITTEN_BY_A_PERSON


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


def file_info(client: Client, file_id: str) -> dict[str, Any]:
    """Asked for anew, because events from shared channels hold only a stub."""
    try:
        return dict(client.files_info(file=file_id)["file"])
    except SlackRefused as error:
        if error.code in ("file_deleted", "file_not_found"):
            raise UnreadableError(_GONE) from None
        raise


def file_name(file: dict[str, Any]) -> str:
    name = " ".join(clean(file.get("name") or file.get("title") or file["id"]).split())
    return f"{name}.html" if file.get("mimetype") == _CANVAS else name


def download(client: Client, file: dict[str, Any]) -> Upload:
    """Takes the file as `files.info` describes it."""
    name, url = file_name(file), file.get("url_private_download") or file.get("url_private")
    if file.get("is_external"):
        raise UnreadableError("it is a link to another service. Download it and attach the file.")
    if not url or file.get("mode") in ("tombstone", "hidden_by_limit"):
        raise UnreadableError(_GONE)
    if not _is_slack(url, client.base_url):
        raise UnreadableError("it is not stored by Slack. Download it and attach the file.")
    readers.check_readable(name, file.get("size", 0))
    try:
        data, headers = _get(url, client)
    except httpx.HTTPError as error:
        raise SlackUnavailable(
            f"the download failed ({type(error).__name__}). Try again."
        ) from None
    is_page = "html" in headers.get("content-type", "")
    is_page |= data[:200].lstrip().lower().startswith(b"<!doctype html")
    if file.get("mimetype") != _CANVAS and len(data) != file.get("size", len(data)):
        if is_page:
            raise _sign_in_page()
        # Slack serves a clip as a converted copy. httpx has checked any length that was announced.
        if "content-length" not in headers and "transfer-encoding" not in headers:
            raise SlackUnavailable("it arrived cut short. Try again.")
    if is_page and readers.suffix(name) == ".pdf":
        raise _sign_in_page()
    return Upload(name, data)


def upload(client: Client, name: str, data: bytes) -> str:
    """Gives the file's id. Nobody sees it until `files.completeUploadExternal` shares it."""
    slot = client.files_getUploadURLExternal(filename=name, length=len(data))
    try:
        httpx.post(slot["upload_url"], content=data, timeout=_UPLOAD_SECONDS).raise_for_status()
    except httpx.HTTPError as error:
        raise SlackUnavailable(
            f"The upload to Slack failed ({type(error).__name__}). Try again."
        ) from None
    return str(slot["file_id"])


def _is_slack(url: str, api_url: str) -> bool:
    """The token goes to Slack's own hosts, and nowhere else."""
    address, api = urlsplit(url), urlsplit(api_url)
    same_server = (address.scheme, address.netloc) == (api.scheme, api.netloc)
    return same_server or (address.scheme == "https" and address.netloc in _SLACK_HOSTS)


def _get(url: str, client: Client) -> tuple[bytes, httpx.Headers]:
    """Enterprise Grid redirects to a second file host, which wants the token too."""
    deadline, data = time.monotonic() + _TIME_LIMIT_SECONDS, io.BytesIO()
    headers = {"Authorization": f"Bearer {client.token}"}
    for _ in range(1 + _MOST_REDIRECTS):
        with httpx.stream("GET", url, headers=headers, timeout=30) as got:
            if got.next_request and _is_slack(url := str(got.next_request.url), client.base_url):
                continue
            if got.is_redirect or got.status_code in (401, 403):
                raise _sign_in_page()
            got.raise_for_status()
            for piece in got.iter_bytes():
                data.write(piece)
                if data.tell() > MAX_FILE_BYTES or time.monotonic() > deadline:
                    raise UnreadableError("its download is too large or too slow. Split the file.")
            return data.getvalue(), got.headers  # which makes no copy
    raise SlackUnavailable("Slack redirected its download too often. Try again.")


def _sign_in_page() -> UnreadableError:
    return UnreadableError(f"Slack sent its sign-in page instead. {missing_scope('files:read')}")
