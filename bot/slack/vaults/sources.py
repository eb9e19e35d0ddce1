"""Web addresses added from Slack, and the jobs that keep all sources current."""

import logging
import random
import re
import time
from contextlib import suppress
from datetime import date, timedelta

from apscheduler.schedulers.base import BaseScheduler

from bot.slack import phrases
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Part, bold, messages, say
from bot.slack.runtime import consent
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import AddSource, Outcome
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Command, Interaction, RedrawHome
from bot.slack.vaults.tasks import CheckFiles, ReadPage, RefreshSource, Sweep
from rag.connectors import sync
from rag.connectors.web.client import normalized
from rag.core.errors import NotFoundError, UnreadableError
from rag.core.i18n import speaking, spoken_cause
from rag.core.people import Role
from rag.core.results import Addition
from rag.jobs.queue import Job, RetryLater
from rag.store import locks, membership, mirrors, sources, vaults
from rag.store.tables import SourceRow, now

log = logging.getLogger(__name__)

_TURN_SECONDS = 30.0
_ADDRESS = re.compile(
    r"(?P<site>site\s+)?<?(?P<url>https?://[^\s<>|]+)(?:\|[^<>]*>|>)?\s*"
    r"(?P<title>[^|]*)\|?(?P<description>.*)",
    re.DOTALL | re.IGNORECASE,
)


def add_command(bot: Bot, command: Command) -> list[Part]:
    if not (found := _ADDRESS.fullmatch(command.text)):
        return [say(phrases.HOW_TO_ADD)]
    try:
        url = normalized(found["url"])
    except UnreadableError as error:
        return [say(phrases.FILE_UNREADABLE, file=phrases.THAT, cause=str(error))]
    offer = AddSource(
        url=url,
        site=bool(found["site"]),
        title=found["title"].strip(' "“”'),
        text=found["description"].strip(),
    )
    return add_source(bot, command, offer).parts


def add_source(bot: Bot, interaction: Interaction, offer: AddSource) -> Outcome:
    cleared = consent.clear(bot, interaction, offer, bold(offer.url))
    if isinstance(cleared, Outcome):
        return cleared
    source_id = cleared.session.add_address(
        cleared.vault.id, offer.url, offer.title or None, offer.text or None, site=offer.site
    )
    task = RefreshSource if offer.site else ReadPage
    reply_to = (interaction.channel, interaction.user)
    run, user = interaction.trigger, interaction.user
    bot.enqueue(task(source_id=source_id, run=run, reply_to=reply_to, redraw_for=user))
    return Outcome([say(phrases.FETCHING, name=bold(offer.url), vault=bold(cleared.vault.name))])


def refresh_source(bot: Bot, job: Job, task: RefreshSource) -> None:
    if "report" not in job.notes:
        try:
            last = _work_for_a_turn(bot, task.source_id)
        except NotFoundError:  # it was removed meanwhile
            return
        bot.queue.note(job, report=last and last.model_dump())
    last = Addition.model_validate(job.notes["report"]) if job.notes["report"] else None
    with bot.engine.db.read() as session:
        source = session.get(SourceRow, task.source_id)
    if task.reply_to:
        channel, user = task.reply_to
        with speaking(bot.directory.locale(user)):
            _tell(bot, job, user, _report(bot, source, last), channel)
    elif source and source.failure and not source.failure_told:
        _tell_owners(bot, job, source)
    if source and source.failure:
        with bot.engine.db.write() as session, suppress(NotFoundError):
            sources.get(session, source.id).failure_told = True
    if task.redraw_for:
        bot.enqueue(RedrawHome(user=task.redraw_for, run=task.key))


def _work_for_a_turn(bot: Bot, source_id: int) -> Addition | None:
    """Gives the last outcome. A long crawl steps aside now and then, and resumes."""
    with bot.engine.db.read() as session:
        source = sources.get(session, source_id)
    connector = sync.CONNECTORS[source.kind]
    turn_ends, last = time.monotonic() + _TURN_SECONDS, None
    for last in sync.refresh(bot.engine, source_id):
        bot.engine.yield_to_questions()
        if time.monotonic() > turn_ends and connector.can_pause(bot.engine, source, last):
            raise RetryLater(1)
    return last


def _report(bot: Bot, source: SourceRow | None, last: Addition | None) -> Paragraph:
    """An outcome under the source's own address is about the source as a whole."""
    overall = last if last and (not source or last.name == source.location) else None
    if overall and overall.status == "failed":
        return say(phrases.FILE_UNREADABLE, file=bold(overall.name), cause=overall.message)
    if not source:
        return say(phrases.ALREADY_REMOVED)
    with bot.engine.db.read() as session:
        vault = vaults.get(session, source.vault_id)
        unit = phrases.DOCUMENTS if source.kind in sync.REMOTE else phrases.PAGES
        what = unit.counted(len(sources.document_ids(session, source)))
    if last and sync.CONNECTORS[source.kind].is_one_document:
        what, overall = last.name, last
    note = spoken_cause(source.failure or (overall.message if overall else ""))
    if source.kind in sync.REMOTE:
        note = f"{source.description} {note}".strip()
    return say(phrases.SOURCE_ADDED, what=bold(what), vault=bold(vault.name), note=note)


def _tell_owners(bot: Bot, job: Job, source: SourceRow) -> None:
    with bot.engine.db.read() as session:
        vault = vaults.get(session, source.vault_id)
        members = membership.members(session, vault.id)
    log.warning("Source %s of vault %s is failing. See `syncbot doctor`.", source.id, vault.id)
    names = {"name": bold(source.location), "vault": bold(vault.name)}
    for person, role in members.items():
        if role is Role.OWNER and bot.directory.is_full_member(person.user_id):
            with speaking(bot.directory.locale(person.user_id)):
                text = say(phrases.SOURCE_FAILING, cause=source.failure or "", **names)
            _tell(bot, job, person.user_id, text)


def _tell(bot: Bot, job: Job, user: str, text: Paragraph, channel: str | None = None) -> None:
    """In the channel, for them alone; or else by direct message."""
    if channel and not channel.startswith("D"):
        with suppress(SlackRefused):
            post(bot, job, Destination(channel, only_for=user), messages([text]))
            return
    with suppress(SlackRefused):
        direct = bot.client.conversations_open(users=user)["channel"]["id"]
        post(bot, job, Destination(direct), messages([text]))


_SEARCH_FOR_FOLDER_SECONDS = 300


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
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
    absent = source and not sync.CONNECTORS[source.kind].is_here(source)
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
