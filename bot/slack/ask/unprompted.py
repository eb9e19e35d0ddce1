"""In a channel that has asked for it, the bot takes up any question that it is sure about."""

import logging
import re
from typing import Any

from bot.slack.ask import questions
from bot.slack.ask.tasks import Volunteer
from bot.slack.runtime.audience import Refusal, route
from bot.slack.runtime.context import Bot
from bot.slack.runtime.tasks import Message
from rag.access.refusals import TooManyQuestions
from rag.answers.quoted.answer import quoted_answer
from rag.answers.verified import verified_answer
from rag.core.errors import ModelError
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.session import count_question
from rag.store import conversations, membership
from rag.store.membership import Listens

log = logging.getLogger(__name__)

SURE = 0.8
"""The confidence that it takes. A wrong answer that nobody asked for costs more than silence."""

_FEWEST_WORDS = 3
_LONGEST = 400
_ASKS = re.compile(r"[?？](?:\W|$)")
_TO_A_PERSON = re.compile(r"<@\w|<!subteam")
_ABOUT_THE_READERS = re.compile(
    r"\b(?:your?|du|dich|dir|ihr|euch)\b(?<!can you)(?<!could you)(?<!weißt du)(?<!wisst ihr)"
    r"(?! know\b)",
    re.IGNORECASE,
)


def task_for(bot: Bot, event: dict[str, Any]) -> Volunteer | None:
    """Quick enough for a listener. A mention of the bot is one of a person too."""
    is_a_post = event["type"] == "message" and not {"subtype", "bot_id", "thread_ts"} & set(event)
    if not is_a_post or "user" not in event or _TO_A_PERSON.search(event.get("text") or ""):
        return None
    message = Message.parse(event, bot.me.user_id)
    text = message.text
    is_worded = len(text.split()) >= _FEWEST_WORDS or not text.isascii()
    if message.direct or not _ASKS.search(text) or not is_worded or len(text) > _LONGEST:
        return None
    if _ABOUT_THE_READERS.search(text) or not _is_wanted(bot, message):
        return None
    return Volunteer(message=message)


def volunteer(bot: Bot, job: Job, task: Volunteer) -> None:
    if not job.notes.get("sure"):
        if not _is_wanted(bot, task.message) or not _is_sure(bot, task):
            return
        bot.queue.note(job, sure=True)
    questions.reply(bot, job, task)


def _is_wanted(bot: Bot, message: Message) -> bool:
    with bot.engine.db.read() as session:
        rule = membership.reply_rule(session, bot.me.workspace, message.channel)
    return rule.listens is Listens.QUESTIONS


def _is_sure(bot: Bot, task: Volunteer) -> bool:
    """By the quoted answer, so that no language model reads a channel's small talk."""
    message, engine, workspace = task.message, bot.engine, bot.me.workspace
    if isinstance(routed := route(bot, message), Refusal):
        return False
    with engine.db.read() as session:
        if conversations.has_begun(session, workspace, message.channel, message.thread):
            return False
    try:
        # The channel has a limit of its own: talking to colleagues uses up nobody's questions.
        count_question(engine, Person(workspace, message.channel), task.key)
    except TooManyQuestions:
        return False
    scope = bot.session(routed.audience).scope
    try:
        verified = verified_answer(engine, scope, message.text)
        answer = verified or quoted_answer(engine, scope, message.text)
    except ModelError as error:
        log.warning("%s", error)
        return False
    return answer.status == "answered" and answer.confidence >= SURE
