"""From a question's arrival to its reply. Every question ends in something that can be seen."""

import logging
from contextlib import suppress

from bot.slack import attachments, linking, phrases
from bot.slack.api import SlackRefused, SlackUnavailable
from bot.slack.blocks import Part, channel, messages, say
from bot.slack.context import Bot
from bot.slack.posting import Destination, post
from bot.slack.rendering import addition_problems, answer_parts, some_names
from bot.slack.routing import Refusal, Route, route, to_asker
from bot.slack.tasks import ClearSign, Message, ReadAttachments, Receive, Reply
from rag import access
from rag.answers.quoted import answer
from rag.errors import SyncBotError
from rag.jobs import DRAFT_NOTE, Job
from rag.people import Person
from rag.store import conversations, usage
from rag.workers import RetryLater, describe

log = logging.getLogger(__name__)

SIGN_OF_WORK = "eyes"
_ATTEMPTS_BEFORE_TELLING = 3
_CANNOT_POST_THERE = {"not_in_channel", "channel_not_found", "is_archived", "restricted_action"}


def receive(bot: Bot, job: Job, task: Receive) -> None:
    message, limit = task.message, bot.engine.settings.syncbot_questions_per_minute
    with bot.engine.db.write() as session:
        admitted = usage.admit(session, Person(bot.me.workspace, message.user), task.key, limit)
    if not admitted:
        post(bot, job, to_asker(message), messages([say(phrases.TOO_MANY_QUESTIONS, limit=limit)]))
        return
    with suppress(SyncBotError, RetryLater):  # the answer matters more than the sign
        bot.client.reactions_add(channel=message.channel, timestamp=message.ts, name=SIGN_OF_WORK)
    bot.enqueue(ReadAttachments(message=message) if message.file_ids else Reply(message=message))


def clear_sign(bot: Bot, job: Job, task: ClearSign) -> None:
    with suppress(SlackRefused):
        bot.client.reactions_remove(
            channel=task.message.channel, timestamp=task.message.ts, name=SIGN_OF_WORK
        )


def reply(bot: Bot, job: Job, task: Reply) -> None:
    message = task.message
    try:
        _compose_and_post(bot, job, task)
    except RetryLater:
        raise
    except Exception as error:
        if isinstance(error, SlackUnavailable) and job.attempts < _ATTEMPTS_BEFORE_TELLING:
            raise
        if isinstance(error, SlackUnavailable) and DRAFT_NOTE in job.notes:
            raise  # the answer is ready, and an apology would get through no better
        _apologise(bot, job, message, error)
    bot.enqueue(ClearSign(message=message))


def _compose_and_post(bot: Bot, job: Job, task: Reply) -> None:
    # Who is listening can change while an answer is made, so it is looked at again afterwards.
    while True:
        routed = route(bot, task.message)
        if isinstance(routed, Refusal):
            post(bot, job, routed.to, messages([routed.reason]))
            return
        with bot.engine.db.read() as session:
            scope = access.scope_for(session, routed.audience)
        readership = [*routed.to, *sorted(scope.vault_ids)]
        if job.notes.get("readership") == readership and DRAFT_NOTE in job.notes:
            post(bot, job, routed.to, job.notes[DRAFT_NOTE])
            return
        payloads = messages(_compose(bot, task, routed, scope))
        bot.queue.note(job, readership=readership, **{DRAFT_NOTE: payloads})


def _compose(bot: Bot, task: Reply, routed: Route, scope: access.Scope) -> list[Part]:
    message = task.message
    read = [addition for addition in task.attachments if addition.document_id]
    parts: list[Part] = [*addition_problems(task.attachments)]
    has_documents = any(bot.engine.catalog(vault).document_count for vault in scope.vaults)
    if has_documents and message.text:
        result = answer(bot.engine, scope, message.text)
        reader = message.user if message.direct else routed.to.only_for
        where = conversations.Conversation(
            bot.me.workspace, message.channel, message.thread, reader
        )
        with bot.engine.db.write() as session:
            conversations.record(session, where, message.ts, message.user, message.text, result)
        parts += answer_parts(result)
    elif read:
        parts.append(say(phrases.FILES_READ, files=some_names(addition.name for addition in read)))
    elif not task.attachments:
        parts += _first_steps(bot, message, scope, has_documents)
    if routed.closed_vaults:
        parts += linking.offer_to_open(bot, message, routed.closed_vaults)
    if read:
        parts += attachments.offer_to_keep(bot, message, scope, read)
    return parts


def _first_steps(
    bot: Bot, message: Message, scope: access.Scope, has_documents: bool
) -> list[Part]:
    if has_documents:
        return [say(phrases.ASK_SOMETHING)]
    if scope.vaults:
        return [say(phrases.NOTHING_TO_SEARCH)]
    if message.direct:
        return [say(phrases.NO_VAULTS_OF_YOURS)]
    return linking.offer_new_vault(bot, phrases.CHANNEL_HAS_NO_VAULT)


def _apologise(bot: Bot, job: Job, message: Message, error: Exception) -> None:
    known = isinstance(error, SyncBotError)
    log.error("Job %s could not answer: %s", job.id, error if known else describe(error))
    text = say(phrases.FAILED, cause=str(error)) if known else say(phrases.BROKE, job=job.id)
    try:
        post(bot, job, Destination(message.channel, message.thread), messages([text]))
    except SlackRefused as refusal:
        if refusal.code not in _CANNOT_POST_THERE:
            raise
        direct = bot.client.conversations_open(users=message.user)["channel"]["id"]
        text = say(phrases.CANNOT_POST, channel=channel(message.channel), code=refusal.code)
        post(bot, job, Destination(direct), messages([text]))
