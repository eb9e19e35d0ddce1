"""Runs an application on an address, in a thread of its own."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from rag.core.errors import SyncBotError

log = logging.getLogger(__name__)

Address = tuple[str, int]

_DRAIN_SECONDS = 20


@contextmanager
def serving(app: FastAPI, address: Address, what: str) -> Iterator[Address]:
    """Gives the address that was bound. On leaving, requests under way may finish."""
    try:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise SyncBotError(
            f"Can't listen on {address[0]}:{address[1]}: {error.strerror}. Choose another address."
        ) from None
    # Connections inherit it. Without it, each response on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host, port = listener.getsockname()[:2]
    log.info("Serving %s at http://%s:%s.", what, f"[{host}]" if ":" in host else host, port)
    if not ip_address(host).is_loopback:
        log.warning("Other machines can reach that address. Put a proxy with TLS in front of it.")
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="http", daemon=True)
    thread.start()
    try:
        yield host, port
    finally:
        server.should_exit = True
        thread.join()
