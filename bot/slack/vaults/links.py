"""Mapping channels to vaults. Whatever lets more people read a vault asks its owner first."""

import difflib
from collections.abc import Sequence
from itertools import count

from bot.slack import phrases
from bot.slack.client.api import SlackRefused, SlackUnavailable, paged
from bot.slack.client.blocks import Part, Run, bold, channel, listed, messages, say
from bot.slack.client.directory import Standing
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import LinkVault, NewVault, OpenVault, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.posts import Destination, post
from bot.slack.runtime.tasks import Command, Interaction, Message
from bot.slack.vaults.tasks import ForgetChannel, Greet, MoveChannel
from rag.core.people import Role
from rag.jobs.queue import Job
from rag.jobs.workers import RetryLater
from rag.store import membership, vaults
from rag.store.tables import VaultRow
from rag.store.vaults import Deed

_MOST_BUTTONS = 20
_MOST_CHANNELS = 10


def linked_here(bot: Bot, channel_id: str) -> list[VaultRow]:
    with bot.engine.db.read() as session:
        return [vault for vault, _ in membership.links_in(session, bot.me.workspace, channel_id)]


def where_to_join(bot: Bot) -> list[Part]:
    """For a full member who has no vault. It names no vault, and no private channel."""
    with bot.engine.db.read() as session:
        linked = membership.linked_channels(session, bot.me.workspace)
    public = paged(
        bot.client.users_conversations,
        "channels",
        types="public_channel",
        exclude_archived=True,
        limit=999,
    )
    try:
        found = sorted((each["name"], each["id"]) for each in public if each["id"] in linked)
    except (SlackRefused, SlackUnavailable, RetryLater):  # the reply is of use without the hint
        return []
    shown = [channel(id_) for _, id_ in found[:_MOST_CHANNELS]]
    if (more := len(found) - len(shown)) > 0:
        shown.append(Run(phrases.MORE_PEOPLE.filled(count=more)))
    return [say(phrases.CHANNELS_WITH_A_VAULT, channels=listed(shown))] if found else []


def greet(bot: Bot, job: Job, task: Greet) -> None:
    parts: list[Part] = [say(phrases.GREETING)]
    if not linked_here(bot, task.channel):
        parts = offer_new_vault(bot, phrases.GREETING_WITHOUT_VAULT)
    post(bot, job, Destination(task.channel), messages(parts))


def move_channel(bot: Bot, job: Job, task: MoveChannel) -> None:
    with bot.engine.db.write() as session:
        membership.move_channel(session, bot.me.workspace, task.channel, task.new_id)


def forget_channel(bot: Bot, job: Job, task: ForgetChannel) -> None:
    with bot.engine.db.write() as session:
        membership.forget_channel(session, bot.me.workspace, task.channel)


def offer_new_vault(bot: Bot, phrase: str) -> list[Part]:
    return [say(phrase), NewVault().button(bot, phrases.CREATE_FOR_CHANNEL)]


def link_command(bot: Bot, command: Command) -> list[Part]:
    member = permissions.full_member(bot, command.user)
    permissions.this_channel(bot, command)
    owned = permissions.vaults_with_role(bot, member, Role.OWNER)
    here = {vault.id for vault in linked_here(bot, command.channel)}
    name = command.argument
    with bot.engine.db.read() as session:
        vault = vaults.find(session, name)
    if vault and vault.id in here:
        return [say(phrases.ALREADY_LINKED, vault=bold(vault.name))]
    if vault and vault.id not in {each.id for each in owned}:
        return [say(phrases.NOT_YOURS_TO_LINK, vault=bold(name))]
    if vault:
        return link_vault(bot, command, LinkVault(vault_id=vault.id)).parts
    choices = [each for each in owned if each.id not in here]
    if name:
        vaults.check_name(name)
        close = difflib.get_close_matches(
            name.casefold(), [each.key for each in choices], cutoff=0.8
        )
        if not close:
            return new_vault(bot, command, NewVault(name=name)).parts
        choices = [each for each in choices if each.key in close]
    return [
        say(phrases.WHICH_VAULT),
        NewVault(name=name or None).button(
            bot, phrases.CREATE.filled(vault=name) if name else phrases.CREATE_FOR_CHANNEL
        ),
        *(
            LinkVault(vault_id=each.id).button(bot, phrases.LINK.filled(vault=each.name))
            for each in choices[:_MOST_BUTTONS]
        ),
    ]


def new_vault(bot: Bot, interaction: Interaction, offer: NewVault) -> Outcome:
    member = permissions.full_member(bot, interaction.user)
    info = permissions.this_channel(bot, interaction)
    model = bot.engine.models.default_embedding_model()
    with bot.engine.db.write() as session:
        # A second click, or a second person's, finds the first one's vault.
        links = membership.links_in(session, bot.me.workspace, info.id)
        for vault, _ in links:
            if not offer.name or vault == vaults.find(session, offer.name):
                return Outcome([say(phrases.ALREADY_LINKED, vault=bold(vault.name))])
        base = info.name[: vaults.MAX_NAME_LENGTH - 6] or "vault"
        names = (f"{base}-{n}" if n > 1 else base for n in count(1))
        name = offer.name or next(name for name in names if not vaults.find(session, name))
        vault = vaults.create(session, name, model)
        membership.set_role(session, vault.id, member.person, Role.OWNER)
        membership.link(session, vault.id, bot.me.workspace, info.id)
        vaults.record_event(session, vault.id, interaction.user, Deed.CREATED)
    return Outcome([say(phrases.CREATED, vault=bold(vault.name))])


