"""Asking a person: tags the experts, keeps their reply as a verified answer, and keeps it true."""

from contextlib import suppress

from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import Paragraph, Part, Run, bold, listed, mention, messages, say
from bot.slack.feedback import phrases
from bot.slack.feedback.tasks import (
    AskAPerson,
    AskForReview,
    ChangeVerified,
    FollowMessage,
    OfferToVerify,
    OnAVerifiedAnswer,
    RemoveVerified,
    StillRight,
    TagExperts,
    Verify,
)
from bot.slack.feedback.votes import question_of
from bot.slack.notes.requests import ask_anyone_button
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import LONGEST_TEXT, Text, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Click
from bot.slack.vaults import threads
from rag.access.scopes import Scope
from rag.connectors.threads import Post, order
from rag.core.i18n import speaking
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.learning import experts, questions, verified
from rag.learning.questions import Asked
from rag.learning.verified import Verified
from rag.store import documents, membership
from rag.store.tables import VaultRow

_MOST_TAGGED = 5
_LONGEST_SHOWN = 600


def shortened(text: str, most: int = _LONGEST_SHOWN) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def ask_a_person(bot: Bot, click: Click, offer: AskAPerson) -> Outcome:
    question = question_of(bot, click, offer)
    if not (tagged := _people_to_ask(bot, question, click.user)):
        return Outcome([say(phrases.NO_EXPERT_HERE), *_ask_further(bot, question, click.user)])
    with bot.engine.db.write() as session:
        if not experts.refer(session, offer.turn_id, click.key):
            return Outcome([say(phrases.ALREADY_ASKED)])
    bot.enqueue(TagExperts(user=click.user, turn_id=offer.turn_id, experts=tagged[:_MOST_TAGGED]))
    return Outcome([])


def _ask_further(bot: Bot, question: Asked, clicker: str) -> list[Part]:
    """Beyond the channel, in the asker's own words only: a suggestion's are a document's."""
    turn = question.turn
    if clicker != turn.asker or turn.suggested_by or not bot.directory.is_full_member(clicker):
        return []
    return [ask_anyone_button(bot, turn.question, turn.asker)]


def _people_to_ask(bot: Bot, question: Asked, clicker: str) -> tuple[str, ...]:
    """Where no named expert is at hand, the owners stand in."""
    present = bot.directory.channel(question.channel_id).members - {clicker, question.turn.asker}
    vaults = _vaults_here(bot, question)
    for people_of in (experts.of_vault, experts.owners):
        with bot.engine.db.read() as session:
            named = {person.user_id for vault in vaults for person in people_of(session, vault.id)}
        if found := tuple(filter(bot.directory.is_full_member, sorted(named & present))):
            return found
    return ()


def _vaults_here(bot: Bot, question: Asked) -> list[VaultRow]:
    with bot.engine.db.read() as session:
        links = membership.links_in(session, bot.me.workspace, question.channel_id)
    return [vault for vault, _ in links]


def _vaults_vouched_for(bot: Bot, question: Asked, user: str) -> list[VaultRow]:
    vaults = _vaults_here(bot, question)
    with bot.engine.db.read() as session:
        return [vault for vault in vaults if experts.may_verify(session, vault.id, user)]


def tag_experts(bot: Bot, job: Job, task: TagExperts) -> None:
    with bot.engine.db.read() as session:
        if not (question := questions.get(session, task.turn_id)):
            return
    name = bot.directory.profile(task.user).name
    save = Verify(turn_id=task.turn_id, channel=question.channel_id)
    parts = [
        say(phrases.CAN_YOU_HELP, experts=listed(map(mention, task.experts)), name=name),
        Paragraph([Run(shortened(question.turn.question))], quoted=True),
        say(phrases.THEN_SAVE),
    ]
    where = Destination(question.channel_id, question.thread)
    buttons = [save.button(bot, phrases.SAVE_MY_REPLY), *_ask_further(bot, question, task.user)]
    post(bot, job, where, messages([*parts, *buttons]))


def offer_to_verify(bot: Bot, job: Job, task: OfferToVerify) -> None:
    with bot.engine.db.read() as session:
        question = questions.get(session, task.turn_id)
    if not question or not _vaults_vouched_for(bot, question, task.user):
        return
    if task.user == question.turn.asker or not bot.directory.is_full_member(task.user):
        return
    save = Verify(turn_id=task.turn_id, channel=question.channel_id, ts=task.ts)
    text = say(phrases.OFFER_TO_SAVE, question=shortened(question.turn.question))
    where = Destination(question.channel_id, question.thread, only_for=task.user)
    post(bot, job, where, messages([text, save.button(bot, phrases.SAVE_AS_VERIFIED)]))


def verify(bot: Bot, click: Click, offer: Verify) -> Outcome:
    permissions.full_member(bot, click.user)
    question = question_of(bot, click, offer)
    vault_ids = [vault.id for vault in _vaults_vouched_for(bot, question, click.user)]
    if not vault_ids or offer.vault_id not in (None, *vault_ids):
        raise NotAllowed(say(phrases.EXPERTS_ONLY))
    fetched = threads.fetch(bot, question.channel_id, question.thread)
    reply = _reply_of(click.user, fetched.posts, question, offer.ts)
    chosen = {"ts": reply.ts} | ({"vault_id": vault_ids[0]} if len(vault_ids) == 1 else {})
    what = Run(phrases.YOUR_REPLY.filled())
    cleared = consent.clear(bot, click, offer.model_copy(update=chosen), what)
    if isinstance(cleared, Outcome):
        return cleared
    vault, name = cleared.vault, bot.directory.profile(click.user).name
    person = Person(bot.me.workspace, click.user)
    wording = questions.standing_alone(bot.engine, Scope((vault,)), question)
    link = fetched.thread.permalink(reply.ts)
    written = verified.Reply(reply.text, person, name, question.channel_id, reply.ts, link)
    review_at = verified.save(bot.engine, vault.id, wording, written)
    return Outcome(
        [
            say(phrases.SAVED, vault=bold(vault.name)),
            as_quote(wording, reply.text),
            say(phrases.AFTER_SAVING, date=f"{review_at:%Y-%m-%d}"),
        ]
    )


