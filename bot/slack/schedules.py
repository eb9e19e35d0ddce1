"""Turns what is due into jobs. A job's key holds its date, so each is done once."""

import random
import time
from datetime import date, timedelta
from pathlib import Path

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.context import Bot
from bot.slack.sources import refresh_source
from bot.slack.tasks import CheckFiles, RefreshSource, Sweep
from rag.jobs.queue import Job, RetryLater
from rag.store import locks, mirrors, sources
from rag.store.tables import SourceRow, now

_SEARCH_FOR_FOLDER_SECONDS = 300


def start(bot: Bot, scheduler: BaseScheduler) -> None:
    scheduler.add_job(queue_due_sources, "interval", [bot], minutes=1)
    soon = now() + timedelta(minutes=5)
    scheduler.add_job(queue_daily_pass, "interval", [bot], hours=1, next_run_time=soon)


def queue_due_sources(bot: Bot) -> None:
    with bot.engine.db.read() as session:
        due = sources.due(session)
    for source in due:
        # With the day in it, a job that was set aside doesn't end the refreshing for good.
        run = f"{source.due_at.isoformat()}:{now().date()}"
        bot.enqueue(RefreshSource(source_id=source.id, run=run))


def refresh_where_it_is(bot: Bot, job: Job, task: RefreshSource) -> None:
    """A folder may be on one machine only, so the others pass its job on for a while."""
    with bot.engine.db.read() as session:
        source = session.get(SourceRow, task.source_id)
    absent = source and source.kind == "folder" and not Path(source.location).is_dir()
    if absent and bot.engine.db.engine.dialect.name != "sqlite":
        bot.queue.note(job, absent_since=job.notes.get("absent_since", time.time()))
        if time.time() < job.notes["absent_since"] + _SEARCH_FOR_FOLDER_SECONDS:
            raise RetryLater(random.uniform(1, 2))  # out of step with this machine's polling
    elif "absent_since" in job.notes:  # a long refresh takes several turns
        bot.queue.note(job, absent_since=time.time())
    with locks.attempt(bot.engine.db, f"source-{task.source_id}") as mine:
        if not mine:  # two crawls of one site would each take the other's progress for their own
            raise RetryLater(5)
        refresh_source(bot, job, task)


def queue_daily_pass(bot: Bot, day: date | None = None) -> None:
    run = str(day or now().date())
    with bot.engine.db.read() as session:
        channels = mirrors.channels_to_check(session)
    for channel in sorted(channels):
        bot.enqueue(Sweep(channel=channel, run=run))
    bot.enqueue(CheckFiles(run=run))
