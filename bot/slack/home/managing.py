"""Creating, renaming and deleting a vault."""

from bot.slack import permissions
from bot.slack import phrases as common
from bot.slack.blocks import bold, say
from bot.slack.context import Bot
from bot.slack.fields import Text
from bot.slack.home import phrases
from bot.slack.home.current import turn_to
from bot.slack.home.layout import Content, Facts
from bot.slack.home.offers import CreateVault, DeleteVault, Page, RenameVault
from bot.slack.home.roles import channels_of, roles_in
from bot.slack.modals import Window
from bot.slack.offers import Outcome
from bot.slack.permissions import NotAllowed
from bot.slack.tasks import Click, RedrawHome
from rag.core.errors import SyncBotError
from rag.core.people import Role
from rag.store import documents, membership, vaults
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
