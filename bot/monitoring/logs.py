"""A serving process's log: one line an event, as text or as JSON."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from rag.core.settings import Settings
from rag.jobs.workers import describe

_DETAILS = re.compile(r"\s*[(:{].*", re.DOTALL)
_fields: ContextVar[Mapping[str, object]] = ContextVar("log_fields")


@contextmanager
def fields(**values: object) -> Iterator[None]:
    """Adds them to every line that is logged meanwhile. They must not be people's words."""
    token = _fields.set({**_fields.get({}), **values})
    try:
        yield
    finally:
        _fields.reset(token)


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, more = record.getMessage(), dict(_fields.get({}))
        if record.name.startswith(("slack_sdk", "slack_bolt")):
            message = _DETAILS.sub("", message)  # which may be a whole event
        # Libraries log whole exceptions, whose messages may hold people's words.
        if record.exc_info and record.exc_info[1]:
            more["error"] = describe(record.exc_info[1])
        if self._as_json:
            level = record.levelname.lower()
            line = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps(line | more, default=str)
        pairs = "".join(f" {name}={value}" for name, value in more.items())
        return " ".join(f"{time} {record.levelname} {record.name}: {message}{pairs}".splitlines())


def configure(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=settings.syncbot_log_format == "json"))
    logging.basicConfig(force=True, handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for package in ("bot", "rag"):
        logging.getLogger(package).setLevel(logging.INFO)
