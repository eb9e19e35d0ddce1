"""The pages, sites and folders that a vault is kept in step with."""

from bot.slack import phrases as common
from bot.slack.client.blocks import Paragraph, Run, bold, say, shortened
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts, Visit, address, day
from bot.slack.home.offers import EditSource, OnSource, RefreshNow, ShowSource
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import LONGEST_TEXT, Text, Window
from bot.slack.runtime.offers import Outcome, RemoveSource
from bot.slack.runtime.tasks import Click
from bot.slack.vaults.tasks import ReadPage, RefreshSource
from rag.connectors import sync
from rag.core.i18n import spoken_cause
from rag.core.people import Role
from rag.store import sources
from rag.store.tables import SourceRow, VaultRow

_MOST_FAILURES_SHOWN = 10


def draw(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot = visit.bot
    with bot.engine.db.read() as session:
        every = sources.of_vault(session, vault.id)
    found = visit.matching(every, lambda s: [s.location, s.title, s.description, s.author_name])
    found.sort(key=lambda source: (not source.failure, -source.id))

    def entry(source: SourceRow) -> Content:
        facts = [source.title and shortened(source.location, 80), *_facts(bot, visit.user, source)]
        button = ShowSource(source_id=source.id).button(bot, phrases.OPEN)
        failure = Facts([source.failure and f"⚠️ {spoken_cause(source.failure)}"])
        return [Entry(source.title or source.location, facts, button), failure]

    return visit.paged(found, entry, phrases.NO_SOURCES)


def _facts(bot: Bot, user: str, source: SourceRow) -> list[str | None]:
    with bot.engine.db.read() as session:
        items = sources.count_items(session, source.id)
        due = sources.count_items(session, source.id, "due")
    if due or not (source.refreshed_at or source.failure):
        state = "⏳ " + phrases.FETCHING.filled(done=items - due, all=max(items, 1))
    elif source.refreshed_at:
        state = phrases.LAST_READ.filled(day=day(bot, user, source.refreshed_at, with_time=True))
    else:
        state = phrases.NEVER_READ
    connector = sync.CONNECTORS[source.kind]
    size = None if connector.is_one_document or due else phrases.ITEMS.counted(items)
    return [connector.label, size, source.author_name, state]


def _find(bot: Bot, offer: OnSource) -> SourceRow:
    with bot.engine.db.read() as session:
        return sources.get(session, offer.source_id)


def _to_change(bot: Bot, click: Click, offer: OnSource) -> SourceRow:
    source = _find(bot, offer)
    permissions.vault_to_change(bot, click.user, source.vault_id, source.author_id)
    return source


def show(bot: Bot, click: Click, offer: ShowSource) -> Window:
    member, source = permissions.full_member(bot, click.user), _find(bot, offer)
    _, role = permissions.vault_and_role(bot, member, source.vault_id)
    with bot.engine.db.read() as session:
        failed = sources.items(session, source.id, "failed")
    parts: Content = [
        Paragraph([bold(source.title)]),
        address(source.location),
        Facts(_facts(bot, click.user, source)),
        Paragraph([Run(shortened(source.description, LONGEST_TEXT))], quoted=True),
    ]
    if source.failure:
        parts.append(say(phrases.SOURCE_FAILS, cause=source.failure))
    parts += [
        Facts([item.origin, spoken_cause(item.failure or "")])
        for item in failed[:_MOST_FAILURES_SHOWN]
    ]
    if permissions.may_change(role, click.user, source.author_id):
        parts.append(RefreshNow(source_id=source.id).button(bot, phrases.REFRESH_NOW))
        if sync.CONNECTORS[source.kind].takes_a_title:
            parts.append(EditSource(source_id=source.id).button(bot, phrases.EDIT))
        parts.append(RemoveSource(source_id=source.id).button(bot, phrases.REMOVE))
    return Window(sync.CONNECTORS[source.kind].label, parts)


def refresh_now(bot: Bot, click: Click, offer: RefreshNow) -> Outcome:
    source = _to_change(bot, click, offer)
    _read_again(bot, click, source)
    return Outcome([say(phrases.REFRESHING, name=bold(source.title or source.location))])


def _read_again(bot: Bot, click: Click, source: SourceRow) -> None:
    task = ReadPage if sync.CONNECTORS[source.kind].is_one_document else RefreshSource
    bot.enqueue(task(source_id=source.id, run=click.trigger, redraw_for=click.user))


def label_fields(title: str = "", description: str = "") -> Content:
    return [
        Text("title", phrases.TITLE, title, optional=True, longest=2 * sync.LONGEST_TITLE),
        Text(
            "description",
            phrases.DESCRIPTION,
            description,
            optional=True,
            hint=phrases.DESCRIPTION_HINT,
            multiline=True,
        ),
    ]


def show_editor(bot: Bot, click: Click, offer: EditSource) -> Window:
    source = _to_change(bot, click, offer)
    if shortened(source.description, LONGEST_TEXT) != source.description:
        command = Run("/syncbot add URL TITLE | DESCRIPTION", "code")
        return Window(phrases.EDIT_SOURCE, [say(phrases.TOO_LONG_TO_EDIT, command=command)])
    fields = label_fields(source.title, source.description)
    return Window(phrases.EDIT_SOURCE, [Facts([source.location]), *fields], common.SAVE)


def edit(bot: Bot, click: Click, offer: EditSource) -> Outcome:
    source = _to_change(bot, click, offer)
    sync.relabel(bot.engine, source.id, click.entered("title"), click.entered("description"))
    _read_again(bot, click, source)
    return Outcome([say(common.EDITED, name=bold(click.entered("title") or source.location))])