def link_vault(bot: Bot, interaction: Interaction, offer: LinkVault) -> Outcome:
    member = permissions.full_member(bot, interaction.user)
    info = permissions.this_channel(bot, interaction)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    names = {"vault": bold(vault.name), "channel": channel(info.id)}
    if not offer.only_for:
        people = consent.named(bot, consent.people_in(bot, info, Standing.FULL_MEMBER))
        phrase = phrases.CONFIRM_LINK_PRIVATE if info.private else phrases.CONFIRM_LINK_PUBLIC
        button = offer.confirmed_by(interaction.user).button(bot, phrases.LINK_IT)
        return Outcome([say(phrase, people=people, **names), button])
    with bot.engine.db.write() as session:
        membership.link(session, vault.id, bot.me.workspace, info.id)
        vaults.record_event(session, vault.id, interaction.user, Deed.LINKED, info.id)
    return Outcome([say(phrases.LINKED, **names)], replaces_message=True)


def unlink_command(bot: Bot, command: Command) -> list[Part]:
    vault = owned_and_linked(bot, command)
    unlink(bot, command.user, vault, command.channel)
    return [say(phrases.UNLINKED, vault=bold(vault.name))]


def unlink(bot: Bot, user: str, vault: VaultRow, channel_id: str) -> None:
    with bot.engine.db.write() as session:
        if membership.unlink(session, vault.id, bot.me.workspace, channel_id):
            vaults.record_event(session, vault.id, user, Deed.UNLINKED, channel_id)


def open_command(bot: Bot, command: Command) -> list[Part]:
    return open_vault(bot, command, OpenVault(vault_id=owned_and_linked(bot, command).id)).parts


def close_command(bot: Bot, command: Command) -> list[Part]:
    vault = owned_and_linked(bot, command)
    set_open(bot, command.user, vault, command.channel, is_open=False)
    return [say(phrases.CLOSED, vault=bold(vault.name))]


def offer_to_open(bot: Bot, message: Message, closed: Sequence[int]) -> list[Part]:
    owned = permissions.vaults_with_role(
        bot, permissions.full_member(bot, message.user), Role.OWNER
    )
    return [
        say(phrases.PRIVATE_BECAUSE_OF_GUESTS),
        *(
            OpenVault(vault_id=vault.id).button(bot, phrases.OPEN_HERE.filled(vault=vault.name))
            for vault in owned
            if vault.id in closed
        ),
    ]


def open_vault(bot: Bot, interaction: Interaction, offer: OpenVault) -> Outcome:
    member = permissions.full_member(bot, interaction.user)
    info = permissions.this_channel(bot, interaction)
    vault = permissions.vault_for(bot, member, offer.vault_id, Role.OWNER)
    if not offer.only_for:
        guests = consent.named(bot, consent.people_in(bot, info, Standing.GUEST))
        button = offer.confirmed_by(interaction.user).button(bot, phrases.OPEN_IT)
        return Outcome([say(phrases.CONFIRM_OPEN, vault=bold(vault.name), guests=guests), button])
    set_open(bot, interaction.user, vault, info.id, is_open=True)
    return Outcome([say(phrases.OPENED, vault=bold(vault.name))], replaces_message=True)


def set_open(bot: Bot, user: str, vault: VaultRow, channel_id: str, *, is_open: bool) -> None:
    with bot.engine.db.write() as session:
        links = [
            link for link in membership.links_of(session, vault.id) if link.channel_id == channel_id
        ]
        if not links:
            raise NotAllowed(say(phrases.CHANNEL_HAS_NO_VAULT))
        if links[0].open_to_guests != is_open:
            links[0].open_to_guests = is_open
            deed = Deed.OPENED if is_open else Deed.CLOSED
            vaults.record_event(session, vault.id, user, deed, channel_id)


def owned_and_linked(bot: Bot, command: Command) -> VaultRow:
    """The vault that the command names; or the channel's, if it has just one."""
    member = permissions.full_member(bot, command.user)
    here = linked_here(bot, command.channel)
    if not here:
        raise NotAllowed(say(phrases.CHANNEL_HAS_NO_VAULT))
    wanted = vaults.tidy_name(command.argument).casefold()
    found = [vault for vault in here if wanted in ("", vault.key)]
    if len(found) != 1:
        names = listed(bold(vault.name) for vault in here)
        raise NotAllowed(say(phrases.NAME_A_LINKED_VAULT, vaults=names))
    return permissions.vault_for(bot, member, found[0].id, Role.OWNER)
