"""`/syncbot annotate` and `/syncbot edit`."""

import re

from bot.slack import phrases
from bot.slack.client.blocks import Part, Run, bold, say
from bot.slack.runtime import consent, permissions
from bot.slack.runtime.context import Bot
from bot.slack.runtime.offers import Annotate, Outcome
from bot.slack.runtime.tasks import Command, Interaction
from bot.slack.vaults.documents import find
from rag.access.refusals import NoSuchDocument
from rag.ingest import annotations

_ON_A_DOCUMENT = re.compile(
    r"on\s+(?P<document>[^\n]+?)(?:,?\s+(?:[psS]\.?|page|slide|Seite|Folie)\s*(?P<page>\d{1,9}))?\s*:\s+(?P<text>.*)",
    re.DOTALL,
)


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
