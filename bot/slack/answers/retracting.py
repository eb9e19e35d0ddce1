"""The asker or an owner takes an answer back. A note that says so takes its place."""

from bot.slack import permissions
from bot.slack.answers import phrases, posted
from bot.slack.answers.offers import Retract
from bot.slack.blocks import Paragraph, Part, Run, messages, say
from bot.slack.context import Bot
from bot.slack.fields import Text
from bot.slack.modals import Window
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.posting import replace_post
from bot.slack.tasks import Click
from rag.core.people import Role
from rag.store.conversations import retract as store_retraction
from rag.store.tables.activity import PostedAnswerRow

_LONGEST_REASON = 500


def confirm(bot: Bot, click: Click, offer: Retract) -> Window:
    if _allowed(bot, click, offer).retracted_by not in (None, click.user):
        raise NotAllowed(say(phrases.WAS_RETRACTED))
    reason = Text("reason", phrases.REASON, optional=True, longest=_LONGEST_REASON)
    return Window(phrases.RETRACT_TITLE, [say(phrases.CONFIRM_RETRACT), reason], phrases.RETRACT)


def retract(bot: Bot, click: Click, offer: Retract) -> Outcome:
    row = _allowed(bot, click, offer)
    channel, name = posted.channel_of(row, click), bot.directory.profile(click.user).name
    with bot.engine.db.write() as session:
        if not store_retraction(session, row, channel, click.user):
            return Outcome([say(phrases.WAS_RETRACTED)])
    note: list[Part] = [say(phrases.RETRACTED_BY, name=name)]
    if reason := click.entered("reason"):
        note.append(Paragraph([Run(reason)], quoted=True))
    if row.posts and replace_post(bot, channel, row.posts.split(), messages(note)[0]):
        return Outcome([])
    return Outcome(note, replaces_message=True)  # the only way to an ephemeral message


def _allowed(bot: Bot, click: Click, offer: Retract) -> PostedAnswerRow:
    row = posted.clicked(bot, click, offer.answer_id)
    if click.user == row.asker:
        return row
    member = bot.directory.member(click.user)
    owned = permissions.vaults_with_role(bot, member, Role.OWNER) if member else []
    if any(vault.id in row.cited["vaults"] for vault in owned):
        return row
    raise NotAllowed(say(phrases.NOT_YOURS_TO_RETRACT))
