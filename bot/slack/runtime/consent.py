"""The step before anything gains readers: it names them, so that a person can agree."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from bot.slack import phrases
from bot.slack.client import blocks
from bot.slack.client.blocks import Paragraph, Run, bold, say
from bot.slack.client.directory import ChannelInfo, Standing
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Contribution, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Interaction
from rag.core.people import EVERYONE, Role
from rag.session import Session
from rag.store import membership
from rag.store.tables import VaultRow

_MOST_NAMED = 30
_MOST_BUTTONS = 20


def people_in(bot: Bot, channel: ChannelInfo, standing: Standing) -> list[str]:
    bot.directory.has_guests(channel)  # fetches a large channel's profiles in one go
    people = channel.members - {bot.me.user_id}
    return sorted(user for user in people if bot.directory.profile(user).standing is standing)


def beyond(bot: Bot, vault_id: int, source: ChannelInfo | None, user: str) -> list[str]:
    """The vault's channels and members that can't already read what is posted in `source`.

    No `source` means the user's direct message.
    """
    with bot.engine.db.read() as session:
        links = membership.links_of(session, vault_id)
        members = [person.user_id for person in membership.members(session, vault_id)]
        members += [EVERYONE] * membership.is_open_to_everyone(session, vault_id)
    others = [link for link in links if not source or link.channel_id != source.id]
    if source and not source.private:  # every full member can read a public channel
        return sorted(link.channel_id for link in others if link.open_to_guests)
    present = source.members if source else {user}
    return sorted([link.channel_id for link in others] + [m for m in members if m not in present])


def covers(agreed: Collection[str], readers: Collection[str]) -> bool:
    return set(readers) <= set(agreed)


def question(
    bot: Bot,
    user: str,
    offer: Contribution,
    readers: list[str],
    worded: Callable[[list[Run]], Paragraph],
    label: str,
) -> Outcome:
    """Names the readers. Its button leads back to the offer, as agreed to for just those."""
    agreed = offer.confirmed_by(user).model_copy(update={"confirmed_readers": tuple(readers)})
    return Outcome([worded(named(bot, readers)), agreed.button(bot, label)])


def named(bot: Bot, readers: Collection[str]) -> list[Run]:
    """Channels and people by name. Nobody is pinged."""
    channels = [blocks.channel(id_) for id_ in readers if id_.startswith(("C", "G"))]
    if EVERYONE in readers:  # a channel may have guests, so it is still named
        return blocks.listed([Run(phrases.EVERY_FULL_MEMBER.filled()), *channels])
    people = [id_ for id_ in readers if not id_.startswith(("C", "G"))]
    names = [Run(bot.directory.profile(user).name) for user in people[:_MOST_NAMED]]
    others = len(people) - _MOST_NAMED
    more = [Run(phrases.MORE_PEOPLE.filled(count=others))] if others > 0 else []
    return blocks.listed([*channels, *names, *more]) or [Run(phrases.NOBODY_YET.filled())]


class Cleared(NamedTuple):
    vault: VaultRow
    session: Session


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
    readers = beyond(bot, vault.id, source, interaction.user)
    if covers(offer.confirmed_readers, readers):
        return Cleared(vault, bot.session(member))

    def worded(names: list[Run]) -> Paragraph:
        return say(phrases.CONFIRM_KEEP, files=what, vault=bold(vault.name), readers=names)

    return question(bot, interaction.user, offer, readers, worded, phrases.ADD_IT)


def _choices(bot: Bot, interaction: Interaction, source: ChannelInfo | None) -> list[VaultRow]:
    here = {vault.id for vault in permissions.session_here(bot, interaction).scope.vaults}
    if not here:
        raise NotAllowed(
            say(phrases.CHANNEL_HAS_NO_VAULT if source else phrases.NO_VAULTS_OF_YOURS)
        )
    member = permissions.full_member(bot, interaction.user)
    allowed = permissions.vaults_with_role(bot, member, Role.CONTRIBUTOR)
    if choices := [vault for vault in allowed if vault.id in here]:
        return choices
    raise NotAllowed(say(phrases.CONTRIBUTORS_ONLY))
