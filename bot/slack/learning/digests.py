"""Sends owners the weekly digest, and the feedback as a question set."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta

from sqlalchemy import delete, select

from bot.slack import permissions
from bot.slack.api import SlackRefused
from bot.slack.blocks import Part, bold, messages, say
from bot.slack.context import Bot
from bot.slack.learning import phrases
from bot.slack.learning.digest_layout import digest_parts
from bot.slack.learning.tasks import SendDigest, SendFeedback
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.tasks import Command
from rag.access.scopes import Member
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.learning import digest, feedback
from rag.store.tables import MemberRow, VaultRow, now
from rag.store.tables.learning import MutedDigestRow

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
    period, reads = (until - _WEEK, until), _reader(bot, member)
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


def _reader(bot: Bot, member: Member) -> Callable[[str], bool]:
    """Owning a vault gives no view into a private channel that is linked to it."""

    def reads(channel_id: str) -> bool:
        try:
            return channel_id in member.channels or not bot.directory.channel(channel_id).private
        except SlackRefused:
            return False

    return reads


def feedback_command(bot: Bot, command: Command) -> list[Part]:
    owned = _owned(bot, permissions.full_member(bot, command.user))
    here = set(permissions.scope_here(bot, command).vault_ids)
    for vault in ([vault for vault in owned if vault.id in here] or owned)[:_MOST_VAULTS]:
        bot.enqueue(SendFeedback(user=command.user, vault_id=vault.id, trigger=command.trigger))
    return [say(phrases.FEEDBACK_FOLLOWS)]


def send_feedback(bot: Bot, job: Job, task: SendFeedback) -> None:
    try:
        member = permissions.full_member(bot, task.user)
        vault = permissions.vault_for(bot, member, task.vault_id, Role.OWNER)
    except NotAllowed:
        return
    found = feedback.question_set(bot.engine, vault.id, _reader(bot, member))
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
