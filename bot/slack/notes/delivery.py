"""Delivers the requests and news that are stored as waiting, whichever front end stored them."""

import logging
from collections.abc import Callable
from contextlib import suppress

from apscheduler.schedulers.base import BaseScheduler

from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Part, Payload, Run, bold, messages, say
from bot.slack.notes import people, phrases
from bot.slack.notes.tasks import (
    AddToVault,
    Approve,
    Decline,
    EditAndShare,
    Notify,
    Revoke,
    SendInquiry,
    ShowContext,
    ShowRequest,
    UpdateCard,
)
from bot.slack.runtime.context import Bot
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.renderer import answer_parts
from bot.slack.runtime.tasks import RedrawHome
from rag.answers import private
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.jobs.scheduler import IN_EVERY_PROCESS
from rag.jobs.workers import RetryLater, describe
from rag.notes import inquiries, ledger, pieces, requests
from rag.notes.records import Event, Notification, Request, RequestState
from rag.store import conversations
from rag.store.conversations import Conversation
from rag.store.tables import VaultRow, now

_CONTEXT_CHARACTERS = 150


def parts(bot: Bot, owner: Person, request: Request) -> list[Part]:
    name = people.name(bot, request.asker)
    is_pending = request.state is RequestState.PENDING
    asked: list[Part] = [say(phrases.ASKS if is_pending else phrases.ASKED, name=name)]
    asked.append(people.quoted(request.question or "…"))
    return asked + (_choice(bot, owner, request) if is_pending else _outcome(bot, request))


def payload(bot: Bot, owner: Person, request: Request) -> Payload:
    """One message, so that it can be updated. Its notification shows no word of the note."""
    blocks = [block for each in messages(parts(bot, owner, request)) for block in each["blocks"]]
    [summary] = messages([say(phrases.CARD_SUMMARY, name=people.name(bot, request.asker))])
    return summary | {"blocks": blocks}


def _choice(bot: Bot, owner: Person, request: Request) -> list[Part]:
    name, about = people.name(bot, request.asker), {"request_id": request.id}
    shown: list[Part] = [say(phrases.WOULD_BE_SHARED, name=name), people.quoted(request.text or "")]
    labels = {
        Approve: phrases.SHARE,
        EditAndShare: phrases.EDIT_AND_SHARE,
        AddToVault: phrases.ADD_TO_A_VAULT,
        Decline: phrases.DECLINE,
    }
    around = requests.surroundings(bot.engine, owner, request)
    if around is None:
        shown.append(say(phrases.EDITED_SINCE))
    elif any(around):
        before, after = around
        if max(len(before), len(after)) > _CONTEXT_CHARACTERS:
            labels[ShowContext] = phrases.SHOW_CONTEXT
        before = people.brief(before[::-1], _CONTEXT_CHARACTERS)[::-1]
        shown += context(before, people.brief(after, _CONTEXT_CHARACTERS))
    shown.append(say(phrases.SEEN_NOTHING, name=name, day=people.day(request.expires_at)))
    return shown + [kind(**about).button(bot, label) for kind, label in labels.items()]


def context(before: str, after: str) -> list[Part]:
    """In a box of its own, so that it can't be taken for a part of the quoted piece."""
    text = " ".join(filter(None, [before, phrases.THE_PIECE.filled(), after]))
    return [say(phrases.CONTEXT), Paragraph([Run(text)], preformatted=True)]


def _outcome(bot: Bot, request: Request) -> list[Part]:
    shown: list[Part] = [say(phrases.OUTCOMES[request.state], name=people.name(bot, request.asker))]
    if request.state is RequestState.SHARED:
        revoke = Revoke(request_id=request.id).button(bot, phrases.REVOKE)
        shown += [people.quoted(request.text or ""), revoke]
    with bot.engine.db.read() as session:
        if vault := session.get(VaultRow, request.vault_id or 0):
            shown.append(say(phrases.ALSO_IN_VAULT, vault=bold(vault.name)))
    return shown


log = logging.getLogger(__name__)

_POLL_SECONDS = 2
_EMBED_SECONDS = 8


def schedule(bot: Bot, scheduler: BaseScheduler) -> None:
    def every(seconds: int, work: Callable[[Bot], None], executor: str = "default") -> None:
        # All of it may overlap itself, and a skipped run would be logged as a fault.
        named = {"name": work.__name__, "executor": executor, "max_instances": 5}
        scheduler.add_job(_quietly, "interval", [work, bot], seconds=seconds, **named)

    every(_POLL_SECONDS, queue_waiting, IN_EVERY_PROCESS)  # it only reads, unless there is work
    every(3 * _EMBED_SECONDS, _embed)
    every(60, remind_and_expire)


