"""A vault's documents: the list, one document's window, and the changes made from there."""

from bot.slack import phrases as common
from bot.slack.ask import posted
from bot.slack.client.blocks import Button, Paragraph, Run, bold, say, shortened
from bot.slack.feedback.tasks import ChangeVerified
from bot.slack.home import phrases
from bot.slack.home.layout import Content, Entry, Facts, Visit, address, day, one_line
from bot.slack.home.offers import (
    EditAnnotation,
    OnDocument,
    ShowDocument,
    WriteAnnotation,
)
from bot.slack.runtime import permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.modals import LONGEST_TEXT, Text, Window
from bot.slack.runtime.offers import Outcome, RemoveDocument
from bot.slack.runtime.permissions import NotAllowed
from bot.slack.runtime.tasks import Click
from rag.core.people import Role
from rag.core.results import Document
from rag.ingest import annotations
from rag.learning import verified
from rag.store import summaries
from rag.store.tables import SectionRow, VaultRow

_OPENING_CHARACTERS = 500


def draw(visit: Visit, vault: VaultRow, role: Role) -> Content:
    bot, section = visit.bot, visit.page.section
    kind = section if section in phrases.KINDS else None
    with bot.engine.db.read() as session:
        ids = summaries.document_ids(session, vault.id, kind, visit.page.text)
        warnings = summaries.warnings(session, vault.id)
    if section == "warnings":
        ids = [id_ for id_ in ids if id_ in warnings]
    own = bot.session(visit.member)
    waiting = bot.engine.catalog(vault).without_vectors

    def entry(document_id: int) -> Content:
        found = [held.document for held in own.documents([document_id])]
        states = [
            phrases.BEING_INDEXED if document_id in waiting else None,
            f"⚠️ {warnings[document_id]}" if document_id in warnings else None,
        ]
        button = ShowDocument(vault_id=vault.id, document_id=document_id).button(bot, phrases.OPEN)
        return [Entry(_label(d), [*_facts(bot, visit.user, d), *states], button) for d in found]

    empty = phrases.EMPTY_FOR_VIEWERS if role is Role.VIEWER else phrases.EMPTY_VAULT
    return visit.paged(ids, entry, empty if section == "documents" else phrases.NONE_YET)


def _label(document: Document) -> str:
    """An annotation's name says whose it is, and its title what it says."""
    return (document.kind == annotations.KIND and document.title) or document.name


def _facts(bot: Bot, user: str, document: Document) -> list[str | None]:
    is_annotation = document.kind == annotations.KIND
    title = document.title if document.title != document.name else None
    return [
        phrases.SUPERSEDED if document.superseded else None,
        phrases.OFFICIAL if document.official else None,
        document.name if is_annotation else phrases.KINDS.get(document.kind, document.kind),
        one_line(title, 80) if title and not is_annotation else None,
        common.PAGES.counted(document.pages) if document.pages else None,
        None if is_annotation else document.author_name,
        day(bot, user, document.updated_at),
    ]


def find(bot: Bot, user: str, document_id: int) -> Document:
    for held in permissions.session_of(bot, user).documents([document_id]):
        return held.document
    raise NotAllowed(say(common.ALREADY_REMOVED))


def _opening(bot: Bot, offer: OnDocument) -> SectionRow | None:
    with bot.engine.db.read() as session:
        return summaries.first_section(session, offer.vault_id, offer.document_id)


def show(bot: Bot, click: Click, offer: ShowDocument) -> Window:
    member = permissions.full_member(bot, click.user)
    vault, role = permissions.vault_and_role(bot, member, offer.vault_id)
    document = find(bot, click.user, offer.document_id)
    with bot.engine.db.read() as session:
        warning = summaries.warnings(session, vault.id).get(document.id)
    notes = len(bot.session(member).annotation_ids(document.id))
    facts = _facts(bot, click.user, document)
    facts += [common.ANNOTATIONS.counted(notes) if notes else None, f"#{document.id}"]
    is_annotation = document.kind == annotations.KIND
    parts: Content = [Paragraph([] if is_annotation else [bold(document.name)]), Facts(facts)]
    if opening := _opening(bot, offer):
        text = opening.text if is_annotation else shortened(opening.text, _OPENING_CHARACTERS)
        parts.append(Paragraph([Run(text.strip())], quoted=True))
        if opening.link:
            parts.append(address(opening.link))
    if warning:
        parts.append(Paragraph([Run(f"⚠️ {warning}")]))
    title = phrases.KINDS.get(document.kind, phrases.DOCUMENT)
    return Window(title, [*parts, *_buttons(bot, click.user, role, offer, document)])


def _buttons(bot: Bot, user: str, role: Role, on: OnDocument, document: Document) -> list[Button]:
    ids = {"vault_id": on.vault_id, "document_id": on.document_id}
    is_annotation = document.kind == annotations.KIND
    may_change = permissions.may_change(role, user, document.author)
    buttons = []
    if is_annotation and may_change:
        buttons.append(EditAnnotation.model_validate(ids).button(bot, phrases.EDIT))
    if document.kind == verified.KIND and may_change:
        buttons.append(ChangeVerified(document_id=document.id).button(bot, phrases.EDIT))
    if not is_annotation and role.includes(Role.CONTRIBUTOR):
        buttons.append(WriteAnnotation.model_validate(ids).button(bot, phrases.ANNOTATE_IT))
    if role is Role.OWNER:
        buttons.append(
            posted.supersede_button(bot, on.vault_id, document.id, undo=document.superseded)
        )
        buttons.append(
            posted.official_button(bot, on.vault_id, document.id, undo=document.official)
        )
    if may_change:
        buttons.append(RemoveDocument.model_validate(ids).button(bot, phrases.REMOVE))
    return buttons


def _annotation_to_change(bot: Bot, click: Click, offer: EditAnnotation) -> Document:
    permissions.acting_as(bot, click.user, offer.vault_id, Role.VIEWER)
    annotation = find(bot, click.user, offer.document_id)
    permissions.vault_to_change(bot, click.user, offer.vault_id, annotation.author)
    return annotation


def show_editor(bot: Bot, click: Click, offer: EditAnnotation) -> Window:
    annotation = _annotation_to_change(bot, click, offer)
    text = opening.text if (opening := _opening(bot, offer)) else ""
    if shortened(text, LONGEST_TEXT) != text:  # saving would cut its end off
        command = Run(f"/syncbot edit {annotation.id} TEXT", "code")
        return Window(phrases.EDIT_ANNOTATION, [say(phrases.TOO_LONG_TO_EDIT, command=command)])
    field = Text("text", annotation.name, text, multiline=True)
    return Window(phrases.EDIT_ANNOTATION, [field], common.SAVE)


def edit(bot: Bot, click: Click, offer: EditAnnotation) -> Outcome:
    annotation = _annotation_to_change(bot, click, offer)
    permissions.session_of(bot, click.user).edit_annotation(annotation.id, click.entered("text"))
    return Outcome([say(common.EDITED, name=bold(annotation.name))])
