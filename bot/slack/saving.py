"""Saves a thread to a vault, by the message shortcut or an emoji."""

from bot.slack import contributing, mirroring, phrases
from bot.slack.blocks import Run, bold, say
from bot.slack.context import Bot
from bot.slack.offers import Outcome, SaveThread
from bot.slack.tasks import Interaction


def save_thread(bot: Bot, interaction: Interaction, offer: SaveThread) -> Outcome:
    if interaction.direct:
        return Outcome([say(phrases.ONLY_IN_A_CHANNEL)])
    cleared = contributing.clear(bot, interaction, offer, Run(phrases.THIS_THREAD.filled()))
    if isinstance(cleared, Outcome):
        return cleared
    with mirroring.one_at_a_time(bot):
        fetched = mirroring.fetch(bot, interaction.channel, offer.ts)
        added = mirroring.save(bot, cleared.vault.id, fetched)
    if not added:
        return Outcome([say(phrases.NOTHING_TO_SAVE)])
    phrase = phrases.THREAD_ALREADY_SAVED if added.status == "unchanged" else phrases.THREAD_SAVED
    undo = Run(f"/syncbot remove {added.document_id}", "code")
    return Outcome([say(phrase, vault=bold(cleared.vault.name), undo=undo)])
