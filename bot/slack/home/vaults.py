"""Creating, renaming and deleting a vault, and taking one over whose owners have left."""

from bot.slack import phrases as common
from bot.slack.client.blocks import bold, say
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts, Heading, Visit, turn_to
from bot.slack.home.members import channels_of, roles_in
from bot.slack.home.offers import CreateVault, DeleteVault, Page, RenameVault, TakeOver
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Text, Window
from bot.slack.runtime.offers import Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click, RedrawHome
from rag.access import scopes
from rag.core.errors import SyncBotError
from rag.core.people import Role
from rag.store import documents, membership, vaults
from rag.store.tables import VaultRow
from rag.store.vaults import Deed


def _name_field(label: str, name: str = "", hint: str = "") -> Text:
    # Twice the limit, because Slack counts an emoji as two.
    return Text("name", label, name, hint=hint, longest=2 * vaults.MAX_NAME_LENGTH)


def check_name(bot: Bot, click: Click, offer: CreateVault | RenameVault) -> dict[str, str]:
    name = click.entered("name")
    try:
        vaults.check_name(name)
    except SyncBotError:
        return {"name": phrases.BAD_NAME.filled(most=vaults.MAX_NAME_LENGTH)}
    with bot.engine.db.read() as session:
        holder = vaults.find(session, name)
    is_its_own = holder and isinstance(offer, RenameVault) and holder.id == offer.vault_id
    return {"name": phrases.NAME_TAKEN} if holder and not is_its_own else {}


def show_creating(bot: Bot, click: Click, offer: CreateVault) -> Window:
    permissions.full_member(bot, click.user)
    field = _name_field(phrases.NAME, hint=phrases.NEW_VAULT_HINT)
    return Window(phrases.NEW_VAULT, [field], phrases.CREATE)


def create(bot: Bot, click: Click, offer: CreateVault) -> Outcome:
    person = permissions.full_member(bot, click.user).person
    name, model = click.entered("name"), bot.engine.models.default_embedding_model()
    with bot.engine.db.write() as session:
        vault = vaults.find(session, name)  # an earlier attempt of this job may have made it
        if not vault or membership.members(session, vault.id).get(person) is not Role.OWNER:
            vault = vaults.create(session, name, model)
            membership.set_role(session, vault.id, person, Role.OWNER)
            vaults.record_event(session, vault.id, click.user, Deed.CREATED)
    turn_to(bot, click.user, Page(section="documents", vault_id=vault.id))
    return Outcome([])


def show_renaming(bot: Bot, click: Click, offer: RenameVault) -> Window:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    field = _name_field(phrases.NAME, vault.name, phrases.RENAME_HINT)
    return Window(phrases.RENAME_VAULT, [field], common.SAVE)


def rename(bot: Bot, click: Click, offer: RenameVault) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    with bot.engine.db.write() as session:
        if vaults.rename(session, vault.id, click.entered("name")):
            vaults.record_event(session, vault.id, click.user, Deed.RENAMED)
    return Outcome([])


def show_deleting(bot: Bot, click: Click, offer: DeleteVault) -> Window:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    with bot.engine.db.read() as session:
        held = common.DOCUMENTS.counted(documents.count(session, vault.id))
    channels = channels_of(bot, vault.id)
    parts: Content = [
        say(phrases.CONFIRM_DELETE, vault=bold(vault.name), documents=held),
        Facts([phrases.USED_IN] if channels else [], channels),
        _name_field(phrases.TYPE_THE_NAME),
    ]
    return Window(phrases.DELETE_VAULT, parts, phrases.DELETE)


def delete(bot: Bot, click: Click, offer: DeleteVault) -> Outcome:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    if vaults.tidy_name(click.entered("name")).casefold() != vault.key:
        raise NotAllowed(say(phrases.NOT_ITS_NAME))
    members = roles_in(bot, vault.id)
    with bot.engine.db.write() as session:
        vaults.remove(session, vault.id)
    for user in members.keys() - {click.user}:
        bot.enqueue(RedrawHome(user=user, run=click.trigger))
    return Outcome([say(phrases.DELETED, vault=bold(vault.name))])


def _ownerless(bot: Bot, admin: scopes.Member) -> list[tuple[VaultRow, set[str]]]:
    """Each with its former owners.

    One that never had any is the operator's, and counts only if the admin can read it anyway.
    """
    if not bot.directory.profile(admin.person.user_id).admin:
        raise NotAllowed(say(phrases.ADMINS_ONLY))
    with bot.engine.db.read() as session:
        every, owners = vaults.visible(session), membership.owners_by_vault(session)
        readable = scopes.roles(session, admin)
    bot.directory.prefetch(set().union(*owners.values()))
    return [
        (vault, owners.get(vault.id, set()))
        for vault in every
        if (vault.id in owners or vault.id in readable)
        and not any(map(bot.directory.is_full_member, owners.get(vault.id, ())))
    ]


def reminder(visit: Visit) -> Content:
    bot = visit.bot
    if not bot.directory.profile(visit.user).admin or not (found := _ownerless(bot, visit.member)):
        return []
    title = phrases.WITHOUT_OWNER.filled(vaults=phrases.VAULT_COUNT.counted(len(found)))
    button = Page(section="ownerless").button(bot, phrases.SHOW)
    return [Entry(title, [phrases.AS_AN_ADMIN], button)]


def draw(visit: Visit) -> Content:
    def entry(found: tuple[VaultRow, set[str]]) -> Content:
        vault, former = found
        names = ", ".join(sorted(map(visit.name_of, former)))
        button = TakeOver(vault_id=vault.id).button(visit.bot, phrases.TAKE_OVER)
        return [Entry(vault.name, [names and phrases.WAS_OWNED_BY.filled(names=names)], button)]

    found = visit.matching(_ownerless(visit.bot, visit.member), lambda each: [each[0].name])
    return [Heading(phrases.OWNERLESS), *visit.paged(found, entry, phrases.ALL_HAVE_OWNERS)]


def take_over(bot: Bot, click: Click, offer: TakeOver) -> Outcome:
    admin = permissions.full_member(bot, click.user)
    found = [each for each in _ownerless(bot, admin) if each[0].id == offer.vault_id]
    if not found:
        raise NotAllowed(say(phrases.HAS_AN_OWNER))
    [(vault, former)] = found
    if not offer.only_for:
        you = consent.named(bot, [click.user])
        confirm = offer.confirmed_by(click.user).button(bot, phrases.CONFIRM)
        return Outcome([say(phrases.CONFIRM_TAKE_OVER, vault=bold(vault.name), you=you), confirm])
    with bot.engine.db.write() as session:
        # Looked at again, so that of two admins one gets it.
        if not membership.owners_by_vault(session).get(vault.id, set()) <= former:
            raise NotAllowed(say(phrases.HAS_AN_OWNER))
        membership.set_role(session, vault.id, admin.person, Role.OWNER)
        vaults.record_event(session, vault.id, click.user, Deed.TOOK_OVER)
    turn_to(bot, click.user, Page(section="members", vault_id=vault.id))
    return Outcome([say(phrases.TAKEN_OVER, vault=bold(vault.name))])
