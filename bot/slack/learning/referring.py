""" "Ask a person": tags the experts, and keeps their reply as a verified answer."""

from bot.slack import contributing, mirroring, permissions
from bot.slack.blocks import Paragraph, Run, bold, listed, mention, messages, say
from bot.slack.context import Bot
from bot.slack.learning import phrases
from bot.slack.learning.offers import AskAPerson, Verify
from bot.slack.learning.tasks import OfferToVerify, TagExperts
from bot.slack.learning.voting import question_of
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.tasks import Click
from rag.access.scopes import Scope
from rag.connectors.threads import Post, order
from rag.jobs.queue import Job
from rag.learning import experts, questions, verified
from rag.learning.questions import Asked
from rag.store import membership
from rag.store.tables import VaultRow

_MOST_TAGGED = 5
_LONGEST_SHOWN = 600


def shortened(text: str, most: int = _LONGEST_SHOWN) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def ask_a_person(bot: Bot, click: Click, offer: AskAPerson) -> Outcome:
    question = question_of(bot, click, offer)
    if not (tagged := _people_to_ask(bot, question, click.user)):
        return Outcome([say(phrases.NO_EXPERT_HERE)])
    with bot.engine.db.write() as session:
        if not experts.refer(session, offer.turn_id, click.key):
            return Outcome([say(phrases.ALREADY_ASKED)])
    bot.enqueue(TagExperts(user=click.user, turn_id=offer.turn_id, experts=tagged[:_MOST_TAGGED]))
    return Outcome([])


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
    post(bot, job, where, messages([*parts, save.button(bot, phrases.SAVE_MY_REPLY)]))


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
    fetched = mirroring.fetch(bot, question.channel_id, question.thread)
    reply = _reply_of(click.user, fetched.posts, question, offer.ts)
    chosen = {"ts": reply.ts} | ({"vault_id": vault_ids[0]} if len(vault_ids) == 1 else {})
    what = Run(phrases.YOUR_REPLY.filled())
    cleared = contributing.clear(bot, click, offer.model_copy(update=chosen), what)
    if isinstance(cleared, Outcome):
        return cleared
    vault, person, name = cleared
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
