"""The steps before anything enters a vault: which vault, and who could then newly read it."""

from typing import NamedTuple

from bot.slack import permissions, phrases, readership
from bot.slack.blocks import Run, bold, say
from bot.slack.context import Bot
from bot.slack.directory import ChannelInfo
from bot.slack.offers import Contribution, Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.tasks import Interaction
from rag.core.people import Person, Role
from rag.store.tables import VaultRow

_MOST_BUTTONS = 20


class Cleared(NamedTuple):
    vault: VaultRow
    person: Person
    name: str


def clear(bot: Bot, interaction: Interaction, offer: Contribution, what: Run) -> Cleared | Outcome:
    """An `Outcome` is a question. Its buttons lead back to the same offer, with the answer."""
    member = permissions.full_member(bot, interaction.user)
    source = None if interaction.direct else permissions.this_channel(bot, interaction)
    if offer.vault_id is None:
        choices = _choices(bot, interaction, source)
        if len(choices) > 1:
            buttons = [
                offer.model_copy(
                    update={"vault_id": vault.id, "only_for": interaction.user}
                ).button(bot, phrases.ADD_TO.filled(vault=vault.name))
                for vault in choices[:_MOST_BUTTONS]
            ]
            return Outcome([say(phrases.ADD_TO_WHICH, what=what), *buttons])
        offer = offer.model_copy(update={"vault_id": choices[0].id})
    vault = permissions.vault_for(bot, member, offer.vault_id or 0, Role.CONTRIBUTOR)
    readers = readership.beyond(bot, vault.id, source, interaction.user)
    if not set(readers) <= set(offer.confirmed_readers):
        named = readership.named(bot, readers)
        question = say(phrases.CONFIRM_KEEP, files=what, vault=bold(vault.name), readers=named)
        answer = {"confirmed_readers": tuple(readers), "only_for": interaction.user}
        return Outcome([question, offer.model_copy(update=answer).button(bot, phrases.ADD_IT)])
    return Cleared(vault, member.person, bot.directory.profile(interaction.user).name)


def _choices(bot: Bot, interaction: Interaction, source: ChannelInfo | None) -> list[VaultRow]:
    here = {vault.id for vault in permissions.scope_here(bot, interaction).vaults}
    if not here:
        raise NotAllowed(
            say(phrases.CHANNEL_HAS_NO_VAULT if source else phrases.NO_VAULTS_OF_YOURS)
        )
    member = permissions.full_member(bot, interaction.user)
    allowed = permissions.vaults_with_role(bot, member, Role.CONTRIBUTOR)
    if choices := [vault for vault in allowed if vault.id in here]:
        return choices
    raise NotAllowed(say(phrases.CONTRIBUTORS_ONLY))
