"""Keeps verified answers true: they follow their message, and come up for review."""

from contextlib import suppress

from bot.slack import mirroring, permissions
from bot.slack.api import SlackRefused
from bot.slack.blocks import Paragraph, Part, bold, messages, say
from bot.slack.context import Bot
from bot.slack.fields import LONGEST_TEXT, Text
from bot.slack.learning import phrases
from bot.slack.learning.offers import ChangeVerified, OnAVerifiedAnswer, RemoveVerified, StillRight
from bot.slack.learning.referring import as_quote, shortened
from bot.slack.learning.tasks import AskForReview, FollowMessage
from bot.slack.modals import Window
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import Destination, post
from bot.slack.tasks import Click
from rag.core.i18n import speaking
from rag.core.people import Person
from rag.jobs.queue import Job
from rag.learning import experts, verified
from rag.learning.verified import Verified
from rag.store import documents
from rag.store.tables import VaultRow


def follow_message(bot: Bot, job: Job, task: FollowMessage) -> None:
    posts = mirroring.fetch(bot, task.channel, task.ts).posts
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
