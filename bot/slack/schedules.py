"""Turns what is due into jobs. A job's key holds its date, so each is done once."""

from datetime import date, timedelta

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.context import Bot
from bot.slack.tasks import CheckFiles, RefreshSource, Sweep
from rag.store import mirrors, sources
from rag.store.tables import now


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


def queue_daily_pass(bot: Bot, day: date | None = None) -> None:
    run = str(day or now().date())
    with bot.engine.db.read() as session:
        channels = mirrors.channels_to_check(session)
    for channel in sorted(channels):
        bot.enqueue(Sweep(channel=channel, run=run))
    bot.enqueue(CheckFiles(run=run))
