"""The weekly digest for a vault's owners, and their feedback as a question set."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import TypeVar

from sqlalchemy import delete, select

from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Part, Run, bold, channel, messages, say
from bot.slack.feedback import phrases
from bot.slack.feedback.experts import shortened
from bot.slack.feedback.tasks import SendDigest, SendFeedback
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Command
from rag.access.scopes import Member
from rag.connectors.threads import Thread
from rag.core.i18n import spoken, spoken_cause
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.learning import digest, feedback
from rag.learning.digest import Digest, Entry
from rag.learning.verified import Verified
from rag.store.tables import MemberRow, SourceRow, VaultRow, now
from rag.store.tables.learning import MutedDigestRow

T = TypeVar("T")

_MOST_LINES = 8
_MOST_EXAMPLES = 2
_LONGEST_LINE = 160


def linked(bot: Bot, entry: Entry) -> Run:
    asked = entry.asked
    thread = Thread(bot.me.workspace, bot.me.url, asked.channel_id, "", asked.thread)
    return Run(_brief(entry.question), url=thread.permalink(asked.ts))


def topic(bot: Bot, entries: list[Entry]) -> list[Run]:
    first, *others = {entry.question.lower(): entry for entry in entries}.values()
    count = f" ({len(entries)}×)" if len(entries) > 1 else ""
    runs = [linked(bot, first), Run(f"{count} "), channel(first.asked.channel_id)]
    for entry in others[:_MOST_EXAMPLES]:
        runs += [Run(f"\n    {spoken(phrases.ALSO)}"), linked(bot, entry)]
    return runs


def digest_parts(
    bot: Bot, vault: VaultRow, digest: Digest, period: tuple[datetime, datetime]
) -> list[Paragraph]:
    def voted_down(entry: Entry) -> list[Run]:
        against = [vote for vote in entry.asked.votes if not vote.helpful]
        reasons = [f"\n    “{_brief(vote.reason)}”" for vote in against if vote.reason]
        count = Run(f" ({len(against)} 👎)")
        return [linked(bot, entry), count, *map(Run, reasons[:_MOST_EXAMPLES])]

    since, until = period
    heading = say(
        phrases.DIGEST,
        vault=bold(vault.name),
        since=f"{since:%Y-%m-%d}",
        until=f"{until - timedelta(seconds=1):%Y-%m-%d}",
        questions=phrases.QUESTIONS.counted(digest.questions),
    )
    return [
        heading,
        *section(phrases.UNANSWERED, digest.topics, partial(topic, bot)),
        *section(phrases.VOTED_DOWN, digest.voted_down, voted_down),
        *section(phrases.FAILING, digest.failing, _source),
        *section(phrases.STALE, digest.stale, _source),
        *section(phrases.OVERDUE, digest.overdue, _overdue),
    ]


def section(title: str, items: Sequence[T], line: Callable[[T], list[Run]]) -> list[Paragraph]:
    runs = [run for item in items[:_MOST_LINES] for run in (Run("\n• "), *line(item))]
    if len(items) > _MOST_LINES:
        runs.append(Run(f"\n{phrases.AND_MORE.filled(count=len(items) - _MOST_LINES)}"))
    return [Paragraph([bold(spoken(title)), *runs])] if items else []


def _source(source: SourceRow) -> list[Run]:
    state = spoken(phrases.NEVER_READ)
    if source.refreshed_at:
        state = phrases.LAST_READ.filled(date=f"{source.refreshed_at:%Y-%m-%d}")
    cause = f": {_brief(spoken_cause(source.failure))}" if source.failure else ""
    return [Run(_brief(source.title or source.location)), Run(f" ({state}){cause}")]


def _overdue(answer: Verified) -> list[Run]:
    about = f" ({_brief(answer.reply.author_name)}, {answer.review_at:%Y-%m-%d})"
    return [Run(_brief(answer.question), url=answer.reply.link), Run(about)]


def _brief(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_LINE)


_WEEK = timedelta(days=7)
_SENT_FROM = timedelta(hours=8)
_MOST_VAULTS = 10


def queue_digests(bot: Bot, at: datetime | None = None) -> None:
    """Runs often. A job's key holds its week, so a bot that was down on Monday sends it later."""
    day = ((at or now()) - _SENT_FROM).date()
    monday = day - timedelta(days=day.weekday())
    owners = select(MemberRow.user_id).filter_by(workspace=bot.me.workspace, role=Role.OWNER.value)
    with bot.engine.db.read() as session:
        users = set(session.scalars(owners)) - set(session.scalars(select(MutedDigestRow.user_id)))
    for user in sorted(users):
        bot.enqueue(SendDigest(user=user, monday=monday))


