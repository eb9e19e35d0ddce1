"""After a reply: what private material adds, who may know, and the asker's click."""

from bot.slack.api import SlackRefused
from bot.slack.blocks import Part, channel, listed, messages, say
from bot.slack.context import Bot
from bot.slack.notes import delivery, people
from bot.slack.notes import sharing_phrases as phrases
from bot.slack.notes.offers import AskColleagues, Withdraw
from bot.slack.notes.tasks import FollowUp
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.rendering import answer_parts
from bot.slack.routing import to_asker
from bot.slack.tasks import Click, Message
from rag.answers import private
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.notes import inquiries, matches
from rag.query.followups import telling_terms
from rag.query.message import MAX_QUERY_CHARACTERS, read_message
from rag.store import conversations
from rag.store.conversations import Conversation

_EARLIER_QUESTIONS = 4
_LONGEST_NAME_IN_A_LABEL = 30


def can_be_passed_on(message: Message) -> bool:
    """Not "thanks", nor anything else that is about nothing."""
    return bool(telling_terms(message.text)) and len(message.text) <= MAX_QUERY_CHARACTERS


def ask_anyone_button(bot: Bot, message: Message) -> Part:
    """It is made without a look at any note, so that it says nothing of them."""
    offer = AskColleagues(text=message.text, asker=message.user)
    return offer.button(bot, phrases.ASK_COLLEAGUES)


def follow_up(bot: Bot, job: Job, task: FollowUp) -> None:
    message = task.message
    if not bot.directory.is_full_member(message.user):
        return
    with bot.engine.db.read() as session:
        status = conversations.status_of(session, bot.me.workspace, message.channel, message.id)
    voted_down = status == "answered" and not task.helped
    if not message.direct and not voted_down and _add_privately(bot, job, task):
        return
    if task.helped:
        return
    parts = _hint(bot, message)
    if voted_down:
        parts = [*(parts or [say(phrases.DID_NOT_HELP)]), ask_anyone_button(bot, message)]
    try:
        post(bot, job, to_asker(message), messages(parts))
    except SlackRefused:  # the asker or the bot has left the channel meanwhile
        post(bot, job, Destination(bot.directory.direct_channel(message.user)), messages(parts))


def _add_privately(bot: Bot, job: Job, task: FollowUp) -> bool:
    """By direct message, and into no conversation's history."""
    message, engine = task.message, bot.engine
    with engine.db.read() as session:
        thread = Conversation(bot.me.workspace, message.channel, message.thread, "")
        turns = conversations.turns(session, thread, _EARLIER_QUESTIONS)
    history = [{"role": "user", "content": t.question} for t in turns if t.message < message.id]
    least = private.THRESHOLD_BESIDE_AN_ANSWER if task.helped else private.THRESHOLD
    while True:
        scope = people.private_scope(bot, message.user)
        asked = read_message(engine, scope, message.text, history)
        found = [e for e in private.recalled(engine, scope, asked) if e.passage.score >= least]
        if not found:
            return False
        question = people.brief(people.with_names(bot, message.text))
        heading = say(phrases.PRIVATE_ADDITION, channel=channel(message.channel), question=question)
        to = Destination(bot.directory.direct_channel(message.user))
        if people.private_scope(bot, message.user).grants == scope.grants:
            post(bot, job, to, messages([heading, *answer_parts(private.as_answer(found))]))
            return True


def _hint(bot: Bot, message: Message) -> list[Part]:
    asker, question = Person(bot.me.workspace, message.user), people.with_names(bot, message.text)
    owners = matches.who_may_know(bot.engine, asker, question, bot.directory.is_full_member)
    if not owners:
        return []
    parts: list[Part] = [say(phrases.MAY_KNOW, names=listed(people.name(bot, o) for o in owners))]
    for owner in owners:
        name = people.brief(bot.directory.profile(owner).name, _LONGEST_NAME_IN_A_LABEL)
        offer = AskColleagues(text=message.text, asker=message.user, named=(owner,))
        parts.append(offer.button(bot, phrases.ASK_ONE.filled(name=name)))
    return parts


def ask_colleagues(bot: Bot, click: Click, offer: AskColleagues) -> Outcome:
    asker = people.acting(bot, click.user)
    if click.user != offer.asker:
        raise NotAllowed(say(phrases.ASKER_ONLY))
    try:
        inquiry = inquiries.ask(bot.engine, asker, people.with_names(bot, offer.text), offer.named)
    except inquiries.TooManyQuestions:
        raise NotAllowed(say(phrases.TOO_MANY, limit=inquiries.QUESTIONS_A_DAY)) from None
    delivery.queue_waiting(bot)
    said = say(
        phrases.ASKING_NAMED if offer.named else phrases.ASKING_ANYONE,
        names=listed(people.name(bot, owner) for owner in offer.named),
        day=people.day(inquiry.closes_at),
    )
    return Outcome([said, Withdraw(inquiry_id=inquiry.id).button(bot, phrases.WITHDRAW)])


def withdraw(bot: Bot, click: Click, offer: Withdraw) -> Outcome:
    inquiries.withdraw(bot.engine, people.acting(bot, click.user), offer.inquiry_id)
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.WITHDRAWN)])
