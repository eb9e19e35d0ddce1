"""The forms that add files, a source or an annotation. Each names who will read it."""

import hashlib
import re

from bot.slack import phrases as common
from bot.slack.client.api import SlackUnavailable, download, file_info, file_name
from bot.slack.client.blocks import Part, bold, say
from bot.slack.home import documents, phrases
from bot.slack.home.layout import Content
from bot.slack.home.offers import AddAddress, AddFiles, Adding, Connect, WriteAnnotation
from bot.slack.home.sources import label_fields
from bot.slack.runtime import consent, permissions, uploads
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import Choice, Files, Text, Window
from bot.slack.runtime.offers import AddSource, Outcome
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.renderer import some_names
from bot.slack.runtime.tasks import Click
from bot.slack.vaults.sources import add_source
from bot.slack.vaults.tasks import RefreshSource
from rag.connectors import sync
from rag.connectors.web.client import normalized
from rag.core.errors import StorageUnavailable, SyncBotError, UnreadableError
from rag.core.people import Role
from rag.core.results import Addition
from rag.ingest import intake
from rag.store.tables import VaultRow

_MOST_REPORTED = 20


def _form(bot: Bot, click: Click, offer: Adding, title: str, fields: Content) -> Window:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.CONTRIBUTOR)
    readers = consent.beyond(bot, vault.id, None, click.user)
    phrase = phrases.READ_BY if readers else phrases.READ_BY_YOU_ALONE
    notice = say(phrase, vault=bold(vault.name), readers=consent.named(bot, readers))
    agreed = offer.but(readers=tuple(readers)).stored(bot)
    return Window(title, [*fields, notice], phrases.ADD, agreed)


def _agreed(bot: Bot, click: Click, offer: Adding) -> VaultRow:
    vault = permissions.acting_as(bot, click.user, offer.vault_id, Role.CONTRIBUTOR)
    if not consent.covers(offer.readers, consent.beyond(bot, vault.id, None, click.user)):
        raise NotAllowed(say(phrases.MORE_READERS_NOW))
    return vault


def show_files(bot: Bot, click: Click, offer: AddFiles) -> Window:
    field = Files("files", phrases.FILES, hint=phrases.FILES_HINT)
    return _form(bot, click, offer, phrases.ADD_FILES, [field])


def add_files(bot: Bot, click: Click, offer: AddFiles) -> Outcome:
    vault = _agreed(bot, click, offer)
    results = [each for id_ in click.chosen("files") for each in _add_file(bot, click, vault, id_)]
    parts: list[Part] = []
    for phrase, statuses in (
        (common.KEPT, ("added", "replaced")),
        (common.ALREADY_KEPT, ("unchanged",)),
    ):
        if names := [result.name for result in results if result.status in statuses]:
            parts.append(say(phrase, files=some_names(names), vault=bold(vault.name)))
    parts += uploads.offer_to_replace(
        bot, permissions.session_of(bot, click.user), vault.id, results
    )
    remarks = sorted((r for r in results if r.message), key=lambda r: r.status != "failed")
    for result in remarks[:_MOST_REPORTED]:
        remark = common.FILE_UNREADABLE if result.status == "failed" else common.FILE_WARNING
        parts.append(say(remark, file=bold(result.name), cause=result.message))
    if len(remarks) > _MOST_REPORTED:
        parts.append(say(common.AND_MORE, count=len(remarks) - _MOST_REPORTED))
    return Outcome(parts)


def _add_file(bot: Bot, click: Click, vault: VaultRow, file_id: str) -> list[Addition]:
    name = common.THAT.filled()
    try:
        file = file_info(bot.client, file_id)
        name = file_name(file)
        upload = download(bot.client, file)
    except (SlackUnavailable, StorageUnavailable):
        raise
    except SyncBotError as error:
        return [intake.failure(name, error)]
    origin = f"upload:{file_id}"  # it is in no channel, so the vault doesn't follow Slack's copy
    return permissions.session_of(bot, click.user).add_file(vault.id, origin, upload, once=True)


def show_address(bot: Bot, click: Click, offer: AddAddress) -> Window:
    fields: Content = [
        Text("url", phrases.ADDRESS, hint="https://example.com/handbook", longest=2000),
        Choice("reach", phrases.REACH, "page", options=phrases.REACHES),
        *label_fields(),
    ]
    return _form(bot, click, offer, phrases.ADD_ADDRESS, fields)


def check_address(bot: Bot, click: Click, offer: AddAddress) -> dict[str, str]:
    try:
        _address(click)
    except UnreadableError:
        return {"url": phrases.NOT_AN_ADDRESS}
    return {}


