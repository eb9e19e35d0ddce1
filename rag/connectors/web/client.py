"""GET requests to public addresses only, bounded in time, size and redirects.

The check is made on the very address that is then connected to, so a name that changes its
answer, or a redirect, gains nothing. httpcore reads no proxy, cookie or .netrc.
"""

import io
import re
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Self

import httpcore
import httpx

from rag.core.errors import UnreadableError
from rag.core.settings import SiteLogin
from rag.readers.base import MAX_FILE_BYTES

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Python calls these global, but they lead to a cloud's or a provider's own machines.
_NOT_PUBLIC = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]


def resolve(host: str, port: int) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def connect(address: str, port: int, timeout: float) -> httpcore.NetworkStream:
    return httpcore.SyncBackend().connect_tcp(address, port, timeout)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        return address in _GLOBAL_UNICAST and address.is_global and not address.teredo
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


def names_host(entry: str, host: str, port: int) -> bool:
    """Whether a setting's HOST or HOST:PORT means this one."""
    shown = f"[{host}]" if ":" in host else host
    return entry.lower() in (host, shown, f"{shown}:{port}")


class Guard(httpcore.NetworkBackend):
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed_hosts = allowed_hosts
        self.deadline = 0.0

    def allows(self, host: str, port: int) -> bool:
        return any(names_host(entry, host, port) for entry in self._allowed_hosts)

    def seconds_left(self, timeout: float | None) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise httpcore.ReadTimeout
        return min(left, timeout or left)

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        try:
            addresses = resolve(host, port)
        except (OSError, UnicodeError):
            raise UnreadableError(f"there is no host {host}. Check the address.") from None
        if not self.allows(host, port) and not all(map(is_public, addresses)):
            raise UnreadableError(
                f"{host} is a private or local address. Whoever runs SyncBot can allow it with "
                "SYNCBOT_ALLOWED_HOSTS."
            )
        for address in addresses:
            try:
                stream = connect(address, port, self.seconds_left(timeout))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
            return _Timed(stream, self.seconds_left)
        raise httpcore.ConnectError


class _Timed(httpcore.NetworkStream):
    """A timeout for each read would let a server that drips bytes hold on for ever."""

    def __init__(
        self, stream: httpcore.NetworkStream, seconds_left: Callable[[float | None], float]
    ) -> None:
        self._stream, self._seconds_left = stream, seconds_left

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._seconds_left(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._seconds_left(timeout))

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        secure = self._stream.start_tls(ssl_context, server_hostname, self._seconds_left(timeout))
        return _Timed(secure, self._seconds_left)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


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
    data, unpacker = io.BytesIO(), zlib.decompressobj(zlib.MAX_WBITS | 32)
    for piece in pieces:
        if unpacker.eof:
            break
        data.write(unpacker.decompress(piece, limit + 1 - data.tell()) if compressed else piece)
        if data.tell() > limit:
            raise _too_large(limit)
    if compressed and not unpacker.eof:
        raise zlib.error("cut short")
    return data.getvalue()


def _too_large(limit: int) -> UnreadableError:
    return UnreadableError(f"it is over the limit of {limit // 2**20} MB. Add a part of it.")
