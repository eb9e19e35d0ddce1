"""Says when something stops working and when it works again, and nothing in between."""

import logging
import threading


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
