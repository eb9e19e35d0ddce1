"""From a question's arrival to its reply. Every question ends in something that can be seen."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from bot.slack import phrases
from bot.slack.ask import agent, followups, posted, private, welcome
from bot.slack.ask.replies import Draft, compose
from bot.slack.ask.stream import Stream
from bot.slack.ask.tasks import Heard, Listen, Volunteer
from bot.slack.client.api import SlackRefused, SlackUnavailable, is_by_a_person
from bot.slack.client.blocks import channel, has_link, messages, say
from bot.slack.notes import capture as notes
from bot.slack.runtime.audience import Refusal, Route, route, to_asker, usual_place
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, add_buttons, has_posted, post
from bot.slack.runtime.renderer import what_was_heard
from bot.slack.runtime.tasks import (
    ClearSign,
    Message,
    MessageTask,
    Overheard,
    ReadAttachments,
    Receive,
    Reply,
)
from rag.access.refusals import TooManyQuestions
from rag.core.errors import StorageUnavailable, SyncBotError
from rag.core.i18n import Phrase
from rag.core.people import Person
from rag.jobs.queue import DRAFT_NOTE, Job
from rag.jobs.workers import RetryLater, describe
from rag.session import Session, count_question

log = logging.getLogger(__name__)

SIGN_OF_WORK = "eyes"
_ATTEMPTS_BEFORE_TELLING = 3
QUEUED = Phrase(
    "Your question is in the queue, with {count} ahead of it. I'll answer as soon as I get to it."
)
# A shorter queue is gone before the notice has been read.
_LONG_QUEUE = 3


def task_for(bot: Bot, event: dict[str, Any]) -> MessageTask | None:
    if event["type"] not in ("app_mention", "message") or not is_by_a_person(event):
        return None
    message = Message.parse(event, bot.me.user_id)
    mentioned = event["type"] == "app_mention" or f"<@{bot.me.user_id}>" in event.get("text", "")
    if mentioned or message.direct:
        return Receive(message=message)
    return Overheard(message=message) if followups.may_be_a_follow_up(bot, message) else None


def receive(bot: Bot, job: Job, task: Receive) -> None:
    message = task.message
    try:
        count_question(bot.engine, Person(bot.me.workspace, message.user), task.key)
    except TooManyQuestions as refusal:
        text = say(phrases.TOO_MANY_QUESTIONS, limit=refusal.limit)
        post(bot, job, to_asker(message), messages([text]))
        return
    if not message.clip_ids:
        _take_up(bot, job, message)
        return
    _show_sign(bot, message := agent.in_its_thread(bot, message))
    bot.enqueue(Listen(message=message))


def take_up_heard(bot: Bot, job: Job, task: Heard) -> None:
    if not _take_up(bot, job, task.message):
        bot.enqueue(ClearSign(message=task.message))


def _take_up(bot: Bot, job: Job, message: Message) -> bool:
    """True if it is a question, whose reply will clear the sign of work."""
    is_a_question = message.response_url or private.names_a_vault(bot, message)
    if not is_a_question and (
        (not message.heard and welcome.answer_courtesy(bot, job, message))
        or notes.take_as_note(bot, job, message)
    ):
        return False
    _show_sign(bot, message := agent.in_its_thread(bot, message))
    work = ReadAttachments(message=message) if message.file_ids else Reply(message=message)
    bot.enqueue(work)
    tell_if_long(bot, job, work)
    return True


def _show_sign(bot: Bot, message: Message) -> None:
    with suppress(SyncBotError, RetryLater):  # the answer matters more than the sign
        if message.ts and not agent.set_status(bot, message, working=True):
            bot.client.reactions_add(
                channel=message.channel, timestamp=message.ts, name=SIGN_OF_WORK
            )


def clear_sign(bot: Bot, job: Job, task: ClearSign) -> None:
    message = task.message
    if message.ts and not agent.set_status(bot, message, working=False):
        with suppress(SlackRefused):
            bot.client.reactions_remove(
                channel=message.channel, timestamp=message.ts, name=SIGN_OF_WORK
            )


def reply(bot: Bot, job: Job, task: Reply) -> None:
    message, was_asked = task.message, not isinstance(task, Volunteer)
    stream = Stream(bot, job, message)
    try:
        _compose_and_post(bot, job, task, stream)
    except (RetryLater, StorageUnavailable):
        raise
    except Exception as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        if isinstance(error, SlackUnavailable) and DRAFT_NOTE in job.notes:
            raise  # the answer is ready, and an apology would get through no better
        stream.discard()
        known = isinstance(error, SyncBotError)
        log.error("Job %s could not answer: %s", job.id, error if known else describe(error))
        if was_asked:
            _apologise(bot, job, message, error)
    if was_asked:
        bot.enqueue(ClearSign(message=message))


def _compose_and_post(bot: Bot, job: Job, task: Reply, stream: Stream) -> None:
    message, later, was_asked = task.message, Draft([]), not isinstance(task, Volunteer)
    # Who is listening can change while an answer is made, so it is looked at again afterwards.
    while True:
        routed = route(bot, message)
        if isinstance(routed, Refusal):
            stream.discard()
            post(bot, job, routed.to, messages([routed.reason] if was_asked else []))
            return
        session, readership = _readers(bot, message, routed)
        same_readers = partial(_has_readers, bot, message, readership)
        if job.notes.get("readership") == readership and DRAFT_NOTE in job.notes:
            stream.finish(routed.to, job.notes[DRAFT_NOTE][0])
            posted.note_posts(bot, message, post(bot, job, routed.to, job.notes[DRAFT_NOTE]))
            _add_suggestions(bot, job, message, routed.to, later, same_readers)
            notes.after_reply(bot, message, helped=job.notes["helped"])
            return
        stream.discard()  # of an earlier attempt, or for other readers
        earlier = job.notes.get("readership", ())[: len(routed.to)]
        if earlier and has_posted(bot, job, Destination(*earlier)):
            return  # made again, its words might differ, and it would be posted twice
        on_sentence = stream.to(routed.to, same_readers) if was_asked else None
        later = compose(bot, task, routed, session, on_sentence)
        parts, helped = [*what_was_heard(message.heard), *later.parts], later.helped
        if not parts and not was_asked:
            return
        linked = [at for at, part in enumerate(parts) if has_link(part)]
        if linked or routed.to.is_ephemeral:
            # Slack can't edit these later, or would unfurl their links if it did.
            parts, later = (
                [*parts, *posted.choice_buttons(bot, message, later.suggest())],
                Draft([]),
            )
        cut = linked[0] if linked and stream.has_begun else len(parts)
        payloads = messages(parts[:cut]) + messages(parts[cut:])
        bot.queue.note(job, readership=readership, helped=helped, **{DRAFT_NOTE: payloads})


def _readers(bot: Bot, message: Message, routed: Route) -> tuple[Session, list[str | int]]:
    session = bot.session(routed.audience, message.user)
    return session, [*routed.to, *session.scope.grants]


def _has_readers(bot: Bot, message: Message, readership: list[str | int]) -> bool:
    routed = route(bot, message)
    return isinstance(routed, Route) and _readers(bot, message, routed)[1] == readership


def _add_suggestions(
    bot: Bot,
    job: Job,
    message: Message,
    to: Destination,
    draft: Draft,
    same_readers: Callable[[], bool],
) -> None:
    try:
        if (suggested := draft.suggest()) and same_readers():
            buttons = posted.choice_buttons(bot, message, suggested)
            add_buttons(bot, job, to, job.notes[DRAFT_NOTE], buttons)
    except Exception as error:  # the answer is out, and is not to be followed by an apology
        log.warning("Job %s adds no suggestions: %s", job.id, describe(error))


def _apologise(bot: Bot, job: Job, message: Message, error: Exception) -> None:
    known = isinstance(error, SyncBotError)
    text = say(phrases.FAILED, cause=str(error)) if known else say(phrases.BROKE, job=job.id)
    try:
        post(bot, job, usual_place(bot, message), messages([text]))
    except SlackRefused as refusal:
        if refusal.code == "missing_scope":  # then no other place would do
            raise
        direct = bot.client.conversations_open(users=message.user)["channel"]["id"]
        text = say(phrases.CANNOT_POST, channel=channel(message.channel), code=refusal.code)
        post(bot, job, Destination(direct), messages([text]))


def tell_if_long(bot: Bot, job: Job, queued: MessageTask) -> None:
    ahead = bot.queue.waiting_before(queued.key) or 0
    if ahead < _LONG_QUEUE:
        return
    # Another attempt must come to the same words, or it would not know the notice as sent.
    bot.queue.note(job, ahead=job.notes.get("ahead", ahead))
    notice = messages([say(QUEUED, count=job.notes["ahead"])])
    with suppress(SlackRefused):
        post(bot, job, to_asker(queued.message), notice)
