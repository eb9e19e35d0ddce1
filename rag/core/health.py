"""What this process finds failing: said once when it stops working, and once when it is back."""

import logging
import threading
from typing import NamedTuple

# A refused key or a spent quota won't pass with the next call. Anything else may.
_LASTING_STATUSES = (401, 402, 403, 429, 498)
_FAILURES_IN_A_ROW = 3


class Outage(NamedTuple):
    message: str
    failures: int
    lasting: bool


_lock = threading.Lock()
_failing: dict[str, Outage] = {}


def failed(
    service: str, message: str, cause: Exception | None = None, *, lasting: bool = False
) -> None:
    """`message` goes to the operator, so it names the remedy and holds nobody's text."""
    lasting |= getattr(cause, "status_code", None) in _LASTING_STATUSES
    with _lock:
        failures = _failing[service].failures + 1 if service in _failing else 1
        _failing[service] = Outage(message, failures, lasting)


def worked(service: str) -> None:
    with _lock:
        _failing.pop(service, None)


def current() -> dict[str, str]:
    """The message for each service whose last call failed, unless that may have been chance."""
    with _lock:
        return {
            service: outage.message
            for service, outage in _failing.items()
            if outage.lasting or outage.failures >= _FAILURES_IN_A_ROW
        }


class Fault:
    def __init__(self, log: logging.Logger, subject: str) -> None:
        self._log, self._subject = log, subject
        self._lock = threading.Lock()
        self.cause: str | None = None
        """None while all is well."""

    def begin(self, cause: str) -> None:
        with self._lock:
            if self.cause is None:
                self._log.error("%s is out of order: %s", self._subject, cause)
            self.cause = cause

    def end(self) -> None:
        with self._lock:
            if self.cause is not None:
                self._log.warning("%s works again.", self._subject)
            self.cause = None
