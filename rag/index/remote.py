"""A Chroma server, which all processes share. While it is away, they search SQL's vectors."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import httpx

from rag.core import health
from rag.core.errors import SyncBotError
from rag.core.health import Fault
from rag.index.embedded import NOT_CHROMAS, client_settings
from rag.store import locks
from rag.store.database import Database

log = logging.getLogger(__name__)

SUBJECT = "Chroma server"
_CHECK_SECONDS = 5.0
_READ_SECONDS, _WRITE_SECONDS = 5.0, 120.0


def _with_port(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.rstrip("/"))
        if parts.scheme in ("http", "https") and parts.hostname:
            usual = "" if parts.port or parts.scheme == "https" else ":8000"
            return parts._replace(netloc=parts.netloc + usual).geturl()
    raise SyncBotError("SYNCBOT_CHROMA_URL must be an address such as http://chroma:8000.")


class ChromaServer:
    def __init__(self, db: Database, url: str) -> None:
        self._db, self._url = db, _with_port(url)
        self.fault = Fault(log, f"The {SUBJECT}")
        self._http = httpx.Client(timeout=_READ_SECONDS)
        self._clients: dict[float, Any] = {}
        self._connecting = threading.Lock()
        self._next_check = 0.0

    def is_up(self) -> bool:
        """Asks it every few seconds, so that one which is down holds up few questions."""
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + _CHECK_SECONDS
            try:
                self._http.get(f"{self._url}/api/v2/heartbeat").raise_for_status()
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                self._failed(error)
            else:
                self.fault.end()
                health.worked(SUBJECT)
        return self.fault.cause is None

    @contextmanager
    def reader(self, timeout: float = _READ_SECONDS) -> Iterator[Any]:
        """The client, or None. A failure inside is logged and no more: SQL can do without it."""
        client = None
        with self._surviving_failure():
            client = self._client(timeout) if self.is_up() else None
        with self._surviving_failure():
            yield client

    @contextmanager
    def writer(self, subject: int | str) -> Iterator[Any]:
        """One process at a time writes a collection, or an older state could be written last."""
        with locks.hold(self._db, f"chroma-{subject}"), self.reader(_WRITE_SECONDS) as client:
            yield client

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        from chromadb.errors import NotFoundError

        try:
            yield
        except (NotFoundError, *NOT_CHROMAS) as error:  # as when a vault was deleted meanwhile
            log.warning("A call to the %s was given up (%s).", SUBJECT, type(error).__name__)
        except Exception as error:
            self._failed(error)

    def _failed(self, error: Exception) -> None:
        self._next_check = time.monotonic() + _CHECK_SECONDS
        cause = (
            f"{type(error).__name__}. Until it is back, the vectors in SQL are searched, which is "
            "slower. Check that it is running, and that SYNCBOT_CHROMA_URL is right."
        )
        self.fault.begin(cause)
        health.failed(SUBJECT, f"The {SUBJECT} does not answer: {cause}")

    def _client(self, timeout: float) -> Any:
        import chromadb

        with self._connecting:
            if timeout not in self._clients:
                client: Any = chromadb.HttpClient(self._url, settings=client_settings())
                client._server._session.timeout = timeout  # it has no setting, and waits for ever
                self._clients[timeout] = client
            return self._clients[timeout]