def as_quote(question: str, answer: str) -> Paragraph:
    return Paragraph([bold(shortened(question)), Run(f"\n{shortened(answer)}")], quoted=True)


def _reply_of(user: str, posts: list[Post], question: Asked, ts: str | None) -> Post:
    for each in reversed(posts):
        is_a_reply = each.user == user and order(each.ts) > order(question.ts) and not each.asks_us
        if is_a_reply and ts in (None, each.ts) and any(map(str.isalnum, each.text)):
            return each
    raise NotAllowed(say(phrases.REPLY_FIRST))


def follow_message(bot: Bot, job: Job, task: FollowMessage) -> None:
    posts = threads.fetch(bot, task.channel, task.ts).posts
    text = next((each.text for each in posts if each.ts == task.ts), "")
    with bot.engine.db.read() as session:
        answers = verified.from_message(session, task.channel, task.ts)
    for answer in answers:
        if not any(map(str.isalnum, text)):
            _remove(bot, answer)
        elif text != answer.reply.text:
            reply = answer.reply._replace(text=text)
            verified.save(bot.engine, answer.vault_id, answer.question, reply)


def queue_reviews(bot: Bot) -> None:
    with bot.engine.db.read() as session:
        overdue = verified.overdue(session)
    for answer in overdue:
        bot.enqueue(AskForReview(document_id=answer.id, due=answer.review_at))


def ask_for_review(bot: Bot, job: Job, task: AskForReview) -> None:
    """Its author is asked. Once they have left the vault, its owners are."""
    with bot.engine.db.read() as session:
        answer = verified.get(session, task.document_id)
        if not answer or answer.review_at != task.due:
            return
        owners = experts.owners(session, answer.vault_id)
    if not _ask(bot, job, answer, answer.reply.author.user_id):
        for owner in owners:
            _ask(bot, job, answer, owner.user_id)


def _ask(bot: Bot, job: Job, answer: Verified, user: str) -> bool:
    with suppress(NotAllowed, SlackRefused), speaking(bot.directory.locale(user)):
        vault = _vault_of(bot, answer, user)
        parts: list[Part] = [
            say(phrases.IS_IT_STILL_RIGHT, vault=bold(vault.name)),
            as_quote(answer.question, answer.reply.text),
            StillRight(document_id=answer.id).button(bot, phrases.STILL_RIGHT),
            ChangeVerified(document_id=answer.id).button(bot, phrases.CHANGE),
            RemoveVerified(document_id=answer.id).button(bot, phrases.REMOVE),
        ]
        post(bot, job, Destination(bot.directory.direct_channel(user)), messages(parts))
        return True
    return False


def _vault_of(bot: Bot, answer: Verified, user: str) -> VaultRow:
    return permissions.vault_to_change(bot, user, answer.vault_id, answer.reply.author.user_id)


def _to_change(bot: Bot, click: Click, offer: OnAVerifiedAnswer) -> Verified:
    permissions.full_member(bot, click.user)
    with bot.engine.db.read() as session:
        if not (answer := verified.get(session, offer.document_id)):
            raise NotAllowed(say(phrases.REMOVED))
    _vault_of(bot, answer, click.user)
    return answer


def still_right(bot: Bot, click: Click, offer: StillRight) -> Outcome:
    answer = _to_change(bot, click, offer)
    review_at = verified.confirm(bot.engine, answer.id)
    values = {"question": shortened(answer.question), "date": f"{review_at:%Y-%m-%d}"}
    return Outcome([say(phrases.CONFIRMED, **values)], replaces_message=True)


def show_change(bot: Bot, click: Click, offer: ChangeVerified) -> Window:
    answer = _to_change(bot, click, offer)
    if len(answer.reply.text) > LONGEST_TEXT:
        raise NotAllowed(say(phrases.TOO_LONG_TO_CHANGE))
    field = Text("answer", phrases.THE_ANSWER, initial=answer.reply.text, multiline=True)
    question = Paragraph([bold(shortened(answer.question))])
    return Window(phrases.THE_ANSWER, [question, field], submit=phrases.SAVE)


def change(bot: Bot, click: Click, offer: ChangeVerified) -> Outcome:
    """The words are now the editor's, and no longer those of a message."""
    answer, text = _to_change(bot, click, offer), click.entered("answer")
    if text != answer.reply.text:
        editor, name = Person(bot.me.workspace, click.user), bot.directory.profile(click.user).name
        reply = verified.Reply(text, editor, name, channel_id="", ts="", link=None)
        verified.save(bot.engine, answer.vault_id, answer.question, reply)
    return still_right(bot, click, StillRight(document_id=answer.id))


def remove(bot: Bot, click: Click, offer: RemoveVerified) -> Outcome:
    _remove(bot, _to_change(bot, click, offer))
    return Outcome([say(phrases.REMOVED)], replaces_message=True)


def _remove(bot: Bot, answer: Verified) -> None:
    with bot.engine.db.write() as session:
        documents.remove(session, answer.vault_id, answer.id)