def _quietly(work: Callable[[Bot], None], bot: Bot) -> None:
    try:
        work(bot)
    except Exception as error:  # the scheduler would log its message, which may hold a note
        log.warning("%s will be tried again: %s", work.__name__, describe(error))


def _embed(bot: Bot) -> None:
    pieces.embed_waiting(bot.engine, _EMBED_SECONDS)


def remind_and_expire(bot: Bot) -> None:
    requests.remind_and_expire(bot.engine)
    queue_waiting(bot)


def queue_waiting(bot: Bot) -> None:
    # With the hour in its key, a job that was set aside during a long outage is made anew.
    hour = f"{now():%Y-%m-%dT%H}"
    waiting = ledger.waiting(bot.engine, bot.me.workspace)
    for each in waiting.inquiries:
        bot.enqueue(SendInquiry(id=each.id, run=f"{each.version}:{hour}"))
    for each in waiting.notifications:
        bot.enqueue(Notify(id=each.id, user=each.user, run=hour))
    for each in waiting.cards:
        bot.enqueue(UpdateCard(id=each.id, user=each.user, run=f"{each.version}:{hour}"))


def send_inquiry(bot: Bot, job: Job, task: SendInquiry) -> None:
    inquiries.send(bot.engine, task.id, bot.directory.is_full_member)
    queue_waiting(bot)


def notify(bot: Bot, job: Job, task: Notify) -> None:
    person = Person(bot.me.workspace, task.user)
    news = ledger.take(bot.engine, task.id, job.key)
    if news and bot.directory.is_full_member(task.user):
        to = Destination(bot.directory.direct_channel(task.user))
        if news.kind is Event.SHARE:
            _answer_from_share(bot, job, to, person, news)
        elif news.kind is Event.CLOSED:
            closed = say(phrases.NOTHING_SHARED, question=people.brief(news.question))
            post(bot, job, to, messages([closed]))
        else:
            _tell_owner(bot, job, to, person, news)
    if news:
        bot.enqueue(RedrawHome(user=task.user, run=task.id))
        ledger.mark_delivered(bot.engine, task.id)
    queue_waiting(bot)


def _tell_owner(bot: Bot, job: Job, to: Destination, owner: Person, news: Notification) -> None:
    request = requests.get(bot.engine, owner, news.request_id or "")
    is_pending = request.state is RequestState.PENDING
    if news.kind is Event.REQUEST and (is_pending or job.notes):  # it may have been posted
        [ts] = post(bot, job, to, [payload(bot, owner, request)])
        ledger.place_card(bot.engine, request.id, f"{to.channel}:{ts}")
    elif news.kind is Event.REMINDER and is_pending:
        name, question = people.name(bot, request.asker), people.brief(request.question)
        review = ShowRequest(request_id=request.id).button(bot, phrases.REVIEW)
        post(bot, job, to, messages([say(phrases.REMINDER, name=name, question=question), review]))


def _answer_from_share(
    bot: Bot, job: Job, to: Destination, asker: Person, news: Notification
) -> None:
    pieces.embed_waiting(bot.engine, 0)
    scope = people.private_scope(bot, asker.user_id)
    found = private.from_share(bot.engine, scope, news.share_id or 0)
    name = people.name(bot, news.colleague or "")
    if not found:
        return
    if people.private_scope(bot, asker.user_id).grants != scope.grants:
        raise RetryLater(0)
    answer = private.as_answer(found)
    parts: list[Part] = [
        say(phrases.SHARED_WITH_YOU, name=name, question=people.brief(news.question)),
        *answer_parts(answer),
        say(phrases.FOR_YOU_ALONE, name=name),
    ]
    post(bot, job, to, messages(parts))
    conversation = Conversation(asker.workspace, to.channel, "", asker.user_id)
    with bot.engine.db.write() as session:
        conversations.record(session, conversation, news.id, asker.user_id, news.question, answer)


def update_card(bot: Bot, job: Job, task: UpdateCard) -> None:
    owner = Person(bot.me.workspace, task.user)
    # Another job may show a later state meanwhile, which this one must not cover for good.
    card = ledger.card(bot.engine, task.id)
    while card:
        channel, _, ts = card.place.partition(":")
        content = payload(bot, owner, requests.get(bot.engine, owner, task.id))
        with suppress(SlackRefused):  # the message, or its reader, is gone
            bot.client.chat_update(channel=channel, ts=ts, **content)
        card = ledger.mark_shown(bot.engine, task.id, card)
