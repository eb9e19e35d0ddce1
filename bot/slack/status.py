"""`/syncbot status`: what this channel, or this person, can search."""

from bot.slack import oauth_scopes, permissions, phrases
from bot.slack.blocks import Part, Run, bold, listed, say
from bot.slack.context import Bot
from bot.slack.tasks import Command
from rag.access import scopes
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.store import membership, sources

_MOST_VAULTS = 60


def status_command(bot: Bot, command: Command) -> list[Part]:
    member = permissions.full_member(bot, command.user)
    return [*oauth_scopes.notice(bot), *_vaults(bot, command, member)]


def _vaults(bot: Bot, command: Command, member: scopes.Member) -> list[Part]:
    in_channel = not command.channel.startswith("D")
    audience: scopes.Audience = member
    if in_channel:
        permissions.this_channel(bot, command)
        audience = scopes.Channel(bot.me.workspace, command.channel, "", full_members_only=True)
    with bot.engine.db.read() as session:
        vaults = scopes.scope_for(session, audience).vaults
        roles = scopes.roles(session, member)
        members = {vault.id: membership.members(session, vault.id) for vault in vaults}
        links = membership.links_in(session, bot.me.workspace, command.channel)
        failing = {
            vault.id: sum(bool(each.failure) for each in sources.of_vault(session, vault.id))
            for vault in vaults
        }
    if not vaults:
        return [say(phrases.CHANNEL_HAS_NO_VAULT if in_channel else phrases.NO_VAULTS_OF_YOURS)]
    opened = {vault.id for vault, link in links if link.open_to_guests}
    following = {
        phrases.ADDING_FILES: {vault.id for vault, link in links if link.files_since},
        phrases.INDEXING_MESSAGES: {vault.id for vault, link in links if link.messages_since},
    }
    parts: list[Part] = []
    for vault in vaults[:_MOST_VAULTS]:
        catalog = bot.engine.catalog(vault)
        facts = [phrases.DOCUMENTS.counted(catalog.document_count)]
        if catalog.without_vectors:
            facts.append(phrases.BEING_INDEXED.filled(count=len(catalog.without_vectors)))
        if vault.id in opened:
            facts.append(phrases.OPEN_TO_GUESTS)
        facts += [fact for fact, ids in following.items() if vault.id in ids]
        if failing[vault.id]:
            facts.append(phrases.FAILING.filled(sources=phrases.SOURCES.counted(failing[vault.id])))
        owners = [
            person.user_id for person, role in members[vault.id].items() if role is Role.OWNER
        ]
        parts.append(
            say(
                phrases.VAULT_STATUS,
                vault=bold(vault.name),
                facts=", ".join(map(spoken, facts)),
                owners=listed(Run(bot.directory.profile(id_).name) for id_ in owners)
                or phrases.NO_OWNER,
                role=phrases.ROLES[roles.get(vault.id, Role.VIEWER).value],
            )
        )
    if len(vaults) > _MOST_VAULTS:
        parts.append(say(phrases.AND_MORE, count=len(vaults) - _MOST_VAULTS))
    return parts
