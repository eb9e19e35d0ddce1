"""Names who would newly be able to read something, so that a person can agree to it."""

from collections.abc import Collection

from bot.slack import blocks, phrases
from bot.slack.blocks import Run
from bot.slack.context import Bot
from bot.slack.directory import ChannelInfo, Standing
from rag.store import membership

_MOST_NAMED = 30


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
    others = [link for link in links if not source or link.channel_id != source.id]
    if source and not source.private:  # every full member can read a public channel
        return sorted(link.channel_id for link in others if link.open_to_guests)
    present = source.members if source else {user}
    return sorted([link.channel_id for link in others] + [m for m in members if m not in present])


def named(bot: Bot, readers: Collection[str]) -> list[Run]:
    """Channels and people by name. Nobody is pinged."""
    channels = [blocks.channel(id_) for id_ in readers if id_.startswith(("C", "G"))]
    people = [id_ for id_ in readers if not id_.startswith(("C", "G"))]
    names = [Run(bot.directory.profile(user).name) for user in people[:_MOST_NAMED]]
    others = len(people) - _MOST_NAMED
    more = [Run(phrases.MORE_PEOPLE.filled(count=others))] if others > 0 else []
    return blocks.listed([*channels, *names, *more]) or [Run(phrases.NOBODY_YET.filled())]
