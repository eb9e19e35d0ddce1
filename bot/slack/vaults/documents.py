"""`/syncbot list`, `remove`, `status`, `annotate` and `edit`: what the vaults here hold."""

import re

from bot.slack import phrases
from bot.slack.client.blocks import Paragraph, Part, Run, bold, listed, say
from bot.slack.runtime import consent, permissions, responses
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Annotate, ListDocuments, Outcome, RemoveDocument, RemoveSource
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Command, Interaction, plain_text
from bot.slack.vaults.links import where_to_join
from rag.access import scopes
from rag.access.refusals import NoSuchDocument
from rag.connectors.sync import CONNECTORS, location_of
from rag.core.i18n import spoken
from rag.core.people import Role
from rag.holdings import Held
from rag.ingest import annotations, files
from rag.store import documents, membership, sources, vaults
from rag.store.tables import SourceRow
from rag.store.vaults import Deed

_PAGE = 20
_LONGEST_LABEL = 120
_ON_A_DOCUMENT = re.compile(
    r"on\s+(?P<document>[^\n]+?)(?:,?\s+(?:[psS]\.?|page|slide|Seite|Folie)\s*(?P<page>\d{1,9}))?\s*:\s+(?P<text>.*)",
    re.DOTALL,
)


def find(bot: Bot, interaction: Interaction, reference: str) -> Held:
    """The one document that goes by that name or number in the vaults here."""
    here = permissions.session_here(bot, interaction)
    found = here.documents(here.named(reference)[:_PAGE])
    if len(found) == 1:
        return found[0]
    numbers = ", ".join(f"#{each.document.id}" for each in found)
    phrase = phrases.SEVERAL_DOCUMENTS if found else phrases.NO_SUCH_DOCUMENT
    raise NotAllowed(say(phrase, name=bold(reference[:_LONGEST_LABEL]), numbers=numbers))


def list_command(bot: Bot, command: Command) -> list[Part]:
    return list_documents(bot, command, ListDocuments(text=command.argument)).parts


def list_documents(bot: Bot, interaction: Interaction, offer: ListDocuments) -> Outcome:
    here = permissions.session_here(bot, interaction)
    ids = here.document_ids(offer.text)
    shown = here.documents(ids[offer.skip : offer.skip + _PAGE])
    if not shown:
        return Outcome([say(phrases.NOTHING_LISTED if offer.text else phrases.NOTHING_TO_SEARCH)])
    last = offer.skip + len(shown)
    parts: list[Part] = [say(phrases.LISTING, first=offer.skip + 1, last=last, all=len(ids))]
    parts += [_line(each, with_vault=len(here.scope.vaults) > 1) for each in shown]
    if last < len(ids):
        parts.append(offer.model_copy(update={"skip": last}).button(bot, phrases.SHOW_MORE))
    return Outcome(parts)


def _line(found: Held, *, with_vault: bool) -> Paragraph:
    document = found.document
    title = document.title if document.title != document.name else None
    facts = [title, document.kind, document.author_name, f"{document.added_at:%Y-%m-%d}"]
    facts.append(found.vault.name if with_vault else None)
    about = ", ".join(fact[:_LONGEST_LABEL] for fact in facts if fact)
    name = bold(document.name[:_LONGEST_LABEL])
    return Paragraph([Run(f"#{document.id} "), name, Run(f" ({about})")])


def remove_command(bot: Bot, command: Command) -> list[Part]:
    if not (reference := plain_text(command.argument)):
        return [say(phrases.HOW_TO_REMOVE)]
    if site := _site_here(bot, command, reference):
        return remove_source(bot, command, RemoveSource(source_id=site.id)).parts
    vault, document = find(bot, command, reference)
    offer = RemoveDocument(vault_id=vault.id, document_id=document.id)
    return remove_document(bot, command, offer).parts


def _site_here(bot: Bot, command: Command, reference: str) -> SourceRow | None:
    if not files.is_url(reference):
        return None
    vault_ids = permissions.session_here(bot, command).scope.vault_ids
    with bot.engine.db.read() as session:
        found = (sources.find(session, id_, location_of(reference)) for id_ in vault_ids)
        whole = (each for each in found if each and not CONNECTORS[each.kind].is_one_document)
        return next(whole, None)


def remove_document(bot: Bot, interaction: Interaction, offer: RemoveDocument) -> Outcome:
    permissions.acting_as(bot, interaction.user, offer.vault_id, Role.VIEWER)
    own = permissions.session_of(bot, interaction.user)
    found = [held.document for held in own.documents([offer.document_id])]
    if not found:
        return Outcome([say(phrases.ALREADY_REMOVED)])
    vault = permissions.vault_to_change(bot, interaction.user, offer.vault_id, found[0].author)
    names = {"name": bold(found[0].name), "vault": bold(vault.name)}
    notes = len(own.annotation_ids(offer.document_id))
    if notes != offer.annotations:  # the first time, or more have been written since
        phrase = phrases.CONFIRM_REMOVE_ANNOTATED if notes else phrases.CONFIRM_REMOVE
        confirmed = offer.model_copy(update={"annotations": notes, "only_for": interaction.user})
        question = say(phrase, annotations=phrases.ANNOTATIONS.counted(notes), **names)
        return Outcome([question, confirmed.button(bot, phrases.REMOVE_IT)])
    own.remove(offer.document_id, with_annotations=True)
    return Outcome([say(phrases.REMOVED, **names)], replaces_message=True)


