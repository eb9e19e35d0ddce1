"""A serving process's log, as text or JSON, and its Prometheus metrics.

No metric's label names a person, a vault or a document.
"""

import json
import logging
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.jobs.queue import Job, Lane
from rag.jobs.workers import RetryLater, describe
from rag.operations import backups, incidents
from rag.operations.incidents import Kind
from rag.store.tables import DocumentRow, JobRow, TurnRow, now

_DETAILS = re.compile(r"\s*[(:{].*", re.DOTALL)
_fields: ContextVar[Mapping[str, object]] = ContextVar("log_fields")
log = logging.getLogger(__name__)

_SECONDS = (0.05, 0.25, 0.5, 1, 2, 3, 5, 10, 30, 120)
_MOST_TURNS_COUNTED = 50_000

_process = CollectorRegistry()
ProcessCollector(registry=_process)
REQUESTS = Histogram(
    "syncbot_http_request_seconds",
    "HTTP requests that this process served.",
    ["method", "route", "status"],
    buckets=_SECONDS,
    registry=_process,
)
_JOBS = Histogram(
    "syncbot_job_seconds",
    "Attempts at jobs that this process ran. The kind `reply` is an answer in Slack.",
    ["kind", "outcome"],
    buckets=_SECONDS,
    registry=_process,
)


@contextmanager
def log_fields(**values: object) -> Iterator[None]:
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


def configure_logs(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=settings.syncbot_log_format == "json"))
    logging.basicConfig(force=True, handlers=[handler], level=logging.WARNING)
    logging.captureWarnings(True)
    for package in ("bot", "rag"):
        logging.getLogger(package).setLevel(logging.INFO)


@contextmanager
def observing(running: Job) -> Iterator[None]:
    """Times one attempt, and names the job on its log lines."""
    started, outcome = time.monotonic(), "failed"
    try:
        with log_fields(job=running.id, kind=running.kind):
            yield
        outcome = "done"
    except RetryLater:
        outcome = "postponed"
        raise
    finally:
        _JOBS.labels(running.kind, outcome).observe(time.monotonic() - started)


def exposition(engine: Engine, checks: Mapping[str, bool]) -> bytes:
    return generate_latest(_process) + generate_latest(_State(engine, checks))


class _State(Collector):
    """Read at each scrape. What comes from the database is the same in every process."""

    def __init__(self, engine: Engine, checks: Mapping[str, bool]) -> None:
        self._engine, self._checks = engine, checks

    def collect(self) -> Iterator[Metric]:
        settings = self._engine.settings
        yield _by("check", "syncbot_ready", "1 for each check of /readyz that holds.", self._checks)
        if server := self._engine.vectors.server:
            meaning = "0 while the Chroma server is down, and vectors are searched in SQL."
            yield GaugeMetricFamily("syncbot_chroma_up", meaning, server.is_up())
        try:
            free = shutil.disk_usage(self._engine.home).free
            yield GaugeMetricFamily("syncbot_disk_free_bytes", "Under the data folder.", free)
            with self._engine.db.read() as session:
                stored = [*_queue(session), *_contents(session), _incidents(session)]
            yield from stored
            newest = max((at.timestamp() for at, _ in backups.listing(settings)), default=0)
            meaning = "When the newest backup in this machine's backup folder was made, or 0."
            yield GaugeMetricFamily("syncbot_last_backup_timestamp_seconds", meaning, newest)
        except (OSError, SQLAlchemyError, SyncBotError) as error:  # the rest matters most now
            log.warning("Some metrics are left out: %s", describe(error))


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def _queue(session: Session) -> Iterator[Metric]:
    at, none = now(), {lane.value: 0.0 for lane in Lane}
    by_lane = select(JobRow.lane, func.count()).group_by(JobRow.lane)
    for state, meaning in (("open", "Jobs waiting or running."), ("failed", "Jobs set aside.")):
        counts = dict(session.execute(by_lane.where(JobRow.state == state)).all())
        yield _by("lane", f"syncbot_jobs_{state}", meaning, none | counts)
    due = select(JobRow.lane, func.min(JobRow.run_at)).group_by(JobRow.lane)
    oldest = session.execute(due.where(JobRow.state == "open", JobRow.run_at <= at))
    waits = {lane: (at - since).total_seconds() for lane, since in oldest}
    meaning = "How long the oldest job that is due has waited for a worker."
    yield _by("lane", "syncbot_queue_wait_seconds", meaning, none | waits)


def _incidents(session: Session) -> Metric:
    kinds = [incident.kind for incident in incidents.ongoing(session)]
    counts = {kind.value: kinds.count(kind.value) for kind in Kind}
    return _by("kind", "syncbot_incidents", "Troubles that are going on now.", counts)


def _contents(session: Session) -> Iterator[Metric]:
    kinds = session.execute(select(DocumentRow.kind, func.count()).group_by(DocumentRow.kind))
    yield _by("kind", "syncbot_documents", "In all vaults.", dict(kinds.all()))
    newest = session.scalar(select(func.max(TurnRow.id))) or 0
    recent = select(TurnRow.answer["status"].as_string()).where(
        TurnRow.id > newest - _MOST_TURNS_COUNTED,  # spares a scan of years of them
        TurnRow.created_at > now() - timedelta(hours=1),
    )
    statuses = list(session.scalars(recent))
    counts = {status: statuses.count(status) for status in ("answered", "not_found")}
    yield _by("status", "syncbot_questions_last_hour", "From Slack and the API.", counts)
