"""`/syncbot mydata`: all that is held about the person, to export or erase."""

from pydantic_core import to_json

from bot.slack import permissions
from bot.slack.blocks import Paragraph, Run, bold, say
from bot.slack.context import Bot
from bot.slack.notes import delivery, people, phrases
from bot.slack.notes.offers import EraseData, ExportData, ShowData
from bot.slack.offers import Outcome
from bot.slack.tasks import Click, Interaction
from rag.operations import personal_data

_FILE = "syncbot-my-data.json"


def show(bot: Bot, interaction: Interaction, offer: ShowData) -> Outcome:
    held = personal_data.held_about(bot.engine, permissions.full_member(bot, interaction.user))
    lines = (f"• {label.filled()}: {len(held[kind])}" for kind, label in phrases.KINDS_HELD.items())
    return Outcome(
        [
            say(phrases.HELD),
            Paragraph([Run("\n".join(lines))]),
            ExportData().button(bot, phrases.EXPORT),
            EraseData().button(bot, phrases.ERASE),
        ]
    )


def export(bot: Bot, click: Click, offer: ExportData) -> Outcome:
    held = personal_data.held_about(bot.engine, permissions.full_member(bot, click.user))
    direct = bot.directory.direct_channel(click.user)
    bot.client.files_upload_v2(channel=direct, filename=_FILE, content=to_json(held, indent=2))
    return Outcome([say(phrases.EXPORTED, file=bold(_FILE))])


def erase(bot: Bot, click: Click, offer: EraseData) -> Outcome:
    person = people.acting(bot, click.user)
    if not offer.only_for:
        sure = EraseData(only_for=click.user).button(bot, phrases.ERASE_EVERYTHING)
        return Outcome([say(phrases.CONFIRM_ERASE), sure])
    personal_data.erase(bot.engine, person)
    delivery.queue_waiting(bot)
    return Outcome([say(phrases.ERASED)], replaces_message=True)
