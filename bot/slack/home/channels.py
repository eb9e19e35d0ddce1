"""A vault's channels, and how the bot behaves in each."""

from bot.slack import phrases as common
from bot.slack.client.api import SlackRefused
from bot.slack.client.blocks import bold, channel, say
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts, Visit
from bot.slack.home.members import channels_of
from bot.slack.home.offers import AddChannel, CloseChannel, OnChannel, SetUpChannel, UnlinkChannel
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Channel, Choice, Window
from bot.slack.runtime.offers import LinkVault, OpenVault, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click
from bot.slack.vaults import links
from rag.core.people import Role
from rag.store import membership
from rag.store.membership import Listens, Rule
from rag.store.tables import LinkRow, VaultRow


def draw(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    with bot.engine.db.read() as session:
        links = sorted(membership.links_of(session, vault.id), key=lambda link: link.channel_id)

    def entry(link: LinkRow) -> Content:
        rule = _rule(bot, link.channel_id)
        facts = [phrases.LISTENS[rule.listens], phrases.PRIVATE_REPLIES if rule.private else None]
        set_up = SetUpChannel(vault_id=vault.id, channel=link.channel_id)
        button = set_up.button(bot, phrases.CHANGE) if role is Role.OWNER else None
        return [Entry(channel(link.channel_id), [*facts, *_switches(link)], button)]

    found = visit.matching(links, lambda link: [_name(visit, link.channel_id)])
    return visit.paged(found, entry, phrases.NO_CHANNELS)


def _name(visit: Visit, channel_id: str) -> str:
    """Empty for a private channel that the person is not in, so that no search gives it away."""
    try:
        info = visit.bot.directory.channel(channel_id)
    except SlackRefused:
        return ""
    return f"#{info.name}" if not info.private or visit.user in info.members else ""


def _rule(bot: Bot, channel_id: str) -> Rule:
    with bot.engine.db.read() as session:
        return membership.reply_rule(session, bot.me.workspace, channel_id)


def _switches(link: LinkRow) -> list[str | None]:
    return [
        phrases.OPEN_TO_GUESTS if link.open_to_guests else None,
        phrases.ADDS_FILES if link.files_since else None,
        phrases.ADDS_MESSAGES if link.messages_since else None,
    ]


def _owned_link(bot: Bot, click: Click, offer: OnChannel) -> tuple[VaultRow, LinkRow]:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    with bot.engine.db.read() as session:
        link = session.get(LinkRow, (vault.id, bot.me.workspace, offer.channel))
    if not link:
        raise NotAllowed(say(phrases.NO_LONGER_LINKED, channel=channel(offer.channel)))
    return vault, link


def show_linking(bot: Bot, click: Click, offer: AddChannel) -> Window:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    field = Channel("channel", phrases.CHANNEL, hint=phrases.CHANNEL_HINT)
    return Window(phrases.ADD_CHANNEL, [field], phrases.CONTINUE)


def link(bot: Bot, click: Click, offer: AddChannel) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    chosen = click.entered("channel")
    if chosen in channels_of(bot, vault.id):
        raise NotAllowed(say(common.ALREADY_LINKED, vault=bold(vault.name)))
    there = click.model_copy(update={"channel": chosen})
    return links.link_vault(bot, there, LinkVault(vault_id=vault.id, elsewhere=chosen))


def show_set_up(bot: Bot, click: Click, offer: SetUpChannel) -> Window:
    """An owner who is not in the channel can take access away, and nothing else."""
    vault, link = _owned_link(bot, click, offer)
    is_there = offer.channel in permissions.full_member(bot, click.user).channels
    parts: Content = [
        say(phrases.CHANNEL_OF, channel=channel(offer.channel), vault=bold(vault.name)),
        Facts(_switches(link)),
    ]
    if is_there:
        rule = _rule(bot, offer.channel)
        seen_by = "asker" if rule.private else "channel"
        parts += [
            Choice("listens", phrases.ANSWERS_TO, rule.listens.value, options=phrases.LISTENS),
            Choice("seen_by", phrases.SEEN_BY, seen_by, options=phrases.AUDIENCES),
        ]
    else:
        parts.append(say(phrases.JOIN_TO_SET_UP))
    where = {"vault_id": vault.id, "channel": offer.channel}
    if link.open_to_guests:
        parts.append(CloseChannel.model_validate(where).button(bot, phrases.CLOSE_TO_GUESTS))
    elif is_there:
        opening = OpenVault(vault_id=vault.id, elsewhere=offer.channel)
        parts.append(opening.button(bot, phrases.OPEN_FOR_GUESTS))
    parts.append(UnlinkChannel.model_validate(where).button(bot, phrases.UNLINK))
    return Window(phrases.CHANNEL, parts, common.SAVE if is_there else "")


def set_up(bot: Bot, click: Click, offer: SetUpChannel) -> Outcome:
    _owned_link(bot, click, offer)
    permissions.this_channel(bot, click.model_copy(update={"channel": offer.channel}))
    rule = Rule(Listens(click.entered("listens")), private=click.entered("seen_by") == "asker")
    with bot.engine.db.write() as session:
        membership.set_reply_rule(session, bot.me.workspace, offer.channel, rule)
    return Outcome([])


def close(bot: Bot, click: Click, offer: CloseChannel) -> Outcome:
    vault, _ = _owned_link(bot, click, offer)
    links.set_open(bot, click.user, vault, offer.channel, is_open=False)
    return Outcome([say(phrases.CLOSED, vault=bold(vault.name), channel=channel(offer.channel))])


def unlink(bot: Bot, click: Click, offer: UnlinkChannel) -> Outcome:
    vault, _ = _owned_link(bot, click, offer)
    name, where = bold(vault.name), channel(offer.channel)
    if not offer.only_for:
        confirm = offer.confirmed_by(click.user).button(bot, phrases.CONFIRM)
        return Outcome([say(phrases.CONFIRM_UNLINK, vault=name, channel=where), confirm])
    links.unlink(bot, click.user, vault, offer.channel)
    return Outcome([say(phrases.UNLINKED, vault=name, channel=where)])
