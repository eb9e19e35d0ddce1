"""Opens connections to public addresses only, and ends them at a deadline.

The check is made on the very address that is then connected to, so a name that changes its
answer, or a redirect, gains nothing.
"""

import socket
import ssl
import time
from collections.abc import Callable, Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpcore

from rag.errors import UnreadableError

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