def remove_source(bot: Bot, interaction: Interaction, offer: RemoveSource) -> Outcome:
    with bot.engine.db.read() as session:
        source = sources.get(session, offer.source_id)
        ids = sources.document_ids(session, source)
        notes = len(documents.annotation_ids(session, ids))
    vault = permissions.vault_to_change(bot, interaction.user, source.vault_id, source.author_id)
    names = {"name": bold(source.location), "vault": bold(vault.name)}
    if not offer.only_for:
        counts = {
            "documents": phrases.DOCUMENTS.counted(len(ids)),
            "annotations": phrases.ANNOTATIONS.counted(notes),
        }
        button = offer.model_copy(update={"only_for": interaction.user}).button(
            bot, phrases.REMOVE_IT
        )
        return Outcome([say(phrases.CONFIRM_REMOVE_SOURCE, **names, **counts), button])
    with bot.engine.db.write() as session:
        sources.remove(session, sources.get(session, offer.source_id))
        vaults.record_event(session, vault.id, interaction.user, Deed.REMOVED_SOURCE)
    return Outcome([say(phrases.REMOVED, **names)], replaces_message=True)


_MOST_VAULTS = 60


def status_command(bot: Bot, command: Command) -> list[Part]:
    member = permissions.full_member(bot, command.user)
    return [*responses.scope_notice(bot), *_vaults(bot, command, member)]


def _vaults(bot: Bot, command: Command, member: scopes.Member) -> list[Part]:
    in_channel = not command.channel.startswith("D")
    vaults = permissions.session_here(bot, command).scope.vaults
    roles = bot.session(member).roles()
    with bot.engine.db.read() as session:
        members = {vault.id: membership.members(session, vault.id) for vault in vaults}
        links = membership.links_in(session, bot.me.workspace, command.channel)
        failing = {
            vault.id: sum(bool(each.failure) for each in sources.of_vault(session, vault.id))
            for vault in vaults
        }
        for_everyone = {v.id for v in vaults if membership.is_open_to_everyone(session, v.id)}
    if not vaults and in_channel:
        return [say(phrases.CHANNEL_HAS_NO_VAULT)]
    if not vaults:
        return [say(phrases.NO_VAULTS_OF_YOURS), *where_to_join(bot)]
    opened = {vault.id for vault, link in links if link.open_to_guests}
    states = {
        phrases.OPEN_TO_EVERYONE: for_everyone,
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
        facts += [fact for fact, ids in states.items() if vault.id in ids]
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


def annotate_command(bot: Bot, command: Command) -> list[Part]:
    if not command.text:
        return [say(phrases.HOW_TO_ANNOTATE)]
    offer, on = Annotate(text=command.text, key=command.trigger), None
    if found := _ON_A_DOCUMENT.fullmatch(command.text):
        vault, on = find(bot, command, found["document"].strip('"“”'))
        page = int(found["page"]) if found["page"] else None
        where = {"vault_id": vault.id, "document_id": on.id, "page": page}
        offer = offer.model_copy(update=where | {"text": found["text"]})
    annotations.check(offer.text, on, offer.page)
    return annotate(bot, command, offer).parts


def annotate(bot: Bot, interaction: Interaction, offer: Annotate) -> Outcome:
    cleared = consent.clear(bot, interaction, offer, Run(phrases.YOUR_NOTE.filled()))
    if isinstance(cleared, Outcome):
        return cleared
    vault, session = cleared
    try:
        note = session.annotate(vault.id, offer.text, offer.document_id, offer.page, key=offer.key)
    except NoSuchDocument:
        return Outcome([say(phrases.ALREADY_REMOVED)])
    edit, remove = (
        Run(f"/syncbot {each}", "code") for each in (f"edit {note.id} TEXT", f"remove {note.id}")
    )
    names = {"name": bold(note.name), "vault": bold(vault.name)}
    return Outcome([say(phrases.ANNOTATED, edit=edit, remove=remove, **names)])


def edit_command(bot: Bot, command: Command) -> list[Part]:
    reference, text = [*command.text.split(maxsplit=1), "", ""][:2]
    if not text:
        return [say(phrases.HOW_TO_EDIT)]
    vault, note = find(bot, command, reference.removesuffix(":"))
    permissions.vault_to_change(bot, command.user, vault.id, note.author)
    permissions.session_of(bot, command.user).edit_annotation(note.id, text)
    return [say(phrases.EDITED, name=bold(note.name))]