def send_digest(bot: Bot, job: Job, task: SendDigest) -> None:
    until = datetime.combine(task.monday, time(), UTC)
    if (member := bot.directory.member(task.user)) and (parts := _digests(bot, member, until)):
        post(bot, job, Destination(bot.directory.direct_channel(task.user)), messages(parts))


def digest_command(bot: Bot, command: Command) -> list[Part]:
    member, choice = permissions.full_member(bot, command.user), command.argument.lower()
    if choice not in ("", "on", "off"):
        return [say(phrases.HOW_TO_DIGEST)]
    _owned(bot, member)
    if not choice:
        return _digests(bot, member, now()) or [say(phrases.NO_NEWS)]
    with bot.engine.db.write() as session:
        session.execute(delete(MutedDigestRow).filter_by(**member.person._asdict()))
        if choice == "off":
            session.add(MutedDigestRow(**member.person._asdict()))
    return [say(phrases.DIGEST_OFF if choice == "off" else phrases.DIGEST_ON)]


def _owned(bot: Bot, member: Member) -> list[VaultRow]:
    if vaults := permissions.vaults_with_role(bot, member, Role.OWNER):
        return vaults
    raise NotAllowed(say(phrases.OWN_NO_VAULT))


def _digests(bot: Bot, member: Member, until: datetime) -> list[Part]:
    period, reads = (until - _WEEK, until), reader(bot, member)
    compiled = [
        (vault, digest.compile_for(bot.engine, vault, period, reads))
        for vault in permissions.vaults_with_role(bot, member, Role.OWNER)
    ]
    news = sorted((each for each in compiled if each[1].has_news), key=lambda e: -e[1].questions)
    parts: list[Part] = [
        part for each in news[:_MOST_VAULTS] for part in digest_parts(bot, *each, period)
    ]
    if left_out := news[_MOST_VAULTS:]:
        parts.append(say(phrases.MORE_VAULTS, count=len(left_out)))
    return [*parts, say(phrases.WHAT_TO_DO)] if parts else []


def reader(bot: Bot, member: Member) -> Callable[[str], bool]:
    """Owning a vault gives no view into a private channel that is linked to it."""

    def reads(channel_id: str) -> bool:
        try:
            return channel_id in member.channels or not bot.directory.channel(channel_id).private
        except SlackRefused:
            return False

    return reads


def feedback_command(bot: Bot, command: Command) -> list[Part]:
    owned = _owned(bot, permissions.full_member(bot, command.user))
    here = set(permissions.session_here(bot, command).scope.vault_ids)
    for vault in ([vault for vault in owned if vault.id in here] or owned)[:_MOST_VAULTS]:
        bot.enqueue(SendFeedback(user=command.user, vault_id=vault.id, trigger=command.trigger))
    return [say(phrases.FEEDBACK_FOLLOWS)]


def send_feedback(bot: Bot, job: Job, task: SendFeedback) -> None:
    try:
        member = permissions.full_member(bot, task.user)
        vault = permissions.vault_for(bot, member, task.vault_id, Role.OWNER)
    except NotAllowed:
        return
    found = feedback.question_set(bot.engine, vault.id, reader(bot, member))
    direct = bot.directory.direct_channel(task.user)
    text = say(
        phrases.FEEDBACK if found.records else phrases.NO_FEEDBACK,
        vault=bold(vault.name),
        questions=phrases.QUESTIONS.counted(len(found.records)),
    )
    post(bot, job, Destination(direct), messages([text]))
    if found.records:
        name = "-".join([*re.findall(r"\w+", vault.name)[:5], "questions.jsonl"])
        bot.client.files_upload_v2(channel=direct, filename=name, content=found.as_lines())
