"""GET requests, bounded in time, size and redirects.

They go through httpcore, which reads no proxy, cookie or .netrc from the environment.
"""

import re
import ssl
import time
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import httpcore
import httpx

from rag.errors import UnreadableError
from rag.readers.base import MAX_FILE_BYTES
from rag.settings import SiteLogin
from rag.sources.guard import Guard, names_host

AGENT = "SyncBot"
MAX_REDIRECTS = 5
MAX_TEXT_BYTES = 20 * 2**20
TIME_LIMIT_SECONDS = 120.0
_LONGEST_URL = 2000
_TIMEOUTS = {"connect": 10.0, "read": 30.0, "write": 10.0}
_REDIRECTS = (301, 302, 303, 307, 308)
_BROKEN = (httpcore.NetworkError, httpcore.ProtocolError, zlib.error)

NEEDS_LOGIN = (
    "Whoever runs SyncBot can give it a login for this host and vault in SYNCBOT_SITE_LOGINS."
)


class StatusError(UnreadableError):
    def __init__(self, status: int) -> None:
        self.status = status
        if status in (401, 403):
            super().__init__(f"the site refused access ({status}). {NEEDS_LOGIN}")
        elif status in (404, 410):
            super().__init__(f"the page does not exist ({status}). Check the address.")
        else:
            super().__init__(f"the site answered with the error {status}. Try again later.")


@dataclass(frozen=True)
class Fetched:
    url: str
    """Where the redirects ended."""
    headers: httpx.Headers
    body: bytes
    unchanged: bool

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", ""))

    @property
    def charset(self) -> str | None:
        found = re.search(r"charset\s*=\s*[\"']?([\w-]+)", self.content_type, re.IGNORECASE)
        return found[1] if found else None


def normalized(address: str) -> str:
    """The address in the one form that identifies its page."""
    try:
        url = httpx.URL(address.strip())
        url = url.copy_with(fragment=None, raw_path=url.raw_path)
        usable = url.scheme in ("http", "https") and url.host and (url.port or 0) in range(2**16)
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable or len(str(url)) > _LONGEST_URL:
        raise UnreadableError("it is not a web address. Write it as https://example.com/page.")
    if url.userinfo:
        raise UnreadableError(f"its address holds a login, which all would see. {NEEDS_LOGIN}")
    return str(url)


def joined(base: str, reference: str) -> str:
    try:
        return normalized(str(httpx.URL(base).join(reference.strip())))
    except (httpx.InvalidURL, ValueError):
        raise UnreadableError("it leads to a malformed address. Check it in a browser.") from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class Fetcher:
    def __init__(self, allowed_hosts: list[str], logins: Mapping[str, SiteLogin]) -> None:
        self._guard, self._logins = Guard(allowed_hosts), logins
        self._pool = httpcore.ConnectionPool(ssl_context=_tls(), network_backend=self._guard)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._pool.close()

    def get(self, url: str, etag: str | None = None, last_modified: str | None = None) -> Fetched:
        self._guard.deadline = time.monotonic() + TIME_LIMIT_SECONDS
        conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        try:
            return self._follow(normalized(url), {k: v for k, v in conditions.items() if v})
        except httpcore.TimeoutException:
            raise UnreadableError("the site took too long to answer. Try again later.") from None
        except _BROKEN as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise UnreadableError(
                    "the site's certificate is not trusted. For a company's own authority, "
                    "set SSL_CERT_FILE."
                ) from None
            raise UnreadableError(
                "the site can't be reached, or broke off. Check the address, or try again later."
            ) from None

    def _follow(self, address: str, conditions: dict[str, str]) -> Fetched:
        first, at_home = httpx.URL(address), True
        for _ in range(MAX_REDIRECTS + 1):
            url = httpx.URL(address)
            at_home &= (url.host, url.port) == (first.host, first.port)
            headers = httpx.Headers(
                {"Host": url.netloc.decode(), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
            )
            headers.update({"Accept": "text/html, */*;q=0.8"} | conditions)
            headers.update(self._login(url) if at_home else {})
            with self._pool.stream(
                "GET", address, headers=headers.raw, extensions={"timeout": _TIMEOUTS}
            ) as response:
                got = httpx.Headers(response.headers)
                if response.status in _REDIRECTS and "location" in got:
                    address = joined(address, got["location"])
                elif response.status == 304 and conditions:
                    return Fetched(address, got, b"", unchanged=True)
                elif response.status == 200:
                    return Fetched(address, got, _body(response.iter_stream(), got), False)
                else:
                    raise StatusError(response.status)
        raise UnreadableError(
            f"it redirects more than {MAX_REDIRECTS} times. Add the address where it ends."
        )

    def _login(self, url: httpx.URL) -> dict[str, str]:
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        # Unencrypted, a secret may cross the operator's own network, and not the internet.
        if url.scheme == "https" or self._guard.allows(host, port):
            for entry, login in self._logins.items():
                if names_host(entry, host, port):
                    return {name: value.get_secret_value() for name, value in login.headers.items()}
        return {}


def _body(pieces: Iterable[bytes], headers: httpx.Headers) -> bytes:
    limit = MAX_TEXT_BYTES if "html" in headers.get("content-type", "") else MAX_FILE_BYTES
    declared = headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    encoding = headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip", "deflate"):
        raise UnreadableError("it is compressed in a way that can't be read. Add it as a file.")
    return collect(pieces, limit, compressed=encoding != "identity")


def collect(pieces: Iterable[bytes], limit: int, *, compressed: bool) -> bytes:
    """Never holds much more than `limit`, however far the pieces would unpack."""
    data, unpacker = bytearray(), zlib.decompressobj(zlib.MAX_WBITS | 32)
    for piece in pieces:
        if unpacker.eof:
            break
        data += unpacker.decompress(piece, limit + 1 - len(data)) if compressed else piece
        if len(data) > limit:
            raise _too_large(limit)
    if compressed and not unpacker.eof:
        raise zlib.error("cut short")
    return bytes(data)


def _too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"it is over the limit of {limit // 2**20} MB. Add a part of it.")
