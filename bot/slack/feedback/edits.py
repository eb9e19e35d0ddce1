"""Carries the edit or deletion of a question to all that was made of its words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.slack.client.api import SlackRefused, is_by_a_person, paged
from bot.slack.client.blocks import Paragraph, Run, messages
from bot.slack.feedback.experts import shortened
from bot.slack.feedback.tasks import WithdrawQuestion
from bot.slack.notes import delivery
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import is_marked
from bot.slack.runtime.tasks import Message
from rag.access.scopes import Scope
from rag.core.people import Person
from rag.jobs.queue import Job, RetryLater
from rag.learning import questions, verified
from rag.operations import personal_data
from rag.query import equivalence
from rag.store import conversations, documents, membership
from rag.store.tables import JobRow, TurnRow
from rag.store.tables.learning import ReferralRow

_TITLE_CHARACTERS = 80


def tasks_for(bot: Bot, event: dict[str, Any], event_id: str) -> Iterator[WithdrawQuestion]:
    old, new = event.get("previous_message") or {}, event.get("message") or {}
    if event["type"] != "message" or not is_by_a_person(old) or old.get("text") == new.get("text"):
        return
    was = Message.parse(old | {"channel": event["channel"]}, bot.me.user_id)
    with bot.engine.db.read() as session:
        if (
            was.direct
            or f"<@{bot.me.user_id}" in (old.get("text") or "")
            or _is_being_answered(session, was.channel, was.ts)
            or conversations.turns_from(session, bot.me.workspace, was.channel, was.ts)
        ):
            yield WithdrawQuestion(
                event_id=event_id, channel=was.channel, ts=was.ts, user=was.user, old=was.text
            )


def compare(bot: Bot, channel: str, page: Sequence[dict[str, Any]], run: str) -> None:
    """Holds a page of history, oldest first, against the questions, after events were missed."""
    by_ts = {raw["ts"]: raw for raw in page}
    with bot.engine.db.read() as session:
        asked = conversations.messages_in(session, bot.me.workspace, channel)
    for ts, (thread, user) in asked.items() if page else ():
        if raw := by_ts.get(ts):
            has_changed = raw.get("edited") or raw.get("subtype") == "tombstone"
        else:  # a channel's history leaves out replies
            is_a_message = ts.replace(".", "", 1).isdecimal()
            has_changed = (
                is_a_message and thread in ("", ts) and page[0]["ts"] < ts < page[-1]["ts"]
            )
        if has_changed:
            bot.enqueue(WithdrawQuestion(event_id=f"{run}:{ts}", channel=channel, ts=ts, user=user))


def follow(bot: Bot, job: Job, task: WithdrawQuestion) -> None:
    with bot.engine.db.read() as session:
        if _is_being_answered(session, task.channel, task.ts):
            raise RetryLater(2)
        turns = conversations.turns_from(session, bot.me.workspace, task.channel, task.ts)
        own = [turn for turn in turns if turn.message == task.ts]
        referred = [turn for turn in own if session.get(ReferralRow, turn.id)]
    # Asked for anew, as two edits may be worked on in either order.
    raw = next((each for each in _thread(bot, task.channel, task.ts) if each["ts"] == task.ts), {})
    new = ""
    if is_by_a_person(raw):
        new = Message.parse(raw | {"channel": task.channel}, bot.me.user_id).text
    for turn in referred:
        if turn.question != new:
            _follow_in_referral(bot, turn, new)
    asker = Person(bot.me.workspace, own[0].asker if own else task.user)
    with bot.engine.db.write() as session:
        personal_data.reword_question(session, asker, task.channel, task.ts, task.old, new)
    delivery.queue_waiting(bot)


def _is_being_answered(session: Session, channel: str, ts: str) -> bool:
    """Such a job holds the old words, and may yet store them."""
    about_it = JobRow.key.endswith(f":{channel}:{ts}") & ~JobRow.kind.startswith("look-again")
    return session.scalar(select(JobRow.id).filter_by(state="open").where(about_it)) is not None


def _thread(bot: Bot, channel: str, ts: str) -> list[dict[str, Any]]:
    """Empty also if the bot may no longer look: then nothing of the question is kept."""
    with suppress(SlackRefused):
        return list(paged(bot.client.conversations_replies, "messages", channel=channel, ts=ts))
    return []


def _follow_in_referral(bot: Bot, turn: TurnRow, new: str) -> None:
    """The bot has quoted it to the experts, and their answer has it for a title."""
    with bot.engine.db.read() as session:
        if not (asked := questions.get(session, turn.id)):
            return
        links = membership.links_in(session, bot.me.workspace, asked.channel_id)
    old_quote, new_quote = (
        messages([Paragraph([Run(shortened(text))], quoted=True)])[0]
        for text in (turn.question, new or "…")
    )
    for each in filter(is_marked, _thread(bot, asked.channel_id, asked.thread)):
        for block in each["blocks"][1:2]:
            if block.get("elements") == old_quote["blocks"][0]["elements"]:
                block["elements"] = new_quote["blocks"][0]["elements"]
                with suppress(SlackRefused):
                    where = {"channel": asked.channel_id, "ts": each["ts"]}
                    bot.client.chat_update(**where, text=new_quote["text"], blocks=each["blocks"])
    for vault, _ in links:
        wording = questions.standing_alone(bot.engine, Scope((vault,)), asked)
        with bot.engine.db.read() as session:
            answers = verified.to_question(session, [vault.id], wording)
        for answer in (each for each in answers if each.reply.channel_id in (asked.channel_id, "")):
            title = " ".join((new or shortened(answer.reply.text, _TITLE_CHARACTERS)).split())
            verified.save(bot.engine, vault.id, title, answer.reply)
            if equivalence.key(title) != equivalence.key(answer.question):
                with bot.engine.db.write() as session:
                    documents.remove(session, vault.id, answer.id)
