"""Fetches a file that was shared in Slack."""

import time
from typing import Any
from urllib.parse import urlsplit

import httpx

from bot.slack.client.api import Client, SlackRefused, SlackUnavailable, missing_scope
from rag import readers
from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean
from rag.readers.base import MAX_FILE_BYTES, Upload

_SLACK_HOSTS = ("files.slack.com", "files.slack-gov.com")
_CANVAS = "application/vnd.slack-docs"
_TIME_LIMIT_SECONDS = 300
_GONE = "Slack no longer holds its content. Upload it again."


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
        data, content_type = _get(url, client.token or "")
    except httpx.HTTPError as error:
        raise SlackUnavailable(
            f"the download failed ({type(error).__name__}). Try again."
        ) from None
    is_page = "html" in content_type or data[:200].lstrip().lower().startswith(b"<!doctype html")
    if file.get("mimetype") != _CANVAS and len(data) != file.get("size", len(data)):
        raise _sign_in_page() if is_page else SlackUnavailable("it arrived cut short. Try again.")
    if is_page and readers.suffix(name) == ".pdf":
        raise _sign_in_page()
    return Upload(name, data)


def _is_slack(url: str, api_url: str) -> bool:
    """The token goes to Slack's own hosts, and nowhere else."""
    address, api = urlsplit(url), urlsplit(api_url)
    same_server = (address.scheme, address.netloc) == (api.scheme, api.netloc)
    return same_server or (address.scheme == "https" and address.netloc in _SLACK_HOSTS)


def _get(url: str, token: str) -> tuple[bytes, str]:
    deadline, data = time.monotonic() + _TIME_LIMIT_SECONDS, bytearray()
    with httpx.stream("GET", url, headers={"Authorization": f"Bearer {token}"}, timeout=30) as got:
        if got.is_redirect or got.status_code in (401, 403):
            raise _sign_in_page()
        got.raise_for_status()
        for piece in got.iter_bytes():
            data += piece
            if len(data) > MAX_FILE_BYTES or time.monotonic() > deadline:
                raise UnreadableError("its download is too large or too slow. Split the file.")
        return bytes(data), got.headers.get("content-type", "")


def _sign_in_page() -> UnreadableError:
    return UnreadableError(f"Slack sent its sign-in page instead. {missing_scope('files:read')}")
