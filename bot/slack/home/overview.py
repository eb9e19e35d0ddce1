"""The first page: what is waiting, the person's vaults, and questions to begin with."""

from bot.slack import phrases as common
from bot.slack.ask import choices
from bot.slack.client.blocks import Run, bold, say
from bot.slack.home import notes, phrases, vaults
from bot.slack.home.layout import Content, Controls, Entry, Heading, Visit
from bot.slack.home.offers import AskStarter, CreateVault, Page
from bot.slack.runtime import oauth_scopes, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Ask, Outcome
from bot.slack.runtime.tasks import Click
from bot.slack.vaults import links
from rag.access import scopes
from rag.answers import suggestions
from rag.core.people import Role
from rag.store import membership, sources
from rag.store.tables import VaultRow

_NO_MESSAGE = "0"


def draw(visit: Visit) -> Content:
    bot = visit.bot
    own = bot.session(visit.member)
    scope, roles = own.scope, own.roles()
    mine = sorted((vault for vault in scope.vaults if vault.id in roles), key=lambda v: v.key)
    found = visit.matching(mine, lambda vault: [vault.name])
    create = CreateVault().button(bot, phrases.NEW_VAULT)
    return [
        *oauth_scopes.notice(bot),
        *vaults.reminder(visit),
        *notes.inbox_summary(visit),
        Heading(phrases.YOUR_VAULTS),
        *visit.paged(found, lambda v: [_entry(bot, v, roles[v.id])], phrases.NO_VAULTS_YET),
        *([] if mine else links.where_to_join(bot)),
        Controls([create], stressed=None if mine else create),
        *([] if visit.page.text or visit.page.skip else _starters(bot, scope)),
    ]


def _entry(bot: Bot, vault: VaultRow, role: Role) -> Entry:
    catalog = bot.engine.catalog(vault)
    with bot.engine.db.read() as session:
        channels = sorted(link.channel_id for link in membership.links_of(session, vault.id))
        failing = sum(bool(source.failure) for source in sources.of_vault(session, vault.id))
    facts = [common.DOCUMENTS.counted(catalog.document_count), common.ROLES[role.value]]
    if catalog.without_vectors:
        facts.append(common.BEING_INDEXED.filled(count=len(catalog.without_vectors)))
    if failing:
        facts.append("⚠️ " + common.FAILING.filled(sources=common.SOURCES.counted(failing)))
    button = Page(section="documents", vault_id=vault.id).button(bot, phrases.OPEN)
    return Entry(vault.name, facts, button, channels)


def _starters(bot: Bot, scope: scopes.Scope) -> Content:
    buttons = [
        AskStarter(text=choice.question, version=choice.version).button(bot, choice.label)
        for choice in suggestions.starters(bot.engine, scope)
    ]
    return [Heading(phrases.TRY_ASKING), Controls(buttons)] if buttons else []


def ask_starter(bot: Bot, click: Click, offer: AskStarter) -> Outcome:
    permissions.full_member(bot, click.user)
    direct = bot.directory.direct_channel(click.user)
    ask = Ask(
        text=offer.text, version=offer.version, channel=direct, ts=_NO_MESSAGE, thread_ts=None
    )
    choices.ask(bot, click.model_copy(update={"channel": direct}), ask)
    link = Run(phrases.MESSAGES_TAB.filled(), url=f"{bot.me.url}archives/{direct}")
    return Outcome([say(phrases.ANSWERING, question=bold(offer.text), messages=link)])