def _address(click: Click) -> str:
    typed = click.entered("url")
    if len(typed.split()) != 1:
        raise UnreadableError(phrases.NOT_AN_ADDRESS.filled())
    return normalized(typed if "://" in typed else f"https://{typed}")


def add_address(bot: Bot, click: Click, offer: AddAddress) -> Outcome:
    source = AddSource(
        vault_id=_agreed(bot, click, offer).id,
        confirmed_readers=offer.readers,
        url=_address(click),
        site=click.entered("reach") == "site",
        title=click.entered("title"),
        text=click.entered("description"),
    )
    return add_source(bot, click, source)


def _on_offer(bot: Bot) -> dict[str, str]:
    """By a key that fits into a menu, and means the same after the operator's list has changed."""
    offered = sync.offered(bot.engine.settings)
    return {hashlib.sha256(each.encode()).hexdigest()[:16]: each for each in offered}


def _label(bot: Bot, location: str) -> str:
    """A Notion page's id says nothing, but the link that the operator gave has its title."""
    id_, listed = (
        location.removeprefix("notion:"),
        " ".join(bot.engine.settings.syncbot_connections),
    )
    titled = re.search(rf"([^/\s]+)-{re.escape(id_)}", listed)
    return f"notion:{titled[1]}" if titled else location.replace("https://", "")


def show_connecting(bot: Bot, click: Click, offer: Connect) -> Window:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.OWNER)
    if not (options := {key: _label(bot, each) for key, each in _on_offer(bot).items()}):
        return Window(phrases.CONNECT, [say(phrases.NOTHING_TO_CONNECT)])
    fields: Content = [
        Choice("connection", phrases.CONNECTION, next(iter(options)), options=options),
        Text("folder", phrases.SUBFOLDER, optional=True, hint=phrases.SUBFOLDER_HINT, longest=500),
        say(phrases.SHARING_IS_IGNORED),
    ]
    return _form(bot, click, offer, phrases.CONNECT, fields)


def check_connecting(bot: Bot, click: Click, offer: Connect) -> dict[str, str]:
    if not (chosen := _on_offer(bot).get(click.entered("connection"))):
        return {"connection": phrases.NO_LONGER_OFFERED}
    try:
        sync.within_offer(bot.engine.settings, chosen, click.entered("folder"))
    except UnreadableError:
        return {"folder": phrases.SUBFOLDER_HINT}
    return {}


def connect(bot: Bot, click: Click, offer: Connect) -> Outcome:
    vault, chosen = _agreed(bot, click, offer), _on_offer(bot).get(click.entered("connection"), "")
    session = permissions.session_of(bot, click.user)
    name = " › ".join(filter(None, [_label(bot, chosen), click.entered("folder")]))
    source_id = session.connect(vault.id, chosen, click.entered("folder"), name)
    run, user, reply_to = click.trigger, click.user, (click.channel, click.user)
    bot.enqueue(RefreshSource(source_id=source_id, run=run, reply_to=reply_to, redraw_for=user))
    return Outcome([say(common.FETCHING, name=bold(name), vault=bold(vault.name))])


def show_annotation(bot: Bot, click: Click, offer: WriteAnnotation) -> Window:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.CONTRIBUTOR)
    fields: Content = [
        Text("text", phrases.YOUR_ANNOTATION, hint=phrases.ANNOTATION_HINT, multiline=True)
    ]
    if offer.document_id:
        on = documents.find(bot, click.user, offer.document_id)
        fields.insert(0, say(phrases.ON_DOCUMENT, name=bold(on.name)))
        if on.pages:
            hint = phrases.PAGE_HINT.filled(last=on.pages)
            fields.append(Text("page", phrases.PAGE, optional=True, hint=hint, longest=6))
    return _form(bot, click, offer, phrases.NEW_ANNOTATION, fields)


def check_annotation(bot: Bot, click: Click, offer: WriteAnnotation) -> dict[str, str]:
    faults: dict[str, str] = {}
    if not any(map(str.isalnum, click.entered("text"))):
        faults["text"] = phrases.NEEDS_WORDS
    if page := click.entered("page"):
        last = documents.find(bot, click.user, offer.document_id or 0).pages or 0
        if not (page.isdecimal() and 1 <= int(page) <= last):
            faults["page"] = phrases.PAGE_HINT.filled(last=last)
    return faults


def add_annotation(bot: Bot, click: Click, offer: WriteAnnotation) -> Outcome:
    vault = _agreed(bot, click, offer)
    on = documents.find(bot, click.user, offer.document_id).id if offer.document_id else None
    page = int(click.entered("page")) if click.entered("page") else None
    session = permissions.session_of(bot, click.user)
    added = session.annotate(vault.id, click.entered("text"), on, page, key=click.trigger)
    return Outcome([say(common.KEPT, files=bold(added.name), vault=bold(vault.name))])
